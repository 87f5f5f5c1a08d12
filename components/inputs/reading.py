"""How the file was read: the raw rows, the notes, each guess as a menu, and open questions."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import GoTo, action
from components.frame.cards import alert, badge, bullets, card, fold, note, scrolling
from components.frame.regions import Regions, Turn, View
from components.inputs.loading import read, tell_of_switch
from components.inputs.reading_menus import Menu, menus_for, option_label
from components.tab import Asking, Tab
from components.table.tables import forecast_all
from lagwise.errors import LagwiseError, ReadError
from lagwise.io import Option, Preview, ReadChoices
from lagwise.workspace.data.dataset import dataset
from lagwise.workspace.table.opening import reopened
from lagwise.workspace.updates.updating import reread_as

SIDE_BY_SIDE = 12
regions = Regions("reading")


@action
def reread(tab: Tab, choices: str) -> None:
    """The other choices carry over while it is the same series. Another has its own."""
    old, new, name = tab.analysis, ReadChoices.from_json(json.loads(choices)), tab.name
    shown = tab.study.data.reading.choices
    identity = ("sheet", "time", "value", "where", "frequency", "no_dates")
    if all(getattr(shown, each) == getattr(new, each) for each in identity):
        with suppress(LagwiseError):
            return tab.change(reread_as(old, new))
    if other := reopened(old, new):
        return tab.change(other)
    read(tab, old.data.source, new, resume=True)
    return tell_of_switch(tab, name, old)


@action
def answer(tab: Tab, choices: str) -> GoTo | None:
    if not (asking := tab.screen.asking):
        return None
    chosen = ReadChoices.from_json(json.loads(choices))
    name, left = tab.name, tab.analysis
    read(tab, asking.source, chosen, asking.updating, asking.resume)
    if asking.source == left.data.source:
        tell_of_switch(tab, name, left)
    return _on_to_table(tab) if asking.for_all else None


@action
def answer_all(tab: Tab) -> GoTo | None:
    """The five steps need a series too, so the first that can be read is taken."""
    if not (asking := tab.screen.asking):
        return None
    for option in getattr(asking.error, "options", ())[:SIDE_BY_SIDE]:
        with suppress(LagwiseError):
            read(tab, asking.source, option.choices)
            if not tab.screen.asking or getattr(tab.screen.asking.error, "options", None):
                return _on_to_table(tab)
    raise ReadError("The first series cannot be read. Pick one that can, and open All series.")


def _on_to_table(tab: Tab) -> GoTo | None:
    """Once no question is left but which series is meant."""
    if not (asking := tab.screen.asking):
        return forecast_all(tab)
    tab.screen.asking = asking._replace(for_all=True)
    offered = getattr(asking.error, "options", ())
    return answer_all(tab) if offered and "where" in offered[0].changes else None


@action
def drop_question(tab: Tab) -> None:
    tab.screen.asking = None


def _packed(choices: ReadChoices) -> str:
    return json.dumps(choices.to_json())


def _menus(found: Iterable[Menu], act: Any) -> list[Any]:
    return [
        controls.select(
            menu.label,
            {_packed(choices): label for choices, label in menu.options.items()},
            menu.selected and _packed(menu.selected),
            act,
        )
        for menu in found
    ]


def _preview(preview: Preview) -> Any:
    marked = {
        "header": preview.header_cells,
        "time": preview.time_cells,
        "value": preview.value_cells,
    }
    kinds = {cell: kind for kind, cells in marked.items() for cell in cells}
    rows = [
        html.Tr(
            [html.Th(number, scope="row")]
            + [html.Td(text, className=kinds.get((row, at))) for at, text in enumerate(cells)]
        )
        for row, (number, cells) in enumerate(preview.rows)
    ]
    return (
        scrolling("Rows of the file", html.Table(html.Tbody(rows), className="raw"))
        if rows
        else None
    )


def _all_of_them(asking: Asking, offered: Sequence[Option]) -> Any:
    """Where the question is which series, or which of several columns of an unstacked table."""
    if not offered or asking.updating or asking.for_all:
        return None
    changes, choices = offered[0].changes, offered[0].choices
    is_stacked = any(each.is_key for each in getattr(asking.error, "decisions", ()))
    is_wide = "value" in changes and not is_stacked
    with suppress(LagwiseError):
        if "where" in changes or (is_wide and dataset(asking.source, choices).reading.keys):
            label = "Or forecast them all"
            return controls.buttons(controls.button(label, answer_all, look="soft"))
    return None


@regions.add(turn=Turn.FIRST)
def question(view: View) -> Any:
    if not (asking := view.screen.asking):
        return None
    error = asking.error
    offered, message = getattr(error, "options", ()), getattr(error, "problem", str(error))
    if len(offered) > SIDE_BY_SIDE:
        message += " Pick one:"
    options = [
        controls.button(
            [html.Strong(option_label(option)), html.Span(option.example)],
            answer,
            _packed(option.choices),
            look="option",
        )
        for option in (offered if len(offered) <= SIDE_BY_SIDE else ())
    ]
    found = menus_for(getattr(error, "decisions", ()), getattr(error, "choices", ReadChoices()))
    unsettled = [each for each in found if each.is_primary and not (each.selected or options)]
    asked = _menus(unsettled, answer)
    menus = _menus((each for each in found if each not in unsettled), answer)
    return html.Div(
        card(
            f"How should {asking.source.name} be read?",
            alert(message, "neutral" if offered else "bad", refusal=True),
            html.Div(options, className="options") if options else None,
            html.Div(asked, className="menus") if asked else None,
            _all_of_them(asking, offered),
            _preview(getattr(error, "preview", Preview())),
            html.Div(menus, className="menus") if menus else None,
            note("The analysis below stays as it is until this file can be read."),
            aside=controls.button("Cancel", drop_question),
        ),
        className="asking",
    )


@regions.add(turn=Turn.FIRST)
def columns(view: View) -> list[Any]:
    reading = view.study.data.reading
    found = [] if view.screen.asking else menus_for(reading.decisions, reading.choices)
    return _menus((each for each in found if each.is_primary), reread)


@regions.add(turn=Turn.FIRST)
def what_was_read(view: View) -> Any:
    study, reading = view.study, view.study.data.reading
    found = menus_for(reading.decisions, reading.choices)
    others = _menus((each for each in found if not each.is_primary), reread)
    key = html.Span([badge("Time", "time"), badge("Value", "value")], className="buttons")
    name = study.data.source.name
    details = [
        html.Div(
            [_preview(reading.preview), key if reading.preview.rows else None], className="read"
        ),
        html.Div(others, className="menus") if others else None,
    ]
    if not reading.notes:
        summary = f"{name} was read as it is, with nothing repaired or assumed"
        return html.Div(fold(summary, *details, css="large", key="read"), className="card slim")
    return card(
        f"What was read from {name}",
        bullets(reading.notes),
        fold("See the file, and change how it is read", *details, key="read"),
    )
