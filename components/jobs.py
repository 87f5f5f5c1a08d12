"""The search and the table's forecasts that one tab is waiting for."""

import threading
from collections.abc import Hashable

from lagwise.workspace.background.jobs import Lane, SearchJob
from lagwise.workspace.choices import Analysis
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table.job import TableJob
from lagwise.workspace.table.study import TableStudy


class Jobs:
    """Pages start them as they are drawn, from an analysis that the tab may since have left."""

    def __init__(self, analysis: Analysis, lane: Lane) -> None:
        self.analysis = analysis
        self._lane = lane
        self._lock = threading.RLock()
        self.search: SearchJob | None = None
        self.table: TableJob | None = None
        self.cancelled = False  # the search

    def follow(self, analysis: Analysis) -> None:
        """Stops what the tab's new analysis has no use for."""
        with self._lock:
            before = self.analysis
            self.analysis = analysis
            if search_key(before) != search_key(analysis):
                self.cancel_search()
                self.search = None
            if not (self.search and analysis.model.orders):  # only a search can give a model then
                self.cancelled = False
            if (before.data.source, before.data.keys) != (analysis.data.source, analysis.data.keys):
                self.stop_table()

    def start_search(self, analysis: Analysis) -> SearchJob:
        """Unless the user has cancelled it or has moved on."""
        job = Study.of(analysis).job
        with self._lock:
            if search_key(analysis) == search_key(self.analysis):
                if self.search and self.search is not job:
                    self.search.leave(self)
                self.search = job
                if not self.cancelled:
                    job.watch(self, self._lane)
        return job

    def cancel_search(self) -> None:
        with self._lock:
            if self.search:
                self.search.leave(self)
                self.cancelled = True

    @property
    def is_searched(self) -> bool:
        return bool(self.search and self.search.finished)

    def start_table(self, study: TableStudy) -> TableJob | None:
        """On what is pending, unless the user has cancelled that or has moved on."""
        with self._lock:
            job = self.table
            is_spent = job and job.ended.is_set() and not (job.stopped.is_set() or job.error)
            if job and job.study.work_key == study.work_key and not is_spent:
                return job
            if study.analysis != self.analysis:
                return None
            self.stop_table()
            self.table = TableJob(study, self._lane)
            return self.table

    def stop_table(self) -> None:
        job = self.table
        self.table = None
        if job:
            job.stopped.set()


def search_key(analysis: Analysis) -> Hashable:
    """All that the search depends on."""
    later = ("orders", "provisional", "forecaster", "textbook_bands", "origins", "origin_span")
    data = analysis.data
    model = analysis.model.without_views.forgetting(*later).choosing(future=())
    if model.across_preprocessing:
        model = model.forgetting("transform", "d", "D")
    return data.source, data.reading, data.available, analysis.opened, model
