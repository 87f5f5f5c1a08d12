"""Steps 1 to 4 of one series, with the suggestions filled in where the user chose nothing."""

from dataclasses import replace
from itertools import product

from lagwise.core.limits import sarima_history
from lagwise.core.memo import once
from lagwise.core.suggestion import Suggestion
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.forecasters.sarima import Sarima
from lagwise.forecasters.sarima_regressors import FittedRegressors
from lagwise.regressors import Effects
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.naming import driver_names, shock_groups
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.sarima.transfer import Transfer
from lagwise.stats.correlogram import Correlogram, default_lags
from lagwise.stats.stationarity import Stationarity
from lagwise.stats.unit_roots import UnitRootTest, unit_root_tests
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.choices import Analysis, ModelChoices, Ranges
from lagwise.workspace.data.dataset import Dataset
from lagwise.workspace.data.tables import series_data
from lagwise.workspace.steps.differenced import Differenced
from lagwise.workspace.steps.forecasts import Forecasts
from lagwise.workspace.steps.model_results import ModelResults
from lagwise.workspace.steps.split import TrainTestSplit
from lagwise.workspace.steps.training import Training


class Study:
    """Cheap to make: results are remembered by the stage that they depend on, not here."""

    def __init__(self, data: Dataset, choices: ModelChoices, pretrained: str | None = None) -> None:
        self.data, self.choices, self._pretrained = data, choices, pretrained
        self.frequency, self.name = data.frequency, data.name
        self.holdout = data.suggested_holdout.value if choices.holdout is None else choices.holdout
        data.require_room(self.holdout, choices.period)

    @classmethod
    def of(cls, analysis: Analysis) -> "Study":
        """Of the series that the five steps show."""
        choices = analysis.model
        data = series_data(analysis.data, analysis.opened, choices.start, choices.end)
        return cls(data, choices, analysis.outlook.pretrained)

    @once
    def suggested_period(self) -> Suggestion[int]:
        return self.data.suggested_period(self.holdout)

    @once
    def period(self) -> int:
        """The SARIMA's season length."""
        return self.choices.period or self.suggested_period.value

    @once
    def forecasts(self) -> Forecasts:
        """Only what the user has said reaches them, so that they match `auto_forecast`."""
        choices, effects = self.choices, self.choices.effects
        is_own = choices.period and choices.period != self.suggested_period.value
        assumptions = Assumptions(
            effects.calendar.place or (False if choices.own_calendar else None),
            effects.shocks,
            tuple(season.length for season in effects.seasons),
            choices.rejected_shocks,
        )
        period = choices.period if is_own else None
        return self.data.forecasts(effects.drivers, period, assumptions, self._pretrained)

    @property
    def regressors(self) -> FittedRegressors:
        """The SARIMA's, on all the data. Future values change no fit, so they are left out."""
        choices = self.choices
        return self.forecasts.regressors(
            replace(choices.effects, future=()), not choices.own_shocks
        )

    @property
    def effects(self) -> Effects:
        """The final SARIMA's: the user's own, and the holidays and shocks that were found."""
        return self.regressors.effects

    @property
    def suggested_history(self) -> int:
        return sarima_history(
            self.period, *(season.length for season in self.choices.effects.seasons)
        )

    @property
    def most_history(self) -> int | None:
        """The points that a SARIMA learns from, where the series has more."""
        is_cut = len(self.data.series) - self.holdout > self.suggested_history
        return self.suggested_history if is_cut and not self.choices.all_history else None

    @once
    def training(self) -> Training:
        return self.data.training(self.regressors, self.holdout, self.period, self.most_history)

    @property
    def split(self) -> TrainTestSplit:
        return self.training.split

    @property
    def transfers(self) -> tuple[Transfer, ...]:
        """Those whose driver or event is in use."""
        effects = self.choices.effects
        names = {*driver_names(effects), *shock_groups(effects.shocks, self.frequency)}
        return tuple(each for each in self.choices.transfers if each.input in names)

    @once
    def own_preprocessing(self) -> Preprocessing:
        """As chosen or suggested in step 2."""
        choices, training = self.choices, self.training
        transform = choices.transform or training.suggested_transform.value
        D = training.suggested_D(transform).value if choices.D is None else choices.D
        D = D if self.period > 1 else 0
        d = training.suggested_d(transform, D).value if choices.d is None else choices.d
        return Preprocessing(transform, d, D, self.period, self.transfers)

    @property
    def preprocessing(self) -> Preprocessing:
        """Step 2's, unless a finished search across families has put another on top."""
        if self.choices.across_preprocessing and not self.choices.orders and self.job.finished:
            return self.job.winner.problem.preprocessing
        return self.own_preprocessing

    @property
    def differenced(self) -> Differenced:
        return self.training.differenced(self.preprocessing)

    @property
    def trail(self) -> list[tuple[str, Stationarity]]:
        """The tests after each step from the raw series to the chosen one."""
        last = self.preprocessing
        steps = {Preprocessing(period=last.period): "Raw"}
        steps.setdefault(replace(last, d=0, D=0), last.transform.label)
        for D in range(1, last.D + 1):  # first, as d is chosen from what it leaves
            steps[replace(last, d=0, D=D)] = f"D = {D}"
        for d in range(1, last.d + 1):
            steps[replace(last, d=d)] = f"d = {d}"
        return [
            (name, self.training.differenced(preprocessing).tests)
            for preprocessing, name in steps.items()
        ]

    @property
    def unit_root_tests(self) -> list[UnitRootTest]:
        values = self.differenced.series.to_numpy()
        return unit_root_tests(values, self.choices.test_trend, self.choices.test_lags)

    @property
    def correlogram(self) -> Correlogram:
        return self.differenced.correlogram(self.choices.lags or default_lags(self.period))

    @property
    def ranges(self) -> Ranges:
        own = self.training.differenced(self.own_preprocessing)
        return self.choices.ranges or own.suggested_ranges.value

    @once
    def job(self) -> SearchJob:
        own, preprocessings = self.own_preprocessing, [self.own_preprocessing]
        if self.choices.across_preprocessing:
            seasonal = (0, 1) if self.period > 1 else (0,)
            transforms = [Transform(), *([Transform(0.0)] if self.split.training.min() > 0 else [])]
            others = product([*transforms, own.transform], (0, 1), seasonal)
            preprocessings = [
                *(Preprocessing(*other, self.period, self.transfers) for other in others),
                own,
            ]
        return self.training.job(tuple(dict.fromkeys(preprocessings)), self.ranges.grid)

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
    def model_results(self) -> ModelResults:
        return self.training.model_results(self.model)

    @property
    def is_searched(self) -> bool:
        try:
            return self.training.has_job and self.job.finished
        except LagwiseError:
            return False

    def sarima(self, model: Model) -> Sarima:
        return Sarima(model, self.regressors.recipe, self.choices.textbook_bands, self.most_history)

    def check(self) -> None:
        """Raise what would keep the later steps from working, without fitting anything."""
        estimator = self.training.differenced(self.own_preprocessing).estimator
        if self.choices.orders:
            orders = self.model_of(self.choices.orders).orders
            estimator.problem.require_enough(orders)
            estimator.plan([orders])
        if self.choices.ranges or self.choices.across_preprocessing:
            self.job.wait(0)
