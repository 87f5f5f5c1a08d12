"""Step 5's "What will happen?": the headline, the fan, totals and targets, and stock."""

from dataclasses import replace
from typing import Any

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import alert, alerts, badge, bullets, card, div, fold, key_figures, note
from components.frame.figures import chart_card
from components.frame.regions import SLOW, SOON, View, region
from components.modelling.choosing import needs_forecast, show
from components.results import questions
from components.results.downloads import saved_notice
from components.results.model_checks import caution_of, equation_block, tone_of
from components.tab import Tab
from lagwise.core.times import extended, key_at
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
from lagwise.workspace.series.key_figures import headline, is_counted, question_of, stock_sentence
from lagwise.workspace.series.totals import span_of
from lagwise.workspace.series.views import change_of, totals_in_view, view_labels, view_of, viewed

ROWS_SHOWN = 60


@action
def ask(tab: Tab, name: str, value: Any) -> None:
    forecast = SeriesForecast(tab.analysis)
    question = forecast.choices.question
    if name in ("first", "last"):
        index = extended(forecast.data.series.index, after=forecast.horizon)
        value = typed.time(value, index, forecast.data.date_order, end=name == "last")
        span_of(replace(question, **{name: value}), index, forecast.horizon)
    elif name == "target":
        value = (typed.percent if viewed(forecast).unit else typed.decimal)(value)
    elif name == "lead_time":
        value = typed.whole(value)
    elif name == "service_level":
        value = typed.percent(value) or 0
    elif name == "view" and value != question.view:  # a target has the view's unit
        question = replace(question, target=None)
    tab.choose(question=replace(question, **{name: value}))


@region(waiting="Fitting on all the data…")
@needs_forecast
def future(view: View) -> Any:
    forecast = view.forecast
    assumed = " ".join(assumption_sentences(forecast))
    link = questions.link("Set future values", questions.WHY)
    if not view.analysis.opened:
        view.tab.hold(forecast.with_forecast())
    return [
        saved_notice(forecast.saved),
        *alerts(summaries.cautions(forecast), "warning"),
        key_figures(headline(forecast)),
        chart_card(
            view,
            "future",
            forecasts.future(forecast),
            note(assumed and [assumed, " ", link]),
            fold(
                "The numbers", blocks.table(tables.charted(forecast), "Forecast", most=ROWS_SHOWN)
            ),
            fold("What it allows for", bullets(forecast.notes)),
            aside=controls.select(
                "View", view_labels(forecast), view_of(forecast), ask, "view", css="bare"
            ),
        ),
    ]


@region()
@needs_forecast
def model(view: View) -> Any:
    """The final fit of the user's own SARIMA, where that is what is charted."""
    if not view.forecast.charts_own_model:
        return None
    fitted = view.study.final
    removed = view.study.stage.adjusted.removed
    test = ljung_box(fitted.residuals, fitted.model)
    return card(
        fitted.model.name,
        note(f"Fitted on all the data{f', net of {listed(removed)}' if removed else ''}."),
        caution_of(fitted),
        equation_block(fitted),
        aside=div(
            "buttons checks",
            badge(test.verdict, tone_of(test)),
            questions.link("See the checks", questions.SARIMA),
        ),
    )


@region(SLOW)
@needs_forecast
def verdict(view: View) -> Any:
    sentence, tone = compare(view.forecast, with_models=False).verdict
    return alert([sentence, " ", questions.link("See the backtest", questions.ACCURACY)], tone)


@region(SOON)
@needs_forecast
def peaks(view: View) -> Any:
    return blocks.titled(tables.daily_peaks(view.forecast), "short")


@region(SOON)
@needs_forecast
def stock(view: View) -> Any:
    if not is_counted(forecast := view.forecast):
        return None
    asked = question_of(forecast)
    return card(
        "Stock to hold",
        controls.side_by_side(
            controls.amount(
                f"Lead time in {forecast.frequency.unit}s", asked.lead_time, ask, "lead_time"
            ),
            controls.entry("Service level in %", f"{asked.service_level:g}", ask, "service_level"),
        ),
        *alerts(summaries.for_each_scenario(forecast, stock_sentence), "neutral"),
    )


@region(SOON)
@needs_forecast
def totals(view: View) -> Any:
    """Once they are asked for, now or in an earlier sitting."""
    forecast = view.forecast
    asked = replace(forecast.choices.question, lead_time=None, service_level=Question.service_level)
    if not view.screen.totals and asked == Question():
        return controls.button("Totals and targets", show, "totals", True, look="fold")
    found = totals_in_view(forecast)
    question = question_of(forecast)
    menus = []
    if len(found.units) > 1:
        units = {name: name.capitalize() for name in found.units}
        menus.append(
            controls.segmented("By", units, found.unit_for(question), ask, "by", css="bare")
        )
    if not change_of(forecast):
        kinds = {False: "Total", True: "Average"}
        menus.append(
            controls.segmented("Summary", kinds, question.average, ask, "average", css="bare")
        )
    by_period = tables.by_period(forecast)
    span = div(
        "stack",
        controls.side_by_side(
            controls.entry(
                "Span from", question.first or key_at(found.index, -forecast.horizon), ask, "first"
            ),
            controls.entry("to", question.last or key_at(found.index, -1), ask, "last"),
            controls.entry(
                "Target in %" if found.unit else "Target", question.target, ask, "target"
            ),
        ),
        *alerts(summaries.for_each_scenario(forecast, summaries.span_sentence), "neutral"),
        None if by_period else note(found.note(question.average)),
    )
    halves = div("columns", by_period and blocks.table(by_period, css="short"), span)
    return card("Totals and targets", halves, aside=controls.buttons(*menus))
