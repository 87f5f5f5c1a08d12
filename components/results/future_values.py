"""Step 5's grid of the drivers' future values, in two scenarios."""

import math
from typing import Any

import pandas as pd

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import alerts, card, note, table
from components.frame.regions import FIRST, View, region
from components.inputs.side_files import upload_beside
from components.modelling.choosing import show
from components.tab import Tab
from lagwise.core.wording import stamp
from lagwise.regressors.drivers.values import future_grid, with_future
from lagwise.workspace.entry.pasting import parse_pasted
from lagwise.workspace.entry.planning_files import with_future_values
from lagwise.workspace.series.attribution import far_out_values
from lagwise.workspace.series.forecast import SeriesForecast

ROWS_SHOWN = 60


def _grid(forecast: SeriesForecast, scenario: int) -> pd.DataFrame:
    return future_grid(
        forecast.choices.effects, forecast.data.series, forecast.columns, forecast.horizon, scenario
    )


def _paste(tab: Tab, text: str, grid: pd.DataFrame, *place: int) -> None:
    data = tab.study.data
    values = parse_pasted(text, grid, data.reading.columns.loc[: data.series.index[-1]], *place)
    tab.change(with_future_values(tab.analysis, tab.screen.scenario, values))


@action
def type_future(tab: Tab, row: int, column: int, typed: str) -> None:
    """Several cells pasted into one spread down and to the right, as in a spreadsheet."""
    scenario = tab.screen.scenario
    grid = _grid(SeriesForecast(tab.analysis), scenario)
    if typed.strip():
        _paste(tab, typed, grid, row, column)
    else:
        blank = grid.iloc[[row], [column]] * math.nan
        tab.choose(effects=with_future(tab.analysis.model.effects, scenario, blank))


@action
def fill_future(tab: Tab, fields: Json) -> None:
    grid = _grid(SeriesForecast(tab.analysis), tab.screen.scenario)[[fields["column"]]]
    _paste(tab, f"{fields['value']}\n" * len(grid), grid)


@action
def clear_scenario(tab: Tab) -> None:
    typed = tab.analysis.model.effects.future
    tab.choose(future=tuple(each for each in typed if each.scenario != tab.screen.scenario))


@region(FIRST, css="narrower")
def grid(view: View) -> Any:
    forecast = view.forecast
    scenario = view.screen.scenario
    if (values := _grid(forecast, scenario)).empty:
        return None
    rows: list[Any] = [["Time", *values]]
    for row, (time, cells) in enumerate(values.iloc[:ROWS_SHOWN].iterrows()):
        when = stamp(time, forecast.frequency.name)
        inputs = (
            controls.entry(
                f"{name}, {when}",
                "" if math.isnan(x) else f"{x:.10g}",
                type_future,
                row,
                column,
                css="bare cell",
            )
            for column, (name, x) in enumerate(cells.items())
        )
        rows.append([when, *inputs])
    same = [
        controls.menu("Set all of", {name: name for name in values}, values.columns[0], "column"),
        controls.box("to", name="value", required=True),
    ]
    hint = "Type or paste values, or a change such as +10%. Blank ones are forecast."
    if scenario:
        hint += " Scenario B follows A wherever you change nothing."
    if len(values) > ROWS_SHOWN:
        hint += f" Pasting fills all {len(values):,} rows; the first {ROWS_SHOWN} are shown."
    has_typed = any(each.scenario == scenario for each in forecast.choices.effects.future)
    return card(
        "Future values",
        *alerts(far_out_values(forecast), "warning"),
        note(hint),
        controls.form(same, "Fill", fill_future, css="line"),
        table("Future values", rows, "short"),
        controls.buttons(
            controls.face(
                "From a file", symbol="upload", **controls.takes_file(upload_beside, "future")
            ),
            controls.button("Clear", clear_scenario) if has_typed else None,
        ),
        aside=controls.segmented(
            "Scenario", {0: "Scenario A", 1: "Scenario B"}, scenario, show, "scenario", css="bare"
        ),
    )
