"""The table of searched models."""

import math
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import badge, card, fold, note, row, table
from components.frame.regions import View
from components.modelling.choosing import adopt, as_arguments, model_from
from components.tab import Tab
from lagwise.core.wording import aligned, counted
from lagwise.sarima.diagnostics import ALPHA
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Model, Preprocessing
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.results.comparison import pinned_models, under
from lagwise.workspace.steps.leaderboard import checks, sorted_by
from lagwise.workspace.study import Study

ROWS = 10
COLUMNS = {
    "rank": "Model, by rank",
    "aicc": "AICc",
    "behind": "Behind best",
    "aic": "AIC",
    "bic": "BIC",
    "holdout_rmse": "Hold-out RMSE",
    "ljung_box_p": "Residuals",
}
GUIDE = (
    "Lower AICc is better: it rewards fit and charges for each coefficient. Models less than 2 "
    "behind the best are about as good, so prefer the simplest of them. Residuals pass when the "
    "Ljung-Box test finds no pattern left. A fit at the edge has a root on the unit circle and is "
    "ranked as if its AICc were 10 higher."
)


@action
def sort_board(tab: Tab, column: str) -> None:
    tab.screen.sort, tab.screen.first_row = column, 0


@action
def turn_board(tab: Tab, first_row: int) -> None:
    tab.screen.first_row = first_row


@action
def pin(tab: Tab, on: bool, *arguments: Any) -> None:
    model = model_from(tab, *arguments)
    others = tuple(each for each in tab.analysis.pins if under(each, tab.study.period) != model)
    tab.choose(pins=others + (model,) * on)


def pin_button(model: Model, study: Study) -> html.Button:
    pinned = model in pinned_models(study)
    name, symbol = ("Unpin", "pin-fill") if pinned else ("Pin", "pin-angle")
    return controls.tool(f"{name} {model.label}", symbol, pin, not pinned, *as_arguments(model))


def board(view: View, job: SearchJob, adopted: Model | None) -> Any:
    study, screen, ranked = view.study, view.screen, job.search.ranked()
    if not ranked:
        return None
    sort = "aicc" if screen.sort == "behind" else screen.sort
    ordered = ranked if sort == "rank" else sorted_by(sort, ranked, study.split)
    first = min(screen.first_row, (len(ranked) - 1) // ROWS * ROWS)
    winners: dict[Preprocessing, Estimate] = {}
    for each in ranked:
        winners.setdefault(each.problem.preprocessing, each)
    rows = [
        _row(each, winners[each.problem.preprocessing], adopted, study, len(winners) > 1)
        for each in ordered[first : first + ROWS]
    ]
    header = [*(_sort_header(*column, screen.sort) for column in COLUMNS.items()), "Status", "Pin"]
    flattery = (
        "A hold-out that is used to choose a model flatters it. Check the backtest in step 5."
    )
    return card(
        "Leaderboard",
        html.P(_reading(ranked, job), className="reading"),
        *(_preprocessings(job, list(winners.values()), adopted) if len(winners) > 1 else ()),
        table("Leaderboard", header, rows, "board"),
        note(flattery) if sort == "holdout_rmse" else None,
        fold("How to read this", note(GUIDE), css="guide", key="board"),
        aside=_pager(first, len(ranked)),
    )


def _reading(ranked: list[Estimate], job: SearchJob) -> str:
    best = ranked[0]
    rivals = [each for each in ranked[1:] if each.problem is best.problem]
    close = sum(each.score < best.score + 2 for each in rivals)
    instead = ""
    if job.finished and best.usable and job.winner is not best:
        instead = (
            f"{job.winner.model.label} wins, as it is simpler or sounder and forecasts as well. "
        )
    return (
        f"{best.model.label} has the best AICc of {counted(len(ranked), 'model')}, with "
        f"{counted(close, 'other') if close else 'no other'} about as good. "
        f"{instead}Click a row to adopt it."
    )


def _sort_header(column: str, title: str, chosen: str) -> html.Th:
    direction = "descending" if column == "ljung_box_p" else "ascending"
    marks = controls.aria(sort=direction if column == chosen else "none")
    return html.Th(controls.button(title, sort_board, column, look="sort"), **marks)


def _pager(first: int, total: int) -> html.Div:
    return controls.buttons(
        html.Span(f"{first + 1}–{min(first + ROWS, total)} of {total:,}", className="note"),
        controls.tool("Better models", "chevron-left", turn_board, first - ROWS, off=not first),
        controls.tool(
            "More models", "chevron-right", turn_board, first + ROWS, off=first + ROWS >= total
        ),
    )


def _row(
    each: Estimate, best: Estimate, adopted: Model | None, study: Study, across: bool
) -> html.Tr:
    model, found = each.model, checks(each, study.split)
    name = f"{model.label}, {model.preprocessing.transform.label}" if across else model.label
    criteria = (each.aicc, each.aicc - best.aicc, each.aic, each.bic)
    residuals = (
        "–" if math.isnan(found.ljung_box_p) else "pass" if found.ljung_box_p >= ALPHA else "fail"
    )
    cells = [
        html.Button(name, className="btn btn-row", disabled=not each.usable),
        *(f"{value:.2f}" if math.isfinite(value) else "–" for value in criteria),
        aligned(found.holdout_rmse),
        residuals,
        _status(each.status),
        pin_button(model, study) if each.usable else None,
    ]
    marks = controls.on("click", adopt, *as_arguments(model)) if each.usable else {}
    return row(cells, model == adopted, **marks)


def _status(status: str) -> Any:
    state, _, detail = status.partition(": ")
    if state == "ok":
        return state
    return html.Span(
        [badge(state, "warning"), html.Small(detail.rpartition(", ")[2])], title=detail
    )


def _preprocessings(job: SearchJob, winners: list[Estimate], adopted: Model | None) -> list[Any]:
    rows = [
        row(
            [
                html.Button(each.problem.preprocessing.label, className="btn btn-row"),
                each.model.label,
                aligned(job.search.errors.get(each.problem.preprocessing, math.nan)),
            ],
            each.model == adopted,
            **controls.on("click", adopt, *as_arguments(each.model)),
        )
        for each in winners
    ]
    hint = (
        "AICs do not compare across families, so these rank by forecasts inside the training part."
    )
    return [table("Families", ["Family", "Its best model", "Mean error"], rows), note(hint)]
