"""Starting points, made from the optima of smaller models.

A point is kept in slots: each of the four factors has room for its highest order, and zeros where
it has no term. A smaller model's optimum is then a point of every larger one as it stands.
"""

import math

import numpy as np

from lagwise.sarima.kernel.compiling import jit

EDGE = 0.9999  # partial autocorrelations stay within this of zero
MAX_ORDER, MAX_SEASONAL_ORDER = 30, 5
FIRST_SLOTS = (0, MAX_ORDER, 2 * MAX_ORDER, 2 * MAX_ORDER + MAX_SEASONAL_ORDER)
SLOTS = 2 * (MAX_ORDER + MAX_SEASONAL_ORDER)


@jit
def multiply_factor(x: np.ndarray, first: int, count: int, a1: float, a2: float) -> None:
    """Multiply the factor in `count` slots by 1 - a1 B - a2 B², for which it must have room."""
    for k in range(count):  # to coefficients, by Levinson's recursion
        partial = x[first + k] = EDGE * x[first + k] / (1 + 0.25 * x[first + k] * x[first + k])
        _fold(x, first, k, -partial, 1.0)
    for k in range(count - 1, -1, -1):
        x[first + k] -= a1 * (x[first + k - 1] if k > 0 else -1.0)
        if k > 0:
            x[first + k] -= a2 * (x[first + k - 2] if k > 1 else -1.0)
    for k in range(count - 1, -1, -1):  # and back, kept off the edge so that a descent can start
        partial = max(-0.999, min(0.999, x[first + k]))
        _fold(x, first, k, partial, 1 / (1 - partial * partial))
        x[first + k] = 2 * partial / (1 + math.sqrt(1 - partial * partial))


@jit
def _fold(x: np.ndarray, first: int, count: int, weight: float, scale: float) -> None:
    for j in range((count + 1) // 2):
        low, high = x[first + j], x[first + count - 1 - j]
        x[first + j] = (low + weight * high) * scale
        x[first + count - 1 - j] = (high + weight * low) * scale
