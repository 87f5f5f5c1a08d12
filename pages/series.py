"""All series: the whole table forecast at once, and the planner's cycle on it."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from components.frame import controls, steps
from components.frame.cards import alert, bullets, card, fold, icon, key_figures, note, panel, table
from components.frame.figures import chart_card
from components.frame.regions import Regions, Turn, View
from components.inputs import loading
from components.planning import (
    columns,
    grid,
    looking_back,
    orders,
    overrides,
    plans,
    products,
    tables,
)
from components.planning.tables import chosen_row, look, of_forecast, of_table
from components.results.downloads import saved_notice
from lagwise.core.wording import listed
from lagwise.panel.hierarchy import ALL
from lagwise.reporting.charts.table import row_chart
from lagwise.workspace.planning import review
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.table import TableStudy

REVISIONS_SHOWN = 200
regions = Regions("table")


@regions.add(turn=Turn.FIRST)
def start(view: View) -> Any:
    analysis, keys = view.study.analysis, view.study.data.reading.keys
    if analysis.table or not keys or view.screen.asking:
        return None
    by = "" if keys == ("series",) else f", told apart by {listed(keys)}"
    about = (
        "Each gets the recommended forecast and a backtest. You can then override a series or a "
        "total in the planning grid, compare plans, make an order list, and next month see how "
        "good the plan was."
    )
    heading = html.H2(f"{analysis.source.name} holds several series{by}")
    go = controls.button("Forecast them all", tables.forecast_all, look="primary")
    return html.Div([heading, html.P(about, className="reading"), go], className="card start")


@regions.add()
@of_table
def settings(view: View, study: TableStudy) -> list[Any]:
    label, analysis = f"Horizon in {study.collection.frequency.unit}s", study.analysis
    names = {"": "As in the data file"} | {each.name: each.name for each in analysis.plans}
    return [
        html.H2(analysis.title),
        controls.amount(label, study.horizon, tables.set_table_horizon),
        controls.select("Plan", names, analysis.plan, plans.use_plan) if analysis.plans else None,
    ]


@regions.add()
@of_table
def downloads(view: View, study: TableStudy) -> Any:
    faces = {
        "forecasts.xlsx": ("file-earmark-spreadsheet", "Workbook"),
        "forecasts.csv": ("download", "CSV"),
        "report.html": ("file-earmark-text", "Report"),
    }
    buttons = [
        controls.button([icon(symbol), name], tables.download_all, kind, disabled=study.pending > 0)
        for kind, (symbol, name) in faces.items()
    ]
    newer = html.Button([icon("upload"), "Add a newer file"], className="btn btn-soft")
    return controls.buttons(*buttons, html.Div(newer, **loading.takes_file(loading.upload, True)))


def _progress(view: View, study: TableStudy) -> Any:
    jobs, job = sum(len(run.jobs) for run in study.runs), view.tab.table_job
    done = jobs - study.pending
    words = f"{done:,} of {jobs:,} forecasts made"
    if job and job.stopped.is_set():
        resume = controls.button("Resume", tables.forecast_all, look="link")
        return alert([f"Cancelled with {words}. ", resume], "neutral")
    bar = html.Div(dbc.Progress(value=100 * done / jobs), **controls.aria(hidden="true"))
    later = ". They are made to add up once all are in" * bool(study.batch.totals)
    cancel = controls.button("Cancel", tables.cancel_table)
    return card(
        "Forecasting…", bar, html.Div(note(f"{words}{later}."), role="status"), aside=cancel
    )


@regions.add()
@of_table
def status(view: View, study: TableStudy) -> list[Any]:
    found = []
    if update := study.analysis.update:
        header, *rows = review.revision_rows(update, REVISIONS_SHOWN)
        revised = (
            fold("The revisions", table("Revised values", header, rows, "short")) if rows else None
        )
        found.append(alert([review.update_sentence(update), revised], "neutral"))
    if study.pending:
        return [*found, _progress(view, study)]
    view.tab.hold(study.with_forecast())
    return [*found, saved_notice(study.saved)]


@regions.add()
@of_table
def tabs(view: View, study: TableStudy) -> Any:
    """Each appears when the data call for it."""
    offered = {
        "grid": ("Planning grid", True),
        "accuracy": ("How good were we?", review.cycles(study)),
        "plans": ("Plans", study.collection.drivers and study.batch.is_aligned),
        "products": (
            "New products",
            study.collection.keys and study.batch.is_aligned and not study.is_level,
        ),
        "orders": ("Orders", not study.is_level),
    }
    members = [
        controls.button(
            label,
            look,
            "part",
            name,
            look="tab",
            role="tab",
            **controls.aria(selected=str(name == view.screen.desk.part).lower()),
        )
        for name, (label, is_offered) in offered.items()
        if is_offered or name == view.screen.desk.part
    ]
    return html.Div(members, className="tabs", role="tablist", **controls.aria(label="Parts"))


@grid.regions.add()
@of_forecast
def figures(view: View, study: TableStudy) -> Any:
    budget = review.budget_figure(study, study.top)
    return key_figures([*overview(study).headline(), *filter(None, [budget])])


@grid.regions.add(turn=Turn.SOON)
@of_forecast
def chart(view: View, study: TableStudy) -> Any:
    key = chosen_row(view, study)
    opening = controls.button("Open in the five steps", tables.open_series, key, look="soft")
    reset = controls.button("Forget my choices", tables.forget_choices, key)
    aside = controls.buttons(reset if key in study.own else None, opening)
    own = study.result.statistical.results[key].notes if ALL not in key else ()
    notes = bullets([f"Method: {study.method(key)}.", *own, *review.table_notes(study)])
    budget = review.budget_figure(study, key) if key != study.top else None
    return chart_card(
        view,
        "row",
        row_chart(study, key),
        note(f"{budget.label}: {budget.value}. {budget.detail}") if budget else None,
        fold("How it was made", notes),
        aside=aside if study.has_history(key) else None,
    )


@grid.regions.add()
@of_forecast
def overriding(view: View, study: TableStudy) -> Any:
    collection, name = study.collection, study.analysis.cycle_name
    shared = " That of a total is shared among its series." * bool(study.batch.totals)
    standing = (each for each in review.override_decisions(study) if not each.score)
    every = overrides.override_list(
        standing, collection.frequency, collection.name if collection.keys else None
    )
    return card(
        "This cycle's overrides",
        every or note(f"None yet.{shared}"),
        controls.entry("Name of this cycle (optional)", name, looking_back.name_cycle, css="cycle"),
        note("When you add a newer file, this forecast is archived with and without overrides."),
    )


steps.register_page(
    __name__,
    steps.ALL_SERIES,
    [
        regions,
        columns.regions,
        grid.regions,
        looking_back.regions,
        plans.regions,
        products.regions,
        orders.regions,
    ],
    controls=[panel(settings.slot(), downloads.slot(), columns.roles.slot("whole"))],
    results=[
        start.slot(),
        status.slot(),
        tabs.slot(),
        figures.slot(),
        html.Div(
            [
                html.Div([grid.search(), grid.toolbar.slot("toolbar")], className="toolbar"),
                grid.rows.slot(),
                grid.grid(),
                grid.editor.slot("toolbar"),
            ],
            className="card planning",
        ),
        chart.slot("wider"),
        overriding.slot("narrower"),
        looking_back.scope.slot(),
        looking_back.past.slot("wider"),
        looking_back.by_lag.slot("narrower"),
        looking_back.changes.slot("wider"),
        looking_back.archive.slot("narrower"),
        plans.listing.slot(),
        plans.comparison.slot(),
        plans.effects.slot(),
        products.adding.slot("wider"),
        products.listing.slot("narrower"),
        orders.policy.slot(),
        orders.order_list.slot(),
    ],
)
