"""Step 1's fold-outs for what else moves the series: drivers, calendar, further seasons."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Action, Json, action
from components.frame.cards import item, items, note, suggested
from components.frame.regions import FIRST, SLOW, View, region
from components.tab import Tab
from lagwise.core.wording import counted
from lagwise.regressors import Driver
from lagwise.regressors.calendar.columns import LABELS, calendar_options
from lagwise.regressors.calendar.holidays import countries, subdivisions
from lagwise.regressors.seasons.fourier import season_name
from lagwise.regressors.seasons.harmonics import choose_harmonics
from lagwise.regressors.spec import Season
from lagwise.workspace.choices import ModelChoices
from lagwise.workspace.entry.typed import decimal, whole
from lagwise.workspace.steps.inputs import promising, with_lag
from lagwise.workspace.steps.study import Study


@action
def use_driver(tab: Tab, column: str, on: bool) -> None:
    tab.choose(model=tab.analysis.model.with_driver(column, on))


@action
def lag_driver(tab: Tab, column: str, typed: str | int) -> None:
    """Also puts the column to use."""
    tab.choose(model=with_lag(tab.analysis.model, Driver(column, whole(typed) or 0)))


def driver_controls(label: str, column: str, choices: ModelChoices) -> Iterator[Any]:
    lag = choices.driver_lags.get(column)
    yield controls.switch(label, lag is not None, use_driver, column)
    if lag is not None:
        yield controls.amount("Lag", lag, lag_driver, column, css="inline")


@region(FIRST)
def drivers(view: View) -> Any:
    columns = view.study.data.reading.columns
    found = items(item(*driver_controls(x, x, view.study.choices)) for x in columns)
    about = (
        "Other columns that move this one. Step 3 fits their transfer functions, and in "
        "step 5 “Why?” takes their future values."
    )
    return found and [note(about), found]


@region(SLOW)
def promising_drivers(view: View) -> Any:
    members = []
    for column, found in promising(view.study).items():
        when = f"{counted(found.lag, view.study.frequency.unit)} later" if found.lag else "at once"
        way = "with" if found.values[found.lag] > 0 else "against"
        words = suggested(f"The series moves {way} {column} {when}.")
        members.append(item(words, controls.button("Add", lag_driver, column, found.lag)))
    return items(members)


@action
def set_calendar(tab: Tab, name: str, value: Any) -> None:
    tab.choose(calendar=replace(tab.analysis.model.effects.calendar, **{name: value}))


@action
def set_holidays(tab: Tab, country: str | None, subdivision: str | None = None) -> None:
    """An empty `country` finds the holidays from the series, and None uses none."""
    calendar = replace(
        tab.analysis.model.effects.calendar, country=country or None, subdivision=subdivision
    )
    tab.choose(calendar=calendar, own_calendar=country != "")


def country_menu(label: str, automatic: str, choices: ModelChoices, act: Action) -> Any:
    chosen = "" if choices.holidays is None else choices.effects.calendar.country
    return controls.select(label, {"": automatic, None: "None", **countries()}, chosen, act)


def _country(study: Study) -> Any:
    place = study.forecasts.place
    found = f"Found: {place.name if place else 'none'}"
    automatic = found if study.choices.holidays is None else "Find them in the data"
    return country_menu("Public holidays", automatic, study.choices, set_holidays)


@region()
def holidays(view: View) -> Any:
    """In plain sight where single holidays show; for months they stay in the fold-out."""
    if not view.screen.asking and calendar_options(view.study.frequency) == ("country",):
        yield _country(view.study)
        if (place := view.study.forecasts.place) and subdivisions(place.country):
            regions: controls.Options = {None: "Whole country", **subdivisions(place.country)}
            yield controls.select("Region", regions, place.subdivision, set_holidays, place.country)


@region()
def calendar(view: View) -> Any:
    study = view.study
    names = [name for name in calendar_options(study.frequency) if name != "country"]
    if names and study.data.series.index.dtype.kind == "M":
        yield note(
            "Easter and trading days are allowed for where the data show them. "
            "A switch makes one a regressor of your SARIMA."
        )
        for name in names:
            is_on = getattr(study.choices.effects.calendar, name)
            yield controls.switch(LABELS[name].capitalize(), is_on, set_calendar, name)
        yield _country(study)


@action
def set_season(tab: Tab, length: float, harmonics: str | int | None) -> None:
    """Without `harmonics` it is removed."""
    seasons = [each for each in tab.analysis.model.effects.seasons if each.length != length]
    if harmonics is not None:
        seasons.append(Season(length, whole(harmonics) or 1))
    tab.choose(seasons=tuple(sorted(seasons, key=lambda each: each.length)))


@action
def add_season(tab: Tab, fields: Json) -> None:
    stage = tab.study.stage
    length = Season(decimal(fields["length"]) or 0, 1).length
    series = stage.actual.loc[stage.series.index]
    found = choose_harmonics(series, tab.study.own_preprocessing, stage.regressors, length)
    set_season(tab, length, found.harmonics)


@region(FIRST)
def seasons(view: View) -> Any:
    def listed(season: Season) -> html.Li:
        name = season_name(season.length, view.study.frequency).capitalize()
        return item(
            [name, html.Small(f"{season.length:g} steps")],
            controls.amount("Waves", season.harmonics, set_season, season.length, css="inline"),
            controls.tool(f"Remove {name}", "x-lg", set_season, season.length, None),
        )

    length = controls.box("Length in steps", name="length", required=True)
    return [
        note("A season that was not found, or one to draw as smooth waves. The data say how many."),
        items(map(listed, view.study.choices.effects.seasons)),
        controls.form([length], "Add", add_season, css="line"),
    ]


@region(SLOW)
def season_proposals(view: View) -> Any:
    return items(
        item(suggested(each.sentence), controls.button("Add", add_season, {"length": each.length}))
        for each in view.study.stage.proposed_seasons
    )
