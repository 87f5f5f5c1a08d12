"""Step 4: search ranges of orders, adopt a model and compare pinned ones."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import alert, badge, card, fold, note, panel, table
from components.frame.figures import chart_card
from components.frame.regions import Live, Regions, Turn, View
from components.modelling import leaderboard
from components.modelling.choosing import (
    adopt,
    after_search,
    as_arguments,
    choose,
    follow_winner,
    model_from,
    order_menus,
    running_search,
    search_status,
)
from components.results.model_checks import copy_as_latex
from components.tab import Tab
from lagwise.reporting.charts.forecasts import holdout_comparison
from lagwise.reporting.charts.search import aicc_grid
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Orders
from lagwise.sarima.tables import latex_table
from lagwise.workspace.series.comparison import pinned_models
from lagwise.workspace.steps import reasons
from lagwise.workspace.steps.side_by_side import side_by_side

SLIDERS = {"p": ("AR p", 8), "q": ("MA q", 8), "P": ("Seasonal AR P", 3), "Q": ("Seasonal MA Q", 3)}
regions = Regions("search")


@action
def set_search(tab: Tab, name: str, value: Any) -> None:
    wanted: Any = tuple(value) if isinstance(value, list) else value
    tab.choose(ranges=replace(tab.study.ranges, **{name: wanted}))


@action
def search_across(tab: Tab, on: bool) -> None:
    """The ranges stay as they are, whichever family is adopted later."""
    tab.choose(across_preprocessing=on, ranges=tab.study.ranges)


@action
def adopt_cell(tab: Tab, shown: list[Any], orders: list[Any]) -> None:
    """`shown` gives the family that the grid is of."""
    model = replace(model_from(tab, *shown), orders=Orders(*orders))
    adopt(tab, *as_arguments(model))


@regions.add()
def ranges(view: View) -> list[Any]:
    study, chosen = view.study, view.study.ranges
    sliders = [
        controls.range_slider(label, getattr(chosen, name), most, set_search, name)
        for name, (label, most) in SLIDERS.items()
        if study.period > 1 or name.islower()
    ]
    ways = [
        controls.switch("Stepwise, for wide ranges", chosen.stepwise, set_search, "stepwise"),
        controls.switch(
            "Also try other d, D and transforms", study.choices.across_preprocessing, search_across
        ),
    ]
    return [
        *sliders,
        controls.suggestion(reasons.ranges(study), choose, "ranges", None),
        fold("Other ways to search", html.Div(ways, className="region"), css="section"),
    ]


@regions.add()
def adopted(view: View) -> Any:
    study, job = view.study, running_search(view)
    if not (study.choices.orders or job.finished):
        return Live(None)
    model = study.model
    standing: list[Any] = [badge("Suggested", "good"), " The winner of the search."]
    if study.choices.orders:
        winner = job.winner if job.finished and job.best_so_far() else None
        chosen = f"Your choice. {_against(study.model_results.estimate, winner)}"
        back = controls.button("Follow the winner", follow_winner, look="link")
        standing = [reasons.PROVISIONAL if study.choices.provisional else chosen, " ", back]
    is_comparing, pinned = leaderboard.is_comparing(view), model in pinned_models(study)
    pin = controls.button(
        "Unpin" if pinned else "Pin to compare", leaderboard.pin, not pinned, *as_arguments(model)
    )
    return [
        html.H2(model.name),
        note(standing),
        *order_menus(model),
        controls.switch("Compare models side by side", is_comparing, leaderboard.compare_by_hand),
        pin if is_comparing else None,
    ]


def _against(own: Estimate, best: Estimate | None) -> str:
    if best is None or best.model == own.model:
        return "It is also the winner." if best else ""
    if best.problem.preprocessing != own.problem.preprocessing:
        return f"The winner, {best.model.name}, is of another family."
    gap = own.aicc - best.aicc
    side = f"{abs(gap):.1f} {'above' if gap > 0 else 'below'}"
    return f"Its AICc is {side} that of the winner, {best.model.label}."


@regions.add("Starting the search…")
def board(view: View) -> Any:
    """With the progress, so that Cancel and the table mean the same model by the best so far."""
    study, job = view.study, running_search(view)
    is_finished, ranked = job.finished, job.search.ranked()
    best = next((each.model for each in ranked if each.usable), None)
    status = None if is_finished else search_status(view, best)
    in_use = study.model if study.choices.orders or is_finished else best
    models = leaderboard.board(view, job, ranked, in_use)
    if is_finished or view.tab.cancelled:
        return [status, models]
    return Live([status and status.content, models])


@regions.add(turn=Turn.SOON)
@after_search
def grid(view: View) -> Any:
    study, model = view.study, view.study.model
    if not (job := running_search(view)).finished:
        return None if view.tab.cancelled else Live(None)
    found = [each for each in job.search.found.get(model.preprocessing, ()) if each.usable]
    if len(found) < 2:
        return None
    chart = aicc_grid(found, model.orders)
    return chart_card(view, "grid", chart, on_point=(adopt_cell, as_arguments(study.model)))


@regions.add(turn=Turn.SOON)
@after_search
def holdout(view: View) -> Any:
    if not view.study.split.held_out.count():
        return None
    estimates = [each.estimate for each in side_by_side(view.study).fits]
    return estimates and chart_card(view, "holdout", holdout_comparison(view.study, estimates))


@regions.add(turn=Turn.SOON)
@after_search
def comparison(view: View) -> Any:
    if not leaderboard.is_comparing(view):
        return None
    study, found = view.study, side_by_side(view.study)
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
        table("Compared models", ["", *header], found.rows[1:], "journal"),
        note(f"{found.note} To compare across families, pin a model and then change step 2."),
        *failures,
        aside=copy_as_latex(latex_table(found.rows, found.note)),
    )


steps.register_page(
    __name__,
    steps.SEARCH,
    [regions],
    controls=[panel(adopted.slot()), panel(html.H2("Ranges"), ranges.slot())],
    results=[board.slot(), grid.slot("wider"), holdout.slot("narrower"), comparison.slot()],
)
