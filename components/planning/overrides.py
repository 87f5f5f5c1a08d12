"""The overrides of a forecast: the form, the list, and how the earlier ones did."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from dash import html

from components.frame import controls
from components.frame.actions import Action, action
from components.frame.cards import badge, card, fold, note
from components.frame.regions import Turn, View
from components.results import questions
from components.tab import Tab
from lagwise.core.frequency import Frequency
from lagwise.core.times import key_at
from lagwise.panel.overrides import Override
from lagwise.workspace.planning.overriding import Score, described, scores, typed_override

TONES = {"Helped": "good", "Hurt": "bad"}
regions = questions.regions_for(questions.OUTLOOK, "overrides")


@action
def add_override(tab: Tab, fields: dict[str, str]) -> None:
    study, analysis = tab.study, tab.analysis
    new = typed_override(fields, analysis.focus, study.data.series, study.horizon)
    tab.choose(overrides=(*analysis.overrides, new))


@action
def remove_override(tab: Tab, position: int) -> None:
    overrides = tab.analysis.overrides
    tab.choose(overrides=(*overrides[:position], *overrides[position + 1 :]))


def override_form(future: pd.Index, frequency: Frequency, act: Action, *arguments: Any) -> Any:
    kinds = {"scale": "Change by %", "set": f"Set each {frequency.unit} to"}
    fields = {
        "How": controls.menu(kinds, "scale", "kind"),
        "Amount": controls.box(name="amount", required=True),
        "From": controls.box(key_at(future, 0), name="first"),
        "Until": controls.box(key_at(future, -1), name="last"),
        "Reason": controls.box(name="reason", required=True, maxLength=200),
    }
    labelled = [controls.labelled(*each) for each in fields.items()]
    return controls.form(labelled, "Override", act, *arguments, css="pairs override")


def override_list(
    numbered: Iterable[tuple[int, Override]],
    scored: Iterable[Score],
    is_in_force: Callable[[Override], bool],
    frequency: Frequency,
    name_of: Callable[[tuple[str, ...]], str] | None = None,
) -> Any:
    def text(each: Override, *more: str) -> html.Div:
        subject = html.Strong(f"{name_of(each.series)}: ") if name_of else None
        small = map(html.Small, (each.reason, *more))
        return html.Div([subject, described(each, frequency.name), *small])

    items = [
        html.Li(
            [
                text(each),
                None if is_in_force(each) else badge("Not in force", "warning"),
                controls.tool(f"Remove: {each.reason}", "x-lg", remove_override, position),
            ]
        )
        for position, each in numbered
    ]
    for each in scored:
        tag = badge(each.outcome, TONES.get(each.outcome, "neutral"))
        items.append(html.Li([text(each.override, each.sentence), tag]))
    return html.Ul(items, className="items") if items else None


@regions.add(turn=Turn.FIRST)
def single(view: View) -> Any:
    """Folded away, below those that are in force."""
    study, analysis = view.study, view.study.analysis
    own = [pair for pair in enumerate(analysis.overrides) if pair[1].series == analysis.focus]
    past = (each for each in analysis.past_overrides if each.override.series == analysis.focus)
    scored = scores(past, lambda _: study.data.reading.series)
    form = fold(
        "Override the forecast",
        note("For what you know and the past does not. The downloads keep both forecasts."),
        override_form(study.future_index, study.frequency, add_override),
        css="large",
    )
    listed = override_list(
        own, scored, lambda x: bool(x.covers(study.future_index).any()), study.frequency
    )
    return [card("Overrides", listed) if listed else None, form]
