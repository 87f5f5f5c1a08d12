"""From a source to the table to read: sheet, separator, encoding, header and direction."""

from functools import lru_cache

from lagwise.errors import ReadError
from lagwise.io.choices import ENCODINGS, SEPARATORS
from lagwise.io.dates.candidates import time_sources
from lagwise.io.numbers.columns import numeric_columns
from lagwise.io.results import Control
from lagwise.io.source import Source
from lagwise.io.tables.across import unroll
from lagwise.io.tables.layout import find_table, is_one_column
from lagwise.io.tables.table import Sheet, Table
from lagwise.io.tables.text import read_text
from lagwise.io.tables.workbooks import is_workbook, read_workbook
from lagwise.io.trail import Trail
from lagwise.io.wording import quoted, quoted_list, shortened

_CACHED_FILES = 4
_OFFERED_HEADER_ROWS = 20


def open_table(source: Source, trail: Trail) -> Table:
    source.require_allowed_size()
    if not source.content.strip():
        raise ReadError(f"{source.name} is empty. Choose a file with a column of numbers.")
    choices = trail.choices
    if is_workbook(source):
        key: tuple[str | None, str | None] = (None, None)
        number = _choose_sheet(source, trail)
    else:
        key, number = (choices.encoding, choices.separator), 0
        _offer_text_format(None, trail)
        _offer_text_format(_sheets(source, *key)[0], trail)
    trail.sheet = sheet = _sheets(source, *key)[number]
    _offer_header(sheet, None, trail)
    table = _table(source, key, number, choices.header_row, choices.across)
    if table is None:
        raise ReadError(
            f"{quoted(sheet.name)} holds no column of numbers. Choose a CSV file or workbook with "
            "one row per period, or check the separator."
        )
    trail.table = table
    trail.notes.extend(table.notes)
    _offer_header(sheet, table, trail)
    if table.origins is not None or choices.across is not None:
        directions = {True: "Across the columns", False: "Down the rows"}
        trail.offer("across", "Time runs", directions, table.origins is not None)
    return table


@lru_cache(maxsize=_CACHED_FILES)
def _sheets(source: Source, encoding: str | None, separator: str | None) -> list[Sheet]:
    if is_workbook(source):
        return read_workbook(source)
    sheet = read_text(source, encoding, separator)
    if separator is None and is_one_column(sheet):
        sheet = read_text(source, sheet.encoding, "")
    return [sheet]


@lru_cache(maxsize=_CACHED_FILES)
def _table(
    source: Source,
    key: tuple[str | None, str | None],
    number: int,
    header_row: int | None,
    across: bool | None,
) -> Table | None:
    return _lay_out(_sheets(source, *key)[number], header_row, across)


def _lay_out(sheet: Sheet, header_row: int | None, across: bool | None) -> Table | None:
    if header_row is not None and not 0 <= header_row < len(sheet.cells):
        raise ReadError(f"No data follow row {header_row}. Choose another header row.")
    unrolled = None if across is False else unroll(sheet, header_row)
    return unrolled or find_table(sheet, header_row)


@lru_cache(maxsize=_CACHED_FILES)
def _promise(source: Source) -> list[tuple[bool, int]]:
    """For each sheet, whether it holds a dated series, and the rows of its table."""
    tables = (_lay_out(sheet, None, None) for sheet in _sheets(source, None, None))
    return [
        (bool(time_sources(t)), len(t.rows)) if t and numeric_columns(t) else (False, 0)
        for t in tables
    ]


def _choose_sheet(source: Source, trail: Trail) -> int:
    names = [sheet.name for sheet in _sheets(source, None, None)]
    wanted = trail.choices.sheet
    if not names:
        raise ReadError(f"{source.name} has no worksheet. Save the data as xlsx or CSV.")
    number: int | None = 0
    if wanted is not None:
        positions = [str(position) for position in range(1, len(names) + 1)]
        matches = (found.index(str(wanted)) for found in (names, positions) if str(wanted) in found)
        number = next(matches, None)
    elif len(names) > 1:
        promise = _promise(source)
        number = promise.index(max(promise))
        trail.note(
            f"Read the sheet {quoted(names[number])}, which has the longest series of the "
            f"{len(names)}."
        )
    if len(names) > 1 or number is None:
        # Another sheet has other columns, so the choices that name them do not carry over.
        fresh = {"time": None, "value": None, "where": (), "header_row": None, "across": None}
        options = tuple(trail.option(name, "", sheet=name, **fresh) for name in names)
        trail.add(Control("sheet", "Sheet", options, number, primary=True))
    if number is None:
        raise ReadError(f"There is no sheet {quoted(wanted)}. Use one of {quoted_list(names)}.")
    return number


def _offer_text_format(sheet: Sheet | None, trail: Trail) -> None:
    trail.offer("separator", "Separator", SEPARATORS, sheet and sheet.separator)
    trail.offer("encoding", "Encoding", ENCODINGS, sheet and sheet.encoding)


def _offer_header(sheet: Sheet, table: Table | None, trail: Trail) -> None:
    header_rows = table.header_rows if table else ()
    rows = sorted({*sheet.filled_rows[:_OFFERED_HEADER_ROWS].tolist(), *header_rows})
    labels = {0: "No header"} | {row + 1: f"Row {row + 1}" for row in rows}
    examples = {row + 1: shortened(" ".join(sheet.cells[row, :12])) for row in rows}
    current = None if table is None else header_rows[0] + 1 if header_rows else 0
    trail.offer("header_row", "Header", labels, current, examples)
