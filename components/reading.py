"""How the file was read: the raw rows, the notes, each guess as a menu, and open questions."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dash import html

from components import controls
from components.actions import action
from components.cards import alert, badge, bullets, card, fold, note, scrolling
from components.loading import read
from components.regions import Regions, Turn, View
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.evaluation import intermittent_warning
from lagwise.io import Control, Preview, ReadChoices

SIDE_BY_SIDE = 12
regions = Regions("reading")


@action
def reread(tab: Tab, choices: str) -> None:
    """The other choices carry over for as long as it is the same series."""
    old, new = tab.analysis, ReadChoices.from_json(json.loads(choices))
    identity = ("sheet", "time", "value", "where", "frequency", "no_dates")
    if all(getattr(old.reading, name) == getattr(new, name) for name in identity):
        with suppress(LagwiseError):
            return tab.choose(reading=new)
    return read(tab, old.source, new)


@action
def answer(tab: Tab, choices: str) -> None:
    if asking := tab.screen.asking:
        read(tab, asking.source, ReadChoices.from_json(json.loads(choices)), asking.updating)


@action
def drop_question(tab: Tab) -> None:
    tab.screen.asking = None


def _packed(choices: ReadChoices) -> str:
    return json.dumps(choices.to_json())


def _menus(found: Iterable[Control], act: Any) -> list[Any]:
    return [
        controls.select(
            control.label,
            {_packed(option.choices): option.label for option in control.options},
            None
            if control.selected is None
            else _packed(control.options[control.selected].choices),
            act,
        )
        for control in found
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
            [html.Strong(option.label), html.Span(option.example)],
            answer,
            _packed(option.choices),
            look="option",
        )
        for option in (offered if len(offered) <= SIDE_BY_SIDE else ())
    ]
    found = getattr(error, "controls", ())
    is_open = {each.key: each.primary and each.selected is None for each in found}
    asked = [] if options else _menus((each for each in found if is_open[each.key]), answer)
    menus = _menus((each for each in found if not (asked and is_open[each.key])), answer)
    return html.Div(
        card(
            f"How should {asking.source.name} be read?",
            alert(message, "neutral" if offered else "bad", refusal=True),
            html.Div(options, className="options") if options else None,
            html.Div(asked, className="menus") if asked else None,
            _preview(getattr(error, "preview", Preview())),
            html.Div(menus, className="menus") if menus else None,
            note("The analysis below stays as it is until this file can be read."),
            aside=controls.button("Cancel", drop_question),
        ),
        className="asking",
    )


@regions.add(turn=Turn.FIRST)
def columns(view: View) -> list[Any]:
    found = () if view.screen.asking else view.study.data.reading.controls
    return _menus((each for each in found if each.primary), reread)


@regions.add(turn=Turn.FIRST)
def what_was_read(view: View) -> Any:
    study, reading = view.study, view.study.data.reading
    others = _menus((each for each in reading.controls if not each.primary), reread)
    warning = intermittent_warning(study.data.series)
    key = html.Span([badge("Time", "time"), badge("Value", "value")], className="buttons")
    notes = (
        bullets(reading.notes) if reading.notes else note("Nothing had to be repaired or assumed.")
    )
    return card(
        f"What was read from {study.analysis.source.name}",
        alert(warning, "warning") if warning else None,
        html.Div([_preview(reading.preview), html.Div(notes)], className="read"),
        fold("Change how it is read", html.Div(others, className="menus")),
        aside=key,
    )
