"""One SARIMA model as a `Forecaster`, with textbook or calibrated prediction intervals."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import LocationScale
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.memo import once
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import proposed_shift
from lagwise.errors import DataError, FitError
from lagwise.evaluation.calibration import DOF, Calibration, calibrate, calibration_origins
from lagwise.evaluation.cross_validation import windows
from lagwise.forecasters.future_drivers import driver_notes
from lagwise.forecasters.sarima_predictions import past_predictions, widened_prediction
from lagwise.forecasters.sarima_regressors import FittedRegressors, Regressors
from lagwise.forecasters.sizes import adding_up_to, in_units
from lagwise.forecasters.structural import future_drivers
from lagwise.forecasters.with_effects import level_of
from lagwise.regressors.naming import component_of, season_component
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Model

OWN_MODEL = "Your model"
MODEL_DOUBT = 1.1  # one model is never quite the right one; an ensemble needs no such allowance
PARTS_DOUBT = 1.2  # the structural model's parts fit the past better than they will the future


@dataclass(frozen=True)
class Sarima:
    """A regression with SARIMA errors."""

    model: Model
    regressors: Regressors = Regressors()
    textbook: bool = False
    history: int | None = None  # the latest points that it learns from; None for all
    name: str = OWN_MODEL

    def problem(self, regressors: FittedRegressors) -> PreparedSeries:
        """Values that the transform does not allow get the shift that they need."""
        values, preprocessing = regressors.series.values, self.model.preprocessing
        values = values.iloc[-(self.history or 0) :]
        try:
            preprocessing.transform.check(values)
        except DataError:
            shifted = replace(preprocessing.transform, shift=proposed_shift(values))
            preprocessing = replace(preprocessing, transform=shifted)
        return lenient_problem(values, preprocessing, regressors.columns().iloc[-len(values) :])

    def fit(self, series: TimeSeries) -> "SarimaFit":
        """From no earlier estimate. On a long series, its latest stretch gives the ARMA terms."""
        regressors = self.regressors.fit(series)
        problem = self.problem(regressors)
        problem.require_enough(self.model.orders)
        estimator = Estimator(problem, explore=False)
        found = (estimator.stand_in if problem.is_expensive else estimator).estimate(
            self.model.orders
        )
        if not found.usable:
            raise FitError(f"{self.model.label} could not be refitted. Lower the orders.")
        loglik = found.loglik if found.problem is problem else math.nan
        return SarimaFit(self, regressors, replace(found, problem=problem, loglik=loglik))


@dataclass(frozen=True, eq=False)
class SarimaFit(FittedForecaster):
    sarima: Sarima
    regressors: FittedRegressors
    estimate: Estimate

    @once
    def series(self) -> TimeSeries:
        period = self.estimate.model.preprocessing.period
        return replace(self.regressors.series[-(self.sarima.history or 0) :], chosen_period=period)

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        """Its intervals also allow for the drivers' values that had to be forecast."""
        drivers = future_drivers(self.series, horizon, future)
        made = self._forecast(horizon, drivers.values)
        variance = drivers.variance(lambda values: self._forecast(horizon, values).centre)
        return replace(made, scale=np.sqrt(made.scale**2 + variance))

    @property
    def residuals(self) -> pd.Series:
        return self.estimate.residuals().reindex(self.series.index)

    def notes(self, horizon: int, future: pd.DataFrame | None = None) -> tuple[str, ...]:
        return driver_notes(self.series, horizon, future)

    def components(self, horizon: int, future: pd.DataFrame | None = None) -> pd.DataFrame:
        made, series = self.forecast(horizon, future), self.series
        regression = self._regression(future_drivers(series, horizon, future).values)
        total = sum(regression.values(), np.zeros(len(series) + horizon))
        rest = made.centre - total[-horizon:]
        past = made.transform.apply(series.filled) - total[:-horizon]
        period = self.estimate.model.preprocessing.period
        level = level_of(past, rest, period)
        parts = {season_component(period, series.frequency): rest - level} if period > 1 else {}
        for name, part in regression.items():
            shown = component_of(name, series)
            parts[shown] = parts.get(shown, 0) + part[-horizon:]
        felt = {name: part for name, part in parts.items() if part.any()}
        return pd.DataFrame(
            adding_up_to(made.mean, in_units(level, felt, made.transform)), made.index
        )

    def _regression(self, future: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each regressor's part, past and ahead. A driver's counts from its past mean."""
        estimate, n = self.ahead(future), len(self.series)
        beta = estimate.solve().beta[int(estimate.orders.constant) :]
        table = estimate.problem.regressors.iloc[: n + len(future)].fillna(0.0)
        drivers = table.columns.intersection(self.series.drivers.columns)
        table[drivers] -= table[drivers].iloc[:n].mean() * (table[drivers].nunique() > 2)
        return {name: table[name].to_numpy() * size for name, size in zip(table, beta, strict=True)}

    def ahead(self, future: pd.DataFrame) -> Estimate:
        """The estimate, with the regressors' rows for the steps ahead."""
        problem = self.estimate.problem
        if not problem.n_regressors:
            return self.estimate
        built = self.regressors.columns(future).iloc[-len(self.series) - len(future) :]
        table = built.reindex(columns=problem.inputs.columns, fill_value=0.0)
        return replace(self.estimate, problem=problem.with_inputs(table))

    def _forecast(self, horizon: int, future: pd.DataFrame) -> LocationScale:
        estimate, floor = self.ahead(future), self.series.floor
        if self.sarima.textbook and not math.isnan(estimate.loglik):
            return replace(FittedModel(estimate).distribution(horizon), floor=floor)
        index, transform = self.series.future_index(horizon), estimate.model.preprocessing.transform
        psi = estimate.psi(horizon)
        if self.sarima.textbook:
            return LocationScale(index, transform, *estimate.predict(horizon), psi, floor=floor)
        centre, deviation = widened_prediction(estimate, horizon)
        doubt = MODEL_DOUBT * (PARTS_DOUBT if self.regressors.adjustment else 1)
        scale, stretch = self._calibration.scale(doubt * deviation), self._calibration.stretch
        return LocationScale(
            index, transform, centre, scale, psi, DOF, floor=floor, stretch=stretch
        )

    @once
    def _calibration(self) -> Calibration:
        series, transform = self.series, self.estimate.model.preprocessing.transform
        cuts, reach = calibration_origins(series)
        centre, deviation = past_predictions(self.estimate, cuts, reach)
        actual = windows(transform.apply(series.array), cuts, reach)
        with np.errstate(divide="ignore", invalid="ignore"):
            return calibrate((actual - centre) / deviation, cuts, series)
