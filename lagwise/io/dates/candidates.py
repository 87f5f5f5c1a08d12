"""The columns that could be a table's time, likeliest first."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Mask, fill_ratio, find_calendar
from lagwise.io.dates.cells import is_date, is_part_of_year
from lagwise.io.dates.columns import likeliest, read_times
from lagwise.io.dates.numeric import YEARS, find_style
from lagwise.io.dates.sources import LARGEST, TimeSource, with_clock, year_with_parts
from lagwise.io.numbers.cells import is_missing, is_number
from lagwise.io.tables.groups import count_groups
from lagwise.io.tables.table import CellTable, Column, kept_with_table
from lagwise.io.words import MONTH_NAMES, is_identifier

_EARLIEST_UNNAMED_TIME = np.datetime64("1600", "us").astype(np.int64)
FEWEST_TO_JUDGE = 4  # rows; fewer are constant or evenly spaced by chance


@kept_with_table
def time_sources(table: CellTable) -> list[TimeSource]:
    """The candidates, likeliest first."""
    years = [source for c in table.columns if (source := year_with_parts(table, c))]
    taken = {part for source in years for part in source.parts}
    free = [column for column in table.columns if column not in taken]
    written = [with_clock(table, TimeSource((c,))) for c in free if holds_dates(c)]
    has_rival = any(map(holds_dates, table.columns))
    numeric = [with_clock(table, s) for c in free if (s := _evident_numeric(table, c, has_rival))]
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


@kept_with_table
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
        coarse = best.column
        fine = other.column
        pairs = count_groups(fine.codes, coarse.codes)
        if pairs == len(fine.texts) > len(coarse.texts) and not fine.mostly(_lacks_year):
            best = other
    return [best, *(source for source in sources if source is not best)]


@kept_with_table
def _month_numbers(table: CellTable) -> list[TimeSource]:
    """Each column of 1 to 12, with the column of years if there is one."""
    years = [c for c in table.columns if c.unit == "year" and c.mostly(YEARS.spelled_out)]

    def as_date(*texts: str) -> str:
        return " ".join((*texts[:-1], MONTH_NAMES[int(float(texts[-1])) - 1]))

    columns = (c for c in table.columns if len(c.texts) == 12)
    return [
        TimeSource((*years[:1], c), as_date)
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
    low, high = (1000, 2999) if unit == "year" else (0, LARGEST.get(unit, 0))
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
