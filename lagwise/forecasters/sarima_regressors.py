"""A SARIMA's regressors: those that the user gives, and what the structural model finds.

A regression with SARIMA errors cannot shrink a column for each holiday or wave. So for weekly and
finer data, each part of the structural model (holidays, the yearly season) is one column,
whose coefficient the SARIMA estimates again. Coarser data keep the textbook's plain columns.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.findings import LASTING, Finding
from lagwise.core.limits import LONG
from lagwise.core.memo import once
from lagwise.core.times import key_at
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError
from lagwise.forecasters.structural import Structural, StructuralFit
from lagwise.regressors import blocks
from lagwise.regressors.adjustment import Adjustment, Assumptions
from lagwise.regressors.driver_blocks import DRIVER
from lagwise.regressors.naming import BEND, FOUND, component_of, season_component
from lagwise.regressors.spec import Effects, Shock
from lagwise.regressors.terms import masked, regressors_of

MOST_FOUND_SHOCKS = 12  # each costs a column, or a gap
LEAST_PART = 0.5  # its range, in usual steps of the noise
LONGEST_FINE_STEP = 7  # days


@dataclass(frozen=True)
class Regressors:
    """The recipe. Without `assumptions` nothing is looked for."""

    effects: Effects = Effects()
    assumptions: Assumptions | None = None
    finds_shocks: bool = True

    def fit(self, series: TimeSeries) -> "FittedRegressors":
        structural = None
        if self.assumptions:
            with suppress(LagwiseError):  # a SARIMA may do where the structural model is refused
                structural = Structural(self.assumptions).fit(series)
        return FittedRegressors(self, series, structural)


@dataclass(frozen=True, eq=False)
class FittedRegressors:
    recipe: Regressors
    given: TimeSeries
    structural: StructuralFit | None = None

    @property
    def adjustment(self) -> Adjustment | None:
        """Where its parts are the columns."""
        is_fine = 0 < self.given.frequency.days <= LONGEST_FINE_STEP
        return self.structural.adjustment if self.structural and is_fine else None

    @once
    def effects(self) -> Effects:
        """The user's, with the holidays and the shocks that were found."""
        effects, found = self.recipe.effects, self.structural
        if found and found.place:
            effects = replace(effects, calendar=replace(effects.calendar, **found.place._asdict()))
        if found and self.recipe.finds_shocks:
            effects = replace(effects, shocks=(*effects.shocks, *self._found_shocks(found)))
        return effects

    @once
    def series(self) -> TimeSeries:
        """What the SARIMA is fitted to: with gaps for closures and for what the user ignores."""
        series = replace(
            self.given, values=masked(self.given.values, replace(self.effects, drivers=()))
        )
        return series[-len(self.adjustment.series) :] if self.adjustment else series

    def columns(self, future: pd.DataFrame | None = None) -> pd.DataFrame:
        """For the series and the steps ahead, for which `future` has the drivers' rows."""
        if not (self.structural and (adjustment := self.adjustment)):
            return regressors_of(self.effects, self.series, future)
        plain = replace(self.effects, calendar=Effects().calendar)
        table = regressors_of(plain, self.series, future)
        ahead = (
            pd.DataFrame()
            if future is None
            else self.structural.assumptions.ahead(self.given, future)
        )
        parts = self._parts(adjustment, ahead, table)
        # A part that was shrunk to nearly nothing would only be blown up again by its coefficient.
        least = LEAST_PART * pd.Series(adjustment.model.irregular).dropna().diff().abs().median()
        past = len(self.series)
        return table.assign(**{name: x for name, x in parts.items() if np.ptp(x[:past]) > least})

    def _parts(
        self, adjustment: Adjustment, ahead: pd.DataFrame, plain: pd.DataFrame
    ) -> dict[str, np.ndarray]:
        series, found = self.series, dict[str, np.ndarray]()
        drawn = [season_component(each.length, series.frequency) for each in self.effects.seasons]
        for name, part in adjustment.model.effect(ahead, (blocks.TREND, *drawn)).parts.items():
            if (driver := name.removeprefix(DRIVER)) in series.drivers:
                found[BEND + driver] = _less_its_line(part, plain[driver].to_numpy(), len(series))
            elif driver == name:  # the user's events have plain columns
                column = FOUND + component_of(name, series)
                found[column] = found.get(column, 0) + part
        return found

    def _found_shocks(self, found: StructuralFit) -> list[Shock]:
        index = self.given.index
        recent = index[-LONG:][0]  # older ones do not matter
        breaks = [x for x in found.findings if not x.is_kept and x.kind != "stopped"]
        shocks = [self._as_shock(x) for x in breaks if x.times[-1] >= recent][-MOST_FOUND_SHOCKS:]
        if before := found.hurdle.before_launch if found.hurdle else 0:
            shocks.append(Shock("ignore", key_at(index, 0), key_at(index, before - 1)))
        return shocks

    def _as_shock(self, finding: Finding) -> Shock:
        first, last = self.given.index.get_indexer(finding.times[[0, -1]])
        start, end = (key_at(self.given.index, at) for at in (first, last))
        if self.given.array[first] == 0:
            return Shock("ignore", start, end)
        if finding.kind == "shift" or finding.odds.get(LASTING, 0) > 0.5:
            return Shock("shift", start)
        # A column is cheaper than a gap, which a long season makes the filter pay for dearly.
        if first == last or self.given.period > 12:
            return Shock("one-off", start, end if last > first else None)
        return Shock("ignore", start, end)


def _less_its_line(effect: np.ndarray, driver: np.ndarray, past: int) -> np.ndarray:
    """The driver's own column has the straight part, and so keeps its meaning."""
    seen = np.flatnonzero(np.isfinite(driver[:past]))
    return np.nan_to_num(effect - np.polyval(np.polyfit(driver[seen], effect[seen], 1), driver))
