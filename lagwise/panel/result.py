"""Base forecasts made into the table's: reconciled, overridden and summed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution, Sampled
from lagwise.core.memo import once, remembered
from lagwise.core.point import Point, forecast_columns
from lagwise.core.tabulated import Tabulated
from lagwise.core.wording import listed
from lagwise.errors import DataError
from lagwise.panel.batch import Batch
from lagwise.panel.cells import keyed
from lagwise.panel.hierarchy import ALL, Key, Members, summing_matrix
from lagwise.panel.overrides import Moves, Overridden, Override
from lagwise.panel.reconciliation import as_wide_as, error_covariance, mint, summed_deviations
from lagwise.panel.scoring import BacktestSums, scores
from lagwise.panel.selling import as_sold
from lagwise.panel.task import INCOMPLETE, WORSE, SeriesResult


class StatisticalForecast:
    """The series' forecasts before overrides. Any group of them sums to a total's."""

    def __init__(self, batch: Batch, results: Mapping[Key, SeriesResult]) -> None:
        """`results` has each series as reconciled, and the base forecast of each total."""
        self.batch = batch
        self.results = results
        made = [key for key in batch.collection.spans if key in results]
        self.members = Members([key for key in made if not results[key].failure])
        self.distributions = [results[key].distribution for key in self.members.keys]
        self.indexes = [each.index for each in self.distributions]
        self.means = self._matrix(each.mean for each in self.distributions)

    def _matrix(self, rows: Iterable[np.ndarray]) -> np.ndarray:
        return np.reshape(list(rows), (-1, self.batch.settings.horizon))

    @once
    def medians(self) -> np.ndarray:
        return self._matrix(each.median for each in self.distributions)

    @once
    def ranges(self) -> np.ndarray:
        return self._matrix(np.ptp(each.quantiles, axis=0) for each in self.distributions)

    def rows(self, key: Key) -> np.ndarray:
        """Of a series, or of a total's series if there are totals."""
        return self.members.rows(key) if self.batch.totals or ALL not in key else np.zeros(0, int)

    @remembered(256)
    def distribution(self, key: Key) -> Tabulated:
        rows = self.rows(key)
        if len(rows) == 1:
            return self.distributions[rows[0]]
        members = [self.results[each] for each in self.members.under(key)]
        means = self.means[rows]
        deviations = summed_deviations((each.distribution, each.errors) for each in members)
        if (own := self.results.get(key)) and not own.failure:
            deviations = as_wide_as(own.distribution, deviations)
        floor = min(each.distribution.floor for each in members)
        samples = Sampled(self.batch.future, means.sum(axis=0) + deviations, floor=floor)
        ties = np.array([each.distribution.correlations for each in members])
        return replace(
            Tabulated.of(samples, self.batch.settings.levels),
            means=means.sum(axis=0),
            correlations=_weighted(ties, self.ranges[rows]),
        )


@dataclass(frozen=True, eq=False)
class PanelForecast:
    """The final forecast of every series and total, of which all figures are views."""

    statistical: StatisticalForecast
    point: Point
    overrides: tuple[Override, ...] = ()

    @property
    def batch(self) -> Batch:
        return self.statistical.batch

    @property
    def failures(self) -> dict[Key, str]:
        results = ((key, self.statistical.results.get(key)) for key in self.batch.collection.spans)
        return {key: each.failure for key, each in results if each and each.failure}

    def is_in_force(self, override: Override) -> bool:
        """Not while its span lies past the horizon, or its total is not forecast."""
        is_forecast = len(self.statistical.rows(override.series))
        return bool(is_forecast and override.covers(self.index_of(override.series)).any())

    def index_of(self, key: Key) -> pd.Index:
        return self.statistical.indexes[self.statistical.rows(key)[0]]

    def floor(self, key: Key) -> float:
        return min(self.statistical.distributions[row].floor for row in self.statistical.rows(key))

    @once
    def in_force(self) -> tuple[Override, ...]:
        return tuple(filter(self.is_in_force, self.overrides))

    @once
    def moves(self) -> Moves:
        """In order. Those of a total are passed down to its series, so that all still adds up."""
        moves = Moves.none(self.statistical.means)
        for override in self.in_force:
            rows = self.statistical.rows(override.series)
            override.apply(moves, rows, self.index_of(override.series))
        return moves

    @property
    def statistical_points(self) -> np.ndarray:
        return self.statistical.means if self.point == "mean" else self.statistical.medians

    @once
    def points(self) -> np.ndarray:
        """The point forecasts after overrides, one series a row."""
        if self.point == "mean":
            return self.moves.means
        made = self.statistical
        points = self.statistical.medians.copy()
        for row in {row for each in self.in_force for row in made.rows(each.series)}:
            points[row] = self.distribution(made.members.keys[row]).median
        return points

    def distribution(self, key: Key) -> ForecastDistribution:
        made = self.statistical.distribution(key)
        rows = self.statistical.rows(key)
        if not self.in_force:
            return made
        means, spreads, is_set = (each[rows] for each in self.moves)
        spread = spreads[0] if len(rows) == 1 else _weighted(spreads, self.statistical.ranges[rows])
        return Overridden.of(made, Moves(means.sum(axis=0), spread, is_set.all(axis=0)))

    def concerns(self, key: Key) -> dict[str, str]:
        """Why it needs a look: each label with its sentence."""
        found = self.statistical.results.get(key)
        if ALL not in key:
            return found.concerns if found else {}
        concerns = dict(found.concerns) if found and not found.failure else {}
        if names := list(map(self.batch.collection.name, self._failed.under(key))):
            if len(names) > 3:
                names[3:] = [f"{len(names) - 3:,} more"]
            concerns[INCOMPLETE] = f"It leaves out {listed(names)}, which failed."
        return concerns

    @once
    def _failed(self) -> Members:
        return Members(list(self.failures))

    def of(self, key: Key) -> pd.DataFrame | None:
        """The rows of `table` for one series or total, by time."""
        rows = self.statistical.rows(key)
        return pd.DataFrame(self._columns(key), self.index_of(key)) if len(rows) else None

    def _columns(self, key: Key) -> dict[str, np.ndarray]:
        before = self.statistical.distribution(key) if self.in_force else None
        levels = self.batch.settings.levels
        return forecast_columns(self.distribution(key), levels, self.point, before)

    @once
    def nodes(self) -> list[Key]:
        """The totals and series that have a forecast."""
        return [key for key in self.batch.nodes if len(self.statistical.rows(key))]

    def table(self) -> pd.DataFrame:
        """The keys, the time and the `forecast_columns`. Totals come first."""
        made = [self._columns(key) for key in self.nodes]
        columns = {name: np.concatenate([each[name] for each in made]) for name in made[0]}
        first, *others = map(self.index_of, self.nodes)
        table = pd.DataFrame({"time": first.append(others), **columns})
        return keyed(self.nodes, self.batch.collection.keys, table, len(first))


def with_scores(made: StatisticalForecast, sums: Mapping[Key, BacktestSums]) -> StatisticalForecast:
    results = dict(made.results)
    for key in (key for key in made.members.keys if key in sums):
        concerns = results[key].concerns
        if (score := sums[key]).is_clearly_worse:
            found = scores(score._asdict(), "median")
            concerns = concerns | {
                WORSE: f"In backtests its median has a WAPE of {found['wape']:.0%}, and the naive "
                f"baseline {found['baseline_wape']:.0%}."
            }
        results[key] = replace(results[key], score=score, concerns=concerns)
    return StatisticalForecast(made.batch, results)


def assemble(
    batch: Batch, base: Mapping[Key, SeriesResult], own: Mapping[Key, SeriesResult] | None = None
) -> StatisticalForecast:
    """`own` are forecasts that the user has shaped. They are not moved, and move no other."""
    results = dict(base) | dict(own or {})
    if all(results[key].failure for key in batch.collection.spans):
        key = next(iter(batch.collection.spans))
        raise DataError(
            f"No series could be forecast. {batch.collection.name(key)}: {results[key].failure}"
        )
    for key, means in _reconciled(batch, base).items():
        results[key] = replace(base[key], distribution=base[key].distribution.recentred(means))
    return StatisticalForecast(batch, as_sold(batch, results) | dict(own or {}))


def _reconciled(batch: Batch, base: Mapping[Key, SeriesResult]) -> dict[Key, np.ndarray]:
    """A total that lacks the forecast of one of its series, or has but one, is only summed."""
    if not batch.is_reconciled:
        return {}
    totals = [
        total
        for total in batch.totals
        if len(members := batch.counted_in(total)) > 1
        and not any(base[key].failure for key in (total, *members))
    ]
    if not totals:
        return {}
    leaves = [key for key in batch.collection.spans if not base[key].failure]
    errors = np.array([base[key].errors for key in (*totals, *leaves)])
    every = [base[key].distribution for key in (*totals, *leaves)]
    means = np.array([each.mean for each in every])
    widths, ranges = np.array(
        [each.at_scores(np.array([1, 3])) - each.at_scores(np.array([-1, -3])) for each in every]
    ).swapaxes(0, 1)
    # Sporadic demand has no width within one standard deviation, though it is far from certain.
    deviations = np.maximum(widths / 2, ranges / 12).mean(axis=1)
    found = mint(means, summing_matrix(totals, leaves), error_covariance(deviations, errors))
    found = np.where(ranges[len(totals) :] > 0, found, means[len(totals) :])  # closed stays closed
    floors = np.array([each.floor for each in every[len(totals) :]])
    return dict(zip(leaves, np.maximum(found, floors[:, None]), strict=True))


def _weighted(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of the rows at each step; the plain one where all weights are zero."""
    return np.average(values, axis=0, weights=np.where(weights.any(axis=0), weights, 1))
