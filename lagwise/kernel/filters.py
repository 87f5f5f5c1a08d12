"""The exact ARMA likelihood: Kalman filters in the state form of Harvey (1989).

Both filters work in place on the AR-filtered series. Each innovation is subtracted from the
values ahead of it as soon as it is known, so what lies past the end is minus the forecast.
"""

import math

from lagwise.kernel.compiling import jit
from lagwise.kernel.lanes import (
    WIDTH,
    Lanes,
    Rows,
    lane,
    root,
    skip,
    spread,
    total,
    with_lane,
)
from lagwise.kernel.polynomials import apply_ar, autocovariances, multiply_out
from lagwise.kernel.workspace import Shape, Work

STEADY = 1e-11  # state variance below which the filter is the plain ARMA recursion


@jit
def _log(vector: Lanes) -> Lanes:
    for i in range(WIDTH):
        vector = with_lane(vector, i, math.log(lane(vector, i)))
    return vector


@jit
def _run_steady(shape: Shape, ma: Rows, out: Rows, start: int, stop: int) -> None:
    for t in range(start, stop):
        innovation, done = out[t], 0
        for season in range(shape.Q + 1):
            for lag in range(max(season * shape.m, done + 1), season * shape.m + shape.q + 1):
                out[t + lag] -= ma[lag] * innovation
                done = lag


@jit
def _filter_complete(shape: Shape, work: Work, out: Rows) -> Lanes:
    """Chandrasekhar recursions (Mélard 1984): O(q) a step, as no gap disturbs them."""
    p, q = shape.p + shape.m * shape.P, shape.q + shape.m * shape.Q
    size, gain, change = max(p, q), work.gain, work.change
    variance = gain[0]
    for i in range(size):
        gain[i] = gain[i + 1]
        change[i] = gain[i] - variance * work.ar[i + 1] if i < p else gain[i]
    change[size] = 0.0
    log_det, product = spread(0.0), spread(1.0)
    for t in range(work.n):
        if t % 8 == 0:
            if not total(product) < 1e100:
                log_det, product = log_det + _log(product), spread(1.0)
            if t >= p and abs(total(variance) - WIDTH) < STEADY:
                _run_steady(shape, work.ma, out, t, work.n)
                break
        precision = 1.0 / variance
        step, turn = out[t] * precision, change[0] * precision
        out[t] = step * root(variance)
        product *= variance
        variance -= turn * change[0]
        ahead, active = skip(out, t + 1), max(q, p - t)
        for i in range(active):
            weight, shifted = gain[i], change[i + 1]
            ahead[i] -= weight * step
            gain[i] = weight - turn * shifted
            change[i] = shifted - turn * weight
        change[active] = 0.0
    return log_det + _log(product)


@jit
def _stationary_covariance(work: Work, size: int) -> None:
    """The state's covariance (upper triangle) from its first row, which is in work.gain."""
    stride, cov, first, ar, ma = work.reach, work.covariance, work.gain, work.ar, work.ma
    for i in range(stride * stride):
        cov[i] = 0.0
    for i in range(size - 1, -1, -1):
        for j in range(i, size):
            through_ar = (
                ar[i + 1] * (ar[j + 1] * first[0] - first[j + 1]) - ar[j + 1] * first[i + 1]
            )
            cov[i * stride + j] = cov[(i + 1) * stride + j + 1] + through_ar + ma[i] * ma[j]


@jit
def _filter_gappy(shape: Shape, work: Work, out: Rows, blocks: int) -> Lanes:
    """The full filter, O(q²) a step. A gap's step is spent on its unknown value.

    The covariance is the dear part, so all the blocks of `out` share one pass.
    """
    p, q = shape.p + shape.m * shape.P, shape.q + shape.m * shape.Q
    stride, cov, ma, first, entry = work.reach, work.covariance, work.ma, work.gain, work.change
    active, weights, block = max(p, q + 1), work.scratch, work.n + work.reach
    for i in range(p + 1, stride):
        work.ar[i] = 0.0
    for i in range(q + 1, stride):
        ma[i] = 0.0
    for i in range(active, stride):
        first[i] = 0.0
    _stationary_covariance(work, active)
    log_det, product, t = spread(0.0), spread(1.0), 0
    while t < work.n:
        variance, gap = cov[0], work.gap_at[t]
        if gap >= 0:
            active = max(active, p + work.pattern_length)
            for i in range(stride):
                known = i < work.pattern_length
                work.scratch[i] = (
                    work.patterns[gap * work.pattern_length + i] if known else spread(0.0)
                )
            apply_ar(shape, work, work.scratch, entry, stride)
        for i in range(active + 1):
            first[i] = cov[i]
        unsettled, precision = spread(0.0), 1.0 / variance
        for i in range(active):
            row, below = skip(cov, i * stride), skip(cov, (i + 1) * stride + 1)
            weight, theta = (entry[i + 1] if gap >= 0 else first[i + 1] * precision), ma[i]
            weights[i] = weight
            for j in range(i, active):
                row[j] = below[j] - weight * first[j + 1] + theta * ma[j]
            if gap >= 0:
                surprise = weight * variance - first[i + 1]
                for j in range(i, active):
                    row[j] += surprise * entry[j + 1]
            unsettled += row[i] - theta * theta
        for b in range(blocks):
            now = skip(out, b * block + t)
            innovation = now[0]
            now[0] = innovation * root(precision) if gap < 0 else spread(0.0)
            for i in range(active):
                now[i + 1] -= weights[i] * innovation
        if gap < 0:
            product *= variance
            if not total(product) < 1e100:
                log_det, product = log_det + _log(product), spread(1.0)
            active = max(active - 1, q + 1)
        t += 1
        if abs(total(unsettled)) < STEADY:
            start = t
            while t < work.n and work.gap_at[t] < 0:
                t += 1
            for b in range(blocks):
                _run_steady(shape, ma, skip(out, b * block), start, t)
    return log_det + _log(product)


@jit
def prepare(shape: Shape, work: Work) -> None:
    """Polynomials and autocovariances of work.coefficients."""
    p, q, P, Q, m = shape
    given = work.coefficients
    multiply_out(given, p, skip(given, p + q), P, m, work.ar)
    multiply_out(skip(given, p), q, skip(given, p + q + P), Q, m, work.ma)
    autocovariances(shape, work, max(p + m * P, q + m * Q))


@jit
def whiten(shape: Shape, work: Work, source: Rows, out: Rows, blocks: int) -> Lanes:
    """Standardised innovations under the prepared models, for blocks of n rows of source.

    Returns the factor on them that makes the likelihood a function of their sum of squares.
    """
    size = max(shape.p + shape.m * shape.P, shape.q + shape.m * shape.Q)
    factor = spread(0.0)
    for b in range(blocks):
        target = skip(out, b * (work.n + work.reach))
        apply_ar(shape, work, work.gamma, work.gain, size + 1)
        apply_ar(shape, work, skip(source, b * work.n), target, work.n)
        for i in range(work.reach):
            target[work.n + i] = 0.0
        if not work.pattern_length:
            factor = _filter_complete(shape, work, target)
    if work.pattern_length:
        factor = _filter_gappy(shape, work, out, blocks)
    for i in range(WIDTH):
        factor = with_lane(factor, i, math.exp(lane(factor, i) / (2 * work.n_observed)))
    return factor
