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
from lagwise.workspace.series.comparison import pinned_models, under
from lagwise.workspace.steps import reasons
from lagwise.workspace.steps.leaderboard import ljung_box_p, refit_rmse, sorted_by
from lagwise.workspace.steps.study import Study

ROWS = 10
COLUMNS = {
    "rank": "Model",
    "aicc": "AICc",
    "aic": "AIC",
    "bic": "BIC",
    "refit_rmse": "Refit RMSE",
    "ljung_box_p": "Residuals",
}
ON_REQUEST = ("aic", "refit_rmse")
GUIDE = (
    "AICc and BIC reward fit and charge for each coefficient, BIC the more so; lower is better, "
    "and a gap under 2 means little. To win, a model's AICc must be lower by 1 for each further "
    "coefficient, by 4 for a drift and by 10 for a root near the unit circle, and its forecast "
    "must agree with those of its close rivals. Residuals pass when the Ljung-Box test finds "
    "them to be white noise."
)
REFIT = (
    "The refit RMSE is that of the last {:,} points, forecast by each model refitted without them. "
    "The models were chosen with those points in view, which flatters them."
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
    others = tuple(
        each for each in tab.analysis.model.pins if under(each, tab.study.period) != model
    )
    tab.choose(pins=others + (model,) * on)


def pin_button(model: Model, study: Study) -> html.Button:
    pinned = model in pinned_models(study)
    name, symbol = ("Unpin", "pin-fill") if pinned else ("Pin", "pin-angle")
    return controls.tool(f"{name} {model.label}", symbol, pin, not pinned, *as_arguments(model))


@action
def compare_by_hand(tab: Tab, on: bool) -> None:
    tab.screen.comparing, tab.screen.sort = on, "rank"


def is_comparing(view: View) -> bool:
    """Whether the user has asked for pins, AIC and the refit RMSE."""
    asked = view.screen.comparing
    return bool(view.study.choices.pins) if asked is None else asked


def board(view: View, job: SearchJob, ranked: list[Estimate], adopted: Model | None) -> Any:
    """`ranked` is the search as it stood at one moment."""
    study, screen = view.study, view.screen
    if not ranked:
        return None
    winner = job.winner if job.finished and ranked[0].usable else None
    ordered = sorted(ranked, key=lambda each: each is not winner)
    ordered = ordered if screen.sort == "rank" else sorted_by(screen.sort, ranked, study.split)
    first = min(screen.first_row, (len(ranked) - 1) // ROWS * ROWS)
    families: dict[Preprocessing, Estimate] = {}
    for each in (*filter(None, [winner]), *ranked):
        families.setdefault(each.problem.preprocessing, each)
    columns = [name for name in COLUMNS if is_comparing(view) or name not in ON_REQUEST]
    header = [_sort_header(name, COLUMNS[name], screen.sort) for name in columns]
    rows = []
    for each in ordered[first : first + ROWS]:
        cells = _cells(each, each is winner, len(families) > 1)
        if is_comparing(view):
            cells["refit_rmse"] = aligned(refit_rmse(each, study.split))
        pin_cell = [pin_button(each.model, study) if each.usable else None] * is_comparing(view)
        marks = controls.on("click", adopt, *as_arguments(each.model)) if each.usable else {}
        rows.append(row([*map(cells.get, columns), *pin_cell], each.model == adopted, **marks))
    reading = f"{winner.model.label} wins. {reasons.model(study).why} " if winner else ""
    return card(
        f"Leaderboard of {counted(len(ranked), 'model')}",
        html.P(f"{reading}Click a row to adopt it.", className="reading"),
        *(_preprocessings(job, list(families.values()), adopted) if len(families) > 1 else ()),
        table("Leaderboard", header + ["Pin"] * is_comparing(view), rows, "board"),
        note(REFIT.format(study.holdout)) if is_comparing(view) and study.holdout else None,
        fold("How to read this", note(GUIDE), css="guide", key="board"),
        aside=_pager(first, len(ranked)),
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


def _cells(each: Estimate, wins: bool, across: bool) -> dict[str, Any]:
    model, p_value = each.model, ljung_box_p(each)
    name = f"{model.label}, {model.preprocessing.transform.label}" if across else model.label
    state, _, advice = each.caution.partition(": ")
    marks = [
        html.Button(name, className="btn btn-row", disabled=not each.usable),
        badge("Winner", "good") if wins else None,
        html.Span(badge(state, "warning"), title=advice) if state else None,
    ]
    criteria = {name: getattr(each, name) for name in ("aicc", "aic", "bic")}
    passes = "pass" if p_value >= ALPHA else "fail"
    return {
        "rank": html.Div(marks, className="buttons"),
        **{name: f"{x:.2f}" if math.isfinite(x) else "–" for name, x in criteria.items()},
        "ljung_box_p": "–" if math.isnan(p_value) else passes,
    }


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
    hint = "AICs do not compare across families, so these rank by forecasts of the last fifth."
    return [table("Families", ["Family", "Its best model", "Mean error"], rows), note(hint)]
