"""One model put to work: on the training part, against the hold-out, and on all the data."""

from dataclasses import replace

import pandas as pd

from lagwise import evaluation
from lagwise.core.distribution import ForecastDistribution
from lagwise.core.memo import once, remembered
from lagwise.regressors import FutureValue
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator, maximise_likelihood
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import LONG, PreparedSeries, lenient_problem
from lagwise.sarima.spec import Model
from lagwise.workspace.split import TrainTestSplit


class ModelResults:
    def __init__(self, split: TrainTestSplit, estimator: Estimator, model: Model) -> None:
        self._split, self._estimator, self.model = split, estimator, model

    @once
    def estimate(self) -> Estimate:
        """On the training part: the very one that the leaderboard lists."""
        return self._estimator.fit(self.model.orders)

    @once
    def trained(self) -> FittedModel:
        return FittedModel(self.estimate)

    @once
    def final(self) -> FittedModel:
        """Refitted on all the data."""
        split = self._split
        if split.held_out.empty:
            return self.trained
        problem = lenient_problem(split.whole, self.model.preprocessing, split.regressors)
        if self.estimate.problem.n_given > LONG:  # so long that the rest hardly moves the optimum
            return FittedModel(maximise_likelihood(problem, self.model.orders, [self.estimate.x]))
        return FittedModel(Estimator(problem).fit(self.model.orders))

    @remembered(2)
    def held_out(self, textbook: bool) -> pd.DataFrame | None:
        """The forecast of the hold-out from the end of the training part."""
        steps = len(self._split.held_out)
        return _distribution(self.trained, steps, textbook).table() if steps else None

    @remembered(4)
    def ahead(self, future: tuple[FutureValue, ...], horizon: int, scenario: int) -> FittedModel:
        """The final fit, with the regressors' future rows."""
        regressors = self._split.regressors_ahead(future, horizon, scenario)
        if regressors is None:
            return self.final
        fitted = self.final.estimate.problem
        problem = PreparedSeries(
            fitted.series, fitted.preprocessing, regressors[fitted.regressors.columns]
        )
        return FittedModel(replace(self.final.estimate, problem=problem))

    @remembered(4)
    def distribution(
        self, future: tuple[FutureValue, ...], horizon: int, scenario: int, textbook: bool
    ) -> ForecastDistribution:
        return _distribution(self.ahead(future, horizon, scenario), horizon, textbook)

    @remembered(2)
    def backtest(self, horizon: int, textbook: bool) -> evaluation.Backtest:
        split = self._split
        forecaster = evaluation.model_forecaster(self.estimate, split.regressors, not textbook)
        return split.backtest(forecaster, horizon)


def _distribution(fitted: FittedModel, horizon: int, textbook: bool) -> ForecastDistribution:
    if textbook:
        return evaluation.textbook_distribution(fitted, horizon)
    return evaluation.calibrated_distribution(fitted.estimate, horizon)
