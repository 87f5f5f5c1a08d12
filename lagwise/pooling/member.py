"""One series' forecaster in a table: its structural model, blended with the table's forecasts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import TooShortError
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
        index, own = self.series.future_index(horizon), self.ready.table
        first = int(index.searchsorted(self.ready.last, "right"))
        table = np.full((len(own), horizon), np.nan)
        table[:, first : first + own.shape[1]] = own[:, : horizon - first]
        return Tabulated(index, mixture.SHARES, table, mixture.MASSES @ table, np.zeros(horizon))


class AtOrigin(NamedTuple):
    recommended: Recommended  # with what the table had shown by then
    members: tuple[Member, ...]  # each with its weight, beside the series' own 1
    width: float  # the factor on the blend's bands


@dataclass(frozen=True, eq=False)
class Pooled:
    """It holds what was known at each origin, so a backtest of it sees nothing later."""

    origins: Mapping[Any, AtOrigin]  # by the time of the series' last point that is seen
    name: str = RECOMMENDED

    def fit(self, series: TimeSeries) -> BlendFit:
        if (known := self.origins.get(series.index[-1])) is None:
            raise TooShortError("The table has no forecast from that origin.")
        alone = known.recommended.fit(series)
        others = {member: member.method.fit(series) for member in known.members}
        weights = np.r_[alone.weights, [member.weight for member in known.members]]
        return replace(
            alone, others=alone.others | others, weights=weights / weights.sum(), width=known.width
        )
