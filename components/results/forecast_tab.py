"""Step 5's "What will happen?": the headline, the fan, totals and targets, and stock."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import alert, badge, bullets, card, fold, key_figures, note
from components.frame.figures import chart_card
from components.frame.regions import Turn, View
from components.modelling.choosing import needs_forecast
from components.results import questions
from components.results.downloads import saved_notice
from components.results.model_checks import equation_block, tone_of
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.core.wording import listed
from lagwise.reporting import tables
from lagwise.reporting.charts import forecasts
from lagwise.sarima.diagnostics import ljung_box
from lagwise.workspace.choices import Question
from lagwise.workspace.entry import typed
from lagwise.workspace.series import summaries
from lagwise.workspace.series.attribution import assumption_sentences
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import KeyFigures, figures_by_scenario, is_counted
from lagwise.workspace.series.totals import span_of, timeline
from lagwise.workspace.series.views import totals_in_view, view_labels, viewed

ROWS_SHOWN = 60
regions = questions.regions_for(questions.OUTLOOK, "outlook")


@action
def ask(tab: Tab, name: str, value: Any) -> None:
    forecast = SeriesForecast(tab.analysis)
    if name in ("first", "last"):
        index = timeline(forecast.data.series.index, forecast.horizon)
        value = typed.time(value, index, forecast.data.date_order, end=name == "last")
        span_of(replace(forecast.choices.question, **{name: value}), index, forecast.horizon)
    elif name == "target":
        value = (typed.percent if viewed(forecast).unit else typed.decimal)(value)
    elif name == "lead_time":
        value = typed.whole(value)
    elif name == "service_level":
        value = typed.percent(value) or 0
    question = replace(forecast.choices.question, **{name: value})
    if name == "view" and value != forecast.choices.question.view:  # a target has the view's unit
        question = replace(question, target=None)
    tab.choose(question=question)


@action
def show_totals(tab: Tab) -> None:
    tab.screen.totals = True


def shows_totals(view: View) -> bool:
    """Once they are asked for, now or in an earlier sitting."""
    asked = replace(
        view.study.choices.question, lead_time=None, service_level=Question.service_level
    )
    return view.screen.totals or asked != Question()


@regions.add("Fitting on all the data…")
@needs_forecast
def future(view: View) -> list[Any]:
    forecast, shown = view.forecast, viewed(view.forecast)
    numbers = blocks.table(tables.charted(forecast), "Forecast", most=ROWS_SHOWN)
    labels = view_labels(forecast.frequency, len(forecast.data.series))
    drivers = None
    if assumed := assumption_sentences(forecast):
        drivers = note([" ".join(assumed), " ", questions.link("Set future values", questions.WHY)])
    if not view.analysis.opened:
        view.tab.hold(forecast.with_forecast())
    return [
        saved_notice(forecast.saved()),
        *(alert(caution, "warning") for caution in summaries.cautions(forecast)),
        key_figures(summaries.headline(forecast)),
        chart_card(
            view,
            "future",
            forecasts.future(forecast, shown),
            drivers,
            fold("The numbers", numbers),
            fold("What it allows for", bullets(forecast.notes)) if forecast.notes else None,
            aside=controls.select("View", labels, shown.name, ask, "view", css="bare"),
        ),
    ]


@regions.add()
@needs_forecast
def model(view: View) -> Any:
    """The final fit of the user's own SARIMA, where that is what is charted."""
    if not view.forecast.charts_own_model:
        return None
    fitted = view.study.model_results.final
    test = ljung_box(fitted.residuals, fitted.model)
    checks = questions.link("See the checks", questions.SARIMA)
    removed, caution = view.study.stage.adjusted.removed, fitted.estimate.caution
    return card(
        fitted.model.name,
        note(f"Fitted on all the data{f', net of {listed(removed)}' if removed else ''}."),
        alert(f"This fit is {caution}.", "warning") if caution else None,
        equation_block(fitted),
        aside=html.Div([badge(test.verdict, tone_of(test)), checks], className="buttons checks"),
    )


@regions.add(turn=Turn.SLOW)
@needs_forecast
def verdict(view: View) -> Any:
    found = compare(view.forecast, with_models=False).verdict
    evidence = questions.link("See the backtest", questions.ACCURACY)
    return alert([found.sentence, " ", evidence], found.tone)


@regions.add(turn=Turn.SOON)
@needs_forecast
def peaks(view: View) -> Any:
    found = tables.daily_peaks(view.forecast)
    return found and card(found.title, blocks.table(found, css="short"))


@regions.add(turn=Turn.SOON)
@needs_forecast
def stock(view: View) -> Any:
    forecast = view.forecast
    if not is_counted(forecast):
        return None
    asked = KeyFigures(forecast).question
    fields = [
        controls.amount(
            f"Lead time in {forecast.frequency.unit}s", asked.lead_time, ask, "lead_time"
        ),
        controls.entry("Service level in %", f"{asked.service_level:g}", ask, "service_level"),
    ]
    answers = summaries.for_each_scenario(forecast, lambda figures: figures.stock)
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
    forecast, main = view.forecast, figures_by_scenario(view.forecast)[0]
    found, question = totals_in_view(forecast, main), main.question
    kinds = {False: "Total", True: "Average"}
    menus = [controls.segmented("Summary", kinds, question.average, ask, "average", css="bare")]
    menus = menus if found is main.totals else []
    by_period = None
    if unit := found.unit_for(question):
        options = {name: name.capitalize() for name in found.units}
        if len(options) > 1:
            menus.insert(0, controls.segmented("By", options, unit, ask, "by", css="bare"))
        by_period = blocks.table(tables.by_period(forecast), css="short")
    first = question.first or key_at(found.index, -forecast.horizon)
    fields = [
        controls.entry("Span from", first, ask, "first"),
        controls.entry("to", question.last or key_at(found.index, -1), ask, "last"),
        controls.entry("Target in %" if found.unit else "Target", question.target, ask, "target"),
    ]
    span = [
        controls.side_by_side(*fields),
        *(alert(answer, "neutral") for answer in summaries.span_sentences(forecast)),
    ]
    halves = (
        ([by_period], span) if by_period else ([*span, note(found.note(bool(question.average)))],)
    )
    return card(
        "Totals and targets",
        html.Div([html.Div(each, className="stack") for each in halves], className="columns"),
        aside=controls.buttons(*menus),
    )
