"""Work in the background: taking turns, and a search that runs while someone wants it."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from lagwise.core.memo import once
from lagwise.errors import FitError
from lagwise.panel.executors import CORES, LocalProcesses
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.search import Search, SearchSpace
from lagwise.sarima.selection import ModelChoice, select
from lagwise.sarima.spec import Preprocessing

T = TypeVar("T")
CROWD = 4  # tasks at once; one tab has fewer
_IN_HAND: set[object] = set()  # those of all lanes, running or waiting
_WORKERS = LocalProcesses(niceness=5)  # each starts when it is first needed, and yields to clicks


def wherever_free(task: Callable[[], T]) -> T:
    """In a worker process while many tabs compete for Python's one lock, and otherwise here."""
    is_crowded = CORES > 1 and len(_IN_HAND) >= CROWD
    return _WORKERS.submit(task).result() if is_crowded else task()


class Lane:
    """Runs `abreast` tasks at a time, in order of arrival.

    A task that outlasts its `lease`, in seconds, lets the next one start, so that short tasks
    never wait for long ones. No more than `most` run in all.
    """

    def __init__(self, lease: float, most: int, abreast: int = 1) -> None:
        self._lease = lease
        self._most = most
        self._abreast = abreast
        self._changed = threading.Condition()
        self._waiting: list[object] = []
        self._running: dict[object, float] = {}  # when each lease ends

    @contextmanager
    def turn(self) -> Iterator[None]:
        task = object()
        _IN_HAND.add(task)
        with self._changed:
            self._waiting.append(task)
            while True:
                now = time.monotonic()
                leases = [end - now for end in self._running.values() if end > now]
                is_next = self._waiting[0] is task and len(self._running) < self._most
                if is_next and len(leases) < self._abreast:
                    break
                self._changed.wait(min(leases) if is_next else None)
            # Tasks that share the processor take longer, and must not let ever more in.
            self._running[self._waiting.pop(0)] = now + self._lease * (1 + len(self._running))
            self._changed.notify_all()
        try:
            yield
        finally:
            _IN_HAND.discard(task)
            with self._changed:
                del self._running[task]
                self._changed.notify_all()


class SearchJob:
    def __init__(self, estimators: Sequence[Estimator], grid: SearchSpace) -> None:
        self.search = Search(estimators, grid)
        self._lock = threading.Lock()
        self.ended = threading.Event()
        self._watchers: set[Hashable] = set()
        self._error: Exception | None = None
        self._began = time.monotonic()

    @property
    def finished(self) -> bool:
        return self.ended.is_set()

    @property
    def age(self) -> float:
        """Seconds since it was last started."""
        return time.monotonic() - self._began

    def watch(self, watcher: Hashable, lane: Lane | None = None) -> None:
        """Start, or go on where it was stopped: the estimators remember their models."""
        with self._lock:
            if not self._watchers and not self.finished:
                if self.search.stop:
                    self.search = Search(self.search.estimators, self.search.grid)
                self._began = time.monotonic()
                threading.Thread(target=self._run, args=[self.search, lane], daemon=True).start()
            self._watchers.add(watcher)

    def leave(self, watcher: Hashable) -> None:
        with self._lock:
            if self._watchers == {watcher} and not self.finished:
                self.search.stop.set()
            self._watchers.discard(watcher)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has finished. What went wrong in the thread is raised here."""
        if self.ended.wait(seconds) and self._error:
            raise self._error
        return self.finished

    def best_so_far(self, preprocessing: Preprocessing | None = None) -> Estimate | None:
        usable = (each for each in self.search.ranked() if each.usable)
        return next((e for e in usable if preprocessing in (None, e.model.preprocessing)), None)

    def finish(self) -> None:
        """Runs the search to its end."""
        watcher = object()
        self.watch(watcher)
        try:
            self.wait()
        finally:
            self.leave(watcher)

    @property
    def winner(self) -> Estimate:
        return self.selection.winner

    @once
    def selection(self) -> ModelChoice:
        self.finish()
        if best := self.best_so_far():
            return select(self.search.found[best.preprocessing])
        simplest = min(self.search.ranked(), key=lambda each: each.orders.size)
        simplest.problem.require_enough(simplest.orders)
        raise FitError("No model in these ranges could be fitted. Lower them, or difference less.")

    def _run(self, search: Search, lane: Lane | None) -> None:
        try:
            with lane.turn() if lane else nullcontext():
                search.run()
        except Exception as error:  # for `wait` to raise in the thread that can show it
            self._error = error
        if self._error or not search.stop:
            self.ended.set()
