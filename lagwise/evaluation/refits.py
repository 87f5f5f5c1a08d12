"""A model fitted again on an earlier stretch, at a cost that a backtest can bear."""

import math

import numpy as np
import pandas as pd

from lagwise.core.series import fill_gaps
from lagwise.errors import FitError
from lagwise.regressors.reference import is_expensive
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator, maximise_likelihood
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Orders, Preprocessing

FEW_GAPS = 0.2  # of the steps; bridging more makes up much, and is a last resort
SLOW_FILTER = 2e5  # steps times the square of the season, which is what gaps cost the filter
UNBEARABLE_FILTER = 2e6


def fitted_afresh(problem: PreparedSeries, orders: Orders) -> Estimate:
    """From no earlier estimate. Where fits are dear, a stand-in gives the ARMA coefficients."""
    problem.require_enough(orders)
    estimator = Estimator(problem, explore=False)
    if is_expensive(problem):
        found = estimator.stand_in.estimate(orders)
        return Estimate(problem, orders, _usable(found).x, math.nan)
    return _usable(estimator.estimate(orders))


def on_stretch(estimate: Estimate, values: np.ndarray, preprocessing: Preprocessing) -> Estimate:
    """Starting from the estimate, which must therefore know no more than the caller may."""
    problem = quick_problem(values, preprocessing)
    problem.require_enough(estimate.orders)
    if is_expensive(problem):
        return Estimate(problem, estimate.orders, estimate.x, math.nan)
    return _usable(maximise_likelihood(problem, estimate.orders, [estimate.x]))


def quick_problem(values: np.ndarray, preprocessing: Preprocessing) -> PreparedSeries:
    """For values that end on an observation. Gaps are bridged where skipping is slow."""
    if is_bridged(values, preprocessing.period):
        values = fill_gaps(values, preprocessing.period).clip(np.nanmin(values), np.nanmax(values))
    return PreparedSeries(pd.Series(values), preprocessing)


def is_bridged(values: np.ndarray, period: int) -> bool:
    share = np.isnan(values).mean()
    limit = SLOW_FILTER if share <= FEW_GAPS else UNBEARABLE_FILTER
    return bool(share and len(values) * period**2 > limit)


def _usable(estimate: Estimate) -> Estimate:
    if not estimate.usable:
        raise FitError(f"{estimate.model.label} could not be refitted. Lower the orders.")
    return estimate
