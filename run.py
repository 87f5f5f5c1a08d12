"""Sets lagwise up in .venv where needed, then starts it or runs its tests.

python run.py [the app's flags]
python run.py test [pytest's flags]
python run.py install dask|pretrained
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

from lagwise.extras import EXTRAS

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = str(HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def pip_install(*arguments: str) -> None:
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", *arguments]):
        sys.exit("The installation failed, as pip says above. Mend that, and run this again.")


def install(requirements: str) -> None:
    lists = b"".join(path.read_bytes() for path in sorted(ROOT.glob("requirements*.txt")))
    done = HOME / f"{requirements}.{hashlib.sha256(lists).hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing {requirements} into {HOME}. This takes a minute or two, once.", flush=True)
    if not os.path.exists(PYTHON):
        venv.create(HOME, with_pip=True)
    pip_install("-r", str(ROOT / requirements))
    kernel = ROOT / "lagwise/kernel/compiled"
    subprocess.call([PYTHON, "-m", "lagwise.kernel", str(kernel)], cwd=ROOT)
    done.touch()


def install_extras(names: list[str]) -> None:
    if not names or set(names) - set(EXTRAS):
        sys.exit(f"Name what to install: {' or '.join(EXTRAS)}.")
    install("requirements.txt")
    pip_install("-r", str(ROOT / "requirements.txt"), *(EXTRAS[name] for name in names))
    print(f"Installed {' and '.join(names)}. Start lagwise again with python run.py.")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is how an old Python finds out)
        sys.exit("lagwise needs Python 3.11 or newer. Install one and run this with it.")
    if arguments[:1] == ["install"]:
        install_extras(arguments[1:])
        return 0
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
