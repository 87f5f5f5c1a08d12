"""A series laid out as rows of the calendar, with a slot for each time of day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.memo import Memo, once
from lagwise.core.times import ONE_DAY, ONE_MONTH, local_days
from lagwise.core.timeseries import TimeSeries

MOST_SLOTS = 48  # finer data share the effects of their half-hour
FEWEST_DAYS = 14  # of data finer than daily, below which no weekday or holiday can be measured
_MONDAY, _SUNDAY = 0, 6
_GRIDS = Memo(8)


@dataclass(frozen=True, eq=False)
class Grid:
    """Covers the past and the steps ahead. Data finer than daily have a row a day."""

    row: np.ndarray  # of each point
    slot: np.ndarray
    slots: int
    past: int  # points
    starts: np.ndarray  # the first day of each row; empty unless rows are days or longer
    ends: np.ndarray  # the day after its last

    @property
    def is_dated(self) -> bool:
        return bool(len(self.starts))

    @once
    def rows(self) -> int:
        return int(self.row.max()) + 1

    @once
    def past_rows(self) -> int:
        return int(self.row[: self.past].max()) + 1

    @once
    def is_daily(self) -> bool:
        return self.is_dated and bool(self.ends[0] - self.starts[0] == ONE_DAY)

    def gather(self, values: np.ndarray) -> np.ndarray:
        """The mean of the first points' values in each (slot, row); NaN where there is none."""
        seen = np.flatnonzero(~np.isnan(values))
        rows = int(self.row[: len(values)].max()) + 1
        cells, size = self.slot[seen] * rows + self.row[seen], self.slots * rows
        with np.errstate(invalid="ignore"):
            means = np.bincount(cells, values[seen], size) / np.bincount(cells, minlength=size)
        return means.reshape(self.slots, rows)

    def within_rows(self, table: np.ndarray) -> np.ndarray:
        """How the slots' mean moves during each row, around its value for the whole row."""
        times = (np.arange(self.slots) - (self.slots - 1) / 2) / self.slots
        return np.outer(times, np.gradient(table.mean(axis=0))) if self.slots > 1 else 0 * table

    def scatter(self, table: np.ndarray) -> np.ndarray:
        """From (slot, row) back to the points."""
        return table[self.slot, self.row]


def grid_of(series: TimeSeries, steps: int = 0) -> Grid:
    """With that many steps ahead. Series at the same times get the same one, and its columns."""
    index, frequency = series.index, series.frequency
    times = index.asi8.tobytes() if isinstance(index, pd.DatetimeIndex) else len(index)
    key = index.dtype, times, frequency, steps
    return _GRIDS.get(key, lambda: _grid(series.index_with(steps), len(series), frequency))


def _grid(index: pd.Index, past: int, frequency: Frequency) -> Grid:
    points = np.arange(len(index))
    plain = Grid(points, np.zeros_like(points), 1, past, points[:0], points[:0])
    if not isinstance(index, pd.DatetimeIndex) or not frequency.days:
        return plain
    if frequency.days >= 1:
        return Grid(plain.row, plain.slot, 1, past, *row_spans(index, frequency))
    per_day = 1 / frequency.days
    if past < FEWEST_DAYS * per_day or abs(per_day - round(per_day)) > 1e-6:
        return plain
    days, slots = local_days(index), min(round(per_day), MOST_SLOTS)
    seconds = (index.tz_localize(None).to_numpy() - days) // np.timedelta64(1, "s")
    starts = np.arange(days[0], days.max() + ONE_DAY, ONE_DAY)
    row = (days - days[0]).astype(int)
    return Grid(row, seconds * slots // 86_400, slots, past, starts, starts + ONE_DAY)


def row_spans(index: pd.DatetimeIndex, frequency: Frequency) -> tuple[np.ndarray, np.ndarray]:
    """The first day that each point stands for, and the day after its last.

    A week stamped on a Monday or Sunday is taken to start then, and any other to end then.
    """
    days = local_days(index)
    if frequency.days < 2:
        return days, days + ONE_DAY
    months = frequency.days * 12 / 365.25
    if abs(months - round(months)) < 1e-6:
        first = days.astype("datetime64[M]")
        return first.astype(days.dtype), (first + round(months) * ONE_MONTH).astype(days.dtype)
    length = round(frequency.days)
    if length % 7 == 0 and index[0].weekday() not in (_MONDAY, _SUNDAY):
        days = days + (1 - length) * ONE_DAY
    return days, np.r_[days[1:], days[-1] + length * ONE_DAY]


def weekdays(days: np.ndarray) -> np.ndarray:
    """From Monday as 0."""
    return (days.astype(int) + 3) % 7


def years_of(days: np.ndarray) -> tuple[int, int]:
    """The first and last year that holidays are needed for."""
    first, last = days[[0, -1]].astype("datetime64[Y]").astype(int) + 1970
    return int(first) - 1, int(last) + 1


def days_within(dates: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many of the dates, which are in order, fall in each span."""
    return np.searchsorted(dates, ends) - np.searchsorted(dates, starts)
