"""What the structural model measures of each driver, event and holiday, in the user's units.

Each is a contrast: a weighted sum of the fitted effect over the past, and so of the coefficients.
"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lagwise.core.findings import AFTERWARDS, ONE_PERCENT, WHILE_ON, Z_95, Measure
from lagwise.core.wording import number
from lagwise.regressors.calendar.holidays import feast_dates, holidays_of
from lagwise.regressors.components import HOLIDAYS
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.drivers.trust import is_flag
from lagwise.regressors.grid import days_within, years_of
from lagwise.regressors.naming import subject_of
from lagwise.regressors.shared import SHARED
from lagwise.regressors.structure import StructuralModel


def measures(sizes: StructuralModel | None, chance: StructuralModel | None) -> tuple[Measure, ...]:
    """On the mean, which is the chance of a sale times its size. Quantities' are in percent."""
    found: dict[tuple[str, str], Measure] = {}
    for model in filter(None, (sizes, chance)):
        for each in _Contrasts(model, model is chance or model.series.floor == 0).measures():
            if earlier := found.get((each.name, each.per)):
                error = float(np.hypot(earlier.error, each.error))
                each = each._replace(effect=earlier.effect + each.effect, error=error)
            found[each.name, each.per] = each
    return tuple(found.values())


def round_step(values: pd.Series) -> float:
    """The power of ten just under a driver's usual variation; at least 1 for a count."""
    step = 10.0 ** math.floor(math.log10(values.std()))
    return max(step, 1.0) if (values % 1 == 0).all() else step


class _Contrasts:
    def __init__(self, model: StructuralModel, is_relative: bool) -> None:
        self._model, self._is_relative = model, is_relative
        self._is_seen = ~np.isnan(model.series.array)
        self._columns = model.columns()

    def measures(self) -> Iterator[Measure]:
        model = self._model
        for name, values in model.series.drivers.items():
            if DRIVER + name in model.fitted:
                yield from self._of_driver(name, values.to_numpy())
        grid, place = model.grid, model.terms.place
        if not grid.is_dated:
            return
        years = years_of(grid.starts)
        named = {x: feast_dates(x, *years) for x in model.terms.feasts if model.chance(x) > 0.5}
        if place and model.series.frequency.days <= 7:
            named = holidays_of(place, *years).named | ({} if grid.is_daily else named)
        for name, days in named.items():
            is_on = (days_within(days, grid.starts, grid.ends) > 0)[grid.row] & self._is_seen
            if is_on.any():
                own = (HOLIDAYS, SHARED + HOLIDAYS, *model.terms.feasts)
                yield self._measure(name, "holiday", WHILE_ON, own, is_on / is_on.sum())

    def _of_driver(self, column: str, values: np.ndarray) -> Iterator[Measure]:
        seen, own, name = values[self._is_seen], (DRIVER + column,), subject_of(column)
        kind = "driver" if name == column else "shift" if column.startswith("shift") else "event"
        prior = self._model.shared and self._model.shared.drivers.get(column)
        if not np.ptp(seen):
            if prior and (prior.is_logged or prior.seen == (0, 1)):  # as its group has shown
                per, step = (ONE_PERCENT, np.log(1.01)) if prior.is_logged else (WHILE_ON, 1.0)
                yield Measure(name, kind, per, step * prior.now[0], step * prior.now[1], True)
            return
        if is_flag(seen) and seen.min() <= 0:  # and not a price that changed once
            is_on = values > seen.min()
            grid = self._model.grid
            rows_on = np.bincount(grid.row, is_on) > 0
            is_after = (np.r_[False, rows_on[:-1]] & ~rows_on)[grid.row] & self._is_seen
            is_on &= self._is_seen
            yield self._measure(name, kind, WHILE_ON, own, is_on / is_on.sum())
            after = self._measure(name, kind, AFTERWARDS, own, is_after / max(is_after.sum(), 1))
            if abs(after.effect) > Z_95 * after.error:
                yield after
            return
        is_elastic = self._is_relative and seen.min() > 0 and np.ptp(np.log(seen)) < np.log(10)
        step = np.log(1.01) if is_elastic else round_step(pd.Series(seen))
        per = ONE_PERCENT if is_elastic else f"a rise of {number(step)}"
        if prior and prior.seen == (0, 1):  # a flag, averaged over a new product's group
            per, step = WHILE_ON, 1.0
        x = np.zeros(len(values))
        x[self._is_seen] = np.log(seen) if is_elastic else seen
        x[self._is_seen] -= x[self._is_seen].mean()
        yield self._measure(name, kind, per, own, step * x / (x @ x))

    def _measure(
        self, name: str, kind: str, per: str, components: tuple[str, ...], weights: np.ndarray
    ) -> Measure:
        """`weights` has one for each point."""
        model, grid = self._model, self._model.grid
        cells = np.zeros(self._columns.shape[:2])
        np.add.at(cells, (grid.slot, grid.row), weights)
        contrast = np.einsum("srk,sr->sk", self._columns, cells) * np.isin(
            model.components, components
        )
        effect = float(np.sum(contrast * model.fit.coefficients))
        variance = np.einsum("sk,skl,sl->s", contrast, model.fit.covariance, contrast)
        error = float(
            np.sqrt(model.fit.inflation * variance).sum()
        )  # the slots of a day err together
        if self._is_relative:
            effect, error = self._on_log(effect, error, components)
        return Measure(name, kind, per, effect, error, self._is_relative)

    def _on_log(self, effect: float, error: float, own: tuple[str, ...]) -> tuple[float, float]:
        """As a change from the usual level without the effect."""
        model = self._model
        parts = sum(model.grid.scatter(model.fitted[x]) for x in own if x in model.fitted)
        usual = np.nanmean(model.transformed - parts)
        values = model.transform.invert(
            usual + np.array([0, effect, effect - error, effect + error])
        )
        logs = np.log(np.maximum(values, np.nanmean(model.series.array) / 100))
        return float(logs[1] - logs[0]), float(logs[3] - logs[2]) / 2
