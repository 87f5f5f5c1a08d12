"""Named plans: future prices, promotions and other drivers, laid over those of the data file."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lagwise.core.time_keys import parsed_times, time_keys
from lagwise.core.times import extended
from lagwise.errors import SpecError
from lagwise.panel.cells import key_columns, overlaid
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.planning.frozen_array import FrozenArray, require_shape


@dataclass(frozen=True)
class DriverPlan:
    name: str
    columns: tuple[str, ...]
    series: tuple[Key, ...]
    times: tuple[str, ...]
    values: FrozenArray  # by column, series and time; NaN leaves the file's value

    def __post_init__(self) -> None:
        require_shape(self.values.shape == tuple(map(len, self._axes)))
        if not self.name.strip():
            raise SpecError("The plan has no name. Give it one.")

    @classmethod
    def of(
        cls,
        name: str,
        columns: Iterable[str],
        series: Iterable[Key],
        times: pd.Index,
        values: ArrayLike,
    ) -> "DriverPlan":
        return cls(name, tuple(columns), tuple(series), time_keys(times), FrozenArray.of(values))

    @classmethod
    def empty(cls, name: str) -> "DriverPlan":
        return cls(name, (), (), (), FrozenArray((0, 0, 0), b""))

    @property
    def _axes(self) -> tuple[Any, Any, Any]:
        return self.columns, self.series, self.times

    @cached_property
    def digest(self) -> str:
        """Of all but its name."""
        return hashlib.sha256(json.dumps(self._axes).encode() + self.values.content).hexdigest()

    def at(self, *axes: Sequence[Any]) -> np.ndarray:
        """For these columns, series and times."""
        padded = np.pad(self.values.values, (0, 1), constant_values=np.nan)
        return padded[np.ix_(*map(places_among, self._axes, axes))]

    def edited(self, changes: "DriverPlan") -> "DriverPlan":
        """With every cell of `changes`, of which a NaN takes back what was planned."""
        columns, series, times = axes = [
            tuple(dict.fromkeys(a + b)) for a, b in zip(self._axes, changes._axes, strict=True)
        ]
        values = self.at(*axes)
        values[np.ix_(*map(places_among, axes, changes._axes))] = changes.values.values
        return DriverPlan(self.name, columns, series, times, FrozenArray.of(values))

    def frame(self, key: Key, like: pd.Index) -> pd.DataFrame:
        """One series' planned values, by time."""
        values = self.at(self.columns, [key], self.times)[:, 0].T
        return pd.DataFrame(values, parsed_times(self.times, like), self.columns).sort_index()


def places_among(labels: Iterable[object], wanted: Iterable[object]) -> np.ndarray:
    """-1 for one that is not there."""
    places = {label: at for at, label in enumerate(labels)}
    return np.array([places.get(label, -1) for label in wanted], int)


def under_plan(collection: Collection, plan: DriverPlan, horizon: int) -> Collection:
    """The table with the plan's values in its future rows."""
    keys = list(collection.spans)
    future = collection.blank.future_index(horizon)
    values = plan.at(plan.columns, keys, time_keys(future))
    owners, steps = np.nonzero(~np.isnan(values).all(axis=0))
    rows = key_columns(keys, collection.keys).iloc[owners].assign(time=future[steps])
    rows[list(plan.columns)] = values[:, owners, steps].T
    ahead = max(horizon, len(collection.whole) - len(collection.calendar))
    return Collection(overlaid(collection.panel, rows, extended(collection.calendar, after=ahead)))
