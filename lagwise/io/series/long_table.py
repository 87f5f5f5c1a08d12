"""Many series end to end in one long table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats, Ints, Mask
from lagwise.core.frequency import Frequency
from lagwise.core.wording import counted
from lagwise.io.decisions import Stage
from lagwise.io.limits import require_allowed_shape
from lagwise.io.series.edges import Edges
from lagwise.io.wording import quoted_list

_SHARED_TEXT = pd.StringDtype("python", np.nan)  # "str", with each key held once and not per row

Labels = Mapping[str, Sequence[str]]  # each series' text in each key column


@dataclass(frozen=True, eq=False)
class Panel:
    """Many series on one calendar.

    `table` has the key columns as text, "time", "value" and the possible drivers. Each series has
    one row per period, in order, from its first value to its last row: NaN is a gap, or a future
    row that holds only drivers. In a ledger a period without events is zero, up to the last period.
    """

    table: pd.DataFrame
    keys: tuple[str, ...]  # outermost first
    frequency: str
    is_ledger: bool
    name: str  # of the values, in the file
    notes: tuple[str, ...] = ()
    possible_keys: tuple[str, ...] = ()  # the columns of recurring names, the fewest names first
    edges: Edges | None = None


class Layout:
    """Where a table's rows go. Each series runs from its first value to its last row.

    `periods` count from 0, and `last` is the last with a value. A ledger's series all reach it.
    Some of the `count` series may have no row left.
    """

    def __init__(
        self,
        periods: Ints,
        series: Ints,
        seen: Mask,
        *,
        count: int,
        last: int,
        is_ledger: bool,
        limit: int,
    ) -> None:
        bounds = [[periods.max() + last + 1], [last if is_ledger else -1]]
        starts, ends = np.full((2, count), bounds, periods.dtype)
        np.minimum.at(starts, series[seen], periods[seen])
        np.maximum.at(ends, series, periods)
        # A series with planned rows alone starts in the last period, with a zero.
        is_new = (starts > last) & (ends > last)
        starts[is_new] = last
        self.sizes = np.maximum(ends - starts + 1, 0)
        self.length = int(self.sizes.sum())
        self.is_ledger = is_ledger
        require_allowed_shape(self.length, 3, limit)
        self.origins = (np.cumsum(self.sizes) - self.sizes - starts).astype(np.int32)  # of period 0
        self.zeros = self.origins[is_new] + last
        # Rows before their series' first value go to one place past the end.
        self.places = np.where(
            periods >= starts[series], self.origins[series] + periods, self.length
        )
        self.periods = np.arange(self.length, dtype=np.int32) - self.origins.repeat(self.sizes)

    def placed(self, values: Any, empty: Any = np.nan) -> np.ndarray:
        """One value for each place, from one for each row."""
        column = np.full(self.length + 1, empty)
        column[self.places] = values
        return column[:-1]

    def note_on_absent(self, frequency: Frequency) -> str:
        count = self.placed(False, empty=True).sum()
        verdict = "zero" if self.is_ledger else 'gaps; where no row means none, use absent="zero"'
        return f"Took {counted(count, frequency.unit)} without a row as {verdict}." if count else ""

    def table(
        self,
        labels: Labels,
        calendar: Any,
        values: Floats,
        drivers: Mapping[str, Any],
        others: Iterable[str],
    ) -> Stage[pd.DataFrame]:
        """`Panel.table`. `others` are the columns that are no key, time or value."""
        count = np.count_nonzero(self.sizes)
        yield f"Read {count:,} series, told apart by {quoted_list(list(labels))}."
        if empty := len(self.sizes) - count:
            yield f"Left out {empty:,} series without any value."
        if unused := [label for label in others if label not in drivers]:
            yield f"Left out {quoted_list(unused)}, where there are no amounts over time."
        fixed = {"time": calendar[self.periods], "value": values}
        columns = {
            f"{key} (key)" if key in fixed else key: pd.array(texts, _SHARED_TEXT).repeat(
                self.sizes
            )
            for key, texts in labels.items()
        } | fixed
        columns |= {f"{x} (driver)" if x in columns else x: each for x, each in drivers.items()}
        return pd.DataFrame(columns, copy=False)
