"""Whole indexes as time keys and back, for records that outlast the data that they were made on."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lagwise.core.times import parse_key, time_key


def time_keys(times: pd.Index) -> tuple[str, ...]:
    return tuple(map(time_key, times))


def parsed_times(keys: Sequence[str], like: pd.Index) -> pd.Index:
    """The inverse of `time_keys`."""
    return pd.Index([comparable(parse_key(key), like) for key in keys], like.dtype)


def comparable(time: Any, index: pd.Index) -> Any:
    """A time without a zone is on the local clock of an index that has one."""
    zone = getattr(index, "tz", None)
    if not zone:
        return time
    if time.tz:
        return time.tz_convert(zone)
    return time.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
