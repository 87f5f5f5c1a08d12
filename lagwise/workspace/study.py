"""An analysis with its suggestions filled in: what the pages, downloads and command line ask."""

from dataclasses import replace
from itertools import product

import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.memo import once
from lagwise.core.series import check_horizon, future_index
from lagwise.core.transform import Transform
from lagwise.core.wording import counted
from lagwise.evaluation import Backtest, Recommendation
from lagwise.regressors import Effects
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.stats.correlogram import Correlogram, default_lags
from lagwise.stats.stationarity import Stationarity
from lagwise.workspace.choices import Analysis, Ranges
from lagwise.workspace.dataset import dataset
from lagwise.workspace.differenced import Differenced
from lagwise.workspace.jobs import SearchJob
from lagwise.workspace.model_results import ModelResults


class Study:
    """Cheap to make: results are remembered by the stage that they depend on, not here."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.data = dataset(analysis.source, analysis.reading, analysis.start, analysis.end)
        self.frequency, self.name = self.data.frequency, self.data.reading.name
        self.holdout = _chosen(analysis.holdout, self.data.suggested_holdout.value)
        self.suggested_seasons = self.data.suggested_seasons(self.holdout)
        self.period = _chosen(analysis.period, self.suggested_seasons.value[0])
        self.effects = self._effects()
        # Future values change no fit, so typing one must not start the search again.
        self.training = self.data.training(
            self.holdout, self.period, replace(self.effects, future=())
        )
        self.split = self.training.split
        self.horizon = check_horizon(_chosen(analysis.horizon, self.split.suggested_horizon.value))

    def _effects(self) -> Effects:
        if self.analysis.own_seasons:
            return self.analysis.effects
        further = self.suggested_seasons.value[1]
        seasons = tuple(each for each in further if round(each.length) != self.period)
        return replace(self.analysis.effects, seasons=seasons)

    @property
    def title(self) -> str:
        stem = self.analysis.source.name.rpartition(".")[0] or self.analysis.source.name
        where = self.analysis.reading.where
        picked = (f"{column} {text}" if len(text) < 3 else text for column, text in where)
        return ", ".join([stem, *picked])

    @once
    def own_preprocessing(self) -> Preprocessing:
        """As chosen or suggested in step 2."""
        analysis, training = self.analysis, self.training
        transform = analysis.transform or training.suggested_transform.value
        D = training.suggested_D(transform).value if analysis.D is None else analysis.D
        D = D if self.period > 1 else 0
        d = training.suggested_d(transform, D).value if analysis.d is None else analysis.d
        return Preprocessing(transform, d, D, self.period)

    @property
    def preprocessing(self) -> Preprocessing:
        """Step 2's, unless a finished search across families has put another on top."""
        if self.analysis.across_preprocessing and not self.analysis.orders and self.job.finished:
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
        for d in range(1, last.d + 1):
            steps[replace(last, d=d, D=0)] = f"d = {d}"
        for D in range(1, last.D + 1):
            steps[replace(last, D=D)] = f"D = {D}"
        return [
            (name, self.training.differenced(preprocessing).tests)
            for preprocessing, name in steps.items()
        ]

    @property
    def correlogram(self) -> Correlogram:
        return self.differenced.correlogram(self.analysis.lags or default_lags(self.period))

    @property
    def ranges(self) -> Ranges:
        own = self.training.differenced(self.own_preprocessing)
        return self.analysis.ranges or own.suggested_ranges.value

    @once
    def job(self) -> SearchJob:
        own, preprocessings = self.own_preprocessing, [self.own_preprocessing]
        if self.analysis.across_preprocessing:
            seasonal = (0, 1) if self.period > 1 else (0,)
            transforms = [Transform(), *([Transform(0.0)] if self.split.whole.min() > 0 else [])]
            others = product([*transforms, own.transform], (0, 1), seasonal)
            preprocessings = [*(Preprocessing(*other, self.period) for other in others), own]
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
        orders = self.analysis.orders
        return self.model_of(orders) if orders else self.job.winner.model

    @property
    def model_results(self) -> ModelResults:
        return self.training.model_results(self.model)

    def recommendation(self, scenario: int = 0) -> Recommendation:
        return self.split.recommendation(self.effects.future, self.horizon, scenario)

    def distribution(self, scenario: int = 0) -> ForecastDistribution:
        """The forecast that is charted and downloaded."""
        if self.analysis.recommended:
            return self.recommendation(scenario).distribution
        textbook = self.analysis.textbook_bands
        return self.model_results.distribution(
            self.effects.future, self.horizon, scenario, textbook
        )

    @property
    def future_index(self) -> pd.Index:
        return future_index(self.data.series.index, self.horizon)

    @property
    def has_second_scenario(self) -> bool:
        drivers = {driver.column for driver in self.effects.drivers}
        return any(each.scenario and each.column in drivers for each in self.effects.future)

    def forecast(self) -> pd.DataFrame:
        table = self.distribution().table()
        if self.has_second_scenario:
            return table.join(self.distribution(1).table().add_prefix("scenario_b_"))
        return table

    def backtest(self) -> Backtest:
        """Of the forecast that is charted."""
        if self.analysis.recommended:
            return self.split.recommended_backtest(self.horizon)
        return self.model_results.backtest(self.horizon, self.analysis.textbook_bands)

    @property
    def holdout_label(self) -> str:
        return f"last {self.holdout:,} held out" if self.holdout else "nothing held out"

    @property
    def effects_label(self) -> str:
        effects = self.effects
        kinds = (
            (effects.drivers, "driver"),
            (effects.shocks, "shock"),
            (effects.seasons, "further season"),
        )
        named = [counted(len(items), noun) for items, noun in kinds if items]
        return ", ".join(named + ["calendar"] * bool(effects.calendar))

    def check(self) -> None:
        """Raise what would keep the later steps from working, without fitting anything."""
        estimator = self.training.differenced(self.own_preprocessing).estimator
        if self.analysis.orders:
            orders = self.model_of(self.analysis.orders).orders
            estimator.problem.require_enough(orders)
            estimator.plan([orders])
        if self.analysis.ranges or self.analysis.across_preprocessing:
            self.job.wait(0)


def _chosen(choice: int | None, suggestion: int) -> int:
    return suggestion if choice is None else choice
