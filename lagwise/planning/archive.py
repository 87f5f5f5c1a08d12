"""The forecasts of past cycles. They are numbers, not recipes, so that no release changes them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from lagwise.core.time_keys import parsed_times, time_keys
from lagwise.core.wording import stamp
from lagwise.panel.cells import latest
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.panel.result import PanelForecast
from lagwise.planning.matrix import Matrix, require_shape


@dataclass(frozen=True)
class Band:
    level: float
    lower: Matrix
    upper: Matrix


@dataclass(frozen=True)
class Cycle:
    """The forecast that stood when newer data came. Each matrix has a row for each series."""

    name: str
    frozen_on: date | None
    series: tuple[Key, ...]
    times: tuple[str, ...]
    starts: tuple[int, ...]  # where among the times each series' forecast begins
    final: Matrix
    statistical: Matrix  # before overrides
    naive: Matrix  # the last value that was known
    bands: tuple[Band, ...] = ()
    overrides: tuple[Override, ...] = ()
    has_lags: bool = True  # False where only some overridden steps were recorded

    def __post_init__(self) -> None:
        ends = (each for band in self.bands for each in (band.lower, band.upper))
        shapes = {each.shape for each in (self.final, self.statistical, self.naive, *ends)}
        steps = self.final.shape[-1] if self.final.shape else 0
        require_shape(shapes == {(len(self.series), steps)} == {(len(self.starts), steps)})
        require_shape(0 <= min(self.starts, default=-1) <= len(self.times) - steps)
        require_shape(steps > 0 and max(self.starts) + steps <= len(self.times))

    @classmethod
    def of(cls, made: PanelForecast, name: str, levels: Sequence[float]) -> "Cycle":
        keys, indexes = made.statistical.members.keys, made.statistical.indexes
        times = indexes[0].append(list({each[0]: each for each in indexes}.values()))
        times = times.unique().sort_values()
        tables = [made.distribution(key).columns(levels) for key in keys]

        def column(name: str) -> Matrix:
            return Matrix.of([each[name] for each in tables])

        last = np.nan_to_num(latest(made.batch.collection, keys))
        return cls(
            name=name,
            frozen_on=date.today(),
            series=tuple(keys),
            times=time_keys(times),
            starts=tuple(times.get_indexer([each[0] for each in indexes]).tolist()),
            final=Matrix.of(made.points),
            statistical=Matrix.of(made.statistical_points),
            naive=Matrix.of(np.broadcast_to(last[:, None], made.points.shape)),
            bands=tuple(Band(x, column(f"lower_{x:g}"), column(f"upper_{x:g}")) for x in levels),
            overrides=made.in_force,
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

    def at(self, values: Matrix, keys: Sequence[Key], times: pd.Index) -> np.ndarray:
        """One of its matrices for these series and times, NaN where it has none."""
        table = pd.DataFrame(self.by_time(values.values), columns=self.index(times))
        rows = {key: row for row, key in enumerate(identified(self.series, keys))}
        return table.reindex([rows.get(key, -1) for key in keys], columns=times).to_numpy()

    def label(self, like: pd.Index, frequency: str) -> str:
        since = f"From {stamp(self.index(like)[0], frequency)}"
        return f"{since} ({self.name})" if self.name else since


Archive = tuple[Cycle, ...]


def with_cycle(archive: Archive, cycle: Cycle) -> Archive:
    """The first forecast frozen for a period stays: a later one may have seen what happened."""
    is_known = any(each.has_lags and each.origins == cycle.origins for each in archive)
    return archive if is_known else (*archive, cycle)


def past_cycles(archive: Archive, calendar: pd.Index) -> list[Cycle]:
    """Those that the data have caught up with. After Undo, the archive may be ahead of them."""
    return [each for each in archive if each.has_lags and each.index(calendar)[0] <= calendar[-1]]


def identified(then: Sequence[Key], now: Iterable[Key]) -> list[Key]:
    """Series under the keys that they have now: one that has changed groups keeps its own name."""
    present, names = set(now), Counter(key[-1:] for key in then)
    arrived = present.difference(then)
    counts = Counter(key[-1:] for key in present)
    moved = {key[-1:]: key for key in arrived if counts[key[-1:]] == names[key[-1:]] == 1}
    return [key if key in present else moved.get(key[-1:], key) for key in then]
