"""What is typed into a field, as a number or a time key. The reader's rules decide."""

import re
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.times import extended, parse_key, time_key
from lagwise.errors import SpecError
from lagwise.io import parse_number, parse_times
from lagwise.io.dates.cells import Grain, meanings, split_clock

_ISO_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT.+")
_MONTHS = {Grain.MONTH: 1, Grain.QUARTER: 3, Grain.HALF: 6, Grain.YEAR: 12}


def decimal(typed: Any) -> float | None:
    """None if the field was emptied."""
    if isinstance(typed, int | float):
        return float(typed)
    return parse_number(typed) if typed and typed.strip() else None


def whole(typed: Any) -> int | None:
    value = decimal(typed)
    if value is not None and value % 1:
        raise SpecError(f"{typed} is not a whole number. Round it.")
    return None if value is None else int(value)


def levels(typed: str) -> tuple[float, ...]:
    """Such as "50, 80, 95%". An emptied field gives the usual ones."""
    return tuple(sorted({*map(parse_number, re.findall(r"[^\s,;%]+", typed))})) or LEVELS


def time(typed: str, index: pd.Index, end: bool = False) -> str | None:
    """A period such as "Q1 2025" stands for its first point, or as an `end` for its last day."""
    if not (text := typed.strip()):
        return None
    if not isinstance(index, pd.DatetimeIndex):
        return str(whole(text))
    if _ISO_INSTANT.fullmatch(text):  # as the fields show it, with any UTC offset
        return parse_key(text).isoformat()
    (start,) = parse_times([text], index)
    if pd.isna(start):
        raise SpecError(f"{text!r} cannot be read as a time. Write a date as 2020-03-15.")
    date_part, clock = split_clock(text)
    if clock:
        return start.isoformat()
    grain = next((day.grain for day in meanings(date_part).values()), Grain.DAY)
    length = pd.DateOffset(months=_MONTHS[grain]) if grain in _MONTHS else pd.Timedelta(weeks=1)
    if grain == Grain.DAY:
        return time_key(start)
    if end:
        return time_key(start + length - pd.Timedelta(days=1))
    # The period's first point, as the nearest one may lie before it.
    times = extended(index, 1, 1).tz_localize(None)
    inside = times[(times >= start) & (times < start + length)]
    return time_key(inside[0] if len(inside) else start)
