"""Public holidays by country and region, and the feasts that move, from the `holidays` package."""

import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

import holidays
import numpy as np
from dateutil.easter import EASTER_ORTHODOX, easter
from holidays.registry import COUNTRIES

from lagwise.core.quiet import quietly
from lagwise.core.times import ONE_DAY
from lagwise.core.wording import listed
from lagwise.errors import SpecError

_QUALIFIER = re.compile(r"\s*\((estimated|substituted from [^)]*)\)")
_IN_LIEU = re.compile(r"\(observed|^Day off$")
_EVERY_WEEK = 40  # days a year: some countries list each Sunday as a holiday
_FEAST_SOURCES = {
    "Lunar New Year": ("SG", "Chinese New Year"),
    "Eid al-Fitr": ("SG", "Eid al-Fitr"),
    "Diwali": ("SG", "Diwali|Deepavali"),
}
FEASTS = ("Easter", "Orthodox Easter", *_FEAST_SOURCES)

Year = frozenset[tuple[date, str]]


class Place(NamedTuple):
    country: str
    subdivision: str | None = None

    @property
    def name(self) -> str:
        country = countries()[self.country]
        if self.subdivision is None:
            return country
        return f"{subdivisions(self.country)[self.subdivision]}, {country}"


class Holidays(NamedTuple):
    named: dict[str, np.ndarray]  # the dates of each, in order
    in_lieu: np.ndarray  # days off for a holiday that fell on a weekend
    weekend: tuple[int, ...]  # weekdays, from Monday as 0
    days_off: np.ndarray  # all of them, in order


@cache
def countries() -> dict[str, str]:
    """Two-letter codes and English names, in the order of the names."""
    from babel import Locale

    english = Locale("en").territories
    names = {code: english.get(code, name) for name, code, *_ in COUNTRIES.values()}
    return dict(sorted(names.items(), key=lambda entry: entry[1].replace("Å", "A")))


@cache
def subdivisions(country: str) -> dict[str, str]:
    """The codes and names of the regions that have holidays of their own."""
    calendar = _calendar(country)
    names = {code: name for name, code in reversed(calendar.subdivisions_aliases.items())}
    return {code: names.get(code, code) for code in calendar.subdivisions}


def place_of(country: Any, subdivision: Any = None) -> Place:
    """From codes as a user writes them, such as "es" and "MD", or "ES-MD"."""
    code, _, region = str(country).strip().upper().partition("-")
    code = {"UK": "GB", **{long: short for _, short, long, *_ in COUNTRIES.values()}}.get(
        code, code
    )
    if code not in countries():
        raise SpecError(
            f"There are no holidays for the country {country!r}. "
            "Use a two-letter code such as US or DE."
        )
    wanted = str(subdivision or region).strip().upper().removeprefix(f"{code}-")
    if not wanted:
        return Place(code)
    for known, name in subdivisions(code).items():
        if wanted in (known.upper(), name.upper()):
            return Place(code, known)
    remedy = f"Use {listed(subdivisions(code), 'or')}" if subdivisions(code) else "Leave it out"
    raise SpecError(f"{countries()[code]} has no region {subdivision or region!r}. {remedy}.")


@lru_cache(maxsize=4096)
def holidays_of(place: Place, first_year: int, last_year: int, regional: bool = True) -> Holidays:
    """With `regional`, a whole country has the holidays that most of its regions keep as well."""
    named: dict[str, list[date]] = defaultdict(list)
    for year in range(max(first_year, 1), min(last_year, 9999) + 1):
        whole = regional and place.subdivision is None
        for day, name in sorted(_of_most_regions(place, year) if whole else _year(place, year)):
            named["" if _IN_LIEU.search(name) else name].append(day)
    dates = {
        name: np.unique(np.array(days, "datetime64[D]"))
        for name, days in named.items()
        if len(days) < _EVERY_WEEK * len({day.year for day in days})
    }
    nothing = np.zeros(0, "datetime64[D]")
    days_off, in_lieu = (
        np.unique(np.concatenate([nothing, *dates.values()])),
        dates.pop("", nothing),
    )
    return Holidays(dates, in_lieu, tuple(sorted(_calendar(place.country).weekend)), days_off)


@lru_cache(maxsize=128)
def feast_dates(feast: str, first_year: int, last_year: int) -> np.ndarray:
    """The main day of one of FEASTS in each year."""
    if feast in _FEAST_SOURCES:
        country, pattern = _FEAST_SOURCES[feast]
        named = holidays_of(Place(country), first_year, last_year, False).named
        found = [days for name, days in named.items() if re.match(pattern, name)]
        days = np.unique(np.concatenate([np.zeros(0, "datetime64[D]"), *found]))
        return days[np.diff(days.astype(float), prepend=-np.inf) > 30]
    method = {"method": EASTER_ORTHODOX} if feast == "Orthodox Easter" else {}
    years = range(max(first_year, 1583), min(last_year, 4099) + 1)
    return np.array([easter(year, **method) for year in years], "datetime64[D]")


def listed_feasts(place: Place, first_year: int, last_year: int) -> tuple[str, ...]:
    """Those with a holiday beside them. Easter is kept in many countries that give no day off."""
    years = max(first_year, last_year - 6), last_year
    near = holidays_of(place, *years).days_off[:, None] + np.arange(-2, 3) * ONE_DAY
    found = [
        name
        for name in FEASTS
        if np.isin(feast_dates(name, *years), near).sum() > 0.8 * (years[1] - years[0] + 1)
    ]
    if "Orthodox Easter" in found and "Easter" not in found:
        return tuple(found)
    return ("Easter", *(name for name in found if "Easter" not in name))


@cache
def _calendar(country: str) -> holidays.HolidayBase:
    return holidays.country_holidays(country)


@lru_cache(maxsize=8192)
def _of_most_regions(place: Place, year: int) -> Year:
    """Britain's Easter Monday, for one, is listed by region alone."""
    regions = [_year(Place(place.country, code), year) for code in subdivisions(place.country)]
    votes = Counter(day for region in regions for day in {day for day, _ in region})
    national = _year(place, year)
    common = {day for day, count in votes.items() if 2 * count > len(regions)}
    common -= {day for day, _ in national}
    names = Counter(entry for region in regions for entry in sorted(region) if entry[0] in common)
    return national | set(
        {day: (day, name) for (day, name), _ in names.most_common()[::-1]}.values()
    )


@lru_cache(maxsize=32768)
def _year(place: Place, year: int) -> Year:
    first = _calendar(place.country).start_year
    if year < first:
        return _projected(place, year, first)
    with quietly():  # about years outside a lunar calendar's tables
        found = holidays.country_holidays(*place, years=year, language="en_US")
    return frozenset(
        (day, _QUALIFIER.sub("", name)) for day in found for name in found.get_list(day)
    )


def _projected(place: Place, year: int, first: int) -> Year:
    """Before the package's first year: the holidays that then kept to a date or to Easter."""
    found: set[tuple[date, str]] = set()
    for day, name in _year(place, first):
        if (day.month, day.day) == (2, 29):
            continue
        after_easter: timedelta = day - easter(first)
        for later in range(first + 1, first + 4):
            if (day.replace(year=later), name) in _year(place, later):
                found.add((day.replace(year=year), name))
                break
            if (easter(later) + after_easter, name) in _year(place, later):
                found.add((easter(year) + after_easter, name))
                break
    return frozenset(found)
