"""Marking events, shifts and periods to ignore, by hand or on the chart."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, figures
from components.frame.actions import action
from components.tab import Tab
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, key_at, locate, locate_end, overlaps
from lagwise.errors import SpecError
from lagwise.regressors import Shock
from lagwise.regressors.naming import shock_groups
from lagwise.sarima.transfer import SHAPES, shaped
from lagwise.workspace.data.dataset import Dataset
from lagwise.workspace.entry import typed
from lagwise.workspace.steps.study import Study

KINDS = {"one-off": "Event", "shift": "Level shift", "ignore": "Period to ignore"}
SHAPED = {"decay": "Temporary change", "gradual": "Gradual shift", "ramp": "Ramp"}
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


def _typed_shock(data: Dataset, kind: str, first: str, last: str, label: str) -> Shock:
    """`first` may be a whole span. Of a period such as a month, an event takes all."""
    days = data.frequency.days
    ahead = min(round(YEARS_AHEAD * 365.25 / days), MAX_HORIZON) if days else MAX_HORIZON
    index = extended(data.series.index, after=0 if kind == "ignore" else ahead)
    start, end = typed.span(first, index, data.date_order)
    end = typed.time(last, index, data.date_order, end=True) or end
    if not (start and end and overlaps(index, start) and overlaps(index, end)):
        raise SpecError(
            f"That time lies before the series, or over {YEARS_AHEAD} years after it. Check it."
        )
    at = locate(index, start)
    if kind == "shift" and at >= len(data.series):
        raise SpecError(
            "A level shift is measured from the values after it, and that one lies ahead. For a "
            "change that is still to come, override the forecast in step 5."
        )
    start, end = (
        key_at(index, at),
        key_at(index, locate_end(index, end) if last or start != end else at),
    )
    return Shock(kind, start, None if kind == "shift" or start == end else end, label.strip()[:80])


def _mark(tab: Tab, shocks: list[Shock], shape: str = "") -> None:
    """All at once. A name that is already in use keeps its spelling."""
    model = tab.analysis.model
    known = {each.label.casefold(): each.label for each in model.effects.shocks}
    named = [replace(x, label=known.get(x.label.casefold(), x.label)) for x in shocks]
    model = model.with_effects(shocks=tuple(dict.fromkeys((*model.effects.shocks, *named))))
    if shape:
        groups = shock_groups(model.effects.shocks, tab.study.frequency)
        name = next(name for name, group in groups.items() if named[0] in group)
        model = model.with_transfer(shaped(name, shape))
    tab.choose(model=model)
    figures.zoom(tab, "timeline", None)
    tab.screen.selection = None


@action
def add_shock(tab: Tab, fields: dict[str, str]) -> None:
    ends = (fields["start"], fields.get("end", ""))
    kind, shape = fields["kind"], ""
    if kind in SHAPED:
        kind, shape = "one-off" if SHAPES[kind][0] == "pulse" else "shift", kind
    _mark(tab, [_typed_shock(tab.study.data, kind, *ends, label=fields["label"])], shape)


@action
def accept_shock(tab: Tab, kind: str, start: str, end: str | None, label: str) -> None:
    _mark(tab, [Shock(kind, start, end, label)])


@action
def remove_shock(tab: Tab, *fields: Any) -> None:
    shocks = (each for each in tab.analysis.model.effects.shocks if each != Shock(*fields))
    model = tab.analysis.model.with_effects(shocks=tuple(shocks))
    tab.choose(model=model, transfers=Study(tab.study.data, model).transfers)


def shock_form(start: str = "", end: str = "", css: str = "") -> html.Form:
    fields = [
        controls.labelled("From", controls.box(start, name="start", required=True)),
        controls.labelled("To", controls.box(end, name="end")),
        controls.labelled("Mark as", controls.menu(KINDS | SHAPED, "one-off", "kind")),
        controls.labelled("Name", controls.box(name="label", placeholder="Such as: Sale")),
    ]
    return controls.form(fields, "Mark", add_shock, css=f"pairs {css}")


@action
def add_date(tab: Tab, label: str, fields: dict[str, str]) -> None:
    """Several are set apart by semicolons."""
    texts = filter(str.strip, fields["dates"].split(";"))
    _mark(tab, [_typed_shock(tab.study.data, "one-off", text, "", label) for text in texts])
