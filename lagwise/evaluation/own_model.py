"""The user's own model: its two kinds of bands, and its forecasts from past origins."""

from dataclasses import replace
from typing import Any

import pandas as pd

from lagwise.errors import FitError
from lagwise.evaluation.backtests import Forecaster
from lagwise.evaluation.bands import DOF, floor_of, widening
from lagwise.model.estimate import Estimate
from lagwise.model.estimator import Estimator
from lagwise.model.fitted import FittedModel
from lagwise.model.problem import lenient_problem
from lagwise.outlook import Outlook
from lagwise.series import check_horizon, future_index


def textbook_outlook(fitted: FittedModel, horizon: int) -> Outlook:
    return replace(fitted.outlook(horizon), floor=floor_of(fitted.estimate.problem.series))


def calibrated_outlook(estimate: Estimate, horizon: int) -> Outlook:
    problem, plain = estimate.problem, _plain_outlook(estimate, check_horizon(horizon))
    factor = widening(problem.n_observed, problem.n_parameters(estimate.orders), horizon)
    return replace(plain, scale=plain.scale * factor, dof=DOF)


def model_forecaster(estimate: Estimate, regressors: Any, calibrated: bool) -> Forecaster:
    """Takes only the orders and the family from the estimate, whose values know the future."""
    family, orders = estimate.problem.family, estimate.orders

    def forecast(past: pd.Series, horizon: int) -> Outlook:
        problem = lenient_problem(past, family, regressors)
        problem.require_enough(orders)
        refitted = Estimator(problem, explore=False).estimate(orders)
        if not refitted.usable:
            raise FitError(f"{refitted.model.label} could not be refitted. Lower the orders.")
        return (calibrated_outlook if calibrated else _plain_outlook)(refitted, horizon)

    return forecast


def _plain_outlook(estimate: Estimate, horizon: int) -> Outlook:
    series, transform = estimate.problem.series, estimate.problem.family.transform
    index, psi = future_index(series.index, horizon), estimate.psi(horizon)
    return Outlook(index, transform, *estimate.predict(horizon), psi, floor=floor_of(series))
