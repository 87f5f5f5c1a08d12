"""Step 5's answers: totals by period or over any span, and the chance of passing a target."""

from dataclasses import replace
from typing import Any

from dash import html

from components import controls
from components.actions import action
from components.cards import alert, card, note, table
from components.choosing import needs_forecast
from components.regions import Regions, Turn, View
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.workspace import typed
from lagwise.workspace.summaries import total_rows
from lagwise.workspace.totals import Totals, span_of, timeline

regions = Regions("totals")


@action
def ask(tab: Tab, name: str, value: Any) -> None:
    study = tab.study
    if name in ("first", "last"):
        index = timeline(study.data.series.index, study.horizon)
        value = typed.time(value, index, end=name == "last")
        span_of(replace(study.analysis.question, **{name: value}), index, study.horizon)
    elif name == "target":
        value = typed.decimal(value)
    tab.choose(question=replace(study.analysis.question, **{name: value}))


@regions.add("Simulating totals…", Turn.SOON)
@needs_forecast
def answers(view: View) -> Any:
    study, question = view.study, view.study.analysis.question
    scenario = view.screen.scenario if study.has_second_scenario else 0
    totals = Totals(study.distribution(scenario), study.data.series, study.frequency)
    by_period = []
    if unit := totals.unit_for(question):
        header, *rows = total_rows(totals.table(unit, question.average))
        options = {name: name.capitalize() for name in totals.units}
        by_period = [
            controls.segmented("By", options, unit, ask, "by", css="bare"),
            table("Totals", header, rows, "tall"),
        ]
    first = question.first or key_at(totals.index, -study.horizon)
    last = question.last or key_at(totals.index, -1)
    span = totals.span(question)
    fields = [
        controls.entry("Span from", first, ask, "first"),
        controls.entry("to", last, ask, "last"),
        controls.entry("Target", question.target, ask, "target"),
    ]
    kinds = {False: "Total", True: "Average"}
    return card(
        "Totals and targets" + f" in scenario {'AB'[scenario]}" * study.has_second_scenario,
        *by_period,
        controls.side_by_side(*fields),
        alert([span.total, " ", html.Strong(span.chance)], "neutral"),
        note(totals.note),
        aside=controls.segmented("Summary", kinds, question.average, ask, "average", css="bare"),
    )
