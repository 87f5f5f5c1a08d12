"""Maximum likelihood by Levenberg-Marquardt, with the regression concentrated out."""

import math

import numpy as np

from lagwise.kernel.compiling import entry_point, jit
from lagwise.kernel.filters import prepare, whiten
from lagwise.kernel.lanes import WIDTH, lane, rows_of, skip, spread, total, with_lane
from lagwise.kernel.least_squares import normal_equations, solve, sum_of_squares
from lagwise.kernel.polynomials import multiply_factor, to_coefficients
from lagwise.kernel.workspace import Data, Shape, Work, carve

NUDGE = 1e-6  # of the finite differences
PATIENCE = 100  # a start is given up once it is this many steps behind the record
SAME_PEAK = 0.15  # or once it is behind, and every parameter is this near to the leader's
ROUGH = 5e-3  # the tolerance until the leader is known
ROUNDS, POLISHES = 150, 7  # steps for each start, and further descents for the leader


@jit
def _set_models(shape: Shape, work: Work) -> None:
    """Prepare the four models whose free parameters are in work.trial."""
    start = 0
    for count in (shape.p, shape.q, shape.P, shape.Q):
        for i in range(start, start + count):
            work.coefficients[i] = work.trial[i]
        to_coefficients(skip(work.coefficients, start), count)
        start += count
    prepare(shape, work)


@jit
def _set_model(shape: Shape, work: Work, x: np.ndarray) -> None:
    for i in range(len(x)):
        work.trial[i] = x[i]
    _set_models(shape, work)


@jit
def _profile(shape: Shape, data: Data, work: Work, x: np.ndarray) -> float:
    """Take the generalised least-squares regression at x out of the series; the sum of squares."""
    n, block = work.n, work.n + work.reach
    _set_model(shape, work, x)
    factor = whiten(shape, work, work.series, work.columns, 1)
    for t in range(n):
        work.residuals[t] = work.columns[t]
    if data.n_regressors:
        regressors = rows_of(data.regressors)
        whiten(shape, work, regressors, work.columns, len(data.regressors))
        normal_equations(work, data.n_regressors)
        solve(work, data.n_regressors, 1e-14 * work.normal[0])
        for group in range(len(data.regressors)):
            change = spread(0.0)
            for i in range(min(WIDTH, data.n_regressors - group * WIDTH)):
                change = with_lane(change, i, lane(work.step[group * WIDTH + i], 0))
            if not abs(total(change)) < np.inf:
                return np.inf
            for t in range(n):
                work.residuals[t] -= total(change * work.columns[group * block + t])
                work.series[t] -= total(change * regressors[group * n + t])
    for t in range(n):
        work.residuals[t] *= factor
    return lane(sum_of_squares(work.residuals, n), 0)


@jit
def _linearise(shape: Shape, work: Work, x: np.ndarray) -> None:
    """The Gauss-Newton equations at x, four columns of the Jacobian a pass."""
    for first in range(0, len(x), WIDTH):
        for i in range(len(x)):
            work.trial[i] = x[i]
        for i in range(first, min(first + WIDTH, len(x))):
            work.trial[i] = with_lane(work.trial[i], i - first, x[i] + NUDGE)
        _set_models(shape, work)
        column = skip(work.columns, first // WIDTH * (work.n + work.reach))
        factor = whiten(shape, work, work.series, column, 1)
        for t in range(work.n):
            column[t] = (work.residuals[t] - factor * column[t]) * (1.0 / NUDGE)
    normal_equations(work, len(x))


@jit
def _step(
    shape: Shape, work: Work, x: np.ndarray, best: float, damping: float
) -> tuple[float, float]:
    """Move x downhill, trying four dampings a pass; the new sum of squares and damping."""
    ladder = with_lane(with_lane(with_lane(spread(1.0), 0, 0.05), 1, 0.2), 3, 6.0)
    stretch = with_lane(spread(1.0), 0, 2.0)  # ridges are long: the boldest step is doubled
    _linearise(shape, work, x)
    for _ in range(6):
        solve(work, len(x), damping * ladder)
        for i in range(len(x)):
            work.trial[i] = x[i] + stretch * work.step[i]
        _set_models(shape, work)
        factor = whiten(shape, work, work.series, work.columns, 1)
        values = sum_of_squares(work.columns, work.n) * factor * factor
        winner = -1
        for i in range(WIDTH):
            if lane(values, i) < best:
                winner, best = i, lane(values, i)
        if winner >= 0:
            for i in range(len(x)):
                x[i] = lane(work.trial[i], winner)
            for t in range(work.n):
                work.residuals[t] = lane(work.columns[t] * factor, winner)
            return best, damping * lane(ladder, winner)
        damping *= 180.0
    return best, damping


@jit
def _distance(one: np.ndarray, other: np.ndarray) -> float:
    furthest = 0.0
    for i in range(len(one)):
        furthest = max(furthest, abs(one[i] - other[i]))
    return furthest


@jit
def _descend(
    shape: Shape,
    data: Data,
    work: Work,
    x: np.ndarray,
    leader: np.ndarray,
    record: float,
    tolerance: float,
    stop: np.ndarray,
) -> tuple[float, bool]:
    """Improve x in place; its sum of squares, and whether it came to rest."""
    for t in range(work.n):
        work.series[t] = data.values[t]
    best = _profile(shape, data, work, x)
    if not 0 < best < np.inf:
        return np.inf, True
    damping, half = 0.01 * best, work.n_observed / 2
    for iteration in range(ROUNDS if len(x) else 0):
        before = best
        best, damping = _step(shape, work, x, best, damping)
        settled = half * math.log(before / best) < tolerance
        if data.n_regressors and (settled or iteration % len(data.regressors) == 0):
            best = _profile(shape, data, work, x)
        gained = half * math.log(before / best)
        hopeless = iteration >= 3 and gained * PATIENCE < half * math.log(best / record)
        if (
            stop[0]
            or hopeless
            or (best > record and _distance(x, leader) < SAME_PEAK)
            or not gained > tolerance
        ):
            return best, True
    return best, len(x) == 0


@jit
def _add_common_factors(shape: Shape, points: np.ndarray, factors: np.ndarray) -> None:
    """Each point's AR and MA polynomials get its factor: (whether it is seasonal, a1, a2)."""
    p, q, P, Q, _ = shape
    for row in range(len(factors)):
        is_seasonal, a1, a2 = factors[row]
        start, middle, end = (p + q, p + q + P, p + q + P + Q) if is_seasonal else (0, p, p + q)
        if a1:
            multiply_factor(points[row, start:middle], a1, a2)
            multiply_factor(points[row, middle:end], a1, a2)


@entry_point
def minimise(
    shape: Shape,
    data: Data,
    memory: np.ndarray,
    offsets: np.ndarray,
    points: np.ndarray,
    factors: np.ndarray,
    found: np.ndarray,
    stop: np.ndarray,
) -> tuple[float, bool]:
    """Descend from each point; the least sum of squares, and whether it came to rest.

    The last points first get their common `factors`. The optimum is left in `found[0]`.
    """
    work = carve(memory, offsets, data)
    _add_common_factors(shape, points[len(points) - len(factors) :], factors)
    leader, x, record, rested = found[0], found[1], np.inf, True
    for row in range(len(points) + POLISHES):
        is_polish = row >= len(points)
        if is_polish and (stop[0] or (rested and (row > len(points) or len(points) == 1))):
            break
        for i in range(len(x)):
            x[i] = leader[i] if is_polish else points[row, i]
        tolerance = data.tolerance if is_polish or len(points) == 1 else max(ROUGH, data.tolerance)
        rival = np.inf if is_polish else record
        value, is_at_rest = _descend(shape, data, work, x, leader, rival, tolerance, stop)
        if value < rival:
            record, rested = value, is_at_rest
            for i in range(len(x)):
                leader[i] = x[i]
    return record, rested


@entry_point
def filter_columns(
    shape: Shape,
    data: Data,
    memory: np.ndarray,
    offsets: np.ndarray,
    x: np.ndarray,
    out: np.ndarray,
) -> float:
    """Whiten data.regressors under the model x into out; the likelihood's factor on them."""
    work = carve(memory, offsets, data)
    _set_model(shape, work, x)
    factor = whiten(shape, work, rows_of(data.regressors), rows_of(out), len(out))
    return lane(factor, 0)
