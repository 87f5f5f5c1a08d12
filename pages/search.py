"""Step 4: search ranges of orders, adopt a model and compare pinned ones."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import Json, action
from components.frame.cards import alert, card, div, fold, note, panel, suggested, table
from components.frame.figures import chart_card
from components.frame.regions import SOON, Live, View, region
from components.modelling import leaderboard
from components.modelling.choosing import (
    ORDERS,
    adopt,
    after_search,
    choose,
    follow_winner,
    order_menus,
    running_search,
    search_status,
)
from components.results.model_checks import copy_as_latex
from components.tab import Tab
from lagwise.reporting.charts.forecasts import holdout_comparison
from lagwise.reporting.charts.search import aicc_grid
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.sarima.tables import latex_table
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.series.comparison import pinned_models
from lagwise.workspace.steps import reasons
from lagwise.workspace.steps.side_by_side import side_by_side

SLIDER_ENDS = {"p": 8, "q": 8, "P": 3, "Q": 3}


@action
def set_search(tab: Tab, name: str, value: tuple[int, int] | bool) -> None:
    changes: Json = {name: value}
    tab.choose(ranges=replace(tab.study.ranges, **changes))


@action
def search_across(tab: Tab, on: bool) -> None:
    """The ranges stay as they are, whichever family is adopted later."""
    tab.choose(across_preprocessing=on, ranges=tab.study.ranges)


@action
def adopt_cell(tab: Tab, family: Preprocessing, orders: Orders) -> None:
    adopt(tab, Model(family, orders))


@region()
def ranges(view: View) -> Any:
    study = view.study
    chosen = view.study.ranges
    for name, most in SLIDER_ENDS.items():
        if study.period > 1 or name.islower():
            yield controls.range_slider(ORDERS[name], getattr(chosen, name), most, set_search, name)
    yield controls.suggestion(reasons.ranges(study), choose, "ranges")
    ways = div(
        "region",
        controls.switch("Stepwise, for wide ranges", chosen.stepwise, set_search, "stepwise"),
        controls.switch(
            "Also try other d, D and transforms", study.choices.across_preprocessing, search_across
        ),
    )
    yield fold("Other ways to search", ways, css="section")


@region()
def adopted(view: View) -> Any:
    study = view.study
    job = running_search(view)
    if not (study.choices.orders or job.finished):
        return Live(None)
    model = study.model
    standing = suggested("The winner of the search.")
    if study.choices.orders:
        chosen = f"Your choice. {_against(study.final.estimate, job)}"
        back = controls.link("Follow the winner", follow_winner)
        standing = [reasons.PROVISIONAL if study.choices.provisional else chosen, " ", back]
    is_comparing = leaderboard.is_comparing(view)
    pinned = model in pinned_models(study)
    pin = controls.button(
        "Unpin" if pinned else "Pin to compare", leaderboard.pin, model, not pinned
    )
    return [
        html.H2(model.name),
        note(standing),
        *order_menus(model),
        controls.switch("Compare models side by side", is_comparing, leaderboard.compare_by_hand),
        pin if is_comparing else None,
    ]


def _against(own: Estimate, job: SearchJob) -> str:
    if not (job.finished and job.best_so_far()):
        return ""
    best = job.winner
    if best.model == own.model:
        return "It is also the winner."
    if best.model.preprocessing != own.model.preprocessing:
        return f"The winner, {best.model.name}, is of another family."
    gap = own.aicc - best.aicc
    side = "above" if gap > 0 else "below"
    return f"Its AICc is {abs(gap):.1f} {side} that of the winner, {best.model.label}."


@region(waiting="Starting the search…")
def board(view: View) -> Any:
    """With the progress, so that Cancel and the table mean the same model by the best so far."""
    study = view.study
    job = running_search(view)
    is_finished = job.finished
    ranked = job.search.ranked()
    best = next((each.model for each in ranked if each.usable), None)
    status = None if is_finished else search_status(view, best)
    in_use = study.model if study.choices.orders or is_finished else best
    models = leaderboard.board(view, job, ranked, in_use)
    if is_finished or view.tab.jobs.cancelled:
        return [status, models]
    return Live([status and status.content, models])


@region(SOON, css="wider")
@after_search
def grid(view: View) -> Any:
    if not running_search(view).finished:
        return None if view.tab.jobs.cancelled else Live(None)
    chart = aicc_grid(view.study)
    return chart and chart_card(
        view, "grid", chart, on_point=(adopt_cell, view.study.model.preprocessing)
    )


@region(SOON, css="narrower")
@after_search
def holdout(view: View) -> Any:
    if not view.study.split.held_out.count():
        return None
    estimates = [each.estimate for each in side_by_side(view.study).fits]
    return estimates and chart_card(view, "holdout", holdout_comparison(view.study, estimates))


@region(SOON)
@after_search
def comparison(view: View) -> Any:
    if not leaderboard.is_comparing(view):
        return None
    study = view.study
    found = side_by_side(view.study)
    failures = [
        alert([f"{model.name}: {reason} ", leaderboard.pin_button(model, study)])
        for model, reason in found.failures.items()
    ]
    if not found.fits:
        return failures
    header = [
        html.Span([each.model.name, leaderboard.pin_button(each.model, study)])
        for each in found.fits
    ]
    return card(
        "Models side by side",
        table("Compared models", [["", *header], *found.rows[1:]], "journal"),
        note(f"{found.note} To compare across families, pin a model and then change step 2."),
        *failures,
        aside=copy_as_latex(latex_table(found.rows, found.note)),
    )


steps.register_page(
    __name__,
    steps.SEARCH,
    controls=[panel(adopted), panel(html.H2("Ranges"), ranges)],
    results=[board, grid, holdout, comparison],
)
