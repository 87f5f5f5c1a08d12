"""Tables as the sheets of a workbook. Text stays text, and never becomes a formula or a link."""

import io
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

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
    finish: Callable | None = None,
) -> bytes:
    if (longest := max(map(len, tables.values()))) > MOST_ROWS:
        raise LimitError(
            f"The table has {longest:,} rows, and a sheet holds {MOST_ROWS:,}. Take it as CSV."
        )
    file = io.BytesIO()
    options = {"default_date_format": date_format(frequency), "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"in_memory": True}) as book:
        for name, table in tables.items():
            _write(book, name, table)
        if finish:
            finish(book)
    return file.getvalue()


def _write(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, Worksheet.write_string)  # `write` would run {=…}
    for column, (label, values) in enumerate(table.items()):
        look = {"align": "right" if values.dtype.kind in "fiu" else "left", "indent": 1}
        sheet.write(0, column, str(label), book.add_format(look | {"bold": True, "bottom": 1}))
        width = 32 if label in _WORDY else min(max(len(str(label)) + 4, 14), 32)
        cells = book.add_format(look | {"num_format": _number_format(str(label), values)})
        sheet.set_column(column, column, 19 if values.dtype.kind == "M" else width, cells)
        sheet.write_column(1, column, map(_cell, values))
    sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _cell(value: Any) -> Any:
    if isinstance(value, pd.Timestamp) and value.year < 1900:
        return value.date().isoformat()  # a spreadsheet's calendar starts in 1900
    if isinstance(value, str) or value in (math.inf, -math.inf):
        return str(value)
    return None if pd.isna(value) else value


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
