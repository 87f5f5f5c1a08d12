"""The structural forecast: the chance of a value, times its size, with effects and breaks.

`docs/model.md` has it on one page. Every choice is made from the series that it is given, so a
backtest of it is honest.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core import amounts, mixture
from lagwise.core.findings import CLOSED_LOG, WHILE_ON, Finding, Measure
from lagwise.core.forecaster import LEVEL, FittedForecaster, MemberForecast
from lagwise.core.memo import once
from lagwise.core.tabulated import Tabulated
from lagwise.core.threads import one_thread
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters import explanation, policy
from lagwise.forecasters.ensemble import Ensemble
from lagwise.forecasters.exact import FEWEST_TO_MODEL, ExactSizes, exact_fit
from lagwise.forecasters.future_drivers import FutureDrivers, completed, driver_notes
from lagwise.forecasters.innovations import require_observations
from lagwise.forecasters.sizes import MixedSizes, SizeForecast, Sizes
from lagwise.forecasters.sporadic import SporadicSizes
from lagwise.forecasters.with_effects import WithEffects
from lagwise.regressors.adjustment import (
    Adjustment,
    Assumptions,
    adjust,
    usable_history,
    without_zeros,
)
from lagwise.regressors.calendar.holidays import Place
from lagwise.regressors.findings import findings_of
from lagwise.regressors.measures import measures
from lagwise.regressors.naming import component_of
from lagwise.regressors.seasons.period import with_season
from lagwise.regressors.zeros.hurdle import CLOSED, Chance, Hurdle
from lagwise.regressors.zeros.returns import RETURNS, Returns

LIMITS = "Limits"


@dataclass(frozen=True)
class Structural:
    assumptions: Assumptions = Assumptions()
    name: str = "Structural model"

    @one_thread
    def fit(self, series: TimeSeries) -> "StructuralFit":
        assumptions = self.assumptions
        history = assumptions.with_events(usable_history(with_season(series), assumptions))
        require_observations(history)
        returns = history.array[(history.array < 0) & history.is_quantity]
        if len(returns):
            history = replace(history, values=history.values.mask(history.array < 0))
        sizes = without_zeros(history)
        if not np.nanmin(sizes.array) > 0:  # what a table shares is on the log
            assumptions = replace(assumptions, shared=None)
        if sizes is history:
            return StructuralFit(
                series, assumptions, history, _modelled(sizes, history, assumptions), None, returns
            )
        hurdle = Hurdle(
            history,
            assumptions.place or None,
            assumptions.cycles,
            assumptions.kept,
            assumptions.shared,
        )
        is_few = sizes.count < FEWEST_TO_MODEL
        if assumptions.shared:  # what the chance of a sale does not take up is left for its size
            assumptions = replace(assumptions, shared=assumptions.shared.on_size(hurdle.share_sold))
        if is_few or hurdle.intermittence == 1:
            adjustment = None if is_few else adjust(sizes, assumptions, None)
            drawn = SporadicSizes.of(sizes, adjustment, hurdle)
            return StructuralFit(series, assumptions, history, drawn, hurdle, returns)
        modelled = _modelled(sizes, history, assumptions)
        if modelled.adjustment and (place := modelled.adjustment.model.terms.place) != hurdle.place:
            hurdle = replace(hurdle, place=place)
        if share := hurdle.intermittence:
            drawn = SporadicSizes.of(sizes, modelled.adjustment, hurdle)
            modelled = MixedSizes.of(drawn, modelled, share)
        return StructuralFit(series, assumptions, history, modelled, hurdle, returns)


def _modelled(sizes: TimeSeries, history: TimeSeries, assumptions: Assumptions) -> Sizes:
    is_few = sizes.count < FEWEST_TO_MODEL
    is_plain = not sizes.drivers.shape[1] or is_few or not sizes.resolution
    if is_plain and (exact := exact_fit(sizes)):
        return ExactSizes(exact)
    closed = np.isnan(sizes.array) & ~np.isnan(history.array[-len(sizes) :])
    is_lean = assumptions.shared and assumptions.shared.is_lean
    members = policy.QUICK_MEMBERS if is_lean else policy.MEMBERS
    return WithEffects(Ensemble(members), adjust(sizes, assumptions, closed))


@dataclass(frozen=True, eq=False)
class StructuralFit(FittedForecaster):
    series: TimeSeries
    assumptions: Assumptions
    history: TimeSeries  # the part of it that is learnt from, with the events among its drivers
    sizes: Sizes
    hurdle: Hurdle | None  # None for a series that has no zeros, or is no quantity
    below_zero: np.ndarray  # a quantity's returns, which are gaps in `history`

    @property
    def returns(self) -> Returns:
        others = self.hurdle.times_open if self.hurdle else self.history.count
        return Returns(self.below_zero, len(self.below_zero) / (len(self.below_zero) + others))

    @property
    def adjustment(self) -> Adjustment | None:
        return self.sizes.adjustment

    @property
    def place(self) -> Place | None:
        """Whose holidays it follows."""
        return self.adjustment.model.terms.place if self.adjustment else None

    @property
    def method(self) -> str:
        return self.sizes.method

    @property
    def residuals(self) -> pd.Series:
        if self.hurdle and self.hurdle.is_sporadic:
            return self.series.values - self.series.values.ewm(span=len(self.series) / 4).mean()
        return self.sizes.residuals.reindex(self.series.index)

    @once
    def findings(self) -> tuple[Finding, ...]:
        return findings_of(self.adjustment, self.hurdle)

    @property
    def closures(self) -> tuple[Finding, ...]:
        return findings_of(None, self.hurdle)

    @once
    def measures(self) -> tuple[Measure, ...]:
        sizes = self.adjustment.model if self.adjustment else None
        if not self.hurdle:
            return measures(sizes, None)
        closed = {
            x: Measure(x, "holiday", WHILE_ON, CLOSED_LOG, 0, True)
            for x in self.hurdle.closed_holidays
        }
        others = (x for x in measures(sizes, self.hurdle.model) if x.name not in closed)
        return (*others, *closed.values())

    def notes(self, horizon: int, future: pd.DataFrame | None = None) -> tuple[str, ...]:
        found = explanation.notes(self.series, self.history, self.assumptions, self.adjustment)
        found += self.sizes.notes + driver_notes(self.series, horizon, future)
        if self.hurdle:
            found += explanation.zero_notes(self.hurdle)
        return found + self.returns.notes + explanation.finding_notes(self.findings)

    def members(self, horizon: int, future: pd.DataFrame | None = None) -> list[MemberForecast]:
        drivers = future_drivers(self.series, horizon, future)
        made, ahead = self.forecast(horizon, drivers.values), self._ahead(drivers.values)
        if not (found := self.sizes.members(ahead)):
            alone = pd.Series(made.median, made.index)
            return [MemberForecast(self.method, "The only member", 1.0, alone)]
        return [each._replace(forecast=each.forecast * (made.median != 0)) for each in found]

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Tabulated:
        return self.returns.added_to(self.before_returns(horizon, future))

    def before_returns(self, horizon: int, future: pd.DataFrame | None) -> Tabulated:
        outlook, floor = self._outlook(horizon, future), self.history.floor
        table, means = outlook.table.clip(floor), outlook.mean.clip(floor)
        index = self.series.future_index(horizon)
        return Tabulated(index, mixture.SHARES, table, means, outlook.correlations, floor=floor)

    def components(self, horizon: int, future: pd.DataFrame | None = None) -> pd.DataFrame:
        parts = self._outlook(horizon, future).parts
        return components_table(parts, self.forecast(horizon, future), self.series)

    def _ahead(self, future: pd.DataFrame) -> pd.DataFrame:
        return self.assumptions.ahead(self.series, future)

    @one_thread
    def _outlook(self, horizon: int, future: pd.DataFrame | None) -> SizeForecast:
        drivers = future_drivers(self.series, horizon, future)
        ahead = self._ahead(drivers.values)
        outlook = self.sizes.outlook(ahead, self._driver_variance(drivers))
        if self.adjustment:
            outlook = _as_measured(outlook, self.adjustment.series)
        if not self.hurdle:
            return outlook._replace(table=amounts.in_whole_items(outlook.table, self.history.grain))
        return with_chance(outlook, self.hurdle.chance(ahead), self.hurdle.series.grain)

    def _driver_variance(self, drivers: FutureDrivers) -> np.ndarray:
        """From values that had to be forecast, and from those beyond the range that was seen."""
        horizon, adjustment = len(drivers.values), self.adjustment
        if not adjustment or not drivers.values.shape[1]:
            return np.zeros(horizon)
        return drivers.variance(
            lambda future: adjustment.effect(self._ahead(future)).total[-horizon:],
            adjustment.series,
            adjustment.model.transform,
        )


def components_table(
    parts: dict[str, np.ndarray], made: Tabulated, series: TimeSeries
) -> pd.DataFrame:
    """Under their headings, with one more for what floors or returns add to reach the mean."""
    rest = RETURNS if series.is_quantity and series.floor < 0 else LIMITS
    table: dict[str, np.ndarray] = {}
    for name, part in (parts | {rest: made.mean - sum(parts.values())}).items():
        shown = component_of(name, series)
        table[shown] = table.get(shown, 0) + part
    size = 1e-9 * np.abs(table[LEVEL]).max()
    felt = {name: x for name, x in table.items() if name == LEVEL or np.abs(x).max() > size}
    return pd.DataFrame(felt, made.index)


def future_drivers(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> FutureDrivers:
    return completed(series, horizon, future, Structural(Assumptions(place=False)))


def _as_measured(outlook: SizeForecast, series: TimeSeries) -> SizeForecast:
    """No surer than the values' resolution allows, and under a ceiling that they keep reaching."""
    middle, rounding = outlook.table[mixture.MIDDLE], series.resolution / np.sqrt(12)
    least = np.abs(mixture.SCORES[:, None]) * rounding
    table = middle + np.sign(mixture.SCORES[:, None]) * np.maximum(
        np.abs(outlook.table - middle), least
    )
    ceiling = amounts.ceiling(series.array)
    lost = mixture.MASSES @ np.maximum(table - ceiling, 0)
    parts = outlook.parts | ({"Ceiling": -lost} if lost.any() else {})
    return SizeForecast(np.minimum(table, ceiling), outlook.correlations, parts)


def with_chance(sizes: SizeForecast, chance: Chance, grain: float) -> SizeForecast:
    """The sizes with that chance, and otherwise zero."""
    size, total = sizes.mean.clip(0), chance.total
    table = amounts.in_whole_items(mixture.with_zeros(sizes.table.clip(grain), total), grain)
    parts = {name: part * chance.parts[LEVEL] for name, part in sizes.parts.items()}
    for name, part in chance.parts.items():
        if name != LEVEL:
            parts[name] = parts.get(name, 0) + part * size
    parts[CLOSED] += total * size - np.sum(list(parts.values()), axis=0)
    spread = mixture.variance_of(sizes.table)
    luck = size**2 * np.maximum(total * (1 - total) - chance.lasting, 0) + spread * total * (
        1 - total
    )
    ties = (spread * total**2, sizes.correlations), (size**2 * chance.lasting, 1.0), (luck, 0.0)
    return SizeForecast(table, mixture.joint_correlations(*ties), parts)
