"""Step 5's "Is my SARIMA sound?": its estimates, fit and checks, all from one stated fit."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.cards import alert, badge, card, div, fold, hand_in, note, reading_line, table
from components.frame.figures import chart_card
from components.frame.regions import SLOW, SOON, View, region
from components.modelling.choosing import adopt, adopting_row, after_search, show
from lagwise.reporting.charts.forecasts import fit_and_holdout, fit_on_all
from lagwise.reporting.charts.residuals import inverse_roots, residual_charts
from lagwise.reporting.tables import errors
from lagwise.sarima import diagnostics, overfitting, tables
from lagwise.sarima.equation import equation, latex, multiplied_out
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import FACTORS, Model
from lagwise.workspace.series import summaries

FITS = {True: "All the data", False: "Training part"}


def tone_of(test: diagnostics.LjungBox) -> str:
    return "warning" if test.fails else "good" if test.df else "neutral"


def equation_block(fitted: FittedModel) -> Any:
    key = html.Small("B is the backshift operator, and ε white noise.")
    return div("equation", *map(html.Div, equation(fitted)), key)


def caution_of(fitted: FittedModel) -> Any:
    return alert(fitted.estimate.caution and f"This fit is {fitted.estimate.caution}.", "warning")


def copy_as_latex(text: str) -> html.Button:
    return hand_in("Copy as LaTeX", "Needs the packages amsmath and booktabs", copy=text)


def _is_final(view: View) -> bool:
    return view.screen.final_fit or not view.study.holdout


def _fitted(view: View) -> FittedModel:
    return view.study.final if _is_final(view) else view.study.trained


@region()
def switch(view: View) -> Any:
    """Apart from the fit, so that it stays where that fails."""
    if not view.study.holdout:
        return None
    return controls.segmented("Fitted on", FITS, _is_final(view), show, "final_fit", css="inline")


@region(waiting="Checking the residuals…")
@after_search
def verdict(view: View) -> Any:
    fitted = _fitted(view)
    test = diagnostics.ljung_box(fitted.residuals, fitted.model)
    advice: Any = None
    if test.fails:
        advice = "Look in step 1 for an event or a further season that explains it."
        if step := diagnostics.next_step(fitted.residuals, fitted.model):
            advice = controls.link(step[0], adopt, replace(fitted.model, orders=step[1]))
    return [
        note(summaries.stated_fit(view.forecast, _is_final(view))),
        caution_of(fitted),
        alert([test.reading, " ", advice], tone_of(test)),
    ]


@region(SOON, css="wider")
@after_search
def coefficients(view: View) -> Any:
    fitted = _fitted(view)
    summary = fitted.summary()
    rows = summaries.coefficient_rows(summary)
    facts = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in summary.facts.items()]
    correlations = fold(
        "Correlations of the estimates",
        table("Correlations of the estimates", tables.correlation_rows(fitted)),
        note("Two estimates whose correlation is near ±1 do the same job."),
    )
    return card(
        fitted.model.name,
        html.Dl(facts, className="facts"),
        table("Coefficients", [[_term(fitted.model, name), *cells] for name, *cells in rows]),
        None if _is_final(view) else table("Errors", errors(view.study).rows()),
        correlations if rows[2:] else None,
        aside=copy_as_latex(tables.latex_table(rows)) if rows[1:] else None,
    )


def _term(model: Model, coefficient: str) -> Any:
    """A click on an ARMA coefficient switches its lag off."""
    for name, prefix in FACTORS.items():
        for lag in model.orders.lags(name):
            if coefficient == f"{prefix}{lag}":
                smaller = replace(model, orders=model.orders.toggled(name, lag))
                title = f"Switch {coefficient} off"
                return controls.button(coefficient, adopt, smaller, look="term", title=title)
    return coefficient


@region(SOON, css="narrower")
@after_search
def fit(view: View) -> Any:
    if _is_final(view):
        return chart_card(view, "fit", fit_on_all(view.study))
    return chart_card(
        view, "fit", fit_and_holdout(view.study), note(summaries.unseen_effects(view.study))
    )


@region(SOON)
@after_search
def written_out(view: View) -> Any:
    fitted = _fitted(view)
    recursion = div("equation", html.Div(multiplied_out(fitted)), html.Small("Multiplied out."))
    return card(
        "The equation", equation_block(fitted), recursion, aside=copy_as_latex(latex(fitted))
    )


@region(SOON)
@after_search
def residuals(view: View) -> Any:
    fitted = _fitted(view)
    charts = residual_charts(fitted, view.study.frequency.name)
    over_time, acf, pacf, spread, *normality = (chart_card(view, x.title, x) for x in charts)
    found = diagnostics.residual_tests(fitted.residuals, fitted.model)
    tests = card(
        "Tests of the residuals",
        reading_line(diagnostics.tests_reading(found)),
        table("Tests of the residuals", tables.residual_test_rows(found)),
        note("The lags of each test are in parentheses."),
    )
    moduli = fold(
        "As a table", table("Inverse roots", tables.root_rows(fitted), "short"), key="roots"
    )
    roots = chart_card(view, "roots", inverse_roots(fitted.estimate), moduli)
    return [
        div("pair", over_time, spread, acf, pacf, tests, roots),
        fold("Are the residuals normal?", div("pair", *normality), css="large"),
    ]


@region(SLOW, css="reveal")
@after_search
def neighbours(view: View) -> Any:
    if not view.screen.overfitting:
        return controls.button(
            "Overfit: try a term more or fewer", show, "overfitting", True, look="fold"
        )
    estimate = _fitted(view).estimate
    found = view.study.data.derive(overfitting.neighbours, estimate)
    header, *cells = tables.neighbour_rows(found)
    rows = []
    for each, (label, *others) in zip(found, cells, strict=True):
        name = controls.buttons(
            controls.face(label, "row"), badge("Preferred", "good") if each.is_preferred else None
        )
        rows.append(adopting_row(each.estimate.model, [name, *others]))
    return card(
        "Overfitting",
        reading_line(overfitting.reading(found)),
        table("Neighbouring models", [header, *rows]),
        note(
            f"Each has a likelihood-ratio test against {estimate.model.label}, whose AICc is "
            f"{estimate.aicc:.2f}. Click a row to adopt it."
        ),
    )
