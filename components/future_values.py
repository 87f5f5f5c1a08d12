"""Step 5's grid of the drivers' future values, in two scenarios."""

import math
from typing import Any

import pandas as pd

from components import controls
from components.actions import action
from components.cards import card, note, table
from components.regions import Regions, Turn, View
from components.tab import Tab
from lagwise import regressors as effects
from lagwise.core.wording import stamp
from lagwise.workspace.pasting import parse_pasted
from lagwise.workspace.study import Study

ROWS_SHOWN = 60
regions = Regions("future")


def _grid(study: Study, scenario: int) -> pd.DataFrame:
    data = study.data
    return effects.future_grid(
        study.analysis.effects, data.series, data.reading.columns, study.horizon, scenario
    )


def _fill(tab: Tab, *blocks: pd.DataFrame) -> None:
    filled = tab.analysis.effects
    for cells in blocks:
        filled = effects.with_future(filled, tab.screen.scenario, cells)
    tab.choose(effects=filled)


@action
def type_future(tab: Tab, row: int, column: int, typed: str) -> None:
    """Several cells pasted into one spread down and to the right, as in a spreadsheet."""
    grid = _grid(tab.study, tab.screen.scenario)
    if not typed.strip():
        return _fill(tab, grid.iloc[[row], [column]] * math.nan)
    cells = parse_pasted(typed, grid, row, column)
    return _fill(tab, *(cells[[name]].dropna() for name in cells))


@action
def fill_future(tab: Tab, fields: dict[str, str]) -> None:
    grid = _grid(tab.study, tab.screen.scenario)[[fields["column"]]]
    value = parse_pasted(fields["value"], grid).iloc[0, 0]
    _fill(tab, pd.DataFrame(value, grid.index, grid.columns))


@action
def show_scenario(tab: Tab, scenario: int) -> None:
    tab.screen.scenario = scenario


@action
def clear_scenario(tab: Tab) -> None:
    kept = (each for each in tab.analysis.effects.future if each.scenario != tab.screen.scenario)
    tab.change(tab.analysis.with_effects(future=tuple(kept)))


@regions.add(turn=Turn.FIRST)
def grid(view: View) -> Any:
    study, scenario = view.study, view.screen.scenario
    values = _grid(study, scenario)
    if values.empty:
        return None
    rows = []
    for row, (time, cells) in enumerate(values.iloc[:ROWS_SHOWN].iterrows()):
        when = stamp(time, study.frequency.name)
        inputs = [
            controls.entry(
                f"{name}, {when}",
                "" if math.isnan(value) else f"{value:.10g}",
                type_future,
                row,
                column,
                css="bare cell",
            )
            for column, (name, value) in enumerate(cells.items())
        ]
        rows.append([when, *inputs])
    same = [
        controls.labelled(
            "Set all of",
            controls.menu({name: name for name in values}, values.columns[0], "column"),
        ),
        controls.labelled("to", controls.box(name="value", required=True)),
    ]
    hint = "Type values, or paste a block from a spreadsheet, with or without its dates."
    if scenario:
        hint += " Scenario B follows A wherever you change nothing."
    if len(values) > ROWS_SHOWN:
        hint += f" Pasting fills all {len(values):,} rows; the first {ROWS_SHOWN} are shown."
    has_typed = any(each.scenario == scenario for each in study.analysis.effects.future)
    return card(
        "Future values of the drivers",
        note(hint),
        controls.form(same, "Fill", fill_future, css="line"),
        table("Future values", ["Time", *values.columns], rows, "tall"),
        controls.button("Clear what was typed", clear_scenario, look="link") if has_typed else None,
        aside=controls.segmented(
            "Scenario", {0: "Scenario A", 1: "Scenario B"}, scenario, show_scenario, css="bare"
        ),
    )
