"""The evidence for a spike and for a step at every point, under one model."""

from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, lfilter

from lagwise.effects.whitened import Whitened, without
from lagwise.model.estimate import Estimate

_ALL_POINTS = 250  # up to this length every point is tested exactly
_SHORTLIST = 24  # of each kind, on longer series
_SHORTEST_LEVEL = 2  # points on either side of a step; with one it is a spike
_TRIMMED_SPREAD = 0.9866  # of a standard normal cut off at ±3


class Mark(NamedTuple):
    position: int  # from the first observation
    is_shift: bool
    points: int = 1  # that a one-off lasts

    def column(self, length: int) -> np.ndarray:
        since = np.arange(length) - self.position
        return ((since >= 0) & (self.is_shift | (since < self.points))).astype(float)


class Scan:
    """The t statistics of Chang, Tiao and Chen (1988), by exact generalised least squares."""

    def __init__(self, estimate: Estimate) -> None:
        whitened, n = Whitened(estimate), len(estimate.problem.filled)
        self._errors, self._observed = whitened.errors, whitened.observed
        self.marks = _marks(whitened, is_shift=False) + _marks(whitened, is_shift=True)
        self._columns = whitened.news(np.column_stack([mark.column(n) for mark in self.marks]))
        self._first_sizes = np.linalg.norm(self._columns, axis=0)

    def strengths(self) -> np.ndarray:
        """|t| of each mark, against a spread that other shocks cannot inflate."""
        sizes = np.linalg.norm(self._columns, axis=0)
        sizes[sizes <= 1e-6 * self._first_sizes] = np.inf
        return np.abs(self._errors @ self._columns) / sizes / _spread(self._errors[self._observed])

    def take(self, number: int) -> Mark:
        """Add a mark to the regression."""
        column = self._columns[:, number]
        self._errors, self._columns = without(column, self._errors), without(column, self._columns)
        return self.marks[number]


def _marks(whitened: Whitened, is_shift: bool) -> list[Mark]:
    positions = np.flatnonzero(~whitened.estimate.problem.missing)
    if is_shift:
        positions = positions[_SHORTEST_LEVEL : len(positions) + 1 - _SHORTEST_LEVEL]
    if len(positions) > _ALL_POINTS:
        rough = _rough_strengths(whitened, is_shift)[positions]
        positions = np.sort(positions[np.argsort(-rough, kind="stable")[:_SHORTLIST]])
    return [Mark(int(position), is_shift) for position in positions]


def _rough_strengths(whitened: Whitened, is_shift: bool) -> np.ndarray:
    """As if the filter were steady, so that every point leaves the same trace in the errors."""
    problem, (ar, ma) = whitened.estimate.problem, whitened.estimate.polynomials
    n, lost = len(problem.filled), problem.family.lost
    trace = lfilter(np.convolve(ar, problem.family.polynomial), ma, Mark(0, is_shift).column(n))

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
