"""A window on the raw cells, with the used ones marked."""

from collections.abc import Iterable
from itertools import chain, islice

from lagwise.io.results import Preview
from lagwise.io.tables.table import Table
from lagwise.io.trail import Trail
from lagwise.io.wording import shortened

_SIZE = 12
_ROWS_ABOVE = 3

Cell = tuple[int, int]


def preview_of(trail: Trail) -> Preview:
    sheet, table = trail.sheet, trail.table
    if sheet is None:
        return Preview()
    time_cells, value_cells = _used_cells(table, trail) if table else ([], [])
    header_rows = table.header_rows if table else ()
    used_rows = [row for row, _ in value_cells or time_cells]
    above = sheet.filled_rows[sheet.filled_rows < table.rows[0]][:_ROWS_ABOVE] if table else []
    rows = _window(chain(header_rows, above, used_rows, table.rows if table else sheet.filled_rows))
    filters = (
        [c.position for c in table.columns if c.label in dict(trail.choices.where)] if table else []
    )
    leading = filters + ([0] if table and table.origins is not None else [])
    used_columns = [column for _, column in value_cells + time_cells]
    columns = _window(
        chain(
            leading,
            used_columns[:1],
            [c.position for c in trail.time_columns],
            used_columns,
            range(sheet.cells.shape[1]),
        )
    )

    def visible(cells: Iterable[Cell]) -> frozenset[Cell]:
        return frozenset(
            (rows.index(r), columns.index(c)) for r, c in cells if r in rows and c in columns
        )

    return Preview(
        tuple((row + 1, tuple(shortened(sheet.cells[row, c]) for c in columns)) for row in rows),
        visible(time_cells),
        visible(value_cells),
        visible((row, column) for row in header_rows for column in columns) - visible(time_cells),
    )


def _window(wanted: Iterable[int]) -> list[int]:
    """The first few distinct positions, in their order in the sheet."""
    window: set[int] = set()
    for position in wanted:
        if position >= 0:
            window.add(int(position))
        if len(window) == _SIZE:
            break
    return sorted(window)


def _used_cells(table: Table, trail: Trail) -> tuple[list[Cell], list[Cell]]:
    """The time cells and value cells of the first rows in use."""
    used = range(len(table.rows)) if trail.used_rows is None else trail.used_rows
    time_cells, value_cells = [], []
    for at in islice(used, _SIZE * _SIZE * 5):
        row = int(table.rows[at])
        origin = -1 if table.origins is None else int(table.origins[at])
        for column in trail.time_columns:
            time_cells.append(
                (row, column.position) if column.position >= 0 else (table.header_rows[0], origin)
            )
        if trail.value_column:
            value_cells.append((row, trail.value_column.position if origin < 0 else origin))
    return time_cells, value_cells
