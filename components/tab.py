"""What the server holds for one browser tab: its analysis, its history and its screen."""

import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any
from uuid import uuid4

from components.inputs import samples
from components.jobs import Jobs, search_key
from components.keeper import Entry, Keeper
from components.screen import Screen
from lagwise.errors import LagwiseError, SavedFileError, SpecError
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS, pretrained_members
from lagwise.io import Source
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study
from lagwise.workspace.storage.holding import still_holding
from lagwise.workspace.storage.store import AnalysisStore, outline
from lagwise.workspace.table.study import TableStudy

UNDO_STEPS = 200
UNDO_FILES = 4  # each may hold 20 MB
MOST_RECALLED = 100  # kept analyses that are looked through for one to go on with


def offered_weights() -> str:
    """The only pretrained weights that a page can have loaded. Whoever runs the server chooses."""
    return os.environ.get("LAGWISE_WEIGHTS") or DEFAULT_WEIGHTS


class Tab:
    def __init__(self, key: str, store: AnalysisStore, searches: Lane) -> None:
        self.key = key
        self.store = store
        self.lock = threading.RLock()
        self.screen = Screen()
        self.problem: tuple[str, str] | None = None  # a region, and the message to show in it
        self.unsaved: str | None = None  # why the store could not take the last change
        self.drawing: Any = None  # the `Drawing` of its page
        self.applied: deque[str] = deque(maxlen=UNDO_STEPS)  # the ids of its latest actions
        self._keeper = Keeper(key, store)
        restored = None
        try:
            restored = self._keeper.restored()
        except LagwiseError as error:
            self.unsaved = f"This tab's last analysis could not be restored. {error}"
        self._done = [restored or self._sample()]  # the last is the present one
        self._undone: list[Entry] = []
        self.jobs = Jobs(self.analysis, searches)

    def _sample(self) -> Entry:
        name = uuid4().hex if self.store.is_deleted(self.key) else self.key
        return Entry(name, Analysis.of(*samples.sample(samples.FIRST)))

    def duplicate(self, other: "Tab") -> None:
        with other.lock:
            other.drop_deleted()
            self._done = list(other._done)
            self._undone = list(other._undone)
            self._keeper.seen = dict(other._keeper.seen)
        self._settle(write=bool(self._keeper.seen))

    @property
    def name(self) -> str:
        return self._done[-1].name

    @property
    def analysis(self) -> Analysis:
        return self._done[-1].analysis

    @property
    def study(self) -> Study:
        return Study.of(self.analysis)

    @property
    def size(self) -> int:
        return sum(len(source.content) for source in self._sources())

    def _sources(self) -> set[Source]:
        return {entry.analysis.data.source for entry in self._done + self._undone}

    def choose(self, **changes: Any) -> None:
        self.change(self.analysis.choosing(**changes))

    def choose_for_table(self, **changes: Any) -> None:
        self.change_table(self.analysis.choosing(**changes))

    def change(self, analysis: Analysis) -> None:
        """Refused if it breaks the later steps, unless they were broken before."""
        before = self.analysis
        weights = analysis.outlook.pretrained
        if analysis == before:
            return
        if weights not in (None, before.outlook.pretrained):
            if weights != offered_weights():
                raise SpecError(
                    "This server offers no such weights. Start it with LAGWISE_WEIGHTS set."
                )
            pretrained_members(weights)  # now, as weights that do not load would break every step
        if analysis.model.provisional and search_key(analysis) != search_key(before):
            # Its orders stood in for another search's winner.
            analysis = analysis.choosing(orders=None, provisional=False)
        if (error := _fault(analysis)) and not _fault(before):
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
                if self.name in self._keeper.seen:  # an untouched sample is not kept
                    self.keep(has_new_records=True)

    def _drop_old_forecasts(self) -> None:
        """Undo makes them again. A table's takes tens of megabytes."""
        old = [*dict.fromkeys(each.analysis.records.stored for each in self._done)][:-UNDO_FILES]
        self._done = [
            Entry(name, each.choosing(stored=None) if each.records.stored in old else each)
            for name, each in self._done
        ]

    def _amend(self, **records: Any) -> None:
        self._done[-1] = Entry(self.name, self.analysis.choosing(**records))

    def open(self, analysis: Analysis, is_same: Callable[[Analysis], bool] | None = None) -> None:
        """Another analysis; Undo returns to the present one.

        An earlier one of the same files is taken up instead if it has the same choices, or if
        `is_same`.
        """
        SeriesForecast(analysis)
        wanted = outline(analysis)

        def fits(other: Analysis) -> bool:
            if not is_same:
                return _choices(other) == _choices(wanted)
            is_of_it = other.data.source == wanted.data.source
            return is_of_it and is_same(other.choosing(source=analysis.data.source))

        name, found = self.earlier(fits) or (uuid4().hex, analysis)
        if analysis.records.stored:  # a saved file brings its own
            found = still_holding(found, analysis.records.stored)
        self._show(Entry(name, found))

    def earlier(self, fits: Callable[[Analysis], bool]) -> Entry | None:
        """The latest analysis whose outline fits, from this tab's history or else the store."""
        latest = dict(self._done)
        for name in dict.fromkeys(each.name for each in reversed(self._done)):
            if fits(outline(latest[name])):
                return Entry(name, latest[name])
        for kept in islice(self.store.recent(), MOST_RECALLED):
            if kept.outline and fits(kept.outline):
                return self._keeper.read(kept.name)
        return None

    def reopen(self, name: str) -> None:
        entry = self._keeper.read(name)
        SeriesForecast(entry.analysis)
        self._show(entry)

    def _show(self, entry: Entry) -> None:
        self.screen = Screen()
        if entry != self._done[-1]:
            self._push(entry)
        self.hold(entry.analysis)

    def drop_deleted(self) -> None:
        """An analysis that was deleted, in whichever tab, leaves the history too."""
        gone = set(filter(self.store.is_deleted, dict(self._done + self._undone)))
        if not gone:
            return
        if self.name in gone:
            self.screen = Screen()
        done, self._undone = (
            [x for x in each if x.name not in gone] for each in (self._done, self._undone)
        )
        self._done = done or [self._undone.pop() if self._undone else self._sample()]
        self._settle(write=self.name in self._keeper.seen)

    def can_move(self, steps: int) -> bool:
        return bool(self._done[1:] if steps < 0 else self._undone)

    def move(self, steps: int) -> None:
        """-1 is Undo, and 1 is Redo."""
        if not self.can_move(steps):
            return
        name = self.name
        archive = self.analysis.records.archive
        if steps < 0:
            self._undone.append(self._done.pop())
        else:
            self._done.append(self._undone.pop())
        if name == self.name and len(archive) > len(self.analysis.records.archive):
            self._amend(archive=archive)  # it only grows
        self.screen = replace(self.screen, asking=None) if name == self.name else Screen()
        self._settle()

    def _push(self, entry: Entry) -> None:
        self._done = [*self._done[-UNDO_STEPS:], entry]
        self._undone = []
        while len(self._sources()) > UNDO_FILES:
            del self._done[0]
        self._settle()

    def _settle(self, write: bool = True) -> None:
        if write:
            self.keep()
        self.jobs.follow(self.analysis)
        if not self.jobs.search:
            self.screen.first_row = 0

    def keep(self, has_new_records: bool = False) -> None:
        try:
            with self.store.locked():
                if self.store.memory_only:
                    self.store.forget_tab(self.key)
                elif not self.store.is_deleted(self.name):
                    self._rename(self._keeper.write(self.name, self.analysis, has_new_records))
            self.unsaved = None
        except SavedFileError as error:
            self.unsaved = str(error)

    def _rename(self, new: str) -> None:
        old = self.name
        for entries in (self._done, self._undone):
            entries[:] = [Entry(new if name == old else name, each) for name, each in entries]


def _fault(analysis: Analysis) -> LagwiseError | None:
    """What would stop the later steps. One that stops even the first is raised."""
    forecast = SeriesForecast(analysis)
    try:
        _ = forecast.origins
        forecast.study.check()
    except LagwiseError as error:
        return error
    return None


def _choices(outlined: Analysis) -> Analysis:
    """Without what saving changes: the form of its data, and the reader's guesses made explicit."""
    data = outlined.data
    return outlined.choosing(
        source=Source(data.source.name, b""),
        digests=data.digests or (data.source.content.decode(),),
        reading=replace(data.reading, date_order=None, absent=None, fiscal_day=None),
    )
