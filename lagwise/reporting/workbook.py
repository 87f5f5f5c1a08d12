"""The forecast and its background as an Excel workbook, with a chart of its own."""

import io

import pandas as pd
import xlsxwriter

from lagwise.errors import LagwiseError
from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE
from lagwise.reporting.tables import TABLES, timed
from lagwise.workspace.study import Study
from lagwise.workspace.views import Viewed, viewed

CHART_DATA = "Chart data"
_BAND = {"color": BLUE, "width": 0.75, "dash_type": "dash"}
_LINES = {
    "actual": {"color": GREY, "width": 1.25},
    "forecast": {"color": BLUE, "width": 2.25},
    "scenario_b_forecast": {"color": ORANGE, "width": 2.25},
}


def workbook(study: Study) -> bytes:
    file, shown = io.BytesIO(), viewed(study)
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    dates = "yyyy-mm-dd hh:mm" if study.frequency.days < 1 else "yyyy-mm-dd"
    tables = _tables(study) | {CHART_DATA: _chart_data(shown)}
    with xlsxwriter.Workbook(
        file, as_text | {"default_date_format": dates, "in_memory": True}
    ) as book:
        for name, table in tables.items():
            _write(book, name, table)
        chart = _chart(book, tables[CHART_DATA], shown, dates)
        book.worksheets()[0].insert_chart(1, tables["Forecast"].shape[1] + 1, chart)
    return file.getvalue()


def _tables(study: Study) -> dict[str, pd.DataFrame]:
    """Those that the analysis has; none of them starts a search."""
    wanted = {
        "future-values": bool(study.analysis.effects.drivers),
        "fitted": study.has_model,
        "leaderboard": study.has_model and (not study.analysis.orders or study.job.finished),
        "adjusted": False,
    }
    tables = {}
    for name, make in TABLES.items():
        if wanted.get(name, True):
            title = name.capitalize().replace("-", " ")
            try:
                tables[title] = make(study)
            except LagwiseError as error:
                tables[title] = pd.DataFrame({"not available": [str(error)]})
    return tables


def _chart_data(shown: Viewed) -> pd.DataFrame:
    past = shown.past.iloc[-max(4 * len(shown.table), 48) :].to_frame("actual")
    lines = shown.table.filter(regex="^(lower|upper)_|forecast$|^statistical")
    return timed(pd.concat([past, lines]) if len(past) else lines)


def _chart(
    book: xlsxwriter.Workbook, table: pd.DataFrame, shown: Viewed, dates: str
) -> xlsxwriter.chart.Chart:
    chart = book.add_chart({"type": "line"})
    for column, name in enumerate(table.columns[1:], start=1):
        chart.add_series(
            {
                "name": [CHART_DATA, 0, column],
                "categories": [CHART_DATA, 1, 0, len(table), 0],
                "values": [CHART_DATA, 1, column, len(table), column],
                "line": _LINES.get(name, _BAND),
            }
        )
    is_dated = table["time"].dtype.kind == "M"
    labels = {"num_format": dates if is_dated else "0", "label_position": "low"}
    chart.set_x_axis(labels | {"text_axis": True, "interval_unit": max(len(table) // 8, 1)})
    chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#e6e9ef"}}})
    chart.set_title({"name": f"{shown.label}{shown.unit and ' in %'}", "name_font": {"size": 12}})
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 820, "height": 400})
    return chart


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
