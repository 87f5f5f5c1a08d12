"""Linear algebra on one thread.

With more, the order of sums and so the last digits would depend on the machine. The matrices are
small, so further threads would only compete with ours for the cores.
"""

import threading
from contextlib import ContextDecorator, ExitStack

import scipy.linalg  # noqa: F401 - loads SciPy's BLAS, so that the controller finds it
from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The limit is the whole process's, so the last thread to leave restores the caller's."""

    def __init__(self) -> None:
        self._controller = ThreadpoolController()
        self._limit = ExitStack()
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


one_thread = _OneThread()
