"""One SARIMA model as a `Forecaster`, with calibrated or textbook prediction intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries, Recipe
from lagwise.box_jenkins.prediction import Prediction
from lagwise.core import amounts, mixture
from lagwise.core.distribution import LocationScale
from lagwise.core.findings import Finding, Measure
from lagwise.core.forecaster import LEVEL, FittedForecaster
from lagwise.core.memo import once
from lagwise.core.tabulated import Tabulated
from lagwise.core.threads import one_thread
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform, proposed_shift
from lagwise.errors import DataError, FitError
from lagwise.evaluation.calibration import DOF, T_SCALE, Calibration, calibrate, calibration_origins
from lagwise.evaluation.cross_validation import windows
from lagwise.forecasters.future_drivers import FutureDrivers, driver_notes
from lagwise.forecasters.sarima_predictions import past_predictions
from lagwise.forecasters.sizes import SizeForecast, adding_up_to, over_stories
from lagwise.forecasters.structural import (
    StructuralFit,
    components_table,
    future_drivers,
    with_chance,
)
from lagwise.forecasters.with_effects import VARIANCE_INFLATION
from lagwise.regressors.breaks.posterior import Story
from lagwise.regressors.zeros.hurdle import CLOSED, Chance
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Model, Preprocessing

OWN_MODEL = "Your model"
NOTHING = 1e-4  # of the values' resolution: the log never quite reaches zero, but this is zero


def problem_of(adjusted: AdjustedSeries, preprocessing: Preprocessing) -> PreparedSeries:
    """Values that the transform refuses get the shift that they need."""
    values = adjusted.recent(preprocessing.period)
    try:
        preprocessing.transform.check(values)
    except DataError:
        shifted = replace(preprocessing.transform, shift=proposed_shift(values))
        preprocessing = replace(preprocessing, transform=shifted)
    return lenient_problem(values, preprocessing, adjusted.columns().iloc[-len(values) :])


@dataclass(frozen=True)
class Sarima:
    """A regression with SARIMA errors, of the adjusted series."""

    model: Model
    recipe: Recipe = Recipe()
    textbook: bool = False
    name: str = OWN_MODEL

    def fit(self, series: TimeSeries) -> "SarimaFit":
        return self.fit_adjusted(self.recipe.fit(series))

    @one_thread
    def fit_adjusted(self, adjusted: AdjustedSeries) -> "SarimaFit":
        """From no earlier estimate. On a long series, its latest stretch gives the ARMA terms."""
        problem = problem_of(adjusted, self.model.preprocessing)
        problem.require_enough(self.model.orders)
        estimator = Estimator(problem, explore=False)
        if problem.is_expensive:
            estimator = estimator.stand_in
        found = estimator.estimate(self.model.orders)
        if not found.usable:
            raise FitError(f"{self.model.label} could not be refitted. Lower the orders.")
        if found.problem.series is not problem.series:
            found = found.held_on(problem)
        return SarimaFit(adjusted, found, self.textbook)


@dataclass(frozen=True, eq=False)
class SarimaFit(FittedForecaster):
    adjusted: AdjustedSeries
    estimate: Estimate
    textbook: bool = False
    reasons: Mapping[str, str] = field(default_factory=dict)  # for each choice that was automatic

    @once
    def series(self) -> TimeSeries:
        return self.adjusted.given

    @property
    def transform(self) -> Transform:
        return self.estimate.preprocessing.transform

    @once
    def model(self) -> FittedModel:
        """With its coefficients, criteria and residuals."""
        return FittedModel(self.estimate, self.adjusted.restored)

    @property
    def method(self) -> str:
        return self.estimate.model.kind + self.estimate.model.label

    @property
    def residuals(self) -> pd.Series:
        return self.estimate.residuals().reindex(self.series.index)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.adjusted.findings

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.adjusted.structural.measures if self.adjusted.structural else ()

    def notes(self, horizon: int, future: pd.DataFrame | None = None) -> tuple[str, ...]:
        return self.adjusted.notes + driver_notes(self.series, horizon, future)

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Tabulated:
        """The median and the mean are the same with either kind of interval."""
        drivers = future_drivers(self.series, horizon, future)
        outlook = self._outlook(drivers)
        floor = self.adjusted.observed.floor
        nothing = NOTHING * amounts.resolution(self.series.array)
        table, means = (
            np.where(np.abs(x) < nothing, 0, x.clip(floor)) for x in (outlook.table, outlook.mean)
        )
        index = self.series.future_index(horizon)
        made = Tabulated(index, mixture.SHARES, table, means, outlook.correlations, floor=floor)
        if structural := self.adjusted.structural:
            made = structural.returns.added_to(made)
        return self._with_textbook_bands(made, drivers.values) if self.textbook else made

    def components(self, horizon: int, future: pd.DataFrame | None = None) -> pd.DataFrame:
        outlook = self._outlook(future_drivers(self.series, horizon, future))
        return components_table(outlook.parts, self.forecast(horizon, future), self.series)

    def prediction(self, future: pd.DataFrame) -> Prediction:
        """`future` has every driver's value for each step."""
        return Prediction(self.adjusted, self.estimate, future)

    @one_thread
    def _outlook(self, drivers: FutureDrivers) -> SizeForecast:
        adjusted = self.adjusted
        predicted = self.prediction(drivers.values)
        is_open = adjusted.chance_of_open(drivers.values)
        if adjusted.structural and adjusted.is_intermittent:
            return _as_intermittent(adjusted.structural, predicted, is_open)
        sizes = self._while_open(predicted, drivers)
        if is_open.min() == 1:
            return sizes
        parts = {LEVEL: np.ones(len(is_open)), CLOSED: is_open - 1}
        return with_chance(sizes, Chance(parts, lasting=is_open * (1 - is_open)), grain=0.0)

    def _while_open(self, predicted: Prediction, drivers: FutureDrivers) -> SizeForecast:
        """The SARIMA's calibrated errors, widened by doubt about effects, drivers and breaks."""
        scale = self.adjusted.scale
        steps = predicted.steps
        calibration = self._calibration
        made = LocationScale(
            index=self.series.future_index(steps),
            transform=self.transform,
            centre=predicted.own.centre,
            scale=calibration.scale(predicted.own.deviation),
            psi=predicted.estimate.psi(steps),
            dof=DOF,
            stretch=calibration.stretch,
        )
        made.columns(())  # refuses a forecast that grows past any number
        deviates = made.deviates(mixture.SHARES)[:, None]
        centre = predicted.centre
        quantiles = self.transform.moved(made.centre, made.scale * deviates)
        errors = predicted.on_scale(quantiles) - predicted.on_scale(made.centre)
        variance = VARIANCE_INFLATION * predicted.effect.variance + drivers.variance(
            lambda future: self.prediction(future).centre, self.adjusted.observed, scale
        )

        def table_of(story: Story) -> np.ndarray:
            further = (
                scale.moved(centre, T_SCALE * np.sqrt(variance + story.variance) * deviates)
                - centre
            )
            together = np.sign(deviates) * np.hypot(errors, further)
            return scale.invert(centre + story.offset + together)

        stories = self.adjusted.breaks.stories(steps)
        return over_stories(stories, table_of, made.psi, predicted.parts)

    def _with_textbook_bands(self, made: Tabulated, future: pd.DataFrame) -> Tabulated:
        """Normal on the SARIMA's scale, with its own deviation, around the same median."""
        estimate = self.prediction(future).estimate
        steps = len(future)
        with np.errstate(divide="ignore", invalid="ignore"):
            centre = self.transform.apply(made.median)
        table = self.transform.invert(
            centre + estimate.exact_deviation(steps) * mixture.SCORES[:, None]
        )
        is_open = (self.adjusted.chance_of_open(future) > 0.5) & ~np.isnan(centre)
        return replace(
            made,
            quantiles=np.where(is_open, table, made.median).clip(made.floor),
            correlations=mixture.psi_correlations(estimate.psi(steps)),
        )

    @once
    def _calibration(self) -> Calibration:
        problem = self.estimate.problem
        series = TimeSeries(problem.series, self.series.frequency, problem.preprocessing.period)
        cuts, reach = calibration_origins(series)
        centre, deviation = past_predictions(self.estimate, cuts, reach)
        actual = windows(self.transform.apply(series.array), cuts, reach)
        with np.errstate(divide="ignore", invalid="ignore"):
            return calibrate((actual - centre) / deviation, cuts, series)


def _as_intermittent(
    structural: StructuralFit, predicted: Prediction, is_open: np.ndarray
) -> SizeForecast:
    """The SARIMA gives the mean. No t suits sales that stand alone, so their own shape is used."""
    shape = structural.before_returns(predicted.steps, predicted.future)
    parts = predicted.parts({})
    mean = np.sum(list(parts.values()), axis=0).clip(0) * is_open * (shape.mean > 0)
    factors = np.divide(mean, shape.mean, np.zeros(len(mean)), where=shape.mean > 0)
    table = amounts.in_whole_items(shape.quantiles * factors, structural.history.grain)
    return SizeForecast(table, shape.correlations, adding_up_to(mean, parts))
