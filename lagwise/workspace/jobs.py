"""A search in a background thread, which runs for as long as someone wants it."""

import threading
import time
from collections.abc import Hashable, Sequence

from lagwise.core.memo import once
from lagwise.errors import FitError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.search import Grid, Search


class SearchJob:
    def __init__(self, estimators: Sequence[Estimator], grid: Grid) -> None:
        self.search = Search(estimators, grid)
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._watchers: set[Hashable] = set()
        self._error: Exception | None = None
        self._began = time.monotonic()

    @property
    def finished(self) -> bool:
        return self._ended.is_set()

    @property
    def age(self) -> float:
        """Seconds since it was last started."""
        return time.monotonic() - self._began

    def watch(self, watcher: Hashable) -> None:
        """Start, or go on where it was stopped: the estimators remember their models."""
        with self._lock:
            if not self._watchers and not self.finished:
                if self.search.stop:
                    self.search = Search(self.search.estimators, self.search.grid)
                self._began = time.monotonic()
                threading.Thread(target=self._run, args=[self.search], daemon=True).start()
            self._watchers.add(watcher)

    def leave(self, watcher: Hashable) -> None:
        with self._lock:
            if self._watchers == {watcher} and not self.finished:
                self.search.stop.set()
            self._watchers.discard(watcher)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has finished. What went wrong in the thread is raised here."""
        if self._ended.wait(seconds) and self._error:
            raise self._error
        return self.finished

    def best_so_far(self) -> Estimate | None:
        return next((each for each in self.search.ranked() if each.usable), None)

    def finish(self) -> None:
        """Runs the search to its end."""
        watcher = object()
        self.watch(watcher)
        try:
            self.wait()
        finally:
            self.leave(watcher)

    @once
    def winner(self) -> Estimate:
        self.finish()
        if best := self.best_so_far():
            return best
        simplest = min(self.search.ranked(), key=lambda each: each.orders.size)
        simplest.problem.require_enough(simplest.orders)
        raise FitError("No model in these ranges could be fitted. Lower them, or difference less.")

    def _run(self, search: Search) -> None:
        try:
            search.run()
        except Exception as error:  # for `wait` to raise in the thread that can show it
            self._error = error
        if self._error or not search.stop:
            self._ended.set()
