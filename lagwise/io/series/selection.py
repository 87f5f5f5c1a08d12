"""Picking one series from a table: its value column, and its rows among those of other series."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.calendars import Ints, sorted_unique
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.columns import Times
from lagwise.io.decisions import Decision, Stage, decided, question
from lagwise.io.numbers.columns import holds_numbers, numeric_columns
from lagwise.io.preview import CellsInUse
from lagwise.io.series.keys import categories, group_codes, is_label, stacking_keys
from lagwise.io.series.subtotals import left_out, subtotals
from lagwise.io.tables.table import CellTable, Column, normalised
from lagwise.io.wording import quoted, quoted_list

_MOST_OFFERED_GROUPS = 1_000
_MOST_CATEGORIES = 50
_MOST_FILTERS = 6

Columns = tuple[Column, ...]


@dataclass(frozen=True, eq=False)
class Selection:
    """The value column and the rows of one series, and the keys of those stacked with it."""

    value: Column
    rows: Ints
    keys: Columns
    cells: CellsInUse


def choose_series(
    table: CellTable, time: Columns, times: Times | None, choices: ReadChoices
) -> Stage[Selection]:
    yield decided("value", None, (c.label for c in numeric_columns(table) if c not in time))
    value = None if choices.value is None else table.column(choices.value)
    filters = table.filters(choices)
    keys = stacking_keys(table, times, value, tuple(filters)) if times else ()
    others = categories(table) if not keys and (not times or times.repeats) else []
    others = [column for column in others if len(column.texts) <= _MOST_CATEGORIES]
    for column in dict.fromkeys((*keys, *filters, *others[:_MOST_FILTERS])):
        yield _filter_decision(column, filters.get(column), column in keys, choices)
    rows = yield from matching_rows(table, choices)
    value = value or _only_measure(table, _candidates(table, (*time, *keys), choices), rows)
    yield (cells := CellsInUse(table.sheet, table, time, value, rows, tuple(filters)))
    yield _value_decision(_candidates(table, (*time, *keys), choices), value, rows)
    rows = yield from _settle_groups(keys, value, rows, choices)
    value = yield from choose_value(table, time, keys, rows, choices)
    return Selection(value, rows, keys, replace(cells, value=value, rows=rows))


def choose_value(
    table: CellTable, time: Columns, keys: Columns, rows: Ints, choices: ReadChoices
) -> Stage[Column]:
    candidates = _candidates(table, (*time, *keys), choices)
    named = None if choices.value is None else table.column(choices.value)
    value = named or _only_measure(table, candidates, rows)
    yield (decision := _value_decision(candidates, value, rows))
    if value is None and candidates:
        problem = f"The table has {counted(len(candidates), 'column')} of numbers."
        raise question(problem, decision.options(choices))
    if value is None:
        raise ReadError(
            "The table holds no column of numbers beside its time. Check the separator, or choose "
            "no dates."
        )
    if value in time:
        raise ReadError(f"{quoted(value.label)} cannot be both time and value. Choose another.")
    if not holds_numbers(value):
        raise ReadError(
            f"{quoted(value.label)} holds no numbers ({value.example()}). Choose another column."
        )
    return value


def matching_rows(table: CellTable, choices: ReadChoices) -> Stage[Ints]:
    rows, filters = np.arange(len(table.rows)), table.filters(choices)
    for column, wanted in filters.items():
        if not (matches := np.isin(column.codes[rows], _matching_codes(column, wanted))).any():
            raise ReadError(
                f"No row has {quoted(wanted)} in {quoted(column.label)}. Use one of "
                f"{quoted_list(column.present(rows))}."
            )
        rows = rows[matches]
    if filters:
        conditions = " and ".join(f"{c.label} is {quoted(text)}" for c, text in filters.items())
        yield f"Kept the {counted(len(sorted_unique(table.rows[rows])), 'row')} where {conditions}."
    return rows


def _candidates(table: CellTable, taken: Columns, choices: ReadChoices) -> list[Column]:
    """The possible value columns. With no dates, numbers that look like years are among them."""
    columns = filter(holds_numbers, table.columns) if choices.no_dates else numeric_columns(table)
    excluded = {*taken, *table.filters(choices)}
    return [column for column in columns if column not in excluded]


def _only_measure(table: CellTable, candidates: list[Column], rows: Ints) -> Column | None:
    """The one candidate that is left without labels and constants, or "y" beside "ds"."""
    by_label = {column.label: column for column in table.columns}
    if table.origins is not None or {"ds", "y"} <= set(by_label):
        return table.columns[-1] if table.origins is not None else by_label["y"]
    amounts = [column for column in candidates if not is_label(table, column)]
    if len(amounts) > 1:
        amounts = [c for c in amounts if sum(map(bool, c.present(rows)[:3])) > 1]
    return found[0] if len(found := amounts or candidates) == 1 else None


def _value_decision(candidates: list[Column], value: Column | None, rows: Ints) -> Decision:
    shown = (*candidates, *filter(None, [value]))
    return decided("value", value and value.label, {c.label: c.example(rows) for c in shown})


def _filter_decision(
    column: Column, wanted: str | None, is_key: bool, choices: ReadChoices
) -> Decision:
    current = [] if wanted is None else column.texts[_matching_codes(column, wanted)[:1]].tolist()
    texts = dict.fromkeys([*column.texts[:_MOST_OFFERED_GROUPS], *current, None], "")
    is_open = not current and (wanted is not None or (is_key and not choices.aggregate))
    return Decision("where", next(iter(current), None), texts, is_open, column.label, is_key)


def _matching_codes(column: Column, wanted: str) -> Ints:
    if len(exact := np.flatnonzero(column.texts == wanted.strip())):
        return exact
    return np.flatnonzero([normalised(text) == normalised(wanted) for text in column.texts])


def _settle_groups(
    keys: Columns, value: Column | None, rows: Ints, choices: ReadChoices
) -> Stage[Ints]:
    """Ask which series is meant, unless they are to be combined; then give the rows to combine."""
    keys = tuple(k for k in keys if len({text.casefold() for text in k.present(rows)}) > 1)
    if not keys:
        return rows
    series = group_codes(*(key.codes[rows] for key in keys))
    labels = quoted_list([key.label for key in keys])
    if choices.aggregate is None:
        key = keys[0]
        groups = pd.Series(rows).groupby(key.codes[rows], sort=False)
        examples = {
            text: value.example(group.to_numpy()) if value else ""
            for text, (_, group) in zip(
                key.present(rows)[:_MOST_OFFERED_GROUPS], groups, strict=False
            )
        }
        options = Decision("where", None, examples, column=key.label).options(choices)
        raise question(
            f"The table stacks {series.max() + 1:,} series, told apart by {labels}.", options
        )
    firsts = rows[np.unique(series, return_index=True)[1]]
    names = list(zip(*(key.texts[key.codes[firsts]] for key in keys), strict=True))
    totals = subtotals(names)
    yield f"Combined the {len(names) - len(totals):,} series of {labels}."
    yield left_out(totals)
    return rows[np.array([name not in totals for name in names])[series]]
