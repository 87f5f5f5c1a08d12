"""The forecast as it was made, which a saved analysis shows until a fresh one is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from lagwise.core.findings import Measure
from lagwise.core.tabulated import Tabulated
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.scoring import BacktestSums
from lagwise.panel.task import SeriesResult
from lagwise.planning.frozen_array import FrozenArray, require_shape
from lagwise.version import __version__


@dataclass(frozen=True)
class StoredSeries:
    key: Key
    concerns: dict[str, str]
    method: str
    notes: tuple[str, ...]
    score: BacktestSums
    floor: float
    shares: FrozenArray
    steps: FrozenArray  # the means, the correlations, and then a row of quantiles for each share
    errors: FrozenArray  # the latest past ones, by which it is tied to other series
    effects: tuple[Measure, ...] = ()

    def __post_init__(self) -> None:
        require_shape(len(self.steps.shape) == 2 and len(self.errors.shape) == 1)
        require_shape(self.shares.shape == (self.steps.shape[0] - 2,) and self.shares.shape[0] > 1)

    @classmethod
    def of(cls, key: Key, result: SeriesResult) -> "StoredSeries":
        """A total's forecast is its series' sum, but its own one sets the width of its bands."""
        made = result.distribution
        return cls(
            key=key,
            concerns=result.concerns,
            method=result.method,
            notes=result.notes,
            score=result.score,
            floor=float(made.floor),
            shares=FrozenArray.of(made.shares),
            steps=FrozenArray.of(np.vstack([made.means, made.correlations, made.quantiles])),
            errors=FrozenArray.of(result.errors if result.errors.any() else ()),
            effects=() if ALL in key else result.effects,
        )

    def distribution(self, index: pd.Index) -> Tabulated:
        steps = self.steps.values
        require_shape(steps.shape[1] in (0, len(index)))
        index = index[: steps.shape[1]]
        shares = self.shares.values
        return Tabulated(
            index,
            shares,
            quantiles=steps[2:],
            means=steps[0],
            correlations=steps[1],
            floor=self.floor,
        )

    def result(self, index: pd.Index) -> SeriesResult:
        found = SeriesResult(
            self.concerns,
            self.method,
            self.distribution(index),
            score=self.score,
            notes=self.notes,
            effects=self.effects,
        )
        return replace(found, errors=self.errors.values) if self.errors.content else found


@dataclass(frozen=True, eq=False)
class StoredRun:
    """The statistical forecasts under one set of future driver values."""

    plan: str  # the digest of the named plan, or nothing for the file's own values
    scenario: int
    made_on: date
    release: str
    series: tuple[StoredSeries, ...]
    id: UUID = field(default_factory=uuid4)

    @classmethod
    def of(cls, results: Mapping[Key, SeriesResult], plan: str, scenario: int = 0) -> "StoredRun":
        series = tuple(StoredSeries.of(*each) for each in results.items())
        return cls(plan, scenario, made_on=date.today(), release=__version__, series=series)

    @property
    def sentence(self) -> str:
        return f"This is the forecast as saved: lagwise {self.release} made it on {self.made_on}."


@dataclass(frozen=True)
class StoredForecast:
    basis: str  # a digest of the data and the choices behind it
    horizon: int
    runs: tuple[StoredRun, ...]

    def run(self, plan: str, scenario: int = 0) -> StoredRun | None:
        """One whose numbers were kept apart from it and are lost is made again."""
        return next(
            (x for x in self.runs if x.series and (x.plan, x.scenario) == (plan, scenario)), None
        )
