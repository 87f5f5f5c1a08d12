"""Distributions as tables of quantiles: mixing them, adding zeros, and tying the steps together.

A table has a row for each of SHARES, and a column for each step.
"""

import numpy as np
from scipy import special

_DECILES_AND_BANDS = np.r_[np.arange(1, 20) / 20, 0.025, 0.975]
_TAILS = np.array([0.001, 0.002, 0.005, 0.01, 0.017, 0.037, 0.075, 0.125])
SHARES = np.unique(np.r_[_DECILES_AND_BANDS, _TAILS, 1 - _TAILS].round(6))
SCORES = special.ndtri(SHARES)
MIDDLE = len(SHARES) // 2


def _trapezoid_weights() -> np.ndarray:
    """Of each row in the mean of a table that is linear in normal scores, and flat beyond."""
    fine = special.ndtri((np.arange(20_000) + 0.5) / 20_000)
    return np.array([np.interp(fine, SCORES, row).mean() for row in np.eye(len(SHARES))])


MASSES = _trapezoid_weights()


def variance_of(table: np.ndarray) -> np.ndarray:
    return MASSES @ (table - MASSES @ table) ** 2


def stretched(table: np.ndarray, below: float, above: float) -> np.ndarray:
    """With the distances from the median multiplied."""
    return table[MIDDLE] + (table - table[MIDDLE]) * np.where(SCORES < 0, below, above)[:, None]


def at_shares(table: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Quantiles between the rows. `shares` has a column for each step."""
    places = np.interp(special.ndtri(shares.clip(0, 1)), SCORES, np.arange(len(SHARES)))
    below = np.minimum(places.astype(int), len(SHARES) - 2)
    low, high = (np.take_along_axis(table, rows, axis=0) for rows in (below, below + 1))
    return low + (high - low) * (places - below)


def mixed(tables: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The table of the mixture F(x) = Σ weights[k] · F_k(x). Weights may differ by step."""
    if len(tables) == 1:
        return tables[0]
    low, width = tables.min(axis=(0, 1)), np.ptp(tables, axis=(0, 1))
    # With each step in an interval of its own, one call interpolates them all.
    apart = 2.0 * np.arange(tables.shape[2])
    spread = (tables - low) / np.where(width > 0, width, 1) + apart + 1e-11 * SCORES[:, None]
    points = np.sort(np.concatenate(spread), axis=0)
    shares = np.zeros_like(points)
    for own, weight in zip(spread, weights / weights.sum(axis=0), strict=True):
        inside = points.clip(own[0], own[-1])
        shares += weight * special.ndtr(np.interp(inside, own.T.ravel(), np.tile(SCORES, len(low))))
    scores = special.ndtri(shares) / (2 * SCORES[-1]) + apart
    wanted = SCORES[:, None] / (2 * SCORES[-1]) + apart
    found = np.interp(wanted.clip(scores[0], scores[-1]), scores.T.ravel(), points.T.ravel())
    return low + (found - apart) * width


def with_zeros(table: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """A hurdle: the table's values with that chance, and otherwise zero."""
    beyond = 1 - (1 - SHARES[:, None]) / np.maximum(chance, 1e-12)
    return np.where(beyond > 0, at_shares(table, beyond), 0.0)


def psi_correlations(psi: np.ndarray) -> np.ndarray:
    """Of each step with the total of those before it, when a shock carries on by `psi`."""
    in_total = np.r_[0.0, np.cumsum(psi)[:-1]]
    sizes = np.sqrt(np.cumsum(psi**2) * np.cumsum(in_total**2))
    return np.divide(np.cumsum(psi * in_total), sizes, np.zeros(len(psi)), where=sizes > 0)


def joint_correlations(*parts: tuple[np.ndarray, np.ndarray | float]) -> np.ndarray:
    """The same for a sum of independent parts, each given by its variances and correlations.

    A part that stays for good has a correlation of 1, and pure noise has 0.
    """
    covariance = own = earlier = np.zeros(len(parts[0][0]))
    for variances, correlations in parts:
        deviations, ties = np.sqrt(variances), np.broadcast_to(correlations, variances.shape)
        totals = [0.0]  # the deviation of the steps before each
        for deviation, tie in zip(deviations[:-1].tolist(), ties.tolist(), strict=False):
            totals.append(
                max(totals[-1] * (totals[-1] + 2 * tie * deviation) + deviation**2, 0) ** 0.5
            )
        covariance = covariance + ties * deviations * totals
        own, earlier = own + variances, earlier + np.square(totals)
    sizes = np.sqrt(own) * np.sqrt(earlier)
    return np.divide(covariance, sizes, np.zeros(len(own)), where=sizes > 0).clip(-1, 1)
