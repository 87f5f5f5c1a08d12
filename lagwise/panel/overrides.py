"""Judgemental overrides: what a planner knows and the history does not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.times import parse_key
from lagwise.errors import SpecError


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
        return (index >= parse_key(self.first)) & (index <= parse_key(self.last))

    def applied(
        self, centres: np.ndarray, spreads: np.ndarray, index: pd.Index
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the series of a total, one a row: their forecasts, and factors on their bands.

        A total is shared out in proportion to the forecasts. A value that is set higher keeps
        the bands' width, as knowing of an order adds no doubt.
        """
        if self.kind == "scale":
            moved, factors = centres * self.value, np.full(centres.shape, self.value)
        else:
            sizes = np.where(centres.any(axis=0), np.abs(centres), 1.0)
            shares = sizes / sizes.sum(axis=0)
            moved = shares * self.value + (centres - shares * centres.sum(axis=0))
            moved = np.where((centres >= 0).all(axis=0), shares * self.value, moved)
            is_lower = (moved >= 0) & (moved < centres)
            factors = np.divide(moved, centres, out=np.ones_like(moved), where=is_lower)
        span = self.covers(index)
        return np.where(span, moved, centres), np.where(span, spreads * factors, spreads)


@dataclass(frozen=True, eq=False)
class Overridden(ForecastDistribution):
    """A distribution moved to another median, and stretched around it."""

    statistical: ForecastDistribution
    centre: np.ndarray
    spread: np.ndarray

    def _moved(self, values: np.ndarray) -> np.ndarray:
        median = self.statistical.median
        is_same = (self.centre == median) & (self.spread == 1)
        return np.where(is_same, values, self.centre + (values - median) * self.spread)

    def quantile(self, share: float) -> np.ndarray:
        return np.maximum(self._moved(self.statistical.quantile(share)), self.floor)

    def paths(self, count: int) -> np.ndarray:
        return self._moved(self.statistical.paths(count))

    @property
    def mean(self) -> np.ndarray:
        return np.maximum(self._moved(self.statistical.mean), self.floor)


def overridden(made: ForecastDistribution, overrides: Iterable[Override]) -> ForecastDistribution:
    """In order, so a later one works on what the earlier ones left."""
    if not (active := [each for each in overrides if each.covers(made.index).any()]):
        return made
    centre, spread = made.median[None], np.ones((1, len(made.index)))
    for each in active:
        centre, spread = each.applied(centre, spread, made.index)
    floor = made.floor if centre.min() >= made.floor else -np.inf
    return Overridden(made.index, made, centre[0], spread[0], floor=floor)
