"""The data as every model of an analysis gets them, and the forecasts that need no model."""

from dataclasses import replace

import pandas as pd

from lagwise import evaluation
from lagwise.core.frequency import Frequency
from lagwise.core.memo import once, remembered
from lagwise.core.suggestion import Suggestion
from lagwise.errors import TooShortError
from lagwise.regressors import Effects, FutureValue, design, driver_names, masked
from lagwise.regressors.drivers import driver_terms
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing

LONGEST_DEFAULT_HORIZON = 400


class TrainTestSplit:
    def __init__(
        self,
        series: pd.Series,
        frequency: Frequency,
        columns: pd.DataFrame,
        holdout: int,
        period: int,
        effects: Effects,
    ) -> None:
        self.frequency, self.columns = frequency, columns
        self.period, self.effects = period, effects
        self.whole = masked(series, effects, columns)
        self.training = self.whole.iloc[: len(series) - holdout]
        self.held_out = self.whole.iloc[len(series) - holdout :]
        if self.training.count() < 2:
            raise TooShortError(
                "Ignored stretches and lags leave nothing to learn from. Shorten or remove one."
            )
        self.regressors = self.design(effects)

    def design(self, effects: Effects, horizon: int = 0, scenario: int = 0) -> pd.DataFrame | None:
        if not effects:
            return None
        return design(effects, self.whole, self.frequency, self.columns, horizon, scenario)

    def regressors_ahead(
        self, future: tuple[FutureValue, ...], horizon: int, scenario: int
    ) -> pd.DataFrame | None:
        return self.design(replace(self.effects, future=future), horizon, scenario)

    @once
    def suggested_horizon(self) -> Suggestion[int]:
        usual = Suggestion(12, "Far enough to show where the series is heading.")
        if self.plain_period > 1:
            usual = Suggestion(2 * self.plain_period, "Two full seasons.")
        if usual.value > LONGEST_DEFAULT_HORIZON:
            usual = Suggestion(LONGEST_DEFAULT_HORIZON, "Two seasons would be very far ahead.")
        steps = usual.value
        drivers = driver_terms(self.effects, self.whole.index, self.columns, steps, 0).iloc[-steps:]
        known = int(drivers.notna().all(axis=1).cummin().sum())
        if 0 < known < usual.value:
            return Suggestion(known, "The file gives the drivers' values this far ahead.")
        return usual

    @remembered(8)
    def check_drivers(self, preprocessing: Preprocessing) -> None:
        """A useless driver is refused by name. Other useless columns are just left out."""
        if self.regressors is not None and self.effects.drivers:
            drivers = self.regressors[list(driver_names(self.effects))]
            PreparedSeries(self.whole, preprocessing, drivers).kernel_data(
                min(preprocessing.constants)
            )

    @remembered(4)
    def recommendation(
        self, future: tuple[FutureValue, ...], horizon: int, scenario: int
    ) -> evaluation.Recommendation:
        regressors = self.regressors_ahead(future, horizon, scenario)
        return evaluation.recommend(self.whole, horizon, self.period, regressors)

    def backtest(self, forecaster: evaluation.Forecaster, horizon: int) -> evaluation.Backtest:
        """From the same origins for every forecaster."""
        origins = evaluation.choose_origins(self.whole, horizon, self.period)
        return evaluation.backtest(self.whole, forecaster, origins, horizon, self.plain_period)

    @property
    def plain_period(self) -> int:
        """The season for methods that know no Fourier terms."""
        lengths = [round(season.length) for season in self.effects.seasons]
        return self.period if self.period > 1 or not lengths else min(lengths)

    @remembered(2)
    def baseline_backtests(self, horizon: int) -> dict[str, evaluation.Backtest]:
        forecasters = evaluation.baseline_forecasters(self.plain_period)
        return {name: self.backtest(each, horizon) for name, each in forecasters.items()}

    @remembered(2)
    def recommended_backtest(self, horizon: int) -> evaluation.Backtest:
        forecaster = evaluation.recommended_forecaster(self.period, self.regressors)
        return self.backtest(forecaster, horizon)
