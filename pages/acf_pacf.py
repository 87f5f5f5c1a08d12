"""Step 3: read orders from the ACF and PACF."""

from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import badge, bullets, card, note, panel
from components.frame.figures import chart_card
from components.frame.regions import Regions, View
from components.modelling.choosing import (
    adopt,
    as_arguments,
    choose_number,
    follow_winner,
    order_menus,
    set_order,
)
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.sarima.spec import Model
from lagwise.stats.correlogram import pattern
from lagwise.workspace.steps.reasons import PROVISIONAL
from lagwise.workspace.steps.study import Study

regions = Regions("acf")


def _shown_model(study: Study) -> Model:
    """The user's, or else the first candidate."""
    return study.model if study.choices.orders else study.first_candidate


@action
def pick_lag(tab: Tab, name: str, lag: float) -> None:
    study = tab.study
    seasons, rest = divmod(round(lag), study.period)
    order = (name.upper(), seasons) if study.period > 1 and not rest else (name, round(lag))
    set_order(tab, as_arguments(_shown_model(study)), *order)


@regions.add()
def candidates(view: View) -> list[Any]:
    study = view.study
    shown, models = _shown_model(study), map(study.model_of, study.differenced.candidates)
    chips = [
        controls.button(
            model.label,
            adopt,
            *as_arguments(model),
            look="chip",
            **controls.aria(pressed=str(model == shown).lower()),
        )
        for model in models
    ]
    reason = [
        badge("Suggested", "good"),
        " Of the orders that the spikes point to, the first fits best.",
    ]
    if study.choices.orders:
        back = controls.button("Let the search choose", follow_winner, look="link")
        why = PROVISIONAL if study.choices.provisional else f"You chose {shown.label}."
        reason = [f"{why} ", back]
    return [html.H2("Candidate models"), controls.buttons(*chips), note(reason)]


@regions.add()
def orders(view: View) -> list[Any]:
    hint = "Or click a bar: the ACF sets q, the PACF sets p, and a seasonal lag sets Q or P."
    return [*order_menus(_shown_model(view.study)), note(hint)]


@regions.add()
def lags(view: View) -> Any:
    shown = len(view.study.correlogram.acf.values)
    return controls.amount("Lags to show", shown, choose_number, "lags")


@regions.add("Reading the pattern…")
def words(view: View) -> Any:
    return card(
        "What the pattern says", bullets(pattern(view.study.correlogram, view.study.period))
    )


@regions.add("Correlating…")
def charts(view: View) -> list[Any]:
    study = view.study
    try:
        fitted = study.differenced.estimator.stand_in.fit(_shown_model(study).orders)
    except LagwiseError:  # the bars can stand alone, and the panel says why there is no model
        fitted = None
    acf, pacf = correlation_charts(study.correlogram, study.period, 250, model=fitted)
    return [
        chart_card(view, "acf", acf, on_point=(pick_lag, "q")),
        chart_card(view, "pacf", pacf, on_point=(pick_lag, "p")),
    ]


steps.register_page(
    __name__,
    steps.ACF_PACF,
    [regions],
    controls=[panel(candidates.slot(), orders.slot()), panel(lags.slot())],
    results=[words.slot(), charts.slot()],
)
