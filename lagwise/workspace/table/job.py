"""A table's forecasts in the background."""

import threading
from contextlib import closing

from lagwise.panel.executors import CORES
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.table.study import MOST_WORKERS, TableStudy


class TableJob:
    """What is done is kept, so another job goes on where this one stopped."""

    def __init__(self, study: TableStudy, lane: Lane) -> None:
        self.study = study
        self.stopped = threading.Event()
        self.ended = threading.Event()
        self.error: Exception | None = None
        threading.Thread(target=self._run, args=[lane], daemon=True).start()

    def _run(self, lane: Lane) -> None:
        try:
            # Few tasks are queued at a time, so that other visitors' tables get their turns.
            work = self.study.run(window=min(CORES, MOST_WORKERS) + 1)
            with lane.turn(), closing(work) as finished:
                for _ in finished:
                    if self.stopped.is_set():
                        break
        except Exception as error:  # for the thread that can show it
            self.error = error
        self.ended.set()
