"""Putting a user's own pandas Series on its calendar."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lagwise.core.calendars import Ints, Timeline, fill_ratio, find_calendar
from lagwise.core.frequency import UNDATED, Frequency, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.zones import midnight_zone
from lagwise.errors import DataError, LimitError

_IRREGULAR_OFFSETS = (
    pd.offsets.CustomBusinessDay,
    pd.offsets.BusinessHour,
    pd.offsets.BusinessMonthBegin,
)
_EARLIEST_YEAR = 1600
_REMEDY = "Resample the series to a regular frequency, or pass its values without dates."


def on_calendar(series: pd.Series) -> tuple[pd.Series, Frequency]:
    """The series in order on its regular calendar, with NaN at gaps, and its frequency.

    Years stay numbers. An index that holds no times counts as evenly spaced.
    """
    index = as_times(series.index)
    series = series if index is series.index else series.set_axis(index)
    if not isinstance(index, pd.DatetimeIndex) or index.empty:
        return _oldest_first(series), frequency_named(series.attrs.get("frequency", UNDATED.name))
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


def as_times(index: pd.Index) -> pd.Index:
    """A DatetimeIndex if the labels are periods, dates or dates written out; else the index."""
    if isinstance(index, pd.DatetimeIndex):  # Nanoseconds end in the year 2262.
        index = index.as_unit("us") if index.unit == "ns" else index
        is_utc = str(index.tz) == "UTC" and not index.hasnans
        zone = midnight_zone(index.as_unit("us").asi8) if is_utc else None
        return index.tz_convert(zone) if zone else index
    kind = index.inferred_type
    if kind == "period":
        return as_times(pd.PeriodIndex(index).to_timestamp())
    if kind in ("date", "datetime", "datetime64"):
        has_offsets = len({getattr(label, "tzinfo", None) for label in index}) > 1
        return as_times(pd.to_datetime(index, utc=has_offsets))
    if kind == "categorical":
        return as_times(pd.Index(index.tolist(), name=index.name))
    is_compact = kind == "integer" and len(index) > 0 and index.min() > 160_000  # as in 202403
    if is_compact or (kind == "string" and index.str.contains(r"\d{4}").all()):
        return max(_parsed(index.astype(str)), key=_regularity, default=index)
    return index


def extended_dates(index: pd.DatetimeIndex, before: int, after: int) -> pd.DatetimeIndex:
    """A regular index with more points at either end. A midnight that clocks skip is 01:00."""
    # Days and longer steps follow the wall clock, whose midnight may be skipped or repeated.
    by_wall_clock = index.tz is not None and not isinstance(index.freq, pd.offsets.Tick)
    start = index[0].tz_localize(None) if by_wall_clock else index[0]
    count = before + len(index) + after
    dates = None
    with suppress(OverflowError, ValueError):  # which of them depends on the frequency
        first = pd.date_range(end=start, periods=before + 1, freq=index.freq, unit="us")[0]
        dates = pd.date_range(first, periods=count, freq=index.freq, unit="us", name=index.name)
    if dates is None or dates[-1].year > datetime.MAXYEAR:
        raise LimitError(f"{after:,} steps run past the year 9999. Shorten the horizon.")
    if by_wall_clock:
        is_first = np.ones(count, bool)
        dates = dates.tz_localize(index.tz, ambiguous=is_first, nonexistent="shift_forward")
        with suppress(ValueError):
            dates.freq = index.freq
    return dates


def _parsed(texts: pd.Index) -> Iterator[pd.DatetimeIndex]:
    """The texts under each date format that fits them all."""
    first = texts[0]
    if first.isdigit():
        formats = [{4: "%Y", 6: "%Y%m", 8: "%Y%m%d"}.get(len(first))]
    elif re.match(r"\d{4}-\d\d", first):
        formats = ["ISO8601"]
    else:
        with warnings.catch_warnings(action="ignore"):  # that the day must come first, or cannot
            formats = [guess_datetime_format(first, dayfirst=each) for each in (False, True)]
        formats += ["mixed"] if re.fullmatch(r"\d{4}-?Q\d|[A-Za-z]{3,}[- ]\d{4}", first) else []
    has_offsets = texts.str.extract(r":\d\d([-+][\d:]+)$")[0].nunique() > 1
    for each in filter(None, formats):
        with suppress(ValueError):
            yield as_times(pd.to_datetime(texts, format=each, utc=has_offsets).as_unit("us"))


def _regularity(index: pd.DatetimeIndex) -> float:
    calendar = find_calendar(index.asi8)
    return fill_ratio(calendar, index.asi8) if calendar else 0.0


def _oldest_first(series: pd.Series) -> pd.Series:
    """Years and elapsed times say which way time runs. Row numbers, as after [::-1], do not."""
    index = series.index
    outer = index.get_level_values(0)
    if isinstance(outer, pd.TimedeltaIndex):
        return series.sort_index()
    is_numeric = len(outer) > 1 and pd.api.types.is_any_real_numeric_dtype(outer)
    earliest = 0 if "year" in str(outer.name).lower() else _EARLIEST_YEAR
    if not (is_numeric and index.is_unique and earliest <= outer.min() <= outer.max() <= 2100):
        return series
    if index.nlevels > 1:  # The inner level may hold names, which do not sort as times do.
        return series[::-1] if outer.is_monotonic_decreasing and outer[0] > outer[-1] else series
    series = series.sort_index()
    steps = np.diff(series.index)
    if index.inferred_type == "integer" and steps.max() > 1 and np.mean(steps == 1) >= 0.8:
        return series.reindex(pd.RangeIndex(index.min(), index.max() + 1, name=index.name))
    return series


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


def _one_slot_each(calendar: Timeline, times: Ints, index: pd.DatetimeIndex) -> Ints:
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
