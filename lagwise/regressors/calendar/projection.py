"""Holidays in years that the `holidays` package lacks, by the rule that each keeps in others."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from functools import partial
from statistics import fmean
from typing import Any

from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter
from dateutil.relativedelta import relativedelta, weekday

LUNAR_MONTH = 29.530588  # days
Year = frozenset[tuple[date, str]]
Rule = Callable[[date, int], list[date]]  # from one of a holiday's dates, those in another year


def projected(known: Mapping[int, Year], year: int) -> Year:
    """The holidays of `year` whose dates follow one rule in most of the `known` years."""
    dates: dict[str, list[date]] = defaultdict(list)
    for day, name in sorted(entry for entries in known.values() for entry in entries):
        dates[name].append(day)
    found: set[tuple[date, str]] = set()
    for name, days in dates.items():
        orthodox = partial(_by_easter, method=EASTER_ORTHODOX)
        lunisolar = partial(_lunisolar, days)
        rules: list[Rule] = [_same_date, _by_easter, _same_weekday, orthodox, _lunar, lunisolar]
        nearest = min((day.year for day in days), key=lambda each: abs(each - year))
        for anchor in (day for day in days if day.year == nearest):
            scores = {rule: _hits(rule, anchor, days, known) for rule in rules}
            best = max(scores, key=scores.__getitem__)
            if scores[best] > len(known) / 2:
                found.update((day, name) for day in best(anchor, year))
    return frozenset(found)


def _hits(rule: Rule, anchor: date, days: list[date], years: Iterable[int]) -> float:
    """The years that the rule gets right. A day off counts less, as the moon is only averaged."""
    misses = [min(abs(x - day).days for day in days) for y in years for x in rule(anchor, y)[:1]]
    return misses.count(0) + 0.75 * misses.count(1)


def _same_date(anchor: date, year: int) -> list[date]:
    return [anchor + relativedelta(year=year)]


def _by_easter(anchor: date, year: int, method: Any = EASTER_WESTERN) -> list[date]:
    return [easter(year, method) + (anchor - easter(anchor.year, method))]


def _same_weekday(anchor: date, year: int) -> list[date]:
    """Such as the third Monday, or the last."""
    is_last = (anchor + timedelta(7)).month != anchor.month
    first, nth = (31, -1) if is_last else (1, (anchor.day + 6) // 7)
    return [anchor + relativedelta(year=year, day=first, weekday=weekday(anchor.weekday(), nth))]


def _lunar(anchor: date, year: int) -> list[date]:
    """Every twelve moons, as in the Islamic calendar, and so at times twice in a year."""
    about = round((date(year, 7, 1) - anchor).days / (12 * LUNAR_MONTH))
    days = (anchor + timedelta(round(12 * LUNAR_MONTH * (about + n))) for n in (-1, 0, 1))
    return [day for day in days if day.year == year]


def _lunisolar(days: list[date], anchor: date, year: int) -> list[date]:
    """The same phase of the moon, nearest to the holiday's usual time of year."""
    usual = date(year, 1, 1) + timedelta(fmean(day.timetuple().tm_yday - 1 for day in days))
    return [anchor + timedelta(round(LUNAR_MONTH * round((usual - anchor).days / LUNAR_MONTH)))]
