"""Step 5's account of the user's own model: its fit, coefficients, effects and residuals."""

from dataclasses import replace
from typing import Any

from dash import html

from components import controls
from components.cards import alert, bullets, card, note, table
from components.choosing import adopt, after_search, as_arguments
from components.figures import chart_card
from components.regions import Regions, Turn, View
from lagwise.regressors import describe
from lagwise.reporting.charts.forecasts import fit_and_holdout
from lagwise.reporting.charts.residuals import residual_charts
from lagwise.sarima import diagnostics
from lagwise.sarima.equation import equation
from lagwise.workspace import summaries
from lagwise.workspace.comparison import full_name

regions = Regions("model")


@regions.add("Testing on the hold-out…", Turn.SOON)
@after_search
def fit(view: View) -> list[Any]:
    study = view.study
    header, *rows = summaries.error_rows(study)
    unseen = summaries.unseen_effects(study)
    return [
        html.H2(f"Your model: {full_name(study.model)}", className="divider"),
        chart_card(
            view,
            "fit",
            fit_and_holdout(study),
            table("Errors", header, rows),
            unseen and note(unseen),
        ),
    ]


@regions.add("Estimating the coefficients…", Turn.SOON)
@after_search
def coefficients(view: View) -> list[Any]:
    study, final = view.study, view.study.model_results.final
    header, *rows = summaries.coefficient_rows(final)
    effects = [each.sentence for each in describe(final, study.effects, study.frequency)]
    return [
        card("Effects", bullets(effects)) if effects else None,
        card(
            "Coefficients",
            html.P(summaries.criteria(study), className="reading"),
            None if final.status == "ok" else alert(f"This fit is {final.status}.", "warning"),
            table("Coefficients", header, rows, "tall") if rows else None,
            html.Div([html.Div(line) for line in equation(final)], className="equation"),
            note("B steps back one point, and ε is noise with standard deviation σ."),
        ),
    ]


@regions.add("Checking the residuals…", Turn.SOON)
@after_search
def residuals(view: View) -> list[Any]:
    fitted = view.study.model_results.trained
    test = diagnostics.ljung_box(fitted.residuals, fitted.model)
    words: list[Any] = [test.reading]
    if test.fails and (step := diagnostics.next_step(fitted.residuals, fitted.model)):
        better = as_arguments(replace(fitted.model, orders=step[1]))
        words += [" ", controls.button(step[0], adopt, *better, look="link")]
    elif test.fails:
        words.append(" Look in step 1 for a shock or a further season that explains it.")
    charts = residual_charts(fitted, view.study.frequency.name)
    first, *others = (chart_card(view, chart.title, chart) for chart in charts)
    tone = "warning" if test.fails else "good" if test.df else "neutral"
    return [alert(words, tone), first, html.Div(others, className="pair")]


def slots() -> list[html.Div]:
    return [region.slot() for region in regions.members]
