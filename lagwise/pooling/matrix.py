"""A table's series side by side on one calendar, a row for each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from lagwise.core.frequency import Frequency
from lagwise.core.memo import once
from lagwise.core.timeseries import TimeSeries
from lagwise.kernel.smoothing import running_mean

CHUNK_CELLS = 1_500_000  # that are worked on at a time, which bounds memory
FEWEST_FOR_TREES = 3_000  # values


@dataclass(frozen=True, eq=False)
class Matrix:
    values: np.ndarray  # (series, periods), NaN where unknown
    drivers: dict[str, np.ndarray]  # (series, periods and steps ahead), NaN for a series without
    codes: np.ndarray  # (series, keys): each key's text as a number from 0
    is_quantity: np.ndarray  # for each series
    calendar: pd.Index  # with the steps ahead
    frequency: Frequency
    period: int

    def __len__(self) -> int:
        return len(self.values)

    @property
    def periods(self) -> int:
        return self.values.shape[1]

    @property
    def horizon(self) -> int:
        return len(self.calendar) - self.periods

    def cut(self, periods: int) -> "Matrix":
        """As it was known after that many periods, the drivers ahead included."""
        end = periods + self.horizon
        drivers = {name: each[:, :end] for name, each in self.drivers.items()}
        return replace(
            self, values=self.values[:, :periods], drivers=drivers, calendar=self.calendar[:end]
        )

    def series(self, values: np.ndarray) -> TimeSeries:
        """Any values for its periods, as a forecaster takes them."""
        own = pd.Series(values, self.calendar[: self.periods], dtype=float)
        return TimeSeries(
            own, self.frequency, None if self.period == self.frequency.period else self.period
        )

    @once
    def suits_trees(self) -> bool:
        return int(np.count_nonzero(~np.isnan(self.values))) >= FEWEST_FOR_TREES

    @once
    def chunks(self) -> list[slice]:
        size = max(CHUNK_CELLS // len(self.calendar), 1)
        return [slice(start, start + size) for start in range(0, len(self), size)]

    @once
    def groupings(self) -> list[np.ndarray]:
        """The codes of each key that groups series, the coarsest first."""
        found = [each for each in self.codes.T if 1 < each.max() + 1 < len(self)]
        return sorted(found, key=np.max)


def smoothed(values: np.ndarray, span: float, lag: int = 1) -> np.ndarray:
    """Along the last axis: the exponentially weighted mean of each value and those before it.

    Gaps are skipped. With a `lag`, only values whole lags apart are averaged.
    """
    weight, rows = 1 / max(span, 1.001), np.array(values, float, order="C")
    return np.array([running_mean(row, weight, lag) for row in rows], np.float32)


def group_sums(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The sums and then the counts of the known values, with a row for each group."""
    members = sparse.csr_array(
        (np.ones(len(groups)), (groups, range(len(groups)))), (count, len(groups))
    )
    return np.array([members @ np.nan_to_num(values), members @ ~np.isnan(values)])
