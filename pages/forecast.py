"""Step 5: five questions about the charted forecast, and the ways to take it along."""

from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import fold, note, panel
from components.frame.regions import FIRST, View, region, under
from components.inputs.side_files import side_file
from components.modelling.choosing import (
    POINTS,
    SPAN_HINT,
    choose,
    running_search,
    search_status,
)
from components.results import (
    accuracy,
    downloads,
    future_values,
    latest,
    model_checks,
    outlook,
    questions,
    why,
)
from components.tab import Tab, offered_weights
from components.table import overrides
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.forecasters import pretrained
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.workspace.entry import typed
from lagwise.workspace.series import summaries


@action
def set_horizon(tab: Tab, text: str) -> None:
    tab.choose(horizon=typed.steps(text, tab.study.data.frequency))


@action
def set_levels(tab: Tab, text: str) -> None:
    tab.choose(levels=typed.levels(text))


@action
def use_pretrained(tab: Tab, on: bool) -> None:
    tab.change(tab.analysis.with_pretrained(offered_weights() if on else None))


@region(FIRST)
def horizon(view: View) -> Any:
    forecast = view.forecast
    label = f"Horizon in {forecast.frequency.unit}s"
    return [
        controls.entry(label, forecast.horizon, set_horizon, placeholder=SPAN_HINT),
        controls.suggestion(summaries.horizon_reason(forecast), choose, "horizon"),
    ]


@region(FIRST)
def which(view: View) -> Any:
    forecast = view.forecast
    choices = view.study.choices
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


@region(FIRST)
def point(view: View) -> Any:
    forecast = view.forecast
    return fold(
        f"Point forecast: the {forecast.point}",
        controls.segmented(
            "Point forecast", POINTS, forecast.point, choose, "point", css="bare wide"
        ),
        controls.suggestion(summaries.point_reason(forecast), choose, "point"),
        key="point",
    )


@region(FIRST)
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


@region()
def searching(view: View) -> Any:
    is_needed = view.forecast.charts_own_model or view.screen.question == questions.SARIMA
    if not is_needed or view.forecast.choices.orders:
        return None
    best = running_search(view).best_so_far()
    return search_status(view, best.model if best else None)


steps.register_page(
    __name__,
    steps.FORECAST,
    controls=[
        panel(horizon, which, point, pretrained_member),
        panel(html.H2("Export"), downloads.buttons),
    ],
    results=[
        questions.tabs,
        searching,
        side_file,
        *under(
            questions.OUTLOOK,
            outlook.model,
            outlook.future,
            latest.warning,
            outlook.verdict,
            outlook.peaks,
            outlook.stock,
            outlook.totals,
            overrides.single,
        ),
        *under(
            questions.WHY,
            why.parts,
            future_values.grid,
            why.responses_to_inputs,
            why.drivers,
            why.method,
        ),
        *under(questions.LATEST, latest.chart),
        *under(questions.ACCURACY, accuracy.origins, accuracy.backtest),
        *under(
            questions.SARIMA,
            model_checks.switch,
            model_checks.verdict,
            model_checks.coefficients,
            model_checks.fit,
            model_checks.written_out,
            model_checks.residuals,
            model_checks.neighbours,
        ),
    ],
)
