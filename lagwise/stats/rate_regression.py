"""Poisson regression with a log link, whose effects are shrunk by the share that may be luck."""

import numpy as np
from scipy.optimize import minimize

LUCK = 4.0  # a coefficient whose z² is below this has no effect
PRIOR_VARIANCE = 4.0  # keeps an effect finite where no demand was ever seen


def rate_effects(values: np.ndarray, columns: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """The log of the factor by which one unit of each column multiplies the values' mean."""
    design = np.column_stack([np.ones(len(values)), columns])
    # In units of the typical demand, which makes lumpy values about as noisy as Poisson counts.
    counts = values * values.sum() / np.sum(values**2)
    base = exposure * counts.sum() / exposure.sum()
    penalty = np.diag(np.r_[0.0, np.full(columns.shape[1], 1 / PRIOR_VARIANCE)])

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        means, pull = base * np.exp(design @ beta), penalty @ beta
        value = means.sum() - counts @ design @ beta + beta @ pull / 2
        return value, (means - counts) @ design + pull

    def curvature(beta: np.ndarray) -> np.ndarray:
        return design.T * (base * np.exp(design @ beta)) @ design + penalty

    beta = minimize(loss, np.zeros(len(penalty)), jac=True, hess=curvature, method="trust-ncg").x
    z_squared = beta**2 / np.linalg.inv(curvature(beta)).diagonal()
    return (beta * (1 - (LUCK / np.maximum(z_squared, LUCK)) ** 2))[1:]
