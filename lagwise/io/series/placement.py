"""Putting rows on a regular calendar."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.calendars import (
    Floats,
    Ints,
    Timeline,
    day_name,
    fill_ratio,
    find_calendar,
    sorted_unique,
)
from lagwise.core.frequency import FREQUENCIES, UNDATED, Frequency, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.times import time_key
from lagwise.core.wording import counted
from lagwise.errors import LimitError, ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Stage, decided
from lagwise.io.series.duplicates import settle_duplicates
from lagwise.io.series.edges import Edge, Edges, rows_of
from lagwise.io.series.observations import Observations, SteadyClock, in_one_zone, in_order, span
from lagwise.io.series.resampling import choose_calendar, full_span, partial_ends
from lagwise.io.series.totals import incomplete_periods
from lagwise.io.tables.table import CellTable, Column
from lagwise.io.wording import listed, row_list, time_text
from lagwise.io.words import is_total


@dataclass(frozen=True, eq=False)
class Slotted:
    """Rows in order of series and time, each with its slot on the target calendar."""

    found: Observations
    slots: Ints
    native: Timeline | None  # the rows' own calendar; None where they are unevenly spaced
    target: Timeline
    clock: SteadyClock | None
    first: int
    last: int  # the last slot with a value
    end: int  # the last slot with a row: those after `last` hold future values of other columns
    edges: Edges | None = None  # where several rows make a period

    @property
    def length(self) -> int:
        return self.end - self.first + 1

    def index(self, first: int, length: int) -> pd.DatetimeIndex:
        index = self.target.index(first, length)
        return self.clock.in_zone(index) if self.clock else index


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
    edges: Edges | None = None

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


def place(found: Observations, keys: tuple[Column, ...], choices: ReadChoices) -> Stage[Placement]:
    """The placement of one series, which may combine those that `keys` tell apart."""
    slotted = yield from onto_calendar(found, choices)
    found, slots, native, target = slotted.found, slotted.slots, slotted.native, slotted.target
    first, last, end, seen = slotted.first, slotted.last, slotted.end, found[found.observed]
    how = yield from settle_duplicates(
        seen, slots[found.observed], target, target != native, choices
    )
    kept, empty = (slots >= first) & (slots <= end), np.nan
    if keys and native and found.ledger is None and how in ("sum", "mean"):
        gaps = yield from incomplete_periods(seen, keys, native, target, choices)
        if len(whole := slots[kept & found.observed & ~np.isin(slots, gaps)]) and len(gaps):
            end = end if whole[-1] == last else whole[-1]
            first, last = whole[[0, -1]].tolist()
            kept = (slots >= first) & (slots <= end) & ~np.isin(slots, gaps)
    elif found.ledger is not None or choices.absent == "zero":
        empty = 0.0
    elif how == "sum" and not choices.absent:
        empty = yield from _total_without_rows(seen, native, target)
    return Placement(
        rows=found.rows[kept],
        positions=slots[kept] - first,
        index=slotted.index(first, end - first + 1),
        length=last - first + 1,
        frequency=target.frequency,
        aggregate=how,
        empty=empty,
        edges=slotted.edges,
    )


def stated_frequency(choices: ReadChoices) -> Stage[Frequency]:
    """Without dates, only the user can say."""
    frequency = frequency_named(choices.frequency or UNDATED.name)
    yield decided("frequency", frequency.name, (*FREQUENCIES, frequency.name))
    return frequency


def place_in_file_order(
    table: CellTable, rows: Ints, values: Floats, choices: ReadChoices
) -> Stage[Placement]:
    frequency = yield from stated_frequency(choices)
    yield "There are no dates, so the values were taken in file order, evenly spaced."
    if any(is_total(column.at(rows[-1])) for column in table.columns):
        yield f"Left out the total in {row_list(table.rows[rows[-1:]] + 1)}."
        rows, values = rows[:-1], values[:-1]
    if len(observed := np.flatnonzero(~np.isnan(values))) < 2:
        raise ReadError(
            f"The chosen rows hold {counted(len(observed), 'number')}; a series needs at least "
            "two. Check the value column and the separator."
        )
    if (length := int(observed[-1] - observed[0]) + 1) > MAX_POINTS:
        raise LimitError(
            f"The series has {length:,} points; the limit is {MAX_POINTS:,}. Keep fewer rows."
        )
    rows = rows[observed[0] :][:MAX_POINTS]
    return Placement(rows, np.arange(len(rows)), pd.RangeIndex(len(rows)), length, frequency)


def onto_calendar(found: Observations, choices: ReadChoices) -> Stage[Slotted]:
    found, clock = yield from in_one_zone(found, choices.frequency)
    found = (yield from in_order(found)).require_enough()
    ledger = None if clock else found.ledger
    moments = found.moments if ledger is None else np.union1d(found.moments, ledger)
    native = _own_calendar(moments, found.onto, choices)
    if native and native.shift:
        yield decided("fiscal_day", day_name(moments), [day_name(moments)])
    if native and choices.aggregate == "sum" and not native.place(moments)[1].all():
        # A total must count every row, so a sale on a Saturday is no stray.
        native = Timeline.named("daily") if native.kind == "business-daily" else None
    target = yield from choose_calendar(moments, native, choices, found.onto)
    found, slots = yield from _into_slots(found, native, target)
    moments, seen_slots = found.moments if ledger is None else moments, slots[found.observed]
    if (length := span(target, moments)) > MAX_POINTS:
        raise LimitError(
            f"A {target.frequency.name} calendar from {time_text(moments[0])} to "
            f"{time_text(moments[-1])} has {length:,} points; the limit is {MAX_POINTS:,}. "
            "Choose a coarser frequency, or keep fewer years in the file."
        )
    yield _calendar_note(found[found.observed], seen_slots, native, target)
    first, last = int(seen_slots.min()), int(seen_slots.max())
    if ledger is not None:  # A product that has not sold lately is at zero until the ledger ends.
        last = int(target.slots(moments)[-1])
    partial = None
    if target != native and (
        found.onto or len(sorted_unique(target.slots(moments))) < len(moments)
    ):
        keep, fewest = bool(choices.keep_partial), 1 if found.onto else 2
        partial = partial_ends(moments, native, target)
        start, last = yield from full_span(moments, target, partial, keep, fewest)
        first = min(max(first, start), last)
    end = min(max(int(slots.max()), last), first + MAX_POINTS - 1)
    end = last if last < seen_slots.max() else end
    slotted = Slotted(found, slots, native, target, clock, first, last, end)
    return replace(slotted, edges=_edges(slotted, moments, partial)) if partial else slotted


def _edges(slotted: Slotted, moments: Ints, partial: tuple[bool, bool]) -> Edges:
    def edge(at: int) -> Edge:
        slot = int(slotted.target.slots(moments[[at]])[0])
        rows = rows_of(slotted.found, slotted.slots == slot)
        return Edge(time_key(slotted.index(slot, 1)[0]), int(moments[at]), partial[at], rows)

    return Edges(edge(0), edge(-1), int(np.diff(moments).max(initial=0)))


def _own_calendar(moments: Ints, onto: Timeline | None, choices: ReadChoices) -> Timeline | None:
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
    name, unit, starts = target.frequency.name, target.frequency.unit, target.starts(slots)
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


def _total_without_rows(
    seen: Observations, native: Timeline | None, target: Timeline
) -> Stage[float]:
    """Zero where a period without rows had nothing happen, NaN where it had nothing recorded."""
    repeated = 1 - len(seen.moments) / len(seen.times)
    if native is None or repeated > 0.05:
        return 0.0
    is_sparse = fill_ratio(native, seen.moments) < 0.8
    if target == native:
        return 0.0 if repeated == 0 or is_sparse else np.nan
    if is_sparse and native.frequency.name in ("daily", "business-daily"):
        return 0.0
    present = sorted_unique(native.slots(seen.moments))
    missing = native.starts(present[:-1][np.diff(present) > 1] + 1)
    if len(periods := sorted_unique(target.starts(target.slots(missing)))):
        yield (
            f"Rows are missing within {counted(len(periods), target.frequency.unit)}, whose totals "
            f"may be too low: {listed(map(time_text, periods), len(periods))}."
        )
    return np.nan
