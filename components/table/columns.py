"""What the table's columns are: each role as it was guessed, and a click to change it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Action, action
from components.frame.cards import fold
from components.frame.regions import View, region
from components.inputs.loading import tell_of_switch
from components.modelling.effects import country_menu
from components.tab import Tab
from components.table.tables import of_table, set_table
from lagwise.core.wording import listed
from lagwise.panel.hierarchy import CROSSED
from lagwise.regressors import Calendar
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.roles import suggested_split
from lagwise.workspace.table import opening
from lagwise.workspace.table.study import TableStudy

MOST_CHIPS = 12


@action
def switch_totals(tab: Tab, on: bool) -> None:
    tab.choose_for_table(totals=on and CROSSED)


@action
def set_role(tab: Tab, role: str, column: str | None) -> None:
    tab.choose_for_table(roles=replace(TableStudy(tab.analysis).roles, **{role: column}))


@action
def set_split(tab: Tab, split: str, on: bool = True) -> None:
    tab.change_table(opening.with_split(tab.analysis, split.strip() if on else ""))


@action
def set_table_country(tab: Tab, country: str | None) -> None:
    """An empty one leaves it to each series, and None means no holidays."""
    tab.change_table(
        tab.analysis.with_usual(calendar=Calendar(country or None), own_calendar=country != "")
    )


@action
def toggle_table_driver(tab: Tab, column: str) -> None:
    usual = tab.analysis.usual
    effects = usual.with_driver(column, column not in usual.driver_lags).effects
    tab.change_table(tab.analysis.with_usual(effects=effects))


@action
def toggle_table_key(tab: Tab, column: str) -> None:
    _open_as(tab, opening.with_key_toggled(tab.analysis, column))


@action
def read_table_by(tab: Tab, name: str, column: str | int) -> None:
    """`name` is "time" or "value"."""
    _open_as(tab, opening.with_column_read(tab.analysis, name, column))


def _open_as(tab: Tab, new: Analysis) -> None:
    """Each way to read the file is an analysis of its own, whose choices come back with it."""

    def way(analysis: Analysis) -> Any:
        data = analysis.data
        reading = analysis.data.reading
        return {*data.keys}, reading.where, reading.value, reading.time, reading.frequency

    name = tab.name
    left = tab.analysis
    tab.open(TableStudy(new).analysis, lambda other: way(other) == way(new))
    tell_of_switch(tab, name, left)


def _chips(label: str, names: Iterable[str], pressed: Sequence[str], act: Action) -> Any:
    shown = dict.fromkeys([*islice(names, MOST_CHIPS), *pressed])
    return controls.captioned(
        label, controls.buttons(*(controls.chip(x, x in pressed, act, x) for x in shown))
    )


def _summary(study: TableStudy) -> Any:
    collection = study.collection
    data = study.analysis.data
    idle = study.idle_columns
    what = "" if data.is_wide else f"{collection.panel.name}, "
    by = f" by {listed(collection.keys)}" if collection.keys else ""
    named = {
        "Drivers": listed(study.drivers),
        "Not used as drivers": listed(idle) if len(idle) < 4 else f"{len(idle)} columns",
        "Price": study.roles.price,
        "Availability": data.available,
        "Budget": study.roles.budget,
    }
    parts = [f"{what}{collection.frequency.name.replace('none', 'undated')}{by}"]
    parts += [f"{role}: {column}" for role, column in named.items() if column]
    return [html.Strong("Columns"), html.Span(" · ".join(parts))]


def _read_fields(view: View, study: TableStudy) -> Iterator[Any]:
    data = study.analysis.data
    for each in view.study.data.reading.decisions:
        if each.field == "time" or (each.field == "value" and not data.is_wide):
            options = {name: str(name) for name in each.alternatives if name}
            yield controls.select(
                each.field.capitalize(), options, each.value, read_table_by, each.field
            )
    if data.is_wide and (split := data.split or suggested_split(study.collection)):
        yield controls.switch("Split the headers into keys", bool(data.split), set_split, split)
        if data.split:
            yield controls.entry("Names of the keys", split, set_split)
    elif len(possible := study.collection.panel.possible_keys) > 1 and not data.is_wide:
        yield _chips("A series for each", possible, data.keys, toggle_table_key)


def _fields(view: View, study: TableStudy) -> Iterator[Any]:
    data = study.analysis.data
    names = study.collection.drivers
    options = {name: name or "None" for name in (None, *names)}
    if data.keys:
        yield from _read_fields(view, study)
    if names:
        yield controls.select("Price", options, study.roles.price, set_role, "price")
        yield controls.select("Budget", options, study.roles.budget, set_role, "budget")
    if not data.keys:  # step 1 has the rest
        return
    if names:
        yield controls.select("Availability", options, data.available, set_table, "available")
        others = (x for x in names if x not in (data.available, study.roles.budget))
        yield _chips("Drivers", others, study.drivers, toggle_table_driver)
    if 0 < study.collection.frequency.days < 100:
        yield country_menu("Holidays", "Automatic", study.analysis.usual, set_table_country)
    yield controls.switch("Totals that add up", bool(study.batch.totals), switch_totals)


@region(css="whole")
@of_table
def roles(view: View, study: TableStudy) -> Any:
    return fold(_summary(study), *_fields(view, study), css="roles", key="roles")
