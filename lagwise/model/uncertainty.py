"""Standard errors from the curvature of the likelihood, as R computes them."""

import numpy as np

from lagwise.model import parameters
from lagwise.model.estimate import Estimate
from lagwise.model.problem import Solution

STEP = 1e-3
ON_THE_CIRCLE = 0.999


def standard_errors(estimate: Estimate, solution: Solution) -> np.ndarray:
    """Of the ARMA coefficients, then of the regression's."""
    from statsmodels.tools.numdiff import approx_fprime, approx_hess2

    problem, orders = estimate.problem, estimate.orders
    parts = parameters.split(orders, parameters.partials(estimate.x.tolist()))
    free = np.array([max(map(abs, part)) < ON_THE_CIRCLE for part in parts for _ in part], bool)
    variances = np.r_[np.where(free, 0.0, np.nan), np.diag(solution.beta_covariance)]
    if not free.any():
        return np.sqrt(variances)

    def moved(values: np.ndarray) -> np.ndarray:
        x = estimate.x.copy()
        x[free] = values
        return x

    def coefficients(values: np.ndarray) -> np.ndarray:
        arma = parameters.named(orders, moved(values).tolist())
        return np.r_[list(arma.values()), problem.solve(orders, moved(values)).beta]

    # The regression is concentrated out, so its variance has a second part through the ARMA's.
    start = estimate.x[free]
    curvature = approx_hess2(start, lambda at: -problem.solve(orders, moved(at)).loglik, STEP)
    if np.linalg.eigvalsh(curvature)[0] <= 0:
        return np.sqrt(np.r_[np.full(orders.size, np.nan), variances[orders.size :]])
    slopes = approx_fprime(start, coefficients, 1e-5).reshape(len(variances), len(start))
    return np.sqrt(variances + np.diag(slopes @ np.linalg.solve(curvature, slopes.T)))
