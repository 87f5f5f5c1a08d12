"""A table with its suggestions filled in: what the All series page and the command line ask.

An analysis without a table is a table of one, whose forecast is that of the five steps.
"""

import threading
from collections.abc import Generator, Hashable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.memo import Memo, once
from lagwise.core.tabulated import Tabulated
from lagwise.errors import DataError, LagwiseError
from lagwise.evaluation.cross_validation import suggest_horizon
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.io import MAX_BYTES
from lagwise.io.series.keys import names_level
from lagwise.panel.batch import MOST_VALUES, Batch, Settings, Work
from lagwise.panel.executors import CORES, LocalProcesses
from lagwise.panel.hierarchy import ALL, CROSSED, Key
from lagwise.panel.result import PanelForecast
from lagwise.panel.scoring import BacktestSums, backtest_sums
from lagwise.panel.task import SeriesResult
from lagwise.planning.orders import order_list
from lagwise.planning.plans import DriverPlan, digest_of
from lagwise.planning.stored import StoredRun
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.drivers import driver_terms
from lagwise.regressors.structure_terms import PlaceChoice
from lagwise.workspace.background.held import HeldMemo
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.choices import Analysis, Roles, TableChoices
from lagwise.workspace.planning.focus import collection_of, decisive_choices, focused
from lagwise.workspace.planning.roles import guessed_roles, planned_reach
from lagwise.workspace.planning.runs import Job, PlanRun, Shared
from lagwise.workspace.results.comparison import charted_name
from lagwise.workspace.storage.holding import basis, held, holding
from lagwise.workspace.study import Study

MOST_WORKERS = 8  # of the app; each holds some 200 MB
MOST_IN_APP = 1_000_000  # series times steps ahead, of which each takes some 300 bytes
SPORADIC = 0.2  # the share of zeros from which columns side by side are taken for demand


@cache
def shared_workers() -> LocalProcesses:
    """One set for all visitors, and below the server in priority, so that clicks come first."""
    return LocalProcesses(min(CORES, MOST_WORKERS), niceness=5)


class TableStudy:
    """Cheap to make: forecasts are remembered with the data, by the settings behind them."""

    def __init__(
        self,
        analysis: Analysis,
        limit: int = MAX_BYTES,
        origins: int = FEWEST_ORIGINS,
        with_other_plans: bool = True,
    ) -> None:
        self.analysis, self.limit, self._data = analysis, limit, collection_of(analysis, limit)
        self.table = analysis.table or TableChoices((), totals=False, effects=analysis.effects)
        self._stored = held(analysis) if analysis.table else None
        self._with_other_plans = with_other_plans
        settings = self._settings(origins)
        most = MOST_IN_APP if limit == MAX_BYTES else MOST_VALUES
        alone = None if analysis.table else basis(analysis)
        self._shared = self._data.memos.setdefault("runs", HeldMemo(3)).get(
            (settings, alone), lambda: Shared(Batch(self._data, settings, most))
        )
        self.batch, self.collection = self._shared.batch, self._shared.batch.collection
        chosen = decisive_choices(analysis) if analysis.table else {}
        self.own = {key: each for key, each in chosen.items() if key in self.collection.spans}

    def _settings(self, origins: int) -> Settings:
        table, analysis = self.table, self.analysis
        place: PlaceChoice = table.effects.calendar.place or (False if table.own_calendar else None)
        return Settings(
            horizon=self.horizon,
            recommended=Recommended(
                Assumptions(place, table.effects.shocks), pretrained_members(analysis.pretrained)
            ),
            totals=(self.adds_up and CROSSED) if table.totals is None else table.totals,
            drivers=self.drivers if analysis.table else (),
            levels=LEVELS if analysis.table else analysis.levels,
            origins=origins,
            borrow=table.borrow,
            available=table.available,
            products=table.products,
        )

    def memo(self, name: str, capacity: int) -> Memo:
        return self._data.memos.setdefault(name, Memo(capacity))

    @property
    def drivers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(driver.column for driver in self.table.effects.drivers))

    @once
    def roles(self) -> Roles:
        return self.analysis.roles or self.memo("roles", 1).get(
            (), partial(guessed_roles, self._data)
        )

    @once
    def planned_steps(self) -> int:
        """How far ahead the data file gives the drivers that are in use."""
        names = [name for name in self.drivers if name in self._data.drivers]
        reach = self.memo("reach", 4).get(self.drivers, partial(planned_reach, self._data, names))
        return max(reach.values(), default=0)

    @once
    def horizon(self) -> int:
        if not self.analysis.table:
            return Study(self.analysis).horizon
        known = self._stored.horizon if self._stored else self.analysis.horizon
        return known or self.planned_steps or suggest_horizon(self._data.blank).value

    @property
    def is_level(self) -> bool:
        """Whether the values are prices, rates or averages, which do not add up."""
        return self.analysis.reading.aggregate == "mean" or names_level(self._data.panel.name)

    @property
    def adds_up(self) -> bool:
        """Columns side by side may be unlike things, and so may series that end far apart."""

        def suggested() -> bool:
            values = self._data.panel.table["value"].dropna()
            is_demand = values.min() >= 0 and (values == 0).mean() > SPORADIC
            return not self._data.is_ragged and bool(is_alike or is_demand)

        is_alike = not self.table.is_wide or bool(self.table.split)
        return not self.is_level and self.memo("adds up", 2).get(is_alike, suggested)

    @property
    def top(self) -> Key:
        """The key that stands for all the series."""
        return (ALL,) * len(self.collection.keys)

    @property
    def figure(self) -> str:
        """What the figure for each period is."""
        return "mean" if self.result_so_far.shows_means else "median"

    def has_history(self, key: Key) -> bool:
        """Whether it is a series of the data, and so neither a total nor only a new product."""
        return key in self._data.spans

    def method(self, key: Key) -> str:
        if ALL in key:
            return "Sum of its series"
        return "Your choice: " * (key in self.own) + self.result.statistical.results[key].method

    def _run_of(self, plan: DriverPlan | None) -> PlanRun:
        stored = self._stored.run(digest_of(plan)) if self._stored else None
        return PlanRun(self._shared, plan, self.own, stored)

    @once
    def runs(self) -> list[PlanRun]:
        """That of the plan in force, and then those that it is compared with."""
        plans: list[DriverPlan | None] = [self.analysis.plan_in_force]
        if self._with_other_plans and self.analysis.plans:
            plans += [*[None] * bool(self.planned_steps), *self.analysis.plans]
        return [self._run_of(plan) for plan in dict.fromkeys(plans)]

    @property
    def work_key(self) -> Hashable:
        return tuple(run.work_key for run in self.runs)

    @property
    def pending(self) -> int:
        return sum(len(run.pending) for run in self.runs)

    @property
    def is_ready(self) -> bool:
        """Whether the forecast under the plan in force is whole."""
        return not self.runs[0].pending

    def run(
        self, executor: Executor | None = None, window: int | None = None
    ) -> Generator[Key, None, None]:
        """Forecasts what is pending, and names each series as it is done."""
        with ThreadPoolExecutor(1) as here:
            pool = (executor or shared_workers()) if self.analysis.table else here
            for run in self.runs:
                yield from run.run(partial(self._work, run), pool, window)

    def _under(self, run: PlanRun) -> Analysis:
        return replace(self.analysis, plan=run.plan.name if run.plan else "")

    def _work(self, run: PlanRun, job: Job) -> Work:
        (key, own), batch = job, run.batch
        analysis = self._under(run)
        if not analysis.table:
            return partial(_as_charted, Study(analysis), batch.settings.origins)
        if not own:
            return batch.work(key)
        study = Study(focused(analysis, key, limit=self.limit))
        series, effects = study.forecasts.series, study.analysis.effects
        steps = batch.lag(series.values) + self.horizon
        drivers = driver_terms(effects, series.index, study.columns, steps, 0)
        given = drivers if effects.drivers else None
        return batch.task(study.forecaster, series.values, given, series.chosen_period)

    def result_of(self, run: PlanRun) -> PanelForecast:
        """Waits for whatever is still pending."""
        if run.pending:
            list(self.run())
        if not self.analysis.table and (saved := Study(self._under(run)).saved()):
            run = PlanRun(self._shared, run.plan, {}, saved)
        key = (run.statistical, self.analysis.overrides)
        return self.memo("results", 8).get(key, partial(PanelForecast, *key))

    @once
    def result(self) -> PanelForecast:
        return self.result_of(self.runs[0])

    @once
    def result_so_far(self) -> PanelForecast:
        return self.result if self.is_ready else PanelForecast(self.runs[0].so_far)

    @property
    def orders(self) -> pd.DataFrame:
        if not self.analysis.stock:
            raise DataError("There is no stock to order against. Give a file of stock on hand.")
        given = (self.result, self.analysis.stock, self.analysis.order_policy)
        return self.memo("orders", 2).get(given, partial(order_list, *given))

    @property
    def saved(self) -> StoredRun | None:
        """The stored forecast, if it is shown in place of a fresh one."""
        return self.runs[0].saved if self.analysis.table else Study(self.analysis).saved()

    def with_forecast(self) -> Analysis:
        """The analysis, holding the forecasts that have been made of it."""
        if not self.analysis.table:
            return Study(self.analysis).with_forecast()
        with suppress(LagwiseError):  # no series could be forecast
            records = [run.record for run in self.runs if not run.pending]
            return holding(self.analysis, self.horizon, records)
        return self.analysis


def _as_charted(study: Study, origins: int) -> SeriesResult:
    made, score = Tabulated.of(study.fresh(), study.analysis.levels), BacktestSums()
    if origins:
        score = backtest_sums(study.forecaster, study.forecasts.series, study.horizon, origins)
    return SeriesResult({}, charted_name(study), made, score=score, notes=study.notes)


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
        try:
            # Few tasks are queued at a time, so that other visitors' tables get their turns.
            work = self.study.run(window=min(CORES, MOST_WORKERS) + 1)
            with lane.turn(), closing(work) as finished:
                for _ in finished:
                    if self.stopped.is_set():
                        break
        except Exception as error:  # for the thread that can show it
            self.error = error
        self._ended.set()
