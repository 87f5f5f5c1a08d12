"""The rows of the first and the last period, by which exports that meet inside one are joined."""

from dataclasses import dataclass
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


def rows_of(found: Observations, which: Mask) -> tuple[Row, ...]:
    found = found[which & found.observed]
    cells = (column.at(found.rows) for column in found.table.columns)
    prints = np.sum([pd.util.hash_array(each) >> 32 for each in cells], axis=0)
    names = (found.names[each] for each in found.series)
    return tuple(map(Row, names, found.times.tolist(), found.values.tolist(), prints.tolist()))
