"""What every forecasting method looks like from outside."""

from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.findings import Finding, Measure, effects_frame
from lagwise.core.timeseries import TimeSeries

LEVEL = "Level"


class Hindcasts(NamedTuple):
    """Forecasts from inside a series: a row for each origin, a column for each step."""

    centre: np.ndarray
    deviation: np.ndarray


class MemberForecast(NamedTuple):
    name: str
    description: str
    weight: float
    forecast: pd.Series

    @property
    def detail(self) -> str:
        return f"{self.description}; {self.weight:.0%} of the forecast."


class FittedForecaster(Protocol):
    """All that anything asks of a fit. A subclass need only have `series` and `forecast`.

    `future` holds the drivers' values, a row for each step, NaN where unknown.
    """

    series: TimeSeries

    def forecast(
        self, horizon: int, future: pd.DataFrame | None = None
    ) -> ForecastDistribution: ...

    @property
    def method(self) -> str | None:
        """What does the forecasting, where the forecaster's name does not say."""
        return None

    @property
    def residuals(self) -> pd.Series:
        """One-step errors on any one scale, NaN where unknown. By default, the naive method's."""
        return self.series.values.diff()

    def hindcasts(self, cuts: np.ndarray, horizon: int) -> Hindcasts | None:
        """Forecasts from earlier origins with the parameters held. None to be fitted again."""
        return None

    def components(self, horizon: int, future: pd.DataFrame | None = None) -> pd.DataFrame:
        """Columns that add up to the forecast's mean, the level first."""
        made = self.forecast(horizon, future)
        return pd.DataFrame({LEVEL: made.mean}, made.index)

    def members(self, horizon: int, future: pd.DataFrame | None = None) -> list[MemberForecast]:
        """The forecasts that it blends, the weightiest first."""
        return []

    def notes(self, horizon: int, future: pd.DataFrame | None = None) -> tuple[str, ...]:
        """What a reader of the forecast should know of how it was made."""
        return ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The breaks and closures that it allows for, in order of time."""
        return ()

    @property
    def measures(self) -> tuple[Measure, ...]:
        """The effects of drivers, events and holidays."""
        return ()

    @property
    def effects(self) -> pd.DataFrame:
        """The same in the user's units, with intervals and in words."""
        return effects_frame(self.measures)


class Forecaster(Protocol):
    """A method with no data in it. One that cannot take a series raises a `LagwiseError`."""

    @property
    def name(self) -> str: ...

    def fit(self, series: TimeSeries) -> FittedForecaster: ...
