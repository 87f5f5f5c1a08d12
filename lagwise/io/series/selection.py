"""Picking one series from a table: its value column, and its rows among those of other series."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lagwise.core.calendars import Floats, Ints, sorted_unique
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.columns import Times
from lagwise.io.decisions import AmbiguousError, Decision, Stage, decided, question
from lagwise.io.numbers.columns import holds_numbers, numeric_columns, read_other
from lagwise.io.preview import CellsInUse
from lagwise.io.series.keys import categories, is_label, is_level, stacking_keys
from lagwise.io.series.subtotals import left_out, subtotals
from lagwise.io.tables.groups import count_groups, group_codes, rows_by_group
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
    value = table.value(choices)
    filters = table.filters(choices)
    keys = stacking_keys(table, times, value, tuple(filters)) if times else ()
    others = categories(table) if not keys and (not times or times.repeats) else []
    others = [column for column in others if len(column.texts) <= _MOST_CATEGORIES]
    for column in dict.fromkeys((*keys, *filters, *others[:_MOST_FILTERS])):
        yield _filter_decision(column, filters.get(column), column in keys, choices)
    rows = yield from matching_rows(table, choices)
    value, decision = _suggested_value(table, (*time, *keys), rows, choices)
    yield from (
        cells := CellsInUse(table.sheet, table, time, value, rows=rows, filters=tuple(filters)),
        decision,
    )
    mixed = tuple(k for k in keys if len({text.casefold() for text in k.present(rows)}) > 1)
    if mixed and choices.aggregate is None:
        raise _which_series(mixed, value, rows, choices)
    value = yield from choose_value(table, time, keys, rows, choices)
    if mixed and times:
        values = read_other(table, value, rows, choices.decimal)
        rows = yield from _without_totals(mixed, rows, times, values)
    return Selection(value, rows, keys, replace(cells, value=value, rows=rows))


def choose_value(
    table: CellTable, time: Columns, keys: Columns, rows: Ints, choices: ReadChoices
) -> Stage[Column]:
    value, decision = _suggested_value(table, (*time, *keys), rows, choices)
    yield decision
    if value is None and decision.alternatives:
        problem = f"The table has {counted(len(decision.alternatives), 'column')} of numbers."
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
    rows = np.arange(len(table.rows))
    filters = table.filters(choices)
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


def _suggested_value(
    table: CellTable, taken: Columns, rows: Ints, choices: ReadChoices
) -> tuple[Column | None, Decision]:
    """With no dates, numbers that look like years are among the candidates."""
    columns = filter(holds_numbers, table.columns) if choices.no_dates else numeric_columns(table)
    excluded = {*taken, *table.filters(choices)}
    candidates = [column for column in columns if column not in excluded]
    value = table.value(choices) or _only_measure(table, candidates, rows)
    examples = {c.label: c.example(rows) for c in (*candidates, value) if c}
    return value, decided("value", value and value.label, examples)


def _only_measure(table: CellTable, candidates: list[Column], rows: Ints) -> Column | None:
    """The one candidate that is left without labels and constants, or "y" beside "ds"."""
    by_label = {column.label: column for column in table.columns}
    if {"ds", "y"} <= set(by_label):
        return by_label["y"]
    if table.origins is not None:
        unrolled = [c for c in table.columns if c.position < 0 and c.headers]
        candidates = [c for c in unrolled if not is_level(c)] or unrolled or [table.columns[-1]]
    amounts = [column for column in candidates if not is_label(table, column)]
    if len(amounts) > 1:
        amounts = [c for c in amounts if sum(map(bool, c.present(rows)[:3])) > 1]
    return found[0] if len(found := amounts or candidates) == 1 else None


def _filter_decision(
    column: Column, wanted: str | None, is_key: bool, choices: ReadChoices
) -> Decision:
    current = [] if wanted is None else column.texts[_matching_codes(column, wanted)[:1]].tolist()
    texts = dict.fromkeys([*column.texts[:_MOST_OFFERED_GROUPS], *current, None], "")
    is_open = not current and (wanted is not None or (is_key and not choices.aggregate))
    return Decision(
        "where", next(iter(current), None), texts, is_open, column=column.label, is_key=is_key
    )


def _matching_codes(column: Column, wanted: str) -> Ints:
    if len(exact := np.flatnonzero(column.texts == wanted.strip())):
        return exact
    return np.flatnonzero([normalised(text) == normalised(wanted) for text in column.texts])


def _which_series(
    keys: Columns, value: Column | None, rows: Ints, choices: ReadChoices
) -> AmbiguousError:
    key, count = keys[0], count_groups(*(key.codes[rows] for key in keys))
    groups = islice(rows_by_group(key.codes[rows]).items(), _MOST_OFFERED_GROUPS)
    examples = {key.texts[code]: value.example(rows[at]) if value else "" for code, at in groups}
    labels = quoted_list([key.label for key in keys])
    return question(
        f"The table stacks {count:,} series, told apart by {labels}.",
        Decision("where", None, examples, column=key.label).options(choices),
    )


def _without_totals(keys: Columns, rows: Ints, times: Times, values: Floats) -> Stage[Ints]:
    series = group_codes(*(key.codes[rows] for key in keys))
    periods = group_codes(times.moments[rows])
    places = {
        tuple(key.at(rows[at[0]]) for key in keys): at for at in rows_by_group(series).values()
    }
    totals = subtotals({name: (periods[at], values[at]) for name, at in places.items()})
    labels = quoted_list([key.label for key in keys])
    yield f"Combined the {len(places) - len(totals):,} series of {labels}."
    yield left_out(totals)
    return rows[np.array([name not in totals for name in places])[series]]
