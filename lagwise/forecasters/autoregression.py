"""Direct multi-step regression on smoothed pasts, for long series.

Each step ahead has a regression of its own, so it learns from the series how soon a surprise
fades, and how far to trust the latest season over the usual one.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.distribution import LocationScale, psi_of
from lagwise.core.forecaster import FittedForecaster, Hindcasts
from lagwise.core.memo import remembered
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.errors import TooShortError
from lagwise.evaluation.cross_validation import windows
from lagwise.kernel.smoothing import running_mean

FEWEST, FEWEST_SEASONS = 150, 12
RECENT = 6000  # points
USUAL_WEIGHT = 0.12  # of the latest season in the usual one
SEASON_WEIGHTS = (0.4, 1.0)
KNOTS = np.unique(np.round(1.8 ** np.arange(24))).astype(int)  # steps; those between interpolate
RIDGE = 0.05


class Autoregression:
    name, description = "Autoregression", "A regression on the recent past for each step ahead"

    def fit(self, series: TimeSeries) -> "AutoregressionFit":
        if series.count < max(FEWEST, FEWEST_SEASONS * series.period):
            raise TooShortError("The series is too short for a regression on its past.")
        period = series.period
        values = series.filled[-max(RECENT, FEWEST_SEASONS * period) :].copy()
        longer = [round(x) for _, x in series.frequency.cycles if period < x <= len(values) / 6]
        usual = running_mean(values, USUAL_WEIGHT, period)
        surprise = values - np.r_[values[:period], usual[:-period]]
        spans = min(12 * max(period, 4), len(values) / 8) ** np.linspace(0, 1, 6)
        latest = [running_mean(surprise, 1 / span, 1) for span in spans]
        latest.append(
            running_mean(usual, 1 / spans[-1] / 4, 1) - running_mean(usual, 1 / period, 1)
        )
        seasonal = [
            (period, running_mean(values, weight, period) - usual) for weight in SEASON_WEIGHTS
        ]
        seasonal += [
            (lag, running_mean(surprise, w, lag)) for lag in longer[:1] for w in (0.15, 0.5)
        ]
        return AutoregressionFit(series, values, usual, np.column_stack(latest), seasonal)


@dataclass(frozen=True, eq=False)
class AutoregressionFit(FittedForecaster):
    series: TimeSeries
    values: np.ndarray
    usual: np.ndarray  # the smoothed value of each point's position in the season
    latest: np.ndarray  # what is known at an origin, a row for each
    seasonal: list[tuple[int, np.ndarray]]  # what is known of a position, with its season's length

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        series = self.series
        centre, deviation = (each[0] for each in self._predicted(np.array([len(series)]), horizon))
        index = series.future_index(horizon)
        return LocationScale(
            index, Transform(), centre, deviation, psi_of(deviation), floor=series.floor
        )

    def hindcasts(self, cuts: np.ndarray, horizon: int) -> Hindcasts:
        """With the errors enlarged, as the regressions have been fitted to them."""
        centre, deviation = self._predicted(cuts, horizon)
        actual = windows(self.series.filled, cuts, horizon)
        return Hindcasts(actual - (actual - centre) * self._widening(horizon), deviation)

    def _widening(self, horizon: int) -> np.ndarray:
        """Errors that overlap in time count as fewer."""
        n, k = len(self.values), self.latest.shape[1] + len(self.seasonal)
        return np.sqrt(1 + 2 * k * np.arange(1, horizon + 1) ** 0.7 / n)

    def _predicted(self, cuts: np.ndarray, horizon: int) -> Hindcasts:
        origins = cuts[:, None] - 1 - (len(self.series) - len(self.values))
        steps = np.arange(1, horizon + 1)
        knots = KNOTS[
            : min(KNOTS.searchsorted(horizon) + 1, KNOTS.searchsorted(len(self.values) / 5))
        ]
        fits = np.array([self._regression(int(step)) for step in knots])
        weights = np.column_stack([np.interp(steps, knots, column) for column in fits.T])
        known, split = np.maximum(origins, 0), self.latest.shape[1]
        base, *seasonal = self._at_same_position(known, steps)
        centre = base + self.latest[known[:, 0]] @ weights[:, :split].T
        centre += sum(x * weight for x, weight in zip(seasonal, weights.T[split:-1], strict=True))
        return Hindcasts(
            np.where(origins < 0, np.nan, centre),
            np.ones_like(base) * weights[:, -1] * self._widening(horizon),
        )

    def _at_same_position(self, origins: np.ndarray, steps: np.ndarray | int) -> list[np.ndarray]:
        """The usual value and each seasonal one, when the target's position last came round."""
        known = [(self.series.period, self.usual), *self.seasonal]
        return [values[np.maximum(origins - -steps % lag, 0)] for lag, values in known]

    @remembered(30)
    def _regression(self, step: int) -> np.ndarray:
        """The coefficients with the least absolute error, and then the errors' deviation."""
        n = len(self.values)
        origins = np.arange(min(max(4 * self.series.period, 20), n // 3), n - step)
        origins = origins[~np.isnan(self.series.array[-n:][origins + step])]
        base, *seasonal = self._at_same_position(origins, step)
        features = np.column_stack([self.latest[origins], *seasonal])
        errors = target = self.values[origins + step] - base
        recency, ridge = np.exp((origins - n) / n), RIDGE * np.sqrt(step * 100 / n)
        for _ in range(3):
            typical = np.abs(errors).mean() or 1.0
            weighted = features.T * (recency / np.maximum(np.abs(errors), 0.5 * typical))
            gram = weighted @ features
            beta = np.linalg.solve(
                gram + np.diag(ridge * gram.diagonal() + 1e-300), weighted @ target
            )
            errors = target - features @ beta
        return np.append(beta, np.abs(errors) @ recency / recency.sum() * np.sqrt(np.pi / 2))
