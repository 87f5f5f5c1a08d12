"""What the table's columns are: each role as it was guessed, and a click to change it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Action, action
from components.frame.cards import fold
from components.frame.regions import Regions, View
from components.inputs.loading import tell_of_switch
from components.tab import Tab
from components.table.tables import of_table
from lagwise.core.wording import listed
from lagwise.panel.hierarchy import CROSSED
from lagwise.regressors import Calendar, Driver
from lagwise.regressors.calendar.holidays import countries
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.roles import suggested_split
from lagwise.workspace.table import opening
from lagwise.workspace.table.study import TableStudy

MOST_CHIPS = 12
regions = Regions("table-columns")


@action
def set_table(tab: Tab, name: str, value: Any) -> None:
    tab.change_table(tab.analysis.choosing(**{name: value}))


@action
def switch_totals(tab: Tab, on: bool) -> None:
    set_table(tab, "totals", on and CROSSED)


@action
def set_role(tab: Tab, role: str, column: str | None) -> None:
    roles = replace(TableStudy(tab.analysis).roles, **{role: column})
    tab.change_table(tab.analysis.choosing(roles=roles))


@action
def set_split(tab: Tab, split: str) -> None:
    tab.change_table(opening.with_split(tab.analysis, split.strip()))


@action
def set_table_country(tab: Tab, country: str | None) -> None:
    """An empty one leaves it to each series, and None means no holidays."""
    usual = tab.analysis.usual.with_effects(calendar=Calendar(country or None))
    tab.change_table(tab.analysis.with_usual(replace(usual, own_calendar=country != "")))


@action
def toggle_table_driver(tab: Tab, column: str) -> None:
    effects = tab.analysis.usual.effects
    kept = tuple(each for each in effects.drivers if each.column != column)
    drivers = (*kept, Driver(column)) if kept == effects.drivers else kept
    tab.change_table(tab.analysis.with_usual(tab.analysis.usual.with_effects(drivers=drivers)))


@action
def toggle_table_key(tab: Tab, column: str) -> None:
    _open_as(tab, opening.with_key_toggled(tab.analysis, column))


@action
def read_table_by(tab: Tab, name: str, column: str) -> None:
    """`name` is "time" or "value"."""
    _open_as(tab, opening.with_column_read(tab.analysis, name, column))


def _open_as(tab: Tab, new: Analysis) -> None:
    """Each way to read the file is an analysis of its own, whose choices come back with it."""

    def way(analysis: Analysis) -> Any:
        data, reading = analysis.data, analysis.data.reading
        return {*data.keys}, reading.where, reading.value, reading.time, reading.frequency

    name, left = tab.name, tab.analysis
    tab.open(TableStudy(new).analysis, lambda other: way(other) == way(new))
    tell_of_switch(tab, name, left)


def _chips(label: str, names: Iterable[str], pressed: Sequence[str], act: Action) -> Any:
    def chip(name: str) -> Any:
        state = controls.aria(pressed=str(name in pressed).lower())
        return controls.button(name, act, name, look="chip", **state)

    chips = controls.buttons(*map(chip, dict.fromkeys([*islice(names, MOST_CHIPS), *pressed])))
    return html.Div([html.Span(label, className="caption"), chips], className="field")


def _summary(study: TableStudy) -> list[Any]:
    collection, data, roles = study.collection, study.analysis.data, study.roles
    what = "" if data.is_wide else f"{collection.panel.name}, "
    by = f" by {listed(collection.keys)}" if collection.keys else ""
    idle = [
        x for x in collection.drivers if x not in (*study.drivers, data.available, roles.budget)
    ]
    named = {
        "Drivers": listed(study.drivers),
        "Not used as drivers": listed(idle) if len(idle) < 4 else f"{len(idle)} columns",
        "Price": roles.price,
        "Availability": data.available,
        "Budget": roles.budget,
    }
    parts = [f"{what}{collection.frequency.name.replace('none', 'undated')}{by}"]
    parts += [f"{role}: {column}" for role, column in named.items() if column]
    return [html.Strong("Columns"), html.Span(" · ".join(parts))]


def _read_fields(view: View, study: TableStudy) -> list[Any]:
    found: list[Any] = []
    data = study.analysis.data
    for decision in view.study.data.reading.decisions:
        options = {name: str(name) for name in decision.alternatives if name}
        if decision.field == "time" or (decision.field == "value" and not data.is_wide):
            label = decision.field.capitalize()
            found.append(
                controls.select(label, options, decision.value, read_table_by, decision.field)
            )
    if data.is_wide and (split := data.split or suggested_split(study.collection)):
        found.append(
            controls.switch("Split the headers into keys", bool(data.split), switch_split, split)
        )
        if data.split:
            found.append(controls.entry("Names of the keys", split, set_split))
    elif len(possible := study.collection.panel.possible_keys) > 1 and not data.is_wide:
        found.append(_chips("A series for each", possible, data.keys, toggle_table_key))
    return found


@action
def switch_split(tab: Tab, split: str, on: bool) -> None:
    set_split(tab, split if on else "")


@regions.add()
@of_table
def roles(view: View, study: TableStudy) -> Any:
    data, usual, names = study.analysis.data, study.analysis.usual, study.collection.drivers
    options: dict[str | None, str] = {None: "None", **{name: name for name in names}}
    fields = _read_fields(view, study) if data.keys else []
    if names:
        fields.append(controls.select("Price", options, study.roles.price, set_role, "price"))
        fields.append(controls.select("Budget", options, study.roles.budget, set_role, "budget"))
    if not data.keys:  # step 1 has the rest
        return fold(_summary(study), *fields, css="roles", key="roles") if fields else None
    if names:
        fields.append(
            controls.select("Availability", options, data.available, set_table, "available")
        )
        others = (x for x in names if x not in (data.available, study.roles.budget))
        fields.append(_chips("Drivers", others, study.drivers, toggle_table_driver))
    if 0 < study.collection.frequency.days < 100:
        places: dict[str | None, str] = {"": "Automatic", None: "None"}
        places.update(countries().items())
        chosen = usual.effects.calendar.country if usual.own_calendar else ""
        fields.append(controls.select("Holidays", places, chosen, set_table_country))
    fields.append(controls.switch("Totals that add up", bool(study.batch.totals), switch_totals))
    return fold(_summary(study), *fields, css="roles", key="roles")
