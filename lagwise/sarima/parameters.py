"""Between the optimiser's free parameters, partial autocorrelations and lag polynomials."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from lagwise.sarima.kernel.starts import EDGE
from lagwise.sarima.spec import FACTORS, Orders


def split(orders: Orders, x: Sequence[float]) -> list[list[float]]:
    """The parameters of each of the four factors."""
    return [list(x[a:b]) for a, b in pairwise(accumulate(orders[:4], initial=0))]


def partials(x: Sequence[float]) -> list[float]:
    return [EDGE * value / (1 + value * value / 4) for value in x]


def to_coefficients(x: Sequence[float]) -> list[float]:
    """The a of one factor 1 - a1 B - a2 B² - ..., by Levinson's recursion."""
    result: list[float] = []
    for partial in partials(x):
        result = [a - partial * b for a, b in zip(result, result[::-1], strict=True)] + [partial]
    return result


def from_coefficients(coefficients: Sequence[float]) -> list[float]:
    """The inverse. A factor with an inverse root of modulus ρ > 1 is first scaled to one of 1 / ρ.

    Scaling B keeps a subset's zeros, and lets an optimiser step over the unit circle and back.
    """
    found = _stepped_down(coefficients)
    if max(map(abs, found), default=0) >= EDGE:
        modulus = np.abs(np.roots([1.0, *np.negative(coefficients)])).max()
        shrink = min(EDGE / modulus, 1.0) ** 2
        found = _stepped_down([a * shrink**lag for lag, a in enumerate(coefficients, start=1)])
    return [2 * value / (EDGE + math.sqrt(EDGE**2 - value**2)) for value in found]


def _stepped_down(coefficients: Sequence[float]) -> list[float]:
    """The partial autocorrelations, held within the edge."""
    rest, found = list(coefficients), []
    while rest:
        found.append(partial := max(-EDGE, min(EDGE, rest.pop())))
        rest = [(a + partial * b) / (1 - partial**2) for a, b in zip(rest, rest[::-1], strict=True)]
    return found[::-1]


def named(orders: Orders, x: Sequence[float]) -> dict[str, float]:
    """Coefficients with the names and signs that R and statsmodels use."""
    return {
        f"{name}{lag}": -value if name.endswith("ma") else value
        for name, part in zip(FACTORS.values(), split(orders, x), strict=True)
        for lag, value in enumerate(to_coefficients(part), start=1)
        if f"{name}{lag}" not in orders.skipped
    }


def polynomials(orders: Orders, x: Sequence[float], period: int) -> tuple[np.ndarray, np.ndarray]:
    """The multiplied-out AR and MA polynomials, from lag 0."""
    factors = []
    for part, spacing in zip(split(orders, x), (1, 1, period, period), strict=True):
        factor = np.zeros(len(part) * spacing + 1)
        factor[::spacing] = [1.0, *(-value for value in to_coefficients(part))]
        factors.append(factor)
    return np.convolve(factors[0], factors[2]), np.convolve(factors[1], factors[3])
