"""The overrides of a forecast: the form, the list, and how the earlier ones did."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from dash import dcc, html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import badge, card, fold, note
from components.frame.regions import Turn, View
from components.frame.steps import ALL_SERIES
from components.results import questions
from components.tab import Tab
from lagwise.core.frequency import Frequency
from lagwise.core.times import key_at
from lagwise.panel.hierarchy import Key
from lagwise.workspace.entry.overriding import (
    IN_FORCE,
    NO_REASON,
    OverrideGroup,
    decisions,
    described,
    typed_overrides,
)
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy

TONES = {"Helped": "good", "Hurt": "bad", "Not in force": "warning"}
MOST_LISTED = 100
regions = questions.regions_for(questions.OUTLOOK, "overrides")


@action
def add_override(tab: Tab, fields: dict[str, str]) -> None:
    new = typed_overrides(SeriesForecast(tab.analysis), fields)
    tab.choose(overrides=(*tab.analysis.plan.overrides, *new))


@action
def remove_overrides(tab: Tab, key: list[str], reason: str) -> None:
    kept = (x for x in tab.analysis.plan.overrides if (x.series, x.reason) != (tuple(key), reason))
    tab.choose(overrides=tuple(kept))


@action
def give_reason(tab: Tab, key: list[str], reason: str) -> None:
    lacking = (tuple(key), NO_REASON)
    overrides = tuple(
        replace(each, reason=reason.strip()) if (each.series, each.reason) == lacking else each
        for each in tab.analysis.plan.overrides
    )
    tab.choose(overrides=overrides)


def override_list(
    found: Iterable[OverrideGroup],
    frequency: Frequency,
    name_of: Callable[[Key], str] | None = None,
) -> Any:
    def item(decision: OverrideGroup) -> html.Li:
        (first, *_), status, score = decision
        subject = html.Strong(f"{name_of(first.series)}: ") if name_of else None
        reason: Any = html.Small(first.reason)
        if first.reason == NO_REASON and not score:
            more: dict[str, Any] = {"css": "bare", "placeholder": "Give a reason", "maxLength": 200}
            reason = controls.entry("Give a reason", "", give_reason, first.series, **more)
        text = [subject, described(decision.overrides, frequency.name), reason]
        label = f"Remove: {first.reason}"
        remove = controls.tool(label, "x-lg", remove_overrides, first.series, first.reason)
        return html.Li(
            [
                html.Div([*text, html.Small(score.sentence) if score else None]),
                None if status == IN_FORCE else badge(status, TONES.get(status, "neutral")),
                None if score else remove,
            ]
        )

    items = [item(each) for each in list(found)[:MOST_LISTED]]
    return html.Ul(items, className="items overrides", tabIndex="0") if items else None


@regions.add(turn=Turn.FIRST)
def single(view: View) -> Any:
    """Folded away, below those that are in force."""
    forecast, analysis, future = view.forecast, view.analysis, view.forecast.index
    own = [each for each in analysis.plan.overrides if each.series == analysis.opened]
    scored = review.value_added(TableStudy(analysis)) if analysis.records.archive else []
    scored = [each for each in scored if each.overrides[0].series == analysis.opened]
    amount = controls.box(name="amount", required=True, placeholder="1200, +10% or +100")
    fields = {
        f"Each {forecast.frequency.unit}": amount,
        "From": controls.box(key_at(future, 0), name="first"),
        "Until": controls.box(key_at(future, -1), name="last"),
        "Reason": controls.box(name="reason", required=True, maxLength=200),
    }
    labelled = [controls.labelled(*each) for each in fields.items()]
    grid = dcc.Link("The planning grid", ALL_SERIES.href)
    form = fold(
        "Override the forecast",
        note(["For what you know and the past does not. ", grid, " also has plans and orders."]),
        controls.form(labelled, "Override", add_override, css="pairs override"),
        css="large",
    )
    listed = override_list(
        decisions(own, forecast.overrides.__contains__, scored), forecast.frequency
    )
    return [card("Overrides", listed) if listed else None, form]
