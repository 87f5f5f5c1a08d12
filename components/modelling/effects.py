"""Step 1's fold-outs for what else moves the series: drivers, calendar, shocks, further seasons."""

from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any

from dash import html

from components.frame import controls, figures
from components.frame.actions import action
from components.frame.cards import badge, card, fold, icon, item, items, note
from components.frame.regions import Region, Regions, Turn, View
from components.modelling.found import keep_outlier
from components.tab import Tab
from lagwise import regressors as effects
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, key_at, locate, locate_end, overlaps
from lagwise.errors import LagwiseError, SpecError
from lagwise.regressors import Driver, Season, Shock
from lagwise.regressors.calendar_terms import LABELS
from lagwise.regressors.holiday_dates import countries, subdivisions
from lagwise.regressors.naming import shock_groups
from lagwise.regressors.shock_terms import covered
from lagwise.workspace.entry.typed import decimal, time, whole
from lagwise.workspace.study import Study

KINDS = {"one-off": "Event", "shift": "Level shift", "ignore": "Period to ignore"}
YEARS_AHEAD = 10
regions = Regions("effects")


@action
def use_driver(tab: Tab, column: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.effects.drivers if each.column != column)
    tab.change(tab.analysis.with_effects(drivers=others + (Driver(column),) * on))


@action
def lag_driver(tab: Tab, column: str, typed: str | int) -> None:
    """Also puts the column to use."""
    drivers = {each.column: each for each in tab.analysis.effects.drivers}
    drivers[column] = Driver(column, whole(typed) or 0)
    tab.change(tab.analysis.with_effects(drivers=tuple(drivers.values())))


@regions.add(turn=Turn.FIRST)
def drivers(view: View) -> list[Any]:
    lags = {driver.column: driver.lag for driver in view.study.analysis.effects.drivers}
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
        return [note("The file has no other numeric column that could explain this one.")]
    return [
        note(
            "Other columns that move this one. In step 5, “Why?” suggests a lag and takes their "
            "future values."
        ),
        items(members),
    ]


@action
def set_calendar(tab: Tab, name: str, value: Any) -> None:
    calendar = replace(tab.analysis.effects.calendar, **{name: value})
    tab.change(tab.analysis.with_effects(calendar=calendar))


@action
def set_country(tab: Tab, country: str | None) -> None:
    """An empty text finds the holidays from the series, and None uses none."""
    calendar = replace(tab.analysis.effects.calendar, country=country or None, subdivision=None)
    tab.change(replace(tab.analysis.with_effects(calendar=calendar), own_calendar=country != ""))


@action
def set_region(tab: Tab, country: str, subdivision: str | None) -> None:
    calendar = replace(tab.analysis.effects.calendar, country=country, subdivision=subdivision)
    tab.change(replace(tab.analysis.with_effects(calendar=calendar), own_calendar=True))


def _holiday_menus(study: Study) -> list[Any]:
    place, analysis = study.forecasts.place, study.analysis
    is_own = analysis.own_calendar or bool(analysis.effects.calendar.country)
    found = f"Found: {place.name}" if place else "Found: none"
    names: dict[str | None, str] = {"": "Find them in the data" if is_own else found, None: "None"}
    names.update(countries().items())
    chosen = analysis.effects.calendar.country if is_own else ""
    menus = [controls.select("Public holidays", names, chosen, set_country)]
    if place and subdivisions(place.country):
        regions: dict[str | None, str] = {None: "Whole country"}
        regions.update(subdivisions(place.country).items())
        menus.append(
            controls.select("Region", regions, place.subdivision, set_region, place.country)
        )
    return menus


def _is_fine(study: Study) -> bool:
    return effects.calendar_options(study.frequency) == ("country",)


@regions.add()
def holidays(view: View) -> Any:
    """In plain sight where single holidays show; for months they stay in the fold-out."""
    return _holiday_menus(view.study) if not view.screen.asking and _is_fine(view.study) else None


@regions.add()
def calendar(view: View) -> list[Any]:
    study, options = view.study, effects.calendar_options(view.study.frequency)
    if not options or study.data.series.index.dtype.kind != "M":
        return [note("The calendar matters only for dated series that are quarterly or finer.")]
    if _is_fine(study):
        return [note("The public holidays are chosen above, under the columns.")]
    chosen = study.analysis.effects.calendar
    switches = [
        controls.switch(LABELS[name].capitalize(), getattr(chosen, name), set_calendar, name)
        for name in options
        if name != "country"
    ]
    return [*switches, *_holiday_menus(study)[:1]]


@regions.add(turn=Turn.SLOW)
def calendar_proposals(view: View) -> Any:
    study = view.study
    found = _unless_refused(lambda: study.training.proposed_calendar(study.own_preprocessing))
    members = []
    for each in found:
        is_on = getattr(study.effects.calendar, each.field) == each.value
        accept = controls.button("Add", set_calendar, each.field, each.value)
        members.append(
            item([badge("Suggested", "good"), " ", each.sentence], None if is_on else accept)
        )
    return items(members)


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
    shock = Shock(kind, start, end, label)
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


def _event(study: Study, dates: list[Shock]) -> html.Li:
    label, chips = dates[0].label, []
    for shock in sorted(dates, key=lambda each: each.start):
        when = effects.shock_time(shock, study.frequency)
        name = controls.aria(label=f"Remove {label}, {when}")
        chips.append(
            controls.button([when, icon("x")], remove_shock, *astuple(shock), look="chip", **name)
        )
    is_seen = any(covered(shock, study.data.series.index).any() for shock in dates)
    dates_box = controls.box(name="dates", required=True, placeholder="Another date")
    field = controls.labelled(f"Another date of {label}", dates_box, "bare grow")
    return item(
        [
            html.Strong(label, className="chosen"),
            html.Div(chips, className="dates"),
            None if is_seen else note("Add a past date too, or its effect cannot be measured."),
            controls.form([field], "Add", add_date, label, css="line"),
        ]
    )


@regions.add(turn=Turn.FIRST)
def shocks(view: View) -> list[Any]:
    study, marked = view.study, view.study.analysis.effects.shocks
    groups = shock_groups(marked, study.frequency).values()
    events = [group for group in groups if group[0].kind == "one-off" and group[0].label]
    members = [_event(study, dates) for dates in events]
    for shock in marked:
        if not any(shock in dates for dates in events):
            text = f"{KINDS[shock.kind]}, {effects.shock_time(shock, study.frequency)}"
            remove = controls.tool(f"Remove {text}", "x-lg", remove_shock, *astuple(shock))
            members.append(item(f"{text}{shock.label and ': '}{shock.label}", remove))
    hint = note(
        "Click a point on the chart or drag over a stretch, or type its dates. Name an event "
        "that recurs: its coming dates then get the effect of its past ones."
    )
    return [items(members), hint, shock_form()]


@regions.add(turn=Turn.SLOW)
def shock_proposals(view: View) -> Any:
    study = view.study
    members = [
        item(
            each.sentence,
            controls.button("Accept", accept_shock, *astuple(each.shock)),
            controls.button("Reject", keep_outlier, each.shock.start, True),
        )
        for each in _unless_refused(lambda: study.training.proposed_shocks(study.own_preprocessing))
        if each.shock.start not in study.analysis.rejected_shocks
        and not study.forecasts.explains(each.shock)
    ]
    hint = note("Accept one if you know that it was real and unusual. The data are never altered.")
    return card("Possible shocks", hint, items(members)) if members else None


def _set_seasons(tab: Tab, length: float, season: Season | None) -> None:
    others = [each for each in tab.study.effects.seasons if each.length != length]
    seasons = sorted([*others, season] if season else others, key=lambda each: each.length)
    tab.change(replace(tab.analysis.with_effects(seasons=tuple(seasons)), own_seasons=True))


@action
def add_season(tab: Tab, fields: dict[str, Any]) -> None:
    study, length = tab.study, Season(decimal(fields["length"]) or 0, 1).length
    split = study.split
    _set_seasons(
        tab,
        length,
        effects.choose_harmonics(split.training, study.own_preprocessing, split.regressors, length),
    )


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
        name = effects.season_name(season.length, study.frequency).capitalize()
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
        note("A second, long or fractional season, drawn as smooth waves. AICc picks how many."),
        items(members),
        controls.form(
            [controls.labelled("Length in steps", length)], "Add", add_season, css="line"
        ),
    ]


@regions.add(turn=Turn.SLOW)
def season_proposals(view: View) -> Any:
    study = view.study
    have = [season.length for season in study.effects.seasons]
    return items(
        [
            item(
                [badge("Suggested", "good"), " ", each.sentence],
                controls.button("Add", add_season, {"length": each.length}),
            )
            for each in study.training.proposed_seasons
            if not any(abs(each.length / length - 1) < 0.02 for length in have)
        ]
    )


def _unless_refused(propose: Callable[[], list[Any]]) -> list[Any]:
    """A series that cannot be modelled has no proposals, and the later steps say why."""
    try:
        return propose()
    except LagwiseError:
        return []


def folds() -> list[html.Details]:
    def section(title: str, *parts: Region) -> html.Details:
        return fold(title, *(part.slot() for part in parts), css="section")

    return [
        section("Drivers", drivers),
        section("Calendar", calendar, calendar_proposals),
        section("Events and shocks", shocks),
        section("Further seasons", seasons, season_proposals),
    ]
