"""`lagwise` with no command: the app."""

import argparse
import runpy
import sys
from pathlib import Path


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 65536):
        raise argparse.ArgumentTypeError("use a number from 1 to 65535, or 0 for any free port")
    return int(text)


def add_flags(main: argparse.ArgumentParser) -> None:
    main.add_argument("--port", type=_port, help="default: 8050, or the next that is free")
    main.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: argparse.Namespace) -> int:
    package = Path(__file__).resolve().parents[1]
    root = package / "web" if (package / "web").is_dir() else package.parent
    sys.path.insert(0, str(root))
    runpy.run_path(str(root / "app.py"), run_name="__main__")
    return 0
