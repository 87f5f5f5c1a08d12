"""Step 4: search ranges of orders, adopt a model and compare pinned ones."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import alert, badge, card, note, panel, table
from components.frame.figures import chart_card
from components.frame.regions import Live, Regions, View
from components.modelling import leaderboard
from components.modelling.choosing import (
    after_search,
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
from lagwise.workspace.series.comparison import full_name, pinned_models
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
            "Also try other d, D and transforms", study.choices.across_preprocessing, search_across
        ),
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
        html.H2(full_name(model)),
        note(standing),
        *order_menus(model),
        controls.switch("Show pins, AIC and hold-out", is_comparing, leaderboard.compare_by_hand),
        pin if is_comparing else None,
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


@regions.add()
@after_search
def comparison(view: View) -> Any:
    if not leaderboard.is_comparing(view):
        return None
    study, model = view.study, view.study.model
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
    controls=[panel(adopted.slot()), panel(html.H2("Ranges"), ranges.slot())],
    results=[board.slot(), comparison.slot()],
)
