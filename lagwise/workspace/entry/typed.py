"""The one grammar for what is typed: numbers, changes, times and spans of time."""

import re
from typing import Any, Literal, NamedTuple

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.frequency import Frequency, steps_in
from lagwise.core.times import extended, parse_key, time_key
from lagwise.errors import SpecError
from lagwise.io import parse_number, parse_times
from lagwise.io.dates.cells import Grain, meanings, split_clock

_ISO_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\S+")
_UNTIL = re.compile(r"\s+(?:-|to|until|bis)\s+|\s*(?:–|—|\.\.+)\s*")
_AMOUNT = re.compile(r"\A(=|[-+]=?|)\s*(.*?)\s*(%?)\Z", re.DOTALL)
_MONTHS = {Grain.MONTH: 1, Grain.QUARTER: 3, Grain.HALF: 6, Grain.YEAR: 12}
Minus = Literal["value", "change", "either"]  # what a bare "-5" is in a field


class Amount(NamedTuple):
    kind: Literal["set", "add", "scale"]
    value: float

    def of(self, current: Any) -> Any:
        """What a value becomes under it."""
        if self.kind == "set":
            return self.value
        return current + self.value if self.kind == "add" else current * self.value


def amount(typed: str, minus: Minus, mark: str | None = None) -> Amount:
    """`1200` or `=-5` sets a value. `+100`, `-=100`, `+10%` and `-10%` change it."""
    text = typed.strip().replace("−", "-")
    ((sign, digits, percent),) = _AMOUNT.findall(text)
    size = parse_number(digits, mark) * (-1 if sign.startswith("-") else 1)
    if percent and sign in ("", "="):
        raise SpecError(
            f"{text} could be a value or a change. Write +{digits}% or -{digits}% for a change, "
            "or a plain number for a value."
        )
    if percent:
        return Amount("scale", 1 + size / 100)
    if sign == "-" and minus == "either":
        raise SpecError(
            f"{text} could be a value or a change. Write -={digits} to take {digits} off, or "
            f"={text} for the value."
        )
    is_value = sign in ("", "=") or (sign == "-" and minus == "value")
    return Amount("set" if is_value else "add", size)


def decimal(typed: Any) -> float | None:
    """None if the field was emptied."""
    if isinstance(typed, int | float):
        return float(typed)
    if typed and "%" in typed:
        raise SpecError(f"{typed} is a percentage, and this field takes a plain number.")
    return parse_number(typed) if typed and typed.strip() else None


def percent(typed: str) -> float | None:
    """For a field that is in percent, where the sign may be left out."""
    return decimal(typed.strip().removesuffix("%"))


def whole(typed: Any) -> int | None:
    value = decimal(typed)
    if value is not None and value % 1:
        raise SpecError(f"{typed} is not a whole number. Round it.")
    return None if value is None else int(value)


def steps(typed: str, frequency: Frequency) -> int | None:
    """A number of them, or a span such as "1 week"."""
    return steps_in(typed, frequency) if re.search("[a-zA-Z]", str(typed)) else whole(typed)


def levels(typed: str) -> tuple[float, ...]:
    """Such as "50, 80, 95%". An emptied field gives the usual ones."""
    return tuple(sorted({*map(parse_number, re.findall(r"[^\s,;%]+", typed))})) or LEVELS


def span(
    typed: str, index: pd.Index, order: str | None, until: str = ""
) -> tuple[str | None, str | None]:
    """The first and the last of "2026-12-03 to 2026-12-05", or of one time or period.

    `until` is a form's second field, which gives the last if it is filled in.
    """
    ends = _UNTIL.split(typed.strip())
    if len(ends) > 2:
        raise SpecError(f"{typed!r} has more than two ends. Set spans apart with semicolons.")
    return time(ends[0], index, order), time(until.strip() or ends[-1], index, order, end=True)


def time(typed: str, index: pd.Index, order: str | None, end: bool = False) -> str | None:
    """A period such as "Q1 2025" stands for its first point, or as an `end` for its last day.

    `order` is the data file's, which settles a date such as 06/05/2020.
    """
    if not (text := typed.strip()):
        return None
    if _UNTIL.search(text):
        raise SpecError(f"{text!r} is a span, and this field takes one time. Give one of its ends.")
    if not isinstance(index, pd.DatetimeIndex):
        return str(whole(text))
    if _ISO_INSTANT.fullmatch(text):  # as the fields show it, with any UTC offset
        return parse_key(text).isoformat()
    (start,) = parse_times([text], index, order)
    if pd.isna(start):
        raise SpecError(f"{text!r} cannot be read as a time. Write a date as 2020-03-15.")
    date_part, clock = split_clock(text)
    if clock:
        return start.isoformat()
    readings = meanings(date_part).values()
    times = extended(index, 1, 1).tz_localize(None)
    if any(not day.year_digits for day in readings) and (times[1] - times[0]).days < 28:
        raise SpecError(f"{text!r} has no year, or no day. Write it as 2020-03-15 or Mar 2020.")
    grain = next((day.grain for day in readings if day.year_digits), Grain.DAY)
    length = pd.DateOffset(months=_MONTHS[grain]) if grain in _MONTHS else pd.Timedelta(weeks=1)
    if grain == Grain.DAY:
        return time_key(start)
    if end:
        return time_key(start + length - pd.Timedelta(days=1))
    # The period's first point, as the nearest one may lie before it.
    inside = times[(times >= start) & (times < start + length)]
    return time_key(inside[0] if len(inside) else start)
