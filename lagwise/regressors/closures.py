"""Zeros that mean "closed": by the timetable, on certain dates, or for once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.times import extended, local_days
from lagwise.core.timeseries import TimeSeries
from lagwise.regressors.holiday_dates import Holidays
from lagwise.regressors.screening import month_and_day

SIGHTINGS = 4  # separate closures in a row, after which a time that was open counts as closed
CLEAR_OF_ZERO = 10  # a count with this median is not zero by chance


class Closures(NamedTuple):
    past: np.ndarray  # for each point, whether its zero is a closure
    unplanned: np.ndarray  # those that no timetable or date accounts for
    ahead: np.ndarray  # for each step


def closed_points(series: TimeSeries) -> np.ndarray:
    """Zeros at times whose other values lie well clear of zero, or that are always zero."""
    values = series.array
    if series.floor < 0 or not (values == 0).any():
        return np.zeros(len(values), bool)
    position = _positions(series, series.index)
    groups = pd.Series(np.where(values > 0, values, np.nan)).groupby(position)
    middle, low = (groups.transform("quantile", share).to_numpy() for share in (0.5, 0.1))
    is_clear = low > 0.2 * middle
    if np.all(values[values > 0] % 1 == 0):
        is_clear &= middle >= CLEAR_OF_ZERO
    # In slow sales a position may be zero time after time by chance, unless the others never are.
    always = _always_closed(position, values == 0, values > 0, 2)
    return (values == 0) & (is_clear | always & (np.mean(values[~always] == 0) < 0.25))


def closures(series: TimeSeries, holidays: Holidays | None, horizon: int) -> Closures:
    past, n = closed_points(series), len(series)
    if series.floor < 0 or not (past.any() or series.values.hasnans):
        return Closures(past, past, np.zeros(horizon, bool))
    index = extended(series.index, after=horizon)
    is_open = ~past & ~np.isnan(series.array)
    position = _positions(series, index)
    planned = _always_closed(position, past, is_open, 2 if series.frequency.days > 2 else 3)
    # A time of the week that never has a value is closed as well.
    if n >= 3 * position.max():
        planned |= np.bincount(position[:n], is_open, position.max() + 1)[position] == 0
    for key, fewest in _date_keys(index, series, holidays):
        planned |= _always_closed(key, past & ~planned[:n], is_open, fewest) & (key >= 0)
    return Closures(past, past & ~planned[:n], planned[n:])


def _positions(series: TimeSeries, index: pd.Index) -> np.ndarray:
    """In the week, on the local clock, for data finer than daily; otherwise in the season."""
    days = series.frequency.days
    if isinstance(index, pd.DatetimeIndex) and 1 / 300 < days < 1:
        weekday = index.day_of_week.to_numpy() if len(series) * days >= 21 else 0
        minutes = (weekday * 24 + index.hour.to_numpy()) * 60 + index.minute.to_numpy()
        return (minutes / 1440 / days + 1e-6).astype(int)
    return np.arange(len(index)) % series.period


def _date_keys(
    index: pd.Index, series: TimeSeries, holidays: Holidays | None
) -> Iterator[tuple[np.ndarray, int]]:
    """Ways to name a day, -1 where it has no such name, and the closed points that make a rule."""
    if not isinstance(index, pd.DatetimeIndex) or not 0 < series.frequency.days < 2:
        return
    days, per_day = local_days(index), max(round(1 / series.frequency.days), 1)
    yield month_and_day(days), per_day + 1
    if holidays:
        yield np.where(np.isin(days, holidays.days_off), 0, -1), 2 * per_day + 1
        names = np.full(len(days), -1)
        for number, dates in enumerate(holidays.named.values()):
            names[np.isin(days, dates)] = number
        yield names, 1


def _always_closed(
    key: np.ndarray, closed: np.ndarray, is_open: np.ndarray, fewest: int
) -> np.ndarray:
    """Whether each point's key was never open and closed `fewest` times, or has closed of late."""
    key, seen = key - key.min(), np.flatnonzero(closed | is_open)
    last_open = np.full(key.max() + 1, -1)
    np.maximum.at(last_open, key[: len(is_open)][is_open], np.flatnonzero(is_open))
    since = seen[closed[seen] & (seen > last_open[key[seen]])]
    # A run of zeros at the end is a closure of its own, which says nothing of the timetable.
    since = since[since < last_open.max()]
    counts = np.bincount(key[since], minlength=len(last_open))
    spells = np.unique(np.column_stack([key[since], np.cumsum(is_open)[since]]), axis=0)
    apart = np.bincount(spells[:, 0], minlength=len(last_open))
    return np.where(last_open < 0, counts >= fewest, apart >= SIGHTINGS)[key]
