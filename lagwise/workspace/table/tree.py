"""The rows down the side of the planning grid: a tree of totals and series, or a search's."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.io.words import folded
from lagwise.panel.hierarchy import ALL, Key
from lagwise.planning.accuracy import Level, level_of
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.overview import Overview, overview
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
    top = study.top
    name = study.collection.name
    branches = (
        [Branch(top, name(top), 0, None if shown.is_filtered else True)]
        if study.batch.totals
        else []
    )
    if branches and not shown.is_filtered:
        order = sorted(range(len(top)), key=lambda at: at != shown.group)
        return Tree(branches, _grow(branches, found, shown, order))
    words = folded(shown.search).split()
    is_wanted = np.array([all(x in folded(each) for x in words) for each in found.background.names])
    if shown.only_flagged:
        is_wanted &= exceptions(study).is_flagged
    keys = _ordered(found, shown, (True,) * len(top), np.flatnonzero(is_wanted))
    listed = [Branch(key, name(key), len(branches)) for key in keys[: shown.most_rows]]
    return Tree(branches + listed, len(keys) - len(listed))


def _grow(branches: list[Branch], found: Overview, shown: TableView, order: list[int]) -> int:
    """Adds what is open under the last branch, and gives the number of rows that it left out."""
    total = branches[-1]
    at, *rest = order
    level = tuple(kept or place == at for place, kept in enumerate(level_of(total.key)))
    places = np.unique(found.members.owners(level)[found.members.rows(total.key)])
    keys = _ordered(found, shown, level, places)
    left_out = len(keys[shown.most_rows :])
    for key in keys[: shown.most_rows]:
        is_open = (len(found.members.keys) <= SMALL) != (key in shown.toggled) if rest else None
        label = found.collection.name(tuple(x if p == at else ALL for p, x in enumerate(key)))
        branches.append(Branch(key, label.removesuffix(", total"), total.depth + 1, is_open))
        if is_open:
            left_out += _grow(branches, found, shown, rest)
    return left_out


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
