"""The rows down the side of the planning grid: a tree of totals and series, or a search's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.io.words import folded
from lagwise.panel.hierarchy import ALL, Key
from lagwise.workspace.planning.desk import Desk
from lagwise.workspace.planning.overview import Level, Overview, level_of

SMALL = 40  # series, up to which every total starts out open
SORTS = ("name", "total", "change", "wape", "bias")


class Branch(NamedTuple):
    key: Key
    label: str  # what it adds to the name of the total above it
    depth: int
    is_open: bool | None = None  # None for a series


class Tree(NamedTuple):
    branches: list[Branch]
    left_out: int  # rows beyond those that were asked for


def tree(found: Overview, desk: Desk) -> Tree:
    count, name = len(found.collection.keys), found.collection.name
    top, has_totals = (ALL,) * count, bool(found.made.batch.totals)
    if has_totals and not desk.is_filtered:
        first = desk.group if desk.group < count else 0
        order = [first, *(at for at in range(count) if at != first)]
        rows = list(_grown(found, desk, Branch(top, name(top), 0, True), order))
        branches = [each for each in rows if isinstance(each, Branch)]
        return Tree(branches, sum(each for each in rows if isinstance(each, int)))
    words = folded(desk.search).split()
    is_wanted = np.array([all(x in folded(each) for x in words) for each in found.background.names])
    if desk.only_flagged:
        is_wanted &= found.background.sums["flagged"].to_numpy()
    keys = _ordered(found, desk, (True,) * count, np.flatnonzero(is_wanted))
    listed = [Branch(key, name(key), int(has_totals)) for key in keys[: desk.shown]]
    return Tree([*[Branch(top, name(top), 0)] * has_totals, *listed], len(keys) - len(listed))


def _grown(found: Overview, desk: Desk, branch: Branch, order: list[int]) -> Iterator[Branch | int]:
    """The branch and what is open under it, with the number of any rows that are left out."""
    yield branch
    if not branch.is_open:
        return
    at, *rest = order
    level = tuple(kept or place == at for place, kept in enumerate(level_of(branch.key)))
    places = np.unique(found.members.owners(level)[found.members.rows(branch.key)])
    keys = _ordered(found, desk, level, places)
    for key in keys[: desk.shown]:
        is_open = (len(found.members.keys) <= SMALL) != (key in desk.toggled) if rest else None
        label = found.collection.name(tuple(x if p == at else ALL for p, x in enumerate(key)))
        label = label.removesuffix(", total") if len(key) > 1 else label
        yield from _grown(found, desk, Branch(key, label, branch.depth + 1, is_open), rest)
    yield max(len(keys) - desk.shown, 0)


def _ordered(found: Overview, desk: Desk, level: Level, places: np.ndarray) -> list[Key]:
    keys = list(found.members.groups(level))
    if desk.sort == "name":
        names = pd.Series([" ".join(keys[at]) for at in places], places, str).str.casefold()
        values = names.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    else:
        usual = "stake" if desk.only_flagged else "total"
        values = found.level(level)[desk.sort if desk.sort in SORTS else usual].iloc[places]
    ordered = values.sort_values(ascending=not desk.is_descending, kind="stable")
    return [keys[at] for at in ordered.index]
