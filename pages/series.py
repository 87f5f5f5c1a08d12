"""All series: the whole table forecast at once, with its totals and overrides."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from components.frame import controls, steps
from components.frame.actions import Action
from components.frame.cards import alert, bullets, card, fold, icon, key_figures, note, panel
from components.frame.figures import chart_card
from components.frame.regions import Regions, Turn, View
from components.inputs.loading import takes_file, upload
from components.planning import overrides, series_grid, tables
from components.planning.tables import of_table
from lagwise.core.wording import listed
from lagwise.regressors.holiday_dates import countries
from lagwise.reporting.charts.table import row_chart
from lagwise.workspace.planning import table_rows
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.table_files import MERGED

UPDATES = 25  # of a large grid while its rows arrive
MOST_CHIPS = 12
regions = Regions("table")


@regions.add(turn=Turn.FIRST)
def start(view: View) -> Any:
    analysis, keys = view.study.analysis, view.study.data.reading.keys
    if view.screen.asking or not keys:
        words = "Its question is open." if view.screen.asking else "This file holds one series."
        return alert([f"{words} ", dcc.Link("Load a table in step 1", steps.PLOT.href)], "neutral")
    if analysis.table:
        return None
    by = "" if keys == ("series",) else f", told apart by {listed(keys)}"
    about = (
        "Each gets the recommended forecast and a backtest, and those that need a look come first. "
        "You can then open any of them in the five steps, or override a series or a total."
    )
    heading = html.H2(f"{analysis.source.name} holds several series{by}")
    go = controls.button("Forecast them all", tables.forecast_all, look="primary")
    return html.Div([heading, html.P(about, className="reading"), go], className="card start")


@regions.add()
@of_table
def settings(view: View, study: TableStudy) -> list[Any]:
    table, frequency = study.table, study.collection.frequency
    label = f"Horizon in {frequency.unit}s"
    found: list[Any] = [
        controls.amount(label, study.horizon, tables.set_table_horizon),
        controls.switch("Totals that add up", bool(study.plan.totals), tables.set_totals),
    ]
    if 0 < frequency.days < 100:
        names: dict[str | None, str] = {"": "Automatic", None: "None"}
        names.update(countries().items())
        chosen = table.effects.calendar.country if table.own_calendar else ""
        found.append(controls.select("Holidays", names, chosen, tables.set_table_country))
    return found


@regions.add()
@of_table
def downloads(view: View, study: TableStudy) -> Any:
    faces = {
        "forecasts.xlsx": ("file-earmark-spreadsheet", "Workbook"),
        "forecasts.csv": ("download", "CSV"),
        "report.html": ("file-earmark-text", "Report"),
    }
    off = bool(study.pending)
    buttons = [
        controls.button([icon(symbol), name], tables.download_all, kind, disabled=off)
        for kind, (symbol, name) in faces.items()
    ]
    newer = html.Button([icon("upload"), "Add a newer file"], className="btn btn-plain")
    return controls.buttons(*buttons, html.Div(newer, **takes_file(upload, True)))


@regions.add()
@of_table
def status(view: View, study: TableStudy) -> Any:
    if not (left := len(study.pending)):
        merge = [alert(x, "neutral") for x in study.plan.notes[:1] if MERGED in x]
        return [*merge, key_figures(table_rows.headline(study, table_rows.finished_rows(study)))]
    done, job = len(study.jobs) - left, view.tab.table_job
    words = f"{done:,} of {len(study.jobs):,} forecasts made"
    if job and job.stopped.is_set():
        resume = controls.button("Resume", tables.forecast_all, look="link")
        return alert([f"Cancelled with {words}. ", resume], "neutral")
    bar = html.Div(dbc.Progress(value=100 * done / len(study.jobs)), **controls.aria(hidden="true"))
    later = ". They are made to add up once all are in" * bool(study.plan.totals)
    cancel = controls.button("Cancel", tables.cancel_table)
    return card(
        "Forecasting…", bar, html.Div(note(f"{words}{later}."), role="status"), aside=cancel
    )


@regions.add()
@of_table
def listing(view: View, study: TableStudy) -> list[Any]:
    nodes = study.so_far if study.pending else study.nodes
    flagged = sum(bool(each.concerns) for each in nodes.values())
    only = view.screen.only_flagged
    options = {False: f"All {len(nodes):,}", True: f"Need a look: {flagged:,}"}
    css = "bare" + " only-flagged" * only
    return [
        controls.segmented("Show", options, only, tables.show_only_flagged, css=css),
        note("Click a series to open it in the five steps."),
    ]


@regions.add()
@of_table
def rows(view: View, study: TableStudy) -> Any:
    memo = study.memo("grid", 3)
    if not study.pending:
        key: Any = study.forecast
        packed = memo.get(
            key, lambda: series_grid.packed_rows(study, table_rows.finished_rows(study))
        )
        return series_grid.rows_holder(packed)
    nodes, batch = study.so_far, math.ceil(len(study.jobs) / UPDATES)
    key = (study.work_key, len(nodes) // batch, min(len(nodes), 20))
    packed = memo.get(key, lambda: series_grid.packed_rows(study, table_rows.rows(study, nodes)))
    return series_grid.rows_holder(packed)


def _selected(view: View, study: TableStudy) -> table_rows.Row:
    nodes = study.nodes
    key = next(each for each in (view.screen.series, *nodes) if each in nodes)
    return table_rows.row(study, key, nodes[key])


@regions.add()
@of_table
def chart(view: View, study: TableStudy) -> Any:
    if study.pending:
        return None
    row = _selected(view, study)
    opening = controls.button("Open in the five steps", tables.open_series, row.key, look="soft")
    reset = controls.button("Forget my choices", tables.forget_choices, row.key)
    aside = controls.buttons(reset if row.key in study.own else None, opening)
    notes = fold("How it was made", bullets([*row.outcome.notes, *study.plan.notes]))
    is_total = row.key in study.plan.totals
    return chart_card(view, "row", row_chart(study, row), notes, aside=None if is_total else aside)


@regions.add()
@of_table
def overriding(view: View, study: TableStudy) -> Any:
    if study.pending:
        return None
    row, frequency = _selected(view, study), study.collection.frequency
    future = study.plan.future if row.outcome.failure else row.outcome.distribution.index
    scored, numbered = table_rows.override_scores(study), enumerate(study.analysis.overrides)
    form = overrides.override_form(future, frequency, tables.override_row, row.key)
    every = overrides.override_list(
        numbered, scored, study.is_in_force, frequency, study.collection.name
    )
    shared = " It is shared among its series." * (row.key in study.plan.totals)
    return card(
        f"Override: {row.name}",
        note(
            f"For what you know and the past does not.{shared} The downloads keep both forecasts."
        ),
        None if row.outcome.failure else form,
        every,
    )


def _chips(names: Iterable[str], pressed: Sequence[str], act: Action) -> Any:
    def chip(name: str) -> Any:
        state = controls.aria(pressed=str(name in pressed).lower())
        return controls.button(name, act, name, look="chip", **state)

    return controls.buttons(*map(chip, dict.fromkeys([*islice(names, MOST_CHIPS), *pressed])))


@regions.add()
@of_table
def keys(view: View, study: TableStudy) -> Any:
    if study.table.is_wide or len(possible := study.collection.panel.possible_keys) < 2:
        return None
    caption = html.Span("A series for each", className="caption")
    return [caption, _chips(possible, study.table.keys, tables.toggle_table_key)]


@regions.add()
@of_table
def drivers(view: View, study: TableStudy) -> Any:
    if not (names := study.collection.drivers):
        return None
    chips = _chips(names, study.plan.settings.drivers, tables.toggle_table_driver)
    about = note("Future values come from the file's last rows, and are otherwise forecast.")
    return card("Drivers for all series", chips, about)


find = controls.labelled(
    "Find a series", controls.box(placeholder="Find a series"), "bare find-series"
)
steps.register_page(
    __name__,
    steps.ALL_SERIES,
    [regions],
    controls=[panel(settings.slot(), downloads.slot(), keys.slot())],
    results=[
        start.slot(),
        status.slot(),
        html.Div([find, listing.slot(), rows.slot(), series_grid.grid()], className="card series"),
        chart.slot("wider reveal"),
        overriding.slot("narrower"),
        drivers.slot(),
    ],
)
