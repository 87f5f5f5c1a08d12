"""The table of searched models."""

import math
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import aria, badge, card, fold, note, reading_line, table
from components.frame.regions import View
from components.modelling.choosing import adopting_row, show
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
    "pin": "Pin",
}
ON_REQUEST = ("aic", "refit_rmse", "pin")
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
    tab.screen.sort = column
    tab.screen.first_row = 0


@action
def pin(tab: Tab, model: Model, on: bool) -> None:
    others = tuple(
        each for each in tab.analysis.model.pins if under(each, tab.study.period) != model
    )
    tab.choose(pins=(*others, model) if on else others)


def pin_button(model: Model, study: Study) -> html.Button:
    pinned = model in pinned_models(study)
    name, symbol = ("Unpin", "pin-fill") if pinned else ("Pin", "pin-angle")
    return controls.tool(f"{name} {model.label}", symbol, pin, model, not pinned)


@action
def compare_by_hand(tab: Tab, on: bool) -> None:
    tab.screen.comparing = on
    tab.screen.sort = "rank"


def is_comparing(view: View) -> bool:
    """Whether the user has asked for pins, AIC and the refit RMSE."""
    asked = view.screen.comparing
    return bool(view.study.choices.pins) if asked is None else asked


def board(view: View, job: SearchJob, ranked: list[Estimate], adopted: Model | None) -> Any:
    """`ranked` is the search as it stood at one moment."""
    study = view.study
    screen = view.screen
    in_full = is_comparing(view)
    if not ranked:
        return None
    winner = job.winner if job.finished and ranked[0].usable else None
    by_rank = sorted(ranked, key=lambda each: each is not winner)
    ordered = by_rank if screen.sort == "rank" else sorted_by(screen.sort, ranked, study.split)
    first = min(screen.first_row, (len(ranked) - 1) // ROWS * ROWS)
    families: dict[Preprocessing, Model] = {}
    for each in by_rank:
        families.setdefault(each.model.preprocessing, each.model)
    columns = [name for name in COLUMNS if in_full or name not in ON_REQUEST]
    rows: list[Any] = [[_sort_header(name, screen.sort) for name in columns]]
    for each in ordered[first : first + ROWS]:
        cells = _cells(each, each is winner, len(families) > 1)
        if in_full:
            cells["refit_rmse"] = aligned(refit_rmse(each, study.split))
            cells["pin"] = pin_button(each.model, study) if each.usable else None
        shown = map(cells.get, columns)
        rows.append(
            adopting_row(each.model, shown, each.model == adopted) if each.usable else shown
        )
    reading = f"{winner.model.label} wins. {reasons.model(study).why} " if winner else ""
    return card(
        f"Leaderboard of {counted(len(ranked), 'model')}",
        reading_line(f"{reading}Click a row to adopt it."),
        *(_families(job, families, adopted) if len(families) > 1 else ()),
        table("Leaderboard", rows, "board"),
        note(REFIT.format(study.holdout)) if in_full and study.holdout else None,
        fold("How to read this", note(GUIDE), css="guide", key="board"),
        aside=_pager(first, len(ranked)),
    )


def _sort_header(column: str, chosen: str) -> Any:
    if column == "pin":
        return COLUMNS[column]
    direction = "descending" if column == "ljung_box_p" else "ascending"
    button = controls.button(COLUMNS[column], sort_board, column, look="sort")
    return html.Th(button, **aria(sort=direction if column == chosen else "none"))


def _pager(first: int, total: int) -> html.Div:
    return controls.buttons(
        html.Span(f"{first + 1}–{min(first + ROWS, total)} of {total:,}", className="note"),
        controls.tool(
            "Better models", "chevron-left", show, "first_row", first - ROWS, off=not first
        ),
        controls.tool(
            "More models",
            "chevron-right",
            show,
            "first_row",
            first + ROWS,
            off=first + ROWS >= total,
        ),
    )


def _cells(each: Estimate, wins: bool, across: bool) -> Json:
    model = each.model
    p_value = ljung_box_p(each)
    label = f"{model.label}, {model.preprocessing.transform.label}" if across else model.label
    state, _, advice = each.caution.partition(": ")
    criteria = {name: getattr(each, name) for name in ("aicc", "aic", "bic")}
    return {
        "rank": controls.buttons(
            controls.face(label, "row", disabled=not each.usable),
            badge("Winner", "good") if wins else None,
            html.Span(badge(state, "warning"), title=advice) if state else None,
        ),
        **{name: f"{x:.2f}" if math.isfinite(x) else "–" for name, x in criteria.items()},
        "ljung_box_p": "–" if math.isnan(p_value) else "pass" if p_value >= ALPHA else "fail",
    }


def _families(job: SearchJob, best: dict[Preprocessing, Model], adopted: Model | None) -> Any:
    rows: list[Any] = [["Family", "Its best model", "Mean error"]]
    for family, model in best.items():
        error = aligned(job.search.errors.get(family, math.nan))
        rows.append(
            adopting_row(
                model, [controls.face(family.label, "row"), model.label, error], model == adopted
            )
        )
    hint = "AICs do not compare across families, so these rank by forecasts of the last fifth."
    return table("Families", rows), note(hint)
