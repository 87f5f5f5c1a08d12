"""Ctrl-C and SIGTERM end a command at once.

An exception would not do: a library may swallow it, or be left holding a lock that exit waits for.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_CLEAN_UPS: list[Callable[[], None]] = []


def at_stop(clean_up: Callable[[], None]) -> None:
    _CLEAN_UPS.append(clean_up)


def cut_short() -> int:
    """Drops what stdout still holds, and gives the status of a command that SIGPIPE has ended."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 141


def _stop(number: int, _frame: object) -> None:
    try:
        for clean_up in _CLEAN_UPS:
            clean_up()
    finally:
        os._exit(128 + number)


@contextmanager
def stopping_at_once() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    before = {x: signal.signal(x, _stop) for x in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        _CLEAN_UPS.clear()
        for number, handler in before.items():
            signal.signal(number, handler)
