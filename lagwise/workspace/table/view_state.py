"""How a table is being looked at. It is not saved, and it outlasts a visit to a series."""

from dataclasses import dataclass

from lagwise.panel.hierarchy import Key

PAGE = 200  # rows under one total, after which the user asks for more


@dataclass(frozen=True)
class TableView:
    part: str = "grid"  # the open tab
    row: Key | None = None  # the chosen series or total; otherwise the top one
    group: int = 0  # the place of the key that the tree is grouped by first
    toggled: frozenset[Key] = frozenset()  # totals that are not open or shut as they start out
    most_rows: int = PAGE
    sort: str = ""  # a column; otherwise the largest come first
    is_descending: bool = True
    search: str = ""
    only_flagged: bool = False
    unit: str = ""  # of the grid's columns; otherwise the table's own periods
    reason: str = ""  # for the overrides that are typed next
    level: tuple[bool, ...] | None = None  # the keys by which plans are compared
    pooled: bool = True  # whether accuracy is that of each series, or else of their total
    since: str | None = None  # the span over which accuracy is measured
    until: str | None = None

    @property
    def is_filtered(self) -> bool:
        return self.only_flagged or bool(self.search.strip())
