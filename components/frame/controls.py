"""Buttons and inputs. Each names an action; an input adds its value to the arguments."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from components.frame.actions import Action, Json, as_json
from components.frame.cards import aria, div, icon, note, suggested
from lagwise.io import MAX_BYTES
from lagwise.workspace.steps.reasons import Reason
from lagwise.workspace.storage.saving import MAX_SAVED_BYTES

_TIME_OF_DAY = re.compile(r"\d[T ]\d\d:\d\d")
Options = Mapping[Any, str]  # each value with its label


def on(event: str, act: Action, *arguments: Any) -> Json:
    """Attributes that make an element run the action on click, change or submit."""
    return {f"data-{event}": as_json([act.__name__, *arguments])}


def takes_file(act: Action, *arguments: Any) -> Json:
    """Attributes of an element that a file is picked with or dropped on."""
    limits = {"data-limit": MAX_BYTES, "data-saved-limit": MAX_SAVED_BYTES}
    return on("upload", act, *arguments) | limits


def face(label: Any, look: str = "plain", symbol: str = "", **marks: Any) -> html.Button:
    """A button whose `marks`, or whose parent's, say what it does."""
    content = [icon(symbol), label] if symbol else label
    return html.Button(content, className=f"btn btn-{look}", type="button", **marks)


def button(label: Any, act: Action, *arguments: Any, **more: Any) -> html.Button:
    return face(label, **on("click", act, *arguments), **more)


def link(label: Any, act: Action, *arguments: Any) -> html.Button:
    return button(label, act, *arguments, look="link")


def chip(
    label: str, pressed: bool, act: Action, *arguments: Any, look: str = "chip"
) -> html.Button:
    return button(label, act, *arguments, look=look, **aria(pressed=pressed))


def tool(name: str, symbol: str, act: Action, *arguments: Any, off: bool = False) -> html.Button:
    """A button that shows only an icon."""
    marks = on("click", act, *arguments) | aria(label=name)
    return html.Button(icon(symbol), className="btn tool", title=name, disabled=off, **marks)


def switch(label: str, checked: bool, act: Action, *arguments: Any) -> html.Button:
    marks = on("click", act, *arguments, not checked) | aria(checked=checked)
    return html.Button(label, className="switch", type="button", role="switch", **marks)


def drop_zone(title: str, detail: str, act: Action, *arguments: Any) -> Any:
    words: list[Any] = [icon("upload"), html.Strong(title), html.Span(detail)]
    return div(
        "", html.Button(words, className="drop", type="button"), **takes_file(act, *arguments)
    )


def buttons(*members: Any) -> Any:
    return div("buttons", *members)


def side_by_side(*members: Any) -> Any:
    return div("side-by-side", *members)


def captioned(label: str, content: Any, css: str = "", **marks: Any) -> Any:
    """A group of controls."""
    return div(f"field {css}", html.Span(label, className="caption"), content, **marks)


def segmented(
    label: str, options: Options, chosen: Any, act: Action, *arguments: Any, css: str = ""
) -> Any:
    members = (
        chip(text, x == chosen, act, *arguments, x, look="segment") for x, text in options.items()
    )
    return captioned(label, div("segments", *members, role="group", **aria(label=label)), css)


def tabs(label: str, options: Options, chosen: str, act: Action, *arguments: Any) -> Any:
    members = (
        button(text, act, *arguments, name, look="tab", role="tab", **aria(selected=name == chosen))
        for name, text in options.items()
    )
    return div("tabs", *members, role="tablist", **aria(label=label))


def range_slider(label: str, ends: tuple[int, int], most: int, act: Action, name: str) -> Any:
    steps = {step: str(step) for step in range(most + 1)}
    slider = dcc.RangeSlider(
        0, most, 1, value=ends, id={"slider": name}, allow_direct_input=False, marks=steps
    )
    marks = on("slide", act, name) | aria(label=label)
    return captioned(f"{label}: {ends[0]} to {ends[1]}", slider, "slider", role="group", **marks)


def labelled(label: str, control: Any, css: str = "", **marks: Any) -> html.Label:
    return html.Label(
        [html.Span(label, className="caption"), control], className=f"field {css}", **marks
    )


def menu(label: str, options: Options, chosen: Any, name: str = "", **marks: Any) -> html.Label:
    """In a form it has a `name`. Its values travel as JSON, so that they keep their types."""
    entries = [{"label": text, "value": as_json(value)} for value, text in options.items()]
    value = as_json(chosen) if chosen in options else None
    control = dbc.Select(options=entries, value=value, name=name, placeholder="Choose…", size="sm")
    return labelled(label, control, **marks)


def select(
    label: str, options: Options, chosen: Any, act: Action, *arguments: Any, css: str = ""
) -> html.Label:
    return menu(label, options, chosen, css=css, **on("change", act, *arguments))


def box(
    label: str, value: Any = "", css: str = "", marks: Json | None = None, **more: Any
) -> html.Label:
    """In a form it has a `name`."""
    text = "" if value is None else value
    if _TIME_OF_DAY.search(str(text)):
        more["className"] = "with-time"
    control = dbc.Input(
        value=text, type="text", size="sm", autocomplete="off", debounce=True, **more
    )
    return labelled(label, control, css, **marks or {})


def entry(label: str, value: Any, act: Action, *arguments: Any, **more: Any) -> html.Label:
    """Acts on Enter, or on leaving it."""
    return box(label, value, marks=on("change", act, *arguments), **more)


def amount(label: str, value: Any, act: Action, *arguments: Any, **more: Any) -> html.Label:
    """For whole numbers. It is text, as a number input would turn 12,5 into 125."""
    return entry(label, value, act, *arguments, inputmode="numeric", **more)


def form(
    fields: Iterable[Any], submit: str, act: Action, *arguments: Any, css: str = ""
) -> html.Form:
    """The action gets the named inputs as one dict."""
    send = html.Button(submit, className="btn btn-plain", type="submit")
    return html.Form([*fields, send], className=f"form {css}", **on("submit", act, *arguments))


def suggestion(reason: Reason, reset: Action, name: str) -> Any:
    """Says that the choice is the suggested one and why, or offers the way back to it."""
    if reason.followed:
        return note(suggested(reason.why))
    return note(
        [link(f"Use {reason.suggested}", reset, name, None), f" as suggested. {reason.why}"]
    )
