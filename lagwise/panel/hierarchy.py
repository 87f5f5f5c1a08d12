"""Series and their totals, named by their keys."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lagwise.core.memo import remembered
from lagwise.errors import DataError

ALL = "(all)"
Key = tuple[str, ...]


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


class Members:
    """Finds the series of any total among these, whichever of the keys it sums over."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self.keys = list(keys)

    def rows(self, total: Key) -> np.ndarray:
        """Their positions. A series' own key gives just that series."""
        return self.groups(tuple(text != ALL for text in total)).get(total, np.zeros(0, int))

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
    rows = {total: row for row, total in enumerate(totals)}
    cells = [
        (rows[total], column)
        for column, leaf in enumerate(leaves)
        for total in ancestors(leaf)
        if total in rows
    ]
    places = ([row for row, _ in cells], [column for _, column in cells])
    return sparse.csr_array(([1.0] * len(cells), places), shape=(len(totals), len(leaves)))
