"""The recommended forecast: the one policy behind the app, the command line and `auto_forecast`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution, LocationScale
from lagwise.core.series import check_horizon
from lagwise.core.timeseries import TimeSeries
from lagwise.evaluation.cross_validation import centre_and_deviation
from lagwise.forecasters import policy
from lagwise.forecasters.ensemble import Ensemble, Member
from lagwise.forecasters.exact import FEWEST_TO_MODEL, DegenerateFit, degenerate_fit
from lagwise.forecasters.intermittent import Intermittent, IntermittentFit, is_intermittent
from lagwise.forecasters.with_effects import WithEffects, WithEffectsFit
from lagwise.regressors.adjustment import Adjustment, Assumptions, usable_history
from lagwise.regressors.closures import closed_points
from lagwise.regressors.seasons import with_season

RECOMMENDED = "Recommended"


@dataclass(frozen=True)
class Recommended:
    """Makes every choice from the series that it is given, so a backtest of it is honest."""

    assumptions: Assumptions = Assumptions()
    extra: tuple[Member, ...] = ()  # members beyond the policy's
    name: str = RECOMMENDED

    def fit(self, series: TimeSeries) -> "RecommendedFit":
        history = usable_history(with_season(series), self.assumptions)
        is_open = replace(history, values=history.values.mask(closed_points(history)))
        if is_intermittent(is_open):
            return RecommendedFit(series, history, Intermittent(self.assumptions).fit(history))
        is_plain = not (history.drivers.shape[1] or self.assumptions.shocks)
        is_short = is_open.values.count() < FEWEST_TO_MODEL
        exact = degenerate_fit(history) if is_plain or is_short else None
        if is_short and not exact:
            return RecommendedFit(series, history, Intermittent(self.assumptions).fit(history))
        ensemble = Ensemble((*policy.MEMBERS, *self.extra))
        return RecommendedFit(
            series, history, exact or WithEffects(ensemble, self.assumptions).fit(history)
        )


@dataclass(frozen=True, eq=False)
class RecommendedFit:
    series: TimeSeries
    history: TimeSeries  # the part of it that is learnt from
    fit: WithEffectsFit | IntermittentFit | DegenerateFit

    @property
    def adjustment(self) -> Adjustment | None:
        """None for a series that is too sparse, short or exact to have effects."""
        return self.fit.adjustment if isinstance(self.fit, WithEffectsFit) else None

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> ForecastDistribution:
        if isinstance(self.fit, WithEffectsFit):
            return with_future_drivers(self.fit.forecast, self.series, horizon, future)
        return self.fit.forecast(horizon, future_drivers(self.series, horizon, future)[0])


def lacking_drivers(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> list[str]:
    given = _given(series, horizon, future)
    return list(given.columns[~np.isfinite(given.to_numpy()).all(axis=0)])


def _given(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> pd.DataFrame:
    rows, columns = pd.RangeIndex(check_horizon(horizon)), series.drivers.columns
    if future is None or not len(columns):
        return pd.DataFrame(np.nan, rows, columns)
    return future.reset_index(drop=True).reindex(index=rows, columns=columns).astype(float)


def future_drivers(
    series: TimeSeries, horizon: int, future: pd.DataFrame | None
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """The drivers' values ahead, forecast where not given, and those forecasts' deviations."""
    known, deviations = _given(series, horizon, future), {}
    for name in lacking_drivers(series, horizon, future):
        lacking = ~np.isfinite(known[name].to_numpy())
        own = series.with_values(series.drivers[name].to_numpy())
        made = Recommended(Assumptions(place=False)).fit(own).forecast(horizon)
        centre, deviation = centre_and_deviation(made)
        known[name], deviations[name] = np.where(lacking, centre, known[name]), deviation * lacking
    return known, deviations


def with_future_drivers(
    forecast: Callable[[int, pd.DataFrame], LocationScale],
    series: TimeSeries,
    horizon: int,
    future: pd.DataFrame | None,
) -> LocationScale:
    """A forecast whose intervals also allow for the drivers' values that had to be forecast."""
    known, deviations = future_drivers(series, horizon, future)
    made = forecast(horizon, known)
    for name, deviation in deviations.items():
        moved = [known.assign(**{name: known[name] + side * deviation}) for side in (-1, 1)]
        swing = np.mean([(forecast(horizon, each).centre - made.centre) ** 2 for each in moved], 0)
        made = replace(made, scale=np.sqrt(made.scale**2 + swing))
    return made
