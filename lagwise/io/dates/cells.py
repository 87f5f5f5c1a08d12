"""One cell as a date: what it means under each order of day, month and year."""

import datetime
import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lagwise.core.calendars import HOUR, MINUTE, SECOND, Ints
from lagwise.io.choices import ALL_ORDERS
from lagwise.io.tables.table import Cells
from lagwise.io.words import MONTHS, NAMES, WEEKDAYS, folded


class Grain(IntEnum):
    """The span of time that a cell names."""

    NONE = 0
    DAY = 1
    WEEK = 2
    MONTH = 3
    QUARTER = 4
    HALF = 5
    YEAR = 6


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

_CLOCK = re.compile(
    r"(?P<t>(?<=\d)t)?(?<![\d.])(?P<hour>\d{1,2})"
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
    Grain.WEEK: "w wk week kw cw woche semaine semana settimana",
    Grain.MONTH: "m mm month",
    Grain.QUARTER: "q qtr quarter t trim trimestre quartal k kv kvartal kwartaal квартал",
    Grain.HALF: "h s half hj halbjahr semester semestre",
}
_MARKERS = {word: grain for grain, words in _MARKER_WORDS.items() for word in words.split()}
_MONTHS_IN = {Grain.MONTH: 1, Grain.QUARTER: 3, Grain.HALF: 6}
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
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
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
    date_part = _EASTERN_MONTH.sub(
        lambda m: f" {NAMES['months'][int(m[1]) - 1].split()[0]}", date_part
    )
    tokens = _TOKEN.findall(_REMARK.sub(" ", date_part)) if len(date_part) < 60 else []
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    words = [token for token in tokens if token not in numbers]
    if any(len(number) not in (1, 2, 4) for number in numbers):
        return _compact(numbers) if len(tokens) == 1 else {}
    if not words:
        return _from_numbers(numbers)
    return _from_words(words, numbers)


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


def _compact(numbers: list[str]) -> Meanings:
    digits = numbers[0]
    return _certain(_day(digits[:4], digits[4:6], digits[6:])) if len(digits) == 8 else {}


def _from_numbers(numbers: list[str]) -> Meanings:
    match numbers:
        case [year] if len(year) == 4:
            return _certain(_day(year, 1, 1, Grain.YEAR))
        case [year, month, day] if len(year) == 4:
            return _certain(_day(year, month, day))
        case [_, _, _] as n:
            return _valid({o: _day(n[y], n[m], n[d]) for o, (y, m, d) in _PLACES.items()})
        case [a, b] if 4 in (len(a), len(b)):
            year, part = _year_first(numbers)
            follows = int(part) in (int(year) + 1, (int(year) + 1) % 100)
            return _valid(
                {
                    "year-first": _period(year, part, Grain.MONTH),
                    "year-span": _day(year, 1, 1, Grain.YEAR) if follows else None,
                    "year-quarter": _period(year, part, Grain.QUARTER) if len(part) == 1 else None,
                    "year-week": _period(year, part, Grain.WEEK),
                }
            )
        case [a, b]:
            return _valid(
                {
                    "month-first": _period(b, a, Grain.MONTH),
                    "year-first": _period(a, b, Grain.MONTH),
                    "day-month": _day("", b, a),
                    "month-day": _day("", a, b),
                }
            )
    return {}


def _from_words(words: list[str], numbers: list[str]) -> Meanings:
    months = [MONTHS[word] for word in words if word in MONTHS]
    others = [w for w in words if w not in MONTHS and not _FILLER.fullmatch(w)]
    markers = {_MARKERS[word] for word in others if word in _MARKERS}
    romans = [_ROMAN[word] for word in others if word in _ROMAN]
    if not months and (markers or romans) and all(w in _MARKERS or w in _ROMAN for w in others):
        return _from_marker(min(markers, default=Grain.QUARTER), numbers + romans)
    if any(word not in WEEKDAYS for word in others):
        return {}
    if not months or len(numbers) == 3:
        return _from_numbers(numbers) if len(numbers) == 3 or not others else {}
    # "mar 3 mar 2020" starts with a weekday; "Jan-Mar 2020" starts with its first month.
    return _from_month(months[-1 if len(numbers) == 2 else 0], numbers)


def _from_marker(grain: Grain, numbers: list[str]) -> Meanings:
    match numbers:
        case [a, b] if len(a) != len(b):
            year, part = _year_first(numbers)
            return _certain(_period(year, part, grain))
        case [year, month, day] if len(year) == 4 and grain == Grain.MONTH:
            return _certain(_day(year, month, day))
    return {}


def _from_month(month: int, numbers: list[str]) -> Meanings:
    match numbers:
        case []:
            return _certain(_day("", month, 1, Grain.MONTH))
        case [year] if len(year) == 4:
            return _certain(_day(year, month, 1, Grain.MONTH))
        case [n]:
            return _valid(
                {"year-first": _day(n, month, 1, Grain.MONTH), "day-month": _day("", month, n)}
            )
        case [a, b] if 4 in (len(a), len(b)):
            year, day = _year_first(numbers)
            return _certain(_day(year, month, day))
        case [a, b]:
            return _valid({"day-first": _day(b, month, a), "year-first": _day(a, month, b)})
    return {}


def _year_first(numbers: list[str]) -> list[str]:
    return sorted(numbers, key=len, reverse=True)


def _period(year: str, number: str, grain: Grain) -> Day | None:
    if grain != Grain.WEEK:
        return _day(year, (int(number) - 1) * _MONTHS_IN[grain] + 1, 1, grain)
    try:
        monday = datetime.date.fromisocalendar(int(year), int(number), 1)
    except ValueError:
        return None
    return Day(monday.year, monday.month, monday.day, grain, 4) if len(year) == 4 else None


def _day(year: str, month: int | str, day: int | str, grain: Grain = Grain.DAY) -> Day | None:
    """Whether the month has that many days is checked later, when the century is known."""
    found = Day(int(year or 0), int(month), int(day), grain, len(year))
    return found if 1 <= found.month <= 12 and 1 <= found.day <= 31 and year != "0000" else None


def _certain(day: Day | None) -> Meanings:
    return dict.fromkeys(ALL_ORDERS, day) if day else {}


def _valid(days: dict[str, Day | None]) -> Meanings:
    return {order: day for order, day in days.items() if day}
