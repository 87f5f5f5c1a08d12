"""Exogenous columns, the possible drivers: other numbers and yes/no, on the series' calendar."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lagwise.io.limits import most_cells
from lagwise.io.numbers.columns import holds_yes_no, numeric_columns, read_other
from lagwise.io.series.keys import is_label, is_level
from lagwise.io.series.placement import Placement
from lagwise.io.tables.table import CellTable, Column


def exogenous_columns(
    table: CellTable, placement: Placement, taken: Iterable[Column], decimal: str | None
) -> pd.DataFrame:
    numeric = set(numeric_columns(table))
    excluded = set(taken)
    free = (c for c in table.columns if c not in excluded and not is_label(table, c))
    wanted = [column for column in free if column in numeric or holds_yes_no(column)]
    columns = {}
    for column in wanted[: most_cells(table.sheet.limit) // len(placement.index)]:
        values = read_other(table, column, placement.rows, decimal)
        adds_up = placement.aggregate == "sum" and not is_level(column)
        aggregate = "mean" if placement.aggregate == "sum" and not adds_up else placement.aggregate
        columns[column.label] = placement.combined(
            values, aggregate, placement.empty if adds_up else np.nan
        )
    frame = pd.DataFrame(columns, index=placement.index, dtype=float).dropna(axis=1, how="all")
    filled = np.flatnonzero(frame.notna().any(axis=1))
    return frame.iloc[: max(placement.length, filled.max(initial=0) + 1)]
