"""The folder in which one person's analyses are kept as they change.

NAME.lagwise.json     an analysis, with its whole data file
tabs/KEY.NAME         the choices that a browser tab last had on that analysis
tabs/deleted.NAME     an empty mark, so that no tab writes it again
"""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from lagwise.errors import SavedFileError
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.storage.saving import SUFFIX, from_json, to_json

MOST_TAB_FILES = 500
T = TypeVar("T")


class Stamp(NamedTuple):
    """Tells one write of a file from another. All zero if there is no file."""

    changed_ns: int = 0
    inode: int = 0
    size: int = 0


class Kept(NamedTuple):
    name: str
    changed: datetime
    outline: Analysis | None  # None if the file is unreadable

    @property
    def title(self) -> str:
        if not self.outline:
            return "Unreadable analysis"
        reading = self.outline.reading
        picked = [reading.sheet, reading.value, *(text for _, text in reading.where)]
        picked += [reading.frequency, reading.aggregate]
        return " · ".join([self.outline.source.name, *(str(each) for each in picked if each)])


def outline(analysis: Analysis) -> Analysis:
    """The analysis with a checksum in place of its data."""
    return replace(analysis, source=Source(analysis.source.name, analysis.source.digest.encode()))


class AnalysisStore:
    """Keys come from the caller and must be safe as file names."""

    def __init__(self, folder: Path, quota: int | None = None) -> None:
        self.folder, self.quota, self.lock = folder, quota, threading.RLock()
        self._switch, self._tabs = folder / "memory-only", folder / "tabs"
        for path in _latest_first(self._tabs, "*")[MOST_TAB_FILES:]:
            with suppress(SavedFileError):
                _remove(path)

    @property
    def memory_only(self) -> bool:
        return os.path.exists(self._switch)

    def set_memory_only(self, on: bool) -> None:
        if on:
            write_privately(self._switch, b"")
        else:
            _remove(self._switch)

    def keep(self, name: str, analysis: Analysis) -> None:
        path, content = self._path(name), to_json(analysis)
        if self.quota is not None:
            others = (each for each in self.folder.glob(f"*{SUFFIX}") if each != path)
            if len(content) + sum(_stamp(each).size for each in others) > self.quota:
                raise SavedFileError(
                    f"Your changes are not being saved, as your analyses fill the "
                    f"{self.quota >> 20:,} MB that each visitor has. Delete some in step 1."
                )
        write_privately(path, content)

    def open(self, name: str) -> Analysis:
        return _read(self._path(name))

    def stamp(self, name: str) -> Stamp:
        return _stamp(self._path(name))

    def delete(self, name: str) -> None:
        name = Path(name).name
        with self.lock:
            tabs = (path for path in self._tabs.glob("*") if path.suffix == f".{name}")
            for path in [self._path(name), *tabs]:
                _remove(path)
            write_privately(self._tabs / f"deleted.{name}", b"")

    def is_deleted(self, name: str) -> bool:
        return os.path.exists(self._tabs / f"deleted.{name}")

    def recent(self) -> Iterator[Kept]:
        """The latest first. A file is read only when its turn comes."""
        for path in _latest_first(self.folder, f"*{SUFFIX}"):
            stamp = _stamp(path)
            changed = datetime.fromtimestamp(stamp.changed_ns / 1e9)
            yield Kept(path.name.removesuffix(SUFFIX), changed, _outline_at(path, stamp))

    def keep_tab(self, key: str, name: str, analysis: Analysis) -> None:
        path = self._tabs / f"{key}.{Path(name).name}"
        write_privately(path, to_json(outline(analysis)))
        self.forget_tab(key, path)

    def forget_tab(self, key: str, but: Path | None = None) -> None:
        for path in set(self._tabs.glob(f"{key}.*")) - {but}:
            _remove(path)

    def open_tab(self, key: str) -> tuple[str, Analysis] | None:
        """The name of the tab's analysis, and its outline as the tab left it."""
        for path in _latest_first(self._tabs, f"{key}.*"):
            return path.name.partition(".")[2], _read(path)
        return None

    def _path(self, name: str) -> Path:
        return self.folder / f"{Path(name).name}{SUFFIX}"


def write_privately(path: Path, content: bytes) -> None:
    """Whole or not at all, and readable by this user alone, as temporary files are."""
    try:
        for folder in reversed([each for each in path.parents if not each.exists()]):
            folder.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            handle, draft = tempfile.mkstemp(dir=scratch)
            with open(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            _retried(lambda: os.replace(draft, path))
    except OSError as error:
        raise SavedFileError(
            f"Your changes could not be saved in {path.parent} ({error.strerror}). "
            "Free some space there, or use Save to download the analysis."
        ) from None


def _retried(operation: Callable[[], T]) -> T:
    """Windows refuses to touch a file while another thread or a virus scanner has it open."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1.0):
        with suppress(PermissionError):
            return operation()
        time.sleep(pause)
    return operation()


def _read(path: Path) -> Analysis:
    try:
        return from_json(_retried(path.read_bytes), trusted=True)
    except OSError as error:
        raise SavedFileError(
            f"That analysis cannot be opened ({error.strerror}). Pick another."
        ) from None


def _remove(path: Path) -> None:
    try:
        _retried(lambda: path.unlink(missing_ok=True))
    except OSError as error:
        raise SavedFileError(
            f"{path} cannot be deleted ({error.strerror}). Close what has it open, and try again."
        ) from None


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return Stamp()
    return Stamp(found.st_mtime_ns, found.st_ino, found.st_size)


def _latest_first(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern), key=_stamp, reverse=True)


@lru_cache(1024)
def _outline_at(path: Path, _stamp: Stamp) -> Analysis | None:
    with suppress(SavedFileError):
        return outline(_read(path))
    return None
