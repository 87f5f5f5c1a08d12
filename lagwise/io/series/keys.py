"""The roles of a table's columns: keys, which tell its series apart, and measures."""

import re

import numpy as np
import pandas as pd

from lagwise.io.dates.candidates import (
    FEWEST_TO_JUDGE,
    numbers_its_unit,
    runs_like_a_calendar,
    time_parts,
    time_sources,
)
from lagwise.io.dates.columns import Times
from lagwise.io.numbers.columns import holds_yes_no, numeric_columns
from lagwise.io.tables.groups import count_groups, extremes, group_codes
from lagwise.io.tables.table import CellTable, Column, kept_with_table
from lagwise.io.words import folded, is_identifier, is_price

# The key of a table with one column for each series.
COLUMN_KEY = Column.of(np.array([], object), "series")
_MOST_KEYS = 6
_WHOLE = re.compile(r"\d+(\.0)?")  # as pandas writes the numbers of a column with blanks
_LEVEL = re.compile(
    r"%|°|price|preis|prix|prec[io]|temp|(?<![a-z])(rate|ratio|index|cpi|share|percent|pct|avg"
    r"|average|mean|level|humidity|unemployment)"
)


def is_label(table: CellTable, column: Column) -> bool:
    """Whether a column's numbers count rows, name things or are parts of dates.

    A header only suggests it, as "Dates" may be a fruit and "Vitamin ID" a product.
    """
    if numbers_its_unit(column):
        return True
    if (numbers := column.plain) is None or np.isin(numbers, (0, 1)).all():
        return numbers is None and is_identifier(column.label) and not _has_a_row_a_period(table)
    counts_rows = len(numbers) == len(column.codes) and np.all(np.diff(numbers) == 1)
    is_idle = bool(counts_rows or len(numbers) == 1) and len(column.codes) >= FEWEST_TO_JUDGE
    if is_identifier(column.label):
        return is_idle or not _has_a_row_a_period(table)
    return is_idle and column is table.columns[0] and len(table.columns) > 1


@kept_with_table
def _has_a_row_a_period(table: CellTable) -> bool:
    """Then the rows are no orders, stores or people, and need no identifier."""
    times = [source.column for source in time_sources(table)[:1]]
    distinct = (c for c in times if len(c.texts) == len(c.codes))
    return any(len(c.codes) < FEWEST_TO_JUDGE or runs_like_a_calendar(c) for c in distinct)


def is_level(column: Column) -> bool:
    """Whether a column holds prices, rates or flags, which do not add up."""
    is_flag = holds_yes_no(column) or {*column.sample} <= {"0", "1", "0.0", "1.0"}
    return is_flag or names_level(column.label) or "%" in column.sample[0]


def names_level(header: str) -> bool:
    return bool(_LEVEL.search(folded(header)))


@kept_with_table
def measures(table: CellTable) -> list[Column]:
    return [column for column in numeric_columns(table) if not is_label(table, column)]


@kept_with_table
def stacking_keys(
    table: CellTable, times: Times, value: Column | None, chosen: tuple[Column, ...]
) -> tuple[Column, ...]:
    """The columns that tell stacked series apart; none where the rows are transactions."""
    if not times.repeats:
        return ()
    rows = np.flatnonzero(times.readable)
    moments = pd.factorize(times.moments[rows], sort=True)[0]
    candidates = {c: c.codes[rows] for c in (*chosen, *_key_candidates(table, value))}
    keys: list[Column] = []
    groups = np.zeros(len(rows), np.int64)
    told_apart = count_groups(moments)
    while told_apart < 0.99 * len(rows) and len(keys) < _MOST_KEYS:
        for column, codes in candidates.items():
            finer = group_codes(groups, codes)
            count = count_groups(moments, finer)
            # Stacked series each cover much of their own time span; a ledger's customers do not.
            firsts, lasts = extremes(moments, finer)
            if count > 1.05 * told_apart and count >= 0.4 * (lasts - firsts + 1).clip(5).sum():
                keys.append(column)
                groups = finer
                told_apart = count
                break
        else:
            return ()
        del candidates[keys[-1]]
    return tuple(keys)


@kept_with_table
def categories(table: CellTable) -> list[Column]:
    """The columns of recurring names or identifiers, by which a ledger can be narrowed down."""
    return [column for column in _key_candidates(table, None) if column not in measures(table)]


@kept_with_table
def panel_keys(
    table: CellTable, times: Times, value: Column | None, stacking: tuple[Column, ...]
) -> tuple[Column, ...]:
    """The keys of all the table's series, outermost first: a store's region comes before it."""
    names = [c for c in categories(table) if c is not value and not holds_yes_no(c)]
    named = tuple(c for c in table.columns if c.label == "unique_id")  # as statsforecast calls it
    if not (inner := named or stacking or tuple(names[:1] if times.repeats else ())):
        # A price or a flag beside the sales is a driver, not another series.
        alike = [c for c in measures(table) if not value or is_level(c) == is_level(value)]
        return (COLUMN_KEY,) if len(alike) > 1 else ()
    rows = np.flatnonzero(times.readable)
    keys = sorted(inner, key=lambda key: key.position)
    for column in names:
        outer = column.codes[rows]
        for key in keys:
            own = key.codes[rows]  # Each of the key's members must lie in one group of the column.
            if 1 < count_groups(outer) < count_groups(own) == count_groups(own, outer):
                keys = [k for k in keys if k is not column]
                keys.insert(keys.index(key), column)
                break
    return tuple(keys)


@kept_with_table
def attributes(table: CellTable, keys: tuple[Column, ...]) -> list[Column]:
    """Numbers that never change within a series, as a store's floor area, but for a price."""
    if keys in ((), (COLUMN_KEY,)):
        return []
    groups = group_codes(*(key.codes for key in keys))
    if 3 * (count := count_groups(groups)) > len(groups):  # too few periods to tell
        return []
    few = (c for c in measures(table) if 1 < len(c.texts) <= count and not is_price(c.label))
    return [column for column in few if count_groups(groups, column.codes) == count]


def _key_candidates(table: CellTable, value: Column | None) -> list[Column]:
    """Columns of text, then columns of whole numbers, then flags such as a promotion's."""
    numeric = set(numeric_columns(table))
    amounts = measures(table)
    taken = {*time_parts(table), *([value] if value else amounts[-1:])}
    free = [c for c in table.columns if c not in taken and 1 < len(c.texts) <= len(c.codes) / 2]
    whole = (c for c in free if c in numeric and all(map(_WHOLE.fullmatch, c.sample)))
    found = [*(c for c in free if c not in numeric), *whole]
    return sorted(found, key=holds_yes_no)[: 4 * _MOST_KEYS]
