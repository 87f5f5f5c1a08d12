"""A process of `LocalProcesses`: pickled tasks come in, and results or exceptions go out."""

import os
import pickle
import sys
from contextlib import suppress


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a task prints must not get among the answers
    if hasattr(os, "nice"):
        os.nice(5)  # so that the app's clicks come first
    with suppress(EOFError, OSError, pickle.UnpicklingError):  # the parent is gone
        while True:
            task = pickle.load(sys.stdin.buffer)
            try:
                answer = pickle.dumps((task(), None))
            except Exception as error:
                answer = pickle.dumps((None, error))
            answers.write(answer)
            answers.flush()
    os._exit(0)  # a last flush into the closed pipe would print a traceback
