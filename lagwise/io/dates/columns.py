"""A whole column as times: its readings under each date order, and the evidence between them."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lagwise.core.calendars import (
    DAY,
    HOUR,
    Ints,
    Mask,
    Timeline,
    fill_ratio,
    find_calendar,
    sorted_unique,
)
from lagwise.io.choices import ALL_ORDERS, YEARLESS_ORDERS
from lagwise.io.dates.cells import NO_OFFSET, Grain, meanings_by_order, split_clock
from lagwise.io.tables.table import Cells, Column
from lagwise.io.wording import time_text

_LAST_RESORTS = ("year-quarter", "year-week", *YEARLESS_ORDERS)
_YEARS_AHEAD = 10
_TIME = r"([01]?\d|2[0-4]):[0-5]\d(:\d\d([.,]\d+)?)?( ?[AP]M|Z|[-+]\d\d(:?\d\d)?)?"
_TIMESTAMP = rf"^[-./0-9]{{6,10}}([ T]{_TIME})?$"


@dataclass(frozen=True, eq=False)
class Times:
    """One reading of a time column. The arrays hold one entry per row of the table."""

    orders: tuple[str, ...]  # the date orders that give this reading
    local: Ints  # as the clock showed it
    offsets: Ints
    grains: Ints
    years_known: bool
    century: int | None = None  # of the first year, where it has only two digits

    @property
    def are_counted(self) -> bool:
        """Whether they are the numbers of periods, and no dates."""
        return not self.orders

    @cached_property
    def readable(self) -> Mask:
        return self.grains != Grain.NONE

    @cached_property
    def days(self) -> Ints:
        """The distinct days, in the order of the file."""
        return pd.unique(self.local[self.readable] // DAY * DAY)

    @property
    def count(self) -> int:
        return self.readable.sum()

    @cached_property
    def calendar(self) -> Timeline | None:
        return find_calendar(self.days)

    @cached_property
    def fill(self) -> float:
        return fill_ratio(self.calendar, self.days) if self.calendar else 0.0

    @property
    def moments(self) -> Ints:
        """Equal where rows are for the same period. An hour that a clock change repeats is two."""
        offsets = np.where(self.offsets == NO_OFFSET, 0, self.offsets)
        is_one_zone = np.ptp(offsets) <= HOUR
        return self.local + self.grains - (offsets if is_one_zone else 0)

    @cached_property
    def repeats(self) -> bool:
        """Whether many rows share their time with another."""
        moments = self.moments[self.readable]
        return len(sorted_unique(moments)) <= 0.9 * len(moments)

    def index(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.local.astype("datetime64[us]")).where(self.readable)

    def text(self, time: int) -> str:
        return time_text(time) if self.years_known else f"…{time_text(time)[4:]}"

    def example(self) -> str:
        return " · ".join(map(self.text, self.days[:3]))


def read_times(column: Column, century: int | None, starts: Sequence[int] = ()) -> list[Times]:
    """Each distinct reading under which some cell is a date.

    `starts` are the rows at which another series begins, and with it the count of unwritten years.
    """
    parts, codes, clocks = _split_clocks(column.texts)
    codes = codes[column.codes]
    clocks = clocks[column.codes]
    alike: dict[bytes, tuple[Ints, list[str]]] = {}
    for order, days in zip(ALL_ORDERS, meanings_by_order(parts), strict=True):
        if days[:, 3].any():
            alike.setdefault(days.tobytes(), (days, []))[1].append(order)
    readings = [
        _assemble(tuple(o), days, codes, clocks, century, starts) for days, o in alike.values()
    ]
    return [reading for reading in readings if reading.count]


def likeliest(readings: list[Times]) -> list[Times]:
    """The readings that the column's content and spacing cannot tell apart."""
    most = max((each.count for each in readings), default=0)
    readings = [each for each in readings if each.count >= 0.9 * most]
    if len(readings) <= 1:
        return readings
    if (fullest := max(each.fill for each in readings)) >= 0.4:
        readings = [each for each in readings if each.fill >= 0.85 * fullest]
    return tied_for_best(readings, _evidence)


def tied_for_best(readings: list[Times], score: Callable[[Times], Any]) -> list[Times]:
    best = max(map(score, readings), default=None)
    return [each for each in readings if score(each) == best]


def _evidence(reading: Times) -> tuple[int, ...]:
    """What speaks for a reading, the weightiest first."""
    days = reading.days
    calendar = reading.calendar
    is_in_order = len(set(np.sign(np.diff(days)))) <= 1
    # Readings around the clock are taken day after day, not on one day of each month.
    has_hours = len(pd.unique(reading.local[reading.readable])) > 2 * len(days)
    # Days that are taken for years give a yearly series dated, say, 20 January.
    grain = reading.grains[reading.readable][0]
    is_yearly = calendar and calendar.frequency.name == "yearly"
    is_usual_day = grain == Grain.DAY and time_text(days[0]).endswith(("-01-01", "-12-31"))
    return (
        reading.count,
        "year-span" in reading.orders,
        is_in_order,
        has_hours and DAY in np.diff(np.sort(days)),
        not is_yearly or grain == Grain.YEAR or is_usual_day,
        reading.orders[0] not in _LAST_RESORTS,
    )


def _split_clocks(texts: Cells) -> tuple[Cells, Ints, Ints]:
    """The distinct date parts, and for each text its part, and its time of day with offset."""
    # Plain timestamps are cut in two at once, so that each day and each time is parsed once.
    cells = pa.array(texts, pa.string())
    is_plain = pc.match_substring_regex(cells, _TIMESTAMP)
    days = pc.list_element(pc.split_pattern(pc.replace_substring(cells, "T", " "), " "), 0)
    rest = pc.if_else(is_plain, pc.utf8_ltrim(cells, "-./0123456789"), cells).dictionary_encode()
    dates, clocks = zip(*map(split_clock, rest.dictionary.to_pylist()), strict=True)
    parts = pc.if_else(is_plain, days, pa.array(dates).take(rest.indices)).dictionary_encode()
    times = np.array([clock or (0, NO_OFFSET) for clock in clocks], np.int64)[rest.indices]
    return np.array(parts.dictionary), np.array(parts.indices), times


def _assemble(
    orders: tuple[str, ...],
    fields: Ints,
    codes: Ints,
    clocks: Ints,
    century: int | None,
    starts: Sequence[int],
) -> Times:
    if not fields[:, -1].all():  # Without years, a date depends on the rows before it.
        fields = fields[codes]
        codes = np.arange(len(codes))
    year, month, day, grain, digits = fields.T.copy()
    is_yearless = digits == 0
    is_short = (digits == 1) | (digits == 2)
    years_known = 2 * is_yearless.sum() <= np.count_nonzero(grain)
    if years_known:
        grain[is_yearless] = Grain.NONE
    else:
        grain[~is_yearless] = Grain.NONE
        cuts = np.searchsorted(np.flatnonzero(is_yearless), starts)
        year[is_yearless] = _running_years(month[is_yearless], day[is_yearless], cuts)
    if np.all(np.abs(year[grain > 0] - 2540) < 60):  # the Buddhist era, as in Thailand
        year -= 543
    if is_short.any() and years_known:
        # Years 1, 2, 3 are counted, not dated.
        years_known = not (century is None and year[is_short].min() == 1 and 1 in digits)
        year[is_short] = _full_years(year[is_short], century)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    grain[dates.astype("datetime64[M]") != months] = Grain.NONE
    first_century = int(year[is_short].min()) // 100 * 100 if is_short.any() else None
    local = dates.astype(np.int64)[codes] * DAY + clocks[:, 0]
    return Times(orders, local, clocks[:, 1], grain[codes], bool(years_known), first_century)


def _full_years(short: Ints, century: int | None) -> Ints:
    """The years as one unbroken stretch, as late as it can be without lying in the future."""
    distinct = np.unique(short)
    first = int(distinct[np.argmax(np.diff(distinct, prepend=distinct[-1] - 100))])
    elapsed = (short - first) % 100
    if century is None:
        now = datetime.date.today().year
        latest_start = min(now + 1, now + _YEARS_AHEAD - int(elapsed.max()))
        century = (latest_start - first) // 100 * 100
    return century + first + elapsed


def _running_years(month: Ints, day: Ints, cuts: Ints) -> Ints:
    """Stand-in years for dates without one: a new year starts where the dates fall back."""
    dates = month * 32 + day
    onward = -1 if np.sign(np.diff(dates)).sum() < 0 else 1
    series = (each[::onward] for each in np.split(dates, cuts))
    elapsed = np.concatenate([np.cumsum(np.diff(x, prepend=0) < 0)[::onward] for x in series])
    leap_days = elapsed[(month == 2) & (day == 29)]
    return np.minimum(elapsed + (2004 - leap_days[0] % 4 if len(leap_days) else 2001), 9999)
