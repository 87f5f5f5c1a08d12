"""The series split into a training part and a hold-out, and what the training part suggests."""

import numpy as np
import pandas as pd

from lagwise import regressors as effect
from lagwise.core.memo import once, remembered
from lagwise.core.series import difference, fill_gaps
from lagwise.core.suggestion import Suggestion
from lagwise.core.transform import Transform, proposed_shift
from lagwise.errors import DataError
from lagwise.regressors.season_search import natural_seasons
from lagwise.regressors.structure_terms import LONGEST_OWN_SEASON
from lagwise.sarima.search import SearchSpace, possible
from lagwise.sarima.spec import Model, Preprocessing
from lagwise.stats import decomposition
from lagwise.stats.seasonality import suggest_seasonal_difference
from lagwise.stats.spread import suggest_transform
from lagwise.stats.stationarity import suggest_difference
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.steps.differenced import Differenced
from lagwise.workspace.steps.model_results import ModelResults
from lagwise.workspace.steps.split import TrainTestSplit


class Training:
    def __init__(self, split: TrainTestSplit) -> None:
        self.split = split
        self.has_job = False

    @once
    def suggested_transform(self) -> Suggestion[Transform]:
        split = self.split
        if adjustment := split.trained.adjustment:  # its parts are on that transform's scale
            return _as_structural(adjustment.model.transform, split.training)
        return suggest_transform(split.training, split.period)

    @remembered(4)
    def adjusted(self, transform: Transform) -> pd.Series:
        """The training part, transformed and less what the regressors explain."""
        split = self.split
        transform.check(split.training)
        plain = pd.Series(transform.apply(split.training.to_numpy()), split.training.index)
        if split.regressors.columns.empty:
            return plain
        # One estimate of the effects serves every d and D, so that their charts compare.
        D = suggest_seasonal_difference(plain, split.period).value
        try:
            preprocessing = Preprocessing(transform, 1, D, split.period)
            return effect.remove_effects(split.training, preprocessing, split.regressors)
        except DataError:  # too short or too regular to estimate them; the fit will say which
            return plain

    @remembered(8)
    def suggested_D(self, transform: Transform) -> Suggestion[int]:
        split, seasons = self.split, self.split.training.count() / self.split.period
        # Too few long seasons to test their strength, and too few for seasonal terms to learn.
        is_sparse = split.period > LONGEST_OWN_SEASON and 1.3 <= seasons < 4
        is_sparse &= split.trained.adjustment is None
        positions = np.flatnonzero(split.training.notna()) % split.period
        is_sparse &= len(set(positions)) == split.period
        if is_sparse and split.period in map(
            round, natural_seasons(split.training, split.frequency)
        ):
            return Suggestion(1, "The season is clear, and its last round is the best guide.")
        return suggest_seasonal_difference(self.adjusted(transform), split.period)

    @remembered(8)
    def suggested_d(self, transform: Transform, D: int) -> Suggestion[int]:
        period = self.split.period
        filled = fill_gaps(self.adjusted(transform).to_numpy(), period)
        return suggest_difference(difference(filled, 0, D, period))

    @remembered(16)
    def differenced(self, preprocessing: Preprocessing) -> Differenced:
        return Differenced(self.split, self.adjusted(preprocessing.transform), preprocessing)

    @remembered(6)
    def job(self, preprocessings: tuple[Preprocessing, ...], grid: SearchSpace) -> SearchJob:
        estimators = possible(
            preprocessings, lambda preprocessing: self.differenced(preprocessing).estimator
        )
        self.has_job = True
        return SearchJob(estimators, grid)

    @remembered(12)
    def model_results(self, model: Model) -> ModelResults:
        return ModelResults(self.split, self.differenced(model.preprocessing).estimator, model)

    @remembered(3)
    def decomposed(self, method: decomposition.Method) -> decomposition.Components:
        split = self.split
        return decomposition.decompose(split.history, split.season_lengths, method)

    @once
    def periodogram(self) -> effect.Periodogram:
        return effect.periodogram(self.split.history, self.split.frequency)

    @once
    def proposed_seasons(self) -> list[effect.SeasonProposal]:
        return effect.propose_seasons(self.split.history, self.split.frequency, self.split.period)

    @remembered(4)
    def proposed_calendar(self, preprocessing: Preprocessing) -> list[effect.CalendarSuggestion]:
        split = self.split
        return effect.suggest_calendar(
            split.training, split.frequency, preprocessing, split.regressors
        )


def _as_structural(transform: Transform, training: pd.Series) -> Suggestion[Transform]:
    if transform.lam is None:
        return Suggestion(Transform(), "Its seasons and holidays add the same at every level.")
    if not transform.is_log:
        return Suggestion(transform, "The square root steadies the spread of counts.")
    # A constant keeps quiet days and nights from dominating the log.
    shift = float(f"{transform.shift:.1g}") if training.min() < 4 * transform.shift else 0.0
    chosen = Transform(0.0, max(shift, proposed_shift(training)))
    return Suggestion(chosen, "Its seasons and holidays grow in proportion to the level.")
