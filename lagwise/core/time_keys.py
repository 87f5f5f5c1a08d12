"""Whole indexes as time keys and back, for records that outlast the data that they were made on."""

from collections.abc import Sequence

import pandas as pd

from lagwise.core.times import comparable, parse_key, time_key


def time_keys(times: pd.Index) -> tuple[str, ...]:
    return tuple(map(time_key, times))


def parsed_times(keys: Sequence[str], like: pd.Index) -> pd.Index:
    """The inverse of `time_keys`."""
    return pd.Index([comparable(parse_key(key), like) for key in keys], like.dtype)
