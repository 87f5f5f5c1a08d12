"""The rows of the first and the last period, by which exports that meet inside one are joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.calendars import Mask
from lagwise.io.series.observations import Observations


class Row(NamedTuple):
    series: tuple[str, ...]
    time: int  # in microseconds
    value: float
    fingerprint: int  # of all its cells, which tells a repeated row from a like one


@dataclass(frozen=True)
class Edge:
    period: str  # as a time key
    time: int  # of the file's first row, or of its last
    is_partial: bool
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Edges:
    first: Edge
    last: Edge
    longest_pause: int  # between two rows of the file

    def named(self, keys: Sequence[tuple[str, ...]]) -> "Edges":
        """With the keys of its series in place of their numbers."""

        def edge(each: Edge) -> Edge:
            rows = (row._replace(series=keys[int(row.series[0])]) for row in each.rows)
            return replace(each, rows=tuple(rows))

        return replace(self, first=edge(self.first), last=edge(self.last))


def rows_of(found: Observations, which: Mask) -> tuple[Row, ...]:
    found = found[which & found.observed]
    cells = (column.at(found.rows) for column in found.table.columns)
    prints = np.sum([pd.util.hash_array(each) >> 32 for each in cells], axis=0)
    numbers = ((str(each),) for each in found.series.tolist())
    return tuple(map(Row, numbers, found.times.tolist(), found.values.tolist(), prints.tolist()))
