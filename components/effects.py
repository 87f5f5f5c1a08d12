"""Step 1's fold-outs for what else moves the series: drivers, calendar, shocks, further seasons."""

from collections.abc import Callable
from dataclasses import astuple, replace
from typing import Any

from dash import html

from components import controls, figures
from components.actions import action
from components.cards import badge, card, fold, note
from components.regions import Region, Regions, Turn, View
from components.tab import Tab
from lagwise import regressors as effects
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, key_at, locate, locate_end, overlaps
from lagwise.errors import LagwiseError, SpecError
from lagwise.regressors import Driver, Season, Shock
from lagwise.regressors.calendar_terms import LABELS
from lagwise.regressors.holiday_dates import countries, subdivisions
from lagwise.workspace.study import Study
from lagwise.workspace.typed import decimal, time, whole

KINDS = {"one-off": "Event or one-off", "shift": "Level shift", "ignore": "Period to ignore"}
YEARS_AHEAD, OUTLIERS_SHOWN = 10, 5
regions = Regions("effects")


def _item(text: Any, *tools: Any) -> html.Li:
    return html.Li([html.Div(text), *tools])


def _items(members: list[html.Li]) -> Any:
    return html.Ul(members, className="items") if members else None


@action
def use_driver(tab: Tab, column: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.effects.drivers if each.column != column)
    tab.change(tab.analysis.with_effects(drivers=others + (Driver(column),) * on))


@action
def lag_driver(tab: Tab, column: str, typed: str) -> None:
    drivers = tuple(
        Driver(column, whole(typed) or 0) if each.column == column else each
        for each in tab.analysis.effects.drivers
    )
    tab.change(tab.analysis.with_effects(drivers=drivers))


@regions.add(turn=Turn.FIRST)
def drivers(view: View) -> list[Any]:
    lags = {driver.column: driver.lag for driver in view.study.analysis.effects.drivers}
    members = [
        _item(
            controls.switch(column, column in lags, use_driver, column),
            controls.amount("Lag", lags[column], lag_driver, column, min=0, css="inline")
            if column in lags
            else None,
        )
        for column in view.study.data.reading.columns
    ]
    if not members:
        return [note("The file has no other numeric column that could explain this one.")]
    return [
        note(
            "Other columns that move this one. Step 5 takes their future values, or forecasts them."
        ),
        _items(members),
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
            _item([badge("Suggested", "good"), " ", each.sentence], None if is_on else accept)
        )
    return _items(members)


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


@action
def reject_shock(tab: Tab, start: str) -> None:
    tab.choose(rejected_shocks=(*tab.analysis.rejected_shocks, start))


@action
def set_aside_again(tab: Tab, start: str) -> None:
    tab.choose(
        rejected_shocks=tuple(each for each in tab.analysis.rejected_shocks if each != start)
    )


@regions.add()
def set_aside(view: View) -> Any:
    members = []
    for each in reversed(view.study.forecasts.set_aside):
        is_last = each.outlier.kind == "unsettled"
        undo = (
            "It is real"
            if is_last
            else "Leave it in"
            if each.outlier.kind == "shift"
            else "Put back"
        )
        button = controls.button(undo, reject_shock, each.key)
        text = each.sentence + " Is it complete and real?" * is_last
        if each.is_kept:
            text, button = (
                f"{each.sentence} You put it back.",
                controls.button("Set aside", set_aside_again, each.key),
            )
        members.append(_item(text, button))
    if not members:
        return None
    hint = note("These are not repeated in the forecast. The data themselves are never altered.")
    older = members[OUTLIERS_SHOWN:]
    more = fold(f"{len(older)} earlier", _items(older), key="outliers") if older else None
    return card("Set aside", hint, _items(members[:OUTLIERS_SHOWN]), more)


def shock_form(start: str = "", end: str = "", css: str = "") -> html.Form:
    fields = [
        controls.labelled("From", controls.box(start, name="start", required=True)),
        controls.labelled("To", controls.box(end, name="end")),
        controls.labelled("Mark as", controls.menu(KINDS, "one-off", "kind")),
        controls.labelled("Name", controls.box(name="label", placeholder="Promotion")),
    ]
    return controls.form(fields, "Mark", add_shock, css=f"pairs {css}")


@regions.add(turn=Turn.FIRST)
def shocks(view: View) -> list[Any]:
    members = []
    for shock in view.study.analysis.effects.shocks:
        text = f"{KINDS[shock.kind]}, {effects.shock_time(shock, view.study.frequency)}"
        remove = controls.tool(f"Remove {text}", "x-lg", remove_shock, *astuple(shock))
        members.append(_item(f"{text}{shock.label and ': '}{shock.label}", remove))
    hint = note(
        "Click a point on the chart or drag over a stretch, or type its dates. Events with the "
        "same name share one effect, so a coming date gets the effect of the past ones."
    )
    return [_items(members), hint, shock_form()]


@regions.add(turn=Turn.SLOW)
def shock_proposals(view: View) -> Any:
    study = view.study
    members = [
        _item(
            each.sentence,
            controls.button("Accept", accept_shock, *astuple(each.shock)),
            controls.button("Reject", reject_shock, each.shock.start),
        )
        for each in _unless_refused(lambda: study.training.proposed_shocks(study.own_preprocessing))
        if each.shock.start not in study.analysis.rejected_shocks
    ]
    hint = note("Accept one if you know that it was real and unusual. The data are never altered.")
    return card("Possible shocks", hint, _items(members)) if members else None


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
            _item(
                [name, html.Small(f"{season.length:g} steps")],
                controls.amount(
                    "Waves", season.harmonics, set_harmonics, season.length, min=1, css="inline"
                ),
                controls.tool(f"Remove {name}", "x-lg", remove_season, season.length),
            )
        )
    length = controls.box(name="length", required=True)
    return [
        note("A second, long or fractional season, drawn as smooth waves. AICc picks how many."),
        _items(members),
        controls.form(
            [controls.labelled("Length in steps", length)], "Add", add_season, css="line"
        ),
    ]


@regions.add(turn=Turn.SLOW)
def season_proposals(view: View) -> Any:
    study = view.study
    have = [season.length for season in study.effects.seasons]
    return _items(
        [
            _item(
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
