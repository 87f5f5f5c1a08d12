"""One adjusted series and season length, with all that steps 1 to 4 have worked out from them."""

from lagwise.box_jenkins.adjusted import AdjustedSeries
from lagwise.box_jenkins.forecaster import SarimaFit
from lagwise.box_jenkins.identification import Identification
from lagwise.core.memo import once, remembered
from lagwise.regressors.columns import masked
from lagwise.regressors.seasons.period import (
    Periodogram,
    SeasonProposal,
    periodogram,
    propose_seasons,
)
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.search import SearchSpace, possible
from lagwise.sarima.spec import Model, Preprocessing
from lagwise.stats import decomposition
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.steps.split import TrainTestSplit


class Stage(Identification):
    def __init__(self, adjusted: AdjustedSeries, period: int) -> None:
        super().__init__(adjusted, period)
        self.frequency = adjusted.given.frequency
        self.has_job = False
        self.actual = masked(adjusted.given.values, adjusted.recipe.effects.without_drivers)

    def estimator(self, preprocessing: Preprocessing) -> Estimator:
        """A driver that all the data cannot estimate is refused by name."""
        self.require_useful_drivers(preprocessing)
        return super().estimator(preprocessing)

    @remembered(6)
    def job(self, preprocessings: tuple[Preprocessing, ...], grid: SearchSpace) -> SearchJob:
        estimators = possible(preprocessings, lambda each: self.differenced(each).estimator)
        self.has_job = True
        return SearchJob(estimators, grid)

    @remembered(12)
    def fitted(self, model: Model) -> FittedModel:
        """On all the data. Its estimate is the very one that the leaderboard lists."""
        estimate = self.differenced(model.preprocessing).estimator.fit(model.orders)
        return FittedModel(estimate, self.adjusted.restored)

    @remembered(12)
    def as_forecaster(self, model: Model, textbook: bool) -> SarimaFit:
        return SarimaFit(self.adjusted, self.fitted(model).estimate, textbook)

    @remembered(3)
    def split(self, holdout: int) -> TrainTestSplit:
        return TrainTestSplit(self.adjusted, self.actual.loc[self.series.index[0] :], holdout)

    @once
    def season_lengths(self) -> list[int]:
        """Those of the SARIMA, its regressors and its adjustments, shortest first."""
        lengths = [self.period, *(each.length for each in self.adjusted.recipe.effects.seasons)]
        lengths += self.adjusted.season_lengths
        return sorted({round(length) for length in lengths} - {1}) or [1]

    @property
    def plain_period(self) -> int:
        """The season for charts that know only one."""
        return self.period if self.period > 1 else self.season_lengths[0]

    @remembered(3)
    def decomposed(self, method: decomposition.Method) -> decomposition.Components:
        return decomposition.decompose(self.actual, self.season_lengths, method)

    @once
    def periodogram(self) -> Periodogram:
        return periodogram(self.actual, self.frequency)

    @once
    def proposed_seasons(self) -> list[SeasonProposal]:
        """Those that nothing models yet."""
        found = propose_seasons(self.actual, self.frequency, self.period)
        return [x for x in found if all(abs(x.length / y - 1) > 0.02 for y in self.season_lengths)]
