"""The planning grid's periods, and the lines that it shows for one series or total."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.core.times import extended
from lagwise.core.wording import stamp
from lagwise.panel.cells import actuals, cells, summed
from lagwise.panel.hierarchy import Key
from lagwise.workspace.series.totals import UNITS, longer_units, period_name
from lagwise.workspace.table.overview import overview, year_before
from lagwise.workspace.table.study import TableStudy

PAST_PERIODS = 2
MOST_PERIODS = 200


STATISTICAL, OVERRIDE, FINAL = "Statistical", "Override", "Final"


class Period(NamedTuple):
    label: str
    span: slice  # of the worksheet's times
    steps: range  # those of the forecast that it holds


class Line(NamedTuple):
    label: str
    values: np.ndarray  # for each period
    total: float = math.nan  # over the horizon
    driver: str = ""  # the column whose planned values it shows


def _has_values(line: Line) -> bool:
    return not np.isnan(line.values).all()


def units_of(study: TableStudy) -> list[str]:
    has_units = study.batch.is_aligned and not study.is_level
    return longer_units(study.collection.frequency, study.horizon) if has_units else []


class Worksheet:
    """Series that end apart have no periods in common, so that theirs are steps ahead."""

    def __init__(self, study: TableStudy, unit: str = "") -> None:
        self.study = study
        self.found = overview(study)
        self.collection, self.members = self.found.collection, self.found.members
        self.unit = unit if unit in units_of(study) else ""
        calendar = self.collection.calendar
        future = study.batch.future
        self.past = calendar[-PAST_PERIODS:] if study.batch.is_aligned else calendar[:0]
        if self.unit:
            self.past = calendar[self._named(calendar) >= self._named(future)[0] - PAST_PERIODS]
        self.times = self.past.append(future)

    def _named(self, times: pd.Index) -> pd.PeriodIndex:
        return times.tz_localize(None).to_period(UNITS[self.unit][0])

    @once
    def periods(self) -> list[Period]:
        times = self.times if self.study.batch.is_aligned else range(1, len(self.times) + 1)
        sizes = ((stamp(time, self.collection.frequency.name), 1) for time in times)
        if self.unit:
            beyond = self._named(extended(self.study.batch.future, after=1))[-1]
            sizes = (
                (period_name(period, self.unit) + (" (part)" if period == beyond else ""), size)
                for period, size in Counter(self._named(self.times)).items()
            )
        found = []
        start = 0
        known = len(self.past)
        for label, size in islice(sizes, MOST_PERIODS):
            steps = range(max(start - known, 0), max(start + size - known, 0))
            found.append(Period(label, slice(start, start + size), steps))
            start += size
        return found

    @property
    def whole(self) -> Period:
        return Period("the total", slice(len(self.past), None), range(self.study.horizon))

    def by_period(self, values: np.ndarray) -> np.ndarray:
        """Along the last axis, which runs over the times."""
        return np.stack([summed(values[..., each.span], -1) for each in self.periods], axis=-1)

    @once
    def _actuals(self) -> np.ndarray:
        return actuals(self.collection, self.members.keys, self.past)

    @once
    def _finals(self) -> np.ndarray:
        return np.c_[self._actuals, self.found.spread(self.found.made.points)]

    def cells(self, keys: list[Key]) -> np.ndarray:
        """The actual values and then the final forecast, a row for each key."""
        rows = [summed(self._finals[self.members.rows(key)]) for key in keys]
        return self.by_period(np.reshape(rows, (len(keys), len(self.times))))

    def known(self, key: Key, period: Period) -> float:
        """What has already happened in a period that is under way."""
        return float(np.nansum(self._actuals[self.members.rows(key)][:, period.span]))

    def lines(self, key: Key) -> list[Line]:
        """Those that have anything to show. A period under way includes its actual values."""
        made = self.found.made
        keys = self.members.under(key)
        rows = self.members.rows(key)
        actual = np.c_[self._actuals[rows], np.full((len(rows), self.study.horizon), np.nan)]
        before = [
            self._line("Actual", actual),
            self._line("Last year", self._whole(year_before(made.batch, keys, len(self.past)))),
        ]
        overridden = np.where(self._is_overridden(key), self.cells([key])[0], np.nan)
        return [
            *filter(_has_values, before),
            self._forecast(STATISTICAL, key, made.statistical_points, made.statistical.means),
            Line(OVERRIDE, overridden),
            self._forecast(FINAL, key, made.points, made.moves.means),
            *filter(_has_values, self._comparisons(keys, actual)),
            *self._drivers(keys),
        ]

    def _line(self, label: str, matrix: np.ndarray) -> Line:
        """From a row for each series and a column for each time."""
        values = summed(matrix)
        total = values[len(self.past) :].sum() if self.study.is_ready else math.nan
        return Line(label, self.by_period(values), total)

    def _forecast(self, label: str, key: Key, points: np.ndarray, means: np.ndarray) -> Line:
        """Its total is the sum of the means. That of a group waits for all the series."""
        rows = self.members.rows(key)
        line = self._line(label, np.c_[self._actuals, self.found.spread(points)][rows])
        total = line.total
        if math.isfinite(total):
            total = means[self.found.made.statistical.rows(key)].sum()
        is_shown = [bool(x.steps) and (self.study.is_ready or len(rows) == 1) for x in self.periods]
        return Line(label, np.where(is_shown, line.values, np.nan), total)

    def _comparisons(self, keys: list[Key], actual: np.ndarray) -> Iterator[Line]:
        if self.study.cycles and self.study.batch.is_aligned:
            last = self.study.cycles[-1]
            values = last.at(last.final, keys, self.times)
            if self.unit:  # as it stood then, with the values that were already in
                values = np.where(self.times < last.index(self.times)[0], actual, values)
            yield self._line("Last cycle", self._whole(values))
        if (budget := self.study.roles.budget) in self.collection.drivers:
            yield self._line("Budget", cells(self.collection, keys, self.times, str(budget)))

    def _drivers(self, keys: list[Key]) -> Iterator[Line]:
        """Each as the mean over the series. A blank is forecast."""
        batch = self.found.made.batch
        for name in self.study.drivers:
            if name in self.collection.drivers and batch.is_aligned and not self.unit:
                planned = pd.DataFrame(cells(batch.demand, keys, self.times, name))
                yield Line(name, self.by_period(planned.mean().to_numpy()), driver=name)

    def _whole(self, values: np.ndarray) -> np.ndarray:
        """Blank throughout a period that it covers only in part."""
        is_blank = np.isnan(values).all(axis=0)
        for period in self.periods:
            is_blank[period.span] = is_blank[period.span].any()
        return np.where(is_blank, np.nan, values)

    def _is_overridden(self, key: Key) -> list[bool]:
        made = self.found.made
        covered = [each.covers(made.index_of(key)) for each in made.in_force if each.series == key]
        return [any(each[period.steps].any() for each in covered) for period in self.periods]
