"""A model's nonlinear parameters as one vector: those of its ARMA factors, then the δ.

A full factor or a denominator has parameters like the kernel's. With lags left out, a factor is
given by its coefficients, as partial autocorrelations cannot hold one of those at zero.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from lagwise.errors import LagwiseError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.parameters import from_coefficients, to_coefficients
from lagwise.sarima.spec import FACTORS

UNUSABLE = 1e6  # the residuals of a point without a likelihood, in standard deviations


def coordinates(point: Estimate) -> np.ndarray:
    vector: list[float] = []
    for lags, factor in zip(map(point.orders.lags, FACTORS), point.factors, strict=True):
        is_full = len(lags) == len(factor.x)
        vector += factor.x if is_full else [factor.coefficients[lag - 1] for lag in lags]
    for denominator in point.problem.denominators.values():
        vector += from_coefficients(denominator)
    return np.array(vector)


def moved(point: Estimate, vector: np.ndarray) -> Estimate:
    """The same model at other coordinates."""
    values = iter(vector.tolist())
    x = list[float]()
    deltas = []
    for name, order in zip(FACTORS, point.orders[:4], strict=True):
        terms = {lag: next(values) for lag in point.orders.lags(name)}
        dense = [terms.get(lag, 0.0) for lag in range(1, order + 1)]
        x += dense if len(terms) == order else from_coefficients(dense)
    for transfer in point.problem.transfers:
        deltas += to_coefficients([next(values) for _ in range(transfer.r)])
    return Estimate(point.problem.at(deltas), point.orders, np.array(x))


def maximise_jointly(*starts: Estimate) -> Estimate:
    """For what the compiled optimiser cannot move: a subset's coefficients, and the δ."""
    return max(map(_maximised, starts), key=lambda estimate: estimate.loglik)


def _maximised(start: Estimate) -> Estimate:
    """Levenberg-Marquardt on the kernel's innovations, with the regression concentrated out."""
    scale = start.problem.scale
    count = len(start.problem.differenced)

    def residuals(vector: np.ndarray) -> np.ndarray:
        try:
            solution = moved(start, vector).solve()
        except (LagwiseError, np.linalg.LinAlgError):
            return np.full(count, UNUSABLE)
        return np.nan_to_num(solution.innovations) * (solution.factor / scale)

    found = least_squares(
        residuals, coordinates(start), method="lm", x_scale=1.0, ftol=1e-4 / count
    )
    is_usable = found.fun[0] != UNUSABLE
    loglik = start.problem.loglik(2 * found.cost * scale**2) if is_usable else -math.inf
    return replace(moved(start, found.x), loglik=loglik, converged=found.success)
