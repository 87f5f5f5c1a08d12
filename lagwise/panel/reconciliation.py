"""Forecasts that add up: minimum trace reconciliation (Wickramasuriya et al. 2019)."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from lagwise.core.tabulated import Tabulated

MOST_DENSE = 1_000  # series and totals; past it, the covariance is its diagonal
# One-step errors say only so much of how errors further ahead go together.
LEAST_SHRINKAGE = 0.5
SAMPLES = 1_000


def shrunk_correlation(errors: np.ndarray, least: float = 0.0) -> np.ndarray:
    """Towards none, by the intensity of Schäfer and Strimmer (2005). One series a row."""
    scaled = _unit_rows(errors - errors.mean(axis=1, keepdims=True))
    length = errors.shape[1]
    sample = scaled @ scaled.T
    off = ~np.eye(len(errors), dtype=bool)
    variance = (length * scaled**2 @ scaled.T**2 - sample**2) / (length - 1)
    intensity = np.clip(variance[off].sum() / (np.sum(sample[off] ** 2) or 1), least, 1)
    return np.where(off, (1 - intensity) * sample, 1.0)


def error_covariance(deviations: np.ndarray, errors: np.ndarray) -> np.ndarray | sparse.sparray:
    """In units of the largest deviation. One of zero would leave the equations singular."""
    relative = np.maximum(deviations / (deviations.max() or 1), 1e-7)
    if len(relative) > MOST_DENSE:
        return sparse.diags_array(relative**2)
    return shrunk_correlation(errors, LEAST_SHRINKAGE) * np.outer(relative, relative)


def mint(
    base: np.ndarray, summing: sparse.csr_array, covariance: np.ndarray | sparse.sparray
) -> np.ndarray:
    """The series' reconciled forecasts. `base` has a row for each total, then for each series.

    As a projection onto the constraints, it solves one equation for each total, not each series.
    """
    totals = summing.shape[0]
    constraints = sparse.hstack([sparse.eye_array(totals), -summing], format="csr")
    weighted = constraints @ covariance
    gaps = spsolve(sparse.csc_array(constraints @ weighted.T), constraints @ base)
    return (base - weighted.T @ gaps.reshape(totals, -1))[totals:]


def summed_deviations(members: Iterable[tuple[Tabulated, np.ndarray]]) -> np.ndarray:
    """Joint samples of a total about its mean, from each member's forecast and past errors.

    It is a Gaussian copula. Weighting the same random numbers by each series' errors draws with
    their sample correlation, without ever forming the matrix.
    """
    random = np.random.default_rng(0)
    shared = None
    total = np.zeros(())
    for made, errors in members:
        shared = random.standard_normal((SAMPLES, len(errors))) if shared is None else shared
        scores = shared @ _unit_rows(errors) if errors.any() else random.standard_normal(SAMPLES)
        total = total + made.at_scores((scores - scores.mean()) / scores.std())
    return total - total.mean(axis=0)


def as_wide_as(own: Tabulated, deviations: np.ndarray) -> np.ndarray:
    """A total's samples, spread at least as far as its own forecast.

    One-step errors understate how series drift together further ahead, which that shows.
    """
    wanted = own.quantile(0.9) - own.quantile(0.1)
    found = np.ptp(np.quantile(deviations, [0.1, 0.9], axis=0), axis=0)
    return deviations * np.divide(
        wanted, found, np.ones_like(found), where=(found > 0) & (found < wanted)
    )


def _unit_rows(values: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(values, axis=-1, keepdims=True)
    return values / np.where(sizes > 0, sizes, 1)
