"""One model, fitted on all the data."""

from lagwise.box_jenkins.adjusted import AdjustedSeries
from lagwise.box_jenkins.forecaster import SarimaFit
from lagwise.core.memo import once, remembered
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import Model


class ModelResults:
    def __init__(self, adjusted: AdjustedSeries, estimator: Estimator, model: Model) -> None:
        self._adjusted, self._estimator, self.model = adjusted, estimator, model

    @once
    def estimate(self) -> Estimate:
        """The very one that the leaderboard lists."""
        return self._estimator.fit(self.model.orders)

    @once
    def final(self) -> FittedModel:
        return FittedModel(self.estimate, self._adjusted.restored)

    @remembered(2)
    def fit(self, textbook: bool) -> SarimaFit:
        """The same as a forecaster's."""
        return SarimaFit(self._adjusted, self.final.estimate, textbook)
