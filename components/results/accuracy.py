"""Step 5's "How good is it?": the backtest, in which a click on a row charts that forecast."""

from contextlib import suppress
from typing import Any

from dash import html

from components.frame import controls
from components.frame.cards import alert, card, fold, note, row, table
from components.frame.figures import chart_card
from components.frame.regions import Live, Turn, View
from components.modelling.choosing import (
    adopt,
    as_arguments,
    choose,
    choose_number,
    needs_forecast,
    running_search,
)
from components.results import questions
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.errors import LagwiseError
from lagwise.reporting import tables
from lagwise.reporting.charts import forecasts
from lagwise.workspace.series.comparison import Comparison, compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.summaries import origins_sentence

regions = questions.regions_for(questions.ACCURACY, "accuracy")


@regions.add(turn=Turn.FIRST)
def origins(view: View) -> Any:
    forecast = view.forecast
    cuts, unit = forecast.origins, forecast.frequency.unit
    if not cuts and forecast.choices.origins != 0:
        return None
    span = forecast.choices.origin_span or (cuts[-1] - cuts[0] if cuts else None)
    fields = [
        controls.amount("Past forecasts", len(cuts), choose_number, "origins", css="inline"),
        controls.amount(f"Spread over {unit}s", span, choose_number, "origin_span", css="inline"),
        note(origins_sentence(forecast)) if cuts else None,
    ]
    return html.Div(fields, className="toolbar")


@regions.add("Backtesting: refitting at past dates…", Turn.SLOW)
@needs_forecast
def backtest(view: View) -> Any:
    """The search starts only once the rest is known, and its winner joins when it is ready."""
    forecast, found = view.forecast, compare(view.forecast, with_models=False)
    with suppress(LagwiseError):  # there is no search to wait for
        if not forecast.choices.orders and not (view.tab.job and view.tab.job.finished):
            running_search(view)
            return Live(_cards(view, found, note("Your SARIMA joins when its search has ended.")))
    return _cards(view, compare(forecast))


def _cards(view: View, found: Comparison, *remarks: Any) -> list[Any]:
    forecast, verdict = view.forecast, alert(found.verdict.sentence, found.verdict.tone)
    if not found.has_points:
        return [card("Backtest", verdict)]
    methods = tables.comparison(found)
    scores = table("Backtest", methods.header, [_row(forecast, found, *x) for x in methods.rows()])
    caveats = fold("What flatters these figures", *map(note, found.caveats))
    hint = note("Click a row to chart and download that forecast.")
    charts = [
        chart_card(view, "past", forecasts.past_forecasts(forecast, found)),
        chart_card(view, "by-horizon", forecasts.error_by_horizon(forecast, found)),
    ]
    return [
        card("Backtest", verdict, scores, *remarks, caveats if found.caveats else None, aside=hint),
        html.Div(charts, className="pair"),
    ]


def _row(forecast: SeriesForecast, found: Comparison, name: str, *figures: str) -> html.Tr:
    click: tuple[Any, ...] = (choose, "forecaster", name)
    if model := found.models.get(name):
        is_own = model == forecast.study.model
        click = (choose, "forecaster", OWN_MODEL) if is_own else (adopt, *as_arguments(model))
    button = controls.button(name, *click, look="row")
    return row([button, *figures], name == found.charted, **controls.on("click", *click))
