"""Many possible regressors tried under one model, without a fit for each."""

import numpy as np

from lagwise.sarima.estimate import Estimate

_NOTHING_NEW = 1e-6  # of a column's size, left after the regression has explained it


class Whitened:
    """A model's regression as plain least squares, with the ARMA coefficients held."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate, problem = estimate, estimate.problem
        constant = estimate.orders.constant
        values = problem.differenced - problem.fixed_level(constant)
        white = self._filtered(np.column_stack([values, problem.design(constant)]))
        self.basis = np.linalg.qr(white[:, 1:] / np.linalg.norm(white[:, 1:], axis=0))[0]
        self.errors = self._unexplained(white[:, 0])
        self.observed = problem.gap_at < 0

    def news(self, columns: np.ndarray) -> np.ndarray:
        """What undifferenced columns add to the regression, whitened; zeros if nothing."""
        white = self._filtered(self.estimate.problem.difference(columns))
        left = self._unexplained(white)
        return left * (np.linalg.norm(left, axis=0) > _NOTHING_NEW * np.abs(columns).max(axis=0))

    def _filtered(self, differenced: np.ndarray) -> np.ndarray:
        return self.estimate.problem.whiten(self.estimate.orders, self.estimate.x, differenced)[0]

    def _unexplained(self, white: np.ndarray) -> np.ndarray:
        return white - self.basis @ (self.basis.T @ white)


def without(direction: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A vector or columns, less their least-squares fit on one direction."""
    unit = direction / np.linalg.norm(direction)
    return values - np.multiply.outer(unit, unit @ values)
