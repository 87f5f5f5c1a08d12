"""What linear methods share: all their errors are sums of one-step errors (innovations)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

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
        series, deviation = self.series, self._deviation(horizon)
        if self.factors is not None:
            deviation = deviation * np.resize(self.factors[-series.period :], horizon)
        index, centre = series.future_index(horizon), self.path(horizon)
        return LocationScale(
            index, Transform(), centre, deviation, self.psi(horizon), floor=series.floor
        )

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.innovations, self.series.index)

    def hindcasts(self, cuts: np.ndarray, horizon: int) -> Hindcasts:
        factors = 1.0 if self.factors is None else windows(self.factors, cuts, horizon)
        errors = carried_errors(self.innovations, self.psi(horizon), cuts) * self._widening(horizon)
        centre = windows(self.series.filled, cuts, horizon) - errors * factors
        return Hindcasts(centre, np.ones_like(centre) * self._deviation(horizon) * factors)

    def _widening(self, horizon: int) -> np.ndarray | float:
        return widening(len(self.series), self.n_parameters, horizon) if self.n_parameters else 1.0

    def _deviation(self, horizon: int) -> np.ndarray:
        seen = self.innovations[~np.isnan(self.innovations + self.series.array)]
        variance = seen @ seen / max(len(seen), 1)
        return np.sqrt(variance * np.cumsum(self.psi(horizon) ** 2)) * self._widening(horizon)


def carried_errors(innovations: np.ndarray, psi: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The errors of the forecasts from each cut, from one pass of the filter."""
    shocks = np.nan_to_num(windows(innovations, cuts, len(psi)))
    return shocks @ toeplitz(np.r_[psi[0], np.zeros(len(psi) - 1)], psi)


def require_observations(series: TimeSeries, needed: int = FEWEST) -> None:
    if (count := series.values.count()) < needed:
        raise TooShortError(
            f"There are too few observations to forecast: {count}. It takes at least "
            f"{needed}. Load a longer series."
        )
