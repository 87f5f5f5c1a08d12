"""Public holidays by country and region, and the feasts that move, from the `holidays` package."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import holidays
import numpy as np
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter
from holidays.registry import COUNTRIES

from lagwise.core.times import ONE_DAY
from lagwise.core.wording import listed
from lagwise.errors import SpecError
from lagwise.regressors.calendar.projection import Year, projected

_QUALIFIER = re.compile(r"\s*\((estimated|substituted from [^)]*)\)")
_IN_LIEU = re.compile(r"\(observed|^Day off$")
_EVERY_WEEK = 40  # days a year: some countries list each Sunday as a holiday
_FEAST_SOURCES = {
    "Lunar New Year": ("SG", "Chinese New Year"),
    "Eid al-Fitr": ("SG", "Eid al-Fitr"),
    "Diwali": ("SG", "Diwali|Deepavali"),
}
FEASTS = ("Easter", "Orthodox Easter", *_FEAST_SOURCES)

_DAYS_OFF, _CUSTOMARY = ("public", "de_facto"), ("optional", "bank")  # the package's categories
_LUNAR_TABLES = {"IN": (2001, 2035), "NP": (2010, 2035)}  # which end before the calendars do
_YEARS_FOR_RULES = 8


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
    named: dict[str, np.ndarray]  # the dates of each, in order, the customary ones included
    in_lieu: np.ndarray  # days off for a holiday that fell on a weekend
    weekend: tuple[int, ...]  # weekdays, from Monday as 0
    days_off: np.ndarray  # all that the law or general use gives, in order
    worked: np.ndarray  # weekend days that are worked in exchange for a day off, as in China

    def is_working_weekday(self, days: np.ndarray) -> np.ndarray:
        """Whether each day would be worked, were it no holiday."""
        weekmask = [day not in self.weekend for day in range(7)]
        return np.is_busday(days, weekmask) | np.isin(days, self.worked)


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
    aliases = {long: short for _, short, long, *_ in COUNTRIES.values()} | {"UK": "GB"}
    code = aliases.get(code, code)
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
    years = range(max(first_year, 2), min(last_year, 9997) + 1)  # a rule may look a year out
    of_year = _of_most_regions if regional and place.subdivision is None else _year
    named = _by_name(entry for year in years for entry in of_year(place, year))
    days_off = _dates(chain(*named.values()))
    in_lieu = named.pop("", _dates(()))
    customary = _by_name(entry for year in years for entry in _customary(place, year))
    named = {name: days for name, days in customary.items() if name} | named
    first, last = _covered_years(place.country)
    worked = _dates(day for year in years if first <= year <= last for day in _worked(place, year))
    weekend = tuple(sorted(_calendar(place.country).weekend))
    return Holidays(named, in_lieu, weekend, days_off, worked)


def _by_name(entries: Iterable[tuple[date, str]]) -> dict[str, np.ndarray]:
    """Days in lieu have no name."""
    named: dict[str, list[date]] = defaultdict(list)
    for day, name in sorted(entries):
        named["" if _IN_LIEU.search(name) else name].append(day)
    return {
        name: _dates(days)
        for name, days in named.items()
        if len(days) < _EVERY_WEEK * len({day.year for day in days})
    }


def _dates(days: Iterable[Any]) -> np.ndarray:
    return np.unique(np.array(list(days), "datetime64[D]"))


@lru_cache(maxsize=128)
def feast_dates(feast: str, first_year: int, last_year: int) -> np.ndarray:
    """The main day of one of FEASTS in each year."""
    if feast in _FEAST_SOURCES:
        country, pattern = _FEAST_SOURCES[feast]
        named = holidays_of(Place(country), first_year, last_year, False).named
        found = [days for name, days in named.items() if re.match(pattern, name)]
        days = _dates(chain(*found))
        return days[np.diff(days.astype(float), prepend=-np.inf) > 30]
    method = EASTER_ORTHODOX if feast == "Orthodox Easter" else EASTER_WESTERN
    years = range(max(first_year, 1583), min(last_year, 4099) + 1)
    return np.array([easter(year, method) for year in years], "datetime64[D]")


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
    # The last entry for a day stays, and that has its commonest name.
    return national.union(dict(entry for entry, _ in names.most_common()[::-1]).items())


@lru_cache(maxsize=32768)
def _year(place: Place, year: int, categories: tuple[str, ...] = _DAYS_OFF) -> Year:
    first, last = _covered_years(place.country)
    if first <= year <= last:
        found = _listed(place, year, categories)
        return frozenset(
            (day, _QUALIFIER.sub("", name)) for day in found for name in found.get_list(day)
        )
    nearest = range(first, last + 1)[:: 1 if year < first else -1][:_YEARS_FOR_RULES]
    return projected({each: _year(place, each, categories) for each in nearest}, year)


@lru_cache(maxsize=8192)
def _worked(place: Place, year: int) -> frozenset[date]:
    listed_days = _listed(place, year, _DAYS_OFF).weekend_workdays
    return frozenset(day for day in listed_days if day.year == year)


@lru_cache(maxsize=16)
def _listed(place: Place, year: int, categories: tuple[str, ...]) -> holidays.HolidayBase:
    kept = set(categories) & set(_calendar(place.country).supported_categories)
    years = year if kept else None
    return holidays.country_holidays(*place, years=years, language="en_US", categories=kept or None)


@cache
def _covered_years(country: str) -> tuple[int, int]:
    """The first and last year for which the package has all of a country's holidays."""
    calendar = _calendar(country)
    return _LUNAR_TABLES.get(country, (calendar.start_year, calendar.end_year))


@lru_cache(maxsize=8192)
def _customary(place: Place, year: int) -> Year:
    """Days that many keep though the law does not ask it, such as Carnival in Brazil."""
    days_off = {day for day, _ in _year(place, year)}
    found = frozenset(entry for entry in _year(place, year, _CUSTOMARY) if entry[0] not in days_off)
    # A list that outnumbers the holidays is one from which each person picks a few.
    return found if len(found) <= len(days_off) else frozenset()
