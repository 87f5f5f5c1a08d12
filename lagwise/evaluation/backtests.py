"""Forecasts made from past origins, set against what then happened."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.core.series import check_horizon
from lagwise.errors import LagwiseError, SpecError
from lagwise.evaluation.bands import FEWEST_TO_LEARN_FROM
from lagwise.evaluation.measures import Accuracy, accuracy

Forecaster = Callable[
    [pd.Series, int], ForecastDistribution
]  # given only the past, and a number of steps

USUAL_ORIGINS = 8
_BANDS = [f"{side}_{level}" for level in LEVELS for side in ("lower", "upper")]
_COLUMNS = ["origin", "step", "time", "actual", "forecast", *_BANDS]


@dataclass(frozen=True, eq=False)
class Backtest:
    points: pd.DataFrame  # a row for each forecast of an observed value
    training: pd.Series  # what precedes the first origin, which scales MASE
    period: int
    failures: tuple[str, ...] = ()  # a message for each origin that gave no forecast

    @cached_property
    def accuracy(self) -> Accuracy:
        return accuracy(self.points["actual"], self.points["forecast"], self.training, self.period)

    @property
    def absolute_errors(self) -> pd.Series:
        return (self.points["actual"] - self.points["forecast"]).abs()

    @cached_property
    def by_step(self) -> pd.Series:
        """The mean absolute error at each number of steps ahead."""
        return self.absolute_errors.groupby(self.points["step"]).mean().rename("mae")

    @cached_property
    def coverage(self) -> dict[int, float]:
        """The share of actual values inside each band."""
        points = self.points
        return {
            level: float(
                points["actual"].between(points[f"lower_{level}"], points[f"upper_{level}"]).mean()
            )
            for level in LEVELS
        }

    @property
    def n_origins(self) -> int:
        return int(self.points["origin"].nunique())

    def shared_with(self, *others: "Backtest") -> "Backtest":
        """Only the origins that the others have too, so that errors compare.

        One that failed everywhere has no errors to compare, and takes nothing away.
        """
        points = self.points
        for other in others:
            if other.n_origins:
                points = points[points["origin"].isin(other.points["origin"])]
        return Backtest(points, self.training, self.period, self.failures)


def choose_origins(
    series: pd.Series, horizon: int, period: int, count: int | None = None
) -> tuple[int, ...]:
    """How many points each past forecast may see; none if the series is too short.

    Every origin has half of the observations behind it, and two seasons where there are more.
    The last leaves a whole horizon to score if there is room, and fewer steps otherwise.
    """
    horizon, count = check_horizon(horizon), USUAL_ORIGINS if count is None else count
    if count < 1:
        raise SpecError(f"The backtest is to have {count} origins. Use 1 or more.")
    seen = np.flatnonzero(series.notna().to_numpy())
    needed = max(FEWEST_TO_LEARN_FROM, len(seen) // 2)
    if len(seen) > 2 * period + 4:
        needed = max(needed, 2 * period + 4)
    elif len(seen) > period + FEWEST_TO_LEARN_FROM:
        needed = max(needed, period + FEWEST_TO_LEARN_FROM)
    if len(seen) <= needed:
        return ()
    first, end = int(seen[needed - 1]) + 1, int(seen[-1]) + 1
    last = min(max(end - horizon, first + count - 1), end - 1)
    stride = max(min((last - first) // max(count - 1, 1), max(horizon, period // count)), 1)
    # Otherwise the origins fall on the same few points of the season.
    while math.gcd(stride, period) > 1:
        stride -= 1
    return tuple(sorted(range(last, first - 1, -stride)[:count]))


def backtest(
    series: pd.Series, forecaster: Forecaster, origins: Iterable[int], horizon: int, period: int
) -> Backtest:
    """An origin at which the forecaster refuses is left out, and listed in `failures`."""
    horizon, cuts = check_horizon(horizon), sorted(origins)
    if cuts and not 0 < cuts[0] <= cuts[-1] < len(series):
        raise SpecError(f"The origins are {cuts}. Use positions from 1 to {len(series) - 1:,}.")
    tables, failures = [], []
    for cut in cuts:
        try:
            tables.append(_points_from(series, forecaster, cut, horizon))
        except LagwiseError as error:
            failures.append(str(error))
    points = pd.concat(tables) if tables else pd.DataFrame(columns=_COLUMNS, dtype=float)
    points = points.dropna(subset="actual").reset_index(drop=True)
    return Backtest(points, series.iloc[: min(cuts, default=0)], period, tuple(failures))


def _points_from(series: pd.Series, forecaster: Forecaster, cut: int, horizon: int) -> pd.DataFrame:
    """`origin` is the time of the last point that the forecaster sees."""
    actual = series.iloc[cut : cut + horizon]
    table = forecaster(series.iloc[:cut], len(actual)).table()
    return pd.DataFrame(
        {
            "origin": series.index[cut - 1],
            "step": np.arange(1, len(actual) + 1),
            "time": actual.index,
            "actual": actual.to_numpy(),
            **dict(zip(table.columns, table.to_numpy().T, strict=True)),
        }
    )
