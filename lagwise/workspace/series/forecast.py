"""Step 5: the forecast of one series, of which its chart, figures and downloads are views."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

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
from lagwise.evaluation.cross_validation import choose_origins, suggest_horizon
from lagwise.evaluation.surprises import checked_series
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.structural import future_drivers
from lagwise.panel.overrides import Override, overridden
from lagwise.panel.task import SeriesResult
from lagwise.planning.stored import StoredForecast, StoredRun
from lagwise.regressors.drivers.values import driver_terms
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.workspace.choices import Analysis
from lagwise.workspace.steps.study import Study
from lagwise.workspace.storage.holding import held, holding

MEAN_OF_A_TABLE = Suggestion[Point]("mean", "Means add up, over series and over time.")


class SeriesForecast:
    """Of the series that the five steps show, under one scenario. It is cheap to make."""

    def __init__(self, analysis: Analysis, scenario: int = 0) -> None:
        self.analysis = analysis
        self.study = Study.of(analysis)
        self.scenario = scenario
        self.data, self.choices = self.study.data, self.study.choices
        self.frequency = self.data.frequency
        self.levels = analysis.outlook.levels
        self.label = f"Scenario {'AB'[scenario]}"
        check_horizon(analysis.outlook.horizon or 1)

    @property
    def has_second_scenario(self) -> bool:
        """Whether the user has typed any value for scenario B."""
        return any(
            x.scenario and x.column in self.choices.driver_lags for x in self.choices.effects.future
        )

    @property
    def scenarios(self) -> list["SeriesForecast"]:
        return [self, SeriesForecast(self.analysis, 1)] if self.has_second_scenario else [self]

    @once
    def suggested_horizon(self) -> Suggestion[int]:
        usual = suggest_horizon(self.study.forecasts.seasonal)
        past = self.data.series.index
        terms = driver_terms(self.study.recipe.effects, past, self.columns, usual.value, 0)
        known = int(terms.tail(usual.value).notna().all(axis=1).cummin().sum())
        lag = min(self.choices.driver_lags.values(), default=usual.value)
        if lag < known < usual.value:  # a lag alone is no reason to stop short
            return Suggestion(known, "The file gives the drivers' values this far ahead.")
        return usual

    @once
    def _stored(self) -> StoredForecast | None:
        """A table's is that of its rows, while the five steps show a series by itself."""
        return None if self.analysis.opened else held(self.analysis)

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
    def uses_drivers(self) -> bool:
        """The methods by themselves take none."""
        return self.charts_own_model or self.choices.forecaster == RECOMMENDED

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
            return self.study.stage.as_forecaster(self.study.model, self.choices.textbook_bands)
        return self.study.forecasts.fit(self.forecaster)

    @property
    def method(self) -> str:
        """Its name, or for the user's SARIMA the model's."""
        return self.study.model.name if self.charts_own_model else self.forecaster.name

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the charted forecast was made."""
        return self.fitted.notes(self.horizon, self.future)

    @once
    def columns(self) -> pd.DataFrame:
        """The file's other columns, under the plan in force."""
        columns = self.data.reading.columns
        plan = self.analysis.plan.drivers
        if not plan:
            return columns
        planned = plan.frame(self.analysis.opened, columns.index)
        return planned[planned.index > self.data.series.index[-1]].combine_first(columns)

    @once
    def future(self) -> pd.DataFrame:
        """The drivers' values for the steps ahead, NaN where nobody has given one."""
        past = self.data.series.index
        terms = driver_terms(self.choices.effects, past, self.columns, self.horizon, self.scenario)
        return terms.tail(self.horizon)

    def _under_future(self, key: object, compute: Callable[[], Any]) -> Any:
        """Remembered for as long as the drivers' future values stay the same."""
        given = (
            self.choices.effects.future,
            self.analysis.plan.digest,
            self.horizon,
            self.scenario,
        )
        return self.data.derived.get((key, given), compute)

    @property
    def assumed_drivers(self) -> pd.DataFrame:
        """As `future`, with the blanks forecast."""
        series = self.study.forecasts.series
        return self._under_future(
            series,
            lambda: future_drivers(series, self.horizon, self.future)[0].set_axis(self.index),
        )

    @once
    def overrides(self) -> tuple[Override, ...]:
        """Those in force."""
        own = (x for x in self.analysis.plan.overrides if x.series == self.analysis.opened)
        return tuple(each for each in own if each.covers(self.index).any())

    def distribution(self, scenario: int = 0) -> ForecastDistribution:
        """What is charted: the statistical forecast under the user's overrides."""
        made = self.scenarios[scenario] if scenario else self
        return self.data.derive(overridden, made.statistical, self.overrides)

    @property
    def statistical(self) -> ForecastDistribution:
        """As it was saved, until the user asks for a fresh one."""
        if run := self.saved:
            return self.data.derived.get(run, lambda: run.series[0].distribution(self.index))
        return self.fresh

    @property
    def fresh(self) -> ForecastDistribution:
        fitted = self.fitted
        return self._under_future(fitted, lambda: fitted.forecast(self.horizon, self.future))

    def _table(self) -> pd.DataFrame:
        before = self.statistical if self.overrides and not self.scenario else None
        return pd.DataFrame(
            forecast_columns(self.distribution(), self.levels, self.point, before), self.index
        )

    def forecast(self) -> pd.DataFrame:
        """By time, in the columns of `forecast_columns`."""
        return self.by_scenario(SeriesForecast._table)

    def by_scenario(self, table: Callable[["SeriesForecast"], pd.DataFrame]) -> pd.DataFrame:
        """Scenario A's columns, and then B's if there is one."""
        main, *others = map(table, self.scenarios)
        return main.join(others[0].add_prefix("scenario_b_")) if others else main

    @property
    def origins(self) -> tuple[int, ...]:
        if (count := self.choices.origins) == 0:
            return ()
        series = self.study.forecasts.seasonal
        return choose_origins(series, self.horizon, count, self.choices.origin_span)

    def backtest(self, forecaster: Forecaster) -> Backtest:
        """Of the point forecast, and from the same origins for every forecaster."""
        tested = self.study.forecasts.backtest(forecaster, self.origins, self.horizon)
        return tested.of_point(self.point)

    def check(self, last: int | str | None = None) -> pd.DataFrame:
        """The latest values against this forecaster's forecast from before them."""
        series = self.study.forecasts.series
        return self.data.derive(checked_series, self.forecaster, series, last, self.point)

    @property
    def _stored_run(self) -> StoredRun | None:
        return self._stored.run(self.analysis.plan.digest, self.scenario) if self._stored else None

    @property
    def saved(self) -> StoredRun | None:
        """The stored forecast, where a fresh one would differ from it."""
        if not (run := self._stored_run):
            return None

        def is_same() -> bool:
            with suppress(LagwiseError):
                both = (run.series[0].distribution(self.index), self.fresh)
                stored, fresh = ([each.mean, *each.columns().values()] for each in both)
                return np.allclose(stored, fresh, rtol=1e-9, atol=0)
            return False

        return None if self.data.derived.get(("is same", run), is_same) else run

    def _record(self) -> StoredRun:
        result = SeriesResult({}, self.forecaster.name, Tabulated.of(self.fresh, self.levels))
        return StoredRun.of({(): result}, self.analysis.plan.digest, self.scenario)

    def with_forecast(self) -> Analysis:
        """The analysis, holding its forecast. None has been made while that waits for a search."""
        with suppress(LagwiseError):
            if not self.charts_own_model or self.choices.orders or self.study.is_searched:
                runs = [each._stored_run or each._record() for each in self.scenarios]
                return holding(self.analysis, self.horizon, runs)
        return self.analysis
