"""The All series page's "Plans": future prices and promotions side by side, and their effects."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import badge, bullets, card, icon
from components.frame.figures import chart_card
from components.frame.regions import View
from components.inputs import loading, side_files
from components.tab import Tab
from components.table import tables
from components.table.looking_back import row_menu
from components.table.tables import chosen_row, look, of_forecast, of_table
from lagwise.core.wording import listed
from lagwise.planning.plans import DriverPlan
from lagwise.reporting.charts.table import plans_chart
from lagwise.reporting.sections import table as sections
from lagwise.workspace.entry.editing import FIRST_PLAN
from lagwise.workspace.entry.planning_files import with_plan_file
from lagwise.workspace.table import comparing
from lagwise.workspace.table.overview import Level
from lagwise.workspace.table.runs import PlanRun
from lagwise.workspace.table.study import TableStudy

regions = tables.regions_for("plans")


@action
def upload_plan(tab: Tab, name: str, encoded: str | None) -> None:
    side_files.take(tab, with_plan_file, name, encoded)


@action
def use_plan(tab: Tab, name: str) -> None:
    tab.change_table(tab.analysis.choosing(in_force=name))


@action
def copy_plan(tab: Tab, name: str) -> None:
    """To be edited in the grid."""
    analysis = tab.analysis
    plan = next(
        (each for each in analysis.plan.plans if each.name == name), DriverPlan.empty(FIRST_PLAN)
    )
    tab.change_table(
        analysis.choosing(
            plan=analysis.plan.with_plan(replace(plan, name=analysis.plan.unused_name(plan.name)))
        )
    )
    look(tab, "part", "grid")


@action
def rename_plan(tab: Tab, old: str, new: str) -> None:
    analysis, name = tab.analysis, new.strip()
    plans = tuple(replace(x, name=name) if x.name == old else x for x in analysis.plan.plans)
    tab.change_table(
        analysis.choosing(
            plans=plans, in_force=name if analysis.plan.in_force == old else analysis.plan.in_force
        )
    )


@action
def remove_plan(tab: Tab, name: str) -> None:
    analysis = tab.analysis
    plans = tuple(each for each in analysis.plan.plans if each.name != name)
    in_force = (
        analysis.plan.in_force
        if analysis.plan.in_force != name
        else plans[-1].name
        if plans
        else ""
    )
    tab.change_table(analysis.choosing(plans=plans, in_force=in_force))


def _plan_card(study: TableStudy, run: PlanRun) -> Any:
    name = run.plan.name if run.plan else ""
    title: Any = html.H2(comparing.name_of(run))
    if name:
        title = controls.entry(f"Name of {name}", name, rename_plan, name, css="bare title")
    tools = [
        badge("In force", "good")
        if run is study.runs[0]
        else controls.button("Use", use_plan, name),
        controls.tool(
            f"Copy {comparing.name_of(run)}, to edit in the grid", "copy", copy_plan, name
        ),
        controls.tool(f"Remove {name}", "trash3", remove_plan, name) if name else None,
    ]
    heading = html.Div([title, controls.buttons(*tools)], className="card-heading")
    return html.Div([heading, bullets(comparing.assumptions(study, run))], className="card")


@regions.add()
@of_table
def listing(view: View, study: TableStudy) -> Any:
    collection = study.collection
    drivers = [
        x
        for x in collection.drivers
        if x not in (study.roles.budget, study.analysis.data.available)
    ]
    needs = f"It needs a date and any of {listed((drivers or collection.drivers)[:4], 'or')}"
    keys = f", by {listed(collection.keys, 'or')} or for all series" if collection.keys else ""
    add = loading.drop_zone("Add a plan from a file", f"{needs}{keys}.", upload_plan)
    cards = [_plan_card(study, run) for run in comparing.runs_in_order(study) if study.drivers]
    return html.Div([*cards, add], className="plans")


def _level_switch(view: View, levels: dict[Level, str], usual: int = 0) -> tuple[Level, Any]:
    options = {each: name.capitalize() for each, name in levels.items()}
    level = view.screen.table.level if view.screen.table.level in options else list(options)[usual]
    switch = controls.segmented("By", options, level, look, "level", css="bare")
    return level, switch if len(options) > 1 else None


@regions.add()
@of_forecast
def effects(view: View, study: TableStudy) -> Any:
    level, switch = _level_switch(view, comparing.every_level(study), len(study.collection.keys))
    found = sections.effects_by(study, level)
    return found and card(found.title, blocks.table(found), aside=switch)


@regions.add()
@of_table
def comparison(view: View, study: TableStudy) -> Any:
    if study.pending or len(study.runs) < 2:
        return None
    key, (level, switch) = chosen_row(view, study), _level_switch(view, comparing.levels_of(study))
    tools = [
        switch,
        controls.button([icon("download"), "As CSV"], tables.download_all, "plans.csv"),
    ]
    return [
        card(
            "The plans compared",
            blocks.table(sections.plans_compared(study, level)),
            aside=controls.buttons(*tools),
        ),
        chart_card(view, "plans", plans_chart(study, key), aside=row_menu(study, key)),
    ]
