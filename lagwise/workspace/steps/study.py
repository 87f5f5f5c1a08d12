"""Steps 1 to 4 of one series, with the suggestions filled in where the user chose nothing."""

from dataclasses import replace
from itertools import product

import pandas as pd

from lagwise.box_jenkins.adjusted import Recipe
from lagwise.box_jenkins.automatic import AutoSarima
from lagwise.box_jenkins.forecaster import Sarima
from lagwise.box_jenkins.identification import Differenced
from lagwise.core.memo import once
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.regressors import Effects
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.naming import driver_names, shock_groups
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.sarima.transfer import Transfer
from lagwise.stats.correlogram import Correlogram, default_lags
from lagwise.stats.unit_roots import UnitRootTest, unit_root_tests
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.choices import Analysis, ModelChoices
from lagwise.workspace.data.dataset import Dataset
from lagwise.workspace.data.tables import series_data
from lagwise.workspace.steps.forecasts import Forecasts
from lagwise.workspace.steps.split import TrainTestSplit
from lagwise.workspace.steps.stage import Stage


class Study:
    """Cheap to make: results are remembered by the stage that they depend on, not here."""

    def __init__(self, data: Dataset, choices: ModelChoices, pretrained: str | None = None) -> None:
        self.data = data
        self.choices = choices
        self._pretrained = pretrained
        self.frequency = data.frequency
        self.name = data.name
        self.holdout = data.suggested_holdout.value if choices.holdout is None else choices.holdout
        data.require_room(self.holdout, choices.period)

    @classmethod
    def of(cls, analysis: Analysis) -> "Study":
        """Of the series that the five steps show."""
        choices = analysis.model
        data = series_data(analysis.data, analysis.opened, choices.start, choices.end)
        return cls(data, choices, analysis.outlook.pretrained)

    @once
    def period(self) -> int:
        """The SARIMA's season length."""
        return self.choices.period or self.data.suggested_period.value

    @once
    def forecasts(self) -> Forecasts:
        """Only what the user has said reaches them, so that they match `auto_forecast`."""
        choices = self.choices
        effects = self.choices.effects
        is_own = choices.period and choices.period != self.data.suggested_period.value
        assumptions = Assumptions(
            choices.holidays,
            effects.shocks,
            tuple(season.length for season in effects.seasons),
            choices.rejected_shocks,
        )
        period = choices.period if is_own else None
        return self.data.forecasts(effects.drivers, period, assumptions, self._pretrained)

    @once
    def recipe(self) -> Recipe:
        """Of the SARIMA's series. Future values change no fit, so they are left out."""
        choices = self.choices
        return Recipe(
            replace(choices.effects, future=()),
            self.forecasts.recommended.assumptions,
            # The structural model has no transfer functions, and takes their effects for breaks.
            finds_breaks=not (choices.own_shocks or self.transfers),
            all_history=choices.all_history,
            transfers=self.transfers,
        )

    @property
    def effects(self) -> Effects:
        """The user's own, with the country whose holidays were found."""
        effects = self.choices.effects
        place = self.forecasts.place
        calendar = replace(effects.calendar, **place._asdict()) if place else effects.calendar
        return replace(effects, calendar=calendar)

    @property
    def suggested_history(self) -> int:
        return self.recipe.usual_history(self.period)

    @once
    def stage(self) -> Stage:
        return self.forecasts.stage(self.recipe, self.period)

    @property
    def split(self) -> TrainTestSplit:
        return self.stage.split(self.holdout)

    @property
    def input_names(self) -> list[str]:
        """Those of the drivers and the marked events, as regressors."""
        effects = self.choices.effects
        return [*driver_names(effects), *shock_groups(effects.shocks, self.frequency)]

    @property
    def transfers(self) -> tuple[Transfer, ...]:
        """Those whose driver or event is in use."""
        return tuple(each for each in self.choices.transfers if each.input in self.input_names)

    @once
    def own_preprocessing(self) -> Preprocessing:
        """As chosen or suggested in step 2."""
        return self.stage.preprocessing(self.choices.transform, self.choices.d, self.choices.D)

    @property
    def preprocessing(self) -> Preprocessing:
        """Step 2's, unless a finished search across families has put another on top."""
        if self.choices.across_preprocessing and not self.choices.orders and self.job.finished:
            return self.job.winner.problem.preprocessing
        return self.own_preprocessing

    @property
    def differenced(self) -> Differenced:
        return self.stage.differenced(self.preprocessing)

    @property
    def unit_root_tests(self) -> list[UnitRootTest]:
        values = self.differenced.without_gaps
        return unit_root_tests(values, self.choices.test_trend, self.choices.test_lags)

    @property
    def correlogram(self) -> Correlogram:
        return self.differenced.correlogram(self.choices.lags or default_lags(self.period))

    @property
    def ranges(self) -> Ranges:
        own = self.stage.differenced(self.own_preprocessing)
        return self.choices.ranges or own.suggested_ranges.value

    @once
    def job(self) -> SearchJob:
        own = self.own_preprocessing
        families = []
        if self.choices.across_preprocessing:
            seasonal = (0, 1) if self.period > 1 else (0,)
            transforms = [Transform(), *([Transform(0.0)] if self.stage.series.min() > 0 else [])]
            others = product([*transforms, own.transform], (0, 1), seasonal)
            families = [replace(own, transform=x, d=d, D=D) for x, d, D in others]
        return self.stage.job(tuple(dict.fromkeys([*families, own])), self.ranges.grid)

    def model_of(self, orders: Orders) -> Model:
        """The orders in the current family, less the terms that it does not allow."""
        preprocessing = self.preprocessing
        orders = orders if self.period > 1 else orders._replace(P=0, Q=0)
        if orders.constant not in preprocessing.constants:
            orders = orders._replace(constant=preprocessing.constants[0])
        return Model(preprocessing, orders)

    @property
    def first_candidate(self) -> Model:
        """The model that step 3 suggests."""
        return self.model_of(next(iter(self.differenced.candidates), Orders()))

    @property
    def model(self) -> Model:
        """The user's choice, or else the search's winner, for which this waits."""
        orders = self.choices.orders
        return self.model_of(orders) if orders else self.job.winner.model

    @property
    def model_so_far(self) -> Model:
        """The user's choice, or else step 3's suggestion. It needs no search."""
        return self.model if self.choices.orders else self.first_candidate

    @property
    def final(self) -> FittedModel:
        """The model, fitted on all the data."""
        return self.stage.fitted(self.model)

    @property
    def is_searched(self) -> bool:
        try:
            return self.stage.has_job and self.job.finished
        except LagwiseError:
            return False

    def sarima(self, model: Model) -> Sarima:
        return Sarima(model, self.recipe, self.choices.textbook_bands)

    @property
    def chooses_again(self) -> bool:
        """Whether the hold-out's model is chosen anew without it, as the user has fixed none."""
        return not (self.choices.orders or self.choices.across_preprocessing)

    @property
    def _tested(self) -> Sarima | AutoSarima:
        choices = self.choices
        if not self.chooses_again:
            return self.sarima(self.model)
        given = {x: getattr(choices, x) for x in ("period", "transform", "d", "D", "ranges")}
        return AutoSarima(self.recipe, textbook=choices.textbook_bands, **given)

    @property
    def trained(self) -> FittedModel:
        """The model of the training part."""
        return self.split.fit(self._tested).model if self.holdout else self.final

    @property
    def held_out(self) -> pd.DataFrame:
        """Its forecast of the hold-out, which there must be."""
        return self.split.forecast(self._tested)

    def check(self) -> None:
        """Raise what would keep the later steps from working, without fitting anything."""
        estimator = self.stage.differenced(self.own_preprocessing).estimator
        if self.choices.orders:
            orders = self.model_of(self.choices.orders).orders
            estimator.problem.require_enough(orders)
            estimator.plan([orders])
        if self.choices.ranges or self.choices.across_preprocessing:
            self.job.wait(0)
