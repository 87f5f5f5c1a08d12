"""The estimates' covariance from the curvature of the likelihood, as R computes it."""

import numpy as np

from lagwise.sarima.coordinates import coordinates, moved
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.parameters import from_coefficients, largest_partial
from lagwise.sarima.prepared import Solution
from lagwise.sarima.spec import FACTORS

STEP = 1e-3
ON_THE_CIRCLE = 0.999


def covariance(estimate: Estimate, solution: Solution) -> np.ndarray:
    """Of the ARMA coefficients, the regression's and the δ. NaN for a factor on the unit circle."""
    from statsmodels.tools.numdiff import approx_fprime, approx_hess2, approx_hess3

    problem = estimate.problem
    orders = estimate.orders
    beta = solution.beta
    optimum = coordinates(estimate)
    is_free = _off_the_circle(estimate)
    regression = slice(orders.size, orders.size + len(beta))
    result = np.zeros((len(optimum) + len(beta),) * 2)
    result[regression, regression] = solution.beta_covariance

    def unknown_but(known: np.ndarray) -> np.ndarray:
        kept = np.insert(known, orders.size, np.ones(len(beta), bool))
        return np.where(np.outer(kept, kept), result, np.nan)

    def at(values: np.ndarray) -> Estimate:
        vector = optimum.copy()
        vector[is_free] = values
        return moved(estimate, vector)

    errors = problem.difference(
        problem.filled - estimate.regression(beta, 0)[: len(problem.filled)]
    )

    def loss(values: np.ndarray) -> float:
        white, _, factor = problem.whiten(orders, at(values).x, errors[:, None])
        return -problem.loglik(np.sum(white**2) * factor**2)

    def coefficients(values: np.ndarray) -> np.ndarray:
        near = at(values)
        return np.r_[list(near.arma.values()), near.solve().beta, near.problem.deltas]

    if not is_free.any():
        return unknown_but(is_free)
    start = optimum[is_free]
    slopes = approx_fprime(start, coefficients, 1e-5).reshape(len(result), -1)
    if problem.deltas:
        curvature = approx_hess3(start, lambda values: -at(values).solve().loglik, STEP / 10)
    else:
        # Filtering the regressors is the slow part, so the curvature is taken with the regression
        # held, and then corrected for how the regression follows the ARMA coefficients.
        sizes = np.sqrt(np.diag(solution.beta_covariance))
        following = slopes[regression] / sizes[:, None]
        correlation = solution.beta_covariance / np.outer(sizes, sizes)
        curvature = approx_hess2(start, loss, STEP)
        curvature -= following.T @ np.linalg.solve(correlation, following)
    if not np.linalg.eigvalsh(curvature)[0] > 0:
        return unknown_but(np.zeros_like(is_free))
    result += slopes @ np.linalg.solve(curvature, slopes.T)
    return unknown_but(is_free)


def _off_the_circle(estimate: Estimate) -> np.ndarray:
    """For each coordinate, whether its factor is."""
    denominators = estimate.problem.denominators.values()
    factors = [*(each.x for each in estimate.factors), *map(from_coefficients, denominators)]
    terms = [*map(estimate.orders.lags, FACTORS), *denominators]
    return np.repeat([largest_partial(x) < ON_THE_CIRCLE for x in factors], [*map(len, terms)])
