"""Seasons and holidays measured once for each group of series, on the group's mean."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.forecasters.exact import FEWEST_TO_MODEL
from lagwise.pooling.drivers import PooledDrivers
from lagwise.pooling.matrix import Matrix, group_sums
from lagwise.regressors.adjustment import Assumptions, adjust, usable_history, without_zeros
from lagwise.regressors.calendar.holidays import Place
from lagwise.regressors.calendar.recurrence import CHANGED_SEASON
from lagwise.regressors.components import DAY, TREND, WEEK
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.naming import component_of

MOST_GROUPS = 24  # each costs a fit
FEWEST_MEMBERS = 5  # of a group, on average
WILDEST = 10.0  # times its series' mean, at which a value is cut off


class Group(NamedTuple):
    components: dict[str, np.ndarray]  # on the log, for the periods and the steps ahead
    place: Place | None


class SharedCalendar:
    """Learnt from `learnt`. `matrix` may run on past it."""

    def __init__(
        self, learnt: Matrix, matrix: Matrix, drivers: PooledDrivers, assumptions: Assumptions
    ) -> None:
        self._learnt, self._matrix = learnt, matrix
        self._drivers, self._assumptions = drivers, assumptions

    def _relative(self, rows: slice) -> np.ndarray:
        """Each quantity from its launch on, less its drivers' effects, over its mean."""
        matrix, past = self._matrix, self._learnt.periods
        values = matrix.values[rows] / np.exp(self._drivers.effect(rows)[:, : matrix.periods])
        is_known = (np.cumsum(values > 0, axis=1) > 0) & matrix.is_quantity[rows, None]
        values = np.ma.masked_invalid(np.where(is_known, values.clip(0), np.nan))
        relative = values / values[:, :past].mean(axis=1, keepdims=True)
        return np.minimum(relative.filled(np.nan), WILDEST)

    def _means(self, groups: np.ndarray) -> np.ndarray:
        count = groups.max() + 1
        chunks = (group_sums(self._relative(x), groups[x], count) for x in self._matrix.chunks)
        sums, counts = np.sum(list(chunks), axis=0)
        return sums / np.where(counts > 0, counts, np.nan)

    @once
    def groups(self) -> np.ndarray:
        """By the key whose other members best foretell a series' changes, or else all in one."""
        matrix, first = self._matrix, self._matrix.chunks[0]
        most = min(MOST_GROUPS, len(matrix) // FEWEST_MEMBERS)
        options = [np.zeros(len(matrix), int), *(x for x in matrix.groupings if x.max() < most)]
        changes = np.diff(self._relative(first)[:, : self._learnt.periods])

        def error(groups: np.ndarray) -> float:
            sums, counts = group_sums(changes, groups[first], groups.max() + 1)[:, groups[first]]
            others = (sums - np.nan_to_num(changes)) / np.maximum(counts - 1, 1)
            return float(np.nansum(np.abs(changes - others)))

        return min(options, key=error)

    @once
    def means(self) -> np.ndarray:
        """A row for each group."""
        return self._means(self.groups)

    @once
    def fitted(self) -> list[Group]:
        return [self._fit(each[: self._learnt.periods]) for each in self.means]

    def _fit(self, means: np.ndarray) -> Group:
        assumptions, calendar = self._assumptions, self._matrix.calendar
        history = usable_history(self._learnt.series(means), assumptions)
        sizes = without_zeros(assumptions.with_events(history))
        if sizes.count < FEWEST_TO_MODEL or not sizes.values.std() > 0:
            return Group({}, assumptions.place or None)
        closed = np.isnan(sizes.array) & ~np.isnan(history.array[-len(sizes) :])
        model = adjust(sizes, replace(assumptions, kept=()), closed).model
        ahead = pd.DataFrame(index=calendar[self._learnt.periods :])
        parts = model.effect(assumptions.ahead(sizes, ahead), (TREND, CHANGED_SEASON)).parts
        level, components = np.nanmean(model.irregular), dict[str, np.ndarray]()
        for name, part in parts.items():
            if not name.startswith(DRIVER):
                heading = component_of(name, sizes)
                components[heading] = components.get(heading, 0) + part
        lowest = np.nanmean(sizes.array) / 20
        for name, part in components.items():
            logs = np.log(model.transform.invert(level + np.r_[0, part]).clip(lowest))
            components[name] = np.pad(logs[1:] - logs[0], (len(calendar) - len(part), 0))
        return Group(components, model.terms.place)

    @once
    def totals(self) -> np.ndarray:
        """Each group's components summed, but for the week, which every series shows for itself."""
        zeros, own = np.zeros(len(self._matrix.calendar)), (WEEK, DAY)
        sums = [
            sum((x for name, x in each.components.items() if name not in own), zeros)
            for each in self.fitted
        ]
        return np.array(sums, np.float32)
