"""Exponential smoothing of the seasonally adjusted series: the Theta method and a damped trend.

The weights come from a grid, which is quick, and has no tolerance that could depend on units.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from lagwise.core.series import fill_gaps
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.innovations import InnovationsFit, require_observations
from lagwise.stats.persistence import trend_kept_up
from lagwise.stats.seasonal_pattern import Pattern, seasonal_pattern

THETA_ALPHAS = np.linspace(0.05, 1, 20)
DAMPED_ALPHAS = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
SLOPE_SHARES = (0.0, 0.03, 0.1)  # of the level's correction, which the slope takes on as well
DAMPINGS = (0.9, 0.95, 0.98)
RECENT = 1000  # points, or eight seasons: smoothing has long forgotten older ones


class Smoothed(NamedTuple):
    innovations: np.ndarray
    path: Callable[[int], np.ndarray]
    psi: Callable[[int], np.ndarray]


class Theta:
    name, description = "Theta", "The smoothed level with half the long-run trend"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        return _seasonally_adjusted(theta, series)


class DampedTrend:
    name, description = "ETS", "The smoothed level with a trend that fades"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        return _seasonally_adjusted(damped_trend, series)


def _seasonally_adjusted(
    method: Callable[[np.ndarray], Smoothed], series: TimeSeries
) -> InnovationsFit:
    require_observations(series)
    values = series.array[-max(RECENT, 8 * series.period) :]
    values = series.filled[-len(values) :] if np.isnan(values).all() else values
    pattern = seasonal_pattern(values, series.period)
    adjusted = fill_gaps((values - pattern.offsets) / pattern.factors)
    found = method(adjusted - adjusted[-1])  # a large level would swamp the sums of squares
    path = partial(_reseasoned, found.path, adjusted[-1], pattern, series.period)
    unseen = np.full(len(series) - len(values), np.nan)
    innovations, factors = np.r_[unseen, found.innovations], np.r_[unseen, pattern.factors]
    return InnovationsFit(series, innovations, path, found.psi, 3 + pattern.size, factors)


def _reseasoned(
    path: Callable[[int], np.ndarray], level: float, pattern: Pattern, period: int, steps: int
) -> np.ndarray:
    factors, offsets = (np.resize(part[-period:], steps) for part in pattern[:2])
    return (level + path(steps)) * factors + offsets


def theta(values: np.ndarray) -> Smoothed:
    """Simple smoothing, with half the slope of the trend line (Hyndman and Billah 2003).

    The slope counts only as far as the latest values have kept it up.
    """
    time = np.arange(len(values)) - (len(values) - 1) / 2
    slope = time @ values / (time @ time) / 2
    slope *= trend_kept_up(values, 2 * slope)
    filters = [([1.0, -1.0], [1.0, alpha - 1]) for alpha in THETA_ALPHAS]
    errors, states = _smooth(values - slope * time, filters)
    best = np.sum(errors**2, axis=1).argmin()
    first = slope * (time[-1] + 1) - states[best, :1]
    path = partial(_trends, first, np.array([slope]), np.ones(1), np.ones(1))
    return Smoothed(errors[best], path, partial(_impulse_response, *filters[best]))


def damped_trend(values: np.ndarray) -> Smoothed:
    """Holt's method with a fading slope; each grid point counts by its likelihood."""
    grid = list(product(DAMPED_ALPHAS, SLOPE_SHARES, DAMPINGS))
    filters = [
        ([1.0, -1 - phi, phi], [1.0, alpha * (1 + phi * share) - 1 - phi, (1 - alpha) * phi])
        for alpha, share, phi in grid
    ]
    errors, states = _smooth(values, filters)
    squares = np.maximum(np.sum(errors**2, axis=1), np.finfo(float).tiny)
    dampings, first, best = np.array(grid)[:, 2], -states[:, 0], squares.argmin()
    weights = (squares[best] / squares) ** (len(values) / 2)
    path = partial(_trends, first, dampings * first - states[:, 1], dampings, weights)
    return Smoothed(errors[best], path, partial(_impulse_response, *filters[best]))


def _trends(
    first: np.ndarray, slopes: np.ndarray, dampings: np.ndarray, weights: np.ndarray, steps: int
) -> np.ndarray:
    fading = dampings[:, None] ** np.arange(steps)
    paths = first[:, None] + slopes[:, None] * (np.cumsum(fading, axis=1) - fading)
    return weights @ paths / weights.sum()


def _impulse_response(ar: Sequence[float], ma: Sequence[float], steps: int) -> np.ndarray:
    return lfilter(ma, ar, np.eye(1, steps)[0])


def _smooth(
    values: np.ndarray, filters: Sequence[tuple[Sequence[float], Sequence[float]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each filter's one-step errors and last state, from its least-squares first state.

    A filter is a method's ARIMA form. The state's first entry is minus the next forecast.
    """
    order = len(filters[0][0]) - 1
    # The errors are linear in the first state: one row runs on the data, the others on its parts.
    rows, starts = np.zeros((order + 1, len(values))), np.eye(order + 1)[:, 1:]
    rows[0] = values
    runs = [lfilter(ar, ma, rows, zi=starts) for ar, ma in filters]
    errors, states = (np.array(part) for part in zip(*runs, strict=True))
    products = errors @ errors.swapaxes(1, 2)
    best = -np.linalg.solve(products[:, 1:, 1:], products[:, 1:, :1]).swapaxes(1, 2)
    mix = np.concatenate([np.ones((len(runs), 1, 1)), best], axis=2)
    return (mix @ errors)[:, 0], (mix @ states)[:, 0]
