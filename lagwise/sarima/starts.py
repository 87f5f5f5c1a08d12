"""Where the optimiser starts. An ARMA likelihood has many peaks, and each kind finds some."""

import math
from collections.abc import Callable, Iterator

from lagwise.sarima.parameters import from_coefficients, split, to_coefficients
from lagwise.sarima.spec import Orders

Optimum = Callable[[Orders], list[float]]

_ONE_ROOT = ([0.92], [-0.92])
_TWO_ROOTS = [[2 * 0.95 * math.cos(turn * math.pi), -(0.95**2)] for turn in (0.17, 0.5, 0.83)]


def parents(orders: Orders) -> list[Orders]:
    """The models with one coefficient fewer."""
    p, q, P, Q, constant = orders
    lowered = ((p - 1, q, P, Q), (p, q - 1, P, Q), (p, q, P - 1, Q), (p, q, P, Q - 1))
    return [Orders(*parent, constant) for parent in lowered if min(parent) >= 0]


def padded(parent: Orders, x: list[float], orders: Orders) -> list[float]:
    """The parent's optimum as a point of the larger model, with the same likelihood."""
    parts = zip(split(parent, x), orders, strict=False)
    return [value for part, size in parts for value in part + [0.0] * (size - len(part))]


def explorers(orders: Orders, optimum: Optimum) -> Iterator[list[float]]:
    """Starts away from the parents' peaks."""
    p, q, P, Q, constant = orders
    yield [0.0] * orders.size
    if p and q:
        base = Orders(p - 1, q - 1, P, Q, constant)
        yield from (_with_common_factor(base, optimum(base), 0, root) for root in _ONE_ROOT)
    if p > 1 and q > 1:
        base = Orders(p - 2, q - 2, P, Q, constant)
        yield from (_with_common_factor(base, optimum(base), 0, roots) for roots in _TWO_ROOTS)
    if P and Q:
        base = Orders(p, q, P - 1, Q - 1, constant)
        yield _with_common_factor(base, optimum(base), 2, _ONE_ROOT[0])


def _with_common_factor(base: Orders, x: list[float], ar: int, factor: list[float]) -> list[float]:
    """The same factor in an AR polynomial and its MA partner.

    It cancels, so the start is as good as the smaller model, and the descent then parts the
    two to fit a narrow peak or dip of the spectrum. Such optima are hard to reach otherwise.
    """
    parts = split(base, x)
    for which in (ar, ar + 1):
        own = to_coefficients(parts[which])
        product = own + [0.0] * len(factor)
        for lag, weight in enumerate(factor):
            for i, value in enumerate([-1.0, *own]):
                product[lag + i] -= weight * value
        parts[which] = from_coefficients(product)
    return [value for part in parts for value in part]
