"""Judgemental overrides: what a planner knows and the history does not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.point import around
from lagwise.core.times import comparable, parse_key
from lagwise.errors import SpecError


class Moves(NamedTuple):
    """What overrides have made of some forecasts, one series a row."""

    means: np.ndarray
    spreads: np.ndarray  # factors on the bands' width
    is_set: np.ndarray  # where a value was given, which is then both the mean and the median

    @classmethod
    def none(cls, means: np.ndarray) -> "Moves":
        return cls(means.copy(), np.ones(means.shape), np.zeros(means.shape, bool))


@dataclass(frozen=True)
class Override:
    """Each step from `first` to `last` is set to `value`, or multiplied by it."""

    kind: Literal["set", "scale"]
    value: float
    first: str
    last: str
    reason: str
    series: tuple[str, ...] = ()  # the keys of a series or a total; () outside a table

    def __post_init__(self) -> None:
        if not math.isfinite(self.value):
            raise SpecError(f"The override is {self.value}. Use a number.")
        if self.kind == "scale" and self.value < 0:
            raise SpecError("A forecast cannot fall by more than 100%. Set its value instead.")
        if parse_key(self.first) > parse_key(self.last):
            raise SpecError("The override ends before it starts. Swap its ends.")
        if not self.reason.strip():
            raise SpecError("The override has no reason. Give one, so that it can be judged later.")

    def covers(self, index: pd.Index) -> np.ndarray:
        first, last = (comparable(parse_key(key), index) for key in (self.first, self.last))
        return (index >= first) & (index <= last)

    def apply(self, moves: Moves, rows: np.ndarray, index: pd.Index) -> None:
        """To these rows in place. A total is shared out in proportion to their means.

        A value that is set higher keeps the bands' width, as knowing of an order adds no doubt.
        """
        cells = np.ix_(rows, self.covers(index))
        means = moves.means[cells]
        if self.kind == "scale":
            moves.means[cells] *= self.value
            moves.spreads[cells] *= self.value
            return
        sizes = np.where(means.any(axis=0), np.abs(means), 1.0)
        shares = sizes / sizes.sum(axis=0)
        offsetting = np.where((means >= 0).all(axis=0), 0, means - shares * means.sum(axis=0))
        moves.means[cells] = moved = shares * self.value + offsetting
        is_lower = (moved >= 0) & (moved < means)
        moves.spreads[cells] *= np.divide(moved, means, np.ones_like(moved), where=is_lower)
        moves.is_set[cells] = True


@dataclass(frozen=True, eq=False)
class Overridden(ForecastDistribution):
    """A distribution moved to another mean, and stretched around it."""

    statistical: ForecastDistribution
    moves: Moves  # of this one series

    @classmethod
    def of(cls, made: ForecastDistribution, moves: Moves) -> "Overridden":
        floor = made.floor if moves.means.min() >= made.floor else -np.inf
        return cls(made.index, made, moves, floor=floor)

    def _moved(self, values: np.ndarray) -> np.ndarray:
        before = self.statistical.mean
        means, spreads, _ = self.moves
        is_same = (means == before) & (spreads == 1)
        return np.where(is_same, values, means + (values - before) * spreads)

    def quantile(self, share: float) -> np.ndarray:
        values = np.maximum(self._moved(self.statistical.quantile(share)), self.floor)
        return np.where(self.moves.is_set, around(self.mean, share, values), values)

    def paths(self, count: int) -> np.ndarray:
        return self._moved(self.statistical.paths(count))

    @property
    def mean(self) -> np.ndarray:
        return self.moves.means


def overridden(made: ForecastDistribution, overrides: Iterable[Override]) -> ForecastDistribution:
    """In order, so a later one works on what the earlier ones left."""
    if not (active := [each for each in overrides if each.covers(made.index).any()]):
        return made
    moves = Moves.none(made.mean[None])
    for each in active:
        each.apply(moves, np.array([0]), made.index)
    return Overridden.of(made, Moves(*(each[0] for each in moves)))
