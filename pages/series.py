"""All series: the whole table forecast at once, and the planner's cycle on it."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from components.frame import blocks, controls, steps
from components.frame.cards import alert, bullets, card, fold, icon, key_figures, note, panel, table
from components.frame.figures import chart_card
from components.frame.regions import Regions, Turn, View
from components.inputs import side_files
from components.modelling.choosing import POINTS, SPAN_HINT
from components.results.downloads import saved_notice
from components.table import (
    columns,
    exceptions,
    grid,
    looking_back,
    orders,
    overrides,
    plans,
    products,
    tables,
)
from components.table.tables import chosen_row, look, of_forecast, of_table
from lagwise.core.wording import listed
from lagwise.panel.hierarchy import ALL
from lagwise.reporting.charts.table import row_chart
from lagwise.reporting.sections import FRONT
from lagwise.reporting.sections import table as table_sections
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy

REVISIONS_SHOWN = 200
regions = Regions("table")


@regions.add(turn=Turn.FIRST)
def start(view: View) -> Any:
    analysis, keys = view.analysis, view.study.data.reading.keys
    if analysis.data.keys or not keys or view.screen.asking:
        return None
    by = "" if keys == ("series",) else f", told apart by {listed(keys)}"
    about = (
        "Each gets the recommended forecast and a backtest. You can then override a series or a "
        "total in the planning grid, compare plans, make an order list, and next month see how "
        "good the plan was."
    )
    heading = html.H2(f"{analysis.data.source.name} holds several series{by}")
    go = controls.button("Forecast them all", tables.forecast_all, look="primary")
    return html.Div([heading, html.P(about, className="reading"), go], className="card start")


@regions.add()
@of_table
def settings(view: View, study: TableStudy) -> list[Any]:
    label, analysis = f"Horizon in {study.collection.frequency.unit}s", study.analysis
    names = {"": "As in the data file"} | {each.name: each.name for each in analysis.plan.plans}
    points = {"mean": "Mean, as totals add up"} if study.batch.totals else POINTS
    return [
        html.H2(analysis.title),
        controls.entry(label, study.horizon, tables.set_table_horizon, placeholder=SPAN_HINT),
        controls.segmented("Point forecast", points, study.point, columns.set_table, "point"),
        controls.select("Plan", names, analysis.plan.in_force, plans.use_plan)
        if analysis.plan.plans
        else None,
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
    return controls.buttons(*buttons)


def _progress(view: View, study: TableStudy) -> Any:
    jobs, job = study.size, view.tab.table_job
    done = jobs - study.pending
    words = f"{done:,} of {jobs:,} forecasts made"
    if job and job.stopped.is_set():
        resume = controls.button("Resume", tables.forecast_all, look="link")
        return alert([f"Cancelled with {words}. ", resume], "neutral")
    bar = html.Div(dbc.Progress(value=100 * done / jobs), **controls.aria(hidden="true"))
    later = ", backtests included" if study.collection.keys else ""
    cancel = controls.button("Cancel", tables.cancel_table)
    return card(
        "Forecasting…", bar, html.Div(note(f"{words}{later}."), role="status"), aside=cancel
    )


@regions.add()
@of_table
def status(view: View, study: TableStudy) -> list[Any]:
    found = []
    if update := study.analysis.data.update:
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
        "exceptions": ("Exceptions", True),
        "moved": ("What moved?", review.cycles(study)),
        "accuracy": ("How good were we?", review.cycles(study)),
        "plans": ("Plans", study.collection.drivers and study.batch.is_aligned),
        "products": (
            "New products",
            study.collection.keys and study.batch.is_aligned and not study.is_level,
        ),
        "orders": ("Orders", not study.is_level),
        "report": ("Report", True),
    }
    members = [
        controls.button(
            label,
            look,
            "part",
            name,
            look="tab",
            role="tab",
            **controls.aria(selected=str(name == view.screen.table.part).lower()),
        )
        for name, (label, is_offered) in offered.items()
        if is_offered or name == view.screen.table.part
    ]
    return html.Div(members, className="tabs", role="tablist", **controls.aria(label="Parts"))


@grid.regions.add()
@of_forecast
def figures(view: View, study: TableStudy) -> Any:
    return key_figures(table_sections.key_figures(study).members)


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
    collection, name = study.collection, study.analysis.plan.cycle_name
    shared = " An override of a total is allocated pro rata." if study.batch.totals else ""
    standing = (each for each in review.override_decisions(study) if not each.score)
    every = overrides.override_list(
        standing, collection.frequency, collection.name if collection.keys else None
    )
    return card(
        "This cycle's overrides",
        every or note(f"None yet.{shared}"),
        controls.entry("Name of this cycle (optional)", name, looking_back.name_cycle, css="cycle"),
        note("On the next update, this forecast is archived with and without overrides."),
    )


side_file = regions.add(turn=Turn.FIRST)(side_files.side_file)
report_regions = tables.regions_for("report")


@report_regions.add("Writing the report…", Turn.SOON)
@of_forecast
def report(view: View, study: TableStudy) -> list[Any]:
    """Its first pages. The download adds the appendix."""
    found = []
    for section in FRONT:
        made = enumerate(section.blocks(study.analysis))
        if drawn := [blocks.drawn(view, block, f"{section.title} {at}") for at, block in made]:
            found.append(
                html.Section([html.H2(section.title or "Outlook"), *drawn], className="card report")
            )
    return found


steps.register_page(
    __name__,
    steps.ALL_SERIES,
    [
        regions,
        columns.regions,
        grid.regions,
        exceptions.regions,
        looking_back.moved_regions,
        looking_back.regions,
        plans.regions,
        products.regions,
        orders.regions,
        report_regions,
    ],
    controls=[panel(settings.slot(), downloads.slot(), columns.roles.slot("whole"))],
    results=[
        start.slot(),
        status.slot(),
        tabs.slot(),
        side_file.slot(),
        report.slot(),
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
        looking_back.archive.slot(),
        looking_back.changes.slot(),
        exceptions.listing.slot("wider"),
        exceptions.thresholds.slot("narrower"),
        plans.listing.slot(),
        plans.comparison.slot(),
        plans.effects.slot(),
        products.adding.slot("wider"),
        products.listing.slot("narrower"),
        orders.policy.slot(),
        orders.order_list.slot(),
    ],
)
