"""A series cleared of all that is no guide to its level: effects, closures and outliers."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.times import key_at
from lagwise.core.timeseries import TimeSeries
from lagwise.regressors.closures import Closures, closures
from lagwise.regressors.grid import weekdays, years_of
from lagwise.regressors.holiday_dates import Holidays, holidays_of
from lagwise.regressors.shock_terms import covered, shock_terms
from lagwise.regressors.spec import Shock
from lagwise.regressors.structure import (
    LONGEST_OWN_SEASON,
    Effect,
    StructuralModel,
    fit_structure,
    is_small_count,
)
from lagwise.regressors.structure_terms import PlaceChoice
from lagwise.stats.outliers import Outlier, find_outliers, persists, recurs

MOST_CELLS = 20_000  # points of data finer than daily, counting a half-hour's as one
YEARS_OF_DAYS, YEARS_OF_WEEKS, SEASONS_OF_OTHERS = 6, 10, 20


@dataclass(frozen=True)
class Assumptions:
    """What the user knows of a series. The rest is found from its values."""

    place: PlaceChoice = None
    shocks: tuple[Shock, ...] = ()
    cycles: tuple[float, ...] = ()  # season lengths beyond the series' own
    kept: tuple[str, ...] = ()  # the first times of outliers that are not to be set aside

    def keeps(self, index: pd.Index, at: int) -> bool:
        return bool(self.kept) and key_at(index, at) in self.kept


class Ending(NamedTuple):
    """Last points that are not believed yet, or zeros that have lasted long enough to be."""

    points: int = 0
    size: float = 0.0  # their distance from the level, on the transform's scale
    is_closed: bool = False


@dataclass(frozen=True, eq=False)
class Adjustment:
    series: TimeSeries  # the stretch that is learnt from
    assumptions: Assumptions
    model: StructuralModel

    def effect(self, future: pd.DataFrame) -> Effect:
        """What is taken out of the past, and put back on the steps ahead."""
        series = self.series
        if shocks := self.assumptions.shocks:
            index = series.index.append(series.future_index(len(future)))
            columns = shock_terms(shocks, index, series.frequency).iloc[len(series) :]
            future = future.set_axis(columns.index).join(columns)
        return self.model.effect(future)

    def closures(self, horizon: int) -> Closures:
        """Without the zeros that the user has put back."""
        found = self._all_closures(horizon)
        return found._replace(unplanned=found.unplanned & np.isnan(self.model.series.array))

    @once
    def closed_spells(self) -> list[Outlier]:
        """Runs of zeros that no timetable or date accounts for, those that the user keeps too."""
        at = np.flatnonzero(self._all_closures(0).unplanned)
        opened = np.cumsum(self.series.array > 0)[at]
        runs = np.split(at, np.flatnonzero(np.diff(opened)) + 1) if len(at) else []
        last = len(self.series) - 1
        return [
            Outlier("unsettled" if x[0] == last else "one-off", int(x[0]), int(x[-1]) + 1, -np.inf)
            for x in runs
        ]

    @remembered(2)
    def _all_closures(self, horizon: int) -> Closures:
        return closures(self.series, self._holidays(horizon), horizon)

    def _holidays(self, horizon: int) -> Holidays | None:
        place, starts = self.model.terms.place, self.model.grid.starts
        if place is None:
            return None
        first, last = years_of(starts)
        return holidays_of(place, first, last + int(horizon * self.series.frequency.days / 365))

    @once
    def outliers(self) -> list[Outlier]:
        """All that were found, those that the user keeps too."""
        model, grid = self.model, self.model.grid
        per_row = len(self.series) / grid.past_rows
        longest = min(len(self.series) // 2, round(90 * per_row) if grid.is_daily else 36)
        noise = model.fit.deviation[grid.slot]
        if is_small_count(self.series.array):
            noise = np.maximum(noise, np.sqrt(max(np.nanmean(self.series.array), 1.0)))
        found = find_outliers(model.irregular, longest, self._settled, noise)
        year, sources = self.series.year, [model.irregular]
        # Of two or three years none is the odd one out, so a peak that is only larger stays.
        if not grid.is_daily and len(self.series) < 4 * year and year > LONGEST_OWN_SEASON:
            sources.append(model.transformed)

        def is_seasonal(outlier: Outlier) -> bool:
            if grid.is_daily and persists(model.irregular, *outlier[1:], self._week):
                return True
            return any(recurs(values, *outlier[1:], year) for values in sources)

        return [each for each in found if each.kind == "shift" or not is_seasonal(each)]

    @property
    def _week(self) -> int:
        grid = self.model.grid
        return round(len(set(weekdays(grid.starts))) * len(self.series) / grid.past_rows)

    @property
    def _settled(self) -> int:
        """The points that it takes to believe in a new level."""
        grid = self.model.grid
        return round(3 * len(self.series) / grid.past_rows) if grid.is_daily else 2

    def is_kept(self, outlier: Outlier) -> bool:
        return self.assumptions.keeps(self.series.index, outlier.start)

    @once
    def set_aside(self) -> list[Outlier]:
        """An odd end of several points is left to the members, which know how surprises fade."""
        return [
            each
            for each in self.outliers
            if not self.is_kept(each) and (each.kind != "unsettled" or each.stop - each.start == 1)
        ]

    @once
    def ending(self) -> Ending:
        unplanned = self.closures(0).unplanned
        is_open = np.flatnonzero(~np.isnan(self.model.series.array))
        if points := int(unplanned[is_open[-1] :].sum()):
            earlier = np.diff(np.cumsum(unplanned)[is_open], prepend=0).max()
            is_closed = points > max(earlier, 2 * self._settled - 2)
            return Ending(points, -np.inf, bool(is_closed))
        odd = [each for each in self.set_aside if each.kind == "unsettled"]
        return Ending(1, odd[0].size) if odd else Ending()

    @once
    def adjusted(self) -> np.ndarray:
        """On the transform's scale, with gaps for one-offs, and all of it at today's level."""
        effect = self.model.effect(pd.DataFrame())
        values = self.model.transformed - sum(effect.parts.values(), np.zeros(1))
        for outlier in self.set_aside:
            if outlier.kind == "shift":
                values[: outlier.start] += outlier.size
            else:
                values[outlier.start : outlier.stop] = np.nan
        return values


def adjust(series: TimeSeries, assumptions: Assumptions) -> Adjustment:
    """For a series that `usable_history` has been through."""
    with_shocks = series
    if assumptions.shocks:
        columns = shock_terms(assumptions.shocks, series.index, series.frequency)
        with_shocks = replace(series, drivers=series.drivers.reindex(series.index).join(columns))
    model = fit_structure(with_shocks, assumptions.place, assumptions.cycles)
    first, real = Adjustment(series, assumptions, model), np.zeros(len(series), bool)
    if assumptions.kept:
        unplanned = first.closures(0).unplanned
        for _, start, stop, _ in filter(first.is_kept, first.closed_spells):
            real[start:stop] = unplanned[start:stop]
    if real.any():
        model = fit_structure(with_shocks, model.terms.place or False, assumptions.cycles, real)
        first = replace(first, model=model)
    if model.grid.is_daily or model.leaves_season or not (deep := _deep_spells(first)).any():
        return first
    # A season of weeks is seen only a few times, so a lockdown hides it. Measure it again without.
    cleared = replace(with_shocks, values=series.values.mask(deep))
    again = fit_structure(cleared, assumptions.place, assumptions.cycles, real)
    return replace(first, model=replace(again, series=model.series))


def _deep_spells(adjustment: Adjustment) -> np.ndarray:
    """The points of one-offs that last, and that dwarf the series' own swings."""
    values = adjustment.model.transformed
    swing, deep = np.nanmedian(np.abs(values - np.nanmedian(values))), np.zeros(len(values), bool)
    for kind, start, stop, size in adjustment.set_aside:
        deep[start:stop] |= kind == "one-off" and stop - start > 3 and abs(size) > 2 * swing
    return deep


def usable_history(series: TimeSeries, assumptions: Assumptions) -> TimeSeries:
    """The recent observations, from the launch on, with gaps where the user ignores a stretch."""
    for shock in assumptions.shocks:
        if shock.kind == "ignore":
            series = replace(series, values=series.values.mask(covered(shock, series.index)))
    seen = np.flatnonzero(~np.isnan(series.array))
    if not len(seen):
        return series
    seen = seen[zeros_before_launch(series.array[seen]) :]
    recent = seen[seen > seen[-1] - _longest_history(series, assumptions)]
    return series[(recent if len(recent) >= min(len(seen), 30) else seen[-30:])[0] :]


def zeros_before_launch(values: np.ndarray) -> int:
    """A first run of zeros, if it is far longer than the later zeros make likely."""
    first = int((values != 0).argmax())
    later = values[first:]
    if not first or len(later) < 3 or later.min() < 0:
        return 0
    longest_later = np.diff(np.flatnonzero(np.r_[later, 1])).max() - 1
    chance = ((np.sum(later == 0) + 0.5) / (len(later) + 1)) ** first
    return first if chance < 0.01 and first > 1.5 * longest_later else 0


def _longest_history(series: TimeSeries, assumptions: Assumptions) -> int:
    days = series.frequency.days
    seasons = round(4 * max((series.period, *assumptions.cycles)))
    if 0 < days < 1:
        return max(round(MOST_CELLS * max(1 / (48 * days), 1)), seasons)
    if 0 < days < 28:
        return max(round((YEARS_OF_DAYS if days < 2 else YEARS_OF_WEEKS) * 365.25 / days), seasons)
    return max(SEASONS_OF_OTHERS * series.period, 200 if days else 1000, seasons)
