"""A short series borrows the seasons and holidays that its longer siblings show."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import Sampled
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.recommended import Recommended
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.hurdle import is_intermittent

PATHS = 2_000
ROUGHEST = 10  # times the median sibling's mean squared step, up to which one counts in full
BENEFIT_OF_DOUBT = 3.0  # a ratio may be rougher than its series by this, over its number of values


@dataclass(frozen=True, eq=False)
class Borrowing:
    """Forecasts the series' ratio to its siblings, and multiplies by their forecast.

    The siblings are cut off where the series ends, so a backtest of it is honest.
    """

    recommended: Recommended
    siblings: pd.Series  # their mean, each in units of its own level
    name: str = "Borrowed season"

    def fit(self, series: TimeSeries) -> FittedForecaster:
        reference = self.siblings.loc[: series.index[-1]]
        beside = reference.reindex(series.index)
        ratio = series.values / beside.where(beside > 0)
        ratio.iloc[: launch(series.array)] = np.nan
        if is_intermittent(series) or not _follows(series.values[ratio.notna()], ratio.dropna()):
            return self.recommended.fit(series)
        assumptions = self.recommended.assumptions
        has_year = ratio.count() > series.year
        # Before then, the ratio can show only a week or a day of its own.
        period = series.period if has_year or series.period < series.year / 2 else 1
        share = replace(self.recommended, assumptions=replace(assumptions, place=False)).fit(
            replace(series, values=ratio, chosen_period=period)
        )
        shared = Recommended(Assumptions(assumptions.place, assumptions.shocks))
        siblings = shared.fit(TimeSeries(reference, series.frequency, series.chosen_period))
        return BorrowedFit(
            series, share, siblings, self.recommended.fit(series) if has_year else None
        )


@dataclass(frozen=True, eq=False)
class BorrowedFit(FittedForecaster):
    series: TimeSeries
    share: FittedForecaster
    siblings: FittedForecaster
    alone: FittedForecaster | None  # of a series that has been through a year; it counts for half

    @property
    def method(self) -> str:
        return Borrowing.name

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Sampled:
        share, siblings = self.share.forecast(horizon, future), self.siblings.forecast(horizon)
        order = np.random.default_rng(0).permutation(PATHS)  # or both would err alike
        # The ratio may dip below zero, as cutting each dip off would inflate the mean.
        paths = share.paths(PATHS) * siblings.paths(PATHS)[order].clip(0)
        if self.alone:
            alone = self.alone.forecast(horizon, future).paths(PATHS)
            ranks = paths.argsort(axis=0).argsort(axis=0)  # so that the quantiles are averaged
            paths = (paths + np.take_along_axis(np.sort(alone, axis=0), ranks, axis=0)) / 2
        return Sampled(share.index, paths, floor=0.0)


def launch(values: np.ndarray) -> int:
    """The position of the first value after any zeros that only fill the time before it."""
    if values[0] > 0 or not np.nansum(values):
        return 0
    return int((values > 0).argmax())


def _follows(values: pd.Series, ratio: pd.Series) -> bool:
    """Whether dividing by the siblings calms the series, as far as its few values can tell."""
    if len(ratio) < 3 or values.min() < 0 or not values.any():
        return False
    own, relative = (each.diff().abs().mean() / each.mean() for each in (values, ratio))
    return bool(relative < own * (1 + BENEFIT_OF_DOUBT / len(ratio)))


def sibling_mean(
    siblings: Iterable[tuple[int, np.ndarray]], length: int, recent: int
) -> np.ndarray:
    """Of series given by their start and values, each over the mean of its `recent` values.

    Those that are far rougher than most count for less, so that one's spike is not everyone's.
    """
    scaled = []
    for start, values in siblings:
        seen = values[~np.isnan(values)]
        if len(seen) > 1 and (level := seen[-recent:].mean()) > 0 and seen.min() >= 0:
            scaled.append((start, values, level, np.mean((np.diff(seen) / level) ** 2)))
    sums, weights = np.zeros((2, length))
    usual = ROUGHEST * np.median([each[-1] for each in scaled] or [0])
    for start, values, level, roughness in scaled:
        weight = (usual / roughness) ** 2 if roughness > usual > 0 else 1.0
        sums[start : start + len(values)] += weight * np.nan_to_num(values) / level
        weights[start : start + len(values)] += weight * ~np.isnan(values)
    return np.divide(sums, weights, out=np.full(length, np.nan), where=weights > 0)
