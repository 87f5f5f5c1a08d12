"""Where a newer export meets the history, when their rows are combined into periods.

Two exports that meet inside a period give what one whole export gives. Otherwise a part-filled
period never replaces a fuller one.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY
from lagwise.core.time_keys import parsed_times
from lagwise.io.series.edges import Edge, Edges, Row
from lagwise.panel.cells import cells, key_columns
from lagwise.panel.collection import Collection

PAUSE_MARGIN = 1.5  # on the longest pause within either file; past it, rows may be missing


class Joined(NamedTuple):
    rows: pd.DataFrame  # to be merged
    edges: Edges | None  # of the merged data
    is_late: bool = False  # its first period was left out, as rows may be missing before it


def joined(
    old: Collection, new: Collection, how: str, trusts_start: bool, keeps_last: bool
) -> Joined:
    """`new` has its part-filled periods, and `how` is the way in which rows are combined."""
    rows = new.panel.table
    before = old.panel.edges
    edges = new.panel.edges
    if not edges:
        return Joined(rows, None)
    first, last = parsed_times([edges.first.period, edges.last.period], new.calendar)
    is_late = edges.first.is_partial and not (trusts_start and first > old.calendar[-1])
    if before and _meet(before, edges, trusts_start, old.calendar):
        rows, edges = _sewn(new, before.last, edges, how)
        is_late = False
    elif how == "sum" and pd.Timestamp(edges.first.time, unit="us").date() > first.date():
        is_late = is_late or _holds_less(rows, old, first)
    is_early = edges.last.is_partial and (not keeps_last or _holds_less(rows, old, last))
    is_dropped = (is_late & (rows["time"] == first)) | (is_early & (rows["time"] == last))
    if before and before.last.time > edges.last.time:
        edges = before
    return Joined(rows[~is_dropped], edges, bool(is_late))


def _holds_less(rows: pd.DataFrame, old: Collection, period: pd.Timestamp) -> bool:
    given = rows[rows["time"] == period]
    keys = list(map(tuple, given[list(old.keys)].to_numpy().tolist()))
    return bool(
        given["value"].abs().sum() < np.nansum(np.abs(cells(old, keys, pd.Index([period]))))
    )


def _meet(old: Edges, new: Edges, trusts_start: bool, calendar: pd.Index) -> bool:
    """Whether the newer rows start in or after the last period of the old, with none missing."""
    ours, theirs = parsed_times([old.last.period, new.first.period], calendar)
    longest = PAUSE_MARGIN * max(old.longest_pause, new.longest_pause)
    is_close = new.first.time - old.last.time <= longest or (trusts_start and ours == theirs)
    return bool(ours <= theirs and is_close)


def _sewn(new: Collection, tail: Edge, edges: Edges, how: str) -> tuple[pd.DataFrame, Edges]:
    """The new table with the history's last period made whole."""
    head = edges.first.rows if edges.first.period == tail.period else ()
    whole = (*_not_repeated(tail.rows, head, edges.first.time), *head)
    (period,) = parsed_times([tail.period], new.calendar)
    table = new.panel.table
    found = pd.DataFrame(list(whole), columns=Row._fields).sort_values("time", kind="stable")
    values = found.groupby("series")["value"].agg(how)
    seam = key_columns(list(values.index), new.keys).assign(time=period, value=values.to_numpy())
    labels = [*new.keys, "time"]
    rows = pd.concat([table, seam]).groupby(labels, sort=False, as_index=False).last()
    if edges.last.period == tail.period:
        edges = replace(edges, last=replace(edges.last, rows=whole))
    return rows, edges


def _not_repeated(tail: tuple[Row, ...], head: tuple[Row, ...], start: int) -> list[Row]:
    """The newer file has the say from its first row on, unless the two split one day's rows."""
    contested = [row for row in tail if row.time >= start]
    repeated = Counter(row.fingerprint for row in contested) & Counter(x.fingerprint for x in head)
    is_one_day = all(row.time // DAY == start // DAY for row in contested)
    if is_one_day and 2 * repeated.total() <= len(contested):
        return list(tail)
    return [row for row in tail if row.time < start]
