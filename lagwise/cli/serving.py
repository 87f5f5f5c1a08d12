"""`lagwise` with no command: the app's settings, and starting it."""

import argparse
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_VALUED_FLAGS = ("host", "port", "base_path", "user_header")


def _data_folder() -> Path:
    return Path(os.environ.get("LAGWISE_DATA") or user_data_path("lagwise") / "analyses")


@dataclass(frozen=True)
class Config:
    host: str = LOOPBACK[0]
    port: int | None = None  # None: the first free one from 8050
    base_path: str | None = None
    user_header: str | None = None
    open_browser: bool = False
    folder: Path = field(default_factory=_data_folder)
    fixed_token: str = field(default_factory=lambda: os.environ.get("LAGWISE_TOKEN", ""))
    random_token: str = field(default_factory=lambda: secrets.token_hex(24))

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> "Config":
        flags = {name: getattr(arguments, name) for name in _VALUED_FLAGS}
        return cls(**flags, open_browser=not arguments.no_browser)

    @property
    def token(self) -> str:
        return self.fixed_token or self.random_token

    @property
    def base(self) -> str:
        """The base path between slashes."""
        return f"/{(self.base_path or '').strip('/')}/".replace("//", "/")

    @property
    def is_hosted(self) -> bool:
        """Whether visitors are kept apart. Otherwise whoever has the token is the owner."""
        return self.host not in LOOPBACK or bool(self.base_path or self.user_header)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 65536):
        raise argparse.ArgumentTypeError("use a number from 1 to 65535, or 0 for any free port")
    return int(text)


def _matching(pattern: str, remedy: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise argparse.ArgumentTypeError(remedy)
        return text

    return check


def add_flags(main: argparse.ArgumentParser) -> None:
    main.add_argument("--port", type=_port, help="default: 8050, or the next that is free")
    main.add_argument("--no-browser", action="store_true", help="do not open a browser")
    team = main.add_argument_group("hosting", "With these, each visitor has their own analyses.")
    team.add_argument("--host", default=LOOPBACK[0], help="the address to listen on")
    team.add_argument(
        "--base-path",
        metavar="PATH",
        type=_matching(r"/|/?\w[\w.~-]*(/\w[\w.~-]*)*/?", "write it as /lagwise or /tools/lagwise"),
        help="the path under which a proxy shows the app",
    )
    team.add_argument(
        "--user-header",
        metavar="NAME",
        type=_matching(r"[A-Za-z0-9-]+", "use letters, digits and hyphens, as in X-Remote-User"),
        help="the header in which a sign-in proxy names the visitor",
    )


def run(arguments: argparse.Namespace) -> int:
    """Becomes `python app.py`. A wheel carries that script and its folders in lagwise/web."""
    package = Path(__file__).resolve().parents[1]
    root = package / "web" if (package / "web").is_dir() else package.parent
    command = [sys.executable, str(root / "app.py"), *["--no-browser"] * arguments.no_browser]
    for name in _VALUED_FLAGS:
        if (value := getattr(arguments, name)) is not None:
            command.append(f"--{name.replace('_', '-')}={value}")
    os.environ.pop("PYTHONSAFEPATH", None)  # the script imports its neighbours
    if os.name == "nt":  # where exec does not keep the console
        return subprocess.call(command)
    return os.execv(sys.executable, command)
