"""Step 5's "Why?": the forecast's components, its drivers, and how it is made."""

from typing import Any

from dash import dcc, html

from components.frame import blocks, controls, steps
from components.frame.cards import badge, bullets, card, div, fold, note
from components.frame.figures import chart_card
from components.frame.regions import SOON, View, region
from components.modelling import effects
from components.modelling.choosing import needs_forecast, show
from components.modelling.transfers import cross_correlation_card
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.regressors import Driver
from lagwise.reporting import tables
from lagwise.reporting.charts import attribution as charts
from lagwise.reporting.charts import forecasts, responses
from lagwise.stats.cross_correlation import CrossCorrelation
from lagwise.workspace.series import attribution

ROWS_SHOWN = 60
EFFECTS_SHOWN = 8  # the downloads have all


@region(waiting="Splitting the forecast…", css="wider")
@needs_forecast
def parts(view: View) -> Any:
    shown = view.forecast.scenarios[-1 if view.screen.scenario else 0]
    found = blocks.table(tables.components_of(shown), "Components", most=ROWS_SHOWN)
    return chart_card(
        view, "components", charts.components(shown), fold("The numbers", found, key="components")
    )


@region(SOON)
def drivers(view: View) -> Any:
    """Any column can be looked at before it is used."""
    study = view.study
    screen = view.screen
    lags = view.study.choices.driver_lags
    if not (columns := {name: name for name in (*lags, *study.data.reading.columns)}):
        return None
    column = columns.get(screen.driver) or next(iter(columns))

    def offer(found: CrossCorrelation) -> Any:
        if found.lag is None or any(each.input == column for each in study.transfers):
            return None  # a transfer function has the delay
        if found.lag == lags.get(column):
            return badge(f"Lag {found.lag}, as suggested", "good")
        return controls.button(f"Use it at lag {found.lag}", effects.lag_driver, column, found.lag)

    ways = {False: "Over time", True: "Scatter"}
    beside = chart_card(
        view,
        f"driver-{screen.scatter}",
        charts.driver_beside_series(study, column, lags.get(column, 0), screen.scatter),
        aside=controls.segmented("Plot", ways, screen.scatter, show, "scatter", css="bare"),
    )
    menu = controls.select("Driver", columns, column, show, "driver")
    more = note(dcc.Link("Set its transfer function in step 3", steps.ACF_PACF.href))
    content = [
        div("toolbar", menu, *effects.driver_controls("Use it", column, study.choices)),
        div("pair", beside, cross_correlation_card(view, Driver(column), column, offer, more)),
    ]
    return content if lags else fold("Could another column explain it?", *content, css="large")


@region(SOON)
@needs_forecast
def responses_to_inputs(view: View) -> Any:
    found = responses.worth_showing(view.study) if view.forecast.charts_own_model else ()
    return [chart_card(view, f"response-{at}", chart) for at, chart in enumerate(found)]


@region(SOON)
@needs_forecast
def method(view: View) -> Any:
    forecast = view.forecast
    yield card("Effects", bullets(attribution.effect_sentences(forecast)[:EFFECTS_SHOWN]))
    if forecast.choices.forecaster == RECOMMENDED:
        found = forecast.fitted.members(forecast.horizon, forecast.assumed_drivers)
        members = bullets([html.Strong(each.name), f": {each.detail}"] for each in found)
        chart = forecasts.recommended_members(forecast, found)
        yield card("What it allows for", bullets(forecast.notes))
        how = chart_card(view, "members", chart, note(explanation.RECIPE), members)
        yield fold("How the recommended forecast is made", how, css="large")
