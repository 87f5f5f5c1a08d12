"""The table's other numeric and yes/no columns, on the calendar of the series."""

import re

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats
from lagwise.io.limits import MAX_CELLS
from lagwise.io.numbers.columns import holds_yes_no, numeric_columns, read_other
from lagwise.io.series.placement import Placement
from lagwise.io.series.selection import filters_of, is_row_counter
from lagwise.io.tables.table import Column, Table
from lagwise.io.trail import Trail
from lagwise.io.words import folded, unit_named

_LEVEL = re.compile(
    r"%|°|price|preis|prix|prec[io]|temp|(?<![a-z])(rate|ratio|index|cpi|share|percent|pct|avg|average|mean|level|humidity|unemployment)"
)


def other_columns(table: Table, placement: Placement, trail: Trail) -> pd.DataFrame:
    taken = {
        trail.value_column,
        *trail.time_columns,
        *filters_of(table, trail),
    }
    numeric = set(numeric_columns(table))
    wanted = [
        column
        for column in table.columns
        if column not in taken
        and (column in numeric or holds_yes_no(column))
        and not (is_row_counter(table, column) or unit_named(column.label))
    ]
    spread = {}
    for column in wanted[: MAX_CELLS // len(placement.index)]:
        values = read_other(table, column, placement.rows, trail.choices.decimal)
        adds_up = placement.aggregate == "sum" and not _is_level(column, values)
        aggregate = "mean" if placement.aggregate == "sum" and not adds_up else placement.aggregate
        spread[column.label] = placement.spread(
            values, aggregate, placement.empty if adds_up else np.nan
        )
    frame = pd.DataFrame(spread, index=placement.index, dtype=float).dropna(axis=1, how="all")
    filled = np.flatnonzero(frame.notna().any(axis=1))
    return frame.iloc[: max(placement.length, filled.max(initial=0) + 1)]


def _is_level(column: Column, values: Floats) -> bool:
    """Prices, rates and flags are averaged even where the values are totalled."""
    is_flag = np.isin(values[~np.isnan(values)], (0, 1)).all()
    return bool(is_flag or _LEVEL.search(folded(column.label)) or "%" in column.sample[0])
