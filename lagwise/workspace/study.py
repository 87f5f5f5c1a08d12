"""An analysis with its suggestions filled in: what the pages, downloads and command line ask."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.limits import sarima_history
from lagwise.core.memo import once
from lagwise.core.point import needs_mean
from lagwise.core.series import check_horizon, future_index
from lagwise.core.suggestion import Suggestion
from lagwise.core.tabulated import Tabulated
from lagwise.core.transform import Transform
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.evaluation.backtest import Backtest
from lagwise.evaluation.cross_validation import suggest_horizon
from lagwise.forecasters.sarima import Sarima
from lagwise.forecasters.sarima_regressors import FittedRegressors
from lagwise.panel.overrides import Overridden, Override, overridden
from lagwise.panel.task import SeriesResult
from lagwise.planning.plans import digest_of
from lagwise.planning.stored import StoredForecast, StoredRun
from lagwise.regressors import Effects
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.drivers import driver_terms
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.stats.correlogram import Correlogram, default_lags
from lagwise.stats.stationarity import Stationarity
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.choices import Analysis, Ranges
from lagwise.workspace.dataset import dataset
from lagwise.workspace.results.forecasts import Forecasts
from lagwise.workspace.steps.differenced import Differenced
from lagwise.workspace.steps.model_results import ModelResults
from lagwise.workspace.steps.split import TrainTestSplit
from lagwise.workspace.steps.training import Training
from lagwise.workspace.storage.holding import held, holding


class Study:
    """Cheap to make: results are remembered by the stage that they depend on, not here."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.data = dataset(analysis.source, analysis.reading, analysis.start, analysis.end)
        self.frequency, self.name = self.data.frequency, self.data.reading.name
        self.holdout = _chosen(analysis.holdout, self.data.suggested_holdout.value)
        self.data.require_room(self.holdout, analysis.period)
        check_horizon(analysis.horizon or 1)

    @once
    def suggested_period(self) -> Suggestion[int]:
        return self.data.suggested_period(self.holdout)

    @once
    def period(self) -> int:
        """The SARIMA's season length."""
        return self.analysis.period or self.suggested_period.value

    @once
    def forecasts(self) -> Forecasts:
        """Only what the user has said reaches them, so that they match `auto_forecast`."""
        analysis, effects = self.analysis, self.analysis.effects
        is_own = analysis.period and analysis.period != self.suggested_period.value
        assumptions = Assumptions(
            effects.calendar.place or (False if analysis.own_calendar else None),
            effects.shocks,
            tuple(season.length for season in effects.seasons),
            analysis.rejected_shocks,
        )
        period = analysis.period if is_own else None
        return self.data.forecasts(effects.drivers, period, assumptions, analysis.pretrained)

    @property
    def regressors(self) -> FittedRegressors:
        """The SARIMA's, on all the data. Future values change no fit, so they are left out."""
        analysis = self.analysis
        return self.forecasts.regressors(
            replace(analysis.effects, future=()), not analysis.own_shocks
        )

    @property
    def effects(self) -> Effects:
        """The final SARIMA's: the user's own, and the holidays and shocks that were found."""
        return self.regressors.effects

    @property
    def suggested_history(self) -> int:
        return sarima_history(
            self.period, *(season.length for season in self.analysis.effects.seasons)
        )

    @property
    def most_history(self) -> int | None:
        """The points that a SARIMA learns from, where the series has more."""
        is_cut = len(self.data.series) - self.holdout > self.suggested_history
        return self.suggested_history if is_cut and not self.analysis.all_history else None

    @once
    def training(self) -> Training:
        return self.data.training(self.regressors, self.holdout, self.period, self.most_history)

    @property
    def split(self) -> TrainTestSplit:
        return self.training.split

    @once
    def suggested_horizon(self) -> Suggestion[int]:
        usual = suggest_horizon(self.forecasts.seasonal)
        drivers = self._drivers_ahead(replace(self.analysis.effects, future=()), usual.value, 0)
        known = int(drivers.notna().all(axis=1).cummin().sum())
        lag = min((driver.lag for driver in self.analysis.effects.drivers), default=0)
        if lag < known < usual.value:  # a lag alone is no reason to stop short
            return Suggestion(known, "The file gives the drivers' values this far ahead.")
        return usual

    @once
    def horizon(self) -> int:
        if self._stored:
            return self._stored.horizon
        return self.analysis.horizon or self.suggested_horizon.value

    @once
    def _stored(self) -> StoredForecast | None:
        """A table's is that of its rows, while the five steps show a series by itself."""
        return None if self.analysis.table else held(self.analysis)

    @once
    def columns(self) -> pd.DataFrame:
        """The file's other columns, under the plan in force."""
        columns, plan = self.data.reading.columns, self.analysis.plan_in_force
        if not plan:
            return columns
        planned = plan.frame(self.analysis.focus, columns.index)
        return planned[planned.index > self.data.series.index[-1]].combine_first(columns)

    @property
    def title(self) -> str:
        return self._picked_from(self.analysis.title)

    @property
    def subject(self) -> str:
        """What is forecast, such as "Sales, Store 12"."""
        return self._picked_from(self.name)

    def _picked_from(self, whole: str) -> str:
        where = self.analysis.reading.where
        picked = (f"{column} {text}" if len(text) < 3 else text for column, text in where)
        return ", ".join([whole, *picked])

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
        for D in range(1, last.D + 1):  # first, as d is chosen from what it leaves
            steps[replace(last, d=0, D=D)] = f"D = {D}"
        for d in range(1, last.d + 1):
            steps[replace(last, d=d)] = f"d = {d}"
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
            transforms = [Transform(), *([Transform(0.0)] if self.split.training.min() > 0 else [])]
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

    @property
    def charts_own_model(self) -> bool:
        return self.analysis.forecaster not in self.forecasts.forecasters

    @property
    def has_model(self) -> bool:
        """Whether the user's SARIMA is charted, or else known without waiting for a search."""
        return bool(self.charts_own_model or self.analysis.orders or self.is_searched)

    @property
    def is_searched(self) -> bool:
        try:
            return self.training.has_job and self.job.finished
        except LagwiseError:
            return False

    def sarima(self, model: Model) -> Sarima:
        return Sarima(
            model, self.regressors.recipe, self.analysis.textbook_bands, self.most_history
        )

    @property
    def forecaster(self) -> Forecaster:
        """The one that is charted and downloaded."""
        return self.forecasts.forecasters.get(self.analysis.forecaster) or self.sarima(self.model)

    @property
    def fitted(self) -> FittedForecaster:
        """That forecaster on all the data."""
        if self.charts_own_model:
            return self.model_results.fit(self.analysis.textbook_bands)
        return self.forecasts.fit(self.forecaster)

    def future(self, scenario: int = 0) -> pd.DataFrame:
        """The drivers' values for the steps ahead, NaN where nobody has given one."""
        return self._drivers_ahead(self.analysis.effects, self.horizon, scenario)

    def _drivers_ahead(self, effects: Effects, horizon: int, scenario: int) -> pd.DataFrame:
        return driver_terms(effects, self.data.series.index, self.columns, horizon, scenario).iloc[
            -horizon:
        ]

    @once
    def overrides_in_force(self) -> tuple[Override, ...]:
        own = (each for each in self.analysis.overrides if each.series == self.analysis.focus)
        return tuple(each for each in own if each.covers(self.future_index).any())

    def distribution(self, scenario: int = 0) -> ForecastDistribution:
        """What is charted: the statistical forecast under the user's overrides."""
        made, own = self.statistical(scenario), self.overrides_in_force
        return self.data.derived.get((made, own), lambda: overridden(made, own))

    def statistical(self, scenario: int = 0) -> ForecastDistribution:
        """As it was saved, until the user asks for a fresh one."""
        if not (run := self.saved(scenario)):
            return self.fresh(scenario)
        return self.data.distributions.get(
            run, lambda: run.series[0].distribution(self.future_index)
        )

    def fresh(self, scenario: int = 0) -> ForecastDistribution:
        fitted = self.fitted
        return self.data.distributions.get(
            (fitted, self.future_key, scenario),
            lambda: fitted.forecast(self.horizon, self.future(scenario)),
        )

    @property
    def future_key(self) -> Hashable:
        """All that the drivers' future values depend on."""
        analysis = self.analysis
        return analysis.effects.future, digest_of(analysis.plan_in_force), self.horizon

    def _stored_run(self, scenario: int) -> StoredRun | None:
        plan = digest_of(self.analysis.plan_in_force)
        return self._stored.run(plan, scenario) if self._stored else None

    def saved(self, scenario: int = 0) -> StoredRun | None:
        """The stored forecast, where a fresh one would differ from it."""
        if not (run := self._stored_run(scenario)):
            return None

        def is_same() -> bool:
            with suppress(LagwiseError):
                both = (run.series[0].distribution(self.future_index), self.fresh(scenario))
                stored, fresh = ([each.mean, *each.columns().values()] for each in both)
                return np.allclose(stored, fresh, rtol=1e-9, atol=0)
            return False

        return None if self.data.derived.get((is_same.__name__, run), is_same) else run

    def with_forecast(self) -> Analysis:
        """The analysis, holding its forecast. None has been made while that waits for a search."""
        if self.charts_own_model and not (self.analysis.orders or self.is_searched):
            return self.analysis

        def record(scenario: int) -> StoredRun:
            made = Tabulated.of(self.fresh(scenario), self.analysis.levels)
            result = SeriesResult({}, self.forecaster.name, made)
            return StoredRun.of({(): result}, digest_of(self.analysis.plan_in_force), scenario)

        with suppress(LagwiseError):
            runs = [self._stored_run(each) or record(each) for each in self.scenarios]
            return holding(self.analysis, self.horizon, runs)
        return self.analysis

    @property
    def shows_mean(self) -> bool:
        """Whether the forecast is charted by its mean, as its medians would not add up to that."""
        made = self.statistical()
        return needs_mean(made.mean, made.median)

    def point(self, made: ForecastDistribution) -> np.ndarray:
        return made.mean if self.shows_mean else made.median

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the charted forecast was made."""
        return self.fitted.notes(self.horizon, self.future())

    @property
    def future_index(self) -> pd.Index:
        return future_index(self.data.series.index, self.horizon)

    @property
    def has_second_scenario(self) -> bool:
        effects = self.analysis.effects
        drivers = {driver.column for driver in effects.drivers}
        return any(each.scenario and each.column in drivers for each in effects.future)

    @property
    def scenarios(self) -> range:
        return range(1 + self.has_second_scenario)

    def by_scenario(self, table: Callable[[int], pd.DataFrame]) -> pd.DataFrame:
        """Scenario A's columns, and then B's if there is one."""
        if self.has_second_scenario:
            return table(0).join(table(1).add_prefix("scenario_b_"))
        return table(0)

    def forecast(self) -> pd.DataFrame:
        """The median and the bands, with the mean beside them where that is what is charted."""

        def of(scenario: int) -> pd.DataFrame:
            made = self.distribution(scenario)
            table = made.table(self.analysis.levels)
            if isinstance(made, Overridden) and not scenario:
                table["statistical"] = made.statistical.median
            return table.assign(mean=made.mean) if self.shows_mean else table

        return self.by_scenario(of)

    @property
    def origins(self) -> tuple[int, ...]:
        return self.forecasts.origins(
            self.horizon, self.analysis.origins, self.analysis.origin_span
        )

    def backtest(self, forecaster: Forecaster) -> Backtest:
        """From the same origins for every forecaster."""
        return self.forecasts.backtest(forecaster, self.origins, self.horizon)

    @property
    def holdout_label(self) -> str:
        return f"last {self.holdout:,} held out" if self.holdout else "nothing held out"

    @property
    def effects_label(self) -> str:
        effects = self.effects
        kinds = (
            (effects.drivers, "driver"),
            (self.analysis.effects.shocks, "marked time"),
            (effects.seasons, "further season"),
        )
        named = [counted(len(items), noun) for items, noun in kinds if items]
        return ", ".join(
            named + ["holidays" if effects.calendar.place else "calendar"] * bool(effects.calendar)
        )

    def check(self) -> None:
        """Raise what would keep the later steps from working, without fitting anything."""
        _ = self.origins
        estimator = self.training.differenced(self.own_preprocessing).estimator
        if self.analysis.orders:
            orders = self.model_of(self.analysis.orders).orders
            estimator.problem.require_enough(orders)
            estimator.plan([orders])
        if self.analysis.ranges or self.analysis.across_preprocessing:
            self.job.wait(0)


def _chosen(choice: int | None, suggestion: int) -> int:
    return suggestion if choice is None else choice
