"""Step 4: search ranges of orders, adopt a model and compare pinned ones."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import alert, badge, card, note, panel, table
from components.frame.figures import chart_card
from components.frame.regions import Regions, View
from components.modelling import leaderboard
from components.modelling.choosing import (
    as_arguments,
    choose,
    follow_winner,
    order_menus,
    running_search,
    search_status,
)
from components.tab import Tab
from lagwise.core.wording import aligned
from lagwise.errors import LagwiseError
from lagwise.reporting.charts.forecasts import holdout_comparison
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Model
from lagwise.workspace.results.comparison import full_name, pinned_models
from lagwise.workspace.steps import reasons
from lagwise.workspace.steps.leaderboard import aic_groups, checks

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


def _adopted(view: View) -> Model | None:
    """While the search runs, the best so far stands in."""
    if view.study.analysis.orders:
        return view.study.model
    job = running_search(view)
    best = job.winner if job.finished else job.best_so_far()
    return best.model if best else None


@regions.add()
def ranges(view: View) -> list[Any]:
    study, chosen = view.study, view.study.ranges
    sliders = [
        controls.range_slider(label, getattr(chosen, name), most, set_search, name)
        for name, (label, most) in SLIDERS.items()
        if study.period > 1 or name.islower()
    ]
    return [
        *sliders,
        controls.suggestion(reasons.ranges(study), choose, "ranges", None),
        controls.switch("Stepwise, for wide ranges", chosen.stepwise, set_search, "stepwise"),
        controls.switch(
            "Also try other d, D and transforms", study.analysis.across_preprocessing, search_across
        ),
    ]


@regions.add()
def status(view: View) -> Any:
    return search_status(view)


@regions.add()
def adopted(view: View) -> Any:
    study, model = view.study, _adopted(view)
    if model is None:
        return None
    job = running_search(view)
    best = job.best_so_far() and (job.winner if job.finished else job.best_so_far())
    standing: list[Any] = [badge("Suggested", "good"), " "]
    if study.analysis.orders:
        back = controls.button("Follow the winner", follow_winner, look="link")
        standing = [f"{reasons.PROVISIONAL} ", back]
        if not study.analysis.provisional:
            standing[0] = f"Your choice. {_against(study.model_results.estimate, best)} "
    else:
        standing.append(
            reasons.model(study).why if study.job.finished else "It is the best so far."
        )
    pinned = model in pinned_models(study)
    return [
        html.H2(full_name(model)),
        note(standing),
        *order_menus(model),
        controls.button(
            "Unpin" if pinned else "Pin to compare",
            leaderboard.pin,
            not pinned,
            *as_arguments(model),
        ),
    ]


def _against(own: Estimate, best: Estimate | None) -> str:
    if best is None or best.model == own.model:
        return "It is also the winner." if best else ""
    if best.problem.preprocessing != own.problem.preprocessing:
        return f"The winner, {full_name(best.model)}, is of another family."
    gap = own.aicc - best.aicc
    side = f"{abs(gap):.1f} {'above' if gap > 0 else 'below'}"
    return f"Its AICc is {side} that of the winner, {best.model.label}."


@regions.add("Starting the search…")
def board(view: View) -> Any:
    return leaderboard.board(view, running_search(view), _adopted(view))


@regions.add("Forecasting the hold-out…")
def comparison(view: View) -> Any:
    study, model = view.study, _adopted(view)
    if model is None:
        return None
    estimates, problems = [], []
    for each in dict.fromkeys([model, *pinned_models(study)]):
        try:
            estimates.append(study.training.model_results(each).estimate)
        except LagwiseError as error:
            unpin = leaderboard.pin_button(each, study)
            problems.append(alert([f"{full_name(each)}: {error} ", unpin]))
    rows = [
        [
            full_name(each.model),
            aligned(checks(each, study.split).holdout_rmse),
            f"{each.aic:.2f}",
            badge(group),
            leaderboard.pin_button(each.model, study),
        ]
        for each, group in zip(
            estimates, aic_groups([each.model for each in estimates]), strict=True
        )
    ]
    header = ["Model", "Hold-out RMSE", "AIC", "AIC group", "Pin"]
    below = [
        table("Compared models", header, rows),
        note(
            "AICs compare only inside a group: the same transform, d and D. To compare across "
            "families, pin a model, change step 2 and pin another."
        ),
        *problems,
    ]
    if not (estimates and study.split.held_out.count()):
        return card("Compare", note("Nothing is held out to compare forecasts on."), *below)
    return chart_card(view, "comparison", holdout_comparison(study, estimates), *below)


steps.register_page(
    __name__,
    steps.SEARCH,
    [regions],
    controls=[panel(html.H2("Ranges"), ranges.slot()), panel(adopted.slot())],
    results=[status.slot(), board.slot(), comparison.slot()],
)
