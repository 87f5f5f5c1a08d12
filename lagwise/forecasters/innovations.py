"""What linear methods share: all their errors are sums of one-step errors (innovations)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.distribution import LocationScale
from lagwise.core.forecaster import FittedForecaster, Hindcasts
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.errors import TooShortError
from lagwise.evaluation.calibration import widening
from lagwise.evaluation.cross_validation import windows

FEWEST = 3


@dataclass(frozen=True, eq=False)
class InnovationsFit(FittedForecaster):
    """`path` and `psi` give the forecast, and the weights of past shocks in it, for some steps."""

    series: TimeSeries
    innovations: np.ndarray  # one for each point; NaN where there is none
    path: Callable[[int], np.ndarray]
    psi: Callable[[int], np.ndarray]
    n_parameters: float = 0
    factors: np.ndarray | None = None  # of each point's error, where it grows with the season

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        series, psi = self.series, self.psi(horizon)
        deviation = self._deviation(psi)
        if self.factors is not None:
            deviation = deviation * np.resize(self.factors[-series.period :], horizon)
        index, centre = series.future_index(horizon), self.path(horizon)
        return LocationScale(index, Transform(), centre, deviation, psi, floor=series.floor)

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.innovations, self.series.index)

    def hindcasts(self, cuts: np.ndarray, horizon: int) -> Hindcasts:
        factors = 1.0 if self.factors is None else windows(self.factors, cuts, horizon)
        psi = self.psi(horizon)
        errors = carried_errors(self.innovations, psi, cuts) * self._widening(horizon)
        centre = windows(self.series.filled, cuts, horizon) - errors * factors
        return Hindcasts(centre, np.ones_like(centre) * self._deviation(psi) * factors)

    def _widening(self, horizon: int) -> np.ndarray | float:
        return widening(len(self.series), self.n_parameters, horizon) if self.n_parameters else 1.0

    def _deviation(self, psi: np.ndarray) -> np.ndarray:
        seen = self.innovations[~np.isnan(self.innovations + self.series.array)]
        variance = seen @ seen / max(len(seen), 1)
        return np.sqrt(variance * (psi**2).cumsum()) * self._widening(len(psi))


def carried_errors(innovations: np.ndarray, psi: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The errors of the forecasts from each cut, from one pass of the filter."""
    shocks, steps = windows(innovations, cuts, len(psi)), np.arange(len(psi))
    lags = steps - steps[:, None]
    return np.where(np.isnan(shocks), 0.0, shocks) @ (psi[lags] * (lags >= 0))


def require_observations(series: TimeSeries, needed: int = FEWEST) -> None:
    if (count := series.count) < needed:
        raise TooShortError(
            f"There are too few observations to forecast: {count}. It takes at least "
            f"{needed}. Load a longer series."
        )
