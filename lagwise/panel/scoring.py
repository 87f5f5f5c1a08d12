"""A series' backtest, as sums that add up over the series of any group."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lagwise.core.forecaster import Forecaster
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError
from lagwise.evaluation.cross_validation import choose_origins, rolling_forecasts
from lagwise.forecasters.naive import Naive, SeasonalNaive
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.regressors.seasons import with_season

# The absolute value of a normal error varies by this share of its mean: √(π/2 − 1).
ERROR_VARIATION = math.sqrt(math.pi / 2 - 1)
EVIDENCE = 2.0  # standard errors


class BacktestSums(NamedTuple):
    """Over all forecasts of observed values. All are zero without a backtest."""

    origins: float = 0
    values: float = 0
    volume: float = 0.0  # Σ|actual|
    error: float = 0.0  # Σ|mean − actual|
    excess: float = 0.0  # Σ(mean − actual)
    median_error: float = 0.0  # Σ|median − actual|
    baseline_error: float = 0.0  # the same for seasonal naive, or for naive without a season

    @classmethod
    def pooled(cls, members: Iterable["BacktestSums"]) -> "BacktestSums":
        return cls(*map(sum, zip(*members, strict=True)))

    @property
    def wape(self) -> float:
        return _ratio(self.error, self.volume)

    @property
    def bias(self) -> float:
        return _ratio(self.excess, self.volume)

    @property
    def baseline_wape(self) -> float:
        return _ratio(self.baseline_error, self.volume)

    @property
    def gain(self) -> float:
        """The share of the baseline's absolute error that the median saves."""
        return 1 - _ratio(self.median_error, self.baseline_error)

    @property
    def is_clearly_worse(self) -> bool:
        """Whether the log of the ratio to the baseline's error is beyond what luck would give.

        The errors of one forecast go together, so that h of them count as √h.
        """
        if self.origins < FEWEST_ORIGINS or not self.baseline_error:
            return False
        standard_error = ERROR_VARIATION / (self.origins * self.values) ** 0.25
        return self.median_error > self.baseline_error * math.exp(EVIDENCE * standard_error)

    @property
    def sentence(self) -> str:
        if math.isnan(self.wape):
            return ""
        lean = f"{abs(self.bias):.1%} too {'high' if self.bias > 0 else 'low'}"
        return (
            f"Its backtests missed by {self.wape:.1%} and ran "
            f"{lean}. The baseline, which repeats the past, missed by {self.baseline_wape:.1%}."
        )


def backtest_sums(
    forecaster: Forecaster,
    series: TimeSeries,
    horizon: int,
    origins: int,
    cuts: tuple[int, ...] | None = None,
) -> BacktestSums:
    """Nothing is scored if there is room for too few origins to say anything."""
    seasonal = with_season(series)
    cuts = choose_origins(seasonal, horizon, origins) if cuts is None else cuts
    rival = SeasonalNaive() if cuts and 1 < seasonal.period < cuts[0] else Naive()
    baselines, found = dict(rolling_forecasts(rival, seasonal, cuts, horizon)), []
    for cut, made in rolling_forecasts(forecaster, series, cuts, horizon):
        baseline, actual = baselines[cut], series.array[cut : cut + horizon]
        seen = ~np.isnan(actual)
        if isinstance(made, LagwiseError) or isinstance(baseline, LagwiseError) or not seen.any():
            continue
        misses = (np.array([made.mean, made.median, baseline.median]) - actual)[:, seen]
        error, median_error, baseline_error = np.abs(misses).sum(axis=1).tolist()
        found.append(
            BacktestSums(
                origins=1,
                values=int(seen.sum()),
                volume=float(np.abs(actual[seen]).sum()),
                error=error,
                excess=float(misses[0].sum()),
                median_error=median_error,
                baseline_error=baseline_error,
            )
        )
    return BacktestSums.pooled(found if len(found) >= min(origins, FEWEST_ORIGINS) else ())


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
