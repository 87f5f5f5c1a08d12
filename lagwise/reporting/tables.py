"""The forecast and its background as CSV and as a workbook."""

import io

import pandas as pd
import xlsxwriter

from lagwise.errors import LagwiseError
from lagwise.reporting.settings import settings
from lagwise.workspace.study import Study

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(text: str) -> str:
    """CSV has no types, so only an apostrophe keeps a spreadsheet from running text."""
    try:
        float(text)
    except ValueError:
        return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
    return text


def to_csv(table: pd.DataFrame) -> str:
    safe = table.map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
    return safe.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def timed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis("time").reset_index()


def forecast_table(study: Study) -> pd.DataFrame:
    return timed(study.forecast())


def fitted_table(study: Study) -> pd.DataFrame:
    """From the fit on all the data. Residuals are in original units."""
    table = pd.DataFrame(
        {"actual": study.split.whole, "fitted": study.model_results.final.fitted_values}
    )
    return timed(table.assign(residual=table["actual"] - table["fitted"]))


def leaderboard_table(study: Study) -> pd.DataFrame:
    """Of a cancelled search, the models that were fitted."""
    if not study.job.search.stop:
        study.job.finish()
    return study.job.search.table()


def settings_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(settings(study), columns=["setting", "value", "reason"])


TABLES = {
    "forecast": forecast_table,
    "fitted": fitted_table,
    "leaderboard": leaderboard_table,
    "settings": settings_table,
}


def workbook(study: Study) -> bytes:
    file = io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    dates = "yyyy-mm-dd hh:mm" if study.frequency.days < 1 else "yyyy-mm-dd"
    with xlsxwriter.Workbook(
        file, as_text | {"default_date_format": dates, "in_memory": True}
    ) as book:
        for name, make in TABLES.items():
            try:
                table = make(study)
            except LagwiseError as error:
                if make is forecast_table:
                    raise
                table = pd.DataFrame({"not available": [str(error)]})
            _write(book, name.capitalize(), table)
    return file.getvalue()


def _write(book: xlsxwriter.Workbook, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
    for row, cells in enumerate(table.itertuples(index=False), start=1):
        for column, cell in enumerate(cells):
            if isinstance(cell, pd.Timestamp) and cell.year < 1900:
                cell = cell.date().isoformat()  # a spreadsheet's calendar starts in 1900
            if isinstance(cell, str) or cell in (float("inf"), -float("inf")):
                sheet.write_string(row, column, str(cell))  # `write` would run {=…}
            elif not pd.isna(cell):
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, table.shape[1] - 1, 32 if name == "Settings" else 17)
