"""Step 5: the forecast, how good it is, and the ways to take it along."""

from typing import Any

from dash import html

from components import controls, future_values, model_checks, overrides, steps, totals
from components.cards import alert, bullets, card, fold, note, panel, row, table
from components.choosing import after_search, choose, choose_number, needs_forecast, search_status
from components.downloads import download_buttons
from components.figures import chart_card
from components.regions import Regions, Turn, View
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.sarima import OWN_MODEL
from lagwise.reporting.charts import forecasts
from lagwise.workspace import reasons
from lagwise.workspace.comparison import compare
from lagwise.workspace.summaries import cautions, comparison_rows, forecast_rows

ROWS_SHOWN = 60
regions = Regions("forecast")


@regions.add(turn=Turn.FIRST)
def horizon(view: View) -> list[Any]:
    study = view.study
    label = f"Horizon in {study.frequency.unit}s"
    return [
        controls.amount(label, study.horizon, choose_number, "horizon", min=1),
        controls.suggestion(reasons.horizon(study), choose, "horizon", None),
    ]


@regions.add(turn=Turn.FIRST)
def which(view: View) -> list[Any]:
    analysis = view.study.analysis
    sources, kinds = (
        {OWN_MODEL: "My model", RECOMMENDED: "Recommended"},
        {False: "Calibrated", True: "Textbook"},
    )
    bands = controls.segmented("Bands", kinds, analysis.textbook_bands, choose, "textbook_bands")
    return [
        controls.segmented(
            "Chart and download", sources, analysis.forecaster, choose, "forecaster"
        ),
        bands if view.study.charts_own_model else None,
        note(reasons.bands(view.study)),
    ]


@regions.add(turn=Turn.FIRST)
def downloads(view: View) -> list[Any]:
    return download_buttons()


@regions.add()
def searching(view: View) -> Any:
    return None if view.study.analysis.orders else search_status(view)


@regions.add("Fitting on all the data…")
@needs_forecast
def future(view: View) -> Any:
    study = view.study
    header, *rows = forecast_rows(study, ROWS_SHOWN)
    more = (
        note(f"The downloads have all {study.horizon:,} rows.")
        if study.horizon > len(rows)
        else None
    )
    numbers = fold("The numbers", table("Forecast", header, rows, "tall"), more)
    return [
        *(alert(caution, "warning") for caution in cautions(study)),
        chart_card(view, "future", forecasts.future(study), numbers),
    ]


@regions.add("Backtesting: refitting at past dates…", Turn.SLOW)
@after_search
def backtest(view: View) -> Any:
    study = view.study
    found = compare(study)
    verdict = alert(found.verdict.sentence, found.verdict.tone)
    if not found.has_points:
        return card("How good is it?", verdict)
    header, *rows = comparison_rows(found)
    scores = table("Backtest", header, [row(cells, cells[0] == found.charted) for cells in rows])
    return [
        card("How good is it?", verdict, scores, *map(note, found.caveats)),
        html.Div(
            [
                chart_card(view, "past", forecasts.past_forecasts(study, found)),
                chart_card(view, "by-horizon", forecasts.error_by_horizon(study, found)),
            ],
            className="pair",
        ),
    ]


@regions.add("Blending the recommended forecast…", Turn.SLOW)
def recommended(view: View) -> Any:
    study = view.study
    fitted, ahead = study.forecasts.recommended_fit, (study.horizon, study.future())
    is_on = study.analysis.forecaster == RECOMMENDED
    use = controls.button(
        "Use my model" if is_on else "Use this forecast",
        choose,
        "forecaster",
        OWN_MODEL if is_on else RECOMMENDED,
        look="soft",
    )
    members = bullets(
        [html.Strong(each.name), f": {each.detail}"] for each in explanation.members(fitted, *ahead)
    )
    how = fold("How it is made", note(explanation.RECIPE), members)
    chart = forecasts.recommended_members(study)
    return chart_card(
        view, "members", chart, *map(note, explanation.notes(fitted, *ahead)), how, aside=use
    )


steps.register_page(
    __name__,
    steps.FORECAST,
    [regions, future_values.regions, totals.regions, overrides.regions, model_checks.regions],
    controls=[
        panel(horizon.slot(), which.slot()),
        panel(html.H2("Take it along"), downloads.slot()),
    ],
    results=[
        searching.slot(),
        future.slot(),
        overrides.single.slot(),
        future_values.grid.slot(),
        backtest.slot(),
        recommended.slot(),
        totals.answers.slot(),
        *model_checks.slots(),
    ],
)
