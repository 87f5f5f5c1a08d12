"""From partial autocorrelations to lag polynomials and autocovariances, four models at a time."""

import math

import numpy as np

from lagwise.kernel.compiling import jit
from lagwise.kernel.lanes import Lanes, Rows, skip, spread
from lagwise.kernel.workspace import Shape, Work

EDGE = 0.9999  # partial autocorrelations stay within this of zero


@jit
def _levinson(a: Rows, count: int, weight: Lanes, scale: Lanes) -> None:
    """One step of Levinson's recursion, in place: a ← (a + weight · a reversed) · scale."""
    for j in range((count + 1) // 2):
        low, high = a[j], a[count - 1 - j]
        a[j] = (low + weight * high) * scale
        a[count - 1 - j] = (high + weight * low) * scale


@jit
def to_coefficients(x: Rows, count: int) -> None:
    """Turn free parameters into the coefficients of a stable factor (Jones 1980), in place.

    The map to partial autocorrelations peaks at 2, so an optimum on the unit circle is an
    ordinary one for the optimiser.
    """
    for k in range(count):
        x[k] = EDGE * x[k] / (1.0 + 0.25 * x[k] * x[k])
        _levinson(x, k, 0.0 - x[k], 1.0)


@jit
def multiply_factor(x: np.ndarray, a1: float, a2: float) -> None:
    """Multiply the factor with free parameters x by 1 - a1 B - a2 B². It must have the room."""
    to_coefficients(x, len(x))
    for k in range(len(x) - 1, 0, -1):
        x[k] -= a1 * x[k - 1]
        x[k] -= a2 * (x[k - 2] if k > 1 else -1.0)
    x[0] += a1
    for k in range(len(x) - 1, -1, -1):  # and back, kept off the edge so that a descent can start
        partial = max(-0.999, min(0.999, x[k]))
        _levinson(x, k, partial, 1 / (1 - partial * partial))
        x[k] = 2 * partial / (1 + math.sqrt(1 - partial * partial))


@jit
def multiply_out(plain: Rows, count: int, seasonal: Rows, seasons: int, m: int, out: Rows) -> None:
    """The product (1 - plain(B)) (1 - seasonal(B^m)), lag 0 included."""
    for i in range(count + m * seasons + 1):
        out[i] = 0.0
    for j in range(seasons + 1):
        weight = spread(1.0) if j == 0 else 0.0 - seasonal[j - 1]
        out[j * m] += weight
        for i in range(count):
            out[j * m + i + 1] -= weight * plain[i]


@jit
def apply_ar(shape: Shape, work: Work, source: Rows, out: Rows, length: int) -> None:
    """out = the AR polynomial applied to source, with zeros before its start."""
    plain, seasonal = work.coefficients, skip(work.coefficients, shape.p + shape.q)
    for t in range(length):
        value = source[t]
        for j in range(min(shape.p, t)):
            value -= plain[j] * source[t - 1 - j]
        out[t] = value
    if shape.P:
        for t in range(length - 1, shape.m - 1, -1):
            value = out[t]
            for j in range(shape.P):
                if t >= (j + 1) * shape.m:
                    value -= seasonal[j] * out[t - (j + 1) * shape.m]
            out[t] = value


@jit
def _ar_autocovariances(shape: Shape, work: Work, out: Rows, last: int) -> None:
    """Of the AR part alone, by Levinson's recursion run down and up again."""
    p, a = shape.p + shape.m * shape.P, work.scratch
    for j in range(p):
        a[j] = 0.0 - work.ar[j + 1]
    variance = spread(1.0)
    for k in range(p - 1, -1, -1):
        inflation = 1.0 / (1.0 - a[k] * a[k])
        variance *= inflation
        _levinson(a, k, a[k], inflation)
    out[0] = variance
    for k in range(p):
        _levinson(a, k, 0.0 - a[k], 1.0)
        value = a[k] * out[0]
        for j in range((k + 1) // 2):  # in pairs, which halves the chain of additions
            mirror = k - 1 - j
            value += a[j] * out[k - j] + a[mirror] * out[j + 1] if j < mirror else a[j] * out[k - j]
        out[k + 1] = value
    for k in range(p + 1, last + 1):
        value = spread(0.0)
        done = 0
        for season in range(shape.P + 1):
            for lag in range(max(season * shape.m, done + 1), season * shape.m + shape.p + 1):
                value -= work.ar[lag] * out[k - lag]
                done = lag
        out[k] = value


@jit
def autocovariances(shape: Shape, work: Work, last: int) -> None:
    """Lags 0..last of the model at unit innovation variance, into work.gamma."""
    q = shape.q + shape.m * shape.Q
    pure = skip(work.scratch, work.reach)
    _ar_autocovariances(shape, work, pure, last + q)
    for k in range(last + 1):
        work.gamma[k] = 0.0
    done = -1
    for season in range(shape.Q + 1):
        centre = season * shape.m
        # Elsewhere the MA part has no autocovariance.
        for lag in range(max(centre - shape.q, done + 1), centre + shape.q + 1):
            done = lag
            weight = spread(0.0)
            for j in range(q + 1 - lag):
                weight += work.ma[j] * work.ma[j + lag]
            if lag == 0:
                weight *= 0.5
            for k in range(last + 1):
                work.gamma[k] += weight * (pure[k + lag] + pure[abs(k - lag)])
