"""Buttons and inputs. Each names an action; an input adds its value to the arguments."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from components.frame.actions import Action
from components.frame.cards import badge, icon
from lagwise.workspace.steps.reasons import Reason

_TIME_OF_DAY = re.compile(r"\d[T ]\d\d:\d\d")


def aria(**values: Any) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in values.items()}


def on(event: str, act: Action, *arguments: Any) -> dict[str, Any]:
    """Attributes that make an element run the action on click, change or submit."""
    return {f"data-{event}": json.dumps([act.__name__, *arguments])}


def button(
    label: Any, act: Action, *arguments: Any, look: str = "plain", **more: Any
) -> html.Button:
    marks = on("click", act, *arguments)
    return html.Button(label, className=f"btn btn-{look}", type="button", **marks, **more)


def tool(name: str, symbol: str, act: Action, *arguments: Any, off: bool = False) -> html.Button:
    """A button that shows only an icon."""
    marks = on("click", act, *arguments) | aria(label=name)
    return html.Button(icon(symbol), className="btn tool", title=name, disabled=off, **marks)


def buttons(*members: Any) -> html.Div:
    return html.Div(list(members), className="buttons")


def side_by_side(*members: Any) -> html.Div:
    return html.Div(list(members), className="side-by-side")


def segmented(
    label: str, options: Mapping[Any, str], chosen: Any, act: Action, *arguments: Any, css: str = ""
) -> html.Div:
    members = [
        button(
            text,
            act,
            *arguments,
            value,
            look="segment",
            **aria(pressed=str(value == chosen).lower()),
        )
        for value, text in options.items()
    ]
    group = html.Div(members, className="segments", role="group", **aria(label=label))
    return html.Div([html.Span(label, className="caption"), group], className=f"field {css}")


def labelled(label: str, control: Any, css: str = "", **marks: Any) -> html.Label:
    caption = html.Span(label, className="caption")
    return html.Label([caption, control], className=f"field {css}", **marks)


def menu(
    options: Mapping[Any, str], chosen: Any, name: str = "", prompt: str = "Choose…"
) -> dbc.Select:
    """Its values travel as JSON, so that they keep their types."""
    entries = [{"label": text, "value": json.dumps(value)} for value, text in options.items()]
    value = json.dumps(chosen) if chosen in options else None
    return dbc.Select(options=entries, value=value, name=name, placeholder=prompt, size="sm")


def select(
    label: str, options: Mapping[Any, str], chosen: Any, act: Action, *arguments: Any, css: str = ""
) -> html.Label:
    return labelled(label, menu(options, chosen), css, **on("change", act, *arguments))


def box(value: Any = "", **more: Any) -> dbc.Input:
    text = "" if value is None else value
    if _TIME_OF_DAY.search(str(text)):
        more["className"] = "with-time"
    return dbc.Input(value=text, type="text", size="sm", autocomplete="off", debounce=True, **more)


def entry(
    label: str, value: Any, act: Action, *arguments: Any, css: str = "", **more: Any
) -> html.Label:
    """Acts on Enter, or on leaving it."""
    return labelled(label, box(value, **more), css, **on("change", act, *arguments))


def amount(
    label: str, value: float | None, act: Action, *arguments: Any, **more: Any
) -> html.Label:
    """For whole numbers. It is text, as a number input would turn 12,5 into 125."""
    return entry(label, value, act, *arguments, inputmode="numeric", **more)


def switch(label: str, checked: bool, act: Action, *arguments: Any) -> html.Button:
    marks = on("click", act, *arguments, not checked) | aria(checked=str(checked).lower())
    return html.Button(label, className="switch", type="button", role="switch", **marks)


def form(
    content: Iterable[Any], submit: str, act: Action, *arguments: Any, css: str = ""
) -> html.Form:
    """The action gets the named inputs as one dict."""
    send = html.Button(submit, className="btn btn-plain", type="submit")
    return html.Form([*content, send], className=f"form {css}", **on("submit", act, *arguments))


def range_slider(label: str, ends: tuple[int, int], most: int, act: Action, name: str) -> html.Div:
    slider = dcc.RangeSlider(
        0,
        most,
        1,
        value=list(ends),
        id={"slider": name},
        allow_direct_input=False,
        marks={step: str(step) for step in range(most + 1)},
    )
    marks = on("slide", act, name) | aria(label=label)
    caption = html.Span(f"{label}: {ends[0]} to {ends[1]}", className="caption")
    return html.Div([caption, slider], className="field slider", role="group", **marks)


def suggestion(reason: Reason, reset: Action, *arguments: Any) -> html.P:
    """Says that the choice is the suggested one and why, or offers the way back to it."""
    if reason.followed:
        return html.P([badge("Suggested", "good"), " ", reason.why], className="note")
    back = button(f"Use {reason.suggested}", reset, *arguments, look="link")
    return html.P([back, f" as suggested. {reason.why}"], className="note")
