"""Step 5: the forecast of one series, of which its chart, figures and downloads are views."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.memo import once
from lagwise.core.point import Point, forecast_columns
from lagwise.core.series import check_horizon, future_index
from lagwise.core.suggestion import Suggestion
from lagwise.core.tabulated import Tabulated
from lagwise.errors import LagwiseError
from lagwise.evaluation.backtest import Backtest
from lagwise.evaluation.cross_validation import suggest_horizon
from lagwise.evaluation.surprises import checked_series
from lagwise.panel.overrides import Override, overridden
from lagwise.panel.task import SeriesResult
from lagwise.planning.plans import digest_of
from lagwise.planning.stored import StoredForecast, StoredRun
from lagwise.regressors import Effects
from lagwise.regressors.drivers.values import driver_terms
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.workspace.choices import Analysis
from lagwise.workspace.steps.study import Study
from lagwise.workspace.storage.holding import held, holding

MEAN_OF_A_TABLE = Suggestion[Point]("mean", "Means add up, over series and over time.")


class SeriesForecast:
    """Of the series that the five steps show. Cheap to make, as its `study` is."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.study = analysis, Study.of(analysis)
        self.data, self.choices = self.study.data, self.study.choices
        self.frequency, self.levels = self.data.frequency, analysis.outlook.levels
        check_horizon(analysis.outlook.horizon or 1)

    @once
    def suggested_horizon(self) -> Suggestion[int]:
        usual, effects = suggest_horizon(self.study.forecasts.seasonal), self.choices.effects
        drivers = self._drivers_ahead(replace(effects, future=()), usual.value, 0)
        known = int(drivers.notna().all(axis=1).cummin().sum())
        lag = min((driver.lag for driver in effects.drivers), default=0)
        if lag < known < usual.value:  # a lag alone is no reason to stop short
            return Suggestion(known, "The file gives the drivers' values this far ahead.")
        return usual

    @once
    def horizon(self) -> int:
        if self._stored:
            return self._stored.horizon
        return self.analysis.outlook.horizon or self.suggested_horizon.value

    @property
    def index(self) -> pd.Index:
        return future_index(self.data.series.index, self.horizon)

    @once
    def suggested_point(self) -> Suggestion[Point]:
        if self.analysis.data.keys:
            return MEAN_OF_A_TABLE
        if is_intermittent(self.study.forecasts.series):
            return Suggestion("mean", "Demand is intermittent, so the median is often zero.")
        return Suggestion("median", "The value is as likely to fall above it as below it.")

    @property
    def point(self) -> Point:
        return self.analysis.outlook.point or self.suggested_point.value

    @property
    def charts_own_model(self) -> bool:
        return self.choices.forecaster not in self.study.forecasts.forecasters

    @property
    def has_model(self) -> bool:
        """Whether the user's SARIMA is charted, or else known without waiting for a search."""
        return bool(self.charts_own_model or self.choices.orders or self.study.is_searched)

    @property
    def forecaster(self) -> Forecaster:
        """The one that is charted and downloaded."""
        study = self.study
        return study.forecasts.forecasters.get(self.choices.forecaster) or study.sarima(study.model)

    @property
    def fitted(self) -> FittedForecaster:
        """That forecaster on all the data."""
        if self.charts_own_model:
            return self.study.model_results.fit(self.choices.textbook_bands)
        return self.study.forecasts.fit(self.forecaster)

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the charted forecast was made."""
        return self.fitted.notes(self.horizon, self.future())

    @once
    def columns(self) -> pd.DataFrame:
        """The file's other columns, under the plan in force."""
        columns, plan = self.data.reading.columns, self.analysis.plan.drivers
        if not plan:
            return columns
        planned = plan.frame(self.analysis.opened, columns.index)
        return planned[planned.index > self.data.series.index[-1]].combine_first(columns)

    def future(self, scenario: int = 0) -> pd.DataFrame:
        """The drivers' values for the steps ahead, NaN where nobody has given one."""
        return self._drivers_ahead(self.choices.effects, self.horizon, scenario)

    def _drivers_ahead(self, effects: Effects, horizon: int, scenario: int) -> pd.DataFrame:
        terms = driver_terms(effects, self.data.series.index, self.columns, horizon, scenario)
        return terms.iloc[-horizon:]

    @property
    def future_key(self) -> Hashable:
        """All that the drivers' future values depend on."""
        return self.choices.effects.future, digest_of(self.analysis.plan.drivers), self.horizon

    @property
    def scenarios(self) -> range:
        """Scenario A, and B if the user has typed any value for it."""
        effects = self.choices.effects
        drivers = {driver.column for driver in effects.drivers}
        return range(1 + any(x.scenario and x.column in drivers for x in effects.future))

    @property
    def has_second_scenario(self) -> bool:
        return len(self.scenarios) > 1

    @once
    def overrides(self) -> tuple[Override, ...]:
        """Those in force."""
        own = (x for x in self.analysis.plan.overrides if x.series == self.analysis.opened)
        return tuple(each for each in own if each.covers(self.index).any())

    def distribution(self, scenario: int = 0) -> ForecastDistribution:
        """What is charted: the statistical forecast under the user's overrides."""
        made, own = self.statistical(scenario), self.overrides
        return self.data.derived.get((made, own), lambda: overridden(made, own))

    def statistical(self, scenario: int = 0) -> ForecastDistribution:
        """As it was saved, until the user asks for a fresh one."""
        if not (run := self.saved(scenario)):
            return self.fresh(scenario)
        return self.data.distributions.get(run, lambda: run.series[0].distribution(self.index))

    def fresh(self, scenario: int = 0) -> ForecastDistribution:
        fitted = self.fitted
        return self.data.distributions.get(
            (fitted, self.future_key, scenario),
            lambda: fitted.forecast(self.horizon, self.future(scenario)),
        )

    def forecast(self) -> pd.DataFrame:
        """By time, in the columns of `forecast_columns`."""

        def of(scenario: int) -> pd.DataFrame:
            before = self.statistical() if self.overrides and not scenario else None
            columns = forecast_columns(self.distribution(scenario), self.levels, self.point, before)
            return pd.DataFrame(columns, self.index)

        return self.by_scenario(of)

    def by_scenario(self, table: Callable[[int], pd.DataFrame]) -> pd.DataFrame:
        """Scenario A's columns, and then B's if there is one."""
        main, *others = map(table, self.scenarios)
        return main.join(others[0].add_prefix("scenario_b_")) if others else main

    @property
    def origins(self) -> tuple[int, ...]:
        count, span = self.choices.origins, self.choices.origin_span
        return () if count == 0 else self.study.forecasts.origins(self.horizon, count, span)

    def backtest(self, forecaster: Forecaster) -> Backtest:
        """Of the point forecast, and from the same origins for every forecaster."""
        tested = self.study.forecasts.backtest(forecaster, self.origins, self.horizon)
        return tested.of_point(self.point)

    def check(self, last: int | str | None = None) -> pd.DataFrame:
        """The latest values against this forecaster's forecast from before them."""
        given = (self.forecaster, self.study.forecasts.series, last, self.point)
        return self.data.derived.get(given, lambda: checked_series(*given))

    @once
    def _stored(self) -> StoredForecast | None:
        """A table's is that of its rows, while the five steps show a series by itself."""
        return None if self.analysis.opened else held(self.analysis)

    def _stored_run(self, scenario: int) -> StoredRun | None:
        plan = digest_of(self.analysis.plan.drivers)
        return self._stored.run(plan, scenario) if self._stored else None

    def saved(self, scenario: int = 0) -> StoredRun | None:
        """The stored forecast, where a fresh one would differ from it."""
        if not (run := self._stored_run(scenario)):
            return None

        def is_same() -> bool:
            with suppress(LagwiseError):
                both = (run.series[0].distribution(self.index), self.fresh(scenario))
                stored, fresh = ([each.mean, *each.columns().values()] for each in both)
                return np.allclose(stored, fresh, rtol=1e-9, atol=0)
            return False

        return None if self.data.derived.get((is_same.__name__, run), is_same) else run

    def with_forecast(self) -> Analysis:
        """The analysis, holding its forecast. None has been made while that waits for a search."""
        if self.charts_own_model and not (self.choices.orders or self.study.is_searched):
            return self.analysis

        def record(scenario: int) -> StoredRun:
            made = Tabulated.of(self.fresh(scenario), self.levels)
            result = SeriesResult({}, self.forecaster.name, made)
            return StoredRun.of({(): result}, digest_of(self.analysis.plan.drivers), scenario)

        with suppress(LagwiseError):
            runs = [self._stored_run(each) or record(each) for each in self.scenarios]
            return holding(self.analysis, self.horizon, runs)
        return self.analysis
