"""The data as every SARIMA model of an analysis gets them."""

from dataclasses import replace

import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import TooShortError
from lagwise.regressors import Effects, masked
from lagwise.regressors.terms import regressors_of
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing


class TrainTestSplit:
    def __init__(
        self, series: TimeSeries, holdout: int, period: int, effects: Effects, most: int | None
    ) -> None:
        """Models learn from at most `most` points before the hold-out."""
        self.frequency, self.period, self.effects = series.frequency, period, effects
        self.history = masked(series.values, replace(effects, drivers=()))
        series = replace(series, values=self.history)[-(most + holdout) if most else 0 :]
        self.series, self.whole = series, series.values
        self.training = self.whole.iloc[: len(series) - holdout]
        self.held_out = self.whole.iloc[len(series) - holdout :]
        if self.training.count() < 2:
            raise TooShortError(
                "Ignored stretches and lags leave nothing to learn from. Shorten or remove one."
            )

    @once
    def regressors(self) -> pd.DataFrame:
        return regressors_of(self.effects, self.series)

    @remembered(8)
    def check_drivers(self, preprocessing: Preprocessing) -> None:
        """A useless driver is refused by name. Other useless columns are just left out."""
        if self.effects.drivers:
            problem = PreparedSeries(self.whole, preprocessing, self.series.drivers)
            problem.kernel_data(min(preprocessing.constants))

    @property
    def plain_period(self) -> int:
        """The season for charts that know no Fourier terms."""
        lengths = [round(season.length) for season in self.effects.seasons]
        return self.period if self.period > 1 or not lengths else min(lengths)
