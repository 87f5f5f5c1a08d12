"""Step 5's "Is my SARIMA sound?": its estimates, fit and checks, all from one stated fit."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, badge, card, fold, hand_in, note, row, table
from components.frame.figures import chart_card
from components.frame.regions import Turn, View
from components.modelling.choosing import adopt, after_search, as_arguments
from components.results import questions
from components.tab import Tab
from lagwise.reporting.charts.forecasts import fit_and_holdout, fit_on_all
from lagwise.reporting.charts.residuals import inverse_roots, residual_charts
from lagwise.sarima import diagnostics, overfitting, tables
from lagwise.sarima.equation import equation, latex, multiplied_out
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import FACTORS, Model
from lagwise.workspace.series import summaries

FITS = {True: "All the data", False: "Training part"}
regions = questions.regions_for(questions.SARIMA, "model")


@action
def show_fit(tab: Tab, on_all: bool) -> None:
    tab.screen.final_fit = on_all


@action
def overfit(tab: Tab) -> None:
    tab.screen.overfitting = True


def tone_of(test: diagnostics.LjungBox) -> str:
    return "warning" if test.fails else "good" if test.df else "neutral"


def equation_block(fitted: FittedModel) -> html.Div:
    key = html.Small("B is the backshift operator, and ε white noise.")
    return html.Div([*map(html.Div, equation(fitted)), key], className="equation")


def copy_as_latex(text: str) -> html.Button:
    return hand_in("Copy as LaTeX", "copy", text, "Needs the packages amsmath and booktabs")


def _table(label: str, rows: tables.Rows, css: str = "") -> html.Div | None:
    return table(label, rows[0], rows[1:], css) if rows[1:] else None


def _is_final(view: View) -> bool:
    return view.screen.final_fit or not view.study.holdout


def _fitted(view: View) -> FittedModel:
    return view.study.model_results.final if _is_final(view) else view.study.trained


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
        words.append(" Look in step 1 for an event or a further season that explains it.")
    which = controls.segmented("Fitted on", FITS, _is_final(view), show_fit, css="inline")
    stated, caution = summaries.stated_fit(view.forecast, _is_final(view)), fitted.estimate.caution
    return [
        html.Div([which if study.holdout else None, note(stated)], className="toolbar"),
        alert(f"This fit is {caution}.", "warning") if caution else None,
        alert(words, tone_of(test)),
    ]


@regions.add(turn=Turn.SOON)
@after_search
def coefficients(view: View) -> Any:
    fitted = _fitted(view)
    summary = fitted.summary()
    header, *rows = found = summaries.coefficient_rows(summary)
    facts = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in summary.facts.items()]
    terms = [[_term(fitted.model, name), *cells] for name, *cells in rows]
    correlations = _table("Correlations of the estimates", tables.correlation_rows(fitted))
    hint = note("Two estimates whose correlation is near ±1 do the same job.")
    return card(
        fitted.model.name,
        html.Dl(facts, className="facts"),
        table("Coefficients", header, terms, "short") if rows else None,
        None if _is_final(view) else _table("Errors", summaries.error_rows(view.study)),
        fold("Correlations of the estimates", correlations, hint) if rows[1:] else None,
        aside=copy_as_latex(tables.latex_table(found)) if rows else None,
    )


def _term(model: Model, coefficient: str) -> Any:
    """A click on an ARMA coefficient switches its lag off."""
    for name, prefix in FACTORS.items():
        for lag in model.orders.lags(name):
            if coefficient == f"{prefix}{lag}":
                smaller = as_arguments(replace(model, orders=model.orders.toggled(name, lag)))
                title = f"Switch {coefficient} off"
                return controls.button(coefficient, adopt, *smaller, look="term", title=title)
    return coefficient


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
def written_out(view: View) -> Any:
    fitted = _fitted(view)
    recursion = [html.Div(multiplied_out(fitted)), html.Small("Multiplied out.")]
    return card(
        "The equation",
        equation_block(fitted),
        html.Div(recursion, className="equation"),
        aside=copy_as_latex(latex(fitted)),
    )


@regions.add(turn=Turn.SOON)
@after_search
def residuals(view: View) -> Any:
    fitted = _fitted(view)
    charts = residual_charts(fitted, view.study.frequency.name)
    over_time, acf, pacf, spread, *normality = (chart_card(view, x.title, x) for x in charts)
    found = diagnostics.residual_tests(fitted.residuals, fitted.model)
    tests = card(
        "Tests of the residuals",
        html.P(diagnostics.tests_reading(found), className="reading"),
        _table("Tests of the residuals", tables.residual_test_rows(found)),
        note("The lags of each test are in parentheses."),
    )
    moduli = _table("Inverse roots", tables.root_rows(fitted), "short")
    roots = chart_card(
        view,
        "roots",
        inverse_roots(fitted.estimate),
        moduli and fold("As a table", moduli, key="roots"),
    )
    return [
        html.Div([over_time, spread, acf, pacf, tests, roots], className="pair"),
        fold("Are the residuals normal?", html.Div(normality, className="pair"), css="large"),
    ]


@regions.add(turn=Turn.SLOW)
@after_search
def neighbours(view: View) -> Any:
    if not view.screen.overfitting:
        return controls.button("Overfit: try a term more or fewer", overfit, look="fold")
    estimate = _fitted(view).estimate
    found = view.study.data.derived.get(
        (overfit, estimate), lambda: overfitting.neighbours(estimate)
    )
    header, *cells = tables.neighbour_rows(found)
    rows = [
        row(
            [
                controls.buttons(
                    html.Button(label, className="btn btn-row"),
                    badge("Preferred", "good") if each.is_preferred else None,
                ),
                *others,
            ],
            **controls.on("click", adopt, *as_arguments(each.estimate.model)),
        )
        for each, (label, *others) in zip(found, cells, strict=True)
    ]
    return card(
        "Overfitting",
        html.P(overfitting.reading(found), className="reading"),
        table("Neighbouring models", header, rows),
        note(
            f"Each has a likelihood-ratio test against {estimate.model.label}, whose AICc is "
            f"{estimate.aicc:.2f}. Click a row to adopt it."
        ),
    )
