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
from components.planning.tables import of_table
from components.tab import Tab
from lagwise.core.wording import listed
from lagwise.panel.hierarchy import CROSSED
from lagwise.regressors import Calendar, Driver
from lagwise.regressors.holiday_dates import countries
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.roles import suggested_split
from lagwise.workspace.planning.table import TableStudy

MOST_CHIPS = 12
regions = Regions("table-columns")


@action
def set_table(tab: Tab, name: str, value: Any) -> None:
    tab.change_table(focus.with_table(tab.analysis, **{name: value}))


@action
def switch_totals(tab: Tab, on: bool) -> None:
    set_table(tab, "totals", on and CROSSED)


@action
def set_role(tab: Tab, role: str, column: str | None) -> None:
    roles = replace(TableStudy(tab.analysis).roles, **{role: column})
    tab.change_table(replace(tab.analysis, roles=roles))


@action
def set_split(tab: Tab, split: str) -> None:
    tab.change_table(focus.with_split(tab.analysis, split.strip()))


@action
def set_table_country(tab: Tab, country: str | None) -> None:
    """An empty one leaves it to each series, and None means no holidays."""
    effects = replace(focus.table_of(tab.analysis).effects, calendar=Calendar(country or None))
    tab.change_table(focus.with_table(tab.analysis, effects=effects, own_calendar=country != ""))


@action
def toggle_table_driver(tab: Tab, column: str) -> None:
    effects = focus.table_of(tab.analysis).effects
    kept = tuple(each for each in effects.drivers if each.column != column)
    drivers = (*kept, Driver(column)) if kept == effects.drivers else kept
    tab.change_table(focus.with_table(tab.analysis, effects=replace(effects, drivers=drivers)))


@action
def toggle_table_key(tab: Tab, column: str) -> None:
    _open_as(tab, focus.with_key_toggled(tab.analysis, column))


@action
def read_table_by(tab: Tab, name: str, column: str) -> None:
    """`name` is "time" or "value"."""
    _open_as(tab, focus.with_column_read(tab.analysis, name, column))


def _open_as(tab: Tab, new: Analysis) -> None:
    """Each way to read the file is an analysis of its own, whose choices come back with it."""

    def way(analysis: Analysis) -> Any:
        table, reading = analysis.table, analysis.reading
        return table and (
            {*table.keys},
            table.where,
            reading.value,
            reading.time,
            reading.frequency,
        )

    TableStudy(new)
    tab.open(new, lambda other: way(other) == way(new))


def _chips(label: str, names: Iterable[str], pressed: Sequence[str], act: Action) -> Any:
    def chip(name: str) -> Any:
        state = controls.aria(pressed=str(name in pressed).lower())
        return controls.button(name, act, name, look="chip", **state)

    chips = controls.buttons(*map(chip, dict.fromkeys([*islice(names, MOST_CHIPS), *pressed])))
    return html.Div([html.Span(label, className="caption"), chips], className="field")


def _summary(study: TableStudy) -> list[Any]:
    collection, table, roles = study.collection, study.table, study.roles
    what = "" if table.is_wide else f"{collection.panel.name}, "
    by = f" by {listed(collection.keys)}" if collection.keys else ""
    named = {
        "Drivers": listed(study.drivers),
        "Price": roles.price,
        "Availability": table.available,
        "Budget": roles.budget,
    }
    parts = [f"{what}{collection.frequency.name.replace('none', 'undated')}{by}"]
    parts += [f"{role}: {column}" for role, column in named.items() if column]
    return [html.Strong("Columns"), html.Span(" · ".join(parts))]


def _read_fields(view: View, study: TableStudy) -> list[Any]:
    found: list[Any] = []
    table = study.table
    for decision in view.study.data.reading.decisions:
        options = {name: str(name) for name in decision.alternatives if name}
        if decision.field == "time" or (decision.field == "value" and not table.is_wide):
            label = decision.field.capitalize()
            found.append(
                controls.select(label, options, decision.value, read_table_by, decision.field)
            )
    if table.is_wide and (split := table.split or suggested_split(study.collection)):
        found.append(
            controls.switch("Split the headers into keys", bool(table.split), switch_split, split)
        )
        found += [controls.entry("Names of the keys", split, set_split)] * bool(table.split)
    elif len(possible := study.collection.panel.possible_keys) > 1 and not table.is_wide:
        found.append(_chips("A series for each", possible, table.keys, toggle_table_key))
    return found


@action
def switch_split(tab: Tab, split: str, on: bool) -> None:
    set_split(tab, split if on else "")


@regions.add()
@of_table
def roles(view: View, study: TableStudy) -> Any:
    table, names = study.table, study.collection.drivers
    options: dict[str | None, str] = {None: "None", **{name: name for name in names}}
    fields = _read_fields(view, study) if study.analysis.table else []
    if names:
        fields.append(controls.select("Price", options, study.roles.price, set_role, "price"))
        fields.append(controls.select("Budget", options, study.roles.budget, set_role, "budget"))
    if not study.analysis.table:  # step 1 has the rest
        return fold(_summary(study), *fields, css="roles", key="roles") if fields else None
    if names:
        fields.append(
            controls.select("Availability", options, table.available, set_table, "available")
        )
        others = (x for x in names if x not in (table.available, study.roles.budget))
        fields.append(_chips("Drivers", others, study.drivers, toggle_table_driver))
    if 0 < study.collection.frequency.days < 100:
        places: dict[str | None, str] = {"": "Automatic", None: "None"}
        places.update(countries().items())
        chosen = table.effects.calendar.country if table.own_calendar else ""
        fields.append(controls.select("Holidays", places, chosen, set_table_country))
    fields.append(controls.switch("Totals that add up", bool(study.batch.totals), switch_totals))
    return fold(_summary(study), *fields, css="roles", key="roles")
