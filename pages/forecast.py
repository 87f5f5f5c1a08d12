"""Step 5: five questions about the charted forecast, and the ways to take it along."""

from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import fold, note, panel
from components.frame.regions import Regions, Turn, View
from components.modelling.choosing import (
    POINTS,
    SPAN_HINT,
    choose,
    running_search,
    search_status,
)
from components.results import (
    accuracy,
    attribution,
    forecast_tab,
    future_values,
    latest,
    model_checks,
    questions,
)
from components.results.downloads import download_buttons
from components.tab import Tab, offered_weights
from components.table import overrides
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.forecasters import pretrained
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.workspace.entry import typed
from lagwise.workspace.series import summaries

regions = Regions("forecast")
tabs = regions.add(turn=Turn.FIRST)(questions.tabs)


@action
def set_horizon(tab: Tab, text: str) -> None:
    tab.choose(horizon=typed.steps(text, tab.study.data.frequency))


@action
def set_levels(tab: Tab, text: str) -> None:
    tab.choose(levels=typed.levels(text))


@action
def use_pretrained(tab: Tab, on: bool) -> None:
    tab.change(tab.analysis.with_pretrained(offered_weights() if on else None))


@regions.add(turn=Turn.FIRST)
def horizon(view: View) -> list[Any]:
    forecast = view.forecast
    label = f"Horizon in {forecast.frequency.unit}s"
    return [
        controls.entry(label, forecast.horizon, set_horizon, placeholder=SPAN_HINT),
        controls.suggestion(summaries.horizon_reason(forecast), choose, "horizon", None),
    ]


@regions.add(turn=Turn.FIRST)
def which(view: View) -> list[Any]:
    forecast, choices = view.forecast, view.study.choices
    charted = OWN_MODEL if forecast.charts_own_model else choices.forecaster
    sources = {OWN_MODEL: "My model", RECOMMENDED: "Recommended"}
    sources.setdefault(charted, charted)
    textbook = controls.switch(
        "Textbook intervals", choices.textbook_bands, choose, "textbook_bands"
    )
    levels = ", ".join(f"{level:g}" for level in forecast.levels)
    return [
        controls.segmented("Chart and download", sources, charted, choose, "forecaster"),
        controls.entry("Prediction intervals in %", levels, set_levels),
        textbook if forecast.charts_own_model else None,
        note(summaries.about_intervals(forecast)),
    ]


@regions.add(turn=Turn.FIRST)
def point(view: View) -> Any:
    forecast = view.forecast
    reason = summaries.point_reason(forecast.point, forecast.suggested_point)
    return fold(
        f"Point forecast: the {forecast.point}",
        controls.segmented(
            "Point forecast", POINTS, forecast.point, choose, "point", css="bare wide"
        ),
        controls.suggestion(reason, choose, "point", None),
        key="point",
    )


@regions.add(turn=Turn.FIRST)
def pretrained_member(view: View) -> Any:
    is_on = bool(view.analysis.outlook.pretrained)
    if not (is_on or pretrained.is_installed()):
        return None
    return [
        controls.switch("Add a pretrained model", is_on, use_pretrained),
        note(
            f"{offered_weights()} joins the recommended forecast and the backtest. Its weights "
            "are fetched once if need be; your data stay here."
        ),
    ]


@regions.add(turn=Turn.FIRST)
def downloads(view: View) -> list[Any]:
    return download_buttons()


@regions.add()
def searching(view: View) -> Any:
    is_needed = view.forecast.charts_own_model or view.screen.question == questions.SARIMA
    if not is_needed or view.forecast.choices.orders:
        return None
    best = running_search(view).best_so_far()
    return search_status(view, best.model if best else None)


steps.register_page(
    __name__,
    steps.FORECAST,
    [
        regions,
        forecast_tab.regions,
        overrides.regions,
        future_values.regions,
        attribution.regions,
        accuracy.regions,
        latest.regions,
        model_checks.regions,
    ],
    controls=[
        panel(horizon.slot(), which.slot(), point.slot(), pretrained_member.slot()),
        panel(html.H2("Export"), downloads.slot()),
    ],
    results=[
        tabs.slot(),
        searching.slot(),
        forecast_tab.model.slot(),
        forecast_tab.future.slot(),
        latest.warning.slot(),
        forecast_tab.verdict.slot(),
        forecast_tab.peaks.slot(),
        forecast_tab.stock.slot(),
        forecast_tab.totals.slot(),
        overrides.single.slot(),
        future_values.side_file.slot(),
        attribution.parts.slot("wider"),
        future_values.grid.slot("narrower"),
        attribution.responses_to_inputs.slot(),
        attribution.drivers.slot(),
        attribution.method.slot(),
        latest.chart.slot(),
        accuracy.origins.slot(),
        accuracy.backtest.slot(),
        model_checks.verdict.slot(),
        model_checks.coefficients.slot("wider"),
        model_checks.fit.slot("narrower"),
        model_checks.written_out.slot(),
        model_checks.residuals.slot(),
        model_checks.neighbours.slot("reveal"),
    ],
)
