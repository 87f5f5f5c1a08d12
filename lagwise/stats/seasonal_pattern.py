"""The season that the smoothing methods take out first and put back afterwards."""

from typing import NamedTuple

import numpy as np

from lagwise.core.series import fill_gaps
from lagwise.kernel.smoothing import nearby_sums

MEMORIES = np.array([1.0, 0.8, 0.6])  # the weight that a season keeps, one season away
LEAST_FACTOR = 0.05


class Pattern(NamedTuple):
    """values = adjusted · factors + offsets. The last season stands for those ahead."""

    factors: np.ndarray
    offsets: np.ndarray
    size: float = 0.0  # the parameters that it amounts to


def seasonal_pattern(values: np.ndarray, period: int) -> Pattern:
    """A classical decomposition whose season may change, and shrinks to nothing if it is noise.

    It is in proportion to the level if the series is positive.
    """
    length = len(values)
    if period == 1 or np.isfinite(values).sum() <= 2 * period:
        return Pattern(np.ones(length), np.zeros(length))
    trend = moving_average(fill_gaps(values, period), period)
    if min(np.nanmin(values), np.nanmin(trend)) > 0:
        season, size = _season(values / trend - 1, period)
        return Pattern(np.maximum(1 + season, LEAST_FACTOR), np.zeros(length), size)
    return Pattern(np.ones(length), *_season(values - trend, period))


def moving_average(values: np.ndarray, period: int) -> np.ndarray:
    """Centred and one season wide; NaN at the ends."""
    weights = np.full(period, 1 / period)
    if period % 2 == 0:
        weights = np.convolve(weights, [0.5, 0.5])
    end = np.full(len(weights) // 2, np.nan)
    return np.concatenate([end, np.convolve(values, weights, "valid"), end])


def _season(detrended: np.ndarray, period: int) -> tuple[np.ndarray, float]:
    """A mean over the nearby seasons, by the memory with which the others best predict each one."""
    table = np.append(np.full(-len(detrended) % period, np.nan), detrended).reshape(-1, period)
    seen, table = np.isfinite(table) * 1.0, np.where(np.isfinite(table), table, 0.0)
    sums, weights = nearby_sums(table, MEMORIES), nearby_sums(seen, MEMORIES) + 1e-100
    counts, squares = seen.sum(axis=0), nearby_sums(seen, MEMORIES**2)
    misses = table - (sums - table) / np.maximum(weights - seen, 1e-12)
    best = (seen * (counts > 2) * misses**2).sum(axis=(1, 2)).argmin()
    season = sums[best] / weights[best]
    season -= season.mean(axis=1, keepdims=True)
    # James and Stein's estimator: take off the share of the pattern that noise alone would give.
    scatter = seen * (table - table.sum(axis=0) / np.maximum(counts, 1))
    variance = (scatter**2).sum() / max(counts.sum() - period, 1)
    noise = variance * (squares[best] / weights[best] ** 2).mean() * (1 - 1 / period)
    power = (season**2).mean()
    kept = 1 - noise / power if power > noise else 0.0
    return kept * season.ravel()[-len(detrended) :], float(kept * (seen / weights[best]).sum())
