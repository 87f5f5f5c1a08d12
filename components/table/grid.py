"""The planning grid: a tree of totals and series, over the lines of the chosen row.

The grid itself stays on the page, so that it keeps its place and its focus. A region sends it its
rows and columns, and assets/planning-grid.js turns clicks, typing and pasting into actions.
"""

import json
from dataclasses import replace
from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
import numpy as np
from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import icon, note
from components.frame.regions import View
from components.inputs import loading, side_files
from components.tab import Tab
from components.table import tables
from components.table.tables import chosen_row, look, of_table
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.task import FAILED
from lagwise.workspace.entry import editing
from lagwise.workspace.entry.planning_files import with_override_file
from lagwise.workspace.table import worksheet
from lagwise.workspace.table.exceptions import Exceptions, exceptions
from lagwise.workspace.table.numerals import amounts
from lagwise.workspace.table.overview import FIGURES, overview
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.tree import Branch, tree
from lagwise.workspace.table.view_state import PAGE, TableView
from lagwise.workspace.table.worksheet import FINAL, OVERRIDE, Line, Worksheet

Json = dict[str, Any]
SEARCH_MS = 300
regions = tables.regions_for("grid")
_STAKE = "Its forecast or its latest sales, whichever is more; in money if there is a price"


@action
def toggle_branch(tab: Tab, key: list[str]) -> None:
    look(tab, "toggled", tab.screen.table.toggled ^ {tuple(key)})


@action
def sort_rows(tab: Tab, column: str, is_descending: bool) -> None:
    tab.screen.table = replace(tab.screen.table, sort=column, is_descending=is_descending)


@action
def type_cells(tab: Tab, key: list[str], driver: str, column: int, text: str) -> None:
    """Into the line of overrides, or into that of a driver."""
    shown = tab.screen.table
    study = TableStudy(tab.analysis) if driver else tables.finished_study(tab)
    sheet = Worksheet(study, overview(study), shown.unit)
    if driver:
        tab.change_table(editing.with_typed_plan(sheet, tuple(key), driver, column, text))
    else:
        tab.change_table(
            editing.with_typed_overrides(sheet, tuple(key), column, text, shown.reason)
        )


@action
def upload_overrides(tab: Tab, name: str, encoded: str | None) -> None:
    tables.finished_study(tab)
    side_files.take(tab, with_override_file, name, encoded)


@regions.add()
@of_table
def toolbar(view: View, study: TableStudy) -> list[Any]:
    shown, keys, frequency = view.screen.table, study.collection.keys, study.collection.frequency
    found: list[Any] = []
    if keys:
        options = {
            False: "All",
            True: f"Exceptions: {len(exceptions(study).found):,}",
        }
        found.append(
            controls.segmented(
                "Show", options, shown.only_flagged, look, "only_flagged", css="bare"
            )
        )
    if len(keys) > 1 and study.batch.totals and not shown.is_filtered:
        found.append(
            controls.segmented("Group by", dict(enumerate(keys)), shown.group, look, "group")
        )
    if units := worksheet.units_of(study):
        names = {"": frequency.unit.capitalize()} | {unit: unit.capitalize() for unit in units}
        unit = shown.unit if shown.unit in units else ""
        found.append(controls.segmented("Periods", names, unit, look, "unit", css="bare last"))
    return found


@regions.add()
@of_table
def editor(view: View, study: TableStudy) -> list[Any]:
    label, shown = "Reason for overrides", view.screen.table
    face = html.Button([icon("upload"), "From the workbook"], className="btn btn-plain")
    return [
        controls.entry(label, shown.reason, look, "reason", css="reason", maxLength=200),
        note(
            "Type or paste into the Override line: a value, or a change such as +10% or +100. "
            f"Each period shows the {study.point}, and Total adds up means."
        ),
        html.Div(face, **loading.takes_file(upload_overrides)),
    ]


@regions.add()
@of_table
def rows(view: View, study: TableStudy) -> Any:
    shown, found, chosen = view.screen.table, overview(study), chosen_row(view, study)
    sheet, (branches, left_out) = Worksheet(study, found, shown.unit), tree(study, shown)
    flags = exceptions(study)
    keys = [each.key for each in branches] if study.collection.keys else []
    listed = [
        _row(study, flags, *each) | {"isChosen": each[0].key == chosen}
        for each in zip(
            branches, found.rows(keys).to_dict("records"), sheet.cells(keys), strict=False
        )
    ]
    if left_out:
        listed.append(
            {"id": "more", "name": f"Show more of {left_out:,}", "more": shown.most_rows + PAGE}
        )
    heading = {"id": "heading", "name": found.collection.name(chosen), "kind": "heading"}
    lines = [_line(chosen, sheet, each) for each in sheet.lines(chosen)]
    feed = {
        "columns": _columns(sheet, shown, bool(keys)),
        "rows": listed or lines,
        "lines": [heading, *lines] if listed else [],
        "search": shown.search,
        "refusal": view.tab.problem,  # a refused entry changes nothing else, and is to be marked
    }
    return html.Div(
        dcc.Store("planning-feed", data=feed), className="feed" + " searched" * bool(keys)
    )


def _row(
    study: TableStudy, flags: Exceptions, branch: Branch, row: dict[Any, Any], values: np.ndarray
) -> Json:
    concerns, is_total = flags.of(branch.key), ALL in branch.key
    is_partial = is_total and not study.is_ready
    cells = {f"p{at}": text for at, text in enumerate(amounts(values)) if not is_partial}
    figures = {each.name: each.show(row[each.name]) for each in FIGURES if not is_partial}
    flagged = f"{count:,}" if (count := flags.count(branch.key)) else ""
    return (
        cells
        | figures
        | {
            "id": json.dumps(branch.key),
            "key": branch.key,
            "name": branch.label,
            "depth": branch.depth,
            "isOpen": branch.is_open,
            "kind": "total" if is_total else "series",
            "flag": flagged if is_total else next(iter(concerns), ""),
            "tone": "bad" if FAILED in concerns else "warning",
            "why": " ".join(concerns.values()) or "Series that are exceptions",
            "isOverridden": any(each.series == branch.key for each in study.result_so_far.in_force),
            "ownModel": study.method(branch.key) if branch.key in study.own else "",
            "stake": amounts([row["stake"]])[0],
        }
    )


def _line(key: Key, sheet: Worksheet, line: Line) -> Json:
    return {f"p{at}": text for at, text in enumerate(amounts(line.values))} | {
        "id": f"line {line.label} {line.driver}",
        "key": key,
        "name": line.label,
        "total": amounts([line.total])[0],
        "driver": line.driver,
        "kind": "entry"
        if line.driver or line.label == OVERRIDE
        else "final" * (line.label == FINAL),
    }


def _columns(sheet: Worksheet, shown: TableView, has_tree: bool) -> list[Json]:
    def figure(field: str, title: str, hint: str, width: int) -> Json:
        sort = ("desc" if shown.is_descending else "asc") if shown.sort == field else None
        more = {"sortable": has_tree, "sort": sort, "headerTooltip": hint, "width": width}
        return {"field": field, "headerName": title, "type": "rightAligned", **more}

    top, name = sheet.found.row(sheet.study.top), figure("name", "", "", 120)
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
