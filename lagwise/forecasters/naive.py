"""The baselines that repeat the past. Their prediction intervals are the textbook ones."""

from functools import partial

import numpy as np
import pandas as pd

from lagwise.core.timeseries import TimeSeries
from lagwise.errors import TooShortError
from lagwise.forecasters.innovations import InnovationsFit, require_observations


class Naive:
    name, description = "Naive", "The last value"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        return _repeated(series, 1)


class SeasonalNaive:
    name, description = "Seasonal naive", "The last season"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        if series.period == 1 or len(series) <= series.period:
            raise TooShortError("There is no whole season to repeat. Load a longer series.")
        return _repeated(series, series.period)


class WeeklyNaive:
    """For data finer than daily, whose season is the day: yesterday may have been a Sunday."""

    name, description = "Weekly naive", "The same time last week"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        days = series.frequency.days
        if not 0 < days < 1 or not series.period < round(7 / days) < len(series):
            raise TooShortError(
                "Repeating last week takes over a week of data finer than daily, with a season "
                "shorter than a week. Use the seasonal naive forecast."
            )
        return _repeated(series, round(7 / days))


class Drift:
    name, description = "Drift", "The line through the first and the last value"

    def fit(self, series: TimeSeries) -> InnovationsFit:
        require_observations(series)
        values, seen = series.array, np.flatnonzero(~np.isnan(series.array))
        slope = (values[seen[-1]] - values[seen[0]]) / (seen[-1] - seen[0])
        start = values[seen[-1]] + slope * (len(values) - seen[-1])
        innovations = np.diff(values, prepend=np.nan) - slope
        return InnovationsFit(series, innovations, partial(_line, start, slope), np.ones)


def latest_season(values: np.ndarray, lag: int) -> np.ndarray:
    """The latest observation at each position of the season."""
    if not np.isnan(values[-lag:]).any():
        return values[-lag:]
    seasons = pd.DataFrame(np.r_[np.full(-len(values) % lag, np.nan), values].reshape(-1, lag))
    return seasons.ffill().iloc[-1].fillna(values[~np.isnan(values)][-1]).to_numpy()


def _repeated(series: TimeSeries, lag: int) -> InnovationsFit:
    require_observations(series)
    values, latest = series.array, latest_season(series.array, lag)
    innovations = np.r_[np.full(lag, np.nan), values[lag:] - values[:-lag]]
    psi = partial(np.resize, np.r_[1.0, np.zeros(lag - 1)])
    return InnovationsFit(series, innovations, partial(np.resize, latest), psi)


def _line(start: float, slope: float, steps: int) -> np.ndarray:
    return start + slope * np.arange(steps)
