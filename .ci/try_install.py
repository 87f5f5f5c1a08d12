"""Installs lagwise outside the checkout, from a wheel and from a git URL, and runs each."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parents[1]
fetch = build_opener(ProxyHandler({})).open


def first_chart(url: str) -> str:
    """Asks for step 1's chart as the browser would."""
    (draw,) = [
        each for each in json.load(fetch(f"{url}/_dash-dependencies")) if "reply" in each["output"]
    ]
    request = {"number": 1, "path": "/plot", "shown": {}, "actions": [], "polling": True}
    others = [("reply", "data"), ("download", "data"), ("go-to", "href")]
    body = {
        "output": draw["output"],
        "outputs": [
            [{"id": {"region": "plot-timeline"}, "property": "children"}],
            *({"id": name, "property": field} for name, field in others),
        ],
        "inputs": [{"id": "request", "property": "data", "value": request}],
        "state": [{"id": "tab-key", "property": "data", "value": "0" * 32}],
    }
    headers = {"Content-Type": "application/json"}
    while True:
        call = Request(f"{url}/_dash-update-component", json.dumps(body).encode(), headers)
        answer = json.load(fetch(call))["response"]
        if not answer["reply"]["data"]["pending"]:
            return json.dumps(answer)


def try_app(command: Path, folder: Path) -> None:
    environment = os.environ | {"LAGWISE_DATA": str(folder / "analyses")}
    arguments = [str(command), "--port", "0", "--no-browser"]
    with subprocess.Popen(
        arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            (url,) = [word for word in server.stdout.readline().split() if "://" in word]
            assert b"data-" in fetch(f"{url}/assets/events.js").read()
            assert "144 months from Jan 1949" in first_chart(url)
        finally:
            server.kill()
    sample, report = ROOT / "data" / "Nile.csv", folder / "report.html"
    subprocess.run(
        [command, "forecast", sample, "--report", report], check=True, stdout=subprocess.DEVNULL
    )
    assert "Forecast of Flow" in report.read_text("utf-8")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    venv.create(folder / "env", with_pip=True)
    pip = [str(folder / "env/bin/python"), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    for source in (str(next(folder.glob("lagwise-*.whl"))), f"git+{ROOT.as_uri()}"):
        subprocess.run([*pip, "install", source], check=True)
        try_app(folder / "env/bin/lagwise", folder)
        subprocess.run([*pip, "uninstall", "--yes", "lagwise"], check=True)
        print(f"lagwise runs when installed from {source}", file=sys.stderr)
