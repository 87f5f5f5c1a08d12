"""All series: the whole table forecast at once, and the planner's cycle on it."""

from functools import partial
from typing import Any

from dash import html

from components.frame import blocks, controls, steps
from components.frame.cards import (
    alert,
    bullets,
    card,
    div,
    fold,
    key_figures,
    note,
    panel,
    progress,
    reading_line,
    table,
)
from components.frame.figures import chart_card
from components.frame.regions import FIRST, SOON, View, region, under
from components.inputs.side_files import side_file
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
from lagwise.workspace.table.runs import IN_THE_FILE
from lagwise.workspace.table.study import TableStudy

PARTS = {
    "grid": "Planning grid",
    "exceptions": "Exceptions",
    "moved": "What moved?",
    "cycles": "How good were we?",
    "plans": "Plans",
    "products": "New products",
    "orders": "Orders",
    "report": "Report",
}

REVISIONS_SHOWN = 200


@region(FIRST)
def start(view: View) -> Any:
    analysis = view.analysis
    keys = view.study.data.reading.keys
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
    return div("card start", heading, reading_line(about), go)


@region()
@of_table
def settings(view: View, study: TableStudy) -> Any:
    label = f"Horizon in {study.collection.frequency.unit}s"
    plan = study.analysis.plan
    points = {"mean": "Mean, as totals add up"} if study.batch.totals else POINTS
    yield html.H2(study.analysis.title)
    yield controls.entry(label, study.horizon, tables.set_table_horizon, placeholder=SPAN_HINT)
    yield controls.segmented("Point forecast", points, study.point, tables.set_table, "point")
    if plan.plans:
        names = {"": IN_THE_FILE} | {each.name: each.name for each in plan.plans}
        yield controls.select("Plan", names, plan.in_force, tables.set_table, "in_force")


@region()
@of_table
def downloads(view: View, study: TableStudy) -> Any:
    button = partial(controls.button, disabled=study.pending > 0)
    return controls.buttons(
        button(
            "Workbook", tables.download_all, "forecasts.xlsx", symbol="file-earmark-spreadsheet"
        ),
        button("CSV", tables.download_all, "forecasts.csv", symbol="download"),
        button("Report", tables.download_all, "report.html", symbol="file-earmark-text"),
    )


def _progress(view: View, study: TableStudy) -> Any:
    done = study.size - study.pending
    job = view.tab.jobs.table
    words = f"{done:,} of {study.size:,} forecasts made"
    if job and job.stopped.is_set():
        return alert(
            [f"Cancelled with {words}. ", controls.link("Resume", tables.forecast_all)], "neutral"
        )
    words += ", backtests included." if study.collection.keys else "."
    return progress(
        "Forecasting…",
        100 * done / study.size,
        words,
        controls.button("Cancel", tables.cancel_table),
    )


@region()
@of_table
def status(view: View, study: TableStudy) -> Any:
    if update := study.analysis.data.update:
        revised = table("Revised values", review.revision_rows(update, REVISIONS_SHOWN), "short")
        yield alert([review.update_sentence(update), fold("The revisions", revised)], "neutral")
    if study.pending:
        yield _progress(view, study)
    else:
        view.tab.hold(study.with_forecast())
        yield saved_notice(study.saved)


@region()
@of_table
def tabs(view: View, study: TableStudy) -> Any:
    """Each appears when the data call for it."""
    collection = study.collection
    is_aligned = study.batch.is_aligned
    chosen = view.screen.table.part
    is_offered = {
        "moved": study.cycles,
        "cycles": study.cycles,
        "plans": collection.drivers and is_aligned,
        "products": collection.keys and is_aligned and not study.is_level,
        "orders": not study.is_level,
    }
    offered = {name: x for name, x in PARTS.items() if is_offered.get(name, True) or name == chosen}
    return controls.tabs("Parts", offered, chosen, look, "part")


@region()
@of_forecast
def figures(view: View, study: TableStudy) -> Any:
    return key_figures(table_sections.key_figures(study).members)


@region(SOON, css="wider")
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
        budget and note("{}: {}. {}".format(*budget)),
        fold("How it was made", notes),
        aside=aside if study.has_history(key) else None,
    )


@region(css="narrower")
@of_forecast
def overriding(view: View, study: TableStudy) -> Any:
    collection = study.collection
    name = study.analysis.plan.cycle_name
    shared = " An override of a total is allocated pro rata." if study.batch.totals else ""
    standing = (each for each in review.override_decisions(study) if not each.score)
    every = overrides.override_list(standing, collection.frequency, collection)
    return card(
        "This cycle's overrides",
        every or note(f"None yet.{shared}"),
        controls.entry("Name of this cycle (optional)", name, looking_back.name_cycle, css="cycle"),
        note("On the next update, this forecast is archived with and without overrides."),
    )


@region(SOON, "Writing the report…")
@of_forecast
def report(view: View, study: TableStudy) -> Any:
    """Its first pages. The download adds the appendix."""
    for section in FRONT:
        made = enumerate(section.blocks(study.analysis))
        if drawn := [blocks.drawn(view, block, f"{section.title} {at}") for at, block in made]:
            yield html.Section(
                [html.H2(section.title or "Outlook"), *drawn], className="card report"
            )


steps.register_page(
    __name__,
    steps.ALL_SERIES,
    controls=[panel(settings, downloads, columns.roles)],
    results=[
        start,
        status,
        tabs,
        side_file,
        *under(
            "grid",
            figures,
            div(
                "card planning",
                div("toolbar", grid.search(), grid.toolbar),
                grid.rows,
                grid.grid(),
                grid.editor,
            ),
            chart,
            overriding,
        ),
        *under("exceptions", exceptions.listing, exceptions.thresholds),
        *under("moved", looking_back.changes),
        *under(
            "cycles",
            looking_back.scope,
            looking_back.past,
            looking_back.by_lag,
            looking_back.archive,
        ),
        *under("plans", plans.listing, plans.comparison, plans.effects),
        *under("products", products.adding, products.listing),
        *under("orders", orders.policy, orders.order_list),
        *under("report", report),
    ],
)
