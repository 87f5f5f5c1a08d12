"""One tab's dealings with the store, which other tabs and servers write to as well."""

from typing import NamedTuple
from uuid import uuid4

from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.store import AnalysisStore, Stamp, outline


class Entry(NamedTuple):
    name: str  # in the store
    analysis: Analysis


class Keeper:
    def __init__(self, key: str, store: AnalysisStore) -> None:
        self.key = key
        self.store = store
        self.seen: dict[str, tuple[Stamp, Analysis]] = {}  # outlines as last read or written

    def read(self, name: str) -> Entry:
        stamp = self.store.stamp(name)  # first, so that a write in between is noticed
        analysis = self.store.open(name)
        self.seen[name] = (stamp, outline(analysis))
        return Entry(name, analysis)

    def restored(self) -> Entry | None:
        """The tab's analysis as the tab left it, even if another has changed it since."""
        if not (found := self.store.open_tab(self.key)):
            return None
        name, choices = found
        kept = self.read(name).analysis
        if outline(kept).data.source == choices.data.source and outline(kept) != choices:
            self.seen[name] = (Stamp(), choices)
            kept = choices.choosing(source=kept.data.source, records=kept.records)
        return Entry(name, SeriesForecast(kept).analysis)

    def write(self, name: str, analysis: Analysis, has_new_records: bool) -> str:
        """Gives its name, which is that of a copy if another tab's changes are to stay."""
        stamp, seen = self.seen.get(name, (Stamp(), None))
        now = self.store.stamp(name)
        is_overtaken = now not in (stamp, Stamp()) and self.store.outline(name) != seen
        is_changed = seen != outline(analysis) or now == Stamp()
        if is_changed or (has_new_records and not is_overtaken):
            name = uuid4().hex if is_overtaken else name
            self.store.keep(name, analysis)
            self.seen[name] = (self.store.stamp(name), outline(analysis))
        self.store.keep_tab(self.key, name, analysis)
        return name
