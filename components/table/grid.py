"""The planning grid: a tree of totals and series, over the lines of the chosen row.

The grid itself stays on the page, so that it keeps its place and its focus. A region sends it its
rows and columns, and assets/planning-grid.js turns clicks, typing and pasting into actions.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
import numpy as np
from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import div, note
from components.frame.regions import View, region
from components.inputs.side_files import upload_beside
from components.tab import Tab
from components.table import tables
from components.table.tables import chosen_row, look, of_table
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.task import FAILED
from lagwise.workspace.entry import editing
from lagwise.workspace.table import worksheet
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.numerals import amounts
from lagwise.workspace.table.overview import FIGURES
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.tree import Branch, tree
from lagwise.workspace.table.view_state import PAGE, TableView
from lagwise.workspace.table.worksheet import FINAL, OVERRIDE, Line, Worksheet

SEARCH_MS = 300
_STAKE = "Its forecast or its latest sales, whichever is more; in money if there is a price"


@action
def toggle_branch(tab: Tab, key: Key) -> None:
    look(tab, "toggled", tab.screen.table.toggled ^ {key})


@action
def sort_rows(tab: Tab, column: str, is_descending: bool) -> None:
    tab.screen.table = replace(tab.screen.table, sort=column, is_descending=is_descending)


@action
def type_cells(tab: Tab, key: Key, driver: str, column: int, text: str) -> None:
    """Into the line of overrides, or into that of a driver."""
    shown = tab.screen.table
    sheet = Worksheet(
        TableStudy(tab.analysis) if driver else tables.finished_study(tab), shown.unit
    )
    if driver:
        tab.change_table(editing.with_typed_plan(sheet, key, driver, column, text))
    else:
        tab.change_table(editing.with_typed_overrides(sheet, key, column, text, shown.reason))


@region(css="toolbar")
@of_table
def toolbar(view: View, study: TableStudy) -> Any:
    shown = view.screen.table
    keys = study.collection.keys
    if keys:
        options = {False: "All", True: f"Exceptions: {len(exceptions(study).found):,}"}
        yield controls.segmented(
            "Show", options, shown.only_flagged, look, "only_flagged", css="bare"
        )
    if len(keys) > 1 and study.batch.totals and not shown.is_filtered:
        yield controls.segmented("Group by", dict(enumerate(keys)), shown.group, look, "group")
    if units := worksheet.units_of(study):
        names = {x: (x or study.collection.frequency.unit).capitalize() for x in ("", *units)}
        unit = shown.unit if shown.unit in units else ""
        yield controls.segmented("Periods", names, unit, look, "unit", css="bare last")


@region(css="toolbar")
@of_table
def editor(view: View, study: TableStudy) -> Any:
    return [
        controls.entry(
            "Reason for overrides",
            view.screen.table.reason,
            look,
            "reason",
            css="reason",
            maxLength=200,
        ),
        note(
            "Type or paste into the Override line: a value, or a change such as +10% or +100. "
            f"Each period shows the {study.point}, and Total adds up means."
        ),
        div(
            "",
            controls.face("From the workbook", symbol="upload"),
            **controls.takes_file(upload_beside, "overrides"),
        ),
    ]


@region()
@of_table
def rows(view: View, study: TableStudy) -> Any:
    shown = view.screen.table
    chosen = chosen_row(view, study)
    listed = []
    sheet = Worksheet(study, shown.unit)
    if study.collection.keys:
        branches, left_out = tree(study, shown)
        listed = [row | {"isChosen": row["key"] == chosen} for row in _rows(sheet, branches)]
        if left_out:
            listed.append(
                {"id": "more", "name": f"Show more of {left_out:,}", "more": shown.most_rows + PAGE}
            )
    heading = {"id": "heading", "name": study.collection.name(chosen), "kind": "heading"}
    lines = [_line(chosen, each) for each in sheet.lines(chosen)]
    feed = {
        "columns": _columns(sheet, shown, bool(listed)),
        "rows": listed or lines,
        "lines": [heading, *lines] if listed else [],
        "search": shown.search,
        "refusal": view.tab.problem,  # a refused entry changes nothing else, and is to be marked
    }
    return div(
        "feed searched" if study.collection.keys else "feed", dcc.Store("planning-feed", data=feed)
    )


def _by_period(values: np.ndarray) -> Json:
    return {f"p{at}": text for at, text in enumerate(amounts(values))}


def _rows(sheet: Worksheet, branches: list[Branch]) -> Iterator[Json]:
    study = sheet.study
    keys = [each.key for each in branches]
    flags = exceptions(study)
    overridden = {each.series for each in study.result_so_far.in_force}
    sums = sheet.found.rows(keys).to_dict("records")
    for (key, label, depth, is_open), row, values in zip(
        branches, sums, sheet.cells(keys), strict=True
    ):
        concerns = flags.of(key)
        is_total = ALL in key
        figures = {each.name: each.show(row[each.name]) for each in FIGURES} | _by_period(values)
        flagged = f"{count:,}" if (count := flags.count(key)) else ""
        yield {
            **({} if is_total and not study.is_ready else figures),
            "id": json.dumps(key),
            "key": key,
            "name": label,
            "depth": depth,
            "isOpen": is_open,
            "kind": "total" if is_total else "series",
            "flag": flagged if is_total else next(iter(concerns), ""),
            "tone": "bad" if FAILED in concerns else "warning",
            "why": " ".join(concerns.values()) or "Series that are exceptions",
            "isOverridden": key in overridden,
            "ownModel": study.method(key) if key in study.own else "",
            "stake": amounts([row["stake"]])[0],
        }


def _line(key: Key, line: Line) -> Json:
    return _by_period(line.values) | {
        "id": f"line {line.label} {line.driver}",
        "key": key,
        "name": line.label,
        "total": amounts([line.total])[0],
        "driver": line.driver,
        "kind": "entry" if line.driver else {OVERRIDE: "entry", FINAL: "final"}.get(line.label, ""),
    }


def _columns(sheet: Worksheet, shown: TableView, has_tree: bool) -> list[Json]:
    def figure(field: str, title: str, hint: str, width: int) -> Json:
        sort = ("desc" if shown.is_descending else "asc") if shown.sort == field else None
        more = {"sortable": has_tree, "sort": sort, "headerTooltip": hint, "width": width}
        return {"field": field, "headerName": title, "type": "rightAligned", **more}

    top = sheet.found.row(sheet.study.top)
    name = figure("name", "", "", 120)
    if has_tree:
        name = figure("name", "Series", "", 330 if shown.only_flagged else 230)
    width = max(8 * len(amounts([top["total"]])[0]) + 24, 88)  # so that no total is cut off
    total, *others = (
        figure(x.name, x.header, x.hint, width if x.name == "total" else 7 * len(x.header) + 40)
        for x in FIGURES
    )
    found = [
        name | {"type": None, "cellRenderer": "RowName", "pinned": "left"},
        total | {"context": {"period": -1}},
    ]
    if has_tree and shown.only_flagged:
        found.append(figure("stake", "At stake", _STAKE, width))
    if has_tree:
        found += others
    for at, period in enumerate(sheet.periods):
        css = "period" if period.steps else "past"
        found.append(
            {
                "field": f"p{at}",
                "headerName": period.label,
                "minWidth": max(8 * len(period.label) + 18, width - 6),
                "flex": 1,
                "cellClass": f"ag-right-aligned-cell {css}",
                "headerClass": f"ag-right-aligned-header {css}",
                "context": {"period": at} if period.steps else None,
            }
        )
    return found


clientside_callback(
    ClientsideFunction("lagwise", "fillGrid"),
    Output("planning-grid", "className"),
    Input("planning-feed", "data", allow_optional=True),
)


clientside_callback(
    ClientsideFunction("lagwise", "search"),
    Output("planning-search", "className"),
    Input("planning-search", "value"),
    prevent_initial_call=True,
)


def search() -> html.Label:
    """Outside the regions, as a redraw would overwrite what is being typed."""
    label = "Find a series"
    box = dbc.Input(
        id="planning-search", placeholder=label, debounce=SEARCH_MS, size="sm", autocomplete="off"
    )
    return controls.labelled(label, box, "bare search")


def grid() -> dag.AgGrid:
    return dag.AgGrid(
        id="planning-grid",
        getRowId="params.data.id",
        dashGridOptions={
            "headerHeight": 34,
            "rowHeight": 28,
            "animateRows": False,
            "enableBrowserTooltips": True,
            "suppressMovableColumns": True,
            "suppressMultiSort": True,
            "ensureDomOrder": True,
            "suppressColumnVirtualisation": True,  # so that Tab reaches every period
            "localeText": {"noRowsToShow": "No series to show", "loadingOoo": "Forecasting…"},
        },
        style={"height": None},
    )
