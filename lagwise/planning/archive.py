"""The forecasts of past cycles. They are numbers, not recipes, so that no release changes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.time_keys import parsed_times, time_keys
from lagwise.core.wording import stamp
from lagwise.panel.cells import latest
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.panel.result import PanelForecast
from lagwise.planning.frozen_array import FrozenArray, require_shape
from lagwise.planning.plans import DriverPlan, places_among


@dataclass(frozen=True)
class Band:
    level: float
    lower: FrozenArray
    upper: FrozenArray


@dataclass(frozen=True)
class Cycle:
    """The forecast that stood when newer data came. Each matrix has a row for each series."""

    name: str
    frozen_on: date | None
    series: tuple[Key, ...]
    times: tuple[str, ...]
    starts: tuple[int, ...]  # where among the times each series' forecast begins
    final: FrozenArray
    statistical: FrozenArray  # before overrides
    naive: FrozenArray  # the last value that was known
    bands: tuple[Band, ...] = ()
    overrides: tuple[Override, ...] = ()
    has_lags: bool = True  # False where only some overridden steps were recorded
    is_redone: bool = False  # an update was undone, so its values may have been seen
    drivers: DriverPlan | None = None  # the future values that it assumed

    def __post_init__(self) -> None:
        ends = (each for band in self.bands for each in (band.lower, band.upper))
        shapes = {each.shape for each in (self.final, self.statistical, self.naive, *ends)}
        steps = self.final.shape[-1] if self.final.shape else 0
        require_shape(shapes == {(len(self.series), steps)} == {(len(self.starts), steps)})
        require_shape(
            steps > 0
            and 0 <= min(self.starts, default=-1) <= max(self.starts) <= len(self.times) - steps
        )

    @classmethod
    def of(cls, made: PanelForecast, name: str, drivers: DriverPlan | None) -> "Cycle":
        keys = made.statistical.members.keys
        indexes = made.statistical.indexes
        times = indexes[0].append(list({each[0]: each for each in indexes}.values()))
        times = times.unique().sort_values()
        tables = [made.distribution(key).columns() for key in keys]

        def column(name: str) -> FrozenArray:
            return FrozenArray.of([each[name] for each in tables])

        last = np.nan_to_num(latest(made.batch.unconstrained, keys))
        return cls(
            name=name,
            frozen_on=date.today(),
            series=tuple(keys),
            times=time_keys(times),
            starts=tuple(times.get_indexer([each[0] for each in indexes]).tolist()),
            final=FrozenArray.of(made.points),
            statistical=FrozenArray.of(made.statistical_points),
            naive=FrozenArray.of(np.broadcast_to(last[:, None], made.points.shape)),
            bands=tuple(Band(x, column(f"lower_{x:g}"), column(f"upper_{x:g}")) for x in LEVELS),
            overrides=made.in_force,
            drivers=drivers,
        )

    @property
    def origins(self) -> set[str]:
        """The times at which its forecasts begin: one, unless the series are unrelated."""
        return {self.times[start] for start in set(self.starts)}

    def index(self, like: pd.Index) -> pd.Index:
        return parsed_times(self.times, like)

    def by_time(self, values: np.ndarray) -> np.ndarray:
        """One of its matrices with a column for each time, NaN outside a series' forecast."""
        found = np.full((len(self.series), len(self.times)), np.nan)
        places = np.add.outer(self.starts, np.arange(self.final.shape[1]))
        np.put_along_axis(found, places, values, axis=1)
        return found

    def at(self, values: FrozenArray, keys: Sequence[Key], times: pd.Index) -> np.ndarray:
        """One of its matrices for these series and times, NaN where it has none."""
        table = pd.DataFrame(self.by_time(values.values), columns=self.index(times))
        return table.reindex(places_among(self.series, keys), columns=times).to_numpy()

    def label(self, like: pd.Index, frequency: str) -> str:
        since = f"From {stamp(self.index(like)[0], frequency)}"
        remarks = ", ".join(
            filter(None, [self.name, "changed after Undo" if self.is_redone else ""])
        )
        return f"{since} ({remarks})" if remarks else since


Archive = tuple[Cycle, ...]


def with_cycle(archive: Archive, cycle: Cycle) -> Archive:
    """An update that is undone and made again adds a cycle only if the forecast has changed."""
    earlier = [each for each in archive if each.has_lags and each.origins == cycle.origins]
    if earlier and (earlier[-1].final, earlier[-1].overrides) == (cycle.final, cycle.overrides):
        return archive
    return (*archive, replace(cycle, is_redone=bool(earlier)))


def past_cycles(archive: Archive, calendar: pd.Index) -> list[Cycle]:
    """The last of each origin that the data have reached. After Undo, some lie ahead of them."""
    latest = {frozenset(each.origins): each for each in archive if each.has_lags}
    return [each for each in latest.values() if each.index(calendar)[0] <= calendar[-1]]
