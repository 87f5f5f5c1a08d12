"""The columns, alone or together, that could be a table's time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lagwise.core.calendars import Mask, fill_ratio, find_calendar
from lagwise.io.dates.cells import is_clock, is_date, is_part_of_year
from lagwise.io.dates.columns import likeliest, read_times
from lagwise.io.dates.numeric import YEARS, find_style
from lagwise.io.numbers.cells import DURATION, is_missing, is_number, take_apart
from lagwise.io.tables.groups import count_groups
from lagwise.io.tables.table import CellTable, Column, filled_forward, kept_with_table
from lagwise.io.words import MONTH_NAMES, is_identifier

_EARLIEST_UNNAMED_TIME = np.datetime64("1600", "us").astype(np.int64)
FEWEST_TO_JUDGE = 4  # rows; fewer are constant or evenly spaced by chance
_NO_CLOCK = "99:99"  # makes its row unreadable, where a blank would make it midnight
_DAY_ONE = "1900-01-01"  # as which a spreadsheet stores 24:00
_COUNT = re.compile("[0-9]{1,3}")
_LARGEST = {"half": 2, "quarter": 4, "month": 12, "week": 53, "day": 366, "hour": 24, "minute": 59}


@dataclass(frozen=True, eq=False)
class TimeSource:
    """A column, or several together, that gives each row a time."""

    parts: tuple[Column, ...]
    spell: Callable[..., str] = str  # one date from one text of each part
    note: str = ""

    @property
    def label(self) -> str:
        return " + ".join(part.label for part in self.parts)

    @cached_property
    def column(self) -> Column:
        """The parts as one column of date texts."""
        if self.spell is str:
            return self.parts[0]
        cells = [part.cells for part in self.parts]
        if len(cells) > 1:
            cells[0] = np.where(cells[1] != "", filled_forward(cells[0]), cells[0])
        codes, distinct = pd.factorize(np.fromiter(zip(*cells, strict=True), object))
        spelled = Column.of(np.array([self.spell(*row) for row in distinct], object), self.label)
        return replace(spelled, codes=spelled.codes[codes])


@kept_with_table
def time_sources(table: CellTable) -> list[TimeSource]:
    """The candidates, likeliest first."""
    years = [source for c in table.columns if (source := _year_with_parts(table, c))]
    taken = {part for source in years for part in source.parts}
    free = [column for column in table.columns if column not in taken]
    written = [_with_clock(table, TimeSource((c,))) for c in free if holds_dates(c)]
    has_rival = any(map(holds_dates, table.columns))
    numeric = [_with_clock(table, s) for c in free if (s := _evident_numeric(table, c, has_rival))]
    full = [source for source in written if not source.parts[0].mostly(_lacks_year)]
    ranked = full + years + numeric + [source for source in written if source not in full]
    ranked = ranked or [each for each in _month_numbers(table) if _are_surely_months(table, each)]
    varying = [source for source in ranked if len(source.column.sample) > 1]
    return _finest_first(varying) if varying else ranked


def time_parts(table: CellTable) -> set[Column]:
    return {part for source in time_sources(table) for part in source.parts}


def possible_sources(table: CellTable) -> list[TimeSource]:
    """With those that only the user can tell from shops or products."""
    taken = time_parts(table)
    return [*time_sources(table), *(x for x in _month_numbers(table) if x.parts[-1] not in taken)]


def series_starts(table: CellTable, time: Column, falls: Mask) -> list[int]:
    """The rows at which a column of names changes, if the time mostly `falls` back there."""
    starts = set()
    for column in table.columns:
        is_name = column.position < time.position or not column.mostly(is_number)
        if is_name and column is not time and not column.names_time:
            changes = np.flatnonzero(np.diff(column.codes))
            if 2 * falls[changes].sum() > len(changes):
                starts.update((changes + 1).tolist())
    return sorted(starts)


@kept_with_table
def source_for(table: CellTable, column: Column) -> TimeSource:
    """The time that a user means by naming this column."""
    sources = sorted(possible_sources(table), key=lambda source: source.parts[0] is not column)
    named = (source for source in sources if column in source.parts)
    return next(named, None) or _numeric(column) or TimeSource((column,))


def holds_dates(column: Column) -> bool:
    if column.plain is not None:
        return False
    present = [text for text in column.sample if not is_missing(text)]
    written = sum(is_written_date(text) for text in present)
    years = sum(bool(YEARS.spelled_out(text)) for text in present)
    return written > 0.2 * len(present) and written + years >= 0.6 * len(present)


def is_written_date(text: str) -> bool:
    return not is_number(text) and is_date(text)


def _lacks_year(text: str) -> bool:
    return not any(map(str.isdigit, text)) or is_part_of_year(text)


def _finest_first(sources: list[TimeSource]) -> list[TimeSource]:
    """A column of months gives way to a later column of the days within them."""
    best = sources[0]
    for other in sources[1:]:
        coarse, fine = best.column, other.column
        pairs = count_groups(fine.codes, coarse.codes)
        if pairs == len(fine.texts) > len(coarse.texts) and not fine.mostly(_lacks_year):
            best = other
    return [best, *(source for source in sources if source is not best)]


@kept_with_table
def _month_numbers(table: CellTable) -> list[TimeSource]:
    """Each column of 1 to 12, with the column of years if there is one."""
    years = [c for c in table.columns if c.unit == "year" and c.mostly(YEARS.spelled_out)]

    def spell(*texts: str) -> str:
        return " ".join((*texts[:-1], MONTH_NAMES[int(float(texts[-1])) - 1]))

    columns = (c for c in table.columns if len(c.texts) == 12)
    return [
        TimeSource((*years[:1], c), spell)
        for c in columns
        if c.plain is not None and {*c.plain} == {*range(1, 13)}
    ]


def _are_surely_months(table: CellTable, source: TimeSource) -> bool:
    """They run round the year. Where a header counts one round, they stay numbered periods."""
    column = source.parts[-1]
    steps = np.diff(column.cells.astype(float))
    others = any(c.unit for c in table.columns if c is not column)
    if others or is_identifier(column.label) or np.isin(steps, (1, -11)).mean() < 0.9:
        return False
    rounds = int(np.sum(steps < 0))
    if column.unit:
        return column.unit == "month" and rounds > len(series_starts(table, column, steps < 0))
    return rounds > 0


def _numeric(column: Column) -> TimeSource | None:
    style = find_style(column)
    if style is None:
        return None
    note = "" if style is YEARS else f'The numbers in "{column.label}" were read as {style.name}.'
    return TimeSource((column,), style.as_date, note)


def _evident_numeric(table: CellTable, column: Column, has_rival: bool) -> TimeSource | None:
    """Bare numbers are times only if their header or an even spacing says so.

    `has_rival` is whether another column holds written dates.
    """
    may_be_time = column.names_time or (column in table.columns[:2] and not has_rival)
    is_bare = may_be_time and column.mostly(is_number, 0.3) and not holds_dates(column)
    if not (source := _numeric(column) if is_bare and table.columns[1:] else None):
        return None
    # Beside written dates, "Dates" with values near 2,000 may well be a fruit.
    is_believed = column.names_time and not (has_rival and max(map(len, column.sample)) <= 5)
    return source if is_believed or runs_like_a_calendar(source.column) else None


def numbers_its_unit(column: Column) -> bool:
    """Whether the header names a unit of time, and the cells bear that out."""
    if not (unit := column.unit) or column.plain is None:
        return bool(unit)
    numbers = np.unique(column.plain[~np.isnan(column.plain)])
    low, high = (1000, 2999) if unit == "year" else (0, _LARGEST.get(unit, 0))
    is_in_range = all((low <= numbers) & (numbers <= high) & (numbers % 1 == 0))
    if len(column.codes) < FEWEST_TO_JUDGE:
        return is_in_range
    steps = np.diff(numbers).round(6)
    return (is_in_range and unit != "day") or not len(steps) or np.mean(steps == steps.min()) > 0.9


def runs_like_a_calendar(column: Column) -> bool:
    if not (readings := likeliest(read_times(column, None))):
        return False
    times = pd.unique(readings[0].local[readings[0].readable])
    calendar = find_calendar(times)
    if calendar is None or len(times) < FEWEST_TO_JUDGE or times.min() < _EARLIEST_UNNAMED_TIME:
        return False
    is_sorted = len(set(np.sign(np.diff(times)))) == 1
    return fill_ratio(calendar, times) >= 0.8 and (is_sorted or len(times) == len(column.codes))


def _numbered(table: CellTable, unit: str) -> Column | None:
    """The column whose header names this unit and whose cells count it."""

    def counts(text: str) -> object:
        return _COUNT.fullmatch(text) and int(text) <= _LARGEST[unit]

    return next((c for c in table.columns if c.unit == unit and c.mostly(counts)), None)


def _year_with_parts(table: CellTable, year: Column) -> TimeSource | None:
    is_named = year.names_time or not year.headers
    has_few_values = len(year.texts) <= 0.6 * len(year.codes) + 1
    if not (is_named and has_few_values and year.mostly(YEARS.spelled_out)):
        return None
    named_parts = [c for c in table.columns if c.plain is None and _names_parts_of_years(c)]
    named = max(named_parts, key=lambda column: len(column.texts), default=None)
    month, day = _numbered(table, "month") or _unlabelled(table, year, 12), _numbered(table, "day")
    if month and not day:
        day = _unlabelled(table, month, 31)
    if day and (month := month or named):
        return _with_clock(table, TimeSource((year, month, day), "{}-{}-{}".format))
    if day:
        return _with_clock(table, TimeSource((year, day), _day_of_year))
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
    return str(np.datetime64(f"{year[:4]}-01-01") + int(day) - 1)


def _with_clock(table: CellTable, dates: TimeSource) -> TimeSource:
    """The dates with the time of day from other columns, where they lack one."""
    if dates.column.mostly(lambda text: ":" in text and not text.endswith("00:00:00"), 0.3):
        return dates
    clock = next((x for x in _clocks(table) if not _is_amount(table, dates, x.parts[0])), None)
    if clock is None:
        return dates

    def spell(*texts: str) -> str:
        date = dates.spell(*texts[: len(dates.parts)]).removesuffix("00:00:00")
        return f"{date} {clock.spell(*texts[len(dates.parts) :])}"

    return TimeSource(dates.parts + clock.parts, spell, f"{dates.note} {clock.note}".strip())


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
    hour, minute = _numbered(table, "hour"), _numbered(table, "minute")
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
