"""Step 5's "Why?": the forecast's components, its drivers, and how it is made."""

from typing import Any

from dash import dcc, html

from components.frame import blocks, controls, steps
from components.frame.actions import action
from components.frame.cards import badge, bullets, card, fold, note
from components.frame.figures import chart_card
from components.frame.regions import Turn, View
from components.modelling import effects
from components.modelling.choosing import needs_forecast
from components.results import questions
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.regressors import Driver
from lagwise.reporting import tables
from lagwise.reporting.charts import attribution as charts
from lagwise.reporting.charts import forecasts, responses
from lagwise.workspace.series import attribution
from lagwise.workspace.steps.inputs import cross_correlations

ROWS_SHOWN = 60
EFFECTS_SHOWN = 8  # the downloads have all
regions = questions.regions_for(questions.WHY, "why")


@action
def show_driver(tab: Tab, column: str) -> None:
    tab.screen.driver = column


@action
def show_scatter(tab: Tab, on: bool) -> None:
    tab.screen.scatter = on


@regions.add("Splitting the forecast…")
@needs_forecast
def parts(view: View) -> Any:
    forecast = view.forecast
    scenario = view.screen.scenario if forecast.has_second_scenario else 0
    found = blocks.table(tables.components_of(forecast, scenario), "Components", most=ROWS_SHOWN)
    numbers = fold("The numbers", found, key="components")
    return chart_card(view, "components", charts.components(forecast, scenario), numbers)


@regions.add(turn=Turn.SOON)
def drivers(view: View) -> Any:
    """Any column can be looked at before it is used."""
    forecast, screen = view.forecast, view.screen
    lags = {driver.column: driver.lag for driver in forecast.choices.effects.drivers}
    columns = list(dict.fromkeys([*lags, *forecast.data.reading.columns]))
    if not columns:
        return None
    column = screen.driver if screen.driver in columns else columns[0]
    lag = lags.get(column, 0)
    heading = [
        controls.select("Driver", {name: name for name in columns}, column, show_driver),
        controls.switch("Use it", column in lags, effects.use_driver, column),
    ]
    if column in lags:
        heading.append(controls.amount("Lag", lag, effects.lag_driver, column, css="inline"))
    ways = {False: "Over time", True: "Scatter"}
    beside = chart_card(
        view,
        f"driver-{screen.scatter}",
        charts.driver_beside_series(view.study, column, lag, screen.scatter),
        aside=controls.segmented("Plot", ways, screen.scatter, show_scatter, css="bare"),
    )
    content = [
        html.Div(heading, className="toolbar"),
        html.Div([beside, _correlation(view, column, lags.get(column))], className="pair"),
    ]
    return content if lags else fold("Could another column explain it?", *content, css="large")


def _correlation(view: View, column: str, lag: int | None) -> Any:
    try:
        found = cross_correlations(view.study, Driver(column))
    except LagwiseError as error:
        return card("Prewhitened cross-correlations", note(str(error)))
    offer: Any = None
    if (peak := found.correlations.lag) is not None:
        use = controls.button(f"Use it at lag {peak}", effects.lag_driver, column, peak)
        offer = badge(f"Lag {lag}, as suggested", "good") if lag == peak else use
        if any(each.input == column for each in view.study.transfers):
            offer = None  # its transfer function has the delay
    chart = responses.cross_correlations(found, column, view.forecast.frequency.unit)
    more = dcc.Link("Set its transfer function in step 3", steps.ACF_PACF.href)
    return chart_card(view, "cross-correlation", chart, note(more), aside=offer)


@regions.add(turn=Turn.SOON)
@needs_forecast
def responses_to_inputs(view: View) -> Any:
    if not view.forecast.charts_own_model:
        return None
    found = responses.worth_showing(view.study, view.study.model_results.final)
    return [chart_card(view, f"response-{at}", chart) for at, chart in enumerate(found)]


@regions.add(turn=Turn.SOON)
@needs_forecast
def method(view: View) -> Any:
    forecast = view.forecast
    sizes = attribution.effect_sentences(forecast)
    measured = card("Effects", bullets(sizes[:EFFECTS_SHOWN])) if sizes else None
    if forecast.choices.forecaster != RECOMMENDED:
        return measured
    future = attribution.assumed_drivers(forecast)
    found = forecast.fitted.members(forecast.horizon, future)
    members = bullets([html.Strong(each.name), f": {each.detail}"] for each in found)
    chart = forecasts.recommended_members(forecast, found)
    how = chart_card(view, "members", chart, note(explanation.RECIPE), members)
    return [
        measured,
        card("What it allows for", bullets(forecast.notes)) if forecast.notes else None,
        fold("How the recommended forecast is made", how, css="large"),
    ]
