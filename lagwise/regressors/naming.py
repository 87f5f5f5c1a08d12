"""Names for the columns of drivers and shocks: readable, unique, and no model's own."""

import re
from collections.abc import Iterable

from lagwise.core.frequency import Frequency
from lagwise.core.times import parse_key
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import stretch
from lagwise.regressors.calendar.holidays import FEASTS
from lagwise.regressors.components import CALENDAR, DAY, HOLIDAYS, SEASON, TRADING_DAYS, WEEK, YEAR
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.seasons.fourier import season_name
from lagwise.regressors.shared import SHARED
from lagwise.regressors.spec import Driver, Effects, Shock

_TAKEN = re.compile(
    r"s?(ar|ma)\d+|intercept|drift|(calendar|holiday|one-off|shift|season [\d.]+): .*",
    re.DOTALL,
)
EVENTS = "Events"
_HEADINGS = {
    "holiday": HOLIDAYS,
    "calendar": CALENDAR,
    TRADING_DAYS: CALENDAR,
    "one-off": EVENTS,
    "shift": "Level shifts",
}


def driver_names(effects: Effects) -> dict[str, Driver]:
    names = (
        f"{driver.column} (lag {driver.lag})" if driver.lag else driver.column
        for driver in effects.drivers
    )
    safe = (f"driver {name}" if _TAKEN.fullmatch(name) else name for name in names)
    return dict(zip(_numbered(safe), effects.drivers, strict=True))


def shock_groups(shocks: Iterable[Shock], frequency: Frequency) -> dict[str, list[Shock]]:
    """One-offs with the same label are one event. An ignored stretch has no column."""
    groups: dict[object, list[Shock]] = {}
    for shock in shocks:
        if shock.kind != "ignore":
            is_event = shock.kind == "one-off" and shock.label
            groups.setdefault(shock.label.casefold() if is_event else shock, []).append(shock)
    firsts = (group[0] for group in groups.values())
    names = (f"{each.kind}: {each.label or shock_time(each, frequency)}" for each in firsts)
    return dict(zip(_numbered(names), groups.values(), strict=True))


def shock_time(shock: Shock, frequency: Frequency) -> str:
    """Such as "1899" or "Mar 2020 to May 2020"."""
    times = map(parse_key, (shock.start, shock.end or shock.start))
    return stretch([round(x) if isinstance(x, float) else x for x in times], frequency.name)


def subject_of(column: str) -> str:
    """A driver's name, or an event's without its kind."""
    kind, _, label = column.partition(": ")
    return label if kind in ("one-off", "shift") and label else column


def component_of(name: str, series: TimeSeries) -> str:
    """The heading under which a part of the structural model, or a SARIMA's regressor, is shown."""
    if (name := name.removeprefix(DRIVER)) in series.drivers:
        return f"{name} (driver)"
    name = name.removeprefix(SHARED)
    if name in FEASTS:
        return HOLIDAYS
    kind, _, _ = name.partition(": ")
    if kind.startswith("season "):
        return season_component(float(kind.removeprefix("season ")), series.frequency)
    return _HEADINGS.get(kind, name)


def season_component(length: float, frequency: Frequency) -> str:
    name = season_name(length, frequency).capitalize()
    return name if name in (DAY, WEEK, YEAR) else SEASON


def _numbered(names: Iterable[str]) -> list[str]:
    unique: list[str] = []
    for name in names:
        candidate = name
        copy = 1
        while candidate in unique:
            copy += 1
            candidate = f"{name} ({copy})"
        unique.append(candidate)
    return unique
