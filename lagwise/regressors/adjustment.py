"""A series cleared of all that is no guide to its level: effects, zeros and breaks."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.memo import once
from lagwise.core.series import fill_gaps
from lagwise.core.times import extended, key_at
from lagwise.core.timeseries import NO_DRIVERS, TimeSeries
from lagwise.evaluation.cross_validation import usual_horizon
from lagwise.kernel.breaks import SHIFT, SPIKE
from lagwise.regressors.breaks.posterior import FADING_SPELLS, SHORTEST_SPELL, Breaks, find_breaks
from lagwise.regressors.breaks.spans import SLACK, Span, spans_of
from lagwise.regressors.components import SEASONS
from lagwise.regressors.drivers.events import covered, shock_terms
from lagwise.regressors.shared import Shared
from lagwise.regressors.spec import Shock
from lagwise.regressors.structure import Effect, StructuralModel, fit_structure
from lagwise.regressors.terms import PlaceChoice
from lagwise.stats.probability import NEGLIGIBLE
from lagwise.stats.spectrum import peak_lengths

MOST_CELLS = 20_000  # points of data finer than daily, counting a half-hour's as one
LEAN_POINTS = 750  # where the table gives the yearly season and the holidays
FEWEST_FOR_CYCLES, FEWEST_CYCLES = 60, 6  # points, and rounds of a cycle that the calendar lacks
CYCLES_BY_CHANCE = 1e-4  # that noise shows one
YEARS_OF_DAYS, YEARS_OF_WEEKS, SEASONS_OF_OTHERS = 6, 10, 20


@dataclass(frozen=True)
class Assumptions:
    """What the user knows of a series. The rest is found from its values."""

    place: PlaceChoice = None
    shocks: tuple[Shock, ...] = ()
    cycles: tuple[float, ...] = ()  # season lengths beyond the series' own
    kept: tuple[str, ...] = ()  # times in findings that are to be taken at face value
    shared: Shared | None = None  # what the other series of its table have shown

    def with_events(self, series: TimeSeries) -> TimeSeries:
        """With the events and shifts among its drivers."""
        if not self.shocks:
            return series
        columns = shock_terms(self.shocks, series.index, series.frequency)
        return replace(series, drivers=series.drivers.reindex(series.index).join(columns))

    def ahead(self, series: TimeSeries, future: pd.DataFrame) -> pd.DataFrame:
        """The same for the drivers' rows after the series."""
        if not self.shocks:
            return future
        index = extended(series.index, after=len(future))
        columns = shock_terms(self.shocks, index, series.frequency).iloc[len(series) :]
        return future.set_axis(columns.index).join(columns)


@dataclass(frozen=True, eq=False)
class Adjustment:
    model: StructuralModel
    found: Breaks
    kept: tuple[str, ...] = ()
    leaves_season: bool = False  # to forecasters that can let it change

    @property
    def series(self) -> TimeSeries:
        return self.model.series

    def effect(self, future: pd.DataFrame = NO_DRIVERS) -> Effect:
        """What is taken out of the past, and put back on the steps ahead."""
        return self.model.effect(future, SEASONS if self.leaves_season else ())

    @once
    def spans(self) -> list[Span]:
        """The likely breaks, those that the user keeps too."""
        return spans_of(self.found)

    def is_kept(self, span: Span) -> bool:
        points = range(span.start, span.stop if span.kind != "shift" else span.start + 1)
        return bool(self.kept) and any(key_at(self.series.index, at) in self.kept for at in points)

    @once
    def breaks(self) -> Breaks:
        """Without those that the user keeps."""
        if not self.kept:
            return self.found
        counts = np.ones(len(self.series), bool)
        for span in filter(self.is_kept, self.spans):
            counts[max(span.start - 1, 0) : span.stop + 1] = False
        return self.found.only(counts)

    @once
    def listed_breaks(self) -> Breaks:
        """Only those that are likely enough to be findings."""
        is_listed = np.zeros(len(self.series), bool)
        for span in self.spans:
            is_listed[max(span.start - SLACK, 0) : span.stop + SLACK] = True
        return self.breaks.only(is_listed)

    @once
    def adjusted(self) -> np.ndarray:
        """On the transform's scale, less the expected passing offsets, and at today's level."""
        values = self.model.transformed - self.effect().total
        return values - self.breaks.passing + self.breaks.shifts_to_come


def adjust(series: TimeSeries, assumptions: Assumptions, closed: np.ndarray | None) -> Adjustment:
    """The series carries its events among its drivers, and has gaps for its zeros."""
    model = fit_structure(series, assumptions.place, assumptions.cycles, closed, assumptions.shared)
    if cycle := _cycle_off_calendar(model):
        cycles = (*assumptions.cycles, cycle)
        model = fit_structure(series, assumptions.place, cycles, closed, assumptions.shared)
    breaks = breaks_of(model)
    # A year of months or weeks is seen only a few times, so a break bends it. Measure it again.
    if not (model.grid.is_daily or model.terms.is_lean) and breaks.starts.sum() > NEGLIGIBLE:
        # A peak in one of only two years may as well be the season.
        peaks = np.clip(2 - len(series) / series.year / 2, 0, 1)
        # A shift may be the start of a slow recovery, which shows only once the season is known.
        for doubted in (round(FADING_SPELLS * typical_spell(series)), 0):
            after_shift = lfilter(np.ones(doubted + 1) * bool(doubted), 1, breaks.starts[:, SHIFT])
            trust = 1 - breaks.chance_of_passing + peaks * breaks.chances[:, SPIKE] - after_shift
            model = model.refitted(breaks.shifts_to_come, trust)
            breaks = breaks_of(model)
    return Adjustment(model, breaks, assumptions.kept, model.has_own_season)


def _cycle_off_calendar(model: StructuralModel) -> float | None:
    """The length of a cycle in days or weeks that stands far out of what the effects leave."""
    series, left = model.series, model.irregular
    if not 1 <= series.frequency.days <= 7 or model.terms.is_lean or len(left) < FEWEST_FOR_CYCLES:
        return None
    for length in peak_lengths(fill_gaps(left), CYCLES_BY_CHANCE)[:1]:
        known = (series.period, *model.terms.cycles)
        is_known = any(
            abs(x / length - round(x / length)) < 0.05 and length < 1.5 * x for x in known
        )
        if not is_known and len(left) >= FEWEST_CYCLES * length:
            return round(length, 2)
    return None


def typical_spell(series: TimeSeries) -> float:
    """The steps that a temporary change lasts: six days, or three weeks or months."""
    return max(usual_horizon(series) / 5, SHORTEST_SPELL)


def breaks_of(model: StructuralModel) -> Breaks:
    noise = model.fit.deviation[model.grid.slot]
    return find_breaks(model.irregular, typical_spell(model.series), noise)


def usable_history(series: TimeSeries, assumptions: Assumptions) -> TimeSeries:
    """The recent observations, with gaps where the user ignores a stretch."""
    for shock in assumptions.shocks:
        if shock.kind == "ignore":
            series = replace(series, values=series.values.mask(covered(shock, series.index)))
    seen = np.flatnonzero(~np.isnan(series.array))
    if not len(seen):
        return series
    recent = seen[seen > seen[-1] - _longest_history(series, assumptions)]
    return series[(recent if len(recent) >= min(len(seen), 30) else seen[-30:])[0] :]


def without_zeros(series: TimeSeries) -> TimeSeries:
    """A quantity from its first sale on, with gaps where it has none."""
    if (
        not series.is_quantity
        or not (sold := series.array > 0).any()
        or not (series.array <= 0).any()
    ):
        return series
    return replace(series, values=series.values.where(sold))[int(sold.argmax()) :]


def _longest_history(series: TimeSeries, assumptions: Assumptions) -> int:
    days = series.frequency.days
    seasons = round(4 * max((series.period, *assumptions.cycles)))
    if assumptions.shared and assumptions.shared.is_lean:
        return max(LEAN_POINTS, seasons)
    if 0 < days < 1:
        return max(round(MOST_CELLS * max(1 / (48 * days), 1)), seasons)
    if 0 < days < 28:
        return max(round((YEARS_OF_DAYS if days < 2 else YEARS_OF_WEEKS) * 365.25 / days), seasons)
    return max(SEASONS_OF_OTHERS * series.period, 200 if days else 1000, seasons)
