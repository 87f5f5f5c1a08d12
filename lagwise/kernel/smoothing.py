"""Exponential smoothing, for each point of a grid of parameters."""

import numpy as np

from lagwise.kernel.compiling import entry_point, jit


@jit
def _run(
    values: np.ndarray, parameters: np.ndarray, level: float, slope: float, errors: np.ndarray
) -> tuple[float, float]:
    alpha, beta, phi = parameters[0], parameters[1], parameters[2]
    for t in range(len(values)):
        errors[t] = values[t] - level - phi * slope
        level, slope = level + phi * slope + alpha * errors[t], phi * slope + beta * errors[t]
    return level, slope


@entry_point
def smooth(values: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Holt's damped trend: the one-step errors and last level and slope, for each row (α, β, φ).

    The errors are linear in the first level and slope, so least squares gives those.
    """
    errors, states = np.zeros((len(grid), len(values))), np.zeros((len(grid), 2))
    by_level, by_slope = np.zeros(len(values)), np.zeros(len(values))
    for at in range(len(grid)):
        _run(values, grid[at], 0.0, 0.0, errors[at])
        _run(values, grid[at], 1.0, 0.0, by_level)
        _run(values, grid[at], 0.0, 1.0, by_slope)
        uu, uv, vv, ue, ve = 0.0, 0.0, 1e-12, 0.0, 0.0  # with φ = 0 the slope has no effect
        for t, error in enumerate(errors[at]):
            u, v = error - by_level[t], error - by_slope[t]
            uu, uv, vv, ue, ve = uu + u * u, uv + u * v, vv + v * v, ue + u * error, ve + v * error
        slope = (uu * ve - uv * ue) / (uu * vv - uv**2)
        states[at, 0], states[at, 1] = _run(
            values, grid[at], (ue - uv * slope) / uu, slope, errors[at]
        )
    return errors, states


@entry_point
def nearby_sums(table: np.ndarray, memories: np.ndarray) -> np.ndarray:
    """For each memory: each row plus the others, faded by that memory for each row between."""
    rows, columns = table.shape
    sums = np.zeros((len(memories), rows, columns))
    for at, memory in enumerate(memories):
        for j in range(columns):
            before = after = 0.0
            for row in range(rows):
                before = table[row, j] + memory * before
                sums[at, row, j] += before
                sums[at, -1 - row, j] += memory * after
                after = table[-1 - row, j] + memory * after
    return sums


@entry_point
def running_mean(values: np.ndarray, weight: float, lag: int) -> np.ndarray:
    """The exponentially weighted mean of each value and those whole lags before it. Skips gaps."""
    means, totals, counts = np.full(len(values), np.nan), np.zeros(lag), np.zeros(lag)
    for t, value in enumerate(values):
        at, is_seen = t % lag, not np.isnan(value)
        totals[at] = (1 - weight) * totals[at] + (value if is_seen else 0.0)
        counts[at] = (1 - weight) * counts[at] + is_seen
        if counts[at] > 1e-200:
            means[t] = totals[at] / counts[at]
    return means
