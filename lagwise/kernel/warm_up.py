"""Compiling the kernel, or loading it from its cache, before anything waits for it."""

import threading

import numpy as np

from lagwise.kernel import breaks
from lagwise.kernel.lanes import WIDTH
from lagwise.kernel.optimise import filter_columns, minimise
from lagwise.kernel.workspace import Data, Shape, allocate, in_groups

running = threading.Event()


def compile_kernel() -> None:
    """Runs each entry point on white noise, with arguments of the types that it always gets."""
    shape, ones = Shape(0, 0, 0, 0, 1), np.ones(8)
    data = Data(
        ones, in_groups(ones[:, None]), 1, np.full(8, -1, np.int32), np.zeros((0, 1)), 8, 1.0
    )
    given = (shape, data, *allocate(shape, data))
    running.set()
    try:
        minimise(*given, np.zeros((1, 0)), np.zeros((0, 3)), np.zeros((2, 0)), np.zeros(1, bool))
        filter_columns(*given, np.zeros(0), np.empty((1, 16, WIDTH)))
        _compile_breaks()
    finally:
        running.clear()


def _compile_breaks() -> None:
    kinds, trail = breaks.N_KINDS, breaks.trail(1, level=0.0, variance=1.0)
    breaks.filter_breaks(np.ones(1), np.ones((1, 4)), np.ones(kinds), np.ones((kinds, 2)), *trail)
    breaks.smooth_breaks(*trail, *np.zeros((3, 1, kinds)))
