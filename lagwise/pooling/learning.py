"""All that is learnt from a table up to one origin, as each series' forecaster takes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from lagwise.core import mixture
from lagwise.core.memo import once
from lagwise.pooling.calendar import SharedCalendar
from lagwise.pooling.drivers import PooledDrivers
from lagwise.pooling.features import Features, Wanted
from lagwise.pooling.matrix import Matrix
from lagwise.pooling.trees import Trees, train
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.shared import SIBLINGS, Shared

MOST_EXAMPLES, BACKTEST_EXAMPLES = 70_000, 25_000
MOST_WHOLE = 64  # the largest series, which get a whole model; the others get a lean one


class TableForecaster(Protocol):
    """A method that forecasts many series of a table at once."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    def tables(self, learning: "Learning", rows: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
        """(cuts, series, quantiles, steps): what follows each cut, from the periods before it.

        The quantiles are those of `core/mixture.py`; NaN where there is no forecast.
        """


@dataclass(frozen=True, eq=False)
class Learning:
    """From the first `periods` of the matrix. It may forecast from there, or from any later cut."""

    matrix: Matrix
    periods: int
    assumptions: Assumptions

    @once
    def learnt(self) -> Matrix:
        return self.matrix.cut(self.periods)

    @once
    def drivers(self) -> PooledDrivers:
        return PooledDrivers(self.learnt, self.matrix)

    @once
    def calendar(self) -> SharedCalendar:
        return SharedCalendar(self.learnt, self.matrix, self.drivers, self.assumptions)

    @once
    def trees(self) -> Trees | None:
        if not self.learnt.suits_trees:
            return None
        is_final = self.periods == self.matrix.periods
        count = MOST_EXAMPLES if is_final else BACKTEST_EXAMPLES
        return train(self.learnt, self.matrix, self.drivers, self.calendar, count)

    @once
    def _largest(self) -> set[int]:
        volumes = [np.nansum(np.abs(row)) for row in self.learnt.values]
        return set(np.argsort(volumes, kind="stable")[-MOST_WHOLE:].tolist())

    def assumptions_for(self, row: int) -> Assumptions:
        """Within a day, and for values that are no quantities, a series learns effects alone."""
        matrix = self.matrix
        if len(matrix) < 2 or 0 < matrix.frequency.days < 1 or not matrix.is_quantity[row]:
            return self.assumptions
        group = self.calendar.fitted[self.calendar.groups[row]]
        components, is_lean = dict(group.components), row not in self._largest
        if matrix.drivers and (of_siblings := self.drivers.sibling_effect(row)) is not None:
            components[SIBLINGS] = of_siblings
        shared = Shared(
            matrix.calendar, components, self.drivers.priors(row), self.drivers.reach, is_lean
        )
        place = self.assumptions.place
        if is_lean:  # the group's holidays, or none
            place = group.place or False
        return replace(self.assumptions, shared=shared, place=place)


@dataclass(frozen=True)
class BoostedTrees:
    name: str = "Trees"
    description: str = "Boosted trees that learn from all the series of the table"

    def tables(self, learning: Learning, rows: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
        shape = (len(cuts), len(rows), learning.matrix.horizon)
        if learning.trees is None:
            return np.full((*shape[:2], len(mixture.SHARES), shape[2]), np.nan)
        at, series, steps = np.indices(shape).reshape(3, -1)
        features = Features(learning.matrix, rows, learning.drivers, learning.calendar)
        examples = features.examples(Wanted(series, np.array(cuts)[at] - 1, steps + 1))
        return np.moveaxis(learning.trees.tables(examples).reshape(-1, *shape), 0, 2)
