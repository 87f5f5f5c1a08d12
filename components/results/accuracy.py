"""Step 5's "How good is it?": the backtest, in which a click on a row charts that forecast."""

from contextlib import suppress
from typing import Any

from dash import html

from components.frame import controls
from components.frame.cards import alert, card, div, fold, note, row, table
from components.frame.figures import chart_card
from components.frame.regions import FIRST, SLOW, Live, View, region
from components.modelling.choosing import (
    adopt,
    choose,
    choose_number,
    needs_forecast,
    running_search,
)
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.errors import LagwiseError
from lagwise.reporting import tables
from lagwise.reporting.charts import forecasts
from lagwise.workspace.series.comparison import Comparison, compare
from lagwise.workspace.series.summaries import origins_sentence
from lagwise.workspace.steps.study import Study


@region(FIRST)
def origins(view: View) -> Any:
    forecast = view.forecast
    cuts = forecast.origins
    unit = forecast.frequency.unit
    if not cuts and forecast.choices.origins != 0:
        return None
    span = forecast.choices.origin_span or (cuts[-1] - cuts[0] if cuts else None)
    return div(
        "toolbar",
        controls.amount("Past forecasts", len(cuts), choose_number, "origins", css="inline"),
        controls.amount(f"Spread over {unit}s", span, choose_number, "origin_span", css="inline"),
        note(cuts and origins_sentence(forecast)),
    )


@region(SLOW, "Backtesting: refitting at past dates…")
@needs_forecast
def backtest(view: View) -> Any:
    """The search starts only once the rest is known, and its winner joins when it is ready."""
    found = compare(view.forecast, with_models=False)
    with suppress(LagwiseError):  # there is no search to wait for
        if not (view.study.choices.orders or view.tab.jobs.is_searched):
            running_search(view)
            return Live(_cards(view, found, "Your SARIMA joins when its search has ended."))
    return _cards(view, compare(view.forecast))


def _cards(view: View, found: Comparison, remark: str = "") -> Any:
    forecast = view.forecast
    verdict = alert(*found.verdict)
    if found.charted not in found.backtests:
        return card("Backtest", verdict)
    header, *rows = tables.comparison(found).rows()
    return [
        card(
            "Backtest",
            verdict,
            table("Backtest", [header, *(_row(view.study, found, *each) for each in rows)]),
            note(remark),
            fold("What flatters these figures", *map(note, found.caveats)),
            aside=note("Click a row to chart and download that forecast."),
        ),
        div(
            "pair",
            chart_card(view, "past", forecasts.past_forecasts(forecast, found)),
            chart_card(view, "by-horizon", forecasts.error_by_horizon(forecast, found)),
        ),
    ]


def _row(study: Study, found: Comparison, name: str, *figures: str) -> html.Tr:
    click = controls.on("click", choose, "forecaster", OWN_MODEL if name in found.models else name)
    if name in found.models and found.models[name] != study.model:
        click = controls.on("click", adopt, found.models[name])
    return row([controls.face(name, "row"), *figures], name == found.charted, **click)
