"""Step 3: read orders from the ACF and PACF."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import bullets, card, fold, note, panel, suggested, table
from components.frame.figures import chart_card
from components.frame.regions import View, region
from components.modelling import transfers
from components.modelling.choosing import adopt, choose_number, follow_winner, order_menus
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.sarima.tables import correlogram_rows
from lagwise.stats.correlogram import pattern
from lagwise.workspace.steps.reasons import PROVISIONAL


@action
def pick_lag(tab: Tab, name: str, lag: float) -> None:
    """Switches it on or off. A seasonal lag belongs to the seasonal factor."""
    model = tab.study.model_so_far
    period = tab.study.period
    seasons, rest = divmod(round(lag), period)
    term = (name.upper(), seasons) if period > 1 and not rest else (name, round(lag))
    adopt(tab, replace(model, orders=model.orders.toggled(*term)))


@region()
def candidates(view: View) -> Any:
    study = view.study
    shown = study.model_so_far
    models = map(study.model_of, study.differenced.candidates)
    reason = suggested("Of the orders that the spikes point to, the first fits best.")
    if study.choices.orders:
        why = PROVISIONAL if study.choices.provisional else f"You chose {shown.label}."
        reason = [f"{why} ", controls.link("Let the search choose", follow_winner)]
    chips = (controls.chip(model.label, model == shown, adopt, model) for model in models)
    return [html.H2("Candidate models"), controls.buttons(*chips), note(reason)]


@region()
def orders(view: View) -> Any:
    hint = "Or click a bar to switch that one lag on or off: MA in the ACF, and AR in the PACF."
    return [*order_menus(view.study.model_so_far), note(hint)]


@region(waiting="Reading the pattern…")
def words(view: View) -> Any:
    return card(
        "What the pattern says", bullets(pattern(view.study.correlogram, view.study.period))
    )


@region(waiting="Correlating…")
def charts(view: View) -> Any:
    study = view.study
    try:
        fitted = study.differenced.estimator.stand_in.fit(study.model_so_far.orders)
    except LagwiseError:  # the bars can stand alone, and the panel says why there is no model
        fitted = None
    acf, pacf = correlation_charts(study.correlogram, study.period, 250, model=fitted)
    rows = correlogram_rows(study.correlogram)
    shown = controls.amount("Lags to show", len(rows) - 1, choose_number, "lags", css="inline")
    numbers = fold("As a table, and more lags", shown, table("ACF and PACF", rows, "tall"))
    return [
        chart_card(view, "acf", acf, numbers, on_point=(pick_lag, "q")),
        chart_card(view, "pacf", pacf, on_point=(pick_lag, "p")),
    ]


steps.register_page(
    __name__,
    steps.ACF_PACF,
    controls=[panel(candidates, orders)],
    results=[words, charts, transfers.transfers],
)
