"""What every forecasting method looks like from outside."""

from typing import Protocol

import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.timeseries import TimeSeries


class FittedForecaster(Protocol):
    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> ForecastDistribution:
        """`future` holds the drivers' values, a row for each step, NaN where unknown."""


class Forecaster(Protocol):
    """A method with no data in it. One that cannot take a series raises a `LagwiseError`."""

    @property
    def name(self) -> str: ...

    def fit(self, series: TimeSeries) -> FittedForecaster: ...
