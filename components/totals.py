"""Step 5's answers: totals by period or over any span, and the chance of passing a target."""

from dataclasses import replace
from typing import Any

from dash import html

from components import controls
from components.actions import action, decimal
from components.cards import alert, card, note, table
from components.choosing import needs_forecast
from components.regions import Regions, Turn, View
from components.tab import Tab
from lagwise.core.times import time_key
from lagwise.workspace.summaries import total_rows
from lagwise.workspace.totals import Totals, span_of

regions = Regions("totals")


@action
def ask(tab: Tab, name: str, value: Any) -> None:
    if name in ("first", "last"):
        value = value.strip() or None
    elif name == "target":
        value = decimal(value)
    question = replace(tab.analysis.question, **{name: value})
    span_of(question, tab.study.future_index, strict=True)
    tab.choose(question=question)


@regions.add("Simulating totals…", Turn.SOON)
@needs_forecast
def answers(view: View) -> Any:
    study, question = view.study, view.study.analysis.question
    totals = Totals(study.distribution(), study.split.whole, study.frequency)
    by_period = []
    if unit := totals.unit_for(question):
        header, *rows = total_rows(totals.table(unit, question.average))
        options = {name: name.capitalize() for name in totals.units}
        by_period = [
            controls.segmented("By", options, unit, ask, "by", css="bare"),
            table("Totals", header, rows, "tall"),
        ]
    first, last = map(time_key, study.future_index[list(span_of(question, study.future_index))])
    span = totals.span(question)
    fields = [
        controls.entry("Span from", first, ask, "first"),
        controls.entry("to", last, ask, "last"),
        controls.entry("Target", question.target, ask, "target"),
    ]
    kinds = {False: "Total", True: "Average"}
    return card(
        "Totals and targets",
        *by_period,
        controls.side_by_side(*fields),
        alert([span.total, " ", html.Strong(span.chance)], "neutral"),
        note(totals.note),
        aside=controls.segmented("Summary", kinds, question.average, ask, "average", css="bare"),
    )
