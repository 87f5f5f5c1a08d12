"""Tables as the sheets of a workbook. Text stays text, and never becomes a formula or a link."""

import io
from collections.abc import Callable, Mapping

import pandas as pd
import xlsxwriter

from lagwise.core.frequency import Frequency
from lagwise.errors import LimitError

MOST_ROWS = 1_048_575  # below the header
_WORDY = ("setting", "value", "reason", "override", "note", "why", "method", "series")


def date_format(frequency: Frequency) -> str:
    return "yyyy-mm-dd hh:mm" if frequency.days < 1 else "yyyy-mm-dd"


def book_of(
    tables: Mapping[str, pd.DataFrame],
    frequency: Frequency,
    finish: Callable[[xlsxwriter.Workbook], object] = lambda book: None,
) -> bytes:
    if (longest := max(map(len, tables.values()))) > MOST_ROWS:
        raise LimitError(
            f"The table has {longest:,} rows, and a sheet holds {MOST_ROWS:,}. Take it as CSV."
        )
    file, dates = io.BytesIO(), date_format(frequency)
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    with xlsxwriter.Workbook(
        file, as_text | {"default_date_format": dates, "in_memory": True}
    ) as book:
        for name, table in tables.items():
            _write(book, name, table)
        finish(book)
    return file.getvalue()


def _write(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    for column, label in enumerate(table.columns):
        sheet.write_string(0, column, str(label), bold)
        sheet.set_column(column, column, 32 if label in _WORDY else 17)
    for row, cells in enumerate(table.itertuples(index=False), start=1):
        for column, cell in enumerate(cells):
            if isinstance(cell, pd.Timestamp) and cell.year < 1900:
                cell = cell.date().isoformat()  # a spreadsheet's calendar starts in 1900
            if isinstance(cell, str) or cell in (float("inf"), -float("inf")):
                sheet.write_string(row, column, str(cell))  # `write` would run {=…}
            elif not pd.isna(cell):
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
