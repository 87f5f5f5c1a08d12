"""Putting the rows of one series on a regular calendar."""

import datetime
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.calendars import (
    DAY,
    Calendar,
    Floats,
    Ints,
    fill_ratio,
    find_calendar,
    sorted_unique,
)
from lagwise.core.frequency import Frequency, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.dates.columns import NO_OFFSET
from lagwise.io.series.duplicates import settle_repeats
from lagwise.io.series.far_dates import require_allowed_length, settle_far_dates
from lagwise.io.series.observations import Observations
from lagwise.io.series.part_periods import full_span
from lagwise.io.series.resampling import choose_calendar
from lagwise.io.trail import Trail
from lagwise.io.wording import listed, time_text


@dataclass(frozen=True, eq=False)
class Placement:
    """Which row of the table goes to which position of the index, oldest first."""

    rows: Ints
    positions: Ints
    index: pd.Index  # runs on past the last observation while there are rows
    length: int  # up to the last observation
    frequency: Frequency
    aggregate: str = "mean"
    empty: float = np.nan  # the value of a period without rows

    def spread(self, values: Floats, aggregate: str, empty: float = np.nan) -> Floats:
        """One value per period, from one value for each of `rows`."""
        spread = np.full(len(self.index), np.nan)
        spread[: self.length] = empty
        if np.all(np.diff(self.positions) > 0):
            spread[self.positions] = values
            return spread
        groups = pd.Series(values).groupby(self.positions)
        combined = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)
        spread[combined.index] = combined
        return spread


def place(found: Observations, is_stacked: bool, trail: Trail) -> Placement:
    _require_two_times(found)
    found, zone = _settle_offsets(settle_far_dates(found, trail), trail)
    found = _in_order(found, trail)
    native = _own_calendar(found.times[found.observed], trail)
    target = choose_calendar(found.times[found.observed], native, trail)
    found, slots = _into_slots(found, native, target, trail)
    seen, seen_slots = found[found.observed], slots[found.observed]
    require_allowed_length(target, seen.times)
    _note_calendar(seen, seen_slots, native, target, trail)
    aggregate = settle_repeats(seen, seen_slots, target, target != native, trail)
    first, last = int(seen_slots.min()), int(seen_slots.max())
    if target != native and len(set(seen_slots)) < len(set(seen.times)):
        first, last = full_span(seen.times, native, target, trail)
    is_total = aggregate == "sum" and not is_stacked
    empty = _total_without_rows(seen.times, native, target, trail) if is_total else np.nan
    # Rows after the last observation hold the future values of other columns.
    end = last if last < seen_slots.max() else min(int(slots.max()), first + MAX_POINTS - 1)
    kept = (slots >= first) & (slots <= end)
    return Placement(
        rows=found.rows[kept],
        positions=slots[kept] - first,
        index=target.index(first, end - first + 1, zone),
        length=last - first + 1,
        frequency=target.frequency,
        aggregate=aggregate,
        empty=empty,
    )


def _require_two_times(found: Observations) -> None:
    count = len(sorted_unique(found.times[found.observed]))
    if count < 2:
        raise ReadError(
            f"The chosen rows hold a number for {counted(count, 'date')}; a series needs at least "
            "two. Check the time column, the value column and any filter."
        )


def _settle_offsets(
    found: Observations, trail: Trail
) -> tuple[Observations, datetime.tzinfo | None]:
    """Times within a day whose UTC offset changes are moved to the offset of the latest."""
    has_offset = found.offsets != NO_OFFSET
    wanted = trail.choices.frequency
    step = (
        frequency_named(wanted).days * DAY
        if wanted
        else np.median(np.diff(sorted_unique(found.times)))
    )
    if len(sorted_unique(found.offsets[has_offset])) < 2 or step > 0.8 * DAY:
        if np.any(found.offsets[has_offset]):
            trail.note("The times are local clock times; their UTC offset was dropped.")
        return found, None
    latest = found.offsets[has_offset][np.argmax(found.times[has_offset])]
    zone = datetime.timezone(datetime.timedelta(microseconds=int(latest)))
    trail.note(f"The UTC offset changes within the file, so all times are given in {zone}.")
    return found.shifted(latest - np.where(has_offset, found.offsets, latest)), zone


def _in_order(found: Observations, trail: Trail) -> Observations:
    steps = np.diff(found.times)
    falls = np.r_[False, steps < 0]
    if not falls.any():
        return found
    if not np.any(steps > 0):
        trail.note(f"The {len(found):,} rows run from newest to oldest and were reversed.")
        found = found[np.arange(len(found))[::-1]]
    else:
        trail.note(
            f"Sorted the rows by time; they step back {counted(falls.sum(), 'time')}: "
            f"{found.cited(falls)}."
        )
    return found[np.argsort(found.times, kind="stable")]


def _own_calendar(times: Ints, trail: Trail) -> Calendar | None:
    calendar = find_calendar(times)
    if calendar and trail.choices.aggregate == "sum" and not calendar.place(times)[1].all():
        # A total must count every row, so a sale on a Saturday is no stray.
        return Calendar.named("daily") if calendar.kind == "weekdays" else None
    return calendar


def _total_without_rows(
    times: Ints, native: Calendar | None, target: Calendar, trail: Trail
) -> float:
    if native is None or _are_transactions(times, native, target != native):
        return 0.0
    if target != native:
        _note_incomplete_totals(times, native, target, trail)
    return np.nan


def _are_transactions(times: Ints, native: Calendar, resampled: bool) -> bool:
    """Whether a period without rows had nothing happen, rather than nothing recorded."""
    repeated = 1 - len(sorted_unique(times)) / len(times)
    if repeated > 0.05:
        return True
    if resampled:
        return (
            native.frequency.name in ("daily", "business-daily") and fill_ratio(native, times) < 0.8
        )
    return repeated == 0 or fill_ratio(native, times) < 0.8


def _into_slots(
    found: Observations, native: Calendar | None, target: Calendar, trail: Trail
) -> tuple[Observations, Ints]:
    """The rows that are on the calendar, and their slots."""
    if target != native and target.kind != "weekdays":
        return found, target.slots(found.times)
    slots, belongs = target.place(found.times)
    if (strays := ~belongs & found.observed).any():
        trail.note(
            f"Left out {counted(strays.sum(), 'stray row')} off the {target.frequency.name} "
            f"calendar: {found.cited(strays)}."
        )
    _require_two_times(found[belongs])
    return found[belongs], slots[belongs]


def _note_calendar(
    seen: Observations, slots: Ints, native: Calendar | None, target: Calendar, trail: Trail
) -> None:
    name, starts = target.frequency.name, target.starts(slots)
    if target != native:
        source = native.frequency.name if native else "unevenly spaced"
        trail.note(
            f"The {source} rows were put on a {name} calendar, each {target.frequency.unit} dated "
            "by its start."
        )
    elif (moved := starts != seen.times).any():
        at = np.argmax(moved)
        trail.note(
            f"Dated {counted(moved.sum(), 'row')} by the {name} calendar: "
            f"{time_text(seen.times[at])} "
            f"in row {seen.row_numbers[at]} became {time_text(starts[at])}."
        )


def _note_incomplete_totals(times: Ints, native: Calendar, target: Calendar, trail: Trail) -> None:
    present = sorted_unique(native.slots(times))
    before_gap = present[:-1][np.diff(present) > 1]
    periods = sorted_unique(target.starts(target.slots(native.starts(before_gap + 1))))
    if len(periods):
        trail.note(
            f"Rows are missing within {counted(len(periods), target.frequency.unit)}, whose totals "
            "may be "
            f"too low: {listed(map(time_text, periods), len(periods))}."
        )
