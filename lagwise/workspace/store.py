"""The folder in which analyses are kept as they change."""

import os
import tempfile
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from lagwise.errors import SavedFileError
from lagwise.workspace.choices import Analysis
from lagwise.workspace.saving import SUFFIX, from_json, to_json


class Kept(NamedTuple):
    name: str
    title: str
    changed: datetime


class AnalysisStore:
    """Names come from the caller and must be safe as file names."""

    def __init__(self, folder: Path | None = None) -> None:
        usual = os.environ.get("LAGWISE_DATA") or user_data_path("lagwise") / "analyses"
        self.folder = Path(folder or usual)
        self._switch = self.folder / "memory-only"

    @property
    def memory_only(self) -> bool:
        return self._switch.exists()

    def set_memory_only(self, on: bool) -> None:
        if on:
            self._write(self._switch, b"")
        else:
            self._switch.unlink(missing_ok=True)

    def keep(self, name: str, analysis: Analysis) -> None:
        if not self.memory_only:
            self._write(self._path(name), to_json(analysis))

    def open(self, name: str) -> Analysis:
        try:
            return from_json(self._path(name).read_bytes())
        except OSError as error:
            raise SavedFileError(
                f"That analysis cannot be opened ({error.strerror}). Pick another."
            ) from None

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def names(self, prefix: str = "") -> list[str]:
        """The latest first."""
        paths = self.folder.glob(f"{prefix}*{SUFFIX}")
        return [
            path.name.removesuffix(SUFFIX) for path in sorted(paths, key=_changed, reverse=True)
        ]

    def describe(self, name: str) -> Kept:
        path = self._path(name)
        changed = _changed(path)
        return Kept(name, _title(path, changed), datetime.fromtimestamp(changed / 1e9))

    def _path(self, name: str) -> Path:
        return self.folder / f"{Path(name).name}{SUFFIX}"

    def _write(self, path: Path, content: bytes) -> None:
        """Whole or not at all, and readable by this user alone, as temporary files are."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                handle, draft = tempfile.mkstemp(dir=scratch)
                with open(handle, "wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(handle)
                os.replace(draft, path)
        except OSError as error:
            raise SavedFileError(
                f"Your changes could not be saved in {self.folder} ({error.strerror}). "
                "Free some space there, or use Save to download the analysis."
            ) from None


def _changed(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:  # deleted from another tab meanwhile
        return 0


@lru_cache(64)
def _title(path: Path, _changed: int) -> str:
    try:
        analysis = from_json(path.read_bytes())
    except (OSError, SavedFileError):
        return "Unreadable analysis"
    picked = [analysis.reading.value, *(text for _, text in analysis.reading.where)]
    return " · ".join([analysis.source.name, *(str(each) for each in picked if each)])
