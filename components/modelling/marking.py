"""Marking events, shifts and periods to ignore, by hand or on the chart."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, figures
from components.frame.actions import Json, action
from components.tab import Tab
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, key_at, locate, locate_end, overlaps
from lagwise.errors import SpecError
from lagwise.regressors import Shock
from lagwise.regressors.naming import shock_groups
from lagwise.reporting.charts.thinning import Window
from lagwise.sarima.transfer import SHAPES, shaped
from lagwise.workspace.data.dataset import Dataset
from lagwise.workspace.entry import typed
from lagwise.workspace.steps.study import Study

KINDS = {"one-off": "Event", "shift": "Level shift", "ignore": "Period to ignore"}
SHAPED = {"decay": "Temporary change", "gradual": "Gradual shift", "ramp": "Ramp"}
YEARS_AHEAD = 10


@action
def select_stretch(tab: Tab, chart: str, window: Window | None) -> None:
    figures.zoom(tab, chart, window)
    tab.screen.selection = window and (_point_at(tab, window[0]), _point_at(tab, window[1]))


@action
def select_point(tab: Tab, x: Any) -> None:
    tab.screen.selection = (_point_at(tab, x),) * 2


def _point_at(tab: Tab, x: Any) -> str:
    index = tab.study.data.series.index
    return key_at(index, locate(index, x))


def _typed_shock(data: Dataset, kind: str, first: str, last: str, label: str) -> Shock:
    """`first` may be a whole span. Of a period such as a month, an event takes all."""
    days = data.frequency.days
    ahead = min(round(YEARS_AHEAD * 365.25 / days), MAX_HORIZON) if days else MAX_HORIZON
    index = extended(data.series.index, after=0 if kind == "ignore" else ahead)
    start, end = typed.span(first, index, data.date_order, last)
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
    until = at if kind == "shift" or (start == end and not last) else locate_end(index, end)
    end = None if until == at else key_at(index, until)
    return Shock(kind, key_at(index, at), end, label.strip()[:80])


@action
def mark(tab: Tab, shocks: list[Shock], shape: str = "") -> None:
    """All at once. A name that is already in use keeps its spelling."""
    model = tab.analysis.model
    known = {each.label.casefold(): each.label for each in model.effects.shocks}
    named = [replace(x, label=known.get(x.label.casefold(), x.label)) for x in shocks]
    model = model.choosing(shocks=tuple(dict.fromkeys((*model.effects.shocks, *named))))
    if shape:
        groups = shock_groups(model.effects.shocks, tab.study.frequency)
        name = next(name for name, group in groups.items() if named[0] in group)
        model = model.with_transfer(shaped(name, shape))
    tab.choose(model=model)
    select_stretch(tab, "timeline", None)


@action
def add_shock(tab: Tab, fields: Json) -> None:
    kind = fields["kind"]
    shape = ""
    if kind in SHAPED:
        kind, shape = "one-off" if SHAPES[kind][0] == "pulse" else "shift", kind
    mark(
        tab,
        [
            _typed_shock(
                tab.study.data, kind, fields["start"], fields.get("end", ""), fields["label"]
            )
        ],
        shape,
    )


@action
def remove_shock(tab: Tab, shock: Shock) -> None:
    model = tab.analysis.model
    model = model.choosing(shocks=tuple(each for each in model.effects.shocks if each != shock))
    tab.choose(model=model, transfers=Study(tab.study.data, model).transfers)


@action
def add_date(tab: Tab, label: str, fields: Json) -> None:
    """Several are set apart by semicolons."""
    texts = filter(str.strip, fields["dates"].split(";"))
    mark(tab, [_typed_shock(tab.study.data, "one-off", text, "", label) for text in texts])


def shock_form(start: str, end: str) -> html.Form:
    fields = [
        controls.box("From", start, name="start", required=True),
        controls.box("To", end, name="end"),
        controls.menu("Mark as", KINDS | SHAPED, "one-off", "kind"),
        controls.box("Name", name="label", placeholder="Such as: Sale"),
    ]
    return controls.form(fields, "Mark", add_shock, css="pairs wide")
