"""Sets lagwise up in .venv where needed, then starts it or runs its tests.

python run.py [the app's flags]
python run.py test [pytest's flags]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(requirements: str) -> None:
    lists = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    done = HOME / f"{requirements}.{hashlib.sha256(lists).hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing {requirements} into {HOME}. This takes a minute or two, once.", flush=True)
    if not os.path.exists(PYTHON):
        venv.create(HOME, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-r", str(ROOT / requirements)]):
        sys.exit("The installation failed, as pip says above. Mend that, and run this again.")
    kernel = ROOT / "lagwise/sarima/kernel/compiled"
    subprocess.call([PYTHON, "-m", "lagwise.sarima.kernel", str(kernel)], cwd=ROOT)
    done.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is how an old Python finds out)
        sys.exit("lagwise needs Python 3.11 or newer. Install one and run this with it.")
    testing = arguments[:1] == ["test"]
    install("requirements-dev.txt" if testing else "requirements.txt")
    command = [PYTHON, "-m", *(["pytest", *arguments[1:]] if testing else ["lagwise", *arguments])]
    if testing:
        os.chdir(ROOT)
    os.environ["PYTHONPATH"] = str(ROOT)
    if os.name == "nt":  # where exec does not keep the console
        return subprocess.call(command)
    return os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
