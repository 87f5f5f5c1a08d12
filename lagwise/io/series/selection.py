"""Picking one series from a table: its value column, and its rows among those of other series."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Ints
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.dates.candidates import time_sources
from lagwise.io.dates.columns import Times
from lagwise.io.numbers.columns import holds_numbers, numeric_columns
from lagwise.io.results import Control, Option
from lagwise.io.tables.table import Column, Table, remembered
from lagwise.io.trail import Trail
from lagwise.io.wording import quoted, quoted_list
from lagwise.io.words import is_total, unit_named

_MOST_OFFERED_GROUPS = 1_000
_MOST_CATEGORIES = 50
_MOST_FILTERS = 6
_MOST_KEYS = 6


def choose_series(table: Table, times: Times | None, trail: Trail) -> tuple[Column, Ints, bool]:
    """The value column, its rows, and whether the table stacks several series."""
    numeric = _value_columns(table, trail)
    _offer_values(numeric, None, None, trail)
    value = None if trail.choices.value is None else table.column(trail.choices.value)
    filters = filters_of(table, trail)
    keys = _keys(table, times, value, tuple(filters)) if times else ()
    for column in dict.fromkeys((*keys, *filters, *_categories(table, times, keys))):
        _offer_groups(column, filters, column in keys, trail)
    rows = trail.used_rows = matching_rows(table, filters, trail)
    candidates = [column for column in numeric if column not in (*keys, *filters)]
    value = trail.value_column = value or _only_measure(table, candidates, rows)
    control = _offer_values(candidates, value, rows, trail)
    _settle_groups([key for key in keys if key not in filters], rows, trail)
    if value is None and candidates:
        problem = f"The table has {counted(len(candidates), 'column')} of numbers."
        raise trail.question(problem, control.options)
    return _usable(value, trail), rows, bool(keys)


def filters_of(table: Table, trail: Trail) -> dict[Column, str]:
    return {table.column(column): text for column, text in trail.choices.where}


def _usable(value: Column | None, trail: Trail) -> Column:
    if value is None:
        raise ReadError(
            "The table holds no column of numbers beside its time. Check the separator, or choose "
            "no dates."
        )
    if value in trail.time_columns:
        raise ReadError(
            f"{quoted(value.label)} cannot be both time and value. Choose another column."
        )
    if not holds_numbers(value):
        raise ReadError(
            f"{quoted(value.label)} holds no numbers ({value.example()}). Choose another value "
            "column."
        )
    return value


def _value_columns(table: Table, trail: Trail) -> list[Column]:
    """With no dates, numbers that look like years may be the values."""
    columns = (
        filter(holds_numbers, table.columns) if trail.choices.no_dates else numeric_columns(table)
    )
    return [column for column in columns if column not in trail.time_columns]


def _only_measure(table: Table, candidates: list[Column], rows: Ints) -> Column | None:
    """The one candidate that is left without row counters, parts of dates and constants."""
    if table.origins is not None:
        return table.columns[-1]

    def is_measure(column: Column) -> bool:
        varies = np.count_nonzero(column.texts[pd.unique(column.codes[rows])]) > 1
        return bool(varies) and not unit_named(column.label) and not is_row_counter(table, column)

    measures = list(filter(is_measure, candidates)) or candidates
    return measures[0] if len(measures) == 1 else None


def is_row_counter(table: Table, column: Column) -> bool:
    if column is not table.columns[0] or len(column.texts) < len(column.codes):
        return False
    numbers = pd.to_numeric(column.texts, errors="coerce")
    return bool(np.all(np.diff(numbers) == 1))


def _offer_values(
    candidates: list[Column], value: Column | None, rows: Ints | None, trail: Trail
) -> Control:
    shown = list(dict.fromkeys([*candidates, *([value] if value else [])]))
    labels = {column.label: column.label for column in shown}
    examples = {column.label: column.example(rows) for column in shown}
    return trail.offer(
        "value", "Value column", labels, value and value.label, examples, primary=True
    )


@remembered
def _keys(
    table: Table, times: Times, value: Column | None, chosen: tuple[Column, ...]
) -> tuple[Column, ...]:
    """The columns that tell stacked series apart; none where the rows are transactions."""
    rows = np.flatnonzero(times.readable)
    moments = pd.factorize(times.local[rows] + times.grains[rows], sort=True)[0]
    if _distinct(moments) > 0.9 * len(rows):
        return ()
    candidates = {c: c.codes[rows] for c in _key_candidates(table, value, chosen)}
    keys: list[Column] = []
    groups = np.zeros(len(rows), np.int64)
    while (told_apart := _distinct(moments, groups)) < 0.99 * len(rows) and len(keys) < _MOST_KEYS:
        useful = [
            c
            for c, codes in candidates.items()
            if _distinct(moments, groups, codes) > 1.05 * told_apart
        ]
        useful = [c for c in useful if _is_panel(moments, _combined(groups, candidates[c]))]
        if not useful:
            return ()
        keys.append(useful[0])
        groups = _combined(groups, candidates.pop(useful[0]))
    return tuple(keys)


def _key_candidates(table: Table, value: Column | None, chosen: tuple[Column, ...]) -> list[Column]:
    """Those already filtered on, then columns of text, then columns of whole numbers."""
    in_time = {part for source in time_sources(table) for part in source.parts}
    numeric = numeric_columns(table)
    free = [
        c
        for c in table.columns
        if c not in in_time and c is not value and 1 < len(c.texts) <= len(c.codes) / 2
    ]
    could_be_value = [] if value else numeric[-1:]
    ids = [
        c
        for c in free
        if c in numeric and c not in could_be_value and all(map(str.isdigit, c.sample))
    ]
    return [*chosen, *(c for c in free if c not in numeric), *ids]


def _is_panel(moments: Ints, groups: Ints) -> bool:
    """Stacked series each cover much of their own time span; customers in a ledger do not."""
    by_group = pd.Series(moments).groupby(groups)
    spans = (by_group.max() - by_group.min() + 1).clip(lower=5)
    return bool(_distinct(moments, groups) >= 0.4 * spans.sum())


def _combined(*codes: Ints) -> Ints:
    combined = codes[0]
    for more in codes[1:]:
        combined = pd.factorize(combined * (int(more.max()) + 1) + more)[0]
    return combined


def _distinct(*codes: Ints) -> int:
    return int(_combined(*codes).max()) + 1


def _categories(table: Table, times: Times | None, keys: tuple[Column, ...]) -> list[Column]:
    """Columns by which a ledger can be narrowed down."""
    if keys or (times and len(pd.unique(times.local)) > 0.9 * len(times.local)):
        return []
    texts = [c for c in _key_candidates(table, None, ()) if c not in numeric_columns(table)]
    return [column for column in texts if len(column.texts) <= _MOST_CATEGORIES][:_MOST_FILTERS]


def _offer_groups(column: Column, filters: dict[Column, str], is_key: bool, trail: Trail) -> None:
    others = tuple((other.label, text) for other, text in filters.items() if other is not column)
    codes = _matching_codes(column, filters[column]) if column in filters else np.array([], int)
    current = column.texts[codes[:1]].tolist()
    texts = list(dict.fromkeys([*column.texts[:_MOST_OFFERED_GROUPS], *current]))
    options = [trail.option(t or "(blank)", where=(*others, (column.label, t))) for t in texts]
    aggregate = trail.choices.aggregate or ("sum" if is_key else None)
    options.append(trail.option("All together", where=others, aggregate=aggregate))
    is_all = column not in filters and aggregate == trail.choices.aggregate
    selected = texts.index(current[0]) if current else len(texts) if is_all else None
    trail.add(Control(f"where:{column.label}", column.label, tuple(options), selected, is_key))


def _matching_codes(column: Column, wanted: str) -> Ints:
    exact = np.flatnonzero(column.texts == wanted.strip())
    folded = wanted.strip().casefold()
    return (
        exact
        if len(exact)
        else np.flatnonzero([text.casefold() == folded for text in column.texts])
    )


def matching_rows(table: Table, filters: dict[Column, str], trail: Trail) -> Ints:
    keep = np.ones(len(table.rows), bool)
    for column, wanted in filters.items():
        present = column.texts[pd.unique(column.codes[keep])].tolist()
        keep &= np.isin(column.codes, _matching_codes(column, wanted))
        if not keep.any():
            raise ReadError(
                f"No row has {quoted(wanted)} in {quoted(column.label)}. Use one of "
                f"{quoted_list(present)}."
            )
    if filters:
        conditions = " and ".join(f"{c.label} is {quoted(text)}" for c, text in filters.items())
        trail.note(
            f"Kept the {counted(len(np.unique(table.rows[keep])), 'row')} where {conditions}."
        )
    return np.flatnonzero(keep)


def _settle_groups(open_keys: list[Column], rows: Ints, trail: Trail) -> None:
    """Ask which series is meant, unless they are to be combined."""
    for key in open_keys:
        present = key.texts[pd.unique(key.codes[rows])].tolist()
        if len(present) < 2:
            continue
        if trail.choices.aggregate is None:
            problem = (
                f"The table stacks {len(present):,} series, told apart by {quoted(key.label)}."
            )
            raise trail.question(problem, _group_options(key, present, rows, trail))
        totals = [text for text in present if is_total(text)]
        warning = f" One of them, {quoted(totals[0])}, seems to hold the others." if totals else ""
        trail.note(f"Combined the {len(present):,} series of {quoted(key.label)}.{warning}")


def _group_options(key: Column, present: list[str], rows: Ints, trail: Trail) -> tuple[Option, ...]:
    value, where = trail.value_column, trail.choices.where
    members = pd.Series(rows).groupby(key.codes[rows], sort=False)
    return tuple(
        trail.option(
            text or "(blank)",
            value.example(group.to_numpy()) if value else "",
            where=(*where, (key.label, text)),
        )
        for text, (_, group) in zip(present[:_MOST_OFFERED_GROUPS], members, strict=False)
    )
