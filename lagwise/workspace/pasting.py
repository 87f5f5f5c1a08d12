"""Future values copied from a spreadsheet."""

import math
import re
from collections import Counter

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, listed
from lagwise.errors import SpecError
from lagwise.io.numbers.cells import YES_NO, is_missing, is_number, possible_marks, to_number


def parse_pasted(text: str, grid: pd.DataFrame) -> pd.DataFrame:
    """The grid, filled from its first row with the pasted cells. Rows past its end are dropped.

    A header row and a leading column of dates are skipped. A header that names columns of the
    grid says where the cells go.
    """
    rows = [[cell.strip() for cell in re.split("[\t;]", line)] for line in text.splitlines()]
    while rows and not any(rows[-1]):
        rows.pop()
    header = rows.pop(0) if rows and not any(map(_is_value, rows[0])) else []
    if not rows:
        raise SpecError("The pasted text holds no numbers. Copy the cells from a spreadsheet.")
    if len(rows) == 1 == grid.shape[1] and all(map(_is_value, rows[0])):  # copied across
        rows = [[cell] for cell in rows[0]]
    cells = pd.DataFrame(rows[: len(grid)]).fillna("")
    mark = _decimal_mark([cell for row in rows for cell in row])
    filled = grid.copy()
    for name, source in _sources(header, cells, list(grid.columns)).items():
        values = np.array([_number(cell, mark) for cell in cells[source]])
        filled.iloc[: len(values), grid.columns.get_loc(name)] = values
    return filled


def _sources(header: list[str], cells: pd.DataFrame, names: list[str]) -> dict[str, int]:
    """For each column of the grid, the pasted one that fills it."""
    width = cells.shape[1]
    if named := {name: header.index(name) for name in names if name in header[:width]}:
        return named
    has_dates = width > 1 and (width > len(names) or not any(map(_is_value, cells[0])))
    if width - has_dates > len(names):
        raise SpecError(
            f"The pasted text has {counted(width, 'column')}, and the grid has only "
            f"{listed(names)}. Copy just those, with or without the dates."
        )
    return dict(zip(names, range(has_dates, width), strict=False))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell) or cell.lower() in YES_NO


def _decimal_mark(cells: list[str]) -> str:
    """What the unambiguous cells use. Without any, "1,234" has a thousands mark."""
    proofs = Counter(marks for marks in map(possible_marks, cells) if len(marks) == 1)
    return "," if proofs[","] > proofs["."] else "."


def _number(cell: str, mark: str) -> float:
    value = YES_NO.get(cell.lower(), to_number(cell, mark))
    if math.isnan(value) and not is_missing(cell):
        raise SpecError(f"The pasted cell {cell[:40]!r} is no number. Correct it and paste again.")
    return value
