"""Step 1's fold-outs for what else moves the series: drivers, calendar, further seasons."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import badge, fold, item, items, note
from components.frame.regions import Region, Regions, Turn, View
from components.tab import Tab
from lagwise.core.wording import counted
from lagwise.regressors import Driver, Season
from lagwise.regressors.calendar.columns import LABELS, calendar_options
from lagwise.regressors.calendar.holidays import countries, subdivisions
from lagwise.regressors.seasons.fourier import season_name
from lagwise.regressors.seasons.harmonics import choose_harmonics
from lagwise.workspace.entry.typed import decimal, whole
from lagwise.workspace.steps.inputs import promising, with_lag
from lagwise.workspace.steps.study import Study

regions = Regions("effects")


@action
def use_driver(tab: Tab, column: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.model.effects.drivers if each.column != column)
    tab.choose(model=tab.analysis.model.with_effects(drivers=others + (Driver(column),) * on))


@action
def lag_driver(tab: Tab, column: str, typed: str | int) -> None:
    """Also puts the column to use."""
    tab.choose(model=with_lag(tab.analysis.model, Driver(column, whole(typed) or 0)))


@regions.add(turn=Turn.FIRST)
def drivers(view: View) -> list[Any]:
    lags = {driver.column: driver.lag for driver in view.study.choices.effects.drivers}
    members = [
        item(
            controls.switch(column, column in lags, use_driver, column),
            controls.amount("Lag", lags[column], lag_driver, column, css="inline")
            if column in lags
            else None,
        )
        for column in view.study.data.reading.columns
    ]
    if not members:
        return []
    return [
        note(
            "Other columns that move this one. Step 3 fits their transfer functions, and in "
            "step 5 “Why?” takes their future values."
        ),
        items(members),
    ]


@regions.add(turn=Turn.SLOW)
def promising_drivers(view: View) -> Any:
    members = []
    for column, found in promising(view.study).items():
        when = f"{counted(found.lag, view.study.frequency.unit)} later" if found.lag else "at once"
        way = "with" if found.values[found.lag] > 0 else "against"
        words = [badge("Suggested", "good"), f" The series moves {way} {column} {when}."]
        members.append(item(words, controls.button("Add", lag_driver, column, found.lag)))
    return items(members)


@action
def set_calendar(tab: Tab, name: str, value: Any) -> None:
    calendar = replace(tab.analysis.model.effects.calendar, **{name: value})
    tab.choose(model=tab.analysis.model.with_effects(calendar=calendar))


@action
def set_country(tab: Tab, country: str | None) -> None:
    """An empty text finds the holidays from the series, and None uses none."""
    calendar = replace(
        tab.analysis.model.effects.calendar, country=country or None, subdivision=None
    )
    tab.choose(model=tab.analysis.model.with_effects(calendar=calendar), own_calendar=country != "")


@action
def set_region(tab: Tab, country: str, subdivision: str | None) -> None:
    calendar = replace(
        tab.analysis.model.effects.calendar, country=country, subdivision=subdivision
    )
    tab.choose(model=tab.analysis.model.with_effects(calendar=calendar), own_calendar=True)


def _holiday_menus(study: Study) -> list[Any]:
    place, choices = study.forecasts.place, study.choices
    is_own = choices.own_calendar or bool(choices.effects.calendar.country)
    found = f"Found: {place.name}" if place else "Found: none"
    names: dict[str | None, str] = {"": "Find them in the data" if is_own else found, None: "None"}
    names.update(countries().items())
    chosen = choices.effects.calendar.country if is_own else ""
    menus = [controls.select("Public holidays", names, chosen, set_country)]
    if place and subdivisions(place.country):
        regions: dict[str | None, str] = {None: "Whole country"}
        regions.update(subdivisions(place.country).items())
        menus.append(
            controls.select("Region", regions, place.subdivision, set_region, place.country)
        )
    return menus


def _is_fine(study: Study) -> bool:
    return calendar_options(study.frequency) == ("country",)


@regions.add()
def holidays(view: View) -> Any:
    """In plain sight where single holidays show; for months they stay in the fold-out."""
    return _holiday_menus(view.study) if not view.screen.asking and _is_fine(view.study) else None


@regions.add()
def calendar(view: View) -> list[Any]:
    study, options = view.study, calendar_options(view.study.frequency)
    if not options or study.data.series.index.dtype.kind != "M" or _is_fine(study):
        return []
    chosen = study.choices.effects.calendar
    switches = [
        controls.switch(LABELS[name].capitalize(), getattr(chosen, name), set_calendar, name)
        for name in options
        if name != "country"
    ]
    found = note(
        "Easter and trading days are allowed for where the data show them. "
        "A switch makes one a regressor of your SARIMA."
    )
    return [found, *switches, *_holiday_menus(study)[:1]]


def _set_seasons(tab: Tab, length: float, season: Season | None) -> None:
    others = [each for each in tab.analysis.model.effects.seasons if each.length != length]
    seasons = sorted([*others, season] if season else others, key=lambda each: each.length)
    tab.choose(model=tab.analysis.model.with_effects(seasons=tuple(seasons)))


@action
def add_season(tab: Tab, fields: dict[str, Any]) -> None:
    study, length = tab.study, Season(decimal(fields["length"]) or 0, 1).length
    series, regressors = study.stage.actual.loc[study.stage.series.index], study.stage.regressors
    _set_seasons(tab, length, choose_harmonics(series, study.own_preprocessing, regressors, length))


@action
def set_harmonics(tab: Tab, length: float, typed: str) -> None:
    _set_seasons(tab, length, Season(length, whole(typed) or 1))


@action
def remove_season(tab: Tab, length: float) -> None:
    _set_seasons(tab, length, None)


@regions.add(turn=Turn.FIRST)
def seasons(view: View) -> list[Any]:
    study, members = view.study, []
    for season in study.effects.seasons:
        name = season_name(season.length, study.frequency).capitalize()
        members.append(
            item(
                [name, html.Small(f"{season.length:g} steps")],
                controls.amount(
                    "Waves", season.harmonics, set_harmonics, season.length, css="inline"
                ),
                controls.tool(f"Remove {name}", "x-lg", remove_season, season.length),
            )
        )
    length = controls.box(name="length", required=True)
    return [
        note("A season that was not found, or one to draw as smooth waves. The data say how many."),
        items(members),
        controls.form(
            [controls.labelled("Length in steps", length)], "Add", add_season, css="line"
        ),
    ]


@regions.add(turn=Turn.SLOW)
def season_proposals(view: View) -> Any:
    study = view.study
    return items(
        [
            item(
                [badge("Suggested", "good"), " ", each.sentence],
                controls.button("Add", add_season, {"length": each.length}),
            )
            for each in study.stage.proposed_seasons
        ]
    )


def folds() -> list[html.Details]:
    def section(title: str, *parts: Region) -> html.Details:
        return fold(title, *(part.slot() for part in parts), css="section")

    return [
        section("Drivers", drivers, promising_drivers),
        section("Calendar", calendar),
        section("Further seasons", seasons, season_proposals),
    ]
