"""Putting rows on a regular calendar."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, Ints, Mask, Timeline, day_name, find_calendar
from lagwise.core.frequency import FREQUENCIES, UNDATED, Frequency, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.times import time_key
from lagwise.core.wording import counted
from lagwise.errors import LimitError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.sources import TimeSource
from lagwise.io.decisions import Stage, decided
from lagwise.io.series.clocks import in_one_zone
from lagwise.io.series.duplicates import settle_duplicates
from lagwise.io.series.edges import Edge, Edges, rows_of
from lagwise.io.series.observations import Observations, dated, in_order, span
from lagwise.io.series.resampling import choose_calendar, full_span, partial_ends
from lagwise.io.wording import time_text


@dataclass(frozen=True, eq=False)
class Slotted:
    """Rows in order of series and time, each with its period on the target calendar."""

    found: Observations
    native: Timeline | None  # the rows' own calendar; None where they are unevenly spaced
    target: Timeline
    first: int  # the slot of period 0
    periods: Ints  # outside the index for the rows of a part-filled period that is left out
    last: int  # the last period with a value; later ones hold future values of other columns
    index: pd.Index
    frequency: Frequency
    aggregate: str  # how the rows of one period are combined
    edges: Edges | None  # where several rows make a period

    @property
    def kept(self) -> Mask:
        return (self.periods >= 0) & (self.periods < len(self.index))


def onto_calendar(found: Observations, time: TimeSource, choices: ReadChoices) -> Stage[Slotted]:
    """The same steps for one series and for many. Periods without a year get numbers."""
    slotted = yield from _slotted(found, time, choices)
    if found.reading.are_counted:  # Each number has stood in for a day, whatever it counts.
        days = slotted.index.asi8 // DAY
        numbers = pd.RangeIndex(days[0], days[-1] + 1, slotted.target.step // DAY)
        return replace(slotted, index=numbers, frequency=(yield from stated_frequency(choices)))
    if found.reading.years_known:
        return slotted
    return replace(slotted, index=pd.RangeIndex(len(slotted.index)))


def _slotted(found: Observations, time: TimeSource, choices: ReadChoices) -> Stage[Slotted]:
    found = yield from dated(found, time, choices)
    zone = found.table.sheet.zones.get(time.parts[0].position)
    found, clock = yield from in_one_zone(found, zone, choices.frequency)
    found = (yield from in_order(found)).require_enough()
    ledger = None if clock else found.ledger
    moments = found.moments if ledger is None else np.union1d(found.moments, ledger)
    native = yield from _native_calendar(found, moments, choices)
    if native and found.reading.are_counted:
        target = native
    else:
        target = yield from choose_calendar(moments, native, choices, found.onto)
    found, slots = yield from _into_slots(found, native, target)
    moments = found.moments if ledger is None else moments
    seen_slots = slots[found.observed]
    if (length := span(target, moments)) > MAX_POINTS:
        raise LimitError(
            f"A {target.frequency.name} calendar from {time_text(moments[0])} to "
            f"{time_text(moments[-1])} has {length:,} points; the limit is {MAX_POINTS:,}. "
            "Choose a coarser frequency, or keep fewer years in the file."
        )
    yield _calendar_note(found.seen, seen_slots, native, target)

    def calendar(first: int, length: int) -> pd.DatetimeIndex:
        index = target.index(first, length)
        return clock.in_zone(index) if clock else index

    def edge(at: int, is_partial: bool) -> Edge:
        (slot,) = target.slots(moments[[at]])
        rows = rows_of(found, slots == slot)
        return Edge(time_key(calendar(slot, 1)[0]), int(moments[at]), is_partial, rows)

    first = seen_slots.min()
    last = seen_slots.max()
    edges = None
    if ledger is not None:  # A product that has not sold lately is at zero until the ledger ends.
        last = target.slots(moments)[-1]
    if target != native and (found.onto or not np.diff(target.slots(moments)).all()):
        partial = partial_ends(moments, native, target)
        start, last = yield from full_span(moments, target, partial, choices, found.onto)
        first = min(max(first, start), last)
        edges = Edges(
            edge(0, partial[0]), edge(-1, partial[1]), int(np.diff(moments).max(initial=0))
        )
    # Later rows hold the drivers' future values, unless a part-filled period comes between.
    end = last if last < seen_slots.max() else min(max(slots.max(), last), first + MAX_POINTS - 1)
    used = found.observed & (slots >= first) & (slots <= end)
    cells = (found.series * length + slots)[used]
    how = yield from settle_duplicates(found[used], cells, target, target != native, choices)
    return Slotted(
        found=found,
        native=native,
        target=target,
        first=first,
        periods=slots - first,
        last=last - first,
        index=calendar(first, end - first + 1),
        frequency=target.frequency,
        aggregate=how,
        edges=edges,
    )


def stated_frequency(choices: ReadChoices) -> Stage[Frequency]:
    """Without dates, only the user can say."""
    frequency = frequency_named(choices.frequency or UNDATED.name)
    yield decided("frequency", frequency.name, (*FREQUENCIES, frequency.name))
    return frequency


def _native_calendar(
    found: Observations, moments: Ints, choices: ReadChoices
) -> Stage[Timeline | None]:
    native = _evident_calendar(moments, found.onto, choices)
    if native and native.shift:
        yield decided("fiscal_day", day := day_name(moments), [day])
    if native and choices.aggregate == "sum" and not native.place(moments)[1].all():
        # A total must count every row, so a sale on a Saturday is no stray.
        native = Timeline.named("daily") if native.kind == "business-daily" else None
    if found.reading.are_counted and not (native and native.kind == "fixed"):
        # Plain numbers know no months or weekends.
        return Timeline("fixed", int(np.gcd.reduce(np.diff(moments))) or DAY, int(moments[0]))
    return native


def _evident_calendar(
    moments: Ints, onto: Timeline | None, choices: ReadChoices
) -> Timeline | None:
    """One or two times cannot show a calendar, so they take the history's if they lie on it."""
    if choices.fiscal_day and day_name(moments) == choices.fiscal_day:
        fiscal = Timeline.fiscal(choices.fiscal_day)
        if np.diff(fiscal.slots(moments)).all():
            return fiscal
    if onto and len(moments) < 3:
        slots, belongs = onto.place(moments)
        if choices.frequency:  # They may be the first few rows of a period that is to be totalled.
            belongs = onto.starts(slots) == moments
        if belongs.all() and np.diff(slots).all():
            return onto
    return find_calendar(moments)


def _into_slots(
    found: Observations, native: Timeline | None, target: Timeline
) -> Stage[tuple[Observations, Ints]]:
    """The rows that are on the calendar, and their slots."""
    if target != native and target.kind != "business-daily":
        return found, target.slots(found.times)
    slots, belongs = target.place(found.times, found.series)
    if (strays := ~belongs & found.observed).any():
        yield (
            f"Left out {counted(strays.sum(), 'stray row')} off the {target.frequency.name} "
            f"calendar: {found.cited(strays)}."
        )
    return found[belongs].require_enough(), slots[belongs]


def _calendar_note(
    seen: Observations, slots: Ints, native: Timeline | None, target: Timeline
) -> str:
    name = target.frequency.name
    unit = target.frequency.unit
    starts = target.starts(slots)
    if target != native:
        source = native.frequency.name if native else "unevenly spaced"
        return f"The {source} rows were put on a {name} calendar, each {unit} dated by its start."
    if target.shift:
        return (
            "The rows are fiscal months of four or five weeks. Each was dated by the month that it "
            f"mostly covers: {time_text(seen.times[0])} became {time_text(starts[0])}."
        )
    if not len(moved := np.flatnonzero(starts != seen.times)):
        return ""
    return (
        f"Dated {counted(len(moved), 'row')} by the {name} calendar: "
        f"{time_text(seen.times[moved[0]])} in row {seen.row_numbers[moved[0]]} became "
        f"{time_text(starts[moved[0]])}."
    )
