"""Public holidays by country, from the `holidays` package."""

import re
import warnings
from collections import defaultdict
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

_QUALIFIER = re.compile(r"\s*\((observed|estimated|observed, estimated)\)")
_EVERY_WEEK = 40  # days a year: some countries list each Sunday as a holiday


class Holidays(NamedTuple):
    named: dict[str, np.ndarray]  # the dates of each, in order
    in_lieu: np.ndarray  # days off for a holiday that fell on a weekend


@cache
def countries() -> dict[str, str]:
    """Two-letter codes and English names, in the order of the names."""
    from babel import Locale
    from holidays.registry import COUNTRIES

    english = Locale("en").territories
    names = {code: english.get(code, name) for name, code, *_ in COUNTRIES.values()}
    return dict(sorted(names.items(), key=lambda entry: entry[1].replace("Å", "A")))


@lru_cache(maxsize=32)
def holidays_of(country: str, first_year: int, last_year: int) -> Holidays:
    import holidays

    years = range(max(first_year, 1), min(last_year, 9999) + 1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about years outside a lunar calendar's tables
        actual, with_lieu = (
            holidays.country_holidays(country, years=years, observed=observed, language="en_US")
            for observed in (False, True)
        )
    named: dict[str, list[date]] = defaultdict(list)
    for day in sorted(actual):
        for name in actual.get_list(day):
            named[_QUALIFIER.sub("", name)].append(day)
    return Holidays(
        {
            name: np.array(days, "datetime64[D]")
            for name, days in named.items()
            if len(days) < _EVERY_WEEK * len({day.year for day in days})
        },
        np.array(sorted(set(with_lieu) - set(actual)), "datetime64[D]"),
    )
