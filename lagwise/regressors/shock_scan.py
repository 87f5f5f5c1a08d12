"""The evidence for a spike, a step or an unusual stretch at every point, under one model."""

from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, lfilter

from lagwise.regressors.whitened import Whitened, without
from lagwise.sarima.estimate import Estimate

_ALL_POINTS = 250  # up to this length every point is tested exactly
_SHORTLIST = 20  # of each kind, on longer series
_SHORTEST_LEVEL = 2  # points on either side of a step; with one it is a spike
_LONGEST_STRETCH = 12  # points, or two seasons if that is more
_TRIMMED_SPREAD = 0.9866  # of a standard normal cut off at ±3


class Mark(NamedTuple):
    position: int  # from the first observation
    is_shift: bool
    points: int = 1  # that a one-off lasts

    def column(self, length: int) -> np.ndarray:
        since = np.arange(length) - self.position
        return ((since >= 0) & (self.is_shift | (since < self.points))).astype(float)


class Scan:
    """A t statistic for each possible mark, by exact generalised least squares."""

    def __init__(self, estimate: Estimate) -> None:
        whitened, problem = Whitened(estimate), estimate.problem
        self._errors, self._observed = whitened.errors, whitened.observed
        singles = _singles(whitened)
        columns = np.column_stack([mark.column(len(problem.filled)) for mark in singles])
        self._columns = np.column_stack([whitened.news(columns), np.zeros(len(self._errors))])
        self._least_energy = 1e-10 * np.sum(self._columns**2, axis=0)
        # Every mark is one column less another: a stretch is a step that a later one undoes.
        longest = max(2 * problem.preprocessing.period, _LONGEST_STRETCH)
        pairs = {mark: (number, -1) for number, mark in enumerate(singles)}
        pairs |= _stretches(singles, longest)
        self.marks = list(pairs)
        self.is_shift = np.array([mark.is_shift for mark in self.marks])
        self._plus, self._minus = np.array(list(pairs.values())).T
        # With so many lengths to choose from, some stretch is bound to fit noise.
        self._handicap = (self._minus >= 0) * (2 * np.log(longest) + 4)

    def strengths(self) -> np.ndarray:
        """|t| of each mark, against a spread that other shocks cannot inflate."""
        plus, minus = self._plus, self._minus
        gram, overlap = self._columns.T @ self._columns, self._errors @ self._columns
        energy = gram[plus, plus] + gram[minus, minus] - 2 * gram[plus, minus]
        energy[energy <= self._least_energy[plus] + self._least_energy[minus]] = np.inf
        ratio = (overlap[plus] - overlap[minus]) / _spread(self._errors[self._observed])
        return np.sqrt(np.maximum(ratio**2 / energy - self._handicap, 0.0))

    def take(self, number: int) -> Mark:
        """Add a mark to the regression."""
        column = self._columns[:, self._plus[number]] - self._columns[:, self._minus[number]]
        self._errors, self._columns = without(column, self._errors), without(column, self._columns)
        return self.marks[number]


def _singles(whitened: Whitened) -> list[Mark]:
    """Spikes and steps at every observed point, or at the likeliest ones of a long series."""
    spikes = np.flatnonzero(~whitened.estimate.problem.missing)
    steps = spikes[_SHORTEST_LEVEL : len(spikes) + 1 - _SHORTEST_LEVEL]
    if len(spikes) > _ALL_POINTS:
        spikes = _likeliest(spikes, _rough_strengths(whitened, is_shift=False))
        likeliest = _likeliest(steps, _rough_strengths(whitened, is_shift=True))
        steps = np.intersect1d(steps, np.r_[likeliest, spikes, spikes + 1])
    return [Mark(int(at), False) for at in spikes] + [Mark(int(at), True) for at in steps]


def _likeliest(positions: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    return np.sort(positions[np.argsort(-strengths[positions], kind="stable")[:_SHORTLIST]])


def _stretches(singles: list[Mark], longest: int) -> dict[Mark, tuple[int, int]]:
    """Each with the numbers of the steps that begin and end it."""
    steps = [(number, mark.position) for number, mark in enumerate(singles) if mark.is_shift]
    return {
        Mark(start, False, stop - start): (first, second)
        for rank, (first, start) in enumerate(steps)
        for second, stop in steps[rank + 1 : rank + 1 + longest]
        if 1 < stop - start <= longest
    }


def _rough_strengths(whitened: Whitened, is_shift: bool) -> np.ndarray:
    """As if the filter were steady, so that every point leaves the same trace in the errors."""
    problem, (ar, ma) = whitened.estimate.problem, whitened.estimate.polynomials
    n, lost = len(problem.filled), problem.preprocessing.lost
    trace = lfilter(
        np.convolve(ar, problem.preprocessing.polynomial), ma, Mark(0, is_shift).column(n)
    )

    def overlap(values: np.ndarray, shape: np.ndarray) -> np.ndarray:
        return fftconvolve(np.r_[np.zeros(lost), values], shape[::-1])[n - 1 :]

    energy = overlap(whitened.observed, trace**2)
    explained = sum(overlap(column, trace) ** 2 for column in whitened.basis.T)
    left = np.maximum(energy - explained, 1e-3 * np.abs(energy) + 1e-9)
    return np.abs(overlap(whitened.errors, trace)) / np.sqrt(left)


def _spread(errors: np.ndarray) -> float:
    """Without the errors beyond three robust deviations; floored for a mostly flat series."""
    kept = errors[np.abs(errors) <= 3 * np.median(np.abs(errors)) / 0.6745]
    trimmed = np.sqrt(np.mean(kept**2)) / _TRIMMED_SPREAD
    return float(max(trimmed, 0.3 * np.sqrt(np.mean(errors**2)), np.finfo(float).tiny))
