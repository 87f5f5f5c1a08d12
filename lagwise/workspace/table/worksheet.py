"""The planning grid's periods, and the lines that it shows for one series or total."""

import math
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.core.times import extended
from lagwise.core.wording import stamp
from lagwise.panel.cells import actuals, cells, summed
from lagwise.panel.hierarchy import Key
from lagwise.planning.archive import past_cycles
from lagwise.workspace.series.key_figures import year_lag
from lagwise.workspace.series.totals import UNITS, period_name
from lagwise.workspace.table.overview import Overview
from lagwise.workspace.table.study import TableStudy

PAST_PERIODS = 2
MOST_PERIODS = 200
ACTUAL, LAST_YEAR, STATISTICAL, OVERRIDE, FINAL, LAST_CYCLE, BUDGET = (
    "Actual",
    "Last year",
    "Statistical",
    "Override",
    "Final",
    "Last cycle",
    "Budget",
)


class Period(NamedTuple):
    label: str
    span: slice  # of the worksheet's times
    steps: range  # those of the forecast that it holds


class Line(NamedTuple):
    label: str
    values: np.ndarray  # for each period
    total: float = math.nan  # over the horizon
    driver: str = ""  # the column whose planned values it shows


def units_of(study: TableStudy) -> list[str]:
    """Those that are longer than a step and that the horizon has room for."""
    days = study.collection.frequency.days
    if study.is_level or not (days and study.batch.is_aligned):
        return []
    return [
        x for x, (_, length) in UNITS.items() if 1.5 * days < length <= days * study.horizon + 1
    ]


class Worksheet:
    """Series that end apart have no periods in common, so that theirs are steps ahead."""

    def __init__(self, study: TableStudy, found: Overview, unit: str = "") -> None:
        self.study, self.found, self.collection = study, found, found.collection
        self.unit = unit if unit in units_of(study) else ""
        calendar, future = self.collection.calendar, study.batch.future
        self.past = calendar[-PAST_PERIODS:] if study.batch.is_aligned else calendar[:0]
        if self.unit:
            start = self._named(future[:1])[0] - PAST_PERIODS
            self.past = calendar[calendar.tz_localize(None) >= start.start_time]
        self.times = self.past.append(future)

    def _named(self, times: pd.Index) -> pd.PeriodIndex:
        return times.tz_localize(None).to_period(UNITS[self.unit][0])

    @once
    def periods(self) -> list[Period]:
        found, start, known = [], 0, len(self.past)
        for label, size in islice(self._labels(), MOST_PERIODS):
            steps = range(max(start - known, 0), max(start + size - known, 0))
            found.append(Period(label, slice(start, start + size), steps))
            start += size
        return found

    def _labels(self) -> Iterator[tuple[str, int]]:
        """Of each period, with the number of times in it."""
        if not self.unit:
            times = self.times if self.study.batch.is_aligned else range(1, len(self.times) + 1)
            return ((stamp(time, self.collection.frequency.name), 1) for time in times)
        beyond = self._named(extended(self.study.batch.future, after=1))[-1]
        return (
            (period_name(period, self.unit) + " (part)" * (period == beyond), len(list(times)))
            for period, times in groupby(self._named(self.times))
        )

    @property
    def whole(self) -> Period:
        return Period("the total", slice(len(self.past), None), range(self.study.horizon))

    def by_period(self, values: np.ndarray) -> np.ndarray:
        """Along the last axis, which runs over the times."""
        return np.stack([summed(values[..., each.span], -1) for each in self.periods], axis=-1)

    @once
    def _actuals(self) -> np.ndarray:
        return actuals(self.collection, self.found.members.keys, self.past)

    @once
    def _finals(self) -> np.ndarray:
        return np.c_[self._actuals, self.found.spread(self.found.made.points)]

    def cells(self, keys: list[Key]) -> np.ndarray:
        """The actual values and then the final forecast, a row for each key."""
        rows = [summed(self._finals[self.found.members.rows(key)]) for key in keys]
        return self.by_period(np.reshape(rows, (len(keys), len(self.times))))

    def known(self, key: Key, period: Period) -> float:
        """What has already happened in a period that is under way."""
        return float(np.nansum(self._actuals[self.found.members.rows(key)][:, period.span]))

    def lines(self, key: Key) -> list[Line]:
        """Those that have anything to show. A period under way includes its actual values."""
        study, made, rows = self.study, self.found.made, self.found.members.rows(key)
        keys, past = [self.found.members.keys[row] for row in rows], self._actuals[rows]
        statistical = np.c_[past, self.found.spread(made.statistical_points)[rows]]
        found = {
            ACTUAL: np.c_[past, np.full((len(rows), study.horizon), np.nan)],
            LAST_YEAR: self._last_year(keys),
            STATISTICAL: statistical,
            OVERRIDE: self._finals[rows],
            FINAL: self._finals[rows],
            LAST_CYCLE: self._last_cycle(keys, past),
        }
        if (budget := study.roles.budget) in self.collection.drivers:
            found[BUDGET] = cells(self.collection, keys, self.times, str(budget))
        is_ahead = [
            bool(each.steps) and (study.is_ready or len(rows) == 1) for each in self.periods
        ]
        is_shown = {STATISTICAL: is_ahead, OVERRIDE: self._is_overridden(key), FINAL: is_ahead}
        means = {STATISTICAL: made.statistical.means, FINAL: made.moves.means}
        lines = []
        for label, matrix in found.items():
            values, ahead = summed(matrix), slice(len(self.past), None)
            total = math.nan if label == OVERRIDE or not study.is_ready else values[ahead].sum()
            if label in means and math.isfinite(total):
                total = means[label][made.statistical.rows(key)].sum()
            shown = np.where(is_shown.get(label, True), self.by_period(values), np.nan)
            if label in is_shown or not np.isnan(shown).all():
                lines.append(Line(label, shown, total))
        return lines + ([] if self.unit or not study.batch.is_aligned else self._drivers(keys))

    def _last_year(self, keys: list[Key]) -> np.ndarray:
        calendar, lag = self.collection.calendar, year_lag(self.collection.frequency)
        if not (lag and self.study.batch.is_aligned):
            return np.full((1, len(self.times)), np.nan)
        times = extended(calendar, lag, self.study.horizon)[len(calendar) - len(self.past) :]
        return self._whole(actuals(self.collection, keys, times[: len(self.times)]))

    def _last_cycle(self, keys: list[Key], past: np.ndarray) -> np.ndarray:
        cycles = past_cycles(self.study.analysis.records.archive, self.collection.calendar)
        if not (cycles and self.study.batch.is_aligned):
            return np.full((1, len(self.times)), np.nan)
        values = cycles[-1].at(cycles[-1].final, keys, self.times)
        if self.unit:  # as it stood then, with the values that were already in
            is_before = self.past < cycles[-1].index(self.past)[0]
            values = np.c_[
                np.where(is_before, past, values[:, : len(self.past)]), values[:, len(self.past) :]
            ]
        return self._whole(values)

    def _whole(self, values: np.ndarray) -> np.ndarray:
        """Blank throughout a period that it covers only in part."""
        is_blank = np.isnan(values).all(axis=0)
        for period in self.periods:
            is_blank[period.span] = is_blank[period.span].any()
        return np.where(is_blank, np.nan, values)

    def _is_overridden(self, key: Key) -> list[bool]:
        made = self.found.made
        is_covered = np.zeros(self.study.horizon, bool)
        for override in (each for each in made.in_force if each.series == key):
            is_covered |= override.covers(made.index_of(key))
        return [bool(is_covered[each.steps].any()) for each in self.periods]

    def _drivers(self, keys: list[Key]) -> list[Line]:
        """The mean over the series. A blank is forecast."""
        found = []
        for name in (each for each in self.study.drivers if each in self.collection.drivers):
            values = cells(self.found.made.batch.demand, keys, self.times, name)
            means = pd.DataFrame(values).mean().to_numpy()
            found.append(Line(name, self.by_period(means), driver=name))
        return found
