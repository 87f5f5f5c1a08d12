"""A window on the raw cells, with the used ones marked."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lagwise.core.calendars import Ints
from lagwise.io.tables.table import CellTable, Column, Sheet
from lagwise.io.wording import shortened

_SIZE = 12
_MOST_CELLS = 5 * _SIZE**2  # of a column, which are enough to fill the window
_ROWS_ABOVE = 3

Cell = tuple[int, int]


@dataclass(frozen=True)
class Preview:
    """Raw rows with their row numbers. Marked cells are (index into rows, index into cells)."""

    rows: tuple[tuple[int, tuple[str, ...]], ...] = ()
    time_cells: frozenset[Cell] = frozenset()
    value_cells: frozenset[Cell] = frozenset()
    header_cells: frozenset[Cell] = frozenset()


@dataclass(frozen=True, eq=False)
class CellsInUse:
    """The part of a sheet that the reader has narrowed down to so far."""

    sheet: Sheet
    table: CellTable | None = None
    time: tuple[Column, ...] = ()
    value: Column | None = None
    rows: Ints | None = None  # of the table
    filters: tuple[Column, ...] = ()

    def preview(self) -> Preview:
        sheet = self.sheet
        table = self.table
        filled = self.sheet.filled_rows
        times = [cell for column in self.time for cell in self._cells(column)]
        values = self._cells(self.value)
        header_rows, body = (table.header_rows, table.rows) if table else ((), filled)
        above = filled[filled < body[0]][:_ROWS_ABOVE] if table else ()
        rows = _window(header_rows, above, (row for row, _ in values or times), body)
        used = [column for _, column in values + times]
        names = [0] if table and table.origins is not None else []
        leading = (column.position for column in (*self.filters, *self.time))
        columns = _window(names, used[:1], leading, used, range(sheet.cells.shape[1]))

        def visible(cells: Iterable[Cell]) -> frozenset[Cell]:
            return frozenset(
                (rows.index(r), columns.index(c)) for r, c in cells if r in rows and c in columns
            )

        return Preview(
            tuple((row + 1, tuple(map(shortened, sheet.cells[row, columns]))) for row in rows),
            visible(times),
            visible(values),
            visible((row, column) for row in header_rows for column in columns) - visible(times),
        )

    def _cells(self, column: Column | None) -> list[Cell]:
        """Where the sheet holds a column's first rows in use."""
        if not (column and (table := self.table)):
            return []
        used = (np.arange(len(table.rows)) if self.rows is None else self.rows)[:_MOST_CELLS]
        rows = table.rows[used].tolist()
        if table.origins is None or column.position >= 0:
            return [(row, column.position) for row in rows]
        rows = [table.header_rows[0]] * len(rows) if column in self.time else rows
        return list(zip(rows, table.origins[used].tolist(), strict=True))


def _window(*wanted: Iterable[int]) -> list[int]:
    """The first few distinct positions, in their order in the sheet."""
    distinct = dict.fromkeys(
        int(at) for each in wanted for at in islice(each, _MOST_CELLS) if at >= 0
    )
    return sorted(islice(distinct, _SIZE))
