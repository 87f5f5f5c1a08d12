"""What the server holds for one browser tab: its analysis, its history and its screen."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from uuid import uuid4

from lagwise.errors import LagwiseError, SavedFileError
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.jobs import SearchJob
from lagwise.workspace.store import AnalysisStore
from lagwise.workspace.study import Study

UNDO_STEPS = 200
UNDO_FILES = 4  # each may hold 20 MB


class Entry(NamedTuple):
    name: str  # on the shelf
    analysis: Analysis


class Asking(NamedTuple):
    """A file that cannot be read until the user has made a choice."""

    source: Source
    error: LagwiseError
    updating: bool


@dataclass
class Screen:
    """How the analysis is being looked at. Not saved, and not undone."""

    zooms: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    selection: tuple[str, str] | None = None
    asking: Asking | None = None
    sort: str = "rank"
    first_row: int = 0
    scenario: int = 0
    deleting: str | None = None  # the kept analysis whose deletion awaits a second click
    recent: int = 5  # how many kept analyses are listed


class Tab:
    def __init__(
        self, key: str, analysis_store: AnalysisStore, analysis: Analysis, name: str | None = None
    ) -> None:
        self.key, self.analysis_store, self.lock = key, analysis_store, threading.RLock()
        self._history, self._at = [Entry(name or self.new_name(), analysis)], 0
        self.screen = Screen()
        self.problem: tuple[str, str] | None = None  # a region, and the message to show in it
        self.unsaved: str | None = None  # why the shelf could not take the last change
        self.drawing: Any = None  # the `Drawing` of its page
        self._job: tuple[Hashable, SearchJob] | None = None
        self._job_lock = threading.Lock()  # pages are drawn outside `lock`
        self.cancelled = False

    def new_name(self) -> str:
        return f"{self.key}-{uuid4().hex[:8]}"

    @property
    def name(self) -> str:
        return self._history[self._at].name

    @property
    def analysis(self) -> Analysis:
        return self._history[self._at].analysis

    @property
    def study(self) -> Study:
        return Study(self.analysis)

    @property
    def size(self) -> int:
        return sum(len(source.content) for source in self._sources())

    def _sources(self) -> set[Source]:
        return {entry.analysis.source for entry in self._history}

    def choose(self, **changes: Any) -> None:
        self.change(replace(self.analysis, **changes))

    def change(self, analysis: Analysis) -> None:
        """Refused if it breaks the later steps, unless they were broken before."""
        if analysis == self.analysis:
            return
        study = Study(analysis)
        if (error := _fault(study)) and not _fault(self.study):
            raise error
        self._push(Entry(self.name, analysis))

    def open(self, analysis: Analysis, name: str | None = None) -> None:
        """Another analysis. The present one stays on the shelf, and Undo returns to it."""
        Study(analysis)
        self.screen = Screen()
        self._push(Entry(name or self.new_name(), analysis))

    def reopen(self, name: str) -> None:
        """A kept analysis moves to this tab. If its old tab changes it, that makes a copy."""
        self.open(self.analysis_store.open(name), name if name.startswith(self.key) else None)
        if name != self.name and not (self.unsaved or self.analysis_store.memory_only):
            self.analysis_store.delete(name)

    def can_move(self, steps: int) -> bool:
        return 0 <= self._at + steps < len(self._history)

    def move(self, steps: int) -> None:
        """Undo, or redo."""
        if self.can_move(steps):
            self._at += steps
            self.screen = Screen()
            self._settle()

    def _push(self, entry: Entry) -> None:
        self._history = [*self._history[: self._at + 1][-UNDO_STEPS:], entry]
        while len(self._sources()) > UNDO_FILES:
            self._history = self._history[1:]
        self._at = len(self._history) - 1
        self.screen.first_row = 0
        self._settle()

    def _settle(self) -> None:
        self.keep()
        if self._job and self._job[0] != _search_key(self.analysis):
            self.release()

    def keep(self) -> None:
        try:
            self.analysis_store.keep(self.name, self.analysis)
            self.unsaved = None
        except SavedFileError as error:
            self.unsaved = str(error)

    @property
    def job(self) -> SearchJob | None:
        """The analysis' search, if this tab has asked for it."""
        return self._job and self._job[1]

    def search(self, study: Study) -> SearchJob:
        """Starts the study's search, unless the user has cancelled it or has moved on."""
        job, key = study.job, _search_key(study.analysis)
        with self._job_lock:
            if key == _search_key(self.analysis):
                if self._job and self._job[1] is not job:
                    self._job[1].leave(self.key)
                self._job = (key, job)
                if not self.cancelled:
                    job.watch(self.key)
        return job

    def cancel(self) -> None:
        with self._job_lock:
            if self._job:
                self._job[1].leave(self.key)
                self.cancelled = True

    def release(self) -> None:
        self.cancel()
        with self._job_lock:
            self._job, self.cancelled = None, False


def _fault(study: Study) -> LagwiseError | None:
    try:
        study.check()
    except LagwiseError as error:
        return error
    return None


def _search_key(analysis: Analysis) -> Hashable:
    """All that the search depends on."""
    data = (analysis.source, analysis.reading, analysis.start, analysis.end, analysis.holdout)
    model = (analysis.period, replace(analysis.effects, future=()), analysis.own_seasons)
    preprocessing = (
        None if analysis.across_preprocessing else (analysis.transform, analysis.d, analysis.D)
    )
    return data, model, preprocessing, analysis.ranges
