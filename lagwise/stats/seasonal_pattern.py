"""The season that the smoothing methods take out first and put back afterwards."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from lagwise.core.series import fill_gaps

MEMORIES = (1.0, 0.9, 0.8, 0.65, 0.5, 0.35)  # the weight that a season keeps, one season away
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
    return np.r_[end, np.convolve(values, weights, "valid"), end]


def _season(detrended: np.ndarray, period: int) -> tuple[np.ndarray, float]:
    table = np.r_[np.full(-len(detrended) % period, np.nan), detrended].reshape(-1, period)
    seen, table = np.isfinite(table).astype(float), np.nan_to_num(table)
    memory = _best_memory(table, seen)
    weights = np.maximum(_nearby_sums(seen, memory), 1e-100)
    season = _nearby_sums(table, memory) / weights
    season -= season.mean(axis=1, keepdims=True)
    # James and Stein's estimator: take off the share of the pattern that noise alone would give.
    scatter = seen * (table - table.sum(axis=0) / np.maximum(seen.sum(axis=0), 1))
    variance = np.sum(scatter**2) / max(seen.sum() - period, 1)
    noise = variance * np.mean(_nearby_sums(seen, memory**2) / weights**2) * (1 - 1 / period)
    power = np.mean(season**2)
    kept = 1 - noise / power if power > noise else 0.0
    return kept * season.ravel()[-len(detrended) :], float(kept * np.sum(seen / weights))


def _best_memory(table: np.ndarray, seen: np.ndarray) -> float:
    """The one with which the other seasons best predict each one."""
    comparable = seen * (seen.sum(axis=0) > 2)

    def error(memory: float) -> float:
        weights = np.maximum(_nearby_sums(seen, memory) - seen, 1e-12)
        others = (_nearby_sums(table, memory) - table) / weights
        return float(np.sum((comparable * (table - others)) ** 2))

    return min(MEMORIES, key=error)


def _nearby_sums(table: np.ndarray, memory: float) -> np.ndarray:
    """Each row plus the others, faded by their distance."""
    both_ways = lfilter([1.0], [1.0, -memory], np.array([table, table[::-1]]), axis=1)
    return both_ways[0] + both_ways[1, ::-1] - table
