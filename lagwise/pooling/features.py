"""What the trees know at an origin about a step ahead. Nothing here looks past the origin.

Each series' values are put on a common scale: their distance from a baseline, which is the recent
level times the pooled effects, over the series' recent spread.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.times import local_days
from lagwise.pooling.calendar import SharedCalendar
from lagwise.pooling.drivers import PooledDrivers
from lagwise.pooling.matrix import Matrix, smoothed
from lagwise.regressors.calendar.holidays import holidays_of
from lagwise.regressors.grid import years_of

MOST_LEVELS = 150  # of a key that the trees may split on
WIDEST_WEIGHT = 5.0  # of an example, against one with its series' usual spread


class Spans(NamedTuple):
    """Of the exponential smoothers, in periods."""

    unit: int  # a day of hours, a week of days, or else one period
    level: float
    means: tuple[float, ...]  # from the shortest to the longest

    @classmethod
    def of(cls, matrix: Matrix) -> "Spans":
        if matrix.frequency.days >= 2 or (unit := cycle_of(matrix)) == 1:
            return cls(unit=1, level=8, means=(2, 4, 13, 52))
        return cls(unit, level=4 * unit, means=(2, *(unit * x for x in (0.5, 1, 4, 16, 64))))


class Wanted(NamedTuple):
    """An entry for each example. Series count among the rows that the features are for."""

    series: np.ndarray
    origins: np.ndarray  # the last period that is known
    steps: np.ndarray

    @property
    def targets(self) -> np.ndarray:
        return self.origins + self.steps

    def in_phase(self, lag: int) -> np.ndarray:
        """The latest known period that lies whole lags before the target."""
        return self.origins - -self.steps % lag

    def at_origin(self, table: np.ndarray) -> np.ndarray:
        return table[self.series, self.origins]

    def at_target(self, table: np.ndarray) -> np.ndarray:
        return table[self.series, self.targets]

    def at(self, table: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """NaN before the table's start."""
        return np.where(periods >= 0, table[self.series, periods.clip(0)], np.nan)


class Examples(NamedTuple):
    features: np.ndarray
    baseline: np.ndarray
    spread: np.ndarray
    weights: np.ndarray  # that make errors count as in MASE

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.arcsinh((values - self.baseline) / self.spread)

    def restored(self, scaled: np.ndarray) -> np.ndarray:
        return self.baseline + self.spread * np.sinh(scaled)


def cycle_of(matrix: Matrix) -> int:
    """The season that is seen often enough for its latest repeats to tell: the day or the week."""
    return matrix.period if matrix.frequency.days < 2 or matrix.period <= 12 else 1


def categories(matrix: Matrix) -> list[np.ndarray]:
    return [each for each in matrix.codes.T if 0 < each.max() < MOST_LEVELS]


class Features:
    """For some of a table's series."""

    def __init__(
        self, matrix: Matrix, rows: np.ndarray, drivers: PooledDrivers, calendar: SharedCalendar
    ) -> None:
        self._matrix = matrix
        self._rows = rows
        self._cycle = cycle_of(matrix)
        self._spans = Spans.of(matrix)
        self._drivers = drivers
        self._calendar = calendar
        self.values = matrix.values[rows]
        by_calendar = calendar.totals[calendar.groups[rows]] * matrix.is_quantity[rows, None]
        is_pooled = not 0 < matrix.frequency.days < 1  # effects differ from hour to hour
        self._by_drivers = drivers.effect(rows) * is_pooled
        self._by_calendar = by_calendar * is_pooled
        self._factor = np.exp(self._by_drivers + self._by_calendar)
        self._plain = self.values / self._factor[:, : matrix.periods]
        self._level = smoothed(self._plain, self._spans.level)

    def examples(self, wanted: Wanted) -> Examples:
        factor = wanted.at_target(self._factor)
        level = wanted.at_origin(self._level)
        short, middle, long = self._spreads(wanted)
        spread = 0.8 * middle + 0.2 * long + 1e-3 * np.abs(level)
        spread = np.where(spread > 0, spread, np.nan)
        values = [*self._past_values(wanted), *self._values_by_flag(wanted)]
        departures = [*(each - level for each in values), *self._usual_departures(wanted)]
        columns = [
            *(each[self._rows][wanted.series] for each in categories(self._matrix)),
            wanted.steps,
            *_dates(self._matrix, self._calendar)[:, wanted.targets],
            *(each / spread for each in (level, short, long)),
            *(np.arcsinh(each / spread) for each in departures),
            *self._of_zeros(wanted),
            *self._of_group(wanted),
            *self._of_drivers(wanted),
        ]
        return Examples(
            features=np.array(columns, np.float32).T,
            baseline=level * factor,
            spread=spread * factor,
            weights=np.minimum(spread * factor / long.clip(1e-30), WIDEST_WEIGHT),
        )

    def _spreads(self, wanted: Wanted) -> list[np.ndarray]:
        """The mean distance from the level before: of late, for a while, and ever."""
        before = np.pad(self._level[:, :-1], ((0, 0), (1, 0)), constant_values=np.nan)
        distances = np.abs(self._plain - before)
        unit = self._spans.unit
        return [wanted.at_origin(smoothed(distances, span * unit)) for span in (3, 20, 1e4)]

    def _past_values(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """The latest ones, their means, and those at the target's place in each season."""
        plain = self._plain
        level = self._level
        cycle = self._cycle
        means = [smoothed(plain, span) for span in self._spans.means]
        yield from (wanted.at(plain, wanted.origins - lag) for lag in range(3))
        yield from map(wanted.at_origin, means)
        if cycle > 1:
            same = wanted.in_phase(cycle)
            yield from (wanted.at(smoothed(plain, span, cycle), same) for span in (1, 3, 12))
            beside = (same - cycle, same - 1, np.minimum(same + 1, wanted.origins))
            yield from (wanted.at(plain, each) for each in beside)
        for _, length in self._matrix.frequency.cycles:
            if cycle < (lag := round(length / cycle) * cycle) < self._matrix.periods:
                same = wanted.in_phase(lag)
                rise = wanted.at(means[1], same) - wanted.at(level, wanted.origins - lag)
                yield wanted.at(plain, same)
                yield wanted.at_origin(level) + rise  # if it goes on as it did a season ago

    def _usual_departures(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """From the level, at the target's place in the cycle."""
        if (cycle := self._cycle) > 1:
            departures = self._plain - self._level
            same = wanted.in_phase(cycle)
            yield from (wanted.at(smoothed(departures, span, cycle), same) for span in (3, 12, 50))

    def _flags(self) -> Iterator[np.ndarray]:
        for name, scale in self._drivers.scales.items():
            if scale.seen == (0, 1):
                yield self._drivers.standardised(name, self._rows) > 0.5

    def _values_by_flag(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """The recent mean of the periods in which a flag stood as it will at the target."""
        span = 2 * max(self._cycle, 3)
        for is_on in self._flags():
            past = is_on[:, : self._matrix.periods]
            off, on = (
                wanted.at_origin(_of_latest(np.where(state, self.values, np.nan), span))
                for state in (~past, past)
            )
            yield np.where(wanted.at_target(is_on), on, off) / wanted.at_target(self._factor)

    def _of_zeros(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """Their recent share, the time since the last sale, and the number of sales."""
        is_zero = np.where(np.isnan(self.values), np.nan, self.values <= 0)
        yield from (wanted.at_origin(smoothed(is_zero, x * self._spans.unit)) for x in (1, 12))
        yield wanted.at_origin(_since(self.values > 0))
        yield wanted.at_origin(np.cumsum(self.values > 0, axis=1, dtype=np.float32))

    def _of_group(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """How its group has lately done, and the effects that were pooled."""
        groups = self._calendar.groups[self._rows][wanted.series]
        spans = self._spans.means
        latest, recent, usual = (
            smoothed(self._calendar.means, span)[groups, wanted.origins]
            for span in (1, spans[2], spans[-1])
        )
        yield from (each / (usual + 1e-9) for each in (latest, recent))
        yield from map(wanted.at_target, (self._by_drivers, self._by_calendar))
        yield wanted.at_origin(self._by_calendar)

    def _of_drivers(self, wanted: Wanted) -> Iterator[np.ndarray]:
        """Each at the target, and how it differs from other times. Then the siblings' drivers."""
        spans = self._spans
        following = wanted.targets + (wanted.steps < self._matrix.horizon)
        others = [wanted.targets - 1, following]
        if self._cycle > 1:
            others.append(wanted.in_phase(self._cycle))
        for name in self._matrix.drivers:
            values = self._drivers.standardised(name, self._rows).astype(np.float32)
            recent, usual = (smoothed(values, x) for x in (max(spans.unit, 2), spans.means[-2]))
            now = wanted.at_target(values)
            yield now
            yield from (now - wanted.at_origin(each) for each in (usual, recent))
            yield from (now - wanted.at(values, periods) for periods in others)
            yield wanted.at_target(recent) - wanted.at_origin(recent)
            yield wanted.at_origin(recent) - wanted.at_origin(usual)
        for is_on in self._flags():
            yield wanted.at_target(np.maximum(_since(is_on), _since(~is_on)))
        yield from map(wanted.at_target, self._drivers.of_siblings(self._rows))


def _since(flags: np.ndarray) -> np.ndarray:
    """The periods since the last that is true."""
    periods = np.arange(flags.shape[1], dtype=np.float32)
    return periods - np.maximum.accumulate(np.where(flags, periods, -1), axis=1)


def _of_latest(values: np.ndarray, span: float) -> np.ndarray:
    """As `smoothed`, but time stands still at gaps."""
    return pd.DataFrame(values.T).ewm(alpha=1 / span, ignore_na=True).mean().to_numpy(np.float32).T


def _dates(matrix: Matrix, calendar: SharedCalendar) -> np.ndarray:
    """A row for each fact about a period's date."""
    times = matrix.calendar
    days = matrix.frequency.days
    found: list[Any] = [np.arange(len(times)) % cycle_of(matrix)]
    if isinstance(times, pd.DatetimeIndex):
        found.append(times.day_of_year)
        if days < 28:
            found.append(times.day)
        if days < 1:
            found.append(times.day_of_week)
        if days < 2 and (place := next((x.place for x in calendar.fitted if x.place), None)):
            dates = local_days(times)
            off = holidays_of(place, *years_of(dates)).days_off
            found += [np.isin(dates + by, off) for by in np.arange(-1, 2).astype("timedelta64[D]")]
    return np.array(found, np.float32)
