"""What the server holds for one browser tab: its analysis, its history and its screen."""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple
from uuid import uuid4

from components.inputs import samples
from lagwise.errors import LagwiseError, SavedFileError, SpecError
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS, pretrained_members
from lagwise.io import Source
from lagwise.workspace.background.jobs import Lane, SearchJob
from lagwise.workspace.choices import Analysis, ModelChoices
from lagwise.workspace.entry.planning_files import Reader
from lagwise.workspace.entry.side_file import Account
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study
from lagwise.workspace.storage.holding import still_holding
from lagwise.workspace.storage.store import AnalysisStore, Stamp, outline
from lagwise.workspace.table.study import TableJob, TableStudy
from lagwise.workspace.table.view_state import TableView

UNDO_STEPS = 200
UNDO_FILES = 4  # each may hold 20 MB
MOST_RECALLED = 100  # kept analyses that are looked through for one to go on with


class Entry(NamedTuple):
    name: str  # in the store
    analysis: Analysis


class Asking(NamedTuple):
    """A file that cannot be read until the user has made a choice."""

    source: Source
    error: LagwiseError
    updating: bool
    resume: bool  # whether earlier choices on the same series come back
    for_all: bool = False  # whether the user wants every series of the file


class SideFileInHand(NamedTuple):
    """The last plan, stock or override file, whose columns can be given other roles."""

    read: Reader
    source: Source
    before: Analysis
    after: Analysis  # the same as `before` while there is a question
    account: Account
    question: str = ""


@dataclass
class Screen:
    """How the analysis is being looked at. Not saved, and not undone."""

    zooms: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    selection: tuple[str, str] | None = None
    asking: Asking | None = None
    sort: str = "rank"
    first_row: int = 0
    comparing: bool | None = None  # whether step 4 shows pins, AIC and the hold-out
    season_view: str = "overlaid"  # which chart of the season step 1 shows
    listing: bool = False  # whether the list of analyses is open
    last: int | None = None  # how many of the latest points are checked
    totals: bool = False  # whether step 5 shows totals and targets
    question: str = "outlook"  # step 5's open tab
    scenario: int = 0
    driver: str = ""  # the column that is plotted against the series
    scatter: bool = False
    input: str = ""  # the one whose transfer function step 3 shows
    overfitting: bool = False  # whether step 5 fits the model's neighbours
    final_fit: bool = True  # whether the SARIMA's checks are of its fit on all the data
    deleting: str | None = None  # the kept analysis whose deletion awaits a second click
    recent: int = 5  # how many kept analyses are listed
    table: TableView = field(default_factory=TableView)  # the All series page
    side_file: SideFileInHand | None = None
    notice: str = ""  # on what the last action did beyond what was asked


def offered_weights() -> str:
    """The only pretrained weights that a page can have loaded. Whoever runs the server chooses."""
    return os.environ.get("LAGWISE_WEIGHTS") or DEFAULT_WEIGHTS


class Tab:
    def __init__(self, key: str, store: AnalysisStore, searches: Lane) -> None:
        self.key, self.store, self.lock = key, store, threading.RLock()
        self.screen = Screen()
        self.problem: tuple[str, str] | None = None  # a region, and the message to show in it
        self.unsaved: str | None = None  # why the store could not take the last change
        self.drawing: Any = None  # the `Drawing` of its page
        self.applied: deque[str] = deque(maxlen=UNDO_STEPS)  # the ids of its latest actions
        self.cancelled = False
        self.table_job: TableJob | None = None
        self._job: tuple[Hashable, SearchJob] | None = None
        self._searches, self._job_lock = searches, threading.Lock()  # drawing takes no `lock`
        self._stored: dict[str, tuple[Stamp, Analysis]] = {}  # outlines as last read or written
        self._history, self._at = [self._restored() or self._sample()], 0

    def _sample(self) -> Entry:
        name = uuid4().hex if self.store.is_deleted(self.key) else self.key
        return Entry(name, Analysis.of(*samples.sample(samples.FIRST)))

    def _restored(self) -> Entry | None:
        try:
            if found := self.store.open_tab(self.key):
                name, choices = found
                kept = self._read(name)
                if outline(kept).data.source == choices.data.source and outline(kept) != choices:
                    self._stored[name] = (Stamp(), choices)  # another tab has changed it since
                    kept = choices.choosing(source=kept.data.source, records=kept.records)
                return Entry(name, SeriesForecast(kept).analysis)
        except LagwiseError as error:
            self.unsaved = f"This tab's last analysis could not be restored. {error}"
        return None

    def _read(self, name: str) -> Analysis:
        stamp = self.store.stamp(name)  # first, so that a write in between is noticed
        analysis = self.store.open(name)
        self._stored[name] = (stamp, outline(analysis))
        return analysis

    def duplicate(self, other: "Tab") -> None:
        with other.lock:
            other.drop_deleted()
            self._history, self._at = other._history, other._at
            self._stored = dict(other._stored)
        if self._stored:
            self.keep()

    @property
    def name(self) -> str:
        return self._history[self._at].name

    @property
    def analysis(self) -> Analysis:
        return self._history[self._at].analysis

    @property
    def study(self) -> Study:
        return Study.of(self.analysis)

    @property
    def size(self) -> int:
        return sum(len(source.content) for source in self._sources())

    def _sources(self) -> set[Source]:
        return {entry.analysis.data.source for entry in self._history}

    def choose(self, **changes: Any) -> None:
        self.change(self.analysis.choosing(**changes))

    def change(self, analysis: Analysis) -> None:
        """Refused if it breaks the later steps, unless they were broken before."""
        if analysis == self.analysis:
            return
        if analysis.outlook.pretrained not in (None, self.analysis.outlook.pretrained):
            _load_offered(analysis.outlook.pretrained)
        if analysis.model.provisional and _search_key(analysis) != _search_key(self.analysis):
            # Its orders stood in for another search's winner.
            analysis = analysis.choosing(model=analysis.model.with_orders(None))
        if (error := _fault(analysis)) and not _fault(self.analysis):
            raise error
        self._push(Entry(self.name, analysis))

    def change_table(self, analysis: Analysis) -> None:
        """Refused if it would fail for every series, whatever it does to the opened one."""
        if analysis != self.analysis:
            Study.of(analysis)
            self._push(Entry(self.name, TableStudy(analysis).analysis))

    def hold(self, made: Analysis) -> None:
        """Takes over its stored forecast, if it is the present analysis, without an Undo step."""
        with self.lock:
            runs = [x and x.runs for x in (made.records.stored, self.analysis.records.stored)]
            if made == self.analysis and runs[0] != runs[1]:
                self._amend(stored=made.records.stored)
                self._drop_old_forecasts()
                if self.name in self._stored:  # an untouched sample is not kept
                    self.keep(has_new_records=True)

    def _drop_old_forecasts(self) -> None:
        """Undo makes them again. A table's takes tens of megabytes."""
        held = dict.fromkeys(each.analysis.records.stored for each in self._history[: self._at + 1])
        old = set(list(held)[:-UNDO_FILES])
        self._history = [
            Entry(name, each.choosing(stored=None) if each.records.stored in old else each)
            for name, each in self._history
        ]

    def _amend(self, **records: Any) -> None:
        entry = Entry(self.name, self.analysis.choosing(**records))
        self._history = [*self._history[: self._at], entry, *self._history[self._at + 1 :]]

    def open(self, analysis: Analysis, is_same: Callable[[Analysis], bool] | None = None) -> None:
        """Another analysis; Undo returns to the present one.

        An earlier one of the same files is taken up instead if it has the same choices, or if
        `is_same`.
        """
        SeriesForecast(analysis)
        name, found = self._recalled(analysis, is_same)
        if analysis.records.stored:  # a saved file brings its own
            found = still_holding(found, analysis.records.stored)
        self._show(Entry(name, found))

    def _recalled(self, wanted: Analysis, is_same: Callable[[Analysis], bool] | None) -> Entry:
        def fits(other: Analysis, digest: str) -> bool:
            """`digest` is that of its data, which `other` may lack."""
            if not is_same:
                files = other.data.digests or (digest,)
                return files == wanted.data.files and _choices(other) == _choices(wanted)
            source = wanted.data.source
            is_of_it = (other.data.source.name, digest) == (source.name, source.digest)
            return is_of_it and is_same(other.choosing(source=source))

        latest = {entry.name: entry for entry in self._history[: self._at + 1]}
        for entry in reversed(self._history[: self._at + 1]):
            if entry is latest[entry.name] and fits(
                entry.analysis, entry.analysis.data.source.digest
            ):
                return entry
        for name, _, kept, _ in islice(self.store.recent(), MOST_RECALLED):
            if kept and fits(kept, kept.data.source.content.decode()):
                return Entry(name, self._read(name))
        return Entry(uuid4().hex, wanted)

    def reopen(self, name: str) -> None:
        self._show(Entry(name, SeriesForecast(self._read(name)).analysis))

    def _show(self, entry: Entry) -> None:
        self.screen = Screen()
        if entry != self._history[self._at]:
            self._push(entry)
        self.hold(entry.analysis)

    def kept_before(self, is_same: Callable[[Analysis], bool]) -> Analysis | None:
        """The latest analysis whose outline is such, from this tab's history or the store."""
        for entry in reversed({each.name: each for each in self._history[: self._at + 1]}.values()):
            if is_same(outline(entry.analysis)):
                return entry.analysis
        found = (
            x
            for x in islice(self.store.recent(), MOST_RECALLED)
            if x.outline and is_same(x.outline)
        )
        return next((self.store.open(each.name) for each in found), None)

    def drop_deleted(self) -> None:
        """An analysis that was deleted, in whichever tab, leaves the history too."""
        gone = set(filter(self.store.is_deleted, {entry.name for entry in self._history}))
        if not gone:
            return
        if self.name in gone:
            self.screen = Screen()
        before = sum(entry.name not in gone for entry in self._history[: self._at + 1])
        left = [entry for entry in self._history if entry.name not in gone]
        self._history, self._at = left or [self._sample()], max(before - 1, 0)
        self._settle(write=self.name in self._stored)

    def can_move(self, steps: int) -> bool:
        return 0 <= self._at + steps < len(self._history)

    def move(self, steps: int) -> None:
        """Undo, or redo."""
        if self.can_move(steps):
            name, archive, self._at = self.name, self.analysis.records.archive, self._at + steps
            if name == self.name and len(archive) > len(self.analysis.records.archive):
                self._amend(archive=archive)  # it only grows
            self.screen = replace(self.screen, asking=None) if name == self.name else Screen()
            self._settle()

    def _push(self, entry: Entry) -> None:
        self._history = [*self._history[: self._at + 1][-UNDO_STEPS:], entry]
        while len(self._sources()) > UNDO_FILES:
            self._history = self._history[1:]
        self._at = len(self._history) - 1
        self._settle()

    def _settle(self, write: bool = True) -> None:
        if write:
            self.keep()
        if self._job and self._job[0] != _search_key(self.analysis):
            self.screen.first_row = 0
            self.release()
        job = self.table_job
        if job and _table_key(job.study.analysis) != _table_key(self.analysis):
            self.stop_table()
        if not self.analysis.model.orders:  # only the search can give a model then
            self.cancelled = False

    def keep(self, has_new_records: bool = False) -> None:
        try:
            with self.store.locked():
                if self.store.memory_only:
                    self.store.forget_tab(self.key)
                elif not self.store.is_deleted(self.name):
                    self._write(has_new_records)
            self.unsaved = None
        except SavedFileError as error:
            self.unsaved = str(error)

    def _write(self, has_new_records: bool) -> None:
        stamp, stored = self._stored.get(self.name, (Stamp(), None))
        now = self.store.stamp(self.name)
        is_overtaken = now not in (stamp, Stamp()) and self.store.outline(self.name) != stored
        is_changed = stored != outline(self.analysis) or now == Stamp()
        if is_changed or (has_new_records and not is_overtaken):
            if is_overtaken:  # another tab's changes stay, and this becomes a copy
                old, new = self.name, uuid4().hex
                self._history = [
                    Entry(new if name == old else name, each) for name, each in self._history
                ]
            self.store.keep(self.name, self.analysis)
            self._stored[self.name] = (self.store.stamp(self.name), outline(self.analysis))
        self.store.keep_tab(self.key, self.name, self.analysis)

    @property
    def job(self) -> SearchJob | None:
        """The analysis' search, if this tab has asked for it."""
        return self._job and self._job[1]

    def search(self, analysis: Analysis) -> SearchJob:
        """Starts its search, unless the user has cancelled that or has moved on."""
        job, key = Study.of(analysis).job, _search_key(analysis)
        with self._job_lock:
            if key == _search_key(self.analysis):
                if self._job and self._job[1] is not job:
                    self._job[1].leave(self)
                self._job = (key, job)
                if not self.cancelled:
                    job.watch(self, self._searches)
        return job

    def forecast_table(self, study: TableStudy) -> TableJob | None:
        """Starts on what is pending, unless the user has cancelled that or has moved on."""
        with self._job_lock:
            job = self.table_job
            is_spent = job and job.finished and not (job.stopped.is_set() or job.error)
            if job and job.study.work_key == study.work_key and not is_spent:
                return job
            if study.analysis != self.analysis:
                return None
            self.stop_table()
            self.table_job = TableJob(study, self._searches)
            return self.table_job

    def stop_table(self) -> None:
        job, self.table_job = self.table_job, None
        if job:
            job.stopped.set()

    def cancel(self) -> None:
        with self._job_lock:
            if self._job:
                self._job[1].leave(self)
                self.cancelled = True

    def release(self) -> None:
        self.cancel()
        with self._job_lock:
            self._job, self.cancelled = None, False


def _load_offered(weights: str | None) -> None:
    """At once, as weights that do not load would break every step."""
    if weights != offered_weights():
        raise SpecError("This server offers no such weights. Start it with LAGWISE_WEIGHTS set.")
    pretrained_members(weights)


def _fault(analysis: Analysis) -> LagwiseError | None:
    """What would stop the later steps. One that stops even the first is raised."""
    forecast = SeriesForecast(analysis)
    try:
        _ = forecast.origins
        forecast.study.check()
    except LagwiseError as error:
        return error
    return None


def _table_key(analysis: Analysis) -> Hashable:
    return analysis.data.source, analysis.data.keys


def _search_key(analysis: Analysis) -> Hashable:
    """All that the search depends on."""
    model = analysis.model.without_views.with_effects(future=())
    if model.across_preprocessing:
        model = replace(model, transform=None, d=None, D=None)
    later = ("orders", "provisional", "forecaster", "textbook_bands", "origins", "origin_span")
    model = replace(model, **{name: getattr(ModelChoices, name) for name in later})
    return (
        analysis.data.source,
        analysis.data.reading,
        analysis.data.available,
        analysis.opened,
        model,
    )


def _choices(analysis: Analysis) -> Analysis:
    """Without what saving changes: the form of its data, and the reader's guesses made explicit."""
    reading = replace(analysis.data.reading, date_order=None, absent=None, fiscal_day=None)
    source = Source(analysis.data.source.name, b"")
    return analysis.choosing(source=source, digests=(), reading=reading)
