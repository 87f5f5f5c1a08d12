"""All the series of a table of cells, end to end in one long table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, Floats, Ints, Timeline, sorted_unique
from lagwise.core.frequency import UNDATED, Frequency
from lagwise.core.wording import counted
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.decisions import Stage
from lagwise.io.limits import require_allowed_shape
from lagwise.io.numbers.columns import read_other, read_values
from lagwise.io.series.absence import Rows, absent_is_zero
from lagwise.io.series.duplicates import settle_duplicates
from lagwise.io.series.edges import Edges
from lagwise.io.series.exogenous import exogenous_columns
from lagwise.io.series.keys import COLUMN_KEY, attributes, group_codes
from lagwise.io.series.observations import are_events, dated_observations
from lagwise.io.series.placement import Placement, Slotted, onto_calendar
from lagwise.io.series.roles import ColumnRoles, find_roles
from lagwise.io.series.totals import incomplete_periods
from lagwise.io.tables.table import CellTable
from lagwise.io.wording import quoted_list

_SHARED_TEXT = pd.StringDtype("python", np.nan)  # "str", with each key held once and not per row


@dataclass(frozen=True, eq=False)
class Panel:
    """Many series on one calendar.

    `table` has the key columns as text, "time", "value" and the possible drivers. Each series has
    one row per period, in order, from its first value to its last row: NaN is a gap, or a future
    row that holds only drivers. In a ledger a period without events is zero, up to the last period.
    """

    table: pd.DataFrame
    keys: tuple[str, ...]  # outermost first
    frequency: str
    is_ledger: bool
    name: str  # of the values, in the file
    notes: tuple[str, ...] = ()
    possible_keys: tuple[str, ...] = ()  # the columns of recurring names, the fewest names first
    edges: Edges | None = None


def stack_series(
    table: CellTable, choices: ReadChoices, by: list[ColumnRef], onto: Timeline | None = None
) -> Stage[Panel]:
    roles = yield from find_roles(table, choices, by)
    time, times, rows, keys = roles.time, roles.times, roles.rows, roles.keys
    if keys:
        values = yield from read_values(table, roles.values[0], rows, choices)
        series = group_codes(*(key.codes[rows] for key in keys))
        firsts = rows[np.unique(series, return_index=True)[1]]
        labels = {key.label: key.texts[key.codes[firsts]].tolist() for key in keys}
    else:
        values = np.concatenate([read_other(table, c, rows, choices.decimal) for c in roles.values])
        series, rows = (
            np.arange(len(roles.values)).repeat(len(rows)),
            np.tile(rows, len(roles.values)),
        )
        labels = {COLUMN_KEY.label: [column.label for column in roles.values]}
    found = yield from dated_observations(table, time, times, rows, values, choices, series, onto)
    slotted = yield from onto_calendar(
        found, choices if times.orders else replace(choices, frequency=None)
    )
    placement, values, owners = yield from _stack(slotted, roles, choices)
    index, frequency = placement.index, placement.frequency.name
    if not times.orders:
        index, frequency = index.asi8 // DAY, choices.frequency or UNDATED.name
    elif not times.years_known:
        index = index.factorize(sort=True)[0]
    taken = (*roles.taken, *attributes(table, keys))
    drivers = exogenous_columns(table, placement, taken, choices.decimal)
    sizes = np.bincount(owners, minlength=series.max() + 1)
    padded = drivers.reset_index(drop=True).reindex(range(len(owners)))
    frame = long_table(labels, sizes, index, values, dict(padded.items()))
    used = {*time.parts, *keys, *roles.values, *roles.summed, *table.filters(choices)}
    unused = (c.label for c in table.columns if c not in used and c.label not in drivers)
    yield from notes_on_series(labels, sizes, unused)
    name, is_ledger = roles.values[0].label if keys else "Value", placement.empty == 0
    edges = slotted.edges and slotted.edges.named(list(zip(*labels.values(), strict=True)))
    return Panel(
        frame,
        tuple(frame)[: len(labels)],
        frequency,
        is_ledger,
        name,
        (),
        roles.possible_keys,
        edges,
    )


def long_table(
    labels: Mapping[str, Sequence[str]],
    sizes: Ints,
    times: Any,
    values: Floats,
    drivers: Mapping[str, Any],
) -> pd.DataFrame:
    """`Panel.table`. `labels` has each series' keys, and `sizes` its number of rows."""
    fixed = {"time": times, "value": values}
    columns = {
        f"{key} (key)" if key in fixed else key: pd.array(texts, _SHARED_TEXT).repeat(sizes)
        for key, texts in labels.items()
    } | fixed
    columns |= {f"{x} (driver)" if x in columns else x: each for x, each in drivers.items()}
    return pd.DataFrame(columns, copy=False)


def notes_on_series(
    labels: Mapping[str, Sequence[str]], sizes: Ints, unused: Iterable[str]
) -> list[str]:
    count = np.count_nonzero(sizes)
    empty, columns = len(sizes) - count, quoted_list(list(unused))
    return [
        f"Read {count:,} series, told apart by {quoted_list(list(labels))}.",
        f"Left out {empty:,} series without any value." if empty else "",
        columns and f"Left out the columns {columns}, which hold no amounts over time.",
    ]


def start_new_series(starts: Ints, ends: Ints, last: int) -> np.ndarray:
    """Marks those that have planned rows alone. They start in the last period, with a zero."""
    is_new = (starts > last) & (ends > last)
    starts[is_new] = last
    return is_new


def note_on_absent(count: int, frequency: Frequency, is_ledger: bool) -> str:
    verdict = "zero" if is_ledger else 'gaps; where no row means none, use absent="zero"'
    return f"Took {counted(count, frequency.unit)} without a row as {verdict}." if count else ""


def _stack(
    slotted: Slotted, roles: ColumnRoles, choices: ReadChoices
) -> Stage[tuple[Placement, Floats, Ints]]:
    """The series' calendars end to end, with the value and the series at each position."""
    found, slots, first, last = slotted.found, slotted.slots, slotted.first, slotted.last
    kept = (slots >= first) & (slots <= slotted.end)
    found, slots = found[kept], slots[kept] - first
    seen, length = found.observed, slotted.end - first + 1
    cells = found.series * length + slots
    target, resampled = slotted.target, slotted.target != slotted.native
    aggregate = yield from settle_duplicates(found[seen], cells[seen], target, resampled, choices)
    starts, ends = np.full((2, found.series.max() + 1), [[length], [-1]])
    np.minimum.at(starts, found.series[seen], slots[seen])
    np.maximum.at(ends, found.series, slots)
    is_new = start_new_series(starts, ends, last - first)
    is_ledger = yield from _is_ledger(slotted, roles, choices)
    sizes = np.maximum(np.maximum(ends, last - first if is_ledger else 0) - starts + 1, 0)
    require_allowed_shape(int(sizes.sum()), 3, found.table.sheet.limit)
    shifts, owners = np.cumsum(sizes) - sizes - starts, np.arange(len(sizes)).repeat(sizes)
    used = slots >= starts[found.series]
    periods = np.arange(len(owners)) - shifts[owners]
    placement = Placement(
        rows=found.rows[used],
        positions=shifts[found.series[used]] + slots[used],
        index=slotted.index(first, length)[periods],
        length=len(owners),
        frequency=target.frequency,
        aggregate=aggregate,
        empty=0.0 if is_ledger else np.nan,
    )
    rowless = len(owners) - len(sorted_unique(placement.positions))
    yield note_on_absent(rowless, placement.frequency, is_ledger)
    values = placement.spread(found.values[used], aggregate, placement.empty)
    values[(shifts + starts)[is_new]] = 0
    if roles.summed and slotted.native and not is_ledger and aggregate in ("sum", "mean"):
        seen_rows = found[seen]
        for number, at in pd.Series(seen_rows.series).groupby(seen_rows.series).indices.items():
            gaps = yield from incomplete_periods(
                seen_rows[at], roles.summed, slotted.native, target, choices
            )
            values[shifts[number] + gaps - first] = np.nan
    return placement, np.where(periods > last - first, np.nan, values), owners


def _is_ledger(slotted: Slotted, roles: ColumnRoles, choices: ReadChoices) -> Stage[bool]:
    found, native = slotted.found, slotted.native
    if choices.aggregate not in (None, "sum") or not roles.keys:
        return choices.absent == "zero"
    if choices.aggregate and not roles.summed and choices.absent != "gap":
        seen = found[found.observed]
        if are_events(seen.times, seen.series, native):
            return True
    if native is None:
        return choices.absent == "zero"
    series = group_codes(found.series, *(key.codes[found.rows] for key in roles.summed))
    rows = Rows(native.slots(found.times), series, found.values, native)
    return (yield from absent_is_zero(rows, roles.values[0].label, choices))
