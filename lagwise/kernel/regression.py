"""The rounds of the regression around a local level that `stats/level_regression.py` describes."""

import math
from typing import NamedTuple

import numpy as np

from lagwise.kernel.compiling import entry_point, jit

ROUNDS = 5  # one fewer where several slots pool their evidence
LARGE = 500  # values, past which a trace is estimated from every fifth row
NOISE_DOF, STEP_DOF, COEFFICIENT_DOF = 4.0, 8.0, 2.0
INERTIA = 0.3  # parameters' worth of evidence that keeps a penalty where it is
_MEDIAN_SIZE_OF_NORMAL = 0.6744897501960817


class Priors(NamedTuple):
    """A coefficient's variance, over the noise's, is its block's times its own multiple."""

    blocks: np.ndarray  # each block's variance, which is learnt in place
    own: np.ndarray  # each coefficient's multiple, likewise
    owners: np.ndarray  # its block
    is_sparse: np.ndarray  # whether its multiple may leave 1
    known: np.ndarray  # its variance where that is given, and otherwise 0


class Estimates(NamedTuple):
    """Filled in place, from their first values. All but `variances` have a row for each slot."""

    coefficients: np.ndarray
    covariance: np.ndarray  # over the noise's variance
    variances: np.ndarray  # the coefficients' priors, likewise
    noise: np.ndarray  # its variance
    level: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray  # of the values
    stiffness: np.ndarray  # the weight of the level's step after each; 0 after the last


@jit
def _local_level(
    values: np.ndarray, weights: np.ndarray, stiffness: np.ndarray, ratio: float, level: np.ndarray
) -> float:
    """Fills in the level that each column would have alone, by Thomas's tridiagonal algorithm.

    Returns the log of the determinant of the level's precision.
    """
    rows, columns = values.shape
    pivots, determinant = np.ones(rows), 0.0
    for t in range(rows):
        before = stiffness[t - 1] / ratio
        carried = before / pivots[t - 1]
        pivots[t] = weights[t] + before * (1 - carried) + stiffness[t] / ratio
        determinant += math.log(pivots[t])
        for j in range(columns):
            level[t, j] = weights[t] * values[t, j] + carried * level[t - 1, j]
    for t in range(rows - 1, -1, -1):
        after, following = stiffness[t] / ratio, level[(t + 1) % rows]
        for j in range(columns):
            level[t, j] = (level[t, j] + after * following[j]) / pivots[t]
    return determinant


@entry_point
def deviances(
    values: np.ndarray, found: Estimates, ratios: np.ndarray, freedom: np.ndarray
) -> np.ndarray:
    """Minus twice the log-likelihood of a local level alone, by step ratio and slot."""
    slots, rows, _ = values.shape
    level, result = np.zeros((rows, 1)), np.zeros((len(ratios), slots))
    for at, ratio in enumerate(ratios):
        for s in range(slots):
            determinant = _local_level(
                values[s], found.weights[s], found.stiffness[s], ratio, level
            )
            squares = 0.0
            for t in range(rows):
                squares += found.weights[s, t] * values[s, t, 0] * (values[s, t, 0] - level[t, 0])
            misfit = freedom[s] * math.log(max(squares, 1e-12))
            result[at, s] = misfit + determinant + (rows - 1) * math.log(ratio)
    return result


@jit
def _solve(
    grams: np.ndarray, trust: np.ndarray, priors: Priors, least_noise: float, found: Estimates
) -> float:
    """Ridge regressions, and MacKay's update of their priors. Returns the parameters used."""
    slots, k = found.coefficients.shape
    variances, sizes, uses = found.variances, np.zeros(k), np.ones(k)
    for j in range(k):
        learnt = priors.blocks[priors.owners[j]] * priors.own[j]
        variances[j] = priors.known[j] * slots / found.noise.sum() or learnt
    for s in range(slots):
        precision = grams[s, :k, :k].copy()
        for j in range(k):
            precision[j, j] += 1 / variances[j]
        covariance, beta, squares = np.linalg.inv(precision), found.coefficients[s], grams[s, k, k]
        for j in range(k):
            beta[j] = 0.0
            for i in range(k):
                found.covariance[s, j, i] = covariance[j, i]
                beta[j] += covariance[j, i] * grams[s, i, k]
            squares -= beta[j] * grams[s, j, k]
        found.noise[s] = max(squares / max(trust[s].sum() - 1, 1), least_noise)
        for j in range(k):
            sizes[j] += beta[j] ** 2 / (found.noise[s] * variances[j] * slots)
            uses[j] -= covariance[j, j] / (variances[j] * slots)
    explained, spent = np.full((2, len(priors.blocks)), INERTIA)
    for j in range(k):
        size, uses[j] = sizes[j] * priors.own[j], max(uses[j], 0.0)
        if priors.is_sparse[j]:
            priors.own[j] = (COEFFICIENT_DOF + size) / (COEFFICIENT_DOF + uses[j])
        explained[priors.owners[j]] += size / priors.own[j]
        spent[priors.owners[j]] += uses[j]
    for block, variance in enumerate(priors.blocks):
        priors.blocks[block] = min(max(variance * explained[block] / spent[block], 1e-8), 1e8)
    return uses.sum() * slots


@jit
def _student_weight(squared: float, dof: float) -> float:
    return max((dof + 1) / (dof + squared), 1e-6)


@jit
def _reweigh(
    trust: np.ndarray, ratio: float, least_noise: float, is_robust: bool, found: Estimates
) -> None:
    slots, rows = trust.shape
    for s in range(slots):
        residuals, level = found.residuals[s], found.level[s]
        trusted = [abs(residuals[t]) for t in range(rows) if trust[s, t] > 0.5]
        trusted.sort()
        typical = trusted[len(trusted) // 2] if trusted else 0.0
        variance = max((typical / _MEDIAN_SIZE_OF_NORMAL) ** 2, least_noise)
        for t in range(rows if is_robust else 0):
            squared = residuals[t] ** 2 / variance
            found.weights[s, t] = trust[s, t] * _student_weight(squared, NOISE_DOF)
        for t in range(rows - 1):
            squared = (level[t + 1] - level[t]) ** 2 / (found.noise[s] * ratio)
            found.stiffness[s, t] = _student_weight(squared, STEP_DOF)


@entry_point
def regress(
    table: np.ndarray,
    trust: np.ndarray,
    priors: Priors,
    least_noise: float,
    is_robust: bool,
    found: Estimates,
) -> float:
    """`table` is (slots, rows, columns), with the values last. Returns the level's step ratio."""
    slots, rows, k = table.shape[0], table.shape[1], table.shape[2] - 1
    smooth, weighted = np.zeros(table.shape), np.zeros((rows, k + 1))
    grams, overlaps = np.zeros((slots, k + 1, k + 1)), np.zeros((slots, k + 1, k + 1))
    ratio, stride, count = 0.3, 5 if trust.size > LARGE else 1, np.count_nonzero(trust)
    for rounds_left in range(ROUNDS - (slots > 1), 0, -1):
        for s in range(slots):
            _local_level(table[s], found.weights[s], found.stiffness[s], ratio, smooth[s])
            for t in range(rows):
                for j in range(k + 1):
                    weighted[t, j] = found.weights[s, t] * (table[s, t, j] - smooth[s, t, j])
            np.dot(table[s].T, weighted, grams[s])
            np.dot(smooth[s, ::stride].copy().T, weighted[::stride].copy(), overlaps[s])
        _solve(grams, trust, priors, least_noise, found)
        used = _solve(grams, trust, priors, least_noise, found)
        wander = scatter = shared = 0.0
        for s in range(slots):
            beta, level = found.coefficients[s], found.level[s]
            for t in range(rows):
                level[t], rest = smooth[s, t, k], table[s, t, k]
                for j in range(k):
                    level[t] -= beta[j] * smooth[s, t, j]
                    rest -= beta[j] * table[s, t, j]
                found.residuals[s, t] = rest - level[t]
                scatter += found.weights[s, t] * (rest - level[t]) ** 2 / found.noise[s]
                step = level[t] - level[t - 1]
                wander += found.stiffness[s, t - 1] * step**2 / (found.noise[s] * ratio)
            for j in range(k):
                for i in range(k):
                    shared += stride * found.covariance[s, j, i] * overlaps[s, j, i]
        if rounds_left > 1:
            # MacKay's update: what the level and the noise explain, over the parameters they spend.
            spent = max(count * math.sqrt(ratio / (ratio + 4)) - shared, 0.0)
            left = max(count - slots - spent - used, 1.0)
            change = (wander + INERTIA) / (spent + INERTIA) * (left + INERTIA) / (scatter + INERTIA)
            ratio = min(max(ratio * change**1.5, 1e-5), 10.0)
            _reweigh(trust, ratio, least_noise, is_robust, found)
    return ratio
