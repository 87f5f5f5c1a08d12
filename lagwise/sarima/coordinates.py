"""A model's nonlinear parameters as one vector: those of its ARMA factors, then the δ.

A full factor or a denominator has parameters like the kernel's. With lags left out, a factor is
given by its coefficients, as partial autocorrelations cannot hold one of those at zero.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from lagwise.errors import LagwiseError
from lagwise.sarima import parameters
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import FACTORS, Orders

UNUSABLE = 1e6  # the residuals of a point without a likelihood, in standard deviations


@dataclass(frozen=True)
class Coordinates:
    problem: PreparedSeries
    orders: Orders

    def of(self, x: np.ndarray, deltas: Sequence[float]) -> np.ndarray:
        vector: list[float] = []
        for name, part in zip(FACTORS, parameters.split(self.orders, x.tolist()), strict=True):
            lags, coefficients = self.orders.lags(name), parameters.to_coefficients(part)
            vector += part if len(lags) == len(part) else [coefficients[lag - 1] for lag in lags]
        for denominator in self.problem.at(deltas).denominators.values():
            vector += parameters.from_coefficients(denominator)
        return np.array(vector)

    def at(self, vector: np.ndarray) -> tuple[PreparedSeries, np.ndarray]:
        """The problem with its inputs filtered, and the kernel's parameters."""
        values, x, deltas = iter(vector.tolist()), list[float](), list[float]()
        for name, order in zip(FACTORS, self.orders[:4], strict=True):
            terms = {lag: next(values) for lag in self.orders.lags(name)}
            dense = [terms.get(lag, 0.0) for lag in range(1, order + 1)]
            x += dense if len(terms) == order else parameters.from_coefficients(dense)
        for transfer in self.problem.transfers:
            deltas += parameters.to_coefficients([next(values) for _ in range(transfer.r)])
        return self.problem.at(deltas), np.array(x)

    def maximise(self, start: np.ndarray) -> Estimate:
        """Levenberg-Marquardt on the kernel's innovations, with the regression concentrated out."""
        scale, count = self.problem.scale, len(self.problem.differenced)

        def residuals(vector: np.ndarray) -> np.ndarray:
            problem, x = self.at(vector)
            try:
                solution = problem.solve(self.orders, x)
            except (LagwiseError, np.linalg.LinAlgError):
                return np.full(count, UNUSABLE)
            return np.nan_to_num(solution.innovations) * (solution.factor / scale)

        found = least_squares(residuals, start, method="lm", x_scale=1.0, ftol=1e-4 / count)
        problem, x = self.at(found.x)
        is_usable = found.fun[0] != UNUSABLE
        loglik = problem.loglik(2 * found.cost * scale**2) if is_usable else -math.inf
        return Estimate(problem, self.orders, x, loglik, found.success)
