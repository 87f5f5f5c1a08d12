"""Step 5's grid of the drivers' future values, in two scenarios."""

import math
from functools import partial
from typing import Any

import pandas as pd
from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, card, icon, note, table
from components.frame.regions import Turn, View
from components.inputs import loading, side_files
from components.results import questions
from components.tab import Tab
from lagwise.core.wording import stamp
from lagwise.regressors.drivers.values import future_grid, with_future
from lagwise.workspace.entry.pasting import parse_pasted
from lagwise.workspace.entry.planning_files import with_future_file
from lagwise.workspace.series.attribution import far_out_values
from lagwise.workspace.series.forecast import SeriesForecast

ROWS_SHOWN = 60
regions = questions.regions_for(questions.WHY, "future")


def _grid(forecast: SeriesForecast, scenario: int) -> pd.DataFrame:
    data = forecast.data
    return future_grid(
        forecast.choices.effects, data.series, forecast.columns, forecast.horizon, scenario
    )


def _past(tab: Tab) -> pd.DataFrame:
    data = tab.study.data
    return data.reading.columns.loc[: data.series.index[-1]]


def _fill(tab: Tab, *parts: pd.DataFrame) -> None:
    filled = tab.analysis.model.effects
    for cells in parts:
        filled = with_future(filled, tab.screen.scenario, cells)
    tab.choose(effects=filled)


@action
def type_future(tab: Tab, row: int, column: int, typed: str) -> None:
    """Several cells pasted into one spread down and to the right, as in a spreadsheet."""
    grid = _grid(SeriesForecast(tab.analysis), tab.screen.scenario)
    if not typed.strip():
        return _fill(tab, grid.iloc[[row], [column]] * math.nan)
    return _fill_given(tab, parse_pasted(typed, grid, _past(tab), row, column))


def _fill_given(tab: Tab, cells: pd.DataFrame) -> None:
    _fill(tab, *(cells[[name]].dropna() for name in cells))


@action
def upload_future(tab: Tab, name: str, encoded: str | None) -> None:
    side_files.take(tab, partial(with_future_file, scenario=tab.screen.scenario), name, encoded)


@action
def fill_future(tab: Tab, fields: dict[str, str]) -> None:
    grid = _grid(SeriesForecast(tab.analysis), tab.screen.scenario)[[fields["column"]]]
    _fill(tab, parse_pasted("\n".join([fields["value"]] * len(grid)), grid, _past(tab)))


@action
def show_scenario(tab: Tab, scenario: int) -> None:
    tab.screen.scenario = scenario


@action
def clear_scenario(tab: Tab) -> None:
    kept = (
        each for each in tab.analysis.model.effects.future if each.scenario != tab.screen.scenario
    )
    tab.choose(model=tab.analysis.model.with_effects(future=tuple(kept)))


side_file = regions.add(turn=Turn.FIRST)(side_files.side_file)


@regions.add(turn=Turn.FIRST)
def grid(view: View) -> Any:
    forecast, scenario = view.forecast, view.screen.scenario
    values = _grid(forecast, scenario)
    if values.empty:
        return None
    rows = []
    for row, (time, cells) in enumerate(values.iloc[:ROWS_SHOWN].iterrows()):
        when = stamp(time, forecast.frequency.name)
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
    hint = "Type or paste values, or a change such as +10%. Blank ones are forecast."
    if scenario:
        hint += " Scenario B follows A wherever you change nothing."
    if len(values) > ROWS_SHOWN:
        hint += f" Pasting fills all {len(values):,} rows; the first {ROWS_SHOWN} are shown."
    has_typed = any(each.scenario == scenario for each in forecast.choices.effects.future)
    from_file = html.Button(
        [icon("upload"), "From a file"],
        className="btn btn-plain",
        **loading.takes_file(upload_future),
    )
    return card(
        "Future values",
        *(alert(question, "warning") for question in far_out_values(forecast)),
        note(hint),
        controls.form(same, "Fill", fill_future, css="line"),
        table("Future values", ["Time", *values.columns], rows, "short"),
        controls.buttons(
            from_file, controls.button("Clear", clear_scenario) if has_typed else None
        ),
        aside=controls.segmented(
            "Scenario", {0: "Scenario A", 1: "Scenario B"}, scenario, show_scenario, css="bare"
        ),
    )
