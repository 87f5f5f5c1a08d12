"""The grid of all series. It stays on the page, and assets/series-grid.js hands it its rows.

Drawn anew like a region, it would lose its sorting and its place with every click.
"""

import json
import math
from typing import Any

import dash_ag_grid as dag
import numpy as np
from dash import html

from lagwise.core.wording import compact
from lagwise.panel.hierarchy import ALL
from lagwise.panel.task import FAILED
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.planning.table_rows import Row, needing_a_look, past_values

SPARK_POINTS = 48


def _column(field: str, title: str, least: int, **more: Any) -> dict[str, Any]:
    return {"field": field, "headerName": title, "minWidth": least, "flex": least} | more


def _figure(field: str, title: str, width: int, hint: str) -> dict[str, Any]:
    """It sorts and filters by the number, and shows the text."""
    text = {"function": f"params.data.{field}Text"}
    more = {"valueFormatter": text, "filter": "agNumberColumnFilter", "headerTooltip": hint}
    return _column(field, title, width, type="rightAligned", **more)


def grid() -> dag.AgGrid:
    natural = {"function": "naturalOrder"}
    plain = {"sortable": False, "filter": False, "getQuickFilterText": {"function": "''"}}
    columns = [
        _column("name", "Series", 160, flex=340, cellRenderer="SeriesName", comparator=natural),
        _figure("total", "Forecast", 110, "The total over the horizon"),
        _column("look", "Needs a look", 180, cellRenderer="Concern", tooltipField="why"),
        _column("spark", "Past and ahead", 140, cellRenderer="Sparkline", **plain),
        _figure("change", "On last year", 125, "In percent of the same periods a year before"),
        _figure(
            "excess", "Backtest error", 135, "In percent more or less than repeating last season"
        ),
        _column("method", "Method", 170, flex=220, tooltipField="method"),
        _column("id", "Override", 90, flex=0, width=90, cellRenderer="Pencil", **plain),
    ]
    options = {
        "rowHeight": 34,
        "headerHeight": 36,
        "animateRows": False,
        "tooltipShowDelay": 300,
        "enableBrowserTooltips": True,
        "suppressDragLeaveHidesColumns": True,
        "cacheQuickFilter": True,
        "localeText": {"noRowsToShow": "No series to show", "loadingOoo": "Forecasting…"},
    }
    return dag.AgGrid(
        id="series-grid",
        columnDefs=columns,
        defaultColDef={"filter": True, "cellDataType": False},
        getRowId="params.data.id",
        dashGridOptions=options,
        style={"height": None},
    )


def packed_rows(study: TableStudy, found: list[Row]) -> str:
    """Those that need a look come first."""
    ordered = [*needing_a_look(found), *(each for each in found if not each.concerns)]
    return json.dumps([_row(study, each) for each in ordered], separators=(",", ":"))


def rows_holder(packed: str) -> html.Div:
    marks: dict[str, Any] = {"data-rows": packed}
    return html.Div(hidden=True, **marks)


def _row(study: TableStudy, row: Row) -> dict[str, Any]:
    change, excess = 100 * row.change, -100 * row.outcome.score.gain
    figures = {
        "total": (row.total, compact(row.total)),
        "change": (round(change, 2), f"{change:+.1f}%"),
        "excess": (round(excess, 1), f"{abs(excess):.0f}% {'more' if excess > 0 else 'less'}"),
    }
    cells: dict[str, Any] = {
        "id": json.dumps(row.key),
        "name": row.name,
        "isTotal": row.key in study.plan.totals,
        "isTop": row.key in study.plan.totals and set(row.key) == {ALL},
        "isOverridden": any(each.series == row.key for each in study.analysis.overrides),
        "look": ", ".join(row.concerns),
        "tone": "bad" if FAILED in row.concerns else "warning",
        "why": row.why,
        "method": row.method,
        "spark": _spark(study, row),
    }
    for name, (value, text) in figures.items():
        is_known = math.isfinite(value)
        cells |= {name: value if is_known else None, f"{name}Text": text if is_known else "–"}
    return cells


def _spark(study: TableStudy, row: Row) -> list[str]:
    """The past and the forecast, each point a character from "0" up; a space is a gap."""
    ahead, season = row.outcome.distribution.mean, study.collection.blank.period
    past = past_values(study, row.key)[-max(3 * len(ahead), season + len(ahead)) :]
    stride = math.ceil((len(past) + len(ahead)) / SPARK_POINTS)
    past, ahead = past[::-stride][::-1], ahead[::stride]
    values = np.r_[past, ahead]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    codes = np.nan_to_num(48.5 + 40 * (values - low) / (high - low or 1), nan=32)
    text = codes.astype(np.uint8).tobytes().decode()
    return [text[: len(past)], text[len(past) :]]
