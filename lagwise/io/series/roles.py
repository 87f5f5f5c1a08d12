"""What each column is to a table of many series: time, key, value or driver."""

from dataclasses import dataclass

from lagwise.core.calendars import Ints
from lagwise.errors import ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.dates.choice import choose_time, choose_times, numbered_periods
from lagwise.io.dates.columns import Times
from lagwise.io.dates.sources import TimeSource
from lagwise.io.decisions import Stage
from lagwise.io.series.keys import COLUMN_KEY, categories, measures, panel_keys, stacking_keys
from lagwise.io.series.selection import choose_value, matching_rows
from lagwise.io.tables.table import CellTable, Column


@dataclass(frozen=True, eq=False)
class ColumnRoles:
    time: TimeSource
    times: Times
    rows: Ints  # that the filters leave
    keys: tuple[Column, ...]  # outermost first; none where each series has a column
    values: tuple[Column, ...]  # one, unless each series has a column
    summed: tuple[Column, ...]  # keys of the table that the chosen ones leave together
    taken: tuple[Column, ...]  # all that can be no driver
    possible_keys: tuple[str, ...]


def find_roles(table: CellTable, choices: ReadChoices, by: list[ColumnRef]) -> Stage[ColumnRoles]:
    time, times = yield from panel_times(table, choices)
    rows = yield from matching_rows(table, choices)
    filters = table.filters(choices)
    value = table.value(choices)
    labels = {column.label for column in table.columns}
    named = tuple(table.column(name) for name in by if name in labels)
    stacking = stacking_keys(table, times, value, named)
    keys = found_keys = panel_keys(table, times, value, stacking)
    if by and by != [key.label for key in keys]:
        keys = tuple(dict.fromkeys(map(table.column, by)))
    if keys in ((), (COLUMN_KEY,)):
        keys = ()
        taken = table.columns
        amounts = (column for column in measures(table) if column not in time.parts)
        values = tuple(dict.fromkeys([*amounts, *filter(None, [value])]))
        values = values or ((yield from choose_value(table, time.parts, (), rows, choices)),)
    else:
        value = yield from choose_value(table, time.parts, keys, rows, choices)
        values = (value,)
        taken = (value, *keys, *found_keys, *time.parts, *filters)
    names = {*keys, *stacking, *categories(table)} - {value, *filters}
    return ColumnRoles(
        time=time,
        times=times,
        rows=rows,
        keys=keys,
        values=values,
        summed=tuple(key for key in stacking if key not in keys),
        taken=taken,
        possible_keys=tuple(
            c.label for c in sorted(names, key=lambda c: (len(c.texts), c.position))
        ),
    )


def panel_times(table: CellTable, choices: ReadChoices) -> Stage[tuple[TimeSource, Times]]:
    if numbered := numbered_periods(table):
        return numbered
    if not (time := (yield from choose_time(table, choices))):
        raise ReadError("Several series need dates to line them up. Choose the time column.")
    return time, (yield from choose_times(table, time, choices))
