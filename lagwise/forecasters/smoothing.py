"""Exponential smoothing of the seasonally adjusted series: the Theta method and a damped trend.

The weights come from a grid, which is quick, and has no tolerance that could depend on units.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lagwise.core.series import fill_gaps
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.innovations import InnovationsFit, require_observations
from lagwise.kernel.smoothing import smooth
from lagwise.stats.persistence import slope_of, trend_kept_up
from lagwise.stats.seasonal_pattern import Pattern, seasonal_pattern

# Rows of α, β and φ. The slope takes on a share of the level's correction.
THETA_GRID = np.array([(alpha, 0, 0) for alpha in np.linspace(0.05, 1, 20)])
DAMPED_GRID = np.array(
    [
        (alpha, share * alpha, phi)
        for alpha in (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
        for share in (0.0, 0.04, 0.15)
        for phi in (0.9, 0.95, 0.98)
    ]
)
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
    innovations, factors = (np.append(unseen, x) for x in (found.innovations, pattern.factors))
    return InnovationsFit(series, innovations, path, found.psi, 3 + pattern.size, factors)


def _reseasoned(
    path: Callable[[int], np.ndarray], level: float, pattern: Pattern, period: int, steps: int
) -> np.ndarray:
    period = min(period, len(pattern.factors))
    places = np.arange(steps) % period - period
    return (level + path(steps)) * pattern.factors[places] + pattern.offsets[places]


def theta(values: np.ndarray) -> Smoothed:
    """Simple smoothing, with half the slope of the trend line (Hyndman and Billah 2003).

    The slope counts only as far as the latest values have kept it up.
    """
    time, slope = np.arange(1 - len(values), 1), slope_of(values) / 2
    slope *= trend_kept_up(values, 2 * slope)
    errors, states = _smoothed(values - slope * time, THETA_GRID)
    best = (errors**2).sum(axis=1).argmin()
    path = partial(_paths, np.array([[states[best, 0], slope]]), np.ones(1), np.ones(1))
    return Smoothed(errors[best], path, partial(_psi, *THETA_GRID[best]))


def damped_trend(values: np.ndarray) -> Smoothed:
    """Holt's method with a fading slope; each grid point counts by its likelihood."""
    errors, states = _smoothed(values, DAMPED_GRID)
    squares = np.maximum((errors**2).sum(axis=1), np.finfo(float).tiny)
    best = squares.argmin()
    weights = (squares[best] / squares) ** (len(values) / 2)
    path = partial(_paths, states, DAMPED_GRID[:, 2], weights / weights.sum())
    return Smoothed(errors[best], path, partial(_psi, *DAMPED_GRID[best]))


def _smoothed(values: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    unit = np.abs(values).max() or 1.0
    errors, states = smooth(values / unit, grid)
    return unit * errors, unit * states


def _paths(states: np.ndarray, phis: np.ndarray, weights: np.ndarray, steps: int) -> np.ndarray:
    """The weighted mean of level + (φ + … + φʰ) · slope."""
    reach = (phis[:, None] ** np.arange(1, steps + 1)).cumsum(axis=1)
    return weights @ (states[:, :1] + states[:, 1:] * reach)


def _psi(alpha: float, beta: float, phi: float, steps: int) -> np.ndarray:
    """ψ₀ = 1, and ψₕ = α + (φ + … + φʰ) · β."""
    return np.concatenate([[1.0], alpha + beta * (phi ** np.arange(1, steps)).cumsum()])
