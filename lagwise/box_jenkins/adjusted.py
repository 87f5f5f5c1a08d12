"""The series as a SARIMA gets it, and the way back from its forecast.

What the user names (drivers, events, Fourier terms, calendar columns) is a regressor, whose
coefficient the SARIMA estimates. What the structural model finds (holidays, long seasons, the
shape of an event, breaks) is a prior adjustment, as in X-13: it is taken out of the past, and put
back on the forecast. Times at which the series is closed are gaps.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.findings import Finding
from lagwise.core.limits import sarima_history
from lagwise.core.memo import once
from lagwise.core.series import never_observed
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.core.wording import counted, listed
from lagwise.errors import LagwiseError
from lagwise.forecasters import explanation
from lagwise.forecasters.structural import Structural, StructuralFit
from lagwise.regressors.adjustment import Adjustment, Assumptions
from lagwise.regressors.breaks.posterior import Breaks
from lagwise.regressors.calendar.recurrence import CHANGED_SEASON
from lagwise.regressors.columns import masked, regressors_of
from lagwise.regressors.components import CALENDAR, HOLIDAYS, SEASONS, TRADING_DAYS, TREND
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.drivers.trust import tempered
from lagwise.regressors.naming import component_of, season_component, subject_of
from lagwise.regressors.spec import Effects
from lagwise.regressors.structure import Effect
from lagwise.sarima.transfer import Transfer

LONGEST_FINE_STEP = 7  # days
FELT = 0.01  # of the values' deviation, from which the shape of an effect is worth naming


@dataclass(frozen=True)
class Recipe:
    """Without `assumptions` nothing is looked for, and the series stays as it is."""

    effects: Effects = Effects()
    assumptions: Assumptions | None = None
    finds_breaks: bool = True
    all_history: bool = False
    transfers: tuple[Transfer, ...] = ()  # which draw the shape of those inputs themselves

    def history(self, period: int) -> int | None:
        """The latest points that a model learns from; None for all."""
        return None if self.all_history else self.usual_history(period)

    def usual_history(self, period: int) -> int:
        return sarima_history(period, *(each.length for each in self.effects.seasons))

    def fit(self, series: TimeSeries) -> "AdjustedSeries":
        structural = None
        if self.assumptions:
            with suppress(LagwiseError):  # a SARIMA may do where the structural model is refused
                structural = Structural(self.assumptions).fit(series)
        return AdjustedSeries(self, series, structural)


@dataclass(frozen=True, eq=False)
class AdjustedSeries:
    recipe: Recipe
    given: TimeSeries
    structural: StructuralFit | None = None

    @property
    def is_intermittent(self) -> bool:
        return bool(
            self.structural and self.structural.hurdle and self.structural.hurdle.is_sporadic
        )

    @property
    def _adjustment(self) -> Adjustment | None:
        """None for intermittent demand, whose effects are mostly on the chance of a sale."""
        return None if self.is_intermittent or not self.structural else self.structural.adjustment

    @property
    def is_fine(self) -> bool:
        return 0 < self.given.frequency.days <= LONGEST_FINE_STEP

    @property
    def season_lengths(self) -> list[float]:
        """Of the seasons that are adjustments."""
        frequency = self.given.frequency
        own = self._adjustment.model.terms.cycles if self._adjustment else ()
        lengths = [*(length for _, length in frequency.cycles), *own]
        return [x for x in lengths if season_component(x, frequency) in self._components]

    @property
    def scale(self) -> Transform:
        """On which the adjustments add."""
        return self._adjustment.model.transform if self._adjustment else Transform()

    @once
    def breaks(self) -> Breaks:
        """Those that step 1 lists, so that nothing is set aside unnamed."""
        if not (self._adjustment and self.recipe.finds_breaks):
            return Breaks.none(1)
        return self._adjustment.listed_breaks

    @once
    def observed(self) -> TimeSeries:
        """The values that are learnt from, with gaps for closures and for what the user ignores."""
        found = self.structural
        values = masked(self.given.values, self.recipe.effects.without_drivers)
        if found and len(found.below_zero):
            values = values.mask(values < 0)
        if found and found.hurdle:
            is_closed = found.hurdle.is_closed
            values = values.mask(np.pad(is_closed, (len(values) - len(is_closed), 0)))
        series = replace(self.given, values=values)
        has_seasons = self.is_fine or any(name in SEASONS for name in self._components)
        return (
            series[-len(self._adjustment.series) :] if self._adjustment and has_seasons else series
        )

    @once
    def _offset(self) -> pd.Series:
        """The adjustments of each point. Those before the structural model's history only shift."""
        breaks = self.breaks
        index = self.observed.index
        offset = self.effect(pd.DataFrame()).total + breaks.passing - breaks.shifts_to_come
        earlier = np.full(len(index) - len(offset), -breaks.shifts_to_come[0])
        return pd.Series(np.r_[earlier, offset], index)

    def _moved(self, values: pd.Series, offset: pd.Series) -> pd.Series:
        """A quantity's zeros stay zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            moved = self.scale.invert(self.scale.apply(values.to_numpy()) + offset.to_numpy())
        is_zero = (values == 0) & (self.observed.floor == 0)
        return values.where(is_zero | (offset == 0) | np.isnan(moved), moved)

    @once
    def series(self) -> TimeSeries:
        """The observed values less the adjustments, and at today's level."""
        return replace(self.observed, values=self._moved(self.observed.values, -self._offset))

    def recent(self, period: int) -> pd.Series:
        """As much of `series` as a model with that season learns from."""
        return self.series.values.iloc[-(self.recipe.history(period) or 0) :]

    def restored(self, values: pd.Series) -> pd.Series:
        """Any values of past points, with the adjustments put back."""
        return self._moved(values, self._offset[values.index])

    def columns(self, future: pd.DataFrame | None = None) -> pd.DataFrame:
        """The regressors, for the series and for the steps of `future`, which has the drivers."""
        series = self.observed
        if future is not None:
            seen = series.drivers.reindex(series.index)[series.values.notna()]
            future = future.assign(
                **{x: tempered(future[x].to_numpy(), seen[x].to_numpy()) for x in seen}
            )
        return regressors_of(self.recipe.effects, series, future)

    @once
    def _components(self) -> list[str]:
        """The structural model's components that are adjustments."""
        if not (adjustment := self._adjustment):
            return []
        model = adjustment.model
        effects = self.recipe.effects
        own = {season_component(x.length, self.given.frequency) for x in effects.seasons}
        own |= {TREND, *effects.calendar.components}
        own |= {DRIVER + each.input for each in self.recipe.transfers}
        if not self.is_fine:  # coarser data keep the textbook's straight drivers
            own |= {DRIVER + name for name in self.given.drivers}
        names = [x for x in adjustment.effect(pd.DataFrame()).parts if x not in own]
        return [name for name in names if name in SEASONS or model.chance(name) > 0.5]

    def effect(self, future: pd.DataFrame) -> Effect:
        """The adjustments but for breaks, on `scale`: for the recent past, and the steps ahead."""
        adjustment = self._adjustment
        steps = len(future)
        if not (self.structural and adjustment and self._components):
            return Effect({}, np.zeros(steps))
        ahead = self.structural.assumptions.ahead(self.given, future) if steps else future
        others = [name for name in adjustment.model.fitted if name not in self._components]
        found = adjustment.model.effect(ahead, others)
        past = len(adjustment.series)
        parts = {name: found.parts[name] for name in self._components}
        if straight := [name for name in parts if name.startswith(DRIVER)]:
            columns = self.columns(future if steps else None).iloc[-past - steps :]
            for name in straight:
                column = columns[name.removeprefix(DRIVER)].to_numpy()
                parts[name] = _less_its_line(parts[name], column, past)
        return Effect(parts, found.variance)

    def chance_of_open(self, future: pd.DataFrame) -> np.ndarray:
        is_open = 1.0 - self._never_seen(len(future))[len(self.given) :]
        if not (self.structural and self.structural.hurdle):
            return is_open
        ahead = self.structural.assumptions.ahead(self.given, future)
        return is_open * self.structural.hurdle.chance_of_open(ahead)

    def _never_seen(self, steps: int) -> np.ndarray:
        """A weekday for which a quantity never has a value counts as closed, as in its totals."""
        given = self.given
        is_due = self.structural is not None and given.is_quantity and given.frequency.days == 1
        return never_observed(given.values, given.frequency.period, steps) & is_due

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The breaks and closures that are allowed for."""
        if not self.structural:
            return ()
        has_breaks = self._adjustment and self.recipe.finds_breaks
        return self.structural.findings if has_breaks else self.structural.closures

    @once
    def removed(self) -> list[str]:
        """What the series is net of, in words."""
        found = []
        values = self.observed.values.dropna().to_numpy()
        for name, part in self.effect(pd.DataFrame()).parts.items():
            if not name.startswith(DRIVER):
                heading = component_of(name, self.given) if self.is_fine else name
                found.append(
                    f"the {name.lower()}" if name in SEASONS else _IN_WORDS.get(heading, name)
                )
            elif np.ptp(part) > FELT * self.scale.apply(values[values != 0]).std():
                found.append(f"the shape of {subject_of(name.removeprefix(DRIVER))}'s effect")
        breaks = [
            x for x in self.findings if not x.is_kept and x.kind not in ("closure", "stopped")
        ]
        if breaks and self.breaks.offsets.any():
            found.append(counted(len(breaks), "break"))
        return list(dict.fromkeys(found))

    @property
    def notes(self) -> tuple[str, ...]:
        """All that was set aside, and what the forecast makes of it."""
        if not (found := self.structural):
            return ()
        notes = []
        if self.removed:
            notes.append(
                f"The SARIMA is fitted net of {listed(self.removed)}. "
                "The forecast puts back what comes again."
            )
        if found.place and self._adjustment and self.is_fine:
            notes.append(f"It allows for the holidays of {found.place.name}.")
        if found.hurdle and not self.is_intermittent:
            notes += explanation.zero_notes(found.hurdle)
        if len(unseen := self.given.index[self._never_seen(0)]):
            days = listed(unseen.day_name().unique(), "or")
            notes.append(f"The data have no {days}, so such days count as closed.")
        return (*notes, *found.returns.notes, *explanation.finding_notes(self.findings))


_IN_WORDS = {
    HOLIDAYS: "holidays",
    CALENDAR: "days of the month",
    TRADING_DAYS: "trading days",
    CHANGED_SEASON: "a change in the season",
}


def _less_its_line(effect: np.ndarray, driver: np.ndarray, past: int) -> np.ndarray:
    """The driver's own column has the straight part, and so keeps its meaning."""
    seen = np.flatnonzero(np.isfinite(driver[:past]))
    return np.nan_to_num(effect - np.polyval(np.polyfit(driver[seen], effect[seen], 1), driver))
