"""Libraries' warnings are advice for their own callers, which a user here cannot act on."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_TURN = threading.Lock()  # two overlapping `catch_warnings` would leave warnings off for good


@contextmanager
def quietly() -> Iterator[None]:
    with _TURN, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
