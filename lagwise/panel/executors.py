"""Where the series are forecast: in local processes, or on any `concurrent.futures.Executor`."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from lagwise.errors import FitError, SpecError
from lagwise.extras import install_command

K = TypeVar("K")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
FOREIGN_WINDOW = 1_000  # tasks in flight on an executor of unknown size
_WORKER = "import sys; sys.path[:] = sys.argv[2:]; from lagwise.panel.worker import serve; serve()"


class LocalProcesses(ThreadPoolExecutor):
    """Each thread hands its tasks to a process of its own, and replaces it if it dies.

    One death would break a whole ProcessPoolExecutor, or loky's, and their workers outlive a
    parent that is killed; these end when their input closes.
    """

    def __init__(self, workers: int = CORES, niceness: int = 0) -> None:
        super().__init__(workers)
        self._command = [sys.executable, "-c", _WORKER, str(niceness), *map(str, sys.path)]
        self.workers = workers
        self._lock = threading.RLock()
        self._closed = False
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Cancelling also ends the tasks that are running."""
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        if wait or cancel_futures:
            self.kill()
            super().shutdown()
            while self._processes:
                _end(self._processes.popitem()[1])

    def kill(self) -> None:
        """Waits for no thread, so a signal handler may call it."""
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)

    def _call(self, task: Callable[[], Any]) -> Any:
        request = pickle.dumps(pickle.dumps(task))  # the thread that reads it does not unpack it
        for _ in range(2):  # the first death may be no fault of this task's
            process = self._own_process()
            assert process.stdin
            assert process.stdout
            try:
                process.stdin.write(request)
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                with self._lock:
                    _end(self._processes.pop(threading.get_ident()))
                continue
            if error:
                raise error
            return result
        raise FitError(
            "Its worker process died twice, perhaps for lack of memory. Try this series alone."
        )

    def _own_process(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise BrokenExecutor("The workers were stopped.")
            if (thread := threading.get_ident()) not in self._processes:
                self._processes[thread] = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # idle threads cost memory
                    # In a group of its own, Ctrl-C reaches only the parent, which then ends it.
                    process_group=None if os.name == "nt" else 0,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._processes[thread]


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # closes its pipes, and waits
        process.kill()


@contextmanager
def executor_for(scheduler: str | None = None, workers: int = CORES) -> Iterator[Executor]:
    """The Dask cluster at that address, or else local processes."""
    if scheduler is None:
        local = LocalProcesses(workers)
        try:
            yield local
        finally:
            local.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise SpecError(f"Dask is not installed. Run {install_command('dask')}.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SpecError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address."
        ) from None
    with client:
        yield client.get_executor(pure=False)


def completed(
    tasks: Iterable[tuple[K, Callable[[], Any]]], executor: Executor, window: int | None = None
) -> Generator[tuple[K, Any], None, None]:
    """Each task's result, or its exception, as it finishes. Only `window` are in flight at once.

    If the executor breaks as a whole, as when a cluster's scheduler is lost, local processes take
    over what is left.
    """
    window = window or (4 * executor.workers if isinstance(executor, LocalProcesses) else None)
    waiting = iter(tasks)
    given = executor
    running: dict[Future[Any], tuple[K, Callable[[], Any], Executor]] = {}
    done: SimpleQueue[Future[Any]] = SimpleQueue()  # `wait` keeps its locks if it is interrupted
    with ExitStack() as stack:

        def submit(key: K, task: Callable[[], Any]) -> None:
            nonlocal executor
            try:
                future = executor.submit(task)
            except Exception:  # Dask has no one error for a client that has closed
                if executor is not given:
                    raise
                executor = stack.enter_context(executor_for())
                future = executor.submit(task)
            running[future] = (key, task, executor)
            future.add_done_callback(done.put)

        stack.callback(lambda: [future.cancel() for future in running])
        while True:
            for key, task in islice(waiting, (window or FOREIGN_WINDOW) - len(running)):
                submit(key, task)
            if not running:
                return
            try:
                future = done.get(timeout=1)  # with none, Windows would hold Ctrl-C back
            except Empty:
                continue
            key, task, used = running.pop(future)
            error = CancelledError() if future.cancelled() else future.exception()
            if isinstance(error, BrokenExecutor | CancelledError) and used is given:
                if executor is given:
                    executor = stack.enter_context(executor_for())
                submit(key, task)
            else:
                yield key, error or future.result()
