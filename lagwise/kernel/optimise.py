"""Maximum likelihood by Levenberg-Marquardt, with the regression concentrated out."""

import math
import os
import numpy as np

from lagwise.kernel.filters import prepare, whiten
from lagwise.kernel.lanes import WIDTH, Lanes, Rows, jit, lane, root, rows_of, skip, spread, total, with_lane
from lagwise.kernel.polynomials import step_up
from lagwise.kernel.workspace import Data, Shape, Work, carve

EDGE = 0.9999  # partial autocorrelations stay inside (-EDGE, EDGE)
NUDGE = 1e-6  # of the finite differences


@jit
def _set_models(shape: Shape, work: Work, opt) -> None:
    """Prepare the four models whose unconstrained parameters are in work.trial."""
    start = 0
    which = 0
    for count in (shape.p, shape.q, shape.P, shape.Q):
        for i in range(start, start + count):
            x = work.trial[i]
            mode = opt[which % 2]
            if mode == 0:
                x = x / root(1.0 + x * x)
            elif mode == 1:
                for l in range(4):
                    x = with_lane(x, l, math.tanh(lane(x, l)))
            elif mode == 2:
                for l in range(4):
                    x = with_lane(x, l, math.sin(lane(x, l)))
            elif mode == 3:
                x = x / (1.0 + 0.25 * x * x)
            work.coefficients[i] = EDGE * x
        step_up(skip(work.coefficients, start), count)
        start += count
        which += 1
    prepare(shape, work)


@jit
def _sum_of_squares(values: Rows, n: int) -> Lanes:
    even, odd = spread(0.0), spread(0.0)
    for t in range(0, n - 1, 2):
        even += values[t] * values[t]
        odd += values[t + 1] * values[t + 1]
    return even + odd + values[n - 1] * values[n - 1] if n % 2 else even + odd


@jit
def _normal_equations(work: Work, count: int) -> None:
    """Products of the first `count` columns with each other and with the residuals."""
    n, block = work.n, work.n + work.reach
    groups = (count + WIDTH - 1) // WIDTH
    for a in range(groups):
        left = skip(work.columns, a * block)
        slope = spread(0.0)
        for b in range(a + 1):
            right = skip(work.columns, b * block)
            s0 = s1 = s2 = s3 = slope = spread(0.0)
            for t in range(n):
                row, column = left[t], right[t]
                s0 += lane(row, 0) * column
                s1 += lane(row, 1) * column
                s2 += lane(row, 2) * column
                s3 += lane(row, 3) * column
                slope += row * work.residuals[t]
            for i, sums in enumerate((s0, s1, s2, s3)):
                for j in range(WIDTH):
                    if a * WIDTH + i < count and b * WIDTH + j < count:
                        work.normal[(a * WIDTH + i) * count + b * WIDTH + j] = lane(sums, j)
        for i in range(WIDTH):
            work.slope[a * WIDTH + i] = lane(slope, i)


@jit
def _solve(work: Work, count: int, damping: Lanes) -> None:
    """Cholesky solve into work.step, with a different damping in each lane."""
    low, step = work.factor, work.step
    for i in range(count):
        row = skip(low, i * count)
        for j in range(i + 1):
            value = work.normal[i * count + j]
            for c in range(j):
                value -= row[c] * low[j * count + c]
            # The diagonal is kept inverted.
            row[j] = 1.0 / root(value + damping) if i == j else value * low[j * count + j]
        value = work.slope[i]
        for c in range(i):
            value -= row[c] * step[c]
        step[i] = value * row[i]
    for i in range(count - 1, -1, -1):
        value = step[i]
        for c in range(i + 1, count):
            value -= low[c * count + i] * step[c]
        step[i] = value * low[i * count + i]


@jit
def _subtract_regression(data: Data, work: Work, beta: np.ndarray) -> None:
    for t in range(work.n):
        value = data.values[t]
        for i in range(data.n_regressors):
            value -= beta[i] * data.regressors[i // WIDTH, t, i % WIDTH]
        work.series[t] = value


@jit
def _profile(shape: Shape, data: Data, work: Work, beta: np.ndarray) -> float:
    """Set beta by generalised least squares under the prepared model; the sum of squares."""
    n, block = work.n, work.n + work.reach
    factor = whiten(shape, work, work.series, work.columns)
    for t in range(n):
        work.residuals[t] = work.columns[t]
    if data.n_regressors:
        for group in range(len(data.regressors)):
            source = skip(rows_of(data.regressors), group * n)
            whiten(shape, work, source, skip(work.columns, group * block))
        _normal_equations(work, data.n_regressors)
        _solve(work, data.n_regressors, 1e-14 * work.normal[0])
        for group in range(len(data.regressors)):
            change = spread(0.0)
            for i in range(min(WIDTH, data.n_regressors - group * WIDTH)):
                change = with_lane(change, i, lane(work.step[group * WIDTH + i], 0))
                beta[group * WIDTH + i] += lane(change, i)
            source = skip(rows_of(data.regressors), group * n)
            for t in range(n):
                work.residuals[t] -= total(change * work.columns[group * block + t])
                work.series[t] -= total(change * source[t])
    for t in range(n):
        work.residuals[t] *= factor
    return lane(_sum_of_squares(work.residuals, n), 0)


@jit
def _profile_at(shape: Shape, data: Data, work: Work, x: np.ndarray, beta: np.ndarray, opt) -> float:
    for i in range(len(x)):
        work.trial[i] = x[i]
    _set_models(shape, work, opt)
    return _profile(shape, data, work, beta)


@jit
def _linearise(shape: Shape, work: Work, x: np.ndarray, opt) -> None:
    """The Gauss-Newton equations at x, four columns of the Jacobian a pass."""
    for first in range(0, len(x), WIDTH):
        for i in range(len(x)):
            work.trial[i] = x[i]
        for i in range(first, min(first + WIDTH, len(x))):
            work.trial[i] = with_lane(work.trial[i], i - first, x[i] + NUDGE)
        _set_models(shape, work, opt)
        column = skip(work.columns, first // WIDTH * (work.n + work.reach))
        factor = whiten(shape, work, work.series, column)
        for t in range(work.n):
            column[t] = (work.residuals[t] - factor * column[t]) * (1.0 / NUDGE)
    _normal_equations(work, len(x))


@jit
def _descend(shape, data, work, x, beta, record, stop, opt, stats):
    n, k = work.n, len(x)
    best = _profile_at(shape, data, work, x, beta, opt)
    if not best < np.inf:
        return np.inf
    damping = opt[2] * best
    ladder = with_lane(with_lane(with_lane(spread(1.0), 0, opt[3]), 1, opt[4]), 3, opt[5])
    stretch = with_lane(spread(1.0), 0, opt[6])
    for iteration in range(int(opt[7]) if k else 0):
        if stop[0]:
            break
        stats[0] += 1
        before = best
        _linearise(shape, work, x, opt)
        for _ in range(6):
            _solve(work, k, damping * ladder)
            for i in range(k):
                work.trial[i] = x[i] + stretch * work.step[i]
            _set_models(shape, work, opt)
            stats[1] += 1
            factor = whiten(shape, work, work.series, work.columns)
            values = _sum_of_squares(work.columns, n) * factor * factor
            winner = -1
            for i in range(WIDTH):
                if lane(values, i) < best:
                    winner, best = i, lane(values, i)
            if winner >= 0:
                damping *= lane(ladder, winner)
                for i in range(k):
                    x[i] = lane(work.trial[i], winner)
                for t in range(n):
                    work.residuals[t] = lane(work.columns[t] * factor, winner)
                break
            damping *= opt[5] ** 2 / opt[4]
        settled = n / 2 * math.log(before / best) < opt[8]
        if data.n_regressors and (settled or iteration % len(data.regressors) == 0):
            best = _profile_at(shape, data, work, x, beta, opt)
        gained = n / 2 * math.log(before / best)
        if not gained > opt[8]:
            break
        if iteration >= opt[10] and gained * opt[9] < n / 2 * math.log(best / record):
            break
    return best


@jit
def minimise(shape, data, memory, offsets, starts, beta, stop, opt, stats):
    work = carve(memory, offsets, data)
    record, winner = np.inf, 0
    for s in range(len(starts)):
        _subtract_regression(data, work, beta[s])
        value = _descend(shape, data, work, starts[s], beta[s], record, stop, opt, stats)
        if value < record:
            record, winner = value, s
    return record, winner
