"""`lagwise` with no command: the app's settings, and starting it."""

import os
import secrets
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def _data_folder() -> Path:
    return Path(os.environ.get("LAGWISE_DATA") or user_data_path("lagwise") / "analyses")


@dataclass(frozen=True)
class Config:
    host: str = LOOPBACK[0]
    port: int | None = None  # None: the first free one from 8050
    base_path: str | None = None
    user_header: str | None = None
    no_browser: bool = True
    folder: Path = field(default_factory=_data_folder)
    fixed_token: str = field(default_factory=lambda: os.environ.get("LAGWISE_TOKEN", ""))
    random_token: str = field(default_factory=lambda: secrets.token_hex(24))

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


def run(flags: Sequence[str]) -> int:
    """Becomes `python app.py`. A wheel carries that script and its folders in lagwise/web."""
    package = Path(__file__).resolve().parents[1]
    root = package / "web" if (package / "web").is_dir() else package.parent
    command = [sys.executable, str(root / "app.py"), *flags]
    os.environ.pop("PYTHONSAFEPATH", None)  # the script imports its neighbours
    if os.name == "nt":  # where exec does not keep the console
        return subprocess.call(command)
    return os.execv(sys.executable, command)
