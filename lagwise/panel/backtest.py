"""A table's backtest: the whole forecast made again from past origins, as it is delivered.

Each origin gets the table as it stood then. Pooling, weights, new products and reconciliation all
start from that, so nothing of any series reaches back past it. The drivers' later values are taken
as known.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.errors import LagwiseError
from lagwise.panel.batch import Batch, Run
from lagwise.panel.cells import cells
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key, Members
from lagwise.panel.result import StatisticalForecast, assemble
from lagwise.panel.scoring import BacktestSums


def batch_at(batch: Batch, cut: int, from_own_ends: bool, **changes: Any) -> Batch:
    """After `cut` periods; or with each series cut as far before its own end as that is."""
    sales, settings = batch.reported, batch.settings
    values, back = sales.panel.table["value"].to_numpy(copy=True), len(sales.calendar) - cut
    for row, rows, start, stop in sales.spans.values():
        end = stop - back if from_own_ends else cut
        values[row + max(end - start, 0) : row + rows] = np.nan
    then = Collection(replace(sales.panel, table=sales.panel.table.assign(value=values)))
    members = Members(list(then.spans))
    launched = (
        x for x in settings.products if len(members.rows(x.key)) and members.rows(x.model).size
    )
    return Batch(then, replace(settings, products=tuple(launched), **changes))


class TableBacktest:
    """It can be stopped and taken up again. Only the origin in hand is held in memory."""

    def __init__(self, batch: Batch, cuts: Sequence[int]) -> None:
        self.batch, self.cuts = batch, tuple(cuts)
        self._runs: dict[int, Run] = {}
        self._scored: dict[int, dict[Key, BacktestSums]] = {}

    @property
    def size(self) -> int:
        """The forecasts that it takes, at most."""
        return len(self.cuts) * len(self.batch.nodes)

    @property
    def pending(self) -> int:
        done = sum(len(run.done) for run in list(self._runs.values()))
        left = len(self.cuts) - len(self._scored)
        return max(left * len(self.batch.nodes) - done, left)

    def run(self, executor: Executor, window: int | None = None) -> Generator[Key, None, None]:
        for cut in self.cuts:
            if cut not in self._scored:
                self._scored[cut] = yield from self._run_at(cut, executor, window)
                self._runs.pop(cut, None)

    def _run_at(
        self, cut: int, executor: Executor, window: int | None
    ) -> Generator[Key, None, dict[Key, BacktestSums]]:
        try:
            if not (run := self._runs.get(cut)):
                then = batch_at(self.batch, cut, not self.batch.is_aligned, is_backtest=True)
                run = self._runs[cut] = Run(then)
            yield from run.run(executor, window)
            return self._sums(assemble(run.batch, run.done))
        except LagwiseError:  # no series could be forecast from so early
            return {}

    def _sums(self, made: StatisticalForecast) -> dict[Key, BacktestSums]:
        demand, found = self.batch.unconstrained, {}
        period = self.batch.settings.period or demand.frequency.period
        by_start: dict[object, list[int]] = {}
        for row, index in enumerate(made.indexes):
            by_start.setdefault(index[0], []).append(row)
        for rows in by_start.values():
            keys, times = [made.members.keys[row] for row in rows], made.indexes[rows[0]]
            first = demand.calendar.searchsorted(times[0])
            for row, key, actual in zip(rows, keys, cells(demand, keys, times), strict=True):
                if span := demand.spans.get(key):
                    past, means = demand.values(key)[: first - span.start], made.means[row]
                    found[key] = BacktestSums.of(past, period, actual, means, made.medians[row])
        return found

    @once
    def sums(self) -> dict[Key, BacktestSums]:
        """Of each series. Nothing may be pending."""
        return {
            key: BacktestSums.pooled(
                (each[key] for each in self._scored.values() if key in each), len(self.cuts)
            )
            for key in self.batch.collection.spans
        }

    def origins_of(self, key: Key) -> pd.Index:
        """The times of the last points that its forecasts see."""
        calendar, span = self.batch.collection.calendar, self.batch.collection.spans[key]
        lag = 0 if self.batch.is_aligned else len(calendar) - span.stop
        return calendar[[cut - lag - 1 for cut in self.cuts if cut > lag]]
