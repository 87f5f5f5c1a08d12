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
from lagwise.regressors.grid import years_of
from lagwise.regressors.holiday_dates import holidays_of

LEVEL_SPAN = 8  # periods, or half-days or half-weeks, over which the recent level is taken
MOST_LEVELS = 150  # of a key that the trees may split on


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
        self._matrix, self._rows, self._cycle = matrix, rows, cycle_of(matrix)
        self.values = values = matrix.values[rows]
        cycle, groups = self._cycle, calendar.groups[rows]
        self._by_drivers = drivers.effect(rows)
        self._by_calendar = calendar.totals[groups] * matrix.is_quantity[rows, None]
        if matrix.frequency.days < 1:
            self._by_drivers, self._by_calendar = 0 * self._by_drivers, 0 * self._by_calendar
        self._factor = np.exp(self._by_drivers + self._by_calendar)
        self._plain = plain = values / self._factor[:, : matrix.periods]
        unit = cycle if matrix.frequency.days < 2 else 1
        spans = [2, 4, 13, 52] if unit == 1 else [2, unit / 2, unit, 4 * unit, 16 * unit, 64 * unit]
        self._means = [smoothed(plain, span) for span in spans]
        self._level = smoothed(plain, LEVEL_SPAN * (unit if unit == 1 else unit / 2))
        changes = np.abs(plain - np.c_[np.full((len(rows), 1), np.nan), self._level[:, :-1]])
        self._spreads = [smoothed(changes, span * unit) for span in (3, 20, 1e4)]
        self._by_phase = [smoothed(plain, span, cycle) for span in (1, 3, 12)] * (cycle > 1)
        self._in_phase = [smoothed(plain - self._level, span, cycle) for span in (3, 12, 50)] * (
            cycle > 1
        )
        self._zeros = [
            smoothed(np.where(np.isnan(values), np.nan, values <= 0), x * unit) for x in (1, 12)
        ]
        self._since_sale = _since(values > 0)
        self._age = np.cumsum(values > 0, axis=1, dtype=np.float32)
        self._crowd = [smoothed(calendar.means, span)[groups] for span in (1, spans[2], spans[-1])]
        self._drivers = [
            drivers.standardised(name, rows).astype(np.float32) for name in matrix.drivers
        ]
        self._usual = [
            [smoothed(each, x) for x in (max(unit, 2), spans[-2])] for each in self._drivers
        ]
        self._siblings = [each.astype(np.float32) for each in drivers.of_siblings(rows)]
        scales = zip(self._drivers, drivers.scales.values(), strict=True)
        self._flags = [self._by_flag(each) for each, scale in scales if scale.seen == (0, 1)]
        self._dates = _dates(matrix, calendar)

    def _by_flag(self, flag: np.ndarray) -> tuple[np.ndarray, ...]:
        """Whether it is on, for how long it has been as it is, and the means while off and on."""
        is_on, span = flag > 0.5, 2 * max(self._cycle, 3)
        lasted = np.maximum(_since(is_on), _since(~is_on))
        states = (
            np.where(is_on[:, : self.values.shape[1]] == x, self.values, np.nan) for x in (0, 1)
        )
        return is_on, lasted, *(_of_latest(each, span) for each in states)

    def examples(self, series: np.ndarray, origins: np.ndarray, steps: np.ndarray) -> Examples:
        """`series` count among its own rows, and `origins` are the last periods that are known."""
        at, ahead = (series, origins), (series, origins + steps)
        factor, level = self._factor[ahead], self._level[at]
        spread = 0.8 * self._spreads[1][at] + 0.2 * self._spreads[2][at] + 1e-3 * np.abs(level)
        spread = np.where(spread > 0, spread, np.nan)

        def scaled(plain: np.ndarray) -> np.ndarray:
            return np.arcsinh((plain - level) / spread)

        columns = [each[self._rows][series] for each in categories(self._matrix)]
        columns += [steps, level / spread, *self._dates[:, origins + steps]]
        columns += [scaled(each) for each in self._of_past(series, origins, steps)]
        columns += [each[at] / spread for each in self._spreads[::2]]
        columns += [each[at] for each in (*self._zeros, self._since_sale, self._age)]
        columns += [each[at] / (self._crowd[-1][at] + 1e-9) for each in self._crowd[:-1]]
        columns += [each[ahead] for each in (self._by_drivers, self._by_calendar)]
        columns += [self._by_calendar[at], *self._of_drivers(series, origins, steps)]
        phase = (series, np.maximum(origins - -steps % self._cycle, 0))
        columns += [np.arcsinh(each[phase] / spread) for each in self._in_phase]
        for is_on, lasted, off, on in self._flags:
            columns += [lasted[ahead], scaled(np.where(is_on[ahead], on[at], off[at]) / factor)]
        weights = spread * factor / self._spreads[2][at].clip(1e-30)
        features = np.array(columns, np.float32).T
        return Examples(features, level * factor, spread * factor, weights.clip(0, 5))

    def _of_past(
        self, series: np.ndarray, origins: np.ndarray, steps: np.ndarray
    ) -> Iterator[np.ndarray]:
        matrix, cycle = self._matrix, self._cycle

        def earlier(table: np.ndarray, periods: np.ndarray) -> np.ndarray:
            return np.where(periods >= 0, table[series, periods.clip(0)], np.nan)

        yield from (earlier(self._plain, origins - lag) for lag in range(3))
        yield from (each[series, origins] for each in self._means)
        phase = origins - -steps % cycle
        yield from (earlier(each, phase) for each in self._by_phase)
        for _, length in matrix.frequency.cycles:
            lag = round(length / cycle) * cycle if length > cycle else cycle
            same = origins - -steps % lag
            if lag > cycle and lag < matrix.periods:
                yield earlier(self._plain, same)
                # How the level went on from here a season ago.
                yield (
                    self._level[series, origins]
                    + earlier(self._means[1], same)
                    - earlier(self._level, origins - lag)
                )
        if cycle > 1:
            yield from (earlier(self._plain, phase + by) for by in (-cycle, -1))
            yield earlier(self._plain, np.minimum(phase + 1, origins))

    def _of_drivers(
        self, series: np.ndarray, origins: np.ndarray, steps: np.ndarray
    ) -> Iterator[np.ndarray]:
        target, last = origins + steps, self._matrix.horizon
        phase = np.maximum(origins - -steps % self._cycle, 0)
        for values, (recent, usual) in zip(self._drivers, self._usual, strict=True):
            now = values[series, target]
            yield from (now, now - usual[series, origins], now - recent[series, origins])
            yield now - values[series, target - 1]
            yield now - values[series, target + (steps < last)]
            yield recent[series, target] - recent[series, origins]
            yield recent[series, origins] - usual[series, origins]
            if self._cycle > 1:
                yield now - values[series, phase]
        yield from (each[series, target] for each in self._siblings)


def _since(flags: np.ndarray) -> np.ndarray:
    """The periods since the last that is true."""
    periods = np.arange(flags.shape[1], dtype=np.float32)
    return periods - np.maximum.accumulate(np.where(flags, periods, -1), axis=1)


def _of_latest(values: np.ndarray, span: float) -> np.ndarray:
    """As `smoothed`, but time stands still at gaps."""
    return pd.DataFrame(values.T).ewm(alpha=1 / span, ignore_na=True).mean().to_numpy(np.float32).T


def _dates(matrix: Matrix, calendar: SharedCalendar) -> np.ndarray:
    """A row for each fact about a period's date."""
    times, days = matrix.calendar, matrix.frequency.days
    found: list[Any] = [np.arange(len(times)) % cycle_of(matrix)]
    if isinstance(times, pd.DatetimeIndex):
        found += [times.day_of_year, *[times.day] * (days < 28), *[times.day_of_week] * (days < 1)]
        if days < 2 and (place := next((x.place for x in calendar.fitted if x.place), None)):
            dates = local_days(times)
            off = holidays_of(place, *years_of(dates)).days_off
            found += [np.isin(dates + by, off) for by in np.arange(-1, 2).astype("timedelta64[D]")]
    return np.array(found, np.float32)
