"""The series cut into a training part and a hold-out, to test forecasts that saw only the first."""

import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries
from lagwise.box_jenkins.automatic import AutoSarima
from lagwise.box_jenkins.forecaster import Sarima, SarimaFit, problem_of
from lagwise.box_jenkins.prediction import Prediction
from lagwise.core.memo import once, remembered
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import refit


class TrainTestSplit:
    def __init__(self, final: AdjustedSeries, whole: pd.Series, holdout: int) -> None:
        """`whole` has the actual values, from the first that the final model learns from."""
        self._recipe = final.recipe
        self.whole = whole
        cut = len(final.given) - holdout
        before = max(len(whole) - holdout, 0)
        self._past = final.given[:cut]
        self._drivers = final.given.drivers.iloc[cut:]
        self.training = whole.iloc[:before]
        self.held_out = whole.iloc[before:]

    @once
    def _adjusted(self) -> AdjustedSeries:
        """Holidays and breaks are found again, without the hold-out."""
        return self._recipe.fit(self._past)

    @remembered(4)
    def fit(self, forecaster: Sarima | AutoSarima) -> SarimaFit:
        return forecaster.fit_adjusted(self._adjusted)

    @remembered(4)
    def forecast(self, forecaster: Sarima | AutoSarima) -> pd.DataFrame:
        """Of the hold-out, whose drivers are taken as known."""
        return self.fit(forecaster).forecast(len(self.held_out), self._drivers).table()

    @remembered(400)
    def refitted_forecast(self, estimate: Estimate) -> pd.Series:
        """The same by a searched model, without intervals, so that a whole table can afford it."""
        trained = refit(estimate, problem_of(self._adjusted, estimate.model.preprocessing))
        future = self._drivers.reindex(self.held_out.index)
        return pd.Series(Prediction(self._adjusted, trained, future).point, self.held_out.index)
