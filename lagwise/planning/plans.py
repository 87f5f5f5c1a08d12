"""Named plans: future prices, promotions and other drivers, laid over those of the data file."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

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
        require_shape(self.values.shape == (len(self.columns), len(self.series), len(self.times)))
        if not self.name.strip():
            raise SpecError("The plan has no name. Give it one.")

    @classmethod
    def of(
        cls,
        name: str,
        columns: Sequence[str],
        series: Sequence[Key],
        times: pd.Index,
        values: np.ndarray,
    ) -> "DriverPlan":
        return cls(name, tuple(columns), tuple(series), time_keys(times), FrozenArray.of(values))

    @classmethod
    def empty(cls, name: str) -> "DriverPlan":
        return cls(name, (), (), (), FrozenArray.of(np.zeros((0, 0, 0))))

    @cached_property
    def digest(self) -> str:
        """Of all but its name."""
        labels = json.dumps([self.columns, self.series, self.times]).encode()
        return hashlib.sha256(labels + self.values.content).hexdigest()

    def at(self, columns: Sequence[str], series: Sequence[Key], times: Sequence[str]) -> np.ndarray:
        own = (self.columns, self.series, self.times)
        padded = np.pad(self.values.values, (0, 1), constant_values=np.nan)
        return padded[np.ix_(*map(_places, own, (columns, series, times)))]

    def edited(self, changes: "DriverPlan") -> "DriverPlan":
        """With every cell of `changes`, of which a NaN takes back what was planned."""
        columns = tuple(dict.fromkeys((*self.columns, *changes.columns)))
        series = tuple(dict.fromkeys((*self.series, *changes.series)))
        times = tuple(dict.fromkeys((*self.times, *changes.times)))
        values, axes = self.at(columns, series, times), (columns, series, times)
        changed = (changes.columns, changes.series, changes.times)
        values[np.ix_(*map(_places, axes, changed))] = changes.values.values
        return replace(
            self, columns=columns, series=series, times=times, values=FrozenArray.of(values)
        )

    def frame(self, key: Key, like: pd.Index) -> pd.DataFrame:
        """One series' planned values, by time."""
        values = self.at(self.columns, [key], self.times)[:, 0].T
        return pd.DataFrame(values, parsed_times(self.times, like), self.columns).sort_index()


def digest_of(plan: DriverPlan | None) -> str:
    return plan.digest if plan else ""


def _places(among: Sequence[object], wanted: Sequence[object]) -> np.ndarray:
    places = {label: at for at, label in enumerate(among)}
    return np.array([places.get(label, -1) for label in wanted], int)


def under_plan(collection: Collection, plan: DriverPlan, horizon: int) -> Collection:
    """The table with the plan's values in its future rows."""
    keys, future = list(collection.spans), collection.blank.future_index(horizon)
    values = plan.at(plan.columns, keys, time_keys(future))
    owners, steps = np.nonzero(~np.isnan(values).all(axis=0))
    rows = key_columns(keys, collection.keys).iloc[owners].assign(time=future[steps])
    rows[list(plan.columns)] = values[:, owners, steps].T
    ahead = max(horizon, len(collection.whole) - len(collection.calendar))
    return Collection(overlaid(collection.panel, rows, extended(collection.calendar, after=ahead)))
