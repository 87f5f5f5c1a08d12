"""Which holiday calendar a daily series follows."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from lagwise.core.times import ONE_DAY
from lagwise.regressors.calendar.dates import YEAR_END, is_between
from lagwise.regressors.calendar.holidays import Place, countries, holidays_of, subdivisions
from lagwise.regressors.grid import weekdays, years_of

SCREENED_DAYS = 4 * 365
SHORTLIST = 4  # countries whose regions are tried
CLEAR = 5.0  # the t statistic of a calendar's days, beyond what the best of 250 reaches by chance
CLEAR_HOLIDAYS = 3  # that must each stand out, as one or two fit many countries
STANDS_OUT = 2.0  # robust deviations
LARGEST = 5.0  # one storm must not outvote the holidays


class Surprises(NamedTuple):
    """How far each day lies from the days and weeks around it, in robust deviations."""

    days: np.ndarray
    sizes: np.ndarray  # (signals, days): the day's level, and how much it is shaped like a weekend


def surprises(table: np.ndarray, days: np.ndarray) -> Surprises:
    """`table` is (slots, days) with NaN at gaps."""
    weekday = weekdays(days)
    profile = pd.DataFrame(table.T).groupby(weekday).median().reindex(range(7)).fillna(0).to_numpy()
    left = table - profile[weekday].T
    seen = ~np.isnan(table).all(axis=0)
    left = np.nan_to_num(left[:, seen])
    left -= ndimage.median_filter(left, (1, 15), mode="mirror")
    contrast = profile[6] - np.median(profile[:5], axis=0)
    signals = np.array([left.mean(axis=0), (contrast - contrast.mean()) @ left][: len(left)])
    # The weekly pattern changes, and many holidays keep to one weekday.
    for day in set(weekday[seen]):
        own = weekday[seen] == day
        signals[:, own] -= ndimage.median_filter(signals[:, own], (1, 13), mode="mirror")
    spread = np.quantile(np.abs(signals), 0.68, axis=1, keepdims=True)
    return Surprises(days[seen], np.clip(signals / np.maximum(spread, 1e-9), -LARGEST, LARGEST))


def with_closed_days(found: Surprises, closed: np.ndarray) -> Surprises:
    """A short closure, on a weekday that is usually open, is as deep a dip as any."""
    after = found.days.searchsorted(closed).clip(1, len(found.days) - 1)
    is_short = found.days[after] - found.days[after - 1] < 7 * ONE_DAY
    is_new = (found.days[after - 1] < closed) & (closed < found.days[after])
    shut, opened = (np.bincount(weekdays(days), minlength=7) for days in (closed, found.days))
    kept = is_short & is_new & (shut < opened)[weekdays(closed)]
    dips = -LARGEST * np.eye(len(found.sizes), 1)
    return Surprises(
        np.insert(found.days, after[kept], closed[kept]),
        np.insert(found.sizes, after[kept], dips.repeat(kept.sum(), axis=1), axis=1),
    )


def detect_place(found: Surprises) -> Place | None:
    """The country, and region, whose holidays stand out most; None without clear evidence."""
    recent = found.days > found.days[-1] - SCREENED_DAYS * ONE_DAY
    # The turn of the year is special nearly everywhere, so it tells no country from another.
    telling = recent & ~is_between(found.days, YEAR_END[0], YEAR_END[-1])
    days = found.days[telling]
    sizes = found.sizes[:, telling]
    if (np.abs(sizes) > STANDS_OUT + 1).any(axis=0).sum() < CLEAR_HOLIDAYS:
        return None
    sizes = (sizes - sizes.mean(axis=1, keepdims=True)) / np.maximum(sizes.std(axis=1), 1)[:, None]
    screen = _CalendarScorer(days, sizes)
    nations = sorted(map(Place, countries()), key=lambda place: -screen.score(place, False))
    if screen.score(nations[0], False) < CLEAR - 1:
        return None
    best = max((screen.best_region(place) for place in nations[:SHORTLIST]), key=screen.score)
    is_clear = screen.score(best) > CLEAR and screen.is_kept_widely(best)
    return best if is_clear else None


class _CalendarScorer:
    def __init__(self, days: np.ndarray, sizes: np.ndarray) -> None:
        self._days = days
        self._sizes = sizes
        self._working = cache(self._on_working_days)
        first, last = years_of(days)
        self._years = first + 1, last - 1

    def _on_working_days(self, weekend: tuple[int, ...]) -> np.ndarray:
        """The sizes and then a count, for every day from the one before the first."""
        table = np.zeros((len(self._sizes) + 1, np.ptp(self._days).astype(int) + 3))
        works = ~np.isin(weekdays(self._days), weekend)
        table[:, (self._days - self._days[0]).astype(int) + 1] = [*self._sizes * works, works]
        return table

    def _t(self, dates: np.ndarray, weekend: tuple[int, ...]) -> np.ndarray:
        places = (dates - self._days[0]).astype(int) + 1
        sums = self._working(weekend).take(places, axis=1, mode="clip").sum(axis=1)
        return sums[:-1] / math.sqrt(max(sums[-1], 1))

    def score(self, place: Place, regional: bool = True) -> float:
        """Territories copy their country's calendar, so a near tie goes to the larger of two."""
        holidays = holidays_of(place, *self._years, regional)
        size = 1 + 0.03 * math.log1p(len(subdivisions(place.country)))
        return float(np.abs(self._t(holidays.days_off, holidays.weekend)).max()) * size

    def best_region(self, nation: Place) -> Place:
        """A region must win on two holidays of its own, not on days beside the country's."""
        common = holidays_of(nation, *self._years)
        near = np.sort(common.days_off[:, None] + np.arange(-1, 2) * ONE_DAY, axis=None)
        sign = np.sign(self._t(common.days_off, common.weekend))

        def is_own(place: Place) -> bool:
            own = (
                days[near.take(near.searchsorted(days), mode="clip") != days]
                for days in holidays_of(place, *self._years).named.values()
            )
            return (
                sum((sign * self._t(days, common.weekend)).max() > STANDS_OUT for days in own) > 1
            )

        if not len(near):
            return nation
        regions = (Place(nation.country, code) for code in subdivisions(nation.country))
        better = [place for place in regions if self.score(place) > 1.03 * self.score(nation)]
        return next(filter(is_own, sorted(better, key=self.score, reverse=True)), nation)

    def is_kept_widely(self, place: Place) -> bool:
        """Whether several holidays stand out, and a good share of those that are seen."""
        holidays = holidays_of(place, *self._years)
        pooled = self._t(holidays.days_off, holidays.weekend)
        signal = int(np.abs(pooled).argmax())
        each = [self._t(dates, holidays.weekend)[signal] for dates in holidays.named.values()]
        clear = np.sum(np.sign(pooled[signal]) * np.array(each) > STANDS_OUT)
        return bool(clear >= max(CLEAR_HOLIDAYS, 0.4 * np.count_nonzero(each)))
