"""A small, sound model that is quick to find, against which effects are measured."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.limits import LONG
from lagwise.errors import DataError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator, refit
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import MAX_LAGS, Orders, Preprocessing

_PLAIN_ORDERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1))
_POINTS_PER_TERM = 8


def reference_estimate(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> Estimate:
    """The best of a few small models. It has a constant wherever the family allows one."""
    problem = lenient_problem(series, preprocessing, regressors)
    constant = max(preprocessing.constants)
    problem.require_enough(Orders(constant=constant))
    if not problem.is_expensive:
        return _best(problem, constant)
    try:
        sampled = _best(_sample(problem, constant), constant)
    except DataError:  # the latest stretch may be flat
        return _held(problem, Orders(constant=constant), np.zeros(0))
    return _held(problem, sampled.orders, sampled.x)


def remove_effects(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> pd.Series:
    """The transformed series less what the regressors explain. Its mean and drift stay in."""
    preprocessing.transform.check(series)
    values = np.array(preprocessing.transform.apply(series.to_numpy()))
    if regressors is not None and pd.DataFrame(regressors).shape[1]:
        estimate = reference_estimate(series, preprocessing, regressors)
        problem = estimate.problem
        beta = estimate.solve().beta[estimate.orders.constant :]
        values[problem.span] -= problem.levels(False)[: len(problem.filled)] @ beta
    return pd.Series(values, series.index, name=series.name)


def with_columns(estimate: Estimate, added: pd.DataFrame) -> Estimate:
    """The same orders with more regressors, one row for each point of the series."""
    old = estimate.problem
    problem = lenient_problem(old.series, old.preprocessing, joined(old.regressors, added))
    problem.require_enough(estimate.orders)
    if problem.is_expensive:
        return _held(problem, estimate.orders, estimate.x)
    return refit(estimate, problem)


def joined(regressors: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Side by side, on the rows of `added`; a name that is taken keeps its old column."""
    if not regressors.shape[1]:
        return added
    past = regressors.iloc[: len(added)].set_axis(added.index)
    return pd.concat([past, added.drop(columns=past.columns, errors="ignore")], axis=1)


def _best(problem: PreparedSeries, constant: bool) -> Estimate:
    period = problem.preprocessing.period
    has_season = 1 < period < min(problem.n_observed / 1.5, MAX_LAGS - 2)
    room = (problem.n_observed - problem.n_regressors) // _POINTS_PER_TERM
    seasonal = range(1 + has_season)
    wanted = [
        Orders(*pq, P, Q, constant) for pq, P, Q in product(_PLAIN_ORDERS, seasonal, seasonal)
    ]
    estimator = Estimator(problem, explore=False)
    found = [estimator.estimate(orders) for orders in wanted if orders.size <= max(room, 0)]
    if not problem.preprocessing.lost:
        return min(found, key=lambda estimate: estimate.score)
    # After differencing, a root on the unit circle is no fault: it undoes a difference too many.
    return min(found, key=lambda estimate: (not estimate.usable, estimate.aicc))


def _sample(problem: PreparedSeries, constant: bool) -> PreparedSeries:
    """The latest stretch, with its gaps filled and the least-squares regression taken out."""
    preprocessing, errors = problem.preprocessing, problem.filled
    if problem.n_regressors:
        design = problem.design(constant)
        sizes = np.linalg.norm(design, axis=0)
        beta = np.linalg.lstsq(design / sizes, problem.differenced)[0] / sizes
        errors = errors - problem.levels(constant)[: len(errors)] @ beta
    window = max(LONG // 2, 6 * preprocessing.period)
    plain = Preprocessing(d=preprocessing.d, D=preprocessing.D, period=preprocessing.period)
    return PreparedSeries(pd.Series(errors[-window:]), plain)


def _held(problem: PreparedSeries, orders: Orders, x: np.ndarray) -> Estimate:
    """With the ARMA coefficients held; only the regression is estimated."""
    return Estimate(problem, orders, x, problem.solve(orders, x).loglik)
