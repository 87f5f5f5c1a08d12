"""A table with its suggestions filled in: what the All series page and the command line ask."""

import threading
from collections.abc import Generator, Hashable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import cache

from lagwise.core.memo import Memo, once
from lagwise.evaluation.cross_validation import suggest_horizon
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.io import MAX_BYTES
from lagwise.io.series.keys import names_level
from lagwise.panel.batch import MOST_VALUES, Batch, Settings, Work, outcomes
from lagwise.panel.executors import CORES, LocalProcesses
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.panel.result import PanelForecast, assemble
from lagwise.panel.task import SeriesResult
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.drivers import driver_terms
from lagwise.regressors.structure_terms import PlaceChoice
from lagwise.workspace.background.held import HeldMemo
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning.focus import collection_of, decisive_choices, focused, table_of
from lagwise.workspace.study import Study

MOST_WORKERS = 8  # of the app; each holds some 200 MB
MOST_IN_APP = 1_000_000  # series times steps ahead, of which each takes some 300 bytes
Job = tuple[Key, Analysis | None]  # a series or total, and the user's own choices on it


class _Done(dict[Job, SeriesResult]):
    """A plain dict cannot be referred to weakly."""


@cache
def shared_workers() -> LocalProcesses:
    """One set for all visitors, and below the server in priority, so that clicks come first."""
    return LocalProcesses(min(CORES, MOST_WORKERS), niceness=5)


class TableStudy:
    """Cheap to make: forecasts are remembered with the data, by the settings behind them."""

    def __init__(
        self, analysis: Analysis, limit: int = MAX_BYTES, origins: int = FEWEST_ORIGINS
    ) -> None:
        self.analysis, self.table = analysis, table_of(analysis)
        self.collection = collection = collection_of(analysis, limit)
        self.horizon = analysis.horizon or suggest_horizon(collection.blank).value
        effects, totals = self.table.effects, self.table.totals
        place: PlaceChoice = effects.calendar.place or (False if self.table.own_calendar else None)
        settings = Settings(
            self.horizon,
            Recommended(
                Assumptions(place, effects.shocks), pretrained_members(analysis.pretrained)
            ),
            self.adds_up if totals is None else totals,
            tuple(driver.column for driver in effects.drivers),
            origins=origins,
        )
        self.plan = Batch(collection, settings, MOST_IN_APP if limit == MAX_BYTES else MOST_VALUES)
        self.collection = collection = self.plan.collection
        self.own = {k: x for k, x in decisive_choices(analysis).items() if k in collection.spans}
        self.jobs: list[Job] = [*((key, None) for key in self.plan.nodes), *self.own.items()]
        # With a backtest, a series' own forecast is the same with totals and without.
        shared = replace(settings, totals=self.plan.is_aligned) if origins else settings
        self._done = collection.memos.setdefault("outcomes", HeldMemo(3)).get(shared, _Done)
        self.work_key: Hashable = (collection, settings, tuple(self.own.items()))

    def memo(self, name: str, capacity: int) -> Memo:
        return self.collection.memos.setdefault(name, Memo(capacity))

    @property
    def adds_up(self) -> bool:
        """Columns side by side may be unlike things, and so may series that end far apart."""
        is_level = self.analysis.reading.aggregate == "mean" or names_level(
            self.collection.panel.name
        )
        return not (self.table.is_wide or self.collection.is_ragged or is_level)

    @property
    def title(self) -> str:
        return self.analysis.source.name.rpartition(".")[0] or self.analysis.source.name

    def is_in_force(self, override: Override) -> bool:
        """Not while its span lies past the horizon, or its total is not forecast."""
        return self.forecast.is_in_force(override)

    @property
    def nodes(self) -> dict[Key, SeriesResult]:
        made = self.forecast
        return {
            key: replace(each, concerns=made.concerns(key), distribution=made.distribution(key))
            if len(made.statistical.rows(key))
            else each
            for key in self.plan.nodes
            for each in [made.statistical.results[key]]
        }

    @property
    def pending(self) -> list[Job]:
        return [job for job in self.jobs if job not in self._done]

    @property
    def so_far(self) -> dict[Key, SeriesResult]:
        """Base forecasts, in the order in which they were finished."""
        done, wanted = dict(self._done), set(self.jobs)
        return {job[0]: each for job, each in done.items() if job in wanted}

    def run(self, executor: Executor, window: int | None = None) -> Generator[Key, None, None]:
        """Forecasts what is pending, and names each series as it is done."""
        with closing(outcomes(self.pending, self._work, executor, window)) as found:
            for job, outcome in found:
                self._done[job] = outcome
                yield job[0]

    def _work(self, job: Job) -> Work:
        key, own = job
        if not own:
            return self.plan.work(key)
        study = Study(focused(self.analysis, key))
        series, effects = study.forecasts.series, study.analysis.effects
        steps = self.plan.lag(series.values) + self.horizon
        drivers = driver_terms(effects, series.index, study.data.reading.columns, steps, 0)
        given = drivers if effects.drivers else None
        return self.plan.task(study.forecaster, series.values, given, series.chosen_period)

    @once
    def forecast(self) -> PanelForecast:
        """Waits for whatever is still pending."""

        def assembled() -> PanelForecast:
            if self.pending:
                list(self.run(workers := shared_workers(), workers.workers))
            base = {key: self._done[key, None] for key in self.plan.nodes}
            own = {key: self._done[key, each] for key, each in self.own.items()}
            return PanelForecast(assemble(self.plan, base, own), self.analysis.overrides)

        return self.memo("forecasts", 3).get((self.work_key, self.analysis.overrides), assembled)


class TableJob:
    """A table's forecasts in the background. What is done is kept, so another job goes on there."""

    def __init__(self, study: TableStudy, lane: Lane) -> None:
        self.study, self.stopped, self._ended = study, threading.Event(), threading.Event()
        self.error: Exception | None = None
        threading.Thread(target=self._run, args=[lane], daemon=True).start()

    @property
    def finished(self) -> bool:
        return self._ended.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def _run(self, lane: Lane) -> None:
        workers = shared_workers()
        try:
            # Few tasks are queued at a time, so that other visitors' tables get their turns.
            with lane.turn(), closing(self.study.run(workers, workers.workers + 1)) as finished:
                while not self.stopped.is_set() and next(finished, None):
                    pass
        except Exception as error:  # for the thread that can show it
            self.error = error
        self._ended.set()
