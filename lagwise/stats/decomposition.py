"""A series taken apart into trend, seasons and remainder, and laid out season over season."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from statsmodels.tsa.seasonal import seasonal_decompose

from lagwise.core.frequency import Frequency
from lagwise.core.series import fill_gaps
from lagwise.core.wording import number, stamp
from lagwise.errors import DataError, TooShortError
from lagwise.stats.seasonal_pattern import moving_average
from lagwise.stats.seasonality import stl, strength

Method = Literal["additive", "multiplicative", "stl"]
SEASONS_DRAWN = 15


@dataclass(frozen=True)
class Components:
    table: pd.DataFrame
    reading: str


def decompose(series: pd.Series, periods: Sequence[int], method: Method) -> Components:
    """The classical methods take the first season only; STL takes each in turn (MSTL)."""
    fitting = sorted({period for period in periods if 1 < period <= len(series) // 2})
    _require_two_seasons(series, min(fitting or periods or [1]))
    values = fill_gaps(series.to_numpy(), fitting[0])
    if method == "stl":
        trend, seasons, remainder = _mstl(values, fitting)
    else:
        if method == "multiplicative" and values.min() <= 0:
            raise DataError(
                "A multiplicative decomposition needs values above zero. Choose additive or STL."
            )
        found = seasonal_decompose(values, method, period=fitting[0])
        trend = found.trend
        seasons = {fitting[0]: found.seasonal}
        remainder = found.resid
    names = {period: f"Season {period}" if len(seasons) > 1 else "Season" for period in seasons}
    columns = {"Trend": trend} | {names[period]: season for period, season in seasons.items()}
    table = pd.DataFrame(columns | {"Remainder": np.where(series.isna(), np.nan, remainder)})
    reading = " ".join(_reading(names[p], seasons[p], remainder, method) for p in seasons)
    filled = " Gaps were filled for this chart only." if series.hasnans else ""
    return Components(table.set_axis(series.index), reading + filled)


def _require_two_seasons(series: pd.Series, period: int) -> None:
    if period < 2:
        raise DataError("There is no season to show. Set a season length if the series has one.")
    if series.min() == series.max():
        raise DataError("The series is constant, so it has no season. Choose another column.")
    if len(series) < 2 * period:
        raise TooShortError(
            f"This needs two full seasons ({2 * period:,} points) and there are {len(series):,}. "
            "Load a longer series, or set a shorter season."
        )


def _mstl(
    values: np.ndarray, periods: list[int]
) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray]:
    """statsmodels' MSTL has one setting for all seasons, and takes minutes on a year of hours."""
    seasons = {period: np.zeros(len(values)) for period in periods}
    rest = values
    for period in periods * min(len(periods), 2):
        found = stl(rest + seasons[period], period)
        rest = found.trend + found.resid
        seasons[period] = found.seasonal
    return found.trend, seasons, found.resid


def _reading(name: str, season: np.ndarray, remainder: np.ndarray, method: Method) -> str:
    swing = f"from {number(season.min(), 3)} to +{number(season.max(), 3)}"
    if method == "multiplicative":
        swing = f"from {season.min() - 1:+.0%} to {season.max() - 1:+.0%}"
    subject = "The season" if name == "Season" else name
    share = strength(season, remainder)
    return f"{subject} swings {swing} and explains {share:.0%} of what the trend leaves."


def seasons_overlaid(series: pd.Series, period: int, frequency: Frequency) -> Components:
    """A column for each of the latest seasons, a row for each position in the season."""
    _require_two_seasons(series, period)
    labels, first = _positions(series.index, period, frequency)
    seasons, positions = np.divmod(np.arange(len(series)) + first, period)
    starts = series.index[np.unique(seasons, return_index=True)[1]]
    is_year = isinstance(starts, pd.DatetimeIndex) and abs(period * frequency.days - 365.25) < 1
    names = [stamp(start, "yearly" if is_year else "") for start in starts]
    table = series.set_axis([positions, seasons]).unstack().set_axis(labels).set_axis(names, axis=1)
    # Without the trend, which would make the season's last position its highest.
    detrended = series - moving_average(fill_gaps(series.to_numpy(), period), period)
    profile = detrended.groupby(positions).mean()
    high = labels[profile.idxmax()]
    low = labels[profile.idxmin()]
    reading = f"Without the trend, the high point is {high} and the low point {low}."
    if len(names) > SEASONS_DRAWN:
        reading += f" The last {SEASONS_DRAWN} of {len(names):,} seasons are drawn."
    return Components(table.iloc[:, -SEASONS_DRAWN:], reading)


def _positions(index: pd.Index, period: int, frequency: Frequency) -> tuple[list[str], int]:
    """Their names, and the position of the first point."""
    if isinstance(index, pd.DatetimeIndex) and period == frequency.period:
        start = index[0]
        if frequency.name == "monthly":
            return list(calendar.month_abbr)[1:], start.month - 1
        if frequency.name == "quarterly":
            return ["Q1", "Q2", "Q3", "Q4"], start.quarter - 1
        if frequency.name in ("daily", "business-daily"):
            return list(calendar.day_abbr)[:period], start.weekday() % period
        if frequency.name == "weekly":
            return [f"week {week}" for week in range(1, 53)], (start.week - 1) % period
        if abs(period * frequency.days - 1) < 1e-6:
            times = [f"{time:%H:%M}" for time in index[:period]]
            return sorted(times), sorted(times).index(times[0])
    return [f"position {position}" for position in range(1, period + 1)], 0
