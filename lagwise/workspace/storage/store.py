"""The folder in which one person's analyses are kept as they change.

NAME.lagwise.json     an analysis, with its whole data file
tabs/KEY.NAME         the choices that a browser tab last had on that analysis
tabs/deleted.NAME     an empty mark, so that no tab writes it again
runs/ID.NAME          the numbers of its forecast, which a click then need not write again
drafts/               files while they are being written
lock                  held by whichever thread or server is changing any of these
"""

import glob
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock

from lagwise.core.wording import listed
from lagwise.errors import SavedFileError
from lagwise.io import Source
from lagwise.planning.stored import StoredRun
from lagwise.workspace.choices import Analysis, Records
from lagwise.workspace.storage.holding import held
from lagwise.workspace.storage.saving import RUN_JSON, SUFFIX, from_json, to_json

MOST_TAB_FILES = 500
_OLD_DRAFTS = "tmp????????/tmp????????"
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
    title: str  # which no other analysis in the list has


def _title(analysis: Analysis | None) -> str:
    if not analysis:
        return "Unreadable analysis"
    data = analysis.data
    reading = analysis.data.reading
    picked = [reading.sheet, reading.value, *(text for _, text in reading.where)]
    if data.keys:
        picked.append("all series" if data.is_wide else f"all series by {listed(data.keys)}")
    picked += [reading.frequency, reading.aggregate]
    return " · ".join([analysis.name or analysis.data.source.name, *(str(x) for x in picked if x)])


def outline(analysis: Analysis) -> Analysis:
    """The analysis with a checksum in place of its data, and without its records."""
    source = analysis.data.source
    return analysis.choosing(source=Source(source.name, source.digest.encode()), records=Records())


def _with_runs(analysis: Analysis, change: Callable[[StoredRun], StoredRun]) -> Analysis:
    stored = analysis.records.stored
    return analysis.choosing(
        stored=stored and replace(stored, runs=tuple(map(change, stored.runs)))
    )


class AnalysisStore:
    """Keys come from the caller and must be safe as file names."""

    def __init__(self, folder: Path, quota: int | None = None) -> None:
        self.folder = folder
        self.quota = quota
        self._lock = FileLock(folder / "lock", mode=0o600)
        self._drafts = folder / "drafts"
        self._switch, self._tabs, self._runs = (folder / x for x in ("memory-only", "tabs", "runs"))
        if folder.exists():
            with suppress(SavedFileError), self.locked():
                _remove(*_latest_first(self._tabs, "*")[MOST_TAB_FILES:], *self._left_over())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against other threads and other servers. It may be nested."""
        with _saving_in(self.folder), self._lock:
            yield

    def _left_over(self) -> list[Path]:
        """Under the lock, any draft is a killed server's. Release 2 left its own elsewhere."""
        return [
            *self._drafts.glob("*"),
            *self.folder.glob(_OLD_DRAFTS),
            *self._tabs.glob(_OLD_DRAFTS),
        ]

    def _write(self, path: Path, content: bytes) -> None:
        with self.locked():
            write_privately(path, content, self._drafts)

    @property
    def memory_only(self) -> bool:
        return os.path.exists(self._switch)

    def set_memory_only(self, on: bool) -> None:
        if on:
            self._write(self._switch, b"")
        else:
            _remove(self._switch)

    def keep(self, name: str, analysis: Analysis) -> None:
        stored = held(analysis)
        runs = {self._run_path(name, run): run for run in (stored.runs if stored else ())}
        files = {
            path: RUN_JSON.dump_json((run,)) for path, run in runs.items() if not path.exists()
        }
        files[self._path(name)] = to_json(_with_runs(analysis, lambda run: replace(run, series=())))
        with self.locked():
            spent = set(self._runs.glob(f"*.{glob.escape(name)}")) - runs.keys()
            self._require_room(files, spent)
            for path, content in files.items():
                self._write(path, content)
            _remove(*spent)

    def _require_room(self, files: dict[Path, bytes], spent: set[Path]) -> None:
        if self.quota is None:
            return
        others = {*self.folder.glob(f"*{SUFFIX}"), *self._runs.glob("*")} - {*files, *spent}
        if sum(map(len, files.values())) + sum(_stamp(each).size for each in others) > self.quota:
            raise SavedFileError(
                f"Your changes are not being saved, as your analyses fill the "
                f"{self.quota >> 20:,} MB that each visitor has. Delete some under Analyses."
            )

    def _run_path(self, name: str, run: StoredRun) -> Path:
        return self._runs / f"{run.id}.{name}"

    def open(self, name: str) -> Analysis:
        def filled(run: StoredRun) -> StoredRun:
            with suppress(OSError, ValueError):  # it is then forecast again
                return RUN_JSON.validate_json(self._run_path(name, run).read_bytes())[0]
            return run

        return _with_runs(_read(self._path(name)), filled)

    def stamp(self, name: str) -> Stamp:
        return _stamp(self._path(name))

    def outline(self, name: str) -> Analysis | None:
        """Of what is on disk now; None if that is nothing, or unreadable."""
        return _outline_at(self._path(name), self.stamp(name))

    def delete(self, name: str) -> None:
        with self.locked():
            _remove(
                self._path(name), *self.folder.glob(f"*/*.{glob.escape(name)}"), *self._left_over()
            )
            self._write(self._tabs / f"deleted.{name}", b"")

    def is_deleted(self, name: str) -> bool:
        return os.path.exists(self._tabs / f"deleted.{name}")

    def recent(self) -> Iterator[Kept]:
        """The latest first. A file is read only when its turn comes."""
        titles: Counter[str] = Counter()
        for path in _latest_first(self.folder, f"*{SUFFIX}"):
            stamp = _stamp(path)
            changed = datetime.fromtimestamp(stamp.changed_ns / 1e9)
            titles[title := _title(found := _outline_at(path, stamp))] += 1
            if titles[title] > 1:
                title += f" (earlier copy {titles[title] - 1})"
            yield Kept(path.name.removesuffix(SUFFIX), changed, found, title)

    def keep_tab(self, key: str, name: str, analysis: Analysis) -> None:
        path = self._tabs / f"{key}.{name}"
        self._write(path, to_json(outline(analysis)))
        self.forget_tab(key, path)

    def forget_tab(self, key: str, but: Path | None = None) -> None:
        _remove(*set(self._tabs.glob(f"{key}.*")) - {but})

    def open_tab(self, key: str) -> tuple[str, Analysis] | None:
        """The name of the tab's analysis, and its outline as the tab left it."""
        for path in _latest_first(self._tabs, f"{key}.*"):
            return path.name.partition(".")[2], _read(path)
        return None

    def _path(self, name: str) -> Path:
        """Every use of a name that a page has sent starts here."""
        if Path(name).name != name:
            raise SavedFileError("There is no such analysis. Pick another.")
        return self.folder / f"{name}{SUFFIX}"


def write_privately(path: Path, content: bytes, drafts: Path | None = None) -> None:
    """Whole or not at all, and readable by this user alone, as temporary files are."""
    with _saving_in(path.parent), _saving_in(drafts := drafts or path.parent):
        handle, draft = tempfile.mkstemp(dir=drafts)
        try:
            with open(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            _retried(lambda: os.replace(draft, path))
        finally:
            Path(draft).unlink(missing_ok=True)


@contextmanager
def _explained(problem: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SavedFileError(f"{problem} ({error.strerror}). {remedy}") from None


@contextmanager
def _saving_in(folder: Path) -> Iterator[None]:
    remedy = "Free some space there, or use Save to download the analysis."
    with _explained(f"Your changes could not be saved in {folder}", remedy):
        for each in (*reversed(folder.parents), folder):
            if not each.exists():
                each.mkdir(mode=0o700, exist_ok=True)
        yield


def _retried(operation: Callable[[], T]) -> T:
    """Windows refuses to touch a file while another thread or a virus scanner has it open."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1.0):
        with suppress(PermissionError):
            return operation()
        time.sleep(pause)
    return operation()


def _read(path: Path) -> Analysis:
    with _explained("That analysis cannot be opened", "Pick another."):
        return from_json(_retried(path.read_bytes), trusted=True)


def _remove(*paths: Path) -> None:
    for path in paths:
        with _explained(f"{path} cannot be deleted", "Close what has it open, and try again."):
            _retried(partial(path.unlink, missing_ok=True))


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
