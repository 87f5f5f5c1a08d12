"""Takes the effects out of a series, has an ensemble forecast the rest, and puts them back.

The forecast is a mixture over the stories of the break model, each the ensemble's distribution
moved by that story's offset.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.distribution import LocationScale
from lagwise.core.forecaster import MemberForecast
from lagwise.core.memo import once
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import RUNAWAY
from lagwise.evaluation.calibration import T_SCALE
from lagwise.forecasters.ensemble import Ensemble, EnsembleFit
from lagwise.forecasters.exact import ExactFit, exact_fit
from lagwise.forecasters.sizes import SizeForecast, Sizes, in_units, over_stories
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.components import TREND
from lagwise.regressors.naming import season_component
from lagwise.stats.seasonal_pattern import moving_average

FADED = 0.5  # of a series' root mean square
# Times an effect's variance: the past is fitted that much too well and the future missed by as
# much, and the noise of neighbouring points is alike, so that they tell half of what they seem to.
VARIANCE_INFLATION = 4.0


@dataclass(frozen=True, eq=False)
class WithEffects(Sizes):
    inner: Ensemble
    adjustment: Adjustment

    @once
    def _in_units(self) -> bool:
        """Whether the members get the exponential of a logged series, and so choose for themselves.

        Not for days, where effects are large and multiply, nor for a series that has faded: trends
        measured in units would dwarf what is left of it.
        """
        model, period = self.adjustment.model, self.adjustment.series.period
        if model.grid.is_daily or not model.transform.is_log:
            return False
        values = np.exp(self.adjustment.adjusted - self._top)
        values = values[~np.isnan(values)]
        return bool(values[-max(period, 3) :].mean() >= FADED * np.sqrt(np.mean(values**2)))

    @once
    def _top(self) -> float:
        """Taken off the values, so that no member takes a log that is not called for."""
        model = self.adjustment.model
        is_settled = model.transform.lam is not None or model.grid.is_daily
        return float(np.nanmax(self.adjustment.adjusted)) if is_settled else 0.0

    @once
    def rest_series(self) -> TimeSeries:
        adjustment, values = self.adjustment, self.adjustment.adjusted - self._top
        series = adjustment.series.with_values(np.exp(values) if self._in_units else values)
        has_season = adjustment.leaves_season or adjustment.model.grid.is_daily
        return series if has_season else replace(series, chosen_period=1)

    @once
    def rest(self) -> EnsembleFit | ExactFit:
        return exact_fit(self.rest_series) or self.inner.fit(self.rest_series)

    @property
    def method(self) -> str:
        return self.rest.method

    @property
    def residuals(self) -> pd.Series:
        return self.rest.residuals

    def members(self, future: pd.DataFrame) -> list[MemberForecast]:
        horizon = len(future)
        made, effect = self.rest.forecast(horizon), self.adjustment.effect(future).total[-horizon:]
        found = []
        for each in self.rest.members(horizon):
            own = self._table(replace(made, centre=each.forecast.to_numpy()), effect, 0.0)
            found.append(each._replace(forecast=pd.Series(own[mixture.MIDDLE], made.index)))
        return found

    def outlook(self, future: pd.DataFrame, variance: np.ndarray | float = 0.0) -> SizeForecast:
        horizon = len(future)
        made, effect = self.rest.forecast(horizon), self.adjustment.effect(future)
        variance = variance + VARIANCE_INFLATION * effect.variance
        parts = {name: part[-horizon:] for name, part in effect.parts.items()}
        ahead = effect.total[-horizon:]
        return over_stories(
            self.adjustment.breaks.stories(horizon),
            lambda story: self._table(made, ahead + story.offset, variance + story.variance),
            made.psi,
            lambda change: self._parts(made, parts | change),
        )

    def _table(
        self, made: LocationScale, effect: np.ndarray, variance: np.ndarray | float
    ) -> np.ndarray:
        """A forecast of the adjusted series, as quantiles of the series itself."""
        transform, deviates = (
            self.adjustment.model.transform,
            made.deviates(mixture.SHARES)[:, None],
        )
        variance = T_SCALE**2 * variance
        if self._in_units:
            centre = np.maximum(made.centre, 0)
            spread = np.hypot(made.scale, centre * np.sqrt(variance))
            # Downwards the errors count on the log's scale, as the values are all above zero.
            shares = spread * deviates / np.maximum(centre, 1e-12)
            shares = np.where(shares < 0, np.expm1(-np.abs(shares)), shares)
            return np.maximum(centre, 1e-12) * (1 + shares) * np.exp(effect + self._top)
        errors = np.sqrt(made.scale**2 + variance) * deviates
        centre = np.minimum(made.centre, np.log(RUNAWAY)) if transform.is_log else made.centre
        return transform.invert(transform.moved(centre + effect + self._top, errors))

    def _parts(self, made: LocationScale, effects: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """With the season that the members forecast set apart from their level."""
        rest, past, period = made.centre, self.rest_series.filled, self.rest_series.period
        if self._in_units:
            rest, past = np.log(np.maximum(rest, 1e-3 * past.min())), np.log(past)
        elif self.adjustment.model.transform.is_log:
            rest = np.minimum(rest, np.log(RUNAWAY))
        level, growth = level_of(past, rest, period), effects.pop(TREND, 0)
        if period > 1:
            name = season_component(period, self.adjustment.series.frequency)
            effects = {name: rest - level + effects.pop(name, 0), **effects}
        return in_units(level + growth + self._top, effects, self.adjustment.model.transform)


def level_of(past: np.ndarray, ahead: np.ndarray, period: int) -> np.ndarray:
    """The forecast's moving average over a season; past its end, the last season goes on.

    A forecast that is a straight line is all level, whatever season the past had.
    """
    if period == 1 or len(past) < 2 * period:
        return ahead
    if len(ahead) > 2 and np.ptp(np.diff(ahead)) <= 1e-9 * np.abs(ahead).max():
        return ahead
    whole = np.r_[past[-2 * period :], ahead]
    growth = np.mean(whole[-period:] - whole[-2 * period : -period])
    return moving_average(np.r_[whole, whole[-period:] + growth], period)[2 * period : -period]
