"""The forecast and its background as an Excel workbook, with a chart of its own."""

import pandas as pd
import xlsxwriter

from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE
from lagwise.reporting.csv_text import timed
from lagwise.reporting.sections import SECTIONS, one_series, title_of
from lagwise.reporting.sheets import book_of, date_format
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.series.views import Viewed, viewed

CHART_DATA = "Chart data"
_BAND = {"color": BLUE, "width": 0.75, "dash_type": "dash"}
_LINES = {
    "actual": {"color": GREY, "width": 1.25},
    "forecast": {"color": BLUE, "width": 2.25},
    "scenario_b_forecast": {"color": ORANGE, "width": 2.25},
}


def workbook(analysis: Analysis) -> bytes:
    """The sheets of all the report's sections. That of one series has a chart too."""
    title = title_of(analysis)
    tables = dict[str, pd.DataFrame]()
    for section in SECTIONS:
        tables |= section.frames(analysis)
    frequency = collection_of(analysis.data).frequency
    if not (forecast := one_series(analysis)):
        return book_of(tables, frequency)
    shown = viewed(forecast)
    tables[CHART_DATA] = _chart_data(shown)

    def add_chart(book: xlsxwriter.Workbook) -> None:
        view = "" if shown.name == "level" else f": {shown.label.lower()}{shown.unit and ' in %'}"
        chart = _chart(book, tables[CHART_DATA], title + view, date_format(frequency))
        book.worksheets()[0].insert_chart(1, tables["Forecast"].shape[1] + 1, chart)

    return book_of(tables, frequency, add_chart)


def _chart_data(shown: Viewed) -> pd.DataFrame:
    past = shown.past.iloc[-max(4 * len(shown.table), 48) :].to_frame("actual")
    lines = shown.table.filter(regex="^(lower|upper)_|forecast$|^statistical")
    return timed(pd.concat([past, lines]) if len(past) else lines)


def _chart(
    book: xlsxwriter.Workbook, table: pd.DataFrame, title: str, dates: str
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
    labels = {
        "num_format": dates if is_dated else "0",
        "label_position": "low",
        "major_tick_mark": "none",
    }
    chart.set_x_axis(labels | {"text_axis": True, "interval_unit": max(len(table) // 8, 1)})
    grid = {"visible": True, "line": {"color": "#e6e9ef"}}
    chart.set_y_axis({"major_gridlines": grid, "line": {"none": True}})
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 820, "height": 400})
    return chart
