"""What the server holds for each visitor. Every limit here is per visitor."""

import hashlib
import re
import threading
from collections import OrderedDict
from pathlib import Path

from components.tab import Tab
from lagwise.core.memo import Memo
from lagwise.panel.executors import CORES
from lagwise.workspace.background.jobs import Lane
from lagwise.workspace.storage.store import AnalysisStore

MOST_VISITORS = 200  # in memory; the others come back from disk
MOST_TABS = 64
MOST_BYTES = 300 << 20
MOST_REQUESTS = 24  # at once, so that the server's other threads stay free for the others
HOSTED_QUOTA = 1 << 30  # bytes on disk


class Visitor:
    def __init__(self, store: AnalysisStore) -> None:
        self.store = store
        self.requests = threading.Semaphore(MOST_REQUESTS)
        # Python threads that run together are slower than the same ones in turn.
        self.clicks = Lane(lease=0.25, most=MOST_REQUESTS)
        self.background = Lane(lease=3.0, most=max(CORES, 8), abreast=CORES)
        self.searches = Lane(lease=1.0, most=max(CORES // 2, 3))
        self._tabs: OrderedDict[str, Tab] = OrderedDict()
        self._lock = threading.Lock()

    def tab(self, key: str, duplicate_of: str | None = None) -> Tab:
        """A tab that was pushed out of memory comes back from disk."""
        if not re.fullmatch("[0-9a-f]{32}", key):  # it becomes part of a file name
            raise ValueError("Not a tab key.")
        if not (found := self._tabs.get(key)):
            found = Tab(key, self.store, self.searches)
            if duplicate_of:
                found.duplicate(self.tab(duplicate_of))
        with self._lock:
            tab = self._tabs.setdefault(key, found)
            self._tabs.move_to_end(key)
            while len(self._tabs) > 1 and self._is_full():
                oldest = self._tabs.popitem(last=False)[1]
                oldest.jobs.cancel_search()
                oldest.jobs.stop_table()
        return tab

    def _is_full(self) -> bool:
        sizes = [tab.size for tab in self._tabs.values()]
        return len(sizes) > MOST_TABS or sum(sizes) > MOST_BYTES


class Visitors:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known = Memo(MOST_VISITORS)

    def get(self, name: str | None) -> Visitor:
        """None is the local owner."""
        return self._known.get(name, lambda: Visitor(self._store(name)))

    def _store(self, name: str | None) -> AnalysisStore:
        if name is None:
            return AnalysisStore(self._folder)
        own = hashlib.sha256(name.encode()).hexdigest()[:32]
        return AnalysisStore(self._folder / "visitors" / own, HOSTED_QUOTA)
