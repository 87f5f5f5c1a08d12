"""All the series of a table of cells, end to end in one long table."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats, Timeline
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.decisions import Stage
from lagwise.io.numbers.columns import read_other, read_values
from lagwise.io.series.absence import Rows, absent_is_zero
from lagwise.io.series.exogenous import exogenous_columns
from lagwise.io.series.keys import COLUMN_KEY, attributes
from lagwise.io.series.long_table import Layout, Panel
from lagwise.io.series.observations import Observations, are_events
from lagwise.io.series.placement import Placement
from lagwise.io.series.roles import ColumnRoles, find_roles
from lagwise.io.series.slotting import Slotted, onto_calendar
from lagwise.io.series.totals import incomplete_periods
from lagwise.io.tables.groups import first_rows, group_codes, rows_by_group
from lagwise.io.tables.table import CellTable


def stack_series(
    table: CellTable, choices: ReadChoices, by: list[ColumnRef], onto: Timeline | None = None
) -> Stage[Panel]:
    roles = yield from find_roles(table, choices, by)
    time = roles.time
    times = roles.times
    rows = roles.rows
    keys = roles.keys
    if keys:
        values = yield from read_values(table, roles.values[0], rows, choices)
        series = group_codes(*(key.codes[rows] for key in keys))
        firsts = rows[first_rows(series)]
        labels = {key.label: key.at(firsts).tolist() for key in keys}
    else:
        values = np.concatenate([read_other(table, c, rows, choices.decimal) for c in roles.values])
        series = np.arange(len(values)) // len(rows)
        rows = np.resize(rows, len(values))
        labels = {COLUMN_KEY.label: [column.label for column in roles.values]}
    names = list(zip(*labels.values(), strict=True))
    found = Observations(
        table, times, rows, times.local[rows], values=values, series=series, names=names, onto=onto
    )
    slotted = yield from onto_calendar(found, time, choices)
    layout, placement, values = yield from _stack(slotted, roles, choices)
    taken = (*roles.taken, *attributes(table, keys))
    drivers = dict(exogenous_columns(table, placement, taken, choices.decimal).items())
    used = {*time.parts, *keys, *roles.values, *roles.summed, *table.filters(choices)}
    others = (column.label for column in table.columns if column not in used)
    frame = yield from layout.table(labels, slotted.index, values, drivers, others)
    return Panel(
        table=frame,
        keys=tuple(frame)[: len(labels)],
        frequency=slotted.frequency.name,
        is_ledger=layout.is_ledger,
        name=roles.values[0].label if keys else "Value",
        possible_keys=roles.possible_keys,
        edges=slotted.edges,
    )


def _stack(
    slotted: Slotted, roles: ColumnRoles, choices: ReadChoices
) -> Stage[tuple[Layout, Placement, Floats]]:
    """The series' calendars end to end, with the value at each place."""
    found = slotted.found[slotted.kept]
    periods = slotted.periods[slotted.kept]
    native = slotted.native
    target = slotted.target
    last = slotted.last
    how = slotted.aggregate
    is_ledger = yield from _is_ledger(slotted, roles, choices)
    layout = Layout(
        periods,
        found.series,
        found.observed,
        count=len(found.names),
        last=last,
        is_ledger=is_ledger,
        limit=found.table.sheet.limit,
    )
    yield layout.note_on_absent(target.frequency)
    used = layout.places < layout.length
    placement = Placement(
        rows=found.rows[used],
        positions=layout.places[used],
        index=pd.RangeIndex(layout.length),
        length=layout.length,
        frequency=target.frequency,
        aggregate=how,
        empty=0.0 if is_ledger else np.nan,
    )
    values = placement.combined(found.values[used], how, placement.empty)
    values[layout.zeros] = 0
    if roles.summed and native and not is_ledger and how in ("sum", "mean"):
        seen = found.seen
        for number, at in rows_by_group(seen.series).items():
            gaps = yield from incomplete_periods(seen[at], roles.summed, native, target, choices)
            values[layout.origins[number] + gaps - slotted.first] = np.nan
    return layout, placement, np.where(layout.periods > last, np.nan, values)


def _is_ledger(slotted: Slotted, roles: ColumnRoles, choices: ReadChoices) -> Stage[bool]:
    found = slotted.found
    native = slotted.native
    if choices.aggregate not in (None, "sum") or not roles.keys:
        return choices.absent == "zero"
    if choices.aggregate and not roles.summed and choices.absent != "gap":
        seen = found.seen
        if are_events(seen.times, seen.series, native):
            return True
    if native is None:
        return choices.absent == "zero"
    series = group_codes(found.series, *(key.codes[found.rows] for key in roles.summed))
    rows = Rows(native.slots(found.times), series, found.values, native)
    return (yield from absent_is_zero(rows, roles.values[0].label, choices))
