"""The All series page's "Plans": future prices and promotions side by side, and their effects."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import badge, bullets, div
from components.frame.figures import chart_card
from components.frame.regions import View, region
from components.inputs.side_files import upload_beside
from components.tab import Tab
from components.table import tables
from components.table.looking_back import row_menu
from components.table.tables import chosen_row, look, of_forecast, of_table, set_table
from lagwise.core.wording import capitalised, listed
from lagwise.planning.accuracy import Level
from lagwise.planning.plans import DriverPlan
from lagwise.reporting.charts.table import plans_chart
from lagwise.reporting.sections import table as sections
from lagwise.workspace.entry.editing import FIRST_PLAN
from lagwise.workspace.table import comparing
from lagwise.workspace.table.runs import PlanRun
from lagwise.workspace.table.study import TableStudy


@action
def copy_plan(tab: Tab, name: str) -> None:
    """To be edited in the grid."""
    plan = tab.analysis.plan.named(name) or DriverPlan.empty(FIRST_PLAN)
    tab.change_table(
        tab.analysis.with_plan(replace(plan, name=tab.analysis.plan.unused_name(plan.name)))
    )
    look(tab, "part", "grid")


@action
def rename_plan(tab: Tab, old: str, new: str) -> None:
    plan = tab.analysis.plan
    name = new.strip()
    plans = tuple(replace(x, name=name) if x.name == old else x for x in plan.plans)
    tab.choose_for_table(plans=plans, in_force=name if plan.in_force == old else plan.in_force)


@action
def remove_plan(tab: Tab, name: str) -> None:
    plan = tab.analysis.plan
    plans = tuple(each for each in plan.plans if each.name != name)
    heir = plans[-1].name if plans else ""
    tab.choose_for_table(plans=plans, in_force=heir if plan.in_force == name else plan.in_force)


def _plan_card(study: TableStudy, run: PlanRun) -> Any:
    name = run.analysis.plan.in_force
    title = controls.entry(f"Name of {name}", name, rename_plan, name, css="bare title")
    tools = controls.buttons(
        badge("In force", "good")
        if run is study.runs[0]
        else controls.button("Use", set_table, "in_force", name),
        controls.tool(f"Copy {run.name}, to edit in the grid", "copy", copy_plan, name),
        controls.tool(f"Remove {name}", "trash3", remove_plan, name) if name else None,
    )
    heading = div("card-heading", title if name else html.H2(run.name), tools)
    return div("card", heading, bullets(comparing.assumptions(study, run)))


@region()
@of_table
def listing(view: View, study: TableStudy) -> Any:
    keys = study.collection.keys
    drivers = [*study.drivers, *study.idle_columns] or study.collection.drivers
    by = f", by {listed(keys, 'or')} or for all series" if keys else ""
    needs = f"It needs a date and any of {listed(drivers[:4], 'or')}{by}."
    cards = (_plan_card(study, run) for run in comparing.runs_in_order(study) if study.drivers)
    return div(
        "plans", *cards, controls.drop_zone("Add a plan from a file", needs, upload_beside, "plan")
    )


def _level_switch(view: View, levels: dict[Level, str], usual: int = 0) -> tuple[Level, Any]:
    options = {each: capitalised(name) for each, name in levels.items()}
    level = view.screen.table.level if view.screen.table.level in options else list(options)[usual]
    switch = controls.segmented("By", options, level, look, "level", css="bare")
    return level, switch if len(options) > 1 else None


@region()
@of_forecast
def effects(view: View, study: TableStudy) -> Any:
    level, switch = _level_switch(view, comparing.every_level(study), len(study.top))
    return blocks.titled(sections.effects_by(study, level), aside=switch)


@region()
@of_table
def comparison(view: View, study: TableStudy) -> Any:
    if study.pending or len(study.runs) < 2:
        return None
    key = chosen_row(view, study)
    level, switch = _level_switch(view, comparing.levels_of(study))
    tools = controls.buttons(switch, tables.csv_button("As CSV", "plans"))
    return [
        blocks.titled(sections.plans_compared(study, level), aside=tools),
        chart_card(view, "plans", plans_chart(study, key), aside=row_menu(study, key)),
    ]
