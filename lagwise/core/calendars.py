"""Regular calendars, and finding the one that a set of times lies on.

Times are microseconds since 1970. A slot is the number of a period on a calendar.
"""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lagwise.core.frequency import Frequency, frequency_named

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
_MONDAY = 4 * DAY  # 5 January 1970
_LAST_DAY = 31
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_MOST_STRAYS = 0.05
_FEWEST_NEIGHBOURS = 0.35  # the share of times that must be one step after another

_LENGTHS = {"-weekly": WEEK, "-daily": DAY, "-hourly": HOUR, "min": MINUTE, "s": SECOND}
_MONTH_COUNTS = {"-yearly": 12, "-monthly": 1}
_COMMON_NAMES = {
    "1-hourly": "hourly",
    "1-daily": "daily",
    "1-weekly": "weekly",
    "1-monthly": "monthly",
    "3-monthly": "quarterly",
    "6-monthly": "half-yearly",
    "1-yearly": "yearly",
}


@dataclass(frozen=True)
class Timeline:
    """An endless run of periods, numbered by slot."""

    kind: str  # "fixed", "months", "half-monthly" or "business-daily"
    step: int = 1  # microseconds or months
    origin: int = 0  # the start of slot 0, in the unit of `step`
    second_day: int = 16  # of half-months, whose first is the 1st; _LAST_DAY for the 15th and last
    shift: int = 0  # moves the date of a 4-4-5 period into the month that it mostly covers

    @classmethod
    def named(cls, name: str) -> "Timeline":
        """The calendar whose periods start at midnight, on Mondays or in January."""
        days = frequency_named(name).days
        if name in ("business-daily", "half-monthly"):
            return cls(name)
        if name.endswith(("monthly", "quarterly", "yearly")):
            return cls("months", round(days / 365.25 * 12))
        return cls("fixed", round(days * 86_400) * SECOND, _MONDAY)

    @classmethod
    def fiscal(cls, day: str) -> "Timeline":
        """Months of four or five weeks, dated on this weekday: their first day, or their last."""
        return cls("months", shift=15 * DAY if day in ("Sunday", "Monday") else -15 * DAY)

    @property
    def frequency(self) -> Frequency:
        if self.kind not in ("fixed", "months"):
            return frequency_named(self.kind)
        units = _MONTH_COUNTS if self.kind == "months" else _LENGTHS
        name = next(f"{self.step // n}{unit}" for unit, n in units.items() if self.step % n == 0)
        return frequency_named(_COMMON_NAMES.get(name, name))

    @property
    def within_day(self) -> bool:
        return self.kind == "fixed" and self.step < DAY

    def slots(self, times: Ints) -> Ints:
        """The period that holds each time; a weekend falls in the Monday after it."""
        if self.kind == "business-daily":
            weeks, weekday = np.divmod((times - _MONDAY) // DAY, 7)
            return 5 * weeks + np.minimum(weekday, 5)
        if self.kind == "half-monthly":
            split = 16 if self.second_day == _LAST_DAY else self.second_day
            return 2 * month_numbers(times) + (_days_of_month(times) >= split)
        steps = month_numbers(times + self.shift) if self.kind == "months" else times
        return (steps - self.origin) // self.step

    def starts(self, slots: Ints) -> Ints:
        if self.kind == "business-daily":
            return _MONDAY + slots // 5 * WEEK + slots % 5 * DAY
        if self.kind == "half-monthly" and self.second_day == _LAST_DAY:
            return _month_starts((slots + 1) // 2) + np.where(slots % 2, -DAY, 14 * DAY)
        if self.kind == "half-monthly":
            return _month_starts(slots // 2) + slots % 2 * (self.second_day - 1) * DAY
        starts = self.origin + slots * self.step
        return _month_starts(starts) if self.kind == "months" else starts

    def place(self, times: Ints, series: Ints | int = 0) -> tuple[Ints, Mask]:
        """Each time's slot, and whether it belongs there or is a stray off the calendar.

        Times compete for a slot only within their `series`.
        """
        if self.kind == "business-daily":
            return self.slots(times), weekdays(times) < 5
        if self.kind == "half-monthly":
            return self.slots(times), self.starts(self.slots(times)) == times // DAY * DAY
        if self.kind == "months":
            slots = self.slots(times)
            return slots, _closest_in_slot(
                slots + (series << 40), _days_from_usual_day(times + self.shift)
            )
        if self.step == DAY:
            return self.slots(times), np.ones(len(times), bool)
        moments = times if self.within_day else times // DAY * DAY
        slots = self.slots(moments + self.step // 2)
        distance = np.abs(moments - self.starts(slots))
        # A holiday moves a weekly figure by a day or two; a logger's clock drifts a little.
        tolerance = 2 * DAY if self.step % WEEK == 0 else self.step // 10
        return slots, (distance <= tolerance) & _closest_in_slot(slots + (series << 40), distance)

    def index(
        self, first: int, length: int, zone: datetime.tzinfo | None = None
    ) -> pd.DatetimeIndex:
        start = pd.Timestamp(np.datetime64(int(self.starts(np.array([first]))[0]), "us"))
        return pd.date_range(start, periods=length, freq=self._alias(start), tz=zone, unit="us")

    def _alias(self, start: pd.Timestamp) -> str:
        if self.kind == "business-daily":
            return "B"
        if self.kind == "half-monthly":
            return "SME" if self.second_day == _LAST_DAY else f"SMS-{self.second_day}"
        if self.kind == "months":
            return {3: "QS", 12: "YS"}.get(self.step, f"{self.step}MS")
        week = f"W-{start.day_name()[:3].upper()}"
        aliases = {week: WEEK, "D": DAY, "h": HOUR, "min": MINUTE, "s": SECOND}
        return next(f"{self.step // n}{unit}" for unit, n in aliases.items() if self.step % n == 0)


def find_calendar(times: Ints) -> Timeline | None:
    """The calendar that the times lie on despite gaps and a few strays; None if irregular."""
    times = sorted_unique(times)
    if len(times) < 2:
        return None
    return next((each for each in _candidates(times) if _fits(each, times)), None)


def fill_ratio(calendar: Timeline, times: Ints) -> float:
    """The share of periods that hold a time, without the ends, where a mistyped year lands."""
    slots = sorted_unique(calendar.slots(times))
    trim = len(slots) // 50 + 1 if len(slots) >= 16 else 0
    slots = slots[trim : len(slots) - trim]
    return len(slots) / int(slots[-1] - slots[0] + 1)


def sorted_unique(values: Ints) -> Ints:
    """As np.unique, whose hash table is many times slower on evenly spaced times."""
    ordered = np.sort(values)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def weekdays(times: Ints) -> Ints:
    """0 for Monday to 6 for Sunday."""
    return (times - _MONDAY) // DAY % 7


def day_name(times: Ints) -> str:
    """Of the weekday that most times fall on."""
    return DAY_NAMES[_commonest(weekdays(times))[0]]


def month_numbers(times: Ints) -> Ints:
    return times.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)


def starts_months(times: Ints) -> bool:
    return not np.any(_days_of_month(times) > 1)


def _month_starts(months: Ints) -> Ints:
    return months.astype("datetime64[M]").astype("datetime64[us]").astype(np.int64)


def _days_of_month(times: Ints) -> Ints:
    return (times - _month_starts(month_numbers(times))) // DAY + 1


def _candidates(times: Ints) -> Iterator[Timeline]:
    typical = float(np.median(np.diff(times)))
    if typical < 20 * HOUR:
        yield from _clock_calendars(times, typical)
        return
    days = sorted_unique(times // DAY)
    day_steps = _commonest(np.diff(days))
    in_whole_weeks = len(days) > 3 and np.mean(np.diff(days) % 7 == 0) > 0.9
    if typical >= 27 * DAY and not in_whole_weeks:
        yield from _month_calendars(times)
    if in_whole_weeks:
        yield from _fiscal_months(days)
    if 13 * DAY <= typical <= 17 * DAY and not in_whole_weeks and len(days) > 3:
        yield from (Timeline("half-monthly", second_day=day) for day in (15, 16, _LAST_DAY))
    for step in day_steps:
        if step == 1 and _skips_weekends(days):
            yield Timeline("business-daily")
        yield Timeline("fixed", step * DAY, _commonest(days % step)[0] * DAY)


def _clock_calendars(times: Ints, typical: float) -> Iterator[Timeline]:
    for resolution in (SECOND, MINUTE) if typical >= MINUTE else (SECOND,):
        rounded = (times + resolution // 2) // resolution * resolution
        for step in _commonest(np.diff(rounded)):
            is_round = step < MINUTE or step % (30 * SECOND) == 0
            if 0 < step < DAY and is_round:
                yield Timeline("fixed", step, _commonest(rounded % step)[0])


def _month_calendars(times: Ints) -> Iterator[Timeline]:
    months = sorted_unique(month_numbers(times))
    for step in (*_commonest(np.diff(months)), 12, 3, 1):
        phase = _commonest(months % step)[0]
        in_phase = np.mean(months % step == phase)
        if step in (3, 6, 12):
            if in_phase >= 0.8 and len(sorted_unique(months // step)) >= 0.97 * len(months):
                yield Timeline("months", step)
        elif in_phase == 1:
            yield Timeline("months", step, phase - phase % 12 if step % 12 == 0 else phase)


def _fiscal_months(days: Ints) -> Iterator[Timeline]:
    """Twelve periods a year of four or five weeks each, as in the 4-4-5 calendar of retailers."""
    weeks = np.diff(days) // 7
    weeks = weeks[weeks < 8]  # without gaps
    if len(weeks) >= len(days) / 2 and weeks.min() == 4 and 4.15 < weeks.mean() <= 4.5:
        for months in (Timeline("months"), Timeline.fiscal(day_name(days * DAY))):
            if (np.diff(months.slots(days * DAY)) == np.round(np.diff(days) / 30.44)).all():
                yield months


def _skips_weekends(days: Ints) -> bool:
    weekend_days_seen = np.count_nonzero(weekdays(days * DAY) >= 5)
    weekends_crossed = len(sorted_unique((days * DAY - _MONDAY) // WEEK)) - 1
    return weekends_crossed >= 1 and int(weekend_days_seen) <= 0.1 * weekends_crossed


def _fits(calendar: Timeline, times: Ints) -> bool:
    slots, belongs = calendar.place(times)
    steps = np.diff(sorted_unique(slots[belongs]))
    strays = len(times) - len(steps) - 1
    if not len(steps) or strays > max(_MOST_STRAYS * len(times), len(times) >= 8):
        return False
    neighbours = float(np.mean(steps == 1))
    if calendar.kind != "months":
        return neighbours >= _FEWEST_NEIGHBOURS
    drift = _days_from_usual_day(times + calendar.shift)
    if not drift.any():
        return calendar.step in (1, 3, 12) or neighbours >= 0.6
    return neighbours >= (_FEWEST_NEIGHBOURS if np.mean(drift <= 6) >= 0.7 else 0.9)


def _commonest(values: Ints) -> list[int]:
    """Up to three values, the most frequent first and the smallest among equals."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:3]].tolist()


def _days_from_usual_day(times: Ints) -> Ints:
    """How far each time is from the usual day of the month, which may be the last."""
    months = month_numbers(times)
    since_start = _days_of_month(times)
    until_end = (_month_starts(months + 1) - 1 - times) // DAY
    distances = (np.abs(days - _commonest(days)[0]) for days in (since_start, until_end))
    return min(distances, key=np.count_nonzero)


def _closest_in_slot(slots: Ints, distance: Ints) -> Mask:
    if not distance.any():
        return np.ones(len(slots), bool)
    return distance == pd.Series(distance).groupby(slots).transform("min").to_numpy()
