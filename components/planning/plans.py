"""The All series page's "Plans": future prices and promotions side by side, and their effects."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import badge, bullets, card, icon, note, table
from components.frame.figures import chart_card
from components.frame.regions import View
from components.inputs import loading
from components.planning import tables
from components.planning.looking_back import row_menu
from components.planning.tables import chosen_row, look, of_forecast, of_table
from components.tab import Tab
from lagwise.core.wording import listed
from lagwise.planning.plans import DriverPlan
from lagwise.reporting.charts.table import plans_chart
from lagwise.workspace.entry.planning_files import unused_name, with_plan_file
from lagwise.workspace.planning import comparing, tabulation
from lagwise.workspace.planning.editing import FIRST_PLAN, with_plan
from lagwise.workspace.planning.overview import Level
from lagwise.workspace.planning.runs import PlanRun
from lagwise.workspace.planning.table import TableStudy

MOST_ROWS = 200
regions = tables.regions_for("plans")


@action
def upload_plan(tab: Tab, name: str, encoded: str | None) -> None:
    tab.change_table(with_plan_file(TableStudy(tab.analysis), loading.uploaded(name, encoded)))


@action
def use_plan(tab: Tab, name: str) -> None:
    tab.change_table(replace(tab.analysis, plan=name))


@action
def copy_plan(tab: Tab, name: str) -> None:
    """To be edited in the grid."""
    analysis = tab.analysis
    plan = next(
        (each for each in analysis.plans if each.name == name), DriverPlan.empty(FIRST_PLAN)
    )
    tab.change_table(with_plan(analysis, replace(plan, name=unused_name(analysis, plan.name))))
    look(tab, "part", "grid")


@action
def rename_plan(tab: Tab, old: str, new: str) -> None:
    analysis, name = tab.analysis, new.strip()
    plans = tuple(replace(x, name=name) if x.name == old else x for x in analysis.plans)
    tab.change_table(
        replace(analysis, plans=plans, plan=name if analysis.plan == old else analysis.plan)
    )


@action
def remove_plan(tab: Tab, name: str) -> None:
    analysis = tab.analysis
    plans = tuple(each for each in analysis.plans if each.name != name)
    in_force = analysis.plan if analysis.plan != name else plans[-1].name if plans else ""
    tab.change_table(replace(analysis, plans=plans, plan=in_force))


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
        x for x in collection.drivers if x not in (study.roles.budget, study.table.available)
    ]
    needs = f"It needs a date and any of {listed((drivers or collection.drivers)[:4], 'or')}"
    keys = f", by {listed(collection.keys, 'or')} or for all series" if collection.keys else ""
    add = loading.drop_zone("Add a plan from a file", f"{needs}{keys}.", upload_plan)
    cards = [_plan_card(study, run) for run in comparing.runs_in_order(study) if study.drivers]
    return html.Div([*cards, add], className="plans")


def _level_switch(view: View, levels: dict[Level, str], usual: int = 0) -> tuple[Level, Any]:
    options = {each: name.capitalize() for each, name in levels.items()}
    level = view.screen.desk.level if view.screen.desk.level in options else list(options)[usual]
    switch = controls.segmented("By", options, level, look, "level", css="bare")
    return level, switch if len(options) > 1 else None


@regions.add()
@of_forecast
def effects(view: View, study: TableStudy) -> Any:
    level, switch = _level_switch(view, comparing.every_level(study), len(study.collection.keys))
    header, *rows = tabulation.effect_rows(study, level, MOST_ROWS)
    if len(header) < 2:
        return None
    title = "What the drivers do"
    return card(
        title, table(title, header, rows, "tall"), note(tabulation.EFFECTS_NOTE), aside=switch
    )


@regions.add()
@of_table
def comparison(view: View, study: TableStudy) -> Any:
    if study.pending or len(study.runs) < 2:
        return None
    key, (level, switch) = chosen_row(view, study), _level_switch(view, comparing.levels_of(study))
    header, *rows = tabulation.plan_rows(study, level, MOST_ROWS)
    tools = [
        switch,
        controls.button([icon("download"), "As CSV"], tables.download_all, "plans.csv"),
    ]
    return [
        card(
            "The plans compared",
            table("The plans compared", header, rows, "tall"),
            note(
                "Expected totals over the horizon, after overrides. Changes are on the first plan."
            ),
            aside=controls.buttons(*tools),
        ),
        chart_card(view, "plans", plans_chart(study, key), aside=row_menu(study, key)),
    ]
