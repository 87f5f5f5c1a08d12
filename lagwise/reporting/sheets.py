"""Tables as the sheets of a workbook. Text stays text, and never becomes a formula or a link."""

import io
import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.format import Format

from lagwise.core.frequency import Frequency
from lagwise.errors import LimitError

MOST_ROWS = 1_048_575  # below the header
_SHARES = ("change_on_last_year", "error_saved", "held_", "wape", "bias")
_WORDY = ("setting", "value", "reason", "override", "note", "why", "method", "series", "sentence")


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
    file = io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    with xlsxwriter.Workbook(file, as_text | {"in_memory": True}) as book:
        dates = book.add_format(
            {"num_format": date_format(frequency), "align": "left", "indent": 1}
        )
        for name, table in tables.items():
            _write(book, name, table, dates)
        finish(book)
    return file.getvalue()


def _write(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame, dates: Format) -> None:
    sheet = book.add_worksheet(name)
    for column, (label, values) in enumerate(table.items()):
        side = "right" if values.dtype.kind in "fiu" else "left"
        heading = book.add_format({"bold": True, "bottom": 1, "align": side, "indent": 1})
        sheet.write_string(0, column, str(label), heading)
        look = {"num_format": _number_format(str(label), values), "align": side, "indent": 1}
        width = 32 if label in _WORDY else min(max(len(str(label)) + 4, 14), 32)
        sheet.set_column(
            column, column, 19 if values.dtype.kind == "M" else width, book.add_format(look)
        )
    for row, cells in enumerate(table.itertuples(index=False), start=1):
        for column, cell in enumerate(cells):
            if isinstance(cell, pd.Timestamp) and cell.year < 1900:
                cell = cell.date().isoformat()  # a spreadsheet's calendar starts in 1900
            if isinstance(cell, str) or cell in (float("inf"), -float("inf")):
                sheet.write_string(row, column, str(cell))  # `write` would run {=…}
            elif isinstance(cell, pd.Timestamp):
                sheet.write_datetime(row, column, cell, dates)
            elif not pd.isna(cell):
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _number_format(label: str, values: pd.Series) -> str:
    """Four digits of the smaller values show, and the cells keep all of them."""
    if values.dtype.kind != "f":
        return "General"
    if label.startswith(_SHARES):
        return "0.0%"
    sizes = values[np.isfinite(values) & (values != 0)].abs()
    if sizes.empty:
        return "General"
    if not (sizes % 1).any():
        return "#,##0"
    decimals = 3 - math.floor(math.log10(sizes.quantile(0.1)))
    return "General" if decimals > 6 else f"#,##0.{'0' * decimals}".rstrip(".")
