"""The periodogram, and its peaks above the background."""

import math

import numpy as np
from scipy import ndimage, signal

_NEIGHBOURS = 41  # frequencies whose median is the background; more on long series
_REFINEMENT = np.linspace(-0.6, 0.6, 49)  # in bins around a peak
_MOST_PEAKS = 40


def power_of(values: np.ndarray) -> np.ndarray:
    """At 0, 1, 2… cycles in the series, as shares of the detrended variance.

    The taper keeps a trend or a strong season from spilling over the weak ones.
    """
    power = np.abs(np.fft.rfft(_tapered(values))) ** 2
    return power / max(power.sum(), np.finfo(float).tiny)


def peak_lengths(values: np.ndarray, by_chance: float = 2.0) -> list[float]:
    """Of the peaks so far above their neighbours that noise has `by_chance`, highest first."""
    flattened = _prewhitened(values)
    power = power_of(flattened)
    window = max(_NEIGHBOURS, len(power) // 100 * 2 + 1)
    # Noise has exponential power, whose mean is its median over ln 2.
    background = ndimage.median_filter(power, min(window, len(power)), mode="mirror") / math.log(2)
    is_top = power == ndimage.maximum_filter1d(power, 5, mode="mirror")
    bins = np.flatnonzero(is_top & (power > background * math.log(len(power) / by_chance)))
    bins = bins[bins >= 2]
    raw = ndimage.maximum_filter1d(power_of(values[-len(flattened) :]), 3)
    highest = bins[np.argsort(-raw[bins], kind="stable")][:_MOST_PEAKS]
    tapered = _tapered(flattened)
    return [_refined(tapered, int(number)) for number in highest]


def thinned(power: np.ndarray, most: int) -> np.ndarray:
    """The numbers of at most that many frequencies: the highest of each slice of a log axis."""
    numbers = np.arange(1, len(power))
    if len(numbers) <= most:
        return numbers
    slices = np.floor(np.log(numbers) / math.log(len(power)) * most)
    groups = np.split(numbers, np.flatnonzero(np.diff(slices)) + 1)
    return np.array([group[power[group].argmax()] for group in groups])


def _tapered(values: np.ndarray) -> np.ndarray:
    return signal.detrend(values) * signal.windows.tukey(len(values), 0.5, sym=False)


def _prewhitened(values: np.ndarray) -> np.ndarray:
    """Less an AR(1), which levels the slope that the background has in most series."""
    detrended = signal.detrend(values)
    carried = detrended[1:] @ detrended[:-1] / max(detrended @ detrended, np.finfo(float).tiny)
    return detrended[1:] - carried * detrended[:-1]


def _refined(tapered: np.ndarray, number: int) -> float:
    """A season rarely fits the series a whole number of times: find the top between the bins."""
    n = len(tapered)
    width = math.ceil(n / 256)
    blocks = np.r_[tapered, np.zeros(-n % width)].reshape(-1, width)
    # Within a block, a fraction of a bin hardly turns the wave.
    sums = blocks @ np.exp(-2j * np.pi * number * np.arange(width) / n)
    turns = np.outer(number + _REFINEMENT, np.arange(0, n, width) / n)
    heights = np.abs(np.exp(-2j * np.pi * turns) @ sums)
    return max(n / (number + float(_REFINEMENT[heights.argmax()])), 2.0)
