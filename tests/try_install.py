"""Installs lagwise outside the checkout, from a wheel and from a git URL, and runs each."""

import subprocess
import tempfile
import venv
from pathlib import Path

from tests.browser.client import Client
from tests.browser.driver import ROOT, Server


def try_command(command, folder):
    with Server(folder, command=[command]) as server:
        client = Client(server.url, server.token)
        assert b"lagwise.send" in client.get("/assets/queue.js")
        assert "-483.20" in client.page("/search")["search-board"]
    arguments = ["forecast", ROOT / "data" / "Nile.csv", "--report", "report.html"]
    assert b"1971-01-01" in subprocess.check_output([command, *arguments], cwd=folder)
    assert "Forecast of Flow" in (folder / "report.html").read_text("utf-8")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    venv.create(folder / "env", with_pip=True)
    pip = [folder / "env/bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    wheel = next(folder.glob("lagwise-*.whl"))
    for source in (wheel, f"lagwise[dask] @ git+file://localhost{ROOT}"):
        subprocess.run([*pip, "install", source], check=True, cwd=folder)
        try_command(folder / "env/bin/lagwise", folder)
        subprocess.run([*pip, "uninstall", "--yes", "lagwise"], check=True, cwd=folder)
        print(f"lagwise runs when installed from {source}")
    subprocess.run([pip[0], "-c", "import distributed"], check=True)
