"""Forecasts made from past origins, set against what then happened."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import Forecaster
from lagwise.core.point import Point
from lagwise.core.series import check_horizon
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError, SpecError
from lagwise.evaluation.cross_validation import rolling_forecasts
from lagwise.evaluation.metrics import Accuracy, accuracy, is_covered, mase_scale

_BANDS = [f"{side}_{level}" for level in LEVELS for side in ("lower", "upper")]
_COLUMNS = ["origin", "step", "time", "actual", "forecast", *_BANDS, "mean"]


@dataclass(frozen=True, eq=False)
class Backtest:
    points: pd.DataFrame  # a row for each forecast of an observed value
    scale: float  # of MASE
    failures: tuple[str, ...] = ()  # a message for each origin that gave no forecast

    @cached_property
    def accuracy(self) -> Accuracy:
        return accuracy(self.points["actual"], self.points["forecast"], self.scale)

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
        return {level: float(is_covered(self.points, level).mean()) for level in LEVELS}

    @property
    def n_origins(self) -> int:
        return int(self.points["origin"].nunique())

    def of_point(self, point: Point) -> "Backtest":
        """`forecast` is the median until the mean is asked for."""
        if point == "median":
            return self
        return replace(self, points=self.points.assign(forecast=self.points["mean"]))

    def shared_with(self, *others: "Backtest") -> "Backtest":
        """Only the origins that the others have too, so that errors compare.

        One that failed everywhere has no errors to compare, and takes nothing away.
        """
        points = self.points
        for other in others:
            if other.n_origins:
                points = points[points["origin"].isin(other.points["origin"])]
        return replace(self, points=points)


def backtest(
    forecaster: Forecaster,
    series: TimeSeries,
    origins: Iterable[int],
    horizon: int,
    levels: Iterable[float] = LEVELS,
) -> Backtest:
    """An origin at which the forecaster refuses is left out, and listed in `failures`.

    The column `origin` is the time of the last point that the forecaster sees.
    """
    horizon = check_horizon(horizon)
    cuts = sorted(origins)
    if cuts and not 0 < cuts[0] <= cuts[-1] < len(series):
        raise SpecError(f"The origins are {cuts}. Use positions from 1 to {len(series) - 1:,}.")
    tables = []
    failures = []
    for cut, made in rolling_forecasts(forecaster, series, cuts, horizon):
        if isinstance(made, LagwiseError):
            failures.append(str(made))
            continue
        actual = series.values.iloc[cut : cut + horizon]
        steps = np.arange(1, len(actual) + 1)
        known = {"origin": series.index[cut - 1], "step": steps, "time": actual.index}
        tables.append(
            pd.DataFrame(
                known | {"actual": actual.to_numpy()} | made.columns(levels) | {"mean": made.mean}
            )
        )
    points = pd.concat(tables) if tables else pd.DataFrame(columns=_COLUMNS, dtype=float)
    points = points.dropna(subset="actual").reset_index(drop=True)
    return Backtest(points, mase_scale(series.array, series.period), tuple(failures))
