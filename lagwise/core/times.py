"""Times as text, which survive saving and a change of date range, and their place in an index."""

import math
import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.indexed import extended_dates
from lagwise.errors import SpecError

ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_WHOLE_PERIOD = re.compile(r"[12]\d{3}(-\d\d){0,2}")
_ISO_DATE = re.compile(r"\d{4}-\d\d")


def time_key(label: Hashable) -> str:
    """ISO for a date, the number itself for a step of an undated series."""
    if not isinstance(label, pd.Timestamp):
        return str(label)
    is_whole_day = label.tz is None and label == label.normalize()
    return label.date().isoformat() if is_whole_day else label.isoformat()


def key_at(index: pd.Index, position: int) -> str:
    """The key of one point. Where a day has several, a bare date would name them all."""
    label = index[position]
    is_within_day = isinstance(label, pd.Timestamp) and not index.is_normalized
    return label.isoformat() if is_within_day else time_key(label)


def parse_key(key: Any) -> Any:
    """A Timestamp, or a float for a step."""
    try:
        if _ISO_DATE.match(str(key)):
            return pd.Timestamp(str(key))
        if math.isfinite(step := float(key)):
            return step
    except (TypeError, ValueError):
        pass
    raise SpecError(
        f"{key!r} cannot be read as a time. Write a date as 2020-03-15, or give a step's number."
    )


def locate(index: pd.Index, key: Any) -> int:
    """The position nearest to a key, or to what a click on a chart gives."""
    target = _target(index, key)
    after = min(int(index.searchsorted(target)), len(index) - 1)
    before = max(after - 1, 0)
    return before if abs(index[before] - target) <= abs(index[after] - target) else after


def _named_period(index: pd.Index, key: Any) -> pd.Period | None:
    """The whole year, month or day that a key such as "1958" stands for."""
    if isinstance(index, pd.DatetimeIndex) and _WHOLE_PERIOD.fullmatch(str(key)):
        parse_key(key)  # refuses a month 13
        return pd.Period(str(key))
    return None


def locate_end(index: pd.Index, key: Any) -> int:
    """As `locate`, for the end of a stretch: up to 1958 includes all of 1958."""
    if period := _named_period(index, key):
        return max(int((index.tz_localize(None) <= period.end_time).sum()) - 1, 0)
    return locate(index, key)


def overlaps(index: pd.Index, key: Any) -> bool:
    """Whether the time, or part of the period that it names, lies within the index."""
    period = _named_period(index, key)
    if period and period.start_time <= index[0].tz_localize(None) <= period.end_time:
        return True
    return 0 <= place(index, key) < len(index)


def reaches_past(index: pd.Index, key: Any, is_end: bool) -> bool:
    """Whether a stretch that starts, or ends, with the key takes in points outside the index."""
    wider = extended(index, 1, 1)
    return (locate_end if is_end else locate)(wider, key) in (0, len(wider) - 1)


def place(index: pd.Index, key: Any) -> int:
    """As `locate`, but -1 or len(index) for a time that belongs before or after the index."""
    position = locate(index, key)
    target = _target(index, key)
    if len(index) > 1:
        if target < index[0] - (index[1] - index[0]) / 2:
            return -1
        if target > index[-1] + (index[-1] - index[-2]) / 2:
            return len(index)
    return position


def _target(index: pd.Index, key: Any) -> Any:
    time = parse_key(key)
    if not isinstance(index, pd.DatetimeIndex):
        if isinstance(time, pd.Timestamp):
            raise SpecError(f"{key} is a date, but the series has none. Give a step's number.")
        return time
    if not isinstance(time, pd.Timestamp):
        if time % 1 or not 1000 <= time <= 9999:
            raise SpecError(f"{key} is no date, but the series is dated. Write one as 2020-03-15.")
        time = pd.Timestamp(int(time), 1, 1)
    time = time.as_unit(index.unit)
    return comparable(time, index) if index.tz else time.tz_localize(None)


def comparable(time: Any, index: pd.Index) -> Any:
    """A time without a zone is on the local clock of an index that has one."""
    zone = getattr(index, "tz", None)
    if not zone:
        return time
    if time.tz:
        return time.tz_convert(zone)
    return time.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")


def extended(index: pd.Index, before: int = 0, after: int = 0) -> pd.Index:
    """The index with more points of its calendar at either end."""
    count = before + len(index) + after
    if isinstance(index, pd.DatetimeIndex):
        return extended_dates(index, before, after)
    step = index[1] - index[0] if len(index) > 1 else 1
    first = index[0] - before * step
    return pd.RangeIndex(first, first + count * step, step, name=index.name)


def local_days(index: pd.DatetimeIndex) -> np.ndarray:
    """The date on the local calendar of each point."""
    return index.tz_localize(None).to_numpy().astype("datetime64[D]")
