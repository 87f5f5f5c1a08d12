"""A time that is split over columns: a year and its parts, or a date and its time of day."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lagwise.io.dates.cells import is_clock, is_part_of_year
from lagwise.io.dates.numeric import YEARS
from lagwise.io.numbers.cells import DURATION, take_apart
from lagwise.io.tables.groups import count_groups
from lagwise.io.tables.table import CellTable, Column, filled_forward

_NO_CLOCK = "99:99"  # makes its row unreadable, where a blank would make it midnight
_DAY_ONE = "1900-01-01"  # as which a spreadsheet stores 24:00
_COUNT = re.compile("[0-9]{1,3}")
LARGEST = {"half": 2, "quarter": 4, "month": 12, "week": 53, "day": 366, "hour": 24, "minute": 59}


@dataclass(frozen=True, eq=False)
class TimeSource:
    """A column, or several together, that gives each row a time."""

    parts: tuple[Column, ...]
    as_date: Callable[..., str] = str  # one date from one text of each part
    note: str = ""

    @property
    def label(self) -> str:
        return " + ".join(part.label for part in self.parts)

    @cached_property
    def column(self) -> Column:
        """The parts as one column of date texts."""
        if self.as_date is str:
            return self.parts[0]
        cells = [part.cells for part in self.parts]
        if len(cells) > 1:
            cells[0] = np.where(cells[1] != "", filled_forward(cells[0]), cells[0])
        codes, distinct = pd.factorize(np.fromiter(zip(*cells, strict=True), object))
        dates = Column.of(np.array([self.as_date(*row) for row in distinct], object), self.label)
        return replace(dates, codes=dates.codes[codes])


def _numbered(table: CellTable, unit: str) -> Column | None:
    """The column whose header names this unit and whose cells count it."""

    def counts(text: str) -> object:
        return _COUNT.fullmatch(text) and int(text) <= LARGEST[unit]

    return next((c for c in table.columns if c.unit == unit and c.mostly(counts)), None)


def year_with_parts(table: CellTable, year: Column) -> TimeSource | None:
    """If the column holds years, with the finest parts of them that other columns give."""
    is_named = year.names_time or not year.headers
    has_few_values = len(year.texts) <= 0.6 * len(year.codes) + 1
    if not (is_named and has_few_values and year.mostly(YEARS.spelled_out)):
        return None
    named_parts = [c for c in table.columns if c.plain is None and _names_parts_of_years(c)]
    named = max(named_parts, key=lambda column: len(column.texts), default=None)
    month = _numbered(table, "month") or _unlabelled(table, year, 12)
    day = _numbered(table, "day")
    if month and not day:
        day = _unlabelled(table, month, 31)
    if day and (month := month or named):
        return with_clock(table, TimeSource((year, month, day), "{}-{}-{}".format))
    if day:
        return with_clock(table, TimeSource((year, day), _day_of_year))
    options = {"W": _numbered(table, "week"), "M": month, "": named}
    options |= {"Q": _numbered(table, "quarter"), "H": _numbered(table, "half")}
    for marker, part in options.items():
        if part:
            return TimeSource((year, part), lambda y, p, m=marker: f"{y} {m}{p}" if p else "")
    return None


def _names_parts_of_years(column: Column) -> bool:
    """ "S1" or "M2" may be a shop or a product, unless the header or a full set says otherwise."""
    is_plain = column.mostly(lambda text: text[0] in "Qq" or len(text) > 3 or text.isalpha())
    is_likely = is_plain or len(column.sample) >= 12 or column.names_time
    return _names_periods(column) or (is_likely and column.mostly(is_part_of_year))


def _names_periods(column: Column) -> bool:
    """An accounting year's "P01" to "P12", which under another header may be products."""
    periods = {re.sub("^P0?", "", text) for text in column.sample}
    return column.unit == "date" and periods == {str(n) for n in range(1, 13)}


def _unlabelled(table: CellTable, previous: Column, largest: int) -> Column | None:
    """The next column, if it runs through the months or days under no header or a vague one."""
    column = next((c for c in table.columns if c.position == previous.position + 1), None)
    if column is None or (column.headers and column.unit != "date"):
        return None
    expected = {str(number) for number in range(1, largest + 1)}
    found = {text.lstrip("0") for text in column.sample}
    is_full = found <= expected and len(found) >= 0.9 * largest
    if not (is_full and count_groups(previous.codes, column.codes) > len(previous.texts)):
        return None
    steps = np.diff(pd.to_numeric(column.cells, errors="coerce"))
    return column if np.mean(np.abs(steps) <= 1) > 0.7 else None


def _day_of_year(year: str, day: str) -> str:
    if not (YEARS.spelled_out(year) and _COUNT.fullmatch(day)):
        return ""
    return str(np.datetime64(f"{year[:4]}-01-01") + np.timedelta64(int(day) - 1, "D"))


def with_clock(table: CellTable, dates: TimeSource) -> TimeSource:
    """The dates with the time of day from other columns, where they lack one."""
    if dates.column.mostly(lambda text: ":" in text and not text.endswith("00:00:00"), 0.3):
        return dates
    clock = next((x for x in _clocks(table) if not _is_amount(table, dates, x.parts[0])), None)
    if clock is None:
        return dates

    def as_date(*texts: str) -> str:
        date = dates.as_date(*texts[: len(dates.parts)]).removesuffix("00:00:00")
        return f"{date} {clock.as_date(*texts[len(dates.parts) :])}"

    return TimeSource(dates.parts + clock.parts, as_date, f"{dates.note} {clock.note}".strip())


def _is_amount(table: CellTable, dates: TimeSource, clocks: Column) -> bool:
    """Cells such as "7:30" are amounts if the dates need no time, or nothing else is a number."""
    others = (c for c in table.columns if c is not clocks and c not in dates.parts)
    dates_repeat = len(dates.column.texts) < len(clocks.codes)
    if clocks.plain is not None:
        return not dates_repeat and len(clocks.texts) > 1
    figures = (take_apart(text) or DURATION.fullmatch(text) for c in others for text in c.sample)
    return not ((dates_repeat or clocks.names_time) and any(figures))


def _clocks(table: CellTable) -> Iterator[TimeSource]:
    for column in table.columns:
        if column.plain is None and column.mostly(lambda text: is_clock(text) or text == _DAY_ONE):
            yield TimeSource((column,), lambda text: text.replace(_DAY_ONE, "24:00"))
        elif column.unit in ("date", "hour") and _holds_bare_clocks(column):
            yield TimeSource((column,), _bare_clock)
    hour = _numbered(table, "hour")
    minute = _numbered(table, "minute")
    if hour and minute:
        yield TimeSource((hour, minute), "{}:{:0>2}".format)
    elif hour and "24" in hour.texts and not {"0", "00"} & set(hour.texts):
        starts = {str(h + 1): f"{h}:00" for h in range(24)}
        note = "The hours run from 1 to 24; hour 1 is dated 00:00."
        yield TimeSource((hour,), lambda h: starts.get(h.lstrip("0"), _NO_CLOCK), note)
    elif hour:
        yield TimeSource((hour,), "{}:00".format)


def _holds_bare_clocks(column: Column) -> bool:
    is_past_hours = any(len(text) > 2 for text in column.sample) and len(column.sample) > 1
    return is_past_hours and column.mostly(lambda text: _bare_clock(text) != _NO_CLOCK, 0.95)


def _bare_clock(text: str) -> str:
    """A time of day without colons, spelled with one: "930", "0930", "09.30.00"."""
    digits = text.replace(".", "")
    padded = digits.zfill(4 if len(digits) <= 4 else 6)
    match = re.fullmatch(r"([01]\d|2[0-4])([0-5][05])(?:00)?", padded, re.ASCII)
    return f"{match[1]}:{match[2]}" if match else _NO_CLOCK
