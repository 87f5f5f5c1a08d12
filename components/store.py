"""One `Tab` for each browser tab. The browser holds only its key."""

import re
import threading
from collections import OrderedDict

from components import samples
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.workspace.choices import Analysis
from lagwise.workspace.store import AnalysisStore
from lagwise.workspace.study import Study

MOST_TABS = 64
MOST_BYTES = 300 << 20


class Store:
    """Tabs that are pushed out of memory come back from the shelf."""

    def __init__(self, analysis_store: AnalysisStore) -> None:
        self.analysis_store, self._lock = analysis_store, threading.Lock()
        self._tabs: OrderedDict[str, Tab] = OrderedDict()

    def get(self, key: str) -> Tab:
        if not re.fullmatch("[0-9a-f]{32}", key):  # it becomes part of a file name
            raise ValueError("Not a tab key.")
        found = self._tabs.get(key) or self._restored(key)
        with self._lock:
            tab = self._tabs.setdefault(key, found)
            self._tabs.move_to_end(key)
            while len(self._tabs) > 1 and self._is_full():
                self._tabs.popitem(last=False)[1].release()
        return tab

    def _is_full(self) -> bool:
        sizes = [tab.size for tab in self._tabs.values()]
        return len(sizes) > MOST_TABS or sum(sizes) > MOST_BYTES

    def _restored(self, key: str) -> Tab:
        tab = Tab(key, self.analysis_store, Analysis(*samples.sample(samples.FIRST)))
        for name in self.analysis_store.names(key)[:1]:
            try:
                return Tab(
                    key, self.analysis_store, Study(self.analysis_store.open(name)).analysis, name
                )
            except LagwiseError as error:
                tab.unsaved = f"This tab's last analysis could not be restored. {error}"
        return tab


store = Store(AnalysisStore())
