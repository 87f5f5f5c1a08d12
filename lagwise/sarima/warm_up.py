"""Compiling the kernel, or loading it from its cache, before a page needs it."""

import threading

import numpy as np

from lagwise.sarima.fitted import fit

running = threading.Event()


def compile_kernel() -> None:
    running.set()
    try:
        fit(np.random.default_rng(0).standard_normal(30), (1, 0, 0), constant=True)
    finally:
        running.clear()
