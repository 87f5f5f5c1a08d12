"""How the file was read: the raw rows, the notes, each guess as a menu, and open questions."""

from contextlib import suppress
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import GoTo, action
from components.frame.cards import alert, badge, bullets, card, div, fold, note, scrolling
from components.frame.regions import FIRST, View, region
from components.inputs.loading import read, tell_of_switch
from components.inputs.reading_menus import is_primary, menus, option_label
from components.modelling.choosing import show
from components.screen import Asking
from components.tab import Tab
from components.table.tables import forecast_all
from lagwise.errors import LagwiseError, ReadError
from lagwise.io import Preview, ReadChoices
from lagwise.workspace.data.dataset import dataset
from lagwise.workspace.table.opening import reopened
from lagwise.workspace.updates.updating import reread_as

SIDE_BY_SIDE = 12


@action
def reread(tab: Tab, choices: ReadChoices) -> None:
    """The other choices carry over while it is the same series. Another has its own."""
    old = tab.analysis
    name = tab.name
    shown = tab.study.data.reading.choices
    identity = attrgetter("sheet", "time", "value", "where", "frequency", "no_dates")
    if identity(shown) == identity(choices):
        with suppress(LagwiseError):
            return tab.change(reread_as(old, choices))
    if other := reopened(old, choices):
        return tab.change(other)
    read(tab, old.data.source, choices)
    return tell_of_switch(tab, name, old)


@action
def answer(tab: Tab, choices: ReadChoices) -> GoTo | None:
    if not (asking := tab.screen.asking):
        return None
    name = tab.name
    left = tab.analysis
    read(tab, asking.source, choices, asking.updating, asking.resume)
    if asking.source == left.data.source:
        tell_of_switch(tab, name, left)
    return _on_to_table(tab) if asking.for_all else None


@action
def answer_all(tab: Tab) -> GoTo | None:
    """The five steps need a series too, so the first that can be read is taken."""
    if not (asking := tab.screen.asking):
        return None
    for option in asking.options[:SIDE_BY_SIDE]:
        with suppress(LagwiseError):
            read(tab, asking.source, option.choices)
            if not tab.screen.asking or tab.screen.asking.options:
                return _on_to_table(tab)
    raise ReadError("The first series cannot be read. Pick one that can, and open All series.")


def _on_to_table(tab: Tab) -> GoTo | None:
    """Once no question is left but which series is meant."""
    if not (asking := tab.screen.asking):
        return forecast_all(tab)
    tab.screen.asking = asking._replace(for_all=True)
    return answer_all(tab) if asking.options and "where" in asking.options[0].changes else None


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


def _all_of_them(asking: Asking) -> Any:
    """Where the question is which series, or which of several columns of an unstacked table."""
    if not asking.options or asking.updating or asking.for_all:
        return None
    first = asking.options[0]
    is_wide = "value" in first.changes and not any(each.is_key for each in asking.decisions)
    with suppress(LagwiseError):
        if "where" in first.changes or (
            is_wide and dataset(asking.source, first.choices).reading.keys
        ):
            return controls.buttons(
                controls.button("Or forecast them all", answer_all, look="soft")
            )
    return None


@region(FIRST, css="reveal")
def question(view: View) -> Any:
    if not (asking := view.screen.asking):
        return None
    error = asking.error
    offered = asking.options
    message = getattr(error, "problem", str(error))
    if len(offered) > SIDE_BY_SIDE:
        message = f"{message} Pick one:"
        offered = ()
    options = (
        controls.button(
            [html.Strong(option_label(x)), html.Span(x.example)], answer, x.choices, look="option"
        )
        for x in offered
    )
    unsettled = [x for x in asking.decisions if is_primary(x) and x.is_open and not offered]
    settled = [x for x in asking.decisions if x not in unsettled]
    choices = getattr(error, "choices", ReadChoices())
    return div(
        "asking",
        card(
            f"How should {asking.source.name} be read?",
            alert(message, "neutral" if asking.options else "bad", refusal=True),
            div("options", *options),
            div("menus", *menus(unsettled, choices, answer)),
            _all_of_them(asking),
            _preview(getattr(error, "preview", Preview())),
            div("menus", *menus(settled, choices, answer)),
            note("The analysis below stays as it is until this file can be read."),
            aside=controls.button("Cancel", show, "asking", None),
        ),
    )


@region(FIRST)
def columns(view: View) -> Any:
    reading = view.study.data.reading
    return (
        None
        if view.screen.asking
        else menus(filter(is_primary, reading.decisions), reading.choices, reread)
    )


@region(FIRST)
def what_was_read(view: View) -> Any:
    reading = view.study.data.reading
    name = view.study.data.source.name
    key = html.Span([badge("Time", "time"), badge("Value", "value")], className="buttons")
    details = [
        div("read", _preview(reading.preview), key if reading.preview.rows else None),
        div("menus", *menus(filterfalse(is_primary, reading.decisions), reading.choices, reread)),
    ]
    if not reading.notes:
        summary = f"{name} was read as it is, with nothing repaired or assumed"
        return div("card slim", fold(summary, *details, css="large", key="read"))
    return card(
        f"What was read from {name}",
        bullets(reading.notes),
        fold("See the file, and change how it is read", *details, key="read"),
    )
