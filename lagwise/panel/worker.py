"""A process of `LocalProcesses`: pickled tasks come in, and results or exceptions go out."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from lagwise.core.threads import one_thread


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, imports hang while it is being read
    os.dup2(2, 1)  # whatever a task prints must not get among the answers
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    tasks: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """However the parent ends, so does this process, even in the middle of a task."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(requests))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        with one_thread:
            while True:
                answers.write(_answer(tasks.get()))
                answers.flush()
    finally:
        os._exit(0)  # the parent reports a death; a traceback would add nothing


def _answer(task: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(task)(), None))
    except Exception as error:
        return pickle.dumps((None, error))
