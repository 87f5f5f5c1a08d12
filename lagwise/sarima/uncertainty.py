"""Standard errors from the curvature of the likelihood, as R computes them."""

import numpy as np

from lagwise.sarima import parameters
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.prepared import Solution

STEP = 1e-3
ON_THE_CIRCLE = 0.999


def standard_errors(estimate: Estimate, solution: Solution) -> np.ndarray:
    """Of the ARMA coefficients, then of the regression's."""
    from statsmodels.tools.numdiff import approx_fprime, approx_hess2

    problem, orders = estimate.problem, estimate.orders
    parts = parameters.split(orders, parameters.partials(estimate.x.tolist()))
    free = np.array([max(map(abs, part)) < ON_THE_CIRCLE for part in parts for _ in part], bool)
    own = np.diag(solution.beta_covariance)
    without_arma = np.sqrt(np.r_[np.full(orders.size, np.nan), own])
    if not free.any():
        return without_arma
    errors = problem.difference(estimate.errors(solution.beta))[:, None]

    def moved(values: np.ndarray) -> np.ndarray:
        x = estimate.x.copy()
        x[free] = values
        return x

    def loss(values: np.ndarray) -> float:
        white, _, factor = problem.whiten(orders, moved(values), errors)
        return -problem.loglik(float(np.sum(white**2)) * factor**2)

    def coefficients(values: np.ndarray) -> np.ndarray:
        arma = parameters.named(orders, moved(values).tolist())
        return np.r_[list(arma.values()), problem.solve(orders, moved(values)).beta]

    # Filtering the regressors is the dear part, so the curvature is taken with the regression
    # held, and then corrected for how the regression follows the ARMA coefficients.
    start = estimate.x[free]
    slopes = approx_fprime(start, coefficients, 1e-5).reshape(len(without_arma), len(start))
    following = slopes[orders.size :] / np.sqrt(own)[:, None]
    correlation = solution.beta_covariance / np.sqrt(np.outer(own, own))
    curvature = approx_hess2(start, loss, STEP)
    curvature -= following.T @ np.linalg.solve(correlation, following)
    if np.linalg.eigvalsh(curvature)[0] <= 0:
        return without_arma
    through_arma = np.diag(slopes @ np.linalg.solve(curvature, slopes.T))
    return np.sqrt(np.r_[np.where(free, 0.0, np.nan), own] + through_arma)
