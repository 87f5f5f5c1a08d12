"""The dated rows of a table, cleaned before they are put on a calendar."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lagwise.core.calendars import (
    DAY,
    Floats,
    Ints,
    Mask,
    Timeline,
    find_calendar,
    sorted_unique,
    starts_months,
)
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import LimitError, ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.cells import Grain
from lagwise.io.dates.columns import Times
from lagwise.io.dates.sources import TimeSource
from lagwise.io.decisions import Stage, decided, question
from lagwise.io.tables.table import CellTable, Column
from lagwise.io.wording import listed, time_text


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows of a table, each with its time, its value and the number of its series."""

    table: CellTable
    reading: Times  # of all the table's rows
    rows: Ints
    times: Ints
    values: Floats  # NaN in rows that hold only other columns
    series: Ints
    names: Sequence[tuple[str, ...]] = ((),)  # each series' keys
    onto: Timeline | None = None  # of the history that they are added to; one period is then enough
    ledger: Ints | None = None  # the times of all events, where these are only some of them

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.values)

    @property
    def seen(self) -> "Observations":
        """The rows that have a value."""
        return self[self.observed]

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
        arrays = ("rows", "times", "values", "series")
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


def dated(found: Observations, time: TimeSource, choices: ReadChoices) -> Stage[Observations]:
    """The rows that have a time, without any that lie far from the rest."""
    found, ledger = found[(yield from _of_one_grain(found, time.column, choices))], found.ledger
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


def _of_one_grain(found: Observations, column: Column, choices: ReadChoices) -> Stage[Mask]:
    """Which rows have a time, and span the length of time that is wanted."""
    table = found.table
    rows = found.rows
    grains = found.reading.grains[found.rows]
    if len(lost := sorted_unique(rows[grains == Grain.NONE])):
        cited = table.cited(column, lost)
        yield f"Left out {counted(len(lost), 'row')} without a readable time: {cited}."
    if np.ptp(grains) and starts_months(found.times[grains == Grain.DAY]):
        grains[grains == Grain.DAY] = Grain.MONTH  # "2020-03" among dates such as "2020-04-01"
    counts = {Grain(g): n for g, n in enumerate(np.bincount(grains[found.observed])) if g and n}
    if len(counts) < 2:
        return np.isin(grains, list(counts))
    wanted = yield from _choose_grain(counts, choices)
    others = sorted_unique(rows[(grains != wanted) & (grains != Grain.NONE)])
    yield (
        f"Used the {wanted.frequency} rows and left out {counted(len(others), 'row')} "
        f"for other periods: {table.cited(column, others)}."
    )
    return grains == wanted


def _choose_grain(counts: dict[Grain, int], choices: ReadChoices) -> Stage[Grain]:
    blocks = {grain.frequency: grain for grain, count in counts.items() if count >= 3}
    if len(blocks) < 2:
        return max(counts, key=counts.__getitem__)
    if choices.frequency:
        return blocks.get(choices.frequency, min(blocks.values()))
    examples = {name: counted(counts[grain], "row") for name, grain in blocks.items()}
    yield (decision := decided("frequency", None, examples))
    *finer, coarsest = blocks
    problem = f"The time column stacks {', '.join(finer)} and {coarsest} rows."
    raise question(problem, decision.options(choices))


def are_events(times: Ints, series: Ints, native: Timeline | None) -> bool:
    """Whether rows are events, which a series has several or none of at a time, or readings."""
    if native is None:
        return True
    slots = pd.Series(native.slots(times)).groupby(series)
    distinct = slots.nunique().sum()
    return distinct < max(0.95 * len(times), 0.8 * (slots.max() - slots.min() + 1).sum())


def span(calendar: Timeline, moments: Ints) -> int:
    """The number of periods from the first moment to the last."""
    return int(np.ptp(calendar.slots(moments[[0, -1]]))) + 1


def in_order(found: Observations) -> Stage[Observations]:
    """The rows of each series, oldest first."""
    steps = np.where(np.diff(found.series), 0, np.diff(found.times))
    falls = np.r_[False, steps < 0]
    if not falls.any() and np.all(np.diff(found.series) >= 0):
        return found
    if falls.any() and not np.any(steps > 0):
        yield f"The {len(found.rows):,} rows run from newest to oldest and were reversed."
        found = found[np.arange(len(falls))[::-1]]
    elif falls.any():
        times = counted(falls.sum(), "time")
        yield f"Sorted the rows by time; they step back {times}: {found.cited(falls)}."
    return found[np.lexsort((found.times, found.series))]


def _far_from_the_rest(times: Ints, moments: Ints) -> Mask:
    """The few times at either end that a very long gap cuts off: usually mistyped years."""
    gaps = np.diff(moments)
    far = np.zeros(len(times), bool)
    if len(moments) < 6:
        return far
    breaks = np.flatnonzero(gaps > max(300 * DAY, 30 * np.quantile(gaps, 0.75))) + 1
    few = max(2, len(moments) // 100)
    for at in breaks[breaks <= few][-1:]:
        far |= times < moments[at]
    for at in breaks[breaks >= len(moments) - few][:1]:
        far |= times >= moments[at]
    return far
