"""Where the optimiser starts. An ARMA likelihood has many peaks, and each kind finds some."""

import math
from functools import lru_cache

import numpy as np

from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import FACTORS, Orders

_ONE_ROOT = ((0.92, 0.0), (-0.92, 0.0))
_TWO_ROOTS = [(2 * 0.95 * math.cos(turn * math.pi), -(0.95**2)) for turn in (0.17, 0.5, 0.83)]


@lru_cache(maxsize=4096)
def parents(orders: Orders) -> tuple[Orders, ...]:
    """The models with one coefficient fewer. For a subset, its lags up to the first gaps."""
    if orders.skipped:
        lags = (enumerate(orders.lags(name), start=1) for name in FACTORS)
        p, q, P, Q = (sum(at == lag for at, lag in each) for each in lags)
        return (Orders(p, q, P, Q, orders.constant),)
    p, q, P, Q, constant, _ = orders
    lowered = ((p - 1, q, P, Q), (p, q - 1, P, Q), (p, q, P - 1, Q), (p, q, P, Q - 1))
    return tuple(Orders(*parent, constant) for parent in lowered if min(parent) >= 0)


@lru_cache(maxsize=4096)
def explorers(orders: Orders) -> tuple[tuple[Orders, ...], np.ndarray]:
    """Starts away from the parents' peaks: smaller models, and a common factor for each.

    The same factor in an AR polynomial and its MA partner cancels, so the start is as good as the
    smaller model, and the descent then parts the two to fit a narrow peak or dip of the spectrum.
    Such optima are hard to reach otherwise. A factor is (whether it is seasonal, a1, a2).
    """
    p, q, P, Q, constant, _ = orders
    found = [(Orders(constant=constant), (0, 0.0, 0.0))] if orders.size else []
    if p and q:
        found += [(Orders(p - 1, q - 1, P, Q, constant), (0, *root)) for root in _ONE_ROOT]
    if p > 1 and q > 1:
        found += [(Orders(p - 2, q - 2, P, Q, constant), (0, *roots)) for roots in _TWO_ROOTS]
    if P and Q:
        found.append((Orders(p, q, P - 1, Q - 1, constant), (1, *_ONE_ROOT[0])))
    return tuple(base for base, _ in found), np.array([x for _, x in found], float).reshape(-1, 3)


def decays(problem: PreparedSeries) -> list[PreparedSeries]:
    """Starts for the δ under white noise: no decay, a quick one and a slow one."""
    lags = [lag for transfer in problem.transfers for lag in range(transfer.r)]
    return [problem.at([0.0 if lag else delta for lag in lags]) for delta in (0.0, 0.5, 0.9)]
