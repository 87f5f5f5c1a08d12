"""Reading all the series of a file at once, as a long table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, Floats, Ints, Timeline, sorted_unique
from lagwise.core.frequency import UNDATED
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.dates.candidates import TimeSource
from lagwise.io.dates.choice import choose_time, choose_times, numbered_periods
from lagwise.io.dates.columns import Times
from lagwise.io.decisions import Stage
from lagwise.io.limits import MAX_BYTES, require_allowed_shape
from lagwise.io.numbers.columns import read_other, read_values
from lagwise.io.reader import NO_CHOICES, run
from lagwise.io.series.duplicates import settle_duplicates
from lagwise.io.series.exogenous import exogenous_columns
from lagwise.io.series.keys import (
    COLUMN_KEY,
    attributes,
    categories,
    group_codes,
    measures,
    panel_keys,
    stacking_keys,
)
from lagwise.io.series.observations import are_events, dated_observations
from lagwise.io.series.placement import Placement, Slotted, onto_calendar
from lagwise.io.series.selection import choose_value, matching_rows
from lagwise.io.series.totals import incomplete_periods
from lagwise.io.source import Source
from lagwise.io.tables.opening import open_table
from lagwise.io.tables.table import CellTable, Column
from lagwise.io.wording import quoted_list

_FIXED = ("time", "value")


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


def read_panel(
    source: Source | str | os.PathLike[str],
    choices: ReadChoices = NO_CHOICES,
    by: ColumnRef | Sequence[ColumnRef] | None = None,
    limit: int = MAX_BYTES,
    onto: Timeline | None = None,
) -> Panel:
    """Read every series of a file of up to `limit` bytes. `by` names the key columns.

    `onto` is as in `read_source`.
    """
    source = source if isinstance(source, Source) else Source.from_path(source, limit)
    names = [by] if isinstance(by, str | int) else list(by or ())
    panel, account = run(_read(source, choices, names, limit, onto), choices)
    return replace(panel, notes=account["notes"])


def _read(
    source: Source, choices: ReadChoices, by: list[ColumnRef], limit: int, onto: Timeline | None
) -> Stage[Panel]:
    table = yield from open_table(source, choices, limit)
    time, times = yield from _times(table, choices)
    rows = yield from matching_rows(table, choices)
    value = None if choices.value is None else table.column(choices.value)
    stacking = stacking_keys(table, times, value, ())
    keys = found_keys = panel_keys(table, times, value, stacking)
    if by and by != [key.label for key in keys]:
        keys = tuple(dict.fromkeys(map(table.column, by)))
    if keys in ((), (COLUMN_KEY,)):
        columns = list(dict.fromkeys([*measures(table), *filter(None, [value])]))
        columns = columns or [(yield from choose_value(table, time.parts, (), rows, choices))]
        values = np.concatenate([read_other(table, c, rows, choices.decimal) for c in columns])
        series, rows = np.arange(len(columns)).repeat(len(rows)), np.tile(rows, len(columns))
        labels, name = {COLUMN_KEY.label: [column.label for column in columns]}, "Value"
        taken = table.columns
    else:
        value = yield from choose_value(table, time.parts, keys, rows, choices)
        values = yield from read_values(table, value, rows, choices)
        series = group_codes(*(key.codes[rows] for key in keys))
        firsts = rows[np.unique(series, return_index=True)[1]]
        labels = {key.label: key.texts[key.codes[firsts]].tolist() for key in keys}
        name = value.label
        taken = (
            value,
            *keys,
            *found_keys,
            *time.parts,
            *table.filters(choices),
            *attributes(table, keys),
        )
    found = yield from dated_observations(table, time, times, rows, values, choices, series, onto)
    slotted = yield from onto_calendar(
        found, choices if times.orders else replace(choices, frequency=None)
    )
    summed = tuple(key for key in stacking if key not in keys)
    placement, values, owners = yield from _stack(slotted, summed, choices, limit)
    index, frequency = placement.index, placement.frequency.name
    if not times.orders:
        index, frequency = index.asi8 // DAY, choices.frequency or UNDATED.name
    elif not times.years_known:
        index = index.factorize(sort=True)[0]
    front = {key: pd.array(texts, "str")[owners] for key, texts in labels.items()}
    front = {f"{key} (key)" if key in _FIXED else key: texts for key, texts in front.items()}
    drivers = exogenous_columns(table, placement, taken, choices.decimal).reset_index(drop=True)
    frame = pd.DataFrame(front).assign(time=index, value=values)
    frame = frame.join(drivers.rename(columns={name: f"{name} (driver)" for name in frame}))
    count, total = np.count_nonzero(np.diff(owners)) + 1, int(series.max()) + 1
    yield f"Read {count:,} series, told apart by {quoted_list(list(labels))}."
    yield f"Left out {total - count:,} series without any value." if count < total else ""
    names = {*keys, *stacking, *categories(table)} - {COLUMN_KEY, value, *table.filters(choices)}
    possible = tuple(c.label for c in sorted(names, key=lambda c: (len(c.texts), c.position)))
    return Panel(frame, tuple(front), frequency, placement.empty == 0, name, (), possible)


def _times(table: CellTable, choices: ReadChoices) -> Stage[tuple[TimeSource, Times]]:
    if numbered := numbered_periods(table):
        return numbered
    if not (time := (yield from choose_time(table, choices))):
        raise ReadError("Several series need dates to line them up. Choose the time column.")
    return time, (yield from choose_times(table, time, choices))


def _stack(
    slotted: Slotted, summed: tuple[Column, ...], choices: ReadChoices, limit: int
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
    is_ledger = (
        aggregate == "sum"
        and not summed
        and are_events(found.times[seen], found.series[seen], slotted.native)
    )
    sizes = np.maximum(np.maximum(ends, last - first if is_ledger else 0) - starts + 1, 0)
    require_allowed_shape(int(sizes.sum()), 3, limit)
    shifts, owners = np.cumsum(sizes) - sizes - starts, np.arange(len(sizes)).repeat(sizes)
    used = slots >= starts[found.series]
    periods = np.arange(len(owners)) - shifts[owners]
    placement = Placement(
        rows=found.rows[used],
        positions=shifts[found.series[used]] + slots[used],
        index=target.index(first, length, slotted.zone)[periods],
        length=len(owners),
        frequency=target.frequency,
        aggregate=aggregate,
        empty=0.0 if is_ledger else np.nan,
    )
    if rowless := len(owners) - len(sorted_unique(placement.positions)):
        verdict = "zero" if is_ledger else 'gaps; where no row means none, use aggregate="sum"'
        yield f"Took {counted(rowless, placement.frequency.unit)} without a row as {verdict}."
    values = placement.spread(found.values[used], aggregate, placement.empty)
    if summed and slotted.native and aggregate in ("sum", "mean"):
        seen_rows = found[seen]
        for number, at in pd.Series(seen_rows.series).groupby(seen_rows.series).indices.items():
            gaps = yield from incomplete_periods(
                seen_rows[at], summed, slotted.native, target, choices
            )
            values[shifts[number] + gaps - first] = np.nan
    return placement, np.where(periods > last - first, np.nan, values), owners
