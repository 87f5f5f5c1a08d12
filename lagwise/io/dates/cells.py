"""One cell as a date: what it means under each order of day, month and year."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lagwise.core.calendars import HOUR, MINUTE, SECOND, Ints
from lagwise.io.choices import ALL_ORDERS
from lagwise.io.tables.table import Cells
from lagwise.io.words import MONTH_NAMES, MONTHS, WEEKDAYS, folded


class Grain(IntEnum):
    """The span of time that a cell names."""

    NONE = 0
    DAY = 1
    WEEK = 2
    MONTH = 3
    QUARTER = 4
    HALF = 5
    YEAR = 6

    @property
    def frequency(self) -> str:
        return ("none", "daily", "weekly", "monthly", "quarterly", "half-yearly", "yearly")[self]


class Day(NamedTuple):
    """The first day of the span that a cell names."""

    year: int
    month: int
    day: int
    grain: Grain
    year_digits: int  # 0 where no year is written


class Clock(NamedTuple):
    """A time of day, in microseconds."""

    since_midnight: int
    offset: int  # from UTC, or NO_OFFSET


NO_OFFSET = -(2**63)
NO_DAY = Day(0, 1, 1, Grain.NONE, 4)
Meanings = dict[str, Day]  # by date order, for the orders under which the cell is a date

# A date's shape is the count of digits in each of its numbers, n being one or two. They follow M
# if it names its month, or the unit that a word such as "Q" or "week" marks.
# Each form has a shape, the order under which it holds (None for all), and what its numbers are:
# day, week, month, quarter, half, year, next year, or p for the period of the marked unit.
_UNITS = "dwmqhyn"
_FORMS = (
    ("4", None, "y"),
    ("m?4nn", None, "ymd"),
    ("nn[124]", "day-first", "dmy"),
    ("nn[124]", "month-first", "mdy"),
    ("nnn", "year-first", "ymd"),
    ("4n|nn", "year-first", "ym"),
    ("n4", "year-first", "my"),
    ("nn", "month-first", "my"),
    ("nn", "day-month", "dm"),
    ("nn", "month-day", "md"),
    ("4[124]", "year-span", "yn"),
    ("n4", "year-span", "ny"),
    ("41", "year-quarter", "yq"),
    ("14", "year-quarter", "qy"),
    ("4n", "year-week", "yw"),
    ("n4", "year-week", "wy"),
    ("[wmqh]4n|[mqh]21", None, "yp"),
    ("[wmqh]n4|[mqh]12", None, "py"),
    ("M", None, "m"),
    ("M4", None, "my"),
    ("Mn", "year-first", "my"),
    ("Mn", "day-month", "md"),
    ("M4n", None, "myd"),
    ("Mn4", None, "mdy"),
    ("Mnn", "day-first", "mdy"),
    ("Mnn", "year-first", "myd"),
)

_CLOCK = re.compile(
    r"(?P<t>(?<!\D)t)?(?<![\d.])(?P<hour>\d{1,2})"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?!\d)|(?=\s?[ap]m\b))"
    r"\s*(?P<half>[ap](?=\.?m\b))?(?:\.?m\b\.?)?(?P<space>\s*)"
    r"(?P<zone>z\b|utc|gmt|[cew]es?t\b|bst\b|[ecmp][sd]t\b|uhr\b|h\b)?"
    r"\s?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?",
    re.ASCII,
)
_RANGE = re.compile(r"(.{7,}?\d.*?)\s(?:[-–]|to|bis)\s(?:.*\d\D+\d+\D+\d.*|\d\d?:\d\d(?<=.{20}))")
_LONGEST = 100
_PLACES = {"day-first": [2, 1, 0], "month-first": [2, 0, 1], "year-first": [0, 1, 2]}  # of y, m, d
_FULL_DATE = r"^(?P<a>\d{4}|\d\d?)[-./](?P<b>\d\d?)[-./](?P<c>\d{4}|\d\d?)$"
_ERAS = {"r": 2018, "令和": 2018, "h": 1988, "平成": 1988, "s": 1925, "昭和": 1925}  # Japanese
_ERA = re.compile(r"^([rhs](?=\d\d?(?:[-./]\d\d?[-./]\d\d?$|年))|令和|平成|昭和)(\d\d?|元)\D")
_EASTERN_MONTH = re.compile(r"(?<![0-9])(0?[1-9]|1[0-2]) ?月[份度]?\s*$")
_REMARK = re.compile(r"\[.*\]|\(.*\)|\*+")
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+")
_MARKER_WORDS = {
    "w": "w wk week kw cw woche semaine semana settimana",
    "m": "m mm month",
    "q": "q qtr quarter t trim trimestre quartal k kv kvartal kwartaal квартал",
    "h": "h s half hj halbjahr semester semestre",
}
_MARKERS = {word: unit for unit, words in _MARKER_WORDS.items() for word in words.split()}
_MONTHS_IN = {"q": 3, "h": 6}
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_FILLER = re.compile(
    r"st|nd|rd|th|er|e|eme|o|of|at|de|del|den|feira|fy|cy|yr|x|p|r|г|года|[年月日]"
)


def split_clock(text: str) -> tuple[str, Clock | None]:
    """The date part of a cell, and its time of day. A range counts as its start."""
    if len(text) > _LONGEST:
        return "", None
    text = _ERA.sub(lambda m: f"{_ERAS[m[1]] + int(m[2].replace('元', '1'))}-", folded(text))
    if " " in text and (span := _RANGE.fullmatch(text)):
        text = span[1]
    match = _CLOCK.search(text)
    if not match:
        return text, None
    hour = int(match["hour"])
    minute = int(match["minute"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    if hour > 24 or minute > 59:
        return "", None
    seconds = round(float((match["second"] or "0").replace(",", ".")) * SECOND)
    clock = Clock(hour * HOUR + minute * MINUTE + seconds, _offset(match))
    return f"{text[: match.start()]} {text[match.end() :]}", clock


def meanings_by_order(date_parts: Cells) -> Ints:
    """`meanings` as the fields of a Day, by order and part. Three bare numbers are done at once."""
    days = np.tile(np.array(NO_DAY, np.int64), (len(ALL_ORDERS), len(date_parts), 1))
    found = pc.extract_regex(pa.array(date_parts, pa.string()), _FULL_DATE)
    is_bare = found.is_valid().to_numpy(zero_copy_only=False)
    for at in np.flatnonzero(~is_bare).tolist():
        if meaning := meanings(date_parts[at]):
            days[:, at] = [meaning.get(order, NO_DAY) for order in ALL_ORDERS]
    texts = found.drop_null().flatten()
    numbers = np.array([text.cast(pa.int64()) for text in texts])
    digits = np.array([pc.binary_length(text) for text in texts])
    for at, order in enumerate(ALL_ORDERS):
        places = np.where(digits[:1].T == 4, [0, 1, 2], _PLACES.get(order, [0, 0, 0])).T
        (year, month, day), sizes = (np.take_along_axis(a, places, 0) for a in (numbers, digits))
        is_valid = (places[0] != places[1]) & (sizes[2] < 4) & ((year > 0) | (sizes[0] < 4))
        is_valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
        fields = np.c_[year, month, day, np.full(len(year), Grain.DAY), sizes[0]]
        days[at, is_bare] = np.where(is_valid[:, None], fields, NO_DAY)
    return days


def meanings(date_part: str) -> Meanings:
    """By the `_FORMS` that its shape fits."""
    date_part = _EASTERN_MONTH.sub(lambda m: f" {MONTH_NAMES[int(m[1]) - 1]}", date_part)
    tokens = _TOKEN.findall(_REMARK.sub(" ", date_part)) if len(date_part) < 60 else []
    if len(tokens) == 1 and (compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", tokens[0])):
        tokens = list(compact.groups())
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    months = [MONTHS[token] for token in tokens if token in MONTHS]
    words = {x for x in tokens if not (x in numbers or x in MONTHS or _FILLER.fullmatch(x))}
    unit = "m"
    if words and not months and all(word in _MARKERS or word in _ROMAN for word in words):
        unit = min((_MARKERS[x] for x in words if x in _MARKERS), key=_UNITS.index, default="q")
        numbers += [_ROMAN[token] for token in tokens if token in _ROMAN]
        shape = unit + _shape(numbers)
    elif not words <= WEEKDAYS:
        return {}
    elif months and len(numbers) != 3:
        shape = "M" + _shape(numbers)
        # "mar 3 mar 2020" starts with a weekday; "Jan-Mar 2020" starts with its first month.
        numbers.insert(0, str(months[-1 if len(numbers) == 2 else 0]))
    else:
        shape = _shape(numbers) if len(numbers) == 3 or not words else ""
    return {
        order: day
        for orders, fields in _forms(shape)
        if (day := _day(dict(zip(fields.replace("p", unit), numbers, strict=True))))
        for order in orders
    }


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    return bool(meanings(split_clock(text)[0]))


def is_clock(text: str) -> bool:
    rest, clock = split_clock(text)
    return clock is not None and not _TOKEN.search(_CLOCK.sub("", rest))


def is_part_of_year(text: str) -> bool:
    """Whether the cell lacks only a year to be a date: "March", "Q1", "M03", "W12"."""
    if not any(map(str.isalpha, text)) or re.search(r"\d{4}", text):
        return False
    days = meanings(f"2004 {folded(text)}")
    return len(days) == len(ALL_ORDERS) and days["day-first"].grain not in (Grain.DAY, Grain.YEAR)


def _offset(clock: re.Match[str]) -> int:
    if not clock["sign"]:
        return 0 if clock["zone"] in ("z", "utc", "gmt") else NO_OFFSET
    is_end_of_range = clock["sign"] == "-" and not any(clock.group("t", "second", "space", "zone"))
    size = int(clock["hours"]) * HOUR + int(clock["minutes"] or 0) * MINUTE
    if is_end_of_range or size > 14 * HOUR:
        return NO_OFFSET
    return -size if clock["sign"] == "-" else size


def _shape(numbers: list[str]) -> str:
    return "".join(str(min(len(number), 9)) for number in numbers)


@lru_cache(maxsize=256)
def _forms(shape: str) -> list[tuple[Sequence[str], str]]:
    return [
        ([order] if order else ALL_ORDERS, fields)
        for pattern, order, fields in _FORMS
        if re.fullmatch(pattern.replace("n", "[12]"), shape)
    ]


def _day(fields: dict[str, str]) -> Day | None:
    """Whether the month has that many days is checked later, when the century is known."""
    written = fields.get("y", "")
    year = int(written or 0)
    unit = min(fields, key=_UNITS.index)
    grain = Grain(_UNITS.index(unit) + 1)
    count = int(fields[unit])
    if grain == Grain.WEEK:
        with suppress(ValueError):
            monday = datetime.date.fromisocalendar(year, count, 1)
            return Day(monday.year, monday.month, monday.day, grain, 4)
        return None
    month = (count - 1) * _MONTHS_IN[unit] + 1 if unit in _MONTHS_IN else int(fields.get("m", 1))
    day = int(fields.get("d", 1))
    next_year = int(fields.get("n", year + 1))
    is_valid = 1 <= month <= 12 and 1 <= day <= 31 and next_year in (year + 1, (year + 1) % 100)
    return Day(year, month, day, grain, len(written)) if is_valid and written != "0000" else None
