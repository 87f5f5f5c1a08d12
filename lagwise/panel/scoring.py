"""A series' backtest, as sums that add up over the series of any group."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lagwise.core.point import Point
from lagwise.evaluation.metrics import ratio, volume_weighted
from lagwise.forecasters.naive import latest_season
from lagwise.forecasters.verdicts import FEWEST_ORIGINS

# The absolute value of a normal error varies by this share of its mean: √(π/2 − 1).
ERROR_VARIATION = math.sqrt(math.pi / 2 - 1)
EVIDENCE = 2.0  # standard errors


class BacktestSums(NamedTuple):
    """Over all forecasts of observed values. All are zero without a backtest."""

    origins: float = 0
    values: float = 0
    volume: float = 0.0  # Σ|actual|
    mean_error: float = 0.0  # Σ|mean − actual|
    mean_excess: float = 0.0  # Σ(mean − actual)
    median_error: float = 0.0
    baseline_error: float = 0.0  # of seasonal naive, or of naive without a season
    median_excess: float = 0.0

    @classmethod
    def of(
        cls, past: np.ndarray, period: int, actual: np.ndarray, mean: np.ndarray, median: np.ndarray
    ) -> "BacktestSums":
        """Of the forecast from one origin, which had seen `past`."""
        seen = ~np.isnan(actual)
        if not seen.any() or np.isnan(past).all():
            return cls()
        lag = period if period < len(past) else 1
        baseline = np.resize(latest_season(past, lag), len(actual))
        misses = (np.array([mean, median, baseline]) - actual)[:, seen]
        errors = np.abs(misses).sum(axis=1).tolist()
        excesses = misses.sum(axis=1).tolist()
        return cls(
            origins=1,
            values=int(seen.sum()),
            volume=float(np.abs(actual[seen]).sum()),
            mean_error=errors[0],
            mean_excess=excesses[0],
            median_error=errors[1],
            median_excess=excesses[1],
            baseline_error=errors[2],
        )

    @classmethod
    def pooled(cls, members: Iterable["BacktestSums"], wanted: int) -> "BacktestSums":
        """Nothing, if too few of the `wanted` origins gave a forecast to say anything."""
        sums = cls(*map(sum, zip(*members, strict=True)))
        return sums if sums.origins >= min(wanted, FEWEST_ORIGINS) else cls()

    @property
    def is_clearly_worse(self) -> bool:
        """Whether the log of the ratio to the baseline's error is beyond what luck would give.

        The median is compared, as it is the best point by absolute error. The errors of one
        forecast go together, so that h of them count as √h.
        """
        if self.origins < FEWEST_ORIGINS or not self.baseline_error:
            return False
        standard_error = ERROR_VARIATION / (self.origins * self.values) ** 0.25
        return self.median_error > self.baseline_error * math.exp(EVIDENCE * standard_error)


def scores(sums: Any, point: Point) -> dict[str, Any]:
    """Of the point forecast and the baseline. `sums` has the fields of `BacktestSums` by name."""
    error = sums[f"{point}_error"]
    baseline = sums["baseline_error"]
    return volume_weighted(error, sums[f"{point}_excess"], sums["volume"]) | {
        "baseline_wape": volume_weighted(baseline, 0, sums["volume"])["wape"],
        "mae": ratio(error, sums["values"]),
        "baseline_mae": ratio(baseline, sums["values"]),
        "error_saved": 1 - ratio(error, baseline),
    }
