"""Compiling the kernel, or loading it from its cache, before anything waits for it."""

import threading

import numpy as np

from lagwise.kernel import breaks, regression
from lagwise.kernel.lanes import WIDTH
from lagwise.kernel.optimise import filter_columns, minimise
from lagwise.kernel.smoothing import nearby_sums, running_mean, smooth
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
        nearby_sums(np.ones((1, 1)), ones)
        running_mean(ones, 0.5, 1)
        smooth(ones, np.ones((1, 3)))
        breaks.weigh_breaks(ones, ones, np.zeros((1, 2)), ones, np.ones((breaks.N_KINDS, 2)))
        _compile_regression()
    finally:
        running.clear()


def _compile_regression() -> None:
    def ones(dimensions: int) -> np.ndarray:
        return np.ones([1] * dimensions)

    priors = regression.Priors(ones(1), ones(1), np.zeros(1, int), np.ones(1, bool), ones(1))
    found = regression.Estimates(*map(ones, (2, 3, 1, 1, 2, 2, 2, 2)))
    regression.regress(np.ones((1, 1, 2)), ones(2), priors, 1.0, True, found)
    regression.deviances(ones(3), found, ones(1), ones(1))
