"""One model put to work: on the training part, against the hold-out, and on all the data."""

import pandas as pd

from lagwise.core.limits import LONG
from lagwise.core.memo import once, remembered
from lagwise.forecasters.sarima import Sarima, SarimaFit
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator, maximise_likelihood
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import Model
from lagwise.workspace.steps.split import TrainTestSplit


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
        problem = self._sarima(False, len(split.held_out)).problem(split.final)
        if self.estimate.problem.n_given > LONG:  # so long that the rest hardly moves the optimum
            return FittedModel(maximise_likelihood(problem, self.model.orders, [self.estimate.x]))
        return FittedModel(Estimator(problem).fit(self.model.orders))

    @remembered(2)
    def fit(self, textbook: bool) -> SarimaFit:
        """The final fit, as a forecaster's."""
        split = self._split
        return SarimaFit(
            self._sarima(textbook, len(split.held_out)), split.final, self.final.estimate
        )

    @remembered(2)
    def held_out(self, textbook: bool) -> pd.DataFrame | None:
        """The forecast of the hold-out from the end of the training part."""
        split, cut = self._split, len(self._split.training)
        if split.held_out.empty:
            return None
        trained = SarimaFit(self._sarima(textbook, 0), split.trained, self.trained.estimate)
        return trained.forecast(len(split.held_out), split.series.drivers.iloc[cut:]).table()

    def _sarima(self, textbook: bool, more: int) -> Sarima:
        """That learns from the training part and `more` points after it."""
        split = self._split
        return Sarima(self.model, split.final.recipe, textbook, split.most and split.most + more)
