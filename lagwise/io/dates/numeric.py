"""Dates written as bare numbers, spelled out so that they read like any other date."""

import calendar
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, SECOND
from lagwise.io.numbers.cells import is_number
from lagwise.io.tables.table import Cells, Column
from lagwise.io.wording import time_text
from lagwise.io.words import unit_named, words_of

_YEAR = r"(?:1\d|2[01])\d\d"
_START = re.compile(r"(?i)\b(?:start|from)\D{0,12}(\d{4}-?\d\d-?\d\d)\b")
_SPREADSHEET_DAYS_BEFORE_1970 = 25_569


class Style(NamedTuple):
    """One way to write a date as a number."""

    name: str
    pattern: str
    join: Callable[..., str]  # from the pattern's groups, of which an unmatched one is ""

    def spelled_out(self, text: str) -> str:
        match = re.fullmatch(self.pattern, text, re.ASCII)
        return self.join(*match.groups("")) if match else ""

    def as_date(self, text: str) -> str:
        """Cells that are not in this style may be dates already."""
        return self.spelled_out(text) or ("" if is_number(text) else text)


def find_style(column: Column) -> Style | None:
    """The first style that nearly all of a column's numbers are in."""
    sample = [text for text in column.sample if is_number(text)]
    for style in _styles(column.texts):
        if sum(bool(style.spelled_out(text)) for text in sample) >= 0.85 * len(sample) > 0:
            return style
    return None


def counted_from_start(column: Column, comments: Iterable[str]) -> tuple[Column, str]:
    """A column that counts days from a start date given above it, as dates, with a note."""
    starts = [match[1] for match in map(_START.search, comments) if match]
    if not starts or "day" not in map(unit_named, words_of(column.label)):
        return column, ""
    counts = [int(text) for text in column.texts if re.fullmatch(r"[0-9]{1,5}", text)]
    start = pd.to_datetime(starts[-1], format="ISO8601", errors="coerce")
    if pd.isna(start) or len(counts) < len(column.texts) or min(counts) != 0:
        return column, ""
    dates = (np.datetime64(start.date()) + np.array(counts)).astype(str).astype(object)
    note = f'"{column.label}" counts the days from the start date above it, {start.date()}.'
    return replace(column, texts=dates), note


def _styles(texts: Cells) -> Iterator[Style]:
    yield YEARS
    yield Style("year and quarter", rf"({_YEAR})[.,]?([1-4])", "{} Q{}".format)
    # As a number, October loses its zero: 2020.1.
    yield Style("year and month", rf"({_YEAR})[.,](0[1-9]|1[0-2]?)", "{}-{:0<2}".format)
    yield Style("month and year", rf"0?(0?[1-9]|1[0-2])\.({_YEAR})", "{1}-{0:0>2}".format)
    is_within_month = len(texts) > 13 * len({text[:4] for text in texts})
    yield Style(
        "years with a fraction",
        rf"({_YEAR})(?:[.,](\d+))?",
        _day_in_year if is_within_month else _month_in_year,
    )
    yield Style("year and month or week", r"((?:1[6-9]|20)\d\d)([0-5]\d)", "{}-{}".format)
    yield Style(
        "dates without separators",
        rf"({_YEAR})(0\d|1[0-2])([0-3]\d)(\d\d)?(\d\d)?(\d\d)?",
        _compact,
    )
    yield Style(
        "dates without separators",
        rf"(\d\d?)(\d\d)({_YEAR}|\d\d(?<=\d{{6}}))",
        "{}/{}/{}".format,
    )
    numbers = [
        int(day[0]) for text in texts[:1000] if (day := re.match(r"[0-9]{1,5}(?![-/0-9])", text))
    ]
    if numbers and np.quantile(numbers, 0.1) > 1_500 and 10_000 < np.median(numbers) < 80_000:
        yield Style("spreadsheet day numbers", r"(\d{1,5})(?:[.,](\d+))?", _serial)
    yield Style(
        "Unix times, in UTC",
        r"(-?\d{9,10})(?:\d{3}|\d{6}|\d{9})?(?:\.\d+)?",
        lambda seconds: time_text(int(seconds) * SECOND),
    )


YEARS = Style("years", r"(\d{4})(?<=[12]\d{3})(?:[.,]0+|\s*[*pre年]|\s*\(\w\)|\s*\[\w+\])?", str)


def _month_in_year(year: str, fraction: str) -> str:
    """The margin allows for rounding: February is 2020.08."""
    return f"{year}-{min(int(float(f'0.{fraction}') * 12 + 0.1), 11) + 1:02}-01"


def _day_in_year(year: str, fraction: str) -> str:
    days = int(float(f"0.{fraction}") * (365 + calendar.isleap(int(year))) + 0.1)
    return str(np.datetime64(f"{year}-01-01") + days)


def _compact(year: str, month: str, day: str, *clock: str) -> str:
    return f"{year}-{month}-{day}" + (" {}:{:0>2}:{:0>2}".format(*clock) if any(clock) else "")


def _serial(whole: str, fraction: str) -> str:
    days = float(f"{whole}.{fraction}") - _SPREADSHEET_DAYS_BEFORE_1970
    return time_text(round(days * DAY / SECOND) * SECOND)
