"""From a source to the table to read: sheet, separator, encoding, header and direction."""

from collections.abc import Sequence
from functools import lru_cache

from lagwise.errors import ReadError
from lagwise.io.choices import SEPARATORS, ReadChoices
from lagwise.io.dates.candidates import time_sources
from lagwise.io.decisions import Decision, Stage, decided, question
from lagwise.io.limits import MAX_BYTES
from lagwise.io.numbers.columns import numeric_columns
from lagwise.io.preview import CellsInUse
from lagwise.io.source import Source, too_large
from lagwise.io.tables.across import unroll, unroll_few
from lagwise.io.tables.binary import PARQUET, WORKBOOKS, frame_sheet, read_parquet, read_workbook
from lagwise.io.tables.continued import continued_sheets
from lagwise.io.tables.layout import find_table, stacked_headers
from lagwise.io.tables.table import CellTable, Sheet, kept_with_table, normalised
from lagwise.io.tables.text import read_text
from lagwise.io.wording import quoted, quoted_list, shortened

_OFFERED_HEADER_ROWS = 20


def require_content(source: Source, limit: int) -> None:
    if len(source.content) > limit:
        raise too_large(source.name, limit)
    if not source.content or source.content.isspace():
        raise ReadError(f"{source.name} is empty. Choose a file with a column of numbers.")


def open_table(source: Source, choices: ReadChoices, limit: int = MAX_BYTES) -> Stage[CellTable]:
    require_content(source, limit)
    if not source.content.startswith((*WORKBOOKS, PARQUET)):
        yield from _text_format(choices.separator, choices.encoding)
    load = _sheets if len(source.content) <= MAX_BYTES else _sheets.__wrapped__
    sheets = load(source, choices.encoding, choices.separator, limit)
    sheet = yield from _choose_sheet(sheets, choices.sheet)
    if sheet.encoding:
        yield from _text_format(sheet.separator, sheet.encoding)
    return (yield from table_in(sheet, choices))


def table_in(sheet: Sheet, choices: ReadChoices) -> Stage[CellTable]:
    yield from (CellsInUse(sheet), sheet.note)
    yield _header_decision(sheet, None)
    header_row = choices.header_row
    if header_row is None:
        header_row = sheet.header_row or _choose_stacked(sheet, choices)
    filtered = tuple(normalised(str(column)) for column, _ in choices.where)
    if (table := _lay_out(sheet, header_row, choices.across, filtered)) is None:
        raise ReadError(
            f"{quoted(sheet.name)} holds no column of numbers. Choose a CSV file or workbook with "
            "one row per period, or check the separator."
        )
    yield CellsInUse(sheet, table)
    yield from table.notes
    yield _header_decision(sheet, table)
    if table.origins is not None or choices.across is not None:
        yield decided("across", table.origins is not None, (True, False))
    return table


@lru_cache(maxsize=4)
def _sheets(source: Source, encoding: str | None, separator: str | None, limit: int) -> list[Sheet]:
    if source.content.startswith(WORKBOOKS):
        sheets = read_workbook(source, limit)
        tables = filter(None, map(_table_of_numbers, sheets if len(sheets) > 1 else ()))
        return [*sheets, *continued_sheets(list(tables))]
    if source.content.startswith(PARQUET):
        frame, note = read_parquet(source, limit)
        return [frame_sheet(source.name, frame, limit, note)]
    return [read_text(source, encoding, separator, limit)]


@kept_with_table
def _lay_out(
    sheet: Sheet, header_row: int | None, across: bool | None, filtered: tuple[str, ...]
) -> CellTable | None:
    if header_row is not None and not 0 <= header_row < len(sheet.cells):
        raise ReadError(f"No data follow row {header_row}. Choose another header row.")
    unrolled = None if across is False else unroll(sheet, header_row, filtered)
    if across and not unrolled:
        unrolled = unroll_few(sheet, filtered)
    return unrolled or find_table(sheet, header_row)


def _table_of_numbers(sheet: Sheet, header_row: int | None = None) -> CellTable | None:
    try:
        table = _lay_out(sheet, header_row or sheet.header_row, None, ())
    except ReadError:  # One table's fault must not bar the others.
        return None
    return table if table and numeric_columns(table) else None


def _rank(sheet: Sheet, header_row: int | None = None) -> tuple[bool, bool, int]:
    """A rank by whether there is a visible table of numbers, whether it is dated, and its rows."""
    if not (table := _table_of_numbers(sheet, header_row)):
        return False, False, 0
    return not sheet.is_hidden, bool(time_sources(table)), len(table.rows)


def _choose_sheet(sheets: Sequence[Sheet], wanted: str | int | None) -> Stage[Sheet]:
    names = [sheet.name for sheet in sheets]
    if not sheets:
        raise ReadError("The workbook has no worksheet. Save the data as xlsx or CSV.")
    if wanted is None and len(sheets) == 1:
        return sheets[0]
    known = {str(n): s for n, s in enumerate(sheets, 1)} | dict(zip(names, sheets, strict=True))
    sheet = max(sheets, key=_rank) if wanted is None else known.get(str(wanted))
    yield decided("sheet", sheet and sheet.name, names)
    if sheet is None:
        raise ReadError(f"There is no sheet {quoted(wanted)}. Use one of {quoted_list(names)}.")
    if wanted is None:
        others = [name for name in names if f" + {name} + " not in f" + {sheet.name} + "]
        yield f"Read {quoted(sheet.name)}, which has the longest series of the visible sheets."
        yield f"Left out the sheets {quoted_list(others)}." if others else ""
    return sheet


def _choose_stacked(sheet: Sheet, choices: ReadChoices) -> int | None:
    """The header row of the table that is meant, where several lie one below the other."""
    if len(rows := stacked_headers(sheet)) < 2:
        return None
    wanted = str(choices.value).casefold()
    named = [row for row in rows if wanted in map(str.casefold, sheet.cells[row])] or rows
    dated = [row for row in named if _rank(sheet, row + 1)[1]]
    if len(named) == 1 or (len(dated) == 1 and (named != rows or len(rows) == 2)):
        return (dated or named)[0] + 1
    decision = decided("header_row", None, {row + 1: _line(sheet, row) for row in named})
    problem = f"The file stacks {len(rows)} tables, each under its own header."
    raise question(problem, decision.options(choices))


def _text_format(separator: str | None, encoding: str | None) -> tuple[Decision, Decision]:
    return decided("separator", separator, SEPARATORS), decided("encoding", encoding, [encoding])


def _header_decision(sheet: Sheet, table: CellTable | None) -> Decision:
    used = table.header_rows if table else ()
    rows = {*sheet.filled_rows[:_OFFERED_HEADER_ROWS].tolist(), *used, *stacked_headers(sheet)}
    examples = {0: ""} | {row + 1: _line(sheet, row) for row in sorted(rows)}
    return decided("header_row", (used[0] + 1 if used else 0) if table else None, examples)


def _line(sheet: Sheet, row: int) -> str:
    return shortened(" ".join(sheet.cells[row, :12]))
