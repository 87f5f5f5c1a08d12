"""Step 5's "What will happen?": the headline, the fan, totals and targets, and stock."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, badge, bullets, card, fold, key_figures, note, table
from components.frame.figures import chart_card
from components.frame.regions import Turn, View
from components.modelling.choosing import needs_forecast
from components.results import questions
from components.results.downloads import saved_notice
from components.results.model_checks import equation_block, tone_of
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.reporting.charts import forecasts
from lagwise.sarima.diagnostics import ljung_box
from lagwise.workspace.choices import Question
from lagwise.workspace.entry import typed
from lagwise.workspace.results import summaries
from lagwise.workspace.results.attribution import assumption_sentences
from lagwise.workspace.results.comparison import compare, full_name
from lagwise.workspace.results.key_figures import KeyFigures, figures_by_scenario, is_counted
from lagwise.workspace.results.totals import span_of, timeline
from lagwise.workspace.results.views import totals_in_view, view_labels, viewed

ROWS_SHOWN = 60
regions = questions.regions_for(questions.OUTLOOK, "outlook")


@action
def ask(tab: Tab, name: str, value: Any) -> None:
    study = tab.study
    if name in ("first", "last"):
        index = timeline(study.data.series.index, study.horizon)
        value = typed.time(value, index, end=name == "last")
        span_of(replace(study.analysis.question, **{name: value}), index, study.horizon)
    elif name == "target":
        value = typed.decimal(value)
    elif name == "lead_time":
        value = typed.whole(value)
    elif name == "service_level":
        value = typed.decimal(value.rstrip("% ")) or 0
    question = replace(study.analysis.question, **{name: value})
    if name == "view" and value != study.analysis.question.view:  # a target has the view's unit
        question = replace(question, target=None)
    tab.choose(question=question)


@action
def show_totals(tab: Tab) -> None:
    tab.screen.totals = True


def shows_totals(view: View) -> bool:
    """Once they are asked for, now or in an earlier sitting."""
    analysis = view.study.analysis
    asked = replace(analysis.question, lead_time=None, service_level=Question.service_level)
    return view.screen.totals or asked != Question()


@regions.add("Fitting on all the data…")
@needs_forecast
def future(view: View) -> list[Any]:
    study, shown = view.study, viewed(view.study)
    header, *rows = summaries.forecast_rows(study, ROWS_SHOWN)
    more = note(f"The downloads have all {study.horizon:,} rows.")
    numbers = table("Forecast", header, rows, "tall")
    labels = view_labels(study.frequency, len(study.data.series))
    drivers = None
    if assumed := assumption_sentences(study):
        drivers = note([" ".join(assumed), " ", questions.link("Set future values", questions.WHY)])
    if not study.analysis.table:
        view.tab.hold(study.with_forecast())
    return [
        saved_notice(study.saved()),
        *(alert(caution, "warning") for caution in summaries.cautions(study)),
        key_figures(summaries.headline(study)),
        chart_card(
            view,
            "future",
            forecasts.future(study, shown),
            drivers,
            fold("The numbers", numbers, more if study.horizon > len(rows) else None),
            fold("What it allows for", bullets(study.notes)) if study.notes else None,
            aside=controls.select("View", labels, shown.name, ask, "view", css="bare"),
        ),
    ]


@regions.add()
@needs_forecast
def model(view: View) -> Any:
    """The final fit of the user's own SARIMA, where that is what is charted."""
    if not view.study.charts_own_model:
        return None
    fitted = view.study.model_results.final
    test = ljung_box(fitted.residuals, fitted.model)
    checks = questions.link("See the checks", questions.SARIMA)
    return card(
        f"{full_name(fitted.model)}, fitted on all the data",
        equation_block(fitted),
        aside=html.Div([badge(test.verdict, tone_of(test)), checks], className="buttons checks"),
    )


@regions.add(turn=Turn.SLOW)
@needs_forecast
def verdict(view: View) -> Any:
    found = compare(view.study, with_models=False).verdict
    evidence = questions.link("See the backtest", questions.ACCURACY)
    return alert([found.sentence, " ", evidence], found.tone)


@regions.add(turn=Turn.SOON)
@needs_forecast
def stock(view: View) -> Any:
    study = view.study
    if not is_counted(study):
        return None
    asked = KeyFigures(study).question
    fields = [
        controls.amount(f"Lead time in {study.frequency.unit}s", asked.lead_time, ask, "lead_time"),
        controls.entry("Service level in %", f"{asked.service_level:g}", ask, "service_level"),
    ]
    answers = summaries.for_each_scenario(study, lambda figures: figures.stock)
    return card(
        "Stock to hold",
        controls.side_by_side(*fields),
        *(alert(answer, "neutral") for answer in answers),
    )


@regions.add(turn=Turn.SOON)
@needs_forecast
def totals(view: View) -> Any:
    if not shows_totals(view):
        return controls.button("Totals and targets", show_totals, look="fold")
    study, main = view.study, figures_by_scenario(view.study)[0]
    found, question = totals_in_view(study, main), main.question
    kinds = {False: "Total", True: "Average"}
    menus = [controls.segmented("Summary", kinds, question.average, ask, "average", css="bare")]
    menus = menus if found is main.totals else []
    by_period = None
    if unit := found.unit_for(question):
        header, *rows = summaries.total_rows(study)
        options = {name: name.capitalize() for name in found.units}
        if len(options) > 1:
            menus.insert(0, controls.segmented("By", options, unit, ask, "by", css="bare"))
        by_period = table("Totals", header, rows, "short")
    first = question.first or key_at(found.index, -study.horizon)
    fields = [
        controls.entry("Span from", first, ask, "first"),
        controls.entry("to", question.last or key_at(found.index, -1), ask, "last"),
        controls.entry("Target in %" if found.unit else "Target", question.target, ask, "target"),
    ]
    span = [
        controls.side_by_side(*fields),
        *(alert(answer, "neutral") for answer in summaries.span_sentences(study)),
    ]
    halves = ([by_period, note(found.note)], span) if by_period else ([*span, note(found.note)],)
    return card(
        "Totals and targets",
        html.Div([html.Div(each, className="stack") for each in halves], className="columns"),
        aside=controls.buttons(*menus),
    )
