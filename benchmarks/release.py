"""Release 1.0.0, unpacked beside the checkout with an environment of its own, to compare with."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "50db1d0"
ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
RELEASE = Path(__file__).parent / ".release"


def python_of(tree: Path) -> Path:
    """The Python that `run.py` sets up in a checkout."""
    if not tree.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(tree, filter="data")
    subprocess.run([sys.executable, "run.py", "test", "--version"], cwd=tree, check=True)
    return tree / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run_in(tree: Path, *arguments: object) -> str:
    """What Python prints when it runs with that tree's lagwise."""
    settings = os.environ | {"PYTHONPATH": str(tree), "OPENBLAS_NUM_THREADS": "1"}
    command = [str(python_of(tree)), "-P", *map(str, arguments)]
    return subprocess.check_output(command, cwd=tree, env=settings, text=True)
