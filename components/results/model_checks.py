"""Step 5's "Is my SARIMA sound?": its summary, fit and residuals, all from one stated fit."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, card, fold, note, table
from components.frame.figures import chart_card
from components.frame.regions import Turn, View
from components.modelling.choosing import adopt, after_search, as_arguments
from components.results import questions
from components.tab import Tab
from lagwise.reporting.charts.forecasts import fit_and_holdout, fit_on_all
from lagwise.reporting.charts.residuals import residual_charts
from lagwise.sarima import diagnostics
from lagwise.sarima.equation import equation
from lagwise.sarima.fitted import FittedModel
from lagwise.workspace.series import summaries
from lagwise.workspace.series.comparison import full_name

FITS = {True: "All the data", False: "Training part"}
regions = questions.regions_for(questions.SARIMA, "model")


@action
def show_fit(tab: Tab, on_all: bool) -> None:
    tab.screen.final_fit = on_all


def tone_of(test: diagnostics.LjungBox) -> str:
    return "warning" if test.fails else "good" if test.df else "neutral"


def equation_block(fitted: FittedModel) -> html.Div:
    key = html.Small("B steps back one point; ε is noise of size σ.")
    return html.Div([*map(html.Div, equation(fitted)), key], className="equation")


def _is_final(view: View) -> bool:
    return view.screen.final_fit or not view.study.holdout


def _fitted(view: View) -> FittedModel:
    results = view.study.model_results
    return results.final if _is_final(view) else results.trained


@regions.add("Checking the residuals…")
@after_search
def verdict(view: View) -> list[Any]:
    study, fitted = view.study, _fitted(view)
    test = diagnostics.ljung_box(fitted.residuals, fitted.model)
    words: list[Any] = [test.reading]
    if test.fails and (step := diagnostics.next_step(fitted.residuals, fitted.model)):
        better = as_arguments(replace(fitted.model, orders=step[1]))
        words += [" ", controls.button(step[0], adopt, *better, look="link")]
    elif test.fails:
        words.append(" Look in step 1 for a shock or a further season that explains it.")
    which = controls.segmented("Fitted on", FITS, _is_final(view), show_fit, css="inline")
    stated = note(summaries.stated_fit(view.forecast, _is_final(view)))
    return [
        html.Div([which if study.holdout else None, stated], className="toolbar"),
        None if fitted.status == "ok" else alert(f"This fit is {fitted.status}.", "warning"),
        alert(words, tone_of(test)),
    ]


@regions.add(turn=Turn.SOON)
@after_search
def coefficients(view: View) -> Any:
    fitted = _fitted(view)
    summary = fitted.summary()
    header, *rows = summaries.coefficient_rows(summary)
    facts = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in summary.facts.items()]
    errors = [] if _is_final(view) else summaries.error_rows(view.study)
    return card(
        full_name(fitted.model),
        html.Dl(facts, className="facts"),
        table("Coefficients", header, rows, "short") if rows else None,
        table("Errors", errors[0], errors[1:]) if errors else None,
        fold("The equation", equation_block(fitted)),
    )


@regions.add(turn=Turn.SOON)
@after_search
def fit(view: View) -> Any:
    study = view.study
    if _is_final(view):
        return chart_card(view, "fit", fit_on_all(study))
    unseen = summaries.unseen_effects(study)
    return chart_card(view, "fit", fit_and_holdout(study), unseen and note(unseen))


@regions.add(turn=Turn.SOON)
@after_search
def residuals(view: View) -> Any:
    charts = residual_charts(_fitted(view), view.study.frequency.name)
    cards = [chart_card(view, chart.title, chart) for chart in charts]
    normality = fold(
        "Are the residuals normal?", html.Div(cards[3:], className="pair"), css="large"
    )
    return [html.Div(cards[:3], className="trio"), normality]
