"""The rows down the side of the planning grid: a tree of totals and series, or a search's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.io.words import folded
from lagwise.panel.hierarchy import ALL, Key
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.overview import Level, Overview, level_of, overview
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView

SMALL = 40  # series, up to which every total starts out open


class Branch(NamedTuple):
    key: Key
    label: str  # what it adds to the name of the total above it
    depth: int
    is_open: bool | None = None  # None for a series


class Tree(NamedTuple):
    branches: list[Branch]
    left_out: int  # rows beyond those that were asked for


def tree(study: TableStudy, shown: TableView) -> Tree:
    found = overview(study)
    count, name = len(found.collection.keys), found.collection.name
    top, has_totals = (ALL,) * count, bool(found.made.batch.totals)
    if has_totals and not shown.is_filtered:
        first = shown.group if shown.group < count else 0
        order = [first, *(at for at in range(count) if at != first)]
        rows = list(_grown(found, shown, Branch(top, name(top), 0, True), order))
        branches = [each for each in rows if isinstance(each, Branch)]
        return Tree(branches, sum(each for each in rows if isinstance(each, int)))
    words = folded(shown.search).split()
    is_wanted = np.array([all(x in folded(each) for x in words) for each in found.background.names])
    if shown.only_flagged:
        is_wanted &= exceptions(study).is_flagged
    keys = _ordered(found, shown, (True,) * count, np.flatnonzero(is_wanted))
    listed = [Branch(key, name(key), int(has_totals)) for key in keys[: shown.most_rows]]
    total = [Branch(top, name(top), 0)] if has_totals else []
    return Tree([*total, *listed], len(keys) - len(listed))


def _grown(
    found: Overview, shown: TableView, branch: Branch, order: list[int]
) -> Iterator[Branch | int]:
    """The branch and what is open under it, with the number of any rows that are left out."""
    yield branch
    if not branch.is_open:
        return
    at, *rest = order
    level = tuple(kept or place == at for place, kept in enumerate(level_of(branch.key)))
    places = np.unique(found.members.owners(level)[found.members.rows(branch.key)])
    keys = _ordered(found, shown, level, places)
    for key in keys[: shown.most_rows]:
        is_open = (len(found.members.keys) <= SMALL) != (key in shown.toggled) if rest else None
        label = found.collection.name(tuple(x if p == at else ALL for p, x in enumerate(key)))
        label = label.removesuffix(", total") if len(key) > 1 else label
        yield from _grown(found, shown, Branch(key, label, branch.depth + 1, is_open), rest)
    yield max(len(keys) - shown.most_rows, 0)


def _ordered(found: Overview, shown: TableView, level: Level, places: np.ndarray) -> list[Key]:
    keys = list(found.members.groups(level))
    if shown.sort == "name":
        names = pd.Series([" ".join(keys[at]) for at in places], places, str).str.casefold()
        values = names.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    else:
        usual = "stake" if shown.only_flagged else "total"
        figures = found.level(level)
        values = figures[shown.sort if shown.sort in figures else usual].iloc[places]
    ordered = values.sort_values(ascending=not shown.is_descending, kind="stable")
    return [keys[at] for at in ordered.index]
