"""The data as every SARIMA model of an analysis gets them: to choose from, and in the end."""

from dataclasses import replace

import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.transform import Transform
from lagwise.errors import TooShortError
from lagwise.forecasters.sarima_regressors import FittedRegressors
from lagwise.regressors import masked
from lagwise.regressors.season_search import natural_seasons
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing


class TrainTestSplit:
    def __init__(
        self, final: FittedRegressors, holdout: int, period: int, most: int | None
    ) -> None:
        """`final` has all the data. Models learn from at most `most` points before the hold-out."""
        given, cut = final.given, len(final.given) - holdout
        self.frequency, self.period, self.most = given.frequency, period, most
        # Found again without the hold-out, so that nothing in steps 2 to 4 depends on it.
        self.final, self.trained = final, final.recipe.fit(given[:cut]) if holdout else final
        self.effects, self.training = (
            self.trained.effects,
            self.trained.series.values.iloc[-(most or 0) :],
        )
        self.history = masked(given.values, replace(final.effects, drivers=()))
        self.series = replace(given, values=self.history)[cut - len(self.training) :]
        self.whole, self.held_out = self.series.values, self.history.iloc[cut:]
        if self.training.count() < 2:
            raise TooShortError(
                "Ignored stretches and lags leave nothing to learn from. Shorten or remove one."
            )

    @once
    def regressors(self) -> pd.DataFrame:
        """For the training part and the hold-out, whose drivers are taken as known."""
        drivers = self.series.drivers.reindex(self.held_out.index)
        return self.trained.columns(drivers).iloc[-len(self.whole) :]

    @remembered(8)
    def check_drivers(self, preprocessing: Preprocessing) -> None:
        """A useless driver is refused by name. Other useless columns are just left out."""
        if self.effects.drivers:
            problem = PreparedSeries(
                self.whole, replace(preprocessing, transform=Transform()), self.series.drivers
            )
            problem.kernel_data(min(preprocessing.constants))

    @once
    def season_lengths(self) -> list[int]:
        """Those that the SARIMA or its regressors model, shortest first."""
        lengths = [self.period, *(each.length for each in self.effects.seasons)]
        lengths += natural_seasons(self.training, self.frequency) if self.trained.adjustment else []
        return sorted({round(length) for length in lengths} - {1}) or [1]

    @property
    def plain_period(self) -> int:
        """The season for charts that know only one."""
        return self.period if self.period > 1 else self.season_lengths[0]
