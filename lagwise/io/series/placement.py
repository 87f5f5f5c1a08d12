"""Which rows make each value of a series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.calendars import (
    Floats,
    Ints,
    Timeline,
    fill_ratio,
    sorted_unique,
)
from lagwise.core.frequency import Frequency
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import LimitError, ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Stage
from lagwise.io.series.edges import Edges
from lagwise.io.series.observations import Observations
from lagwise.io.series.slotting import Slotted, stated_frequency
from lagwise.io.series.totals import incomplete_periods
from lagwise.io.tables.table import CellTable, Column
from lagwise.io.wording import listed, row_list, time_text
from lagwise.io.words import is_total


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

    def combined(self, values: Floats, aggregate: str, empty: float = np.nan) -> Floats:
        """One value per period, from one value for each of `rows`."""
        periods = np.full(len(self.index), np.nan)
        periods[: self.length] = empty
        if np.all(np.diff(self.positions) > 0):
            periods[self.positions] = values
            return periods
        groups = pd.Series(values).groupby(self.positions)
        found = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)
        periods[found.index] = found
        return periods


def place(slotted: Slotted, keys: tuple[Column, ...], choices: ReadChoices) -> Stage[Placement]:
    """The placement of one series, which may combine those that `keys` tell apart."""
    found = slotted.found
    periods = slotted.periods
    how = slotted.aggregate
    kept = slotted.kept
    empty = np.nan
    first = 0
    last = slotted.last
    end = len(slotted.index) - 1
    if keys and slotted.native and found.ledger is None and how in ("sum", "mean"):
        gaps = yield from incomplete_periods(
            found.seen, keys, slotted.native, slotted.target, choices
        )
        is_whole = ~np.isin(periods, gaps - slotted.first)
        if len(gaps) and len(whole := periods[kept & is_whole & found.observed]):
            first, last, end = whole[0], whole[-1], end if whole[-1] == last else whole[-1]
            kept = is_whole & (periods >= first) & (periods <= end)
    elif found.ledger is not None or choices.absent == "zero":
        empty = 0.0
    elif how == "sum" and not choices.absent:
        empty = yield from _total_without_rows(found.seen, slotted.native, slotted.target)
    return Placement(
        rows=found.rows[kept],
        positions=periods[kept] - first,
        index=slotted.index[first : end + 1],
        length=last - first + 1,
        frequency=slotted.frequency,
        aggregate=how,
        empty=empty,
        edges=slotted.edges,
    )


def place_in_file_order(
    table: CellTable, rows: Ints, values: Floats, choices: ReadChoices
) -> Stage[Placement]:
    frequency = yield from stated_frequency(choices)
    yield "There are no dates, so the values were taken in file order and numbered from 0."
    if any(is_total(column.at(rows[-1])) for column in table.columns):
        yield f"Left out the total in {row_list(table.rows[rows[-1:]] + 1)}."
        rows = rows[:-1]
        values = values[:-1]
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
