"""One `Tab` for each browser tab. The browser holds only its key."""

import re
import threading
from collections import OrderedDict

from components import samples
from components.tab import Tab
from lagwise.analysis.choices import Analysis
from lagwise.analysis.shelf import Shelf
from lagwise.analysis.study import Study
from lagwise.errors import LagwiseError

MOST_TABS = 64
MOST_BYTES = 300 << 20


class Store:
    """Tabs that are pushed out of memory come back from the shelf."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf, self._lock = shelf, threading.Lock()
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
        tab = Tab(key, self.shelf, Analysis(*samples.sample(samples.FIRST)))
        for name in self.shelf.names(key)[:1]:
            try:
                return Tab(key, self.shelf, Study(self.shelf.open(name)).analysis, name)
            except LagwiseError as error:
                tab.unsaved = f"This tab's last analysis could not be restored. {error}"
        return tab


store = Store(Shelf())
