"""Opening packed files in a process of their own, which is ended if it outgrows its limits.

A few kilobytes of shared strings or run lengths can stand for gigabytes, and no check of the
packed form foresees them all.
"""

import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Literal

import psutil

from lagwise.errors import LimitError, ReadError
from lagwise.io.limits import most_cells, unpacking_memory, unpacking_seconds
from lagwise.io.source import Source

_SCRIPT = Path(__file__).with_name("unpacker.py")
_KINDS = {"workbook": "a workbook", "parquet": "Parquet"}
_AT_ONCE = threading.BoundedSemaphore(4)  # bounds the memory of them all
_LOOK_EVERY = 0.02  # seconds


def unpacked(source: Source, kind: Literal["workbook", "parquet"], limit: int) -> Any:
    """What the function of `unpacker.py` called `kind` returns."""
    command = [sys.executable, "-P", str(_SCRIPT), kind, str(most_cells(limit))]
    seconds = unpacking_seconds(limit)
    with _AT_ONCE, ThreadPoolExecutor(1) as thread:
        child = psutil.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        answer = thread.submit(_ask, child, source)
        deadline = time.monotonic() + seconds
        try:
            while not wait([answer], _LOOK_EVERY).done:
                require_memory(source, _memory(child), limit)
                if time.monotonic() > deadline:
                    raise _too_large(source, f"{seconds} seconds")
        finally:
            for process in _family(child):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            child.wait()
    if isinstance(answer.exception(), OSError | EOFError | pickle.UnpicklingError):
        raise ReadError(
            f"{source.name} cannot be opened as {_KINDS[kind]}: it is damaged, protected by a "
            "password, far too large or another kind of file. Save the data as xlsx or CSV."
        )
    return answer.result()


def require_memory(source: Source, used: int, limit: int) -> None:
    if used > (allowed := unpacking_memory(limit)):
        raise _too_large(source, f"{allowed >> 20:,} MB of memory")


def _too_large(source: Source, allowed: str) -> LimitError:
    return LimitError(
        f"{source.name} takes more than the limit of {allowed} to unpack. "
        "Copy the data that you need to a new file."
    )


def _ask(child: psutil.Popen, source: Source) -> Any:
    with child.stdout:
        with child.stdin:
            child.stdin.write(source.content)
        return pickle.load(child.stdout)


def _family(child: psutil.Popen) -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe starts the real one."""
    with suppress(psutil.NoSuchProcess):
        return [*child.children(), child] if psutil.WINDOWS else [child]
    return []


def _memory(child: psutil.Popen) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(process.memory_info().rss for process in _family(child))
    return 0
