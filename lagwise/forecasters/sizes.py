"""The second part of the hurdle model: the size of a value, given that there is one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.forecaster import LEVEL, MemberForecast
from lagwise.core.transform import Transform
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.breaks.posterior import Story

RECENT_CHANGE = "Recent change"


class SizeForecast(NamedTuple):
    table: np.ndarray  # of quantiles, as `core/mixture.py` has them
    correlations: np.ndarray  # of each step with the total of those before it
    parts: dict[str, np.ndarray]  # the components, which add up to the mean

    @property
    def mean(self) -> np.ndarray:
        return np.sum(list(self.parts.values()), axis=0)


class Sizes(Protocol):
    """`future` has every driver's and event's value for each step ahead."""

    adjustment: Adjustment | None  # None for values too few, or too exact, to show any effect

    @property
    def method(self) -> str: ...

    @property
    def residuals(self) -> pd.Series: ...

    def outlook(self, future: pd.DataFrame, variance: np.ndarray | float = 0.0) -> SizeForecast:
        """`variance` is further doubt about the effects, on the transform's scale."""

    def members(self, future: pd.DataFrame) -> list[MemberForecast]:
        return []

    @property
    def notes(self) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True, eq=False)
class MixedSizes(Sizes):
    """Two forecasts averaged quantile by quantile. All else is told of the weightier."""

    lead: Sizes
    other: Sizes
    share: float  # of the other
    adjustment: Adjustment | None

    @classmethod
    def of(cls, first: Sizes, second: Sizes, share: float) -> "MixedSizes":
        """`share` is that of the first."""
        lead, other = (first, second) if share >= 0.5 else (second, first)
        return cls(lead, other, min(share, 1 - share), lead.adjustment)

    @property
    def method(self) -> str:
        return self.lead.method

    @property
    def residuals(self) -> pd.Series:
        return self.lead.residuals

    def members(self, future: pd.DataFrame) -> list[MemberForecast]:
        return self.lead.members(future)

    def outlook(self, future: pd.DataFrame, variance: np.ndarray | float = 0.0) -> SizeForecast:
        def between(own: np.ndarray, other: np.ndarray) -> np.ndarray:
            return own + self.share * (other - own)

        a, b = self.lead.outlook(future, variance), self.other.outlook(future, variance)
        zero = np.zeros(len(future))
        parts = {x: between(a.parts.get(x, zero), b.parts.get(x, zero)) for x in a.parts | b.parts}
        return SizeForecast(
            between(a.table, b.table), between(a.correlations, b.correlations), parts
        )


def over_stories(
    stories: Story,
    table_of: Callable[[Story], np.ndarray],
    psi: np.ndarray,
    parts_with: Callable[[dict[str, np.ndarray]], dict[str, np.ndarray]],
) -> SizeForecast:
    """The mixture over what the latest points may mean, and over further breaks.

    `table_of` broadcasts over the stories. `parts_with` gives the median's components, with the
    stories' expected offset as one of them.
    """
    weights, tables = stories.weight, table_of(Story(*(each[:, None] for each in stories)))
    table, centres = mixture.mixed(tables, weights), tables[:, mixture.MIDDLE]
    between = np.sum(weights * (centres - np.sum(weights * centres, axis=0)) ** 2, axis=0)
    within = np.maximum(mixture.variance_of(table) - between, 0)
    ties = (within, mixture.psi_correlations(psi)), (between, 1.0)
    parts = parts_with({RECENT_CHANGE: stories.expected_offset})
    mean = np.sum(weights * (mixture.MASSES @ tables), axis=0)
    return SizeForecast(table, mixture.joint_correlations(*ties), adding_up_to(mean, parts))


def in_units(
    level: np.ndarray, parts: Mapping[str, np.ndarray], transform: Transform
) -> dict[str, np.ndarray]:
    """Under a transform the parts multiply, so each gets what it adds to those before it."""
    totals = transform.invert(np.cumsum([level, *parts.values()], axis=0))
    return dict(zip([LEVEL, *parts], np.diff(totals, axis=0, prepend=0), strict=True))


def adding_up_to(mean: np.ndarray, parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The parts of a median, as those of a mean. Skew enlarges them all alike."""
    total = np.sum(list(parts.values()), axis=0)
    factor = np.divide(mean, total, np.ones_like(total), where=total * mean > 0).clip(0.5, 2)
    scaled = {name: factor * part for name, part in parts.items()}
    return scaled | {LEVEL: scaled[LEVEL] + mean - factor * total}
