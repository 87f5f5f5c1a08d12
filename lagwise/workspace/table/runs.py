"""A table's forecasts under each plan and its backtest: the work on them, and what is done."""

from collections.abc import Generator, Hashable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from lagwise.core.memo import Memo
from lagwise.core.series import future_index
from lagwise.panel.backtest import TableBacktest
from lagwise.panel.batch import Batch, Run
from lagwise.panel.hierarchy import Key
from lagwise.panel.result import StatisticalForecast, assemble, with_scores
from lagwise.panel.task import SeriesResult
from lagwise.planning.plans import DriverPlan, under_plan
from lagwise.planning.stored import StoredRun
from lagwise.workspace.background.held import HeldMemo
from lagwise.workspace.choices import MAX_PLANS, Analysis
from lagwise.workspace.table.own_rows import own_key, own_row

IN_THE_FILE = "As in the data file"


class TableWork:
    """What all analyses with the same data and settings share."""

    def __init__(self, batch: Batch, cuts: tuple[int, ...]) -> None:
        self.batch, self.backtest = batch, TableBacktest(batch, cuts)  # which no plan changes
        self.by_plan = HeldMemo(MAX_PLANS + 3)


class PlanWork:
    """The part of it under one plan."""

    def __init__(self, batch: Batch, plan: DriverPlan | None) -> None:
        if plan:
            batch = Batch(
                under_plan(batch.collection, plan, batch.settings.horizon), batch.settings
            )
        self.base = Run(batch)
        self.records = Memo(4)
        self.own: dict[Hashable, SeriesResult] = {}


class PlanRun:
    """One analysis' forecasts under the plan that it has in force."""

    def __init__(self, shared: TableWork, analysis: Analysis, stored: StoredRun | None) -> None:
        self.analysis = analysis
        self._stored = stored
        self._backtest = shared.backtest
        plan = analysis.plan
        self._work = shared.by_plan.get(plan.digest, partial(PlanWork, shared.batch, plan.drivers))
        self.name, self.batch = plan.in_force or IN_THE_FILE, self._work.base.batch
        keys = (key for key in analysis.own_forecasts if key in self.batch.collection.spans)
        self._own = {key: own_key(analysis, key) for key in keys}
        # The table's own forecasts of those rows still take part in pooling and reconciliation.
        self._needs_base = len(self._own) < len(self.batch.nodes)
        self.needs_backtest = self._needs_base and not stored
        self.size = len(self._own) + (len(self.batch.nodes) if self._needs_base else 0)
        self.work_key: Hashable = (self._work, tuple(self._own.values()))

    @property
    def _undone(self) -> int:
        own = len(self._own) - len(self._own_results)
        return own + (len(self._work.base.pending) if self._needs_base else 0)

    @property
    def pending(self) -> int:
        return 0 if self._stored else self._undone

    @property
    def saved(self) -> StoredRun | None:
        """The stored forecast, if it is shown in place of one that this process has made."""
        return self._stored if self._undone else None

    def run(self, executor: Executor, window: int | None) -> Generator[Key, None, None]:
        if not self.pending:
            return
        if self._needs_base:
            yield from self._work.base.run(executor, window)
        for key, label in self._own.items():
            if label not in self._work.own:
                self._work.own[label] = own_row(replace(self.analysis, opened=key), self._backtest)
                yield key

    @property
    def _own_results(self) -> dict[Key, SeriesResult]:
        done = self._work.own
        return {key: done[label] for key, label in self._own.items() if label in done}

    @property
    def so_far(self) -> StatisticalForecast:
        """Not yet reconciled."""
        return StatisticalForecast(self.batch, dict(self._work.base.done) | self._own_results)

    @property
    def record(self) -> StoredRun:
        """Nothing may be pending. A forecast is shown from its record, saved or not."""

        def recorded() -> StoredRun:
            own = self._own_results
            sums = self._backtest.sums if self._needs_base else {}
            sums = sums | {key: each.score for key, each in own.items()}
            made = with_scores(assemble(self.batch, self._work.base.done, own), sums)
            return StoredRun.of(made.results, self.analysis.plan.digest)

        return self._stored or self._work.records.get(self.work_key, recorded)

    @property
    def statistical(self) -> StatisticalForecast:
        record = self.record
        batch = self.batch
        collection = batch.collection
        horizon = batch.settings.horizon

        def restored() -> StatisticalForecast:
            results = {}
            for each in record.series:
                index = batch.future
                if not batch.is_aligned and each.key in collection.spans:
                    index = future_index(collection.series(each.key).index, horizon)
                results[each.key] = each.result(index)
            return StatisticalForecast(batch, results)

        return self._work.records.get(record, restored)
