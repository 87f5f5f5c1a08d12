"""Putting a user's own pandas Series on its calendar."""

from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd

from lagwise.core.calendars import Calendar, Ints, find_calendar
from lagwise.core.frequency import UNDATED, Frequency, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.errors import DataError, LimitError

_IRREGULAR_OFFSETS = (
    pd.offsets.CustomBusinessDay,
    pd.offsets.BusinessHour,
    pd.offsets.BusinessMonthBegin,
)
_REMEDY = "Resample the series to a regular frequency, or pass its values without dates."


def on_calendar(series: pd.Series) -> tuple[pd.Series, Frequency]:
    """The series in order on its regular calendar, with NaN at gaps, and its frequency.

    An index that holds no dates counts as evenly spaced.
    """
    if isinstance(series.index, pd.PeriodIndex):
        series = series.set_axis(series.index.to_timestamp())
    index = series.index
    if not isinstance(index, pd.DatetimeIndex) or index.empty:
        return series, frequency_named(series.attrs.get("frequency", UNDATED.name))
    if index.freq is not None and (frequency := _frequency_of(index.freq, index[0].month)):
        return series, frequency
    if index.hasnans:
        raise DataError("The series has a missing date (NaT). Drop or correct that row.")
    if index.has_duplicates:
        raise DataError(
            f"The date {index[index.duplicated()][0]} occurs more than once in the series. "
            "Keep one value per date, for example with series.groupby(level=0).mean()."
        )
    return (series, UNDATED) if len(index) == 1 else _spread_out(series.sort_index())


@lru_cache(maxsize=64)
def _frequency_of(offset: pd.DateOffset, first_month: int) -> Frequency | None:
    """The frequency of an index that is already stamped as it should be."""
    index = pd.date_range(pd.Timestamp(2001, first_month, 1), periods=12, freq=offset, unit="us")
    calendar = find_calendar(index.asi8) if offset.n > 0 else None
    if calendar is None:
        return None
    expected = calendar.index(calendar.slots(index.asi8)[0], len(index))
    # A sample of dates cannot rule out holidays or opening hours further on.
    is_plain = not isinstance(offset, _IRREGULAR_OFFSETS)
    return calendar.frequency if is_plain and index.equals(expected) else None


def _spread_out(series: pd.Series) -> tuple[pd.Series, Frequency]:
    index = series.index.as_unit("us")
    times = index.tz_localize(None).asi8
    calendar = find_calendar(times)
    by_instant = index.tz is not None and (calendar is None or calendar.within_day)
    if by_instant:
        times = index.asi8
        calendar = find_calendar(times)
    if calendar is None:
        raise DataError(f"The dates of the series are not evenly spaced. {_REMEDY}")
    slots = _one_slot_each(calendar, times, index)
    span = int(slots[0]), int(slots[-1] - slots[0]) + 1
    regular = calendar.index(*span)
    if by_instant:
        start = regular[0].tz_localize("UTC").tz_convert(index.tz)
        regular = pd.date_range(start, periods=len(regular), freq=regular.freq, unit="us")
    elif index.tz is not None:
        with suppress(ValueError):  # Where a clock change skips midnight, the dates stay naive.
            regular = calendar.index(*span, index.tz)
    spread = series.set_axis(slots).reindex(range(slots[0], slots[-1] + 1))
    return spread.set_axis(regular.rename(index.name)), calendar.frequency


def _one_slot_each(calendar: Calendar, times: Ints, index: pd.DatetimeIndex) -> Ints:
    slots, belongs = calendar.place(times)
    if belongs.all():
        belongs = np.r_[True, np.diff(slots) > 0]
    name = calendar.frequency.name
    if not belongs.all():
        raise DataError(
            f"The series is {name}, but {index[~belongs][0]} is off that calendar. "
            f"Drop or correct it. Otherwise: {_REMEDY}"
        )
    if slots[-1] - slots[0] >= MAX_POINTS:
        raise LimitError(
            f"A {name} calendar from {index[0]} to {index[-1]} has more than {MAX_POINTS:,} "
            "points. Check the first and last date, or use a shorter stretch."
        )
    return slots
