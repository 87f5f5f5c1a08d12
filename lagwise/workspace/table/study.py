"""A table with its suggestions filled in: what the All series page and the command line ask.

One series is a table of one, whose only row is forecast by the five steps.
"""

from collections.abc import Callable, Generator, Hashable, Iterable
from concurrent.futures import Executor
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lagwise.core.memo import Memo, once
from lagwise.core.point import Point
from lagwise.errors import DataError, LagwiseError
from lagwise.evaluation.cross_validation import choose_origins, suggest_horizon
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.io import MAX_BYTES
from lagwise.io.series.keys import names_level
from lagwise.panel.batch import MOST_VALUES, Batch, Settings
from lagwise.panel.cells import cells
from lagwise.panel.collection import Collection
from lagwise.panel.executors import CORES, LocalProcesses
from lagwise.panel.hierarchy import ALL, CROSSED, Key
from lagwise.panel.result import PanelForecast
from lagwise.planning.archive import Cycle, past_cycles
from lagwise.planning.orders import order_list
from lagwise.planning.plans import DriverPlan
from lagwise.planning.stored import StoredRun
from lagwise.regressors.adjustment import Assumptions
from lagwise.workspace.background.held import HeldMemo
from lagwise.workspace.choices import Analysis, Roles
from lagwise.workspace.data.roles import guessed_roles, planned_reach
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.holding import held, holding
from lagwise.workspace.table.runs import PlanRun, TableWork

MOST_WORKERS = 8  # of the app; each holds some 200 MB
MOST_IN_APP = 1_000_000  # series times steps ahead, of which each takes some 300 bytes
DEMAND_ZEROS = 0.2  # the share of zeros from which columns side by side are taken for demand


T = TypeVar("T")


@cache
def shared_workers() -> LocalProcesses:
    """One set for all visitors, and below the server in priority, so that clicks come first."""
    return LocalProcesses(min(CORES, MOST_WORKERS), niceness=5)


class TableStudy:
    """Cheap to make: forecasts are remembered with the data, by the settings behind them."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        whole = collection_of(analysis.data)
        # One series settles its own dates, horizon and point forecast, and stores its scenarios.
        self.series = None if analysis.data.keys else SeriesForecast(analysis)
        self._data = self.series.data.collection if self.series else whole
        self._stored = None if self.series else held(analysis)
        settings = self._settings()
        origins = analysis.usual.origins
        most = MOST_IN_APP if analysis.data.limit == MAX_BYTES else MOST_VALUES

        def work() -> TableWork:
            batch = Batch(self._data, settings, most)
            count = origins or FEWEST_ORIGINS
            cuts = () if origins == 0 else choose_origins(self._data.blank, self.horizon, count)
            return TableWork(batch, cuts)

        self._work = self._data.memos.setdefault("work", HeldMemo(3)).get((settings, origins), work)
        self.batch, self.collection = self._work.batch, self._work.batch.collection
        # With the values past the end of a single series' date range, which still score a forecast.
        self.history = whole if self.series else self.collection
        self.top = (ALL,) * len(self.collection.keys)  # the key that stands for all the series

    def _settings(self) -> Settings:
        analysis = self.analysis
        usual = analysis.usual
        outlook = analysis.outlook
        assumptions = Assumptions(usual.holidays, usual.effects.shocks)
        totals = (self.adds_up and CROSSED) if outlook.totals is None else outlook.totals
        return Settings(
            horizon=self.horizon,
            recommended=Recommended(assumptions, pretrained_members(outlook.pretrained)),
            totals=False if self.series else totals,
            drivers=() if self.series else self.drivers,
            period=usual.period,
            levels=outlook.levels,
            borrow=outlook.borrow,
            available=analysis.data.available,
            products=analysis.plan.products,
            with_notes=True,
        )

    def derive(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(*arguments)`, remembered with the data."""
        memo = self._data.memos.setdefault(compute.__name__, Memo(8))
        return memo.get(arguments, partial(compute, *arguments))

    @property
    def drivers(self) -> tuple[str, ...]:
        return tuple(self.analysis.usual.driver_lags)

    @once
    def roles(self) -> Roles:
        return self.analysis.data.roles or guessed_roles(self._data)

    @property
    def planned_steps(self) -> int:
        """How far ahead the data file gives the drivers that are in use."""
        reach = self.derive(planned_reach, self._data)
        return max((reach.get(name, 0) for name in self.drivers), default=0)

    @once
    def horizon(self) -> int:
        if self.series:
            return self.series.horizon
        known = self._stored.horizon if self._stored else self.analysis.outlook.horizon
        return known or self.planned_steps or suggest_horizon(self._data.blank).value

    @property
    def point(self) -> Point:
        """Medians would not add up to the totals."""
        if self.series:
            return self.series.point
        return "mean" if self.batch.totals else self.analysis.outlook.point or "mean"

    @property
    def idle_columns(self) -> list[str]:
        """Those that could be drivers, and are not."""
        taken = (*self.drivers, self.roles.budget, self.analysis.data.available)
        return [name for name in self.collection.drivers if name not in taken]

    @property
    def is_level(self) -> bool:
        """Whether the values are prices, rates or averages, which do not add up."""
        return self.analysis.data.reading.aggregate == "mean" or names_level(self._data.panel.name)

    @property
    def adds_up(self) -> bool:
        """Columns side by side may be unlike things, and so may series that end far apart."""
        is_alike = not self.analysis.data.is_wide or bool(self.analysis.data.split)
        return not self.is_level and self.derive(_adds_up, self._data, is_alike)

    def has(self, key: Key) -> bool:
        """Whether it is one of its series or totals."""
        is_offered = len(key) == len(self.top) and (self.batch.totals or ALL not in key)
        return bool(is_offered and self.collection.members.under(key))

    def has_history(self, key: Key) -> bool:
        """Whether it is a series of the data, and so neither a total nor only a new product."""
        return key in self._data.spans

    @once
    def own(self) -> set[Key]:
        """The rows of a table for which the user has chosen a model in the five steps."""
        return self.analysis.own_forecasts.keys() - {()}

    def method(self, key: Key) -> str:
        """Which model made a row's forecast."""
        if ALL in key:
            return "Sum of its series"
        result = self.result_so_far.statistical.results.get(key)
        method = result.method if result else ""
        return f"Your choice: {method}" if key in self.own else method

    def _run_under(self, **plans: Any) -> PlanRun:
        analysis = self.analysis.choosing(**plans)
        return PlanRun(
            self._work, analysis, self._stored.run(analysis.plan.digest) if self._stored else None
        )

    @once
    def runs(self) -> list[PlanRun]:
        """That of the plan in force, and then those that it is compared with."""
        plan = self.analysis.plan
        names = [plan.in_force, *(each.name for each in plan.plans)]
        if self.planned_steps:
            names.append("")
        return [self._run_under(in_force=name) for name in dict.fromkeys(names)]

    @once
    def cycles(self) -> list[Cycle]:
        """The archived ones that the data have reached."""
        return past_cycles(self.analysis.records.archive, self.history.calendar)

    @once
    def as_last_planned(self) -> PlanRun | None:
        """Under the future values that the last cycle assumed, if those have changed since."""
        then = self.cycles[-1].drivers if self.cycles else None
        if then and self.derive(_is_replanned, then, self.runs[0].batch, self.drivers):
            return self._run_under(plans=(then,), in_force=then.name)
        return None

    @once
    def _every_run(self) -> list[PlanRun]:
        """With that under the future values that the last cycle assumed."""
        return [*self.runs, self.as_last_planned] if self.as_last_planned else self.runs

    @property
    def work_key(self) -> Hashable:
        return tuple(run.work_key for run in self._every_run)

    def _pending(self, runs: list[PlanRun]) -> int:
        backtest = self._work.backtest.pending if any(x.needs_backtest for x in runs) else 0
        return sum(run.pending for run in runs) + backtest

    @property
    def pending(self) -> int:
        """The forecasts that are still to be made, of `size` in all."""
        return self._pending(self._every_run)

    @property
    def size(self) -> int:
        runs = self._every_run
        backtest = self._work.backtest.size if any(x.needs_backtest for x in runs) else 0
        return sum(run.size for run in runs) + backtest

    @property
    def is_ready(self) -> bool:
        """Whether the forecast under the plan in force is whole."""
        return not self._pending(self.runs[:1])

    def run(
        self,
        executor: Executor | None = None,
        window: int | None = None,
        runs: list[PlanRun] | None = None,
    ) -> Generator[Key, None, None]:
        """Forecasts what is pending, and names each series as it is done."""
        for run in runs or self._every_run:
            yield from run.run(executor or shared_workers(), window)
            if run.needs_backtest:
                yield from self._work.backtest.run(executor or shared_workers(), window)

    def result_of(self, run: PlanRun) -> PanelForecast:
        """Waits for whatever it still needs."""
        list(self.run(runs=[run]))
        return self.derive(PanelForecast, run.statistical, self.point, self.analysis.plan.overrides)

    @once
    def result(self) -> PanelForecast:
        return self.result_of(self.runs[0])

    @once
    def result_so_far(self) -> PanelForecast:
        return self.result if self.is_ready else PanelForecast(self.runs[0].so_far, self.point)

    def forecast(self) -> pd.DataFrame:
        """The keys, the time, the `forecast_columns`, and in a table each row's `model`."""
        table = self.result.table()
        if self.collection.keys:
            methods = pd.Index(map(self.method, self.result.nodes)).repeat(self.horizon)
            table = table.rename(columns={"model": "model (key)"}).assign(model=methods)
        return table

    @property
    def orders(self) -> pd.DataFrame:
        plan = self.analysis.plan
        if not plan.stock:
            raise DataError("There is no stock to order against. Give a file of stock on hand.")
        return self.derive(order_list, self.result, plan.stock, plan.order_policy)

    @property
    def saved(self) -> StoredRun | None:
        """The stored forecast, if it is shown in place of a fresh one."""
        return self.series.saved if self.series else self.runs[0].saved

    def with_forecast(self) -> Analysis:
        """The analysis, holding the forecasts that have been made of it."""
        if self.series:
            return self.series.with_forecast()
        with suppress(LagwiseError):  # no series could be forecast
            records = [run.record for run in self._every_run if not self._pending([run])]
            return holding(self.analysis, self.horizon, records)
        return self.analysis


def _adds_up(collection: Collection, is_alike: bool) -> bool:
    values = collection.panel.table["value"].dropna()
    is_demand = values.min() >= 0 and (values == 0).mean() > DEMAND_ZEROS
    return not collection.is_ragged and bool(is_alike or is_demand)


def assumed_plan(batch: Batch, drivers: Iterable[str]) -> DriverPlan | None:
    """The future values that a forecast was given."""
    names = [x for x in drivers if x in batch.demand.drivers]
    keys = list(batch.demand.spans)
    if not (names and batch.is_aligned):
        return None
    values = [cells(batch.demand, keys, batch.future, name) for name in names]
    return DriverPlan.of("As assumed", names, keys, batch.future, values)


def _is_replanned(then: DriverPlan, batch: Batch, drivers: Iterable[str]) -> bool:
    if not (now := assumed_plan(batch, drivers)):
        return False
    axes = (then.columns, then.series, [time for time in then.times if time in now.times])
    return not np.array_equal(then.at(*axes), now.at(*axes), equal_nan=True)
