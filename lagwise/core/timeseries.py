"""The `TimeSeries` that every forecaster is given."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core import amounts, exog
from lagwise.core.frequency import Frequency
from lagwise.core.indexed import on_calendar
from lagwise.core.memo import once, remembered
from lagwise.core.series import fill_gaps, future_index, regular

NO_DRIVERS = pd.DataFrame()  # shared, as making one takes as long as some forecasts


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """Floats on a regular calendar, NaN at gaps, with the exogenous drivers beside them."""

    values: pd.Series
    frequency: Frequency
    chosen_period: int | None = None  # the user's season length; None leaves it to the data
    drivers: pd.DataFrame = field(default_factory=lambda: NO_DRIVERS)  # a row for each value

    @property
    def period(self) -> int:
        return self.chosen_period or self.frequency.period

    @property
    def year(self) -> float:
        """Its length in steps; the season's, for a series without dates."""
        return 365.25 / self.frequency.days if self.frequency.days else self.period

    @property
    def index(self) -> pd.Index:
        return self.values.index

    @once
    def array(self) -> np.ndarray:
        return self.values.to_numpy()

    @once
    def count(self) -> int:
        """Of its observations."""
        return int(np.count_nonzero(~np.isnan(self.array)))

    @once
    def filled(self) -> np.ndarray:
        """The values with their gaps bridged, for methods that cannot skip one."""
        if self.count == len(self):
            return self.array
        return fill_gaps(self.array, self.period).clip(np.nanmin(self.array), np.nanmax(self.array))

    @once
    def floor(self) -> float:
        """A series that has never gone below zero is not forecast to."""
        return -np.inf if (self.array < 0).any() else 0.0

    @once
    def is_quantity(self) -> bool:
        return amounts.is_quantity(self.array)

    @once
    def resolution(self) -> float:
        return amounts.resolution(self.array)

    @once
    def grain(self) -> float:
        """What one item comes to, if the values are small counts of items; otherwise 0."""
        return amounts.grain(self.array) if self.is_quantity else 0.0

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, span: slice) -> "TimeSeries":
        if len(range(len(self))[span]) == len(self):
            return self
        return replace(self, values=self.values.iloc[span], drivers=self.drivers.iloc[span])

    def with_values(self, values: np.ndarray) -> "TimeSeries":
        """Other values at the same times, without the drivers."""
        return TimeSeries(
            pd.Series(values, self.index, copy=False), self.frequency, self.chosen_period
        )

    def index_with(self, steps: int) -> pd.Index:
        """Its index, and then that many steps ahead."""
        return self.index.append(self.future_index(steps)) if steps else self.index

    @remembered(2)
    def future_index(self, horizon: int) -> pd.Index:
        return future_index(self.index, horizon)


def time_series(
    series: Any, period: int | None = None, regressors: Any = None
) -> tuple[TimeSeries, pd.DataFrame]:
    """A caller's data as a `TimeSeries`, and the regressors' rows after its end."""
    values, length = regular(series, period, regressors)
    table = exog.line_up(regressors, values.index)
    past = pd.DataFrame(exog.past_values(table, values), values.index, table.columns)
    chosen = None if period is None else length
    return TimeSeries(values, on_calendar(values)[1], chosen, past), table.iloc[len(values) :]
