"""One SARIMA model as a `Forecaster`, with calibrated or textbook prediction intervals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries, Recipe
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
from lagwise.evaluation.calibration import Calibration, calibrate, calibration_origins
from lagwise.evaluation.cross_validation import windows
from lagwise.forecasters.future_drivers import FutureDrivers, driver_notes
from lagwise.forecasters.sarima_predictions import past_predictions, widened_prediction
from lagwise.forecasters.sizes import Outlook, adding_up_to, in_units, over_stories
from lagwise.forecasters.structural import (
    StructuralFit,
    components_table,
    future_drivers,
    with_chance,
)
from lagwise.forecasters.with_effects import VARIANCE_INFLATION, level_of
from lagwise.regressors.breaks.posterior import Story
from lagwise.regressors.drivers.trust import within_reach
from lagwise.regressors.naming import season_component
from lagwise.regressors.zeros.hurdle import CLOSED, Chance
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Model, Preprocessing

OWN_MODEL = "Your model"
NOTHING = 1e-4  # of the values' resolution: the log never quite reaches zero, but this is zero
DOF = (
    4.0  # of Student's t: one model is wrong more often than an ensemble, so its tails are heavier
)


def problem_of(adjusted: AdjustedSeries, preprocessing: Preprocessing) -> PreparedSeries:
    """Values that the transform refuses get the shift that they need."""
    values = adjusted.series.values.iloc[-(adjusted.recipe.history(preprocessing.period) or 0) :]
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
            found = replace(found, problem=problem, loglik=math.nan)
        return SarimaFit(adjusted, found, self.textbook)


class AdjustedModel(FittedModel):
    """Its coefficients and residuals are those of the adjusted series."""

    def __init__(self, estimate: Estimate, adjusted: AdjustedSeries) -> None:
        super().__init__(estimate)
        self._adjusted = adjusted

    @property
    def observed(self) -> pd.Series:
        return self._adjusted.restored(self.estimate.problem.series)

    @once
    def fitted_values(self) -> pd.Series:
        """In original units, with the adjustments put back."""
        return self._adjusted.restored(FittedModel(self.estimate).fitted_values)


class _Prediction(NamedTuple):
    """Of the adjusted series, on the SARIMA's scale."""

    estimate: Estimate  # with the regressors' rows ahead
    centre: np.ndarray
    deviation: np.ndarray
    regression: dict[str, np.ndarray]  # each regressor's part, past and ahead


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
        return self.estimate.model.preprocessing.transform

    @once
    def model(self) -> AdjustedModel:
        """With its coefficients, criteria and residuals."""
        estimate = self.estimate
        if math.isnan(estimate.loglik):
            estimate = replace(estimate, loglik=estimate.solve().loglik)
        return AdjustedModel(estimate, self.adjusted)

    @property
    def method(self) -> str:
        return f"{self.estimate.model.kind}{self.estimate.model.label}"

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
        outlook, floor = self._outlook(drivers), self.adjusted.observed.floor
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

    def point(self, future: pd.DataFrame) -> np.ndarray:
        """A quick forecast, with the expected offset of the latest points and no intervals."""
        adjusted, steps = self.adjusted, len(future)
        stories = adjusted.breaks.stories(steps)
        offset = sum(each.weight * each.offset for each in stories)
        offset = offset + adjusted.effect(future).total[-steps:]
        values = adjusted.scale.invert(self._on_scale(self._predicted(future).centre) + offset)
        return values.clip(adjusted.observed.floor) * (adjusted.chance_of_open(future) > 0.5)

    def ahead(self, future: pd.DataFrame) -> Estimate:
        """The estimate, with the regressors' rows for the steps ahead."""
        problem = self.estimate.problem
        if not problem.n_regressors:
            return self.estimate
        built = self.adjusted.columns(future).iloc[-len(problem.series) - len(future) :]
        table = built.reindex(columns=problem.inputs.columns, fill_value=0.0)
        return replace(self.estimate, problem=problem.with_inputs(table))

    def _predicted(self, future: pd.DataFrame) -> _Prediction:
        estimate, steps = self.ahead(future), len(future)
        centre, deviation = widened_prediction(estimate, steps)
        regression = _regression(estimate, steps, self.series.drivers.columns)
        if drivers := [name for name in regression if name in self.series.drivers]:
            is_seen = estimate.problem.series.notna().to_numpy()
            total = np.sum([regression[name] for name in drivers], axis=0)
            own = {name: regression[name] for name in drivers}
            own = within_reach(own, total[:-steps][is_seen], self.transform.is_log)
            centre = centre + (np.sum(list(own.values()), axis=0) - total)[-steps:]
            regression |= own
        return _Prediction(estimate, centre, deviation, regression)

    def _on_scale(self, values: np.ndarray) -> np.ndarray:
        """From the SARIMA's scale to the one on which the adjustments add."""
        scale = self.adjusted.scale
        if scale == self.transform:
            return values
        values = self.transform.invert(values)
        if scale.lam is not None:
            values = np.maximum(values, 1e-14 * np.nanmax(self.series.array) - scale.shift)
        return scale.apply(values)

    @one_thread
    def _outlook(self, drivers: FutureDrivers) -> Outlook:
        adjusted, future, steps = self.adjusted, drivers.values, len(drivers.values)
        predicted, effect, calibration = (
            self._predicted(future),
            adjusted.effect(future),
            self._calibration,
        )
        made = LocationScale(
            self.series.future_index(steps),
            self.transform,
            predicted.centre,
            calibration.scale(predicted.deviation),
            predicted.estimate.psi(steps),
            DOF,
            stretch=calibration.stretch,
        )
        made.columns(())  # refuses a forecast that grows past any number
        if adjusted.structural and adjusted.is_intermittent:
            parts = self._parts(predicted, {}, {})
            return _as_intermittent(
                adjusted.structural, future, parts, adjusted.chance_of_open(future)
            )
        deviates = made.deviates(mixture.SHARES)[:, None]
        centre = self._on_scale(made.centre)
        errors = self._on_scale(self.transform.moved(made.centre, made.scale * deviates)) - centre
        total = centre + effect.total[-steps:]
        variance = VARIANCE_INFLATION * effect.variance + self._driver_variance(drivers, centre)

        def table_of(story: Story) -> np.ndarray:
            further = np.sqrt(variance + story.variance) * deviates
            further = adjusted.scale.moved(total, further) - total
            return adjusted.scale.invert(
                total + story.offset + np.sign(deviates) * np.hypot(errors, further)
            )

        parts_with = partial(
            self._parts, predicted, {x: y[-steps:] for x, y in effect.parts.items()}
        )
        sizes = over_stories(adjusted.breaks.stories(steps), table_of, made.psi, parts_with)
        if (is_open := adjusted.chance_of_open(future)).min() == 1:
            return sizes
        return with_chance(
            sizes,
            Chance({LEVEL: np.ones(steps), CLOSED: is_open - 1}, is_open * (1 - is_open)),
            0.0,
        )

    def _driver_variance(self, drivers: FutureDrivers, centre: np.ndarray) -> np.ndarray:
        scale, steps = self.adjusted.scale, len(centre)

        def effect(future: pd.DataFrame) -> np.ndarray:
            own = self._on_scale(self._predicted(future).centre)
            return own + self.adjusted.effect(future).total[-steps:]

        return drivers.variance(effect, self.adjusted.observed, scale)

    def _parts(
        self, predicted: _Prediction, effects: dict[str, np.ndarray], change: dict[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        """In the series' units: the level, the season, each regressor and each adjustment."""
        problem, steps = predicted.estimate.problem, len(predicted.centre)
        total = sum(predicted.regression.values(), np.zeros(len(problem.series) + steps))
        rest, model = predicted.centre - total[-steps:], predicted.estimate.model
        past = problem.filled - total[:-steps][problem.span]
        period = model.preprocessing.period if model.is_seasonal else 1
        level = level_of(past, rest, period)
        own = {season_component(period, self.series.frequency): rest - level} if period > 1 else {}
        own |= {name: part[-steps:] for name, part in predicted.regression.items()}
        found = in_units(level, own, self.transform)
        added = in_units(self._on_scale(predicted.centre), effects | change, self.adjusted.scale)
        del added[LEVEL]
        return found | {name: found.get(name, 0) + part for name, part in added.items()}

    def _with_textbook_bands(self, made: Tabulated, future: pd.DataFrame) -> Tabulated:
        """Normal on the SARIMA's scale, with its own deviation, around the same median."""
        estimate, steps = self.ahead(future), len(future)
        if math.isnan(estimate.loglik):
            deviation = estimate.predict(steps)[1]
        else:
            deviation = FittedModel(estimate).distribution(steps).scale
        with np.errstate(divide="ignore", invalid="ignore"):
            centre = self.transform.apply(made.median)
        table = self.transform.invert(centre + deviation * mixture.SCORES[:, None])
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
    structural: StructuralFit,
    future: pd.DataFrame,
    parts: dict[str, np.ndarray],
    is_open: np.ndarray,
) -> Outlook:
    """The SARIMA gives the mean. No t suits sales that stand alone, so their own shape is used."""
    shape = structural.before_returns(len(future), future)
    mean = np.sum(list(parts.values()), axis=0).clip(0) * is_open * (shape.mean > 0)
    factors = np.divide(mean, shape.mean, np.zeros(len(mean)), where=shape.mean > 0)
    table = amounts.in_whole_items(shape.quantiles * factors, structural.history.grain)
    return Outlook(table, shape.correlations, adding_up_to(mean, parts))


def _regression(estimate: Estimate, steps: int, drivers: pd.Index) -> dict[str, np.ndarray]:
    """Each regressor's part, past and ahead. A driver that is no flag counts from its past mean."""
    problem = estimate.problem
    if not problem.n_regressors:
        return {}
    names, beta = problem.names(False), estimate.solve().beta[int(estimate.orders.constant) :]
    table = problem.regressors.iloc[: len(problem.series) + steps].fillna(0.0)[names] * beta
    found = {}
    for name, values in problem.inputs.items():
        part = table[problem.transfer_of(name).omegas].to_numpy().sum(axis=1)
        is_amount = name in drivers and values.nunique() > 2
        found[name] = part - part[:-steps].mean() if is_amount else part
    return found
