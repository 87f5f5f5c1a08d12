"""Finding the table in a sheet: where the data start and end, and what the columns are called."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lagwise.core.calendars import Ints
from lagwise.core.wording import counted
from lagwise.io.dates.candidates import is_written_date
from lagwise.io.dates.numeric import counted_from_start
from lagwise.io.numbers.cells import DURATION, is_missing, is_number, take_apart
from lagwise.io.tables.headers import filled_down, find_header, header_cells, named_columns
from lagwise.io.tables.table import Cells, CellTable, Sheet, evenly_spaced, kept_with_table
from lagwise.io.wording import quoted, row_list

_SAMPLED_ROWS = 120
_SAMPLED_COLUMNS = 60
_MOST_TABLES = 50
_COMMENT_ROWS = 5


def find_table(sheet: Sheet, header_row: int | None) -> CellTable | None:
    """The table whose rows are observations, or None where the sheet holds no numbers."""
    rows = rows_below(sheet, header_row or 0)
    anchor = _anchor_column(
        sheet.cells[rows[evenly_spaced(len(rows), _SAMPLED_ROWS)], :_SAMPLED_COLUMNS]
    )
    if anchor is None:
        return None
    body = _body(sheet.cells, rows, anchor)
    if header_row is None:
        header_rows = find_header(sheet.cells, body, anchor)
    else:
        header_rows = (header_row - 1,) if header_row else ()
    headers = header_cells(sheet, header_rows, body)
    body = _with_blank_lines(sheet, body)
    first, *others = filled_down(named_columns(sheet, body, headers))
    above = sheet.cells[: min(header_rows, default=0)][-_COMMENT_ROWS:, :2]
    first, note = counted_from_start(first, map(" ".join, above))
    notes = (*surroundings(sheet, body, header_rows), note)
    return CellTable(sheet, (first, *others), body, header_rows, notes)


def rows_below(sheet: Sheet, header_row: int) -> Ints:
    """The filled rows under a header row, counted from 1, up to any table stacked below."""
    rows = sheet.filled_rows
    headers = stacked_headers(sheet)
    end = min((row for row in headers[1:] if row >= header_row > 0), default=len(sheet.cells))
    return rows[(rows >= header_row) & (rows < end)]


@kept_with_table
def stacked_headers(sheet: Sheet) -> list[int]:
    """The header rows of tables that lie one below the other, set apart by a blank or a title."""
    is_wide = np.r_[False, sheet.widths > 1, False]
    starts, ends = np.flatnonzero(np.diff(is_wide)).reshape(-1, 2).T
    headers: dict[tuple[str, ...], int] = {}
    for row in starts[ends - starts > 3][:_MOST_TABLES].tolist():
        header, *below = sheet.cells[row : row + 4, :_SAMPLED_COLUMNS]
        if not any(map(is_datum, header)) and all(any(map(is_figure, cells)) for cells in below):
            headers.setdefault(tuple(header), row)  # The same header again starts a new page.
    return list(headers.values())


def surroundings(sheet: Sheet, body: Ints, header_rows: tuple[int, ...]) -> tuple[str, ...]:
    """Notes on the rows that are neither header nor data."""
    inside = np.r_[header_rows, body].astype(int)
    outside = sheet.filled_rows[~np.isin(sheet.filled_rows, inside, kind="table")]
    notes = [] if header_rows else ["The table has no header, so its columns are numbered."]
    for place, rows in (
        ("above", outside[outside < body[0]]),
        ("below", outside[outside > body[0]]),
    ):
        if len(rows):
            first = quoted(" ".join(sheet.cells[rows[0]]))
            notes.append(
                f"Skipped {counted(len(rows), 'row')} {place} the data ({row_list(rows + 1)}), "
                f"such as {first}."
            )
    return tuple(notes)


def is_one_column(sheet: Sheet) -> bool:
    """Whether the cells are pieces of one number per line, such as "7,5" or "1 200 €"."""
    rows = sheet.filled_rows[evenly_spaced(len(sheet.filled_rows), _SAMPLED_ROWS)]
    if sheet.separator not in (",", " ") or len(rows) < 3:
        return False
    lines = [sheet.separator.join(sheet.cells[row, : sheet.lengths[row]]) for row in rows[1:]]
    if not all(is_number(line) or is_missing(line) for line in lines):
        return False
    lengths = sheet.lengths[rows]
    is_spaced = sheet.separator == " "
    if lengths[1:].max() == 1:
        return is_spaced  # Only the header was split.
    steps = np.diff(pd.to_numeric(sheet.cells[rows[1:], 0], errors="coerce"))
    counts_on = all(steps > 0) or all(steps < 0)  # as years would
    return not counts_on and (lengths[0] == 1 or (is_spaced and len(set(lengths)) > 1))


def is_figure(text: str) -> bool:
    """A number, perhaps with a unit after it, or a duration."""
    if is_number(text) or DURATION.fullmatch(text):
        return True
    return (written := take_apart(text)) is not None and len(written.unit) <= 4


def is_datum(text: str) -> bool:
    return is_figure(text) or is_written_date(text)


def _counts(sample: Cells, test: Callable[[str], bool]) -> Ints:
    return np.array([sum(map(test, filter(None, column))) for column in sample.T])


def _anchor_column(sample: Cells) -> int | None:
    """The column that tells data rows from others: the dates, or else the first of numbers."""
    numbers = _counts(sample, is_figure)
    dates = _counts(sample, is_written_date)
    if not (numbers.any() or dates.any()):
        return None
    if dates.max() >= max(min(2, numbers.max()), 0.3 * numbers.max()):
        return int(np.argmax(dates >= 0.9 * dates.max()))
    return int(np.argmax(numbers >= 0.7 * numbers.max()))


def _body(cells: Cells, rows: Ints, anchor: int) -> Ints:
    """From the first run of data rows to the last data row."""

    def is_anchored(row: int) -> bool:
        return is_datum(cells[row, anchor])

    def width(row: int) -> int:
        return sum(map(is_datum, filter(None, cells[row, :_SAMPLED_COLUMNS])))

    needed = min(2, int(np.median([width(row) for row in rows[evenly_spaced(len(rows), 21)]])))

    def starts_run(at: int) -> bool:
        following = rows[at + 1 : at + 4]
        is_data = is_anchored(rows[at]) and width(rows[at]) >= needed
        return is_data and 2 * sum(map(is_anchored, following)) >= len(following)

    first = next(filter(starts_run, range(len(rows))), 0)
    touches = np.r_[False, np.diff(rows) == 1, False]  # the row before
    # Rows just above the first full one may be data with their values missing.
    while touches[first] and (
        is_anchored(above := rows[first - 1]) or _is_gap(cells[above], anchor)
    ):
        first -= 1
    last = next((at for at in range(len(rows) - 1, first, -1) if is_anchored(rows[at])), first)
    # Under a date that is written once for all its rows, the last date has rows to come.
    is_outline = anchor == 0 and np.mean(cells[rows[first : last + 1], anchor] == "") > 0.3
    while touches[last + 1]:
        row = cells[rows[last + 1]]
        if not (_is_gap(row, anchor) or (is_outline and not row[0] and any(map(is_figure, row)))):
            break
        last += 1
    return rows[first : last + 1]


def _is_gap(row: Cells, anchor: int) -> bool:
    """A row that lacks the anchor but holds other data, and no words."""
    return (
        is_missing(row[anchor])
        and any(map(is_written_date, row))
        and all(is_missing(t) or is_datum(t) for t in row)
    )


def _with_blank_lines(sheet: Sheet, body: Ints) -> Ints:
    """In a single column, a blank line is a missing value, unless every other line is blank."""
    span = np.arange(body[0], body[-1] + 1)
    is_single_column = sheet.widths[body].max() == 1 == sheet.codes[body].any(axis=0).sum()
    return span if is_single_column and len(body) > 0.6 * len(span) else body
