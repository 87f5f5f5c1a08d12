"""The dated rows of a table, cleaned before they are put on a calendar."""

import datetime
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, Floats, Ints, Mask, Timeline, find_calendar, sorted_unique
from lagwise.core.frequency import frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.core.zones import fixed_zone, local_times, midnight_zone, zone_showing
from lagwise.errors import LimitError, ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.candidates import TimeSource
from lagwise.io.dates.cells import NO_OFFSET
from lagwise.io.dates.choice import dated_rows
from lagwise.io.dates.columns import Times
from lagwise.io.decisions import Stage, decided, question
from lagwise.io.tables.table import CellTable
from lagwise.io.wording import listed, time_text


class SteadyClock(NamedTuple):
    """Times of a zone, counted at one of its UTC offsets so that none is skipped or repeated."""

    zone: datetime.tzinfo
    offset: int

    def in_zone(self, index: pd.DatetimeIndex) -> pd.DatetimeIndex:
        start = index[0].tz_localize(fixed_zone(self.offset)).tz_convert(self.zone)
        return pd.date_range(start, periods=len(index), freq=index.freq, unit="us")


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows of a table, each with its time, its value and the number of its series."""

    table: CellTable
    rows: Ints
    times: Ints
    offsets: Ints
    values: Floats  # NaN in rows that hold only other columns
    series: Ints
    onto: Timeline | None = None  # of the history that they are added to; one period is then enough
    ledger: Ints | None = None  # the times of all events, where these are only some of them
    zone: datetime.tzinfo | None = None  # where the table names one

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.values)

    @property
    def row_numbers(self) -> Ints:
        return self.table.rows[self.rows] + 1

    @cached_property
    def moments(self) -> Ints:
        """The distinct times that have a value, in order."""
        return sorted_unique(self.times[self.observed])

    def __getitem__(self, which: Mask | Ints) -> "Observations":
        if which.dtype == bool and which.all():
            return self
        arrays = ("rows", "times", "offsets", "values", "series")
        return replace(self, **{name: getattr(self, name)[which] for name in arrays})

    def cited(self, which: Mask) -> str:
        """Rows with their times: "row 7 (2020-03-14), row 9 (2020-03-21)"."""
        pairs = zip(self.row_numbers[which], self.times[which], strict=True)
        return listed((f"row {row} ({time_text(time)})" for row, time in pairs), int(which.sum()))

    def require_enough(self) -> "Observations":
        if (count := len(self.moments)) < (1 if self.onto or self.ledger is not None else 2):
            raise ReadError(
                f"The chosen rows hold a number for {counted(count, 'date')}; a series needs at "
                "least two. Check the time column, the value column and any filter."
            )
        return self


def dated_observations(
    table: CellTable,
    time: TimeSource,
    times: Times,
    rows: Ints,
    values: Floats,
    choices: ReadChoices,
    series: Ints | None = None,
    onto: Timeline | None = None,
    ledger: Ints | None = None,
) -> Stage[Observations]:
    """The rows that have a time, without any that lie far from the rest."""
    series = np.zeros(len(rows), np.int64) if series is None else series
    dated = (times.local[rows], times.offsets[rows])
    zone = table.sheet.zones.get(time.parts[0].position)
    found = Observations(table, rows, *dated, values, series, onto, ledger, zone)
    found = found[(yield from dated_rows(table, time, times, rows, found.observed, choices))]
    moments = found.require_enough().moments
    far = _far_from_the_rest(found.times, moments if ledger is None else ledger)
    if ledger is not None:
        found = replace(found, ledger=ledger[~_far_from_the_rest(ledger, ledger)])
    if not (suspects := far & found.observed).any():
        return found
    yield (decision := decided("keep_far_dates", choices.keep_far_dates))
    if choices.keep_far_dates:
        return found
    cited = found.cited(suspects)
    if choices.keep_far_dates is False:
        yield f"Left out {counted(suspects.sum(), 'row')} dated far from the rest: {cited}."
        return found[~far]
    problem = f"The year may be mistyped in {cited}, far from all other dates."
    calendar = find_calendar(found[~far].moments)
    if calendar and span(calendar, found.moments) > MAX_POINTS:
        raise LimitError(
            f"{problem} It would stretch the calendar past the limit of {MAX_POINTS:,} points. "
            "Correct the date, or leave it out (keep_far_dates=False)."
        )
    raise question(problem, decision.options(choices))


def are_events(times: Ints, series: Ints, native: Timeline | None) -> bool:
    """Whether rows are events, which a series has several or none of at a time, or readings."""
    if native is None:
        return True
    slots = pd.Series(native.slots(times)).groupby(series)
    distinct = slots.nunique().sum()
    return bool(
        distinct < 0.95 * len(times) or distinct < 0.8 * (slots.max() - slots.min() + 1).sum()
    )


def span(calendar: Timeline, moments: Ints) -> int:
    """The number of periods from the first moment to the last."""
    return int(np.ptp(calendar.slots(moments[[0, -1]]))) + 1


def in_one_zone(
    found: Observations, frequency: str | None
) -> Stage[tuple[Observations, SteadyClock | None]]:
    """Days and longer periods follow the local clock. Shorter ones need a steady one."""
    has_offset = found.offsets != NO_OFFSET
    offsets = found.offsets[has_offset]
    if not offsets.any() and len(offsets) and (zone := midnight_zone(sorted_unique(found.times))):
        yield f"The times are midnights of {zone}, stored in UTC; they were given its dates."
        return replace(found, times=local_times(found.times, zone)), None
    steps = np.diff(found.moments) if len(found.moments) > 1 else DAY
    step = frequency_named(frequency).days * DAY if frequency else np.median(steps)
    if not len(offsets) or step > 0.8 * DAY or not (found.zone or np.ptp(offsets)):
        if offsets.any():
            yield "The times are local clock times; their UTC offset was dropped."
        return found, None
    latest = offsets[np.argmax(found.times[has_offset])]
    instants = found.times - np.where(has_offset, found.offsets, latest)
    if not (zone := found.zone):
        zone = zone_showing(instants[has_offset], found.times[has_offset]) or fixed_zone(latest)
        yield f"The UTC offset changes within the file, so the times are given in {zone}."
    return replace(found, times=instants + latest), SteadyClock(zone, int(latest))


def in_order(found: Observations) -> Stage[Observations]:
    """The rows of each series, oldest first."""
    steps = np.diff(found.times) * (np.diff(found.series) == 0)
    falls = np.r_[False, steps < 0]
    if not falls.any() and np.all(np.diff(found.series) >= 0):
        return found
    if falls.any() and not np.any(steps > 0):
        yield f"The {len(found.rows):,} rows run from newest to oldest and were reversed."
        found = found[np.arange(len(found.rows))[::-1]]
    elif falls.any():
        times = counted(falls.sum(), "time")
        yield f"Sorted the rows by time; they step back {times}: {found.cited(falls)}."
    return found[np.lexsort((found.times, found.series))]


def _far_from_the_rest(times: Ints, moments: Ints) -> Mask:
    """The few times at either end that a very long gap cuts off: usually mistyped years."""
    gaps, far = np.diff(moments), np.zeros(len(times), bool)
    if len(moments) < 6 or gaps.max() <= 300 * DAY:
        return far
    breaks = np.flatnonzero(gaps > max(300 * DAY, 30 * np.quantile(gaps, 0.75))) + 1
    few = max(2, len(moments) // 100)
    for at in breaks[breaks <= few][-1:]:
        far |= times < moments[at]
    for at in breaks[breaks >= len(moments) - few][:1]:
        far |= times >= moments[at]
    return far
