"""Series and their totals, named by their keys."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Final, Literal

import numpy as np
from scipy import sparse

from lagwise.core.memo import remembered
from lagwise.errors import DataError

ALL = "(all)"
CROSSED: Final = "crossed"
Key = tuple[str, ...]
Totals = bool | Literal["crossed"]  # True nests the keys in their order


def ancestors(key: Key) -> list[Key]:
    """The totals that a series is part of, the grand total first."""
    return [(*key[:depth], *(ALL,) * (len(key) - depth)) for depth in range(len(key))]


def totals_of(leaves: Sequence[Key]) -> dict[Key, list[Key]]:
    """Each total's series, level by level from the top."""
    members: dict[Key, list[Key]] = {}
    for leaf in leaves:
        if ALL in leaf:
            raise DataError(
                f"A series is called {ALL}, which is the name of a total. Remove or rename it."
            )
        for total in ancestors(leaf):
            members.setdefault(total, []).append(leaf)
    return dict(sorted(members.items(), key=lambda pair: -pair[0].count(ALL)))


def crossed_totals(leaves: Sequence[Key]) -> dict[Key, list[Key]]:
    """The nested ones, and those of any other choice of keys that groups the series otherwise."""
    members = Members(leaves)
    found = totals_of(leaves)
    levels = sorted(product((True, False), repeat=len(leaves[0])), key=sum, reverse=True)
    nested = [level for level in levels if list(level) == sorted(level, reverse=True)]
    seen = {members.owners(level).tobytes() for level in nested}
    for level in levels:
        if (grouping := members.owners(level).tobytes()) not in seen:
            seen.add(grouping)
            groups = members.groups(level).items()
            found |= {total: [leaves[row] for row in rows] for total, rows in groups}
    return dict(sorted(found.items(), key=lambda pair: -pair[0].count(ALL)))


class Members:
    """Finds the series of any total among these, whichever of the keys it sums over."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self.keys = list(keys)

    def rows(self, total: Key) -> np.ndarray:
        """Their positions. A series' own key gives just that series."""
        return self.groups(tuple(text != ALL for text in total)).get(total, np.zeros(0, int))

    def under(self, total: Key) -> list[Key]:
        """Their keys."""
        return [self.keys[row] for row in self.rows(total)]

    @remembered(64)
    def owners(self, is_kept: tuple[bool, ...]) -> np.ndarray:
        """For each series, the place of its total among those `groups`."""
        found = np.zeros(len(self.keys), int)
        for at, rows in enumerate(self.groups(is_kept).values()):
            found[rows] = at
        return found

    @remembered(64)
    def groups(self, is_kept: tuple[bool, ...]) -> dict[Key, np.ndarray]:
        """All totals that keep these of the keys, each with the positions of its series."""
        found: dict[Key, list[int]] = {}
        for row, key in enumerate(self.keys):
            total = tuple(text if kept else ALL for text, kept in zip(key, is_kept, strict=False))
            found.setdefault(total, []).append(row)
        return {total: np.array(rows) for total, rows in found.items()}


def summing_matrix(totals: Sequence[Key], leaves: Sequence[Key]) -> sparse.csr_array:
    """A row for each total, with ones in the columns of its series."""
    columns = list(map(Members(leaves).rows, totals))
    rows = np.arange(len(totals)).repeat([len(each) for each in columns])
    places = (rows, np.concatenate(columns))
    return sparse.csr_array((np.ones(len(rows)), places), shape=(len(totals), len(leaves)))


def namesakes(then: Sequence[Key], now: Iterable[Key]) -> list[Key]:
    """For a series that is gone, the only one that has come in with its last key, if any."""
    present = set(now)
    names = Counter(key[-1:] for key in then)
    counts = Counter(key[-1:] for key in present)
    moved = {x[-1:]: x for x in present.difference(then) if counts[x[-1:]] == names[x[-1:]] == 1}
    return [key if key in present else moved.get(key[-1:], key) for key in then]
