"""One series' forecaster in a table: its structural model, blended with the table's forecasts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.blend import BlendFit
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.recommended import RECOMMENDED, Recommended


@dataclass(frozen=True, eq=False)
class Ready:
    """A forecast that was made with the whole table, as a method of the blend."""

    name: str
    description: str
    table: np.ndarray  # of quantiles, for the steps after `last`
    last: Any  # the table's last period then; the series may end before it

    def fit(self, series: TimeSeries) -> "ReadyFit":
        return ReadyFit(series, self)


@dataclass(frozen=True, eq=False)
class ReadyFit(FittedForecaster):
    series: TimeSeries
    ready: Ready

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Tabulated:
        """NaN at the steps that the table's forecast does not cover."""
        index = self.series.future_index(horizon)
        own = self.ready.table
        first = int(index.searchsorted(self.ready.last, "right"))
        table = np.full((len(own), horizon), np.nan)
        table[:, first : first + own.shape[1]] = own[:, : horizon - first]
        return Tabulated(index, mixture.SHARES, table, mixture.MASSES @ table, np.zeros(horizon))


@dataclass(frozen=True, eq=False)
class Pooled:
    """For the series as the table has it. A backtest makes the table's forecasts anew."""

    recommended: Recommended  # with what the table has shown
    others: tuple[Member, ...]  # each with its weight, beside the series' own 1
    width: float  # the factor on the blend's bands
    name: str = RECOMMENDED

    def fit(self, series: TimeSeries) -> BlendFit:
        alone = self.recommended.fit(series)
        others = alone.others | {member: member.method.fit(series) for member in self.others}
        weights = np.r_[alone.weights, [member.weight for member in self.others]]
        return replace(alone, others=others, weights=weights / weights.sum(), width=self.width)
