"""The series split into a training part and a hold-out, and what the training part suggests."""

from dataclasses import replace

import pandas as pd

from lagwise import effects as effect
from lagwise.analysis.differenced import Differenced
from lagwise.analysis.jobs import SearchJob
from lagwise.analysis.outcome import Outcome
from lagwise.analysis.parts import Parts
from lagwise.errors import DataError
from lagwise.evaluation import intermittent_warning
from lagwise.exploring import decomposition
from lagwise.exploring.seasonality import suggest_seasonal_difference
from lagwise.exploring.spread import suggest_transform
from lagwise.exploring.stationarity import suggest_difference
from lagwise.exploring.suggestion import Suggestion
from lagwise.memo import once, remembered
from lagwise.model.search import Grid, possible
from lagwise.model.spec import Family, Model
from lagwise.series import difference, fill_gaps
from lagwise.transform import Transform


class Training:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts

    @once
    def suggested_transform(self) -> Suggestion[Transform]:
        parts = self.parts
        found = suggest_transform(parts.training, parts.period)
        if found.value.is_log and parts.whole.min() <= 0:
            return Suggestion(Transform(), "The hold-out has values that allow no log.")
        return found

    @remembered(4)
    def adjusted(self, transform: Transform) -> pd.Series:
        """The training part, transformed and less what the regressors explain."""
        parts = self.parts
        transform.check(parts.whole)
        plain = pd.Series(transform.apply(parts.training.to_numpy()), parts.training.index)
        if not parts.effects:
            return plain
        # One estimate of the effects serves every d and D, so that their charts compare.
        D = suggest_seasonal_difference(plain, parts.period).value
        try:
            family = Family(transform, 1, D, parts.period)
            return effect.remove_effects(parts.training, family, parts.regressors)
        except DataError:  # too short or too regular to estimate them; the fit will say which
            return plain

    @remembered(8)
    def suggested_D(self, transform: Transform) -> Suggestion[int]:
        return suggest_seasonal_difference(self.adjusted(transform), self.parts.period)

    @remembered(8)
    def suggested_d(self, transform: Transform, D: int) -> Suggestion[int]:
        period = self.parts.period
        filled = fill_gaps(self.adjusted(transform).to_numpy(), period)
        return suggest_difference(difference(filled, 0, D, period))

    @remembered(16)
    def differenced(self, family: Family) -> Differenced:
        return Differenced(self.parts, self.adjusted(family.transform), family)

    @remembered(6)
    def job(self, families: tuple[Family, ...], grid: Grid) -> SearchJob:
        estimators = possible(families, lambda family: self.differenced(family).estimator)
        return SearchJob(estimators, grid)

    @remembered(12)
    def outcome(self, model: Model) -> Outcome:
        return Outcome(self.parts, self.differenced(model.family).estimator, model)

    @remembered(3)
    def decomposed(self, method: decomposition.Method) -> decomposition.Components:
        parts = self.parts
        periods = [parts.period, *(round(season.length) for season in parts.effects.seasons)]
        return decomposition.decompose(parts.whole, periods, method)

    @once
    def periodogram(self) -> effect.Periodogram:
        return effect.periodogram(self.parts.whole, self.parts.frequency)

    @once
    def proposed_seasons(self) -> list[effect.SeasonProposal]:
        return effect.propose_seasons(self.parts.whole, self.parts.frequency, self.parts.period)

    @remembered(4)
    def proposed_shocks(self, family: Family) -> list[effect.Proposal]:
        if intermittent_warning(self.parts.whole):  # every sale would look like a shock
            return []
        return effect.propose_shocks(self.parts.whole, family, self.parts.regressors)

    @remembered(4)
    def proposed_calendar(self, family: Family) -> list[effect.CalendarSuggestion]:
        parts = self.parts
        calendar = parts.effects.calendar
        without = parts.design(replace(parts.effects, calendar=replace(calendar, country=None)))
        return effect.suggest_calendar(
            parts.training, parts.frequency, family, without, calendar.country
        )
