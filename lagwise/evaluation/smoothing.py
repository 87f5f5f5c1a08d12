"""The Theta method and the damped trend, on a grid of smoothing weights.

The blend fits each about ten times, for which statsmodels' optimisers would take most of its
time. A grid also has no tolerance, so the results do not depend on units.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from scipy.signal import lfilter

from lagwise.core.series import fill_gaps
from lagwise.evaluation.seasonal_pattern import seasonal_pattern

THETA_ALPHAS = np.linspace(0.05, 1, 20)
DAMPED_ALPHAS = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
SLOPE_SHARES = (0.0, 0.03, 0.1)  # of the level's correction, which the slope takes on as well
DAMPINGS = (0.9, 0.95, 0.98)


def smoothed_forecasts(values: np.ndarray, period: int, horizon: int) -> list[np.ndarray]:
    """Theta's and the damped trend's."""
    n, (factors, offsets) = len(values), seasonal_pattern(values, period, horizon)
    adjusted = fill_gaps((values - offsets[:n]) / factors[:n])
    last = adjusted[-1]  # a large level would swamp the sums of squares
    paths = (last + method(adjusted - last, horizon) for method in (theta, damped_trend))
    return [path * factors[n:] + offsets[n:] for path in paths]


def theta(values: np.ndarray, horizon: int) -> np.ndarray:
    """Simple smoothing, with half the slope of the trend line (Hyndman and Billah 2003)."""
    n = len(values)
    line = np.arange(n + horizon) * np.polyfit(np.arange(n), values, 1)[0] / 2
    filters = (([1.0, -1.0], [1.0, alpha - 1]) for alpha in THETA_ALPHAS)
    squares, states = _smooth(values - line[:n], filters)
    return line[n:] - states[squares.argmin(), 0]


def damped_trend(values: np.ndarray, horizon: int) -> np.ndarray:
    """Holt's method with a fading slope; each grid point counts by its likelihood."""
    grid = list(product(DAMPED_ALPHAS, SLOPE_SHARES, DAMPINGS))
    filters = (
        ([1.0, -1 - phi, phi], [1.0, alpha * (1 + phi * share) - 1 - phi, (1 - alpha) * phi])
        for alpha, share, phi in grid
    )
    squares, states = _smooth(values, filters)
    dampings = np.array(grid)[:, 2:]
    first = -states[:, :1]
    slopes = dampings * first - states[:, 1:]
    paths = first + slopes * (1 - dampings ** np.arange(horizon)) / (1 - dampings)
    weights = (squares.min() / squares) ** (len(values) / 2)
    return weights @ paths / weights.sum()


def _smooth(
    values: np.ndarray, filters: Iterable[tuple[Sequence[float], Sequence[float]]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each filter's sum of squared errors and last state, from its least-squares first state.

    A filter is a method's ARIMA form, which turns the values into one-step errors. The state's
    first entry is minus the next forecast.
    """
    filters = list(filters)
    order = len(filters[0][0]) - 1
    # The errors are linear in the first state: one row runs on the data, the others on its parts.
    rows, starts = np.zeros((order + 1, len(values))), np.eye(order + 1)[:, 1:]
    rows[0] = values
    runs = [lfilter(ar, ma, rows, zi=starts) for ar, ma in filters]
    errors, states = (np.array(part) for part in zip(*runs, strict=True))
    products = errors @ errors.swapaxes(1, 2)
    best = -np.linalg.solve(products[:, 1:, 1:], products[:, 1:, :1]).swapaxes(1, 2)
    mix = np.concatenate([np.ones((len(runs), 1, 1)), best], axis=2)
    squares = np.sum((mix @ errors)[:, 0] ** 2, axis=1)
    return np.maximum(squares, np.finfo(float).tiny), (mix @ states)[:, 0]
