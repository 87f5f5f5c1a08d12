"""Marking events, shifts and periods to ignore, by hand or on the chart."""

from typing import Any

from dash import html

from components.frame import controls, figures
from components.frame.actions import action
from components.tab import Tab
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, key_at, locate, locate_end, overlaps
from lagwise.errors import SpecError
from lagwise.regressors import Shock
from lagwise.workspace.entry.typed import time

KINDS = {"one-off": "Event", "shift": "Level shift", "ignore": "Period to ignore"}
YEARS_AHEAD = 10


@action
def start_marking(tab: Tab) -> None:
    tab.screen.selection = ("", "")


@action
def select_stretch(tab: Tab, chart: str, window: list[Any] | None) -> None:
    figures.zoom(tab, chart, window)
    index = tab.study.data.series.index
    ends = [key_at(index, locate(index, end)) for end in window or ()]
    tab.screen.selection = (ends[0], ends[1]) if ends else None


@action
def select_point(tab: Tab, x: Any) -> None:
    index = tab.study.data.series.index
    key = key_at(index, locate(index, x))
    tab.screen.selection = (key, key)


@action
def add_shock(tab: Tab, fields: dict[str, str]) -> None:
    data, kind = tab.study.data, fields["kind"]
    ahead = (
        min(round(YEARS_AHEAD * 365.25 / data.frequency.days), MAX_HORIZON)
        if data.frequency.days
        else MAX_HORIZON
    )
    index = extended(data.series.index, after=ahead * (kind != "ignore"))
    ends = (time(fields["start"], index), time(fields.get("end", ""), index, end=True))
    if not (ends[0] and all(overlaps(index, end) for end in ends if end)):
        raise SpecError(
            f"That time lies before the series, or over {YEARS_AHEAD} years after it. Check it."
        )
    first = locate(index, ends[0])
    start, end = (
        key_at(index, at) for at in (first, locate_end(index, ends[1]) if ends[1] else first)
    )
    is_point = kind == "shift" or start == end
    accept_shock(tab, kind, start, None if is_point else end, fields["label"].strip()[:80])


@action
def accept_shock(tab: Tab, kind: str, start: str, end: str | None, label: str) -> None:
    """A name that is already in use keeps its spelling."""
    known = {each.label.casefold(): each.label for each in tab.analysis.effects.shocks}
    shock = Shock(kind, start, end, known.get(label.casefold(), label))
    others = tuple(each for each in tab.analysis.effects.shocks if each != shock)
    tab.change(tab.analysis.with_effects(shocks=(*others, shock)))
    figures.zoom(tab, "timeline", None)
    tab.screen.selection = None


@action
def remove_shock(tab: Tab, *fields: Any) -> None:
    shocks = (each for each in tab.analysis.effects.shocks if each != Shock(*fields))
    tab.change(tab.analysis.with_effects(shocks=tuple(shocks)))


def shock_form(start: str = "", end: str = "", css: str = "") -> html.Form:
    fields = [
        controls.labelled("From", controls.box(start, name="start", required=True)),
        controls.labelled("To", controls.box(end, name="end")),
        controls.labelled("Mark as", controls.menu(KINDS, "one-off", "kind")),
        controls.labelled("Name", controls.box(name="label", placeholder="Such as: Sale")),
    ]
    return controls.form(fields, "Mark", add_shock, css=f"pairs {css}")


@action
def add_date(tab: Tab, label: str, fields: dict[str, str]) -> None:
    """Several are set apart by semicolons, and the ends of a stretch by "to"."""
    for text in filter(str.strip, fields["dates"].split(";")):
        start, _, end = text.partition(" to ")
        add_shock(tab, {"kind": "one-off", "start": start, "end": end, "label": label})
