"""A table's columns as matrices, a row for each series, and rows laid over those that it has."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from lagwise.io import Panel
from lagwise.panel.collection import Collection, Extent
from lagwise.panel.hierarchy import Key

VALUE = "value"
_ABSENT = Extent(0, 0, 0, 0)


def cells(
    collection: Collection, keys: Sequence[Key], times: pd.Index, column: str = VALUE
) -> np.ndarray:
    """NaN where the table has no such series, no such time or a blank."""
    row, rows, start, _ = _spans(collection, keys)
    places = collection.whole.get_indexer(times)
    is_there = (places >= start) & (places < start + rows)
    found = collection.panel.table[column].to_numpy()[np.where(is_there, row + places - start, 0)]
    return np.where(is_there, found, np.nan)


def actuals(collection: Collection, keys: Sequence[Key], times: pd.Index) -> np.ndarray:
    """As `cells`, with zeros before a series began and after it ended. NaN is then a true gap."""
    _, _, start, stop = _spans(collection, keys)
    places = collection.calendar.get_indexer(times)
    has_ended = np.array([key in collection.ended for key in keys], bool)[:, None]
    is_idle = (places >= 0) & ((places < start) | (has_ended & (places >= stop)))
    return np.where(is_idle, 0.0, cells(collection, keys, times))


def latest(collection: Collection, keys: Sequence[Key], column: str = VALUE) -> np.ndarray:
    """The last that is known of a column up to each series' last value."""
    row, _, start, stop = _spans(collection, keys)[..., 0]
    values = collection.panel.table[column].to_numpy()
    seen = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(values))))
    places = seen[row + stop - start - 1]
    return np.where((stop > start) & (places >= row), values[places], np.nan)


def summed(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Of what is known; NaN if nothing is."""
    return np.where(np.isnan(values).all(axis=axis), np.nan, np.nansum(values, axis=axis))


def _spans(collection: Collection, keys: Sequence[Key]) -> np.ndarray:
    found = np.fromiter(chain.from_iterable(collection.spans.get(x, _ABSENT) for x in keys), int)
    return found.reshape(-1, len(_ABSENT)).T[..., None]


def key_columns(keys: Sequence[Key], names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(keys), range(len(keys)), list(names), "str")


def laid_out(
    keys: pd.DataFrame, calendar: pd.Index, starts: np.ndarray, sizes: np.ndarray
) -> pd.DataFrame:
    """The keys and times of a panel whose series start and last as given."""
    owners = np.arange(len(sizes)).repeat(sizes)
    positions = np.arange(len(owners)) - (np.cumsum(sizes) - sizes - starts)[owners]
    return keys.iloc[owners].reset_index(drop=True).assign(time=calendar[positions])


def overlaid(panel: Panel, newer: pd.DataFrame, calendar: pd.Index) -> Panel:
    """With the filled cells of `newer` in place of its own. `calendar` holds the times of both."""
    rows = pd.concat([panel.table, newer], ignore_index=True)
    names = list(panel.keys)
    owners = rows.groupby(names, sort=False).ngroup().to_numpy() if names else 0 * rows.index
    places = pd.Series(calendar.get_indexer(rows["time"]))
    starts, ends = places.groupby(owners).agg(["min", "max"]).to_numpy().T
    sizes = ends - starts + 1
    firsts = np.unique(owners, return_index=True)[1]
    front = laid_out(rows[names].iloc[firsts], calendar, starts, sizes)
    targets = (np.cumsum(sizes) - sizes - starts)[owners] + places.to_numpy()
    table = front.join(rows.drop(columns=[*names, "time"]).groupby(targets).last())
    return replace(panel, table=table)


def keyed(
    keys: Sequence[Key], names: Sequence[str], frame: pd.DataFrame, rows: int | list[int] = 1
) -> pd.DataFrame:
    """The frame behind its keys, each of which has so many `rows`. A key yields a shared name."""
    front = key_columns(keys, names).rename(columns={name: f"{name} (key)" for name in frame})
    front = front.loc[front.index.repeat(rows)].reset_index(drop=True)
    return front.join(frame.reset_index(drop=True))
