"""Between the optimiser's free parameters, partial autocorrelations and lag polynomials."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagwise.kernel.polynomials import EDGE

_TITLES = {"ar": "AR", "ma": "MA", "sar": "seasonal AR", "sma": "seasonal MA"}


class Factor(NamedTuple):
    """One of a model's four lag polynomials: 1 − a₁Bˢ − a₂B²ˢ − …, where s is the spacing."""

    name: str  # ar, ma, sar or sma
    x: list[float]  # its free parameters
    spacing: int

    @property
    def title(self) -> str:
        return _TITLES[self.name]

    @property
    def heading(self) -> str:
        return self.title.replace("seasonal", "Seasonal")

    @property
    def coefficients(self) -> list[float]:
        return to_coefficients(self.x)

    @property
    def polynomial(self) -> np.ndarray:
        """In B, from lag 0."""
        result = np.zeros(len(self.x) * self.spacing + 1)
        result[:: self.spacing] = [1.0, *(-a for a in self.coefficients)]
        return result

    @property
    def roots(self) -> np.ndarray:
        """The inverse roots in Bˢ, which lie inside the unit circle."""
        return np.roots(self.polynomial[:: self.spacing]).astype(complex)

    @property
    def roots_in_steps(self) -> np.ndarray:
        """The same in B itself: a seasonal root is one for each step of the season."""
        turns = np.exp(2j * np.pi * np.arange(self.spacing) / self.spacing)
        return np.outer(self.roots ** (1 / self.spacing), turns).ravel()


def partials(x: Sequence[float]) -> list[float]:
    return [EDGE * value / (1 + value * value / 4) for value in x]


def largest_partial(x: Sequence[float]) -> float:
    """Near 1, the factor has a root on the unit circle."""
    return max(map(abs, partials(x)), default=0)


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
    rest = list(coefficients)
    found = []
    while rest:
        found.append(partial := max(-EDGE, min(EDGE, rest.pop())))
        rest = [(a + partial * b) / (1 - partial**2) for a, b in zip(rest, rest[::-1], strict=True)]
    return found[::-1]
