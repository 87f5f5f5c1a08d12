"""The user's own model: its two kinds of bands, and its forecasts from past origins."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.series import check_horizon, future_index
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.evaluation.backtests import Forecaster
from lagwise.evaluation.bands import (
    DOF,
    Trial,
    calibrated_scale,
    floor_of,
    trial_cuts,
    widened_prediction,
)
from lagwise.evaluation.refits import fitted_afresh, on_stretch
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import LONG, lenient_problem

TRIALS = 16
MODEL_DOUBT = 1.15  # one model is never quite the right one; a blend needs no such allowance


def textbook_distribution(fitted: FittedModel, horizon: int) -> ForecastDistribution:
    return replace(fitted.distribution(horizon), floor=floor_of(fitted.estimate.problem.series))


def calibrated_distribution(estimate: Estimate, horizon: int) -> ForecastDistribution:
    """The textbook forecast, with bands set by how the model did inside its own series."""
    centre, deviation = widened_prediction(estimate, check_horizon(horizon))
    scale = calibrated_scale(MODEL_DOUBT * deviation, *_trials(estimate, horizon))
    return replace(_distribution(estimate, centre, scale), dof=DOF)


def model_forecaster(estimate: Estimate, regressors: Any, calibrated: bool) -> Forecaster:
    """Takes only the family and the orders from the estimate, whose values know the future."""
    preprocessing, orders = estimate.problem.preprocessing, estimate.orders

    def forecast(past: pd.Series, horizon: int) -> ForecastDistribution:
        refitted = fitted_afresh(lenient_problem(past, preprocessing, regressors), orders)
        if calibrated:
            return calibrated_distribution(refitted, horizon)
        return _distribution(refitted, *refitted.predict(horizon))

    return forecast


def _distribution(
    estimate: Estimate, centre: np.ndarray, scale: np.ndarray
) -> ForecastDistribution:
    series, transform = estimate.problem.series, estimate.problem.preprocessing.transform
    index, psi = future_index(series.index, len(centre)), estimate.psi(len(centre))
    return ForecastDistribution(index, transform, centre, scale, psi, floor=floor_of(series))


def _trials(estimate: Estimate, horizon: int) -> tuple[np.ndarray, list[Trial]]:
    """The latest stretch less its regressors' effects, and the model's forecasts inside it."""
    problem = estimate.problem
    preprocessing = replace(problem.preprocessing, transform=Transform())
    values = np.where(problem.missing, np.nan, problem.filled)
    values -= problem.fixed_level(estimate.orders.constant)
    if problem.n_regressors:
        beta = estimate.solve().beta[int(estimate.orders.constant) :]
        values -= problem.levels(constant=False)[: len(values)] @ beta
    values, trials = values[-max(LONG, 6 * preprocessing.period) :], []
    for cut in trial_cuts(
        values, preprocessing.period if estimate.model.is_seasonal else 1, TRIALS
    ):
        with suppress(LagwiseError):  # an early stretch may be too short or flat
            earlier = on_stretch(estimate, values[:cut], preprocessing)
            centre, deviation = widened_prediction(earlier, horizon)
            trials.append(Trial(cut, centre, MODEL_DOUBT * deviation))
    return values, trials
