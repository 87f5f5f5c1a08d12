"""The chance that a quantity is above zero: the first part of a hurdle model (Cragg 1971).

    P(sale) = P(not closed by the timetable) · P(not in a closure) · P(sale | open)

A run of zeros is a closure, or else luck. A closure at the start is the time before a launch, and
one at the end may be for good. The chance of a sale while open drifts (Teunter et al. 2011), and
follows the structural model's seasons, holidays and drivers.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage, special
from scipy.signal import lfilter

from lagwise.core.forecaster import LEVEL
from lagwise.core.memo import once
from lagwise.core.times import key_at, local_days
from lagwise.core.timeseries import NO_DRIVERS, TimeSeries
from lagwise.regressors.calendar.holidays import Place, holidays_of
from lagwise.regressors.drivers.trust import is_blank_when_unsold
from lagwise.regressors.grid import years_of
from lagwise.regressors.shared import Shared
from lagwise.regressors.structure import StructuralModel, fit_chance
from lagwise.regressors.zeros.timetable import CLOSURE_RATE, chance_of_closed, positions_of
from lagwise.stats.probability import Duration, quantiles, settled

CLOSED = "Closures"
TYPICAL_DAYS, TYPICAL_STEPS = 8.0, 1.75  # that a closure lasts: whichever is longer
PRIOR_CLOSURES = 12.0  # which those count as
FINAL_ODDS = 0.5  # that a closure is for good, over its typical number of steps
DISCOUNTS = np.array([1.0, 0.99, 0.97, 0.93, 0.87, 0.8])  # of the past, at each step
STANDING_ALONE = (0.1, 0.3)  # shares of the volume followed by a zero, as demand turns intermittent
NEARBY = 9  # steps around a zero, which show how far the series usually moves there
FEWEST = 4  # zeros, and sales, from which effects on the chance are measured


class ZeroRun(NamedTuple):
    """Zeros in a row, leaving aside gaps and the times that are always closed."""

    start: int
    stop: int
    length: int
    chance: float  # that it is a closure
    is_dip: bool  # whether a usual step from the values beside it reaches zero, as in a trough


class Chance(NamedTuple):
    """Of a sale at each step ahead."""

    parts: dict[str, np.ndarray]  # the level, the effects and the closures, which add up
    lasting: np.ndarray  # the variance of the sale's indicator that all the steps share

    @property
    def total(self) -> np.ndarray:
        return np.sum(list(self.parts.values()), axis=0).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Hurdle:
    series: TimeSeries  # a quantity with at least one sale
    place: Place | None = None
    cycles: tuple[float, ...] = ()
    kept: tuple[str, ...] = ()  # times in runs that the user takes at face value
    shared: Shared | None = None

    @once
    def _closed(self) -> np.ndarray:
        return chance_of_closed(self.series, self.place, NO_DRIVERS)

    @once
    def _open(self) -> np.ndarray:
        """The points that were observed, less those that the timetable closes."""
        return np.flatnonzero((self._closed < 0.5) & ~np.isnan(self.series.array))

    @once
    def _sold(self) -> np.ndarray:
        return self.series.array[self._open] > 0

    @once
    def unusual_runs(self) -> list[ZeroRun]:
        """Those after the launch that are likely closures, or that a series of sales never has."""
        is_never_zero = not (self.series.grain or self.is_sporadic or self.model)
        runs = self.runs[1:] if self.before_launch else self.runs
        return [x for x in runs if x.chance > 0.5 or (is_never_zero and not x.is_dip)]

    @property
    def is_closed(self) -> np.ndarray:
        """For each point, whether it is a zero that says nothing of the level."""
        is_closed = self._exposure < 0.5
        for run in self.unusual_runs:
            is_closed[run.start : run.stop] |= not self.is_kept(run)
        return is_closed & (self.series.array == 0)

    @property
    def times_open(self) -> float:
        return float(self._exposure.sum())

    @property
    def share_sold(self) -> float:
        return float(self._sold.mean())

    @once
    def intermittence(self) -> float:
        """From 0 to 1: how far sales stand alone, and not only the small ones, as at night."""
        volume = self.series.array[self._open].clip(0)[:-1]
        if not volume.any():
            return 1.0
        volume = np.minimum(volume, quantiles(volume[volume > 0], 0.9))
        return float(np.interp(volume @ ~self._sold[1:] / volume.sum(), STANDING_ALONE, (0, 1)))

    @property
    def is_sporadic(self) -> bool:
        return self.intermittence >= 0.5

    @once
    def _usual_duration(self) -> Duration:
        days = self.series.frequency.days
        return Duration.typically(
            max(TYPICAL_DAYS / days if days else 0, TYPICAL_STEPS), PRIOR_CLOSURES
        )

    @once
    def _final_odds(self) -> float:
        return FINAL_ODDS * self._usual_duration.ended / sum(self._usual_duration)

    @once
    def runs(self) -> list[ZeroRun]:
        sold = self._sold
        edges = np.flatnonzero(np.diff(np.r_[True, sold, True]))
        starts, stops = edges[::2], edges[1::2]
        lengths, is_last = stops - starts, stops == len(sold)
        lasts = self._usual_duration.survival(lengths - 1)
        ends = lasts - self._usual_duration.survival(lengths)
        as_closure = CLOSURE_RATE * np.where(is_last, lasts + self._final_odds, ends)
        as_closure[starts == 0] = 1 / len(sold)  # a launch may come at any time
        chances = special.expit(np.log(as_closure + 1e-300) - self._log_luck(starts, stops))
        are_dips = self._are_dips(starts, stops)
        chances = np.where(are_dips, 0.0, settled(chances))
        columns = self._open[starts], self._open[stops - 1] + 1, lengths, chances, are_dips
        return list(map(ZeroRun, *(each.tolist() for each in columns)))

    def _are_dips(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        values = np.pad(self.series.array[self._open], 1)
        usual_step = ndimage.median_filter(np.abs(np.diff(values)), NEARBY, mode="constant")
        return np.maximum(values[starts], values[stops + 1]) < usual_step[starts]

    def _log_luck(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The log of each run's chance while open, from how often a sale is followed by a zero.

        Where its own places in the season are often zero, as at night, that counts instead.
        """
        sold, lengths = self._sold, stops - starts
        others = np.sum(sold[:-1] & ~sold[1:]) - (starts > 0) + 0.5
        again = np.sum(sold[:-1] & sold[1:]) + 0.5
        overall = special.betaln(others + lengths, again) - special.betaln(others, again)
        positions = positions_of(self.series, self.series.index)[self._open]
        zeros, counts = np.bincount(positions, ~sold), np.bincount(positions)
        own = (zeros[positions] - 1).clip(1e-9) / (counts[positions] + 1)
        totals = np.r_[0.0, np.cumsum(np.log(own))]
        return np.maximum(overall, totals[stops] - totals[starts])

    def is_kept(self, run: ZeroRun) -> bool:
        index = self.series.index
        return bool(self.kept) and key_at(index, run.start) in self.kept

    @property
    def last_run(self) -> ZeroRun | None:
        """The zeros in which the series ends."""
        return None if self._sold[-1] else self.runs[-1]

    @property
    def before_launch(self) -> int:
        """The first zeros, if they are likely to be no history."""
        return 0 if self._sold[0] or self.runs[0].chance < 0.5 else self.runs[0].length

    @property
    def has_timetable(self) -> bool:
        return bool(self._closed.max() == 1)

    @property
    def closed_holidays(self) -> list[str]:
        """Those on which it is closed, where its weekday is not closed anyway."""
        series = self.series
        if not (self.place and self.has_timetable and series.frequency.days < 2):
            return []
        days, positions = local_days(series.index), positions_of(series, series.index)
        is_telling = np.bincount(positions, series.array > 0)[positions] > 0
        return [
            name
            for name, dates in holidays_of(self.place, *years_of(days)).named.items()
            if (is_on := np.isin(days, dates) & is_telling).any()
            and self._closed[is_on].min() > 0.5
        ]

    @once
    def closures(self) -> list[ZeroRun]:
        """Those that came after the launch, and are over."""
        first, last = self._open[self._sold][[0, -1]]
        return [x for x in self.runs if first < x.start < last and x.chance and not self.is_kept(x)]

    @once
    def _duration(self) -> Duration:
        spells = sum(each.chance for each in self.closures)
        return self._usual_duration.after(spells, sum(x.chance * x.length for x in self.closures))

    @once
    def chance_of_stopped(self) -> float:
        """That the last zeros are for good."""
        if not (run := self.last_run):
            return 0.0
        odds = self._final_odds / (1 + sum(each.chance for each in self.closures))
        chance = run.chance * odds / (odds + float(self._duration.survival(run.length - 1)))
        return 1.0 if self.is_kept(run) else float(settled(chance))

    @once
    def _exposure(self) -> np.ndarray:
        """The chance that each point was open."""
        exposure = np.zeros(len(self.series))
        exposure[self._open] = 1
        for run in self.runs:
            if run.chance and not self.is_kept(run):
                exposure[run.start : run.stop] *= 1 - run.chance
        return exposure

    @once
    def model(self) -> StructuralModel | None:
        """Of the effects on the chance while open."""
        series, is_open = self.series, self._exposure > 0.5
        sold = series.array > 0
        if min(np.sum(is_open & sold), np.sum(is_open & ~sold)) < FEWEST:
            return None
        blanks = [
            name
            for name, values in series.drivers.items()
            if is_blank_when_unsold(values.to_numpy()[is_open], sold[is_open])
        ]
        indicator = pd.Series(np.where(is_open, sold, np.nan), series.index)
        own = replace(series, values=indicator, drivers=series.drivers.drop(columns=blanks))
        return fit_chance(
            own,
            self.place or False,
            self.cycles,
            self.shared and self.shared.on_chance(np.nanmean(indicator)),
        )

    def _factors(self, future: pd.DataFrame) -> dict[str, np.ndarray]:
        """The effects as shares of the usual chance, for the past and the steps ahead."""
        if self.model is None:
            return {}
        parts, is_open = self.model.effect(future).parts, self._exposure > 0.5
        total = sum((part[: len(is_open)][is_open].mean() for part in parts.values()), 0.0)
        usual = np.nanmean(self.model.series.array)
        return {name: part / max(usual - total, usual / 10) for name, part in parts.items()}

    @once
    def level(self) -> tuple[float, float]:
        """The chance while open and without effects, and the discount that the past gets.

        Each of DISCOUNTS counts by its likelihood.
        """
        factor = np.maximum(1 + sum(self._factors(NO_DRIVERS).values(), np.zeros(1)), 0.02)
        sold, exposure = (self.series.array > 0) * 1.0, self._exposure * factor
        usual = sold.sum() / exposure.sum()
        both = np.array([sold, exposure])
        runs = [lfilter([1], [1, -each], both) for each in DISCOUNTS]
        counts, totals = np.array(runs).swapaxes(0, 1)
        levels = (counts + usual) / (totals + 1)
        expected = (levels[:, :-1] * exposure[1:]).clip(1e-3, 1 - 1e-3)
        weights = special.softmax(np.log(np.where(sold[1:] > 0, expected, 1 - expected)).sum(1))
        return float(weights @ levels[:, -1]), float(weights @ DISCOUNTS)

    def chance(self, future: pd.DataFrame) -> Chance:
        """`future` has a row for each step ahead, and a column for each driver."""
        horizon, (level, discount) = len(future), self.level
        parts = {name: level * each[-horizon:] for name, each in self._factors(future).items()}
        parts = {LEVEL: np.full(horizon, level), **parts}
        unbounded = np.sum(list(parts.values()), axis=0)
        while_open = unbounded.clip(0.02 * level, 1)
        is_running, is_planned = 1 - self._chance_of_closure(horizon), self._by_timetable(future)
        parts[CLOSED] = while_open * is_running * is_planned - unbounded
        memory = min(1 / max(1 - discount, 1e-9), len(self._open))
        lasting = while_open**2 * is_running * (1 - is_running)
        lasting += is_running * while_open * (1 - while_open) / (memory + 1)
        return Chance(parts, lasting * is_planned)

    def chance_of_open(self, future: pd.DataFrame) -> np.ndarray:
        return (1 - self._chance_of_closure(len(future))) * self._by_timetable(future)

    def _by_timetable(self, future: pd.DataFrame) -> np.ndarray:
        if not self._closed.any():
            return np.ones(len(future))
        return 1 - chance_of_closed(self.series, self.place, future)[-len(future) :]

    def _chance_of_closure(self, horizon: int) -> np.ndarray:
        """The last zeros go on, or further closures come. The first teaches nothing of a second."""
        steps, goes_on = np.arange(1, horizon + 1), np.zeros(horizon)
        if run := self.last_run:
            stopped, lasts = self.chance_of_stopped, self._duration.given(run.length - 1)
            goes_on = settled(stopped + max(run.chance - stopped, 0) * lasts.survival(steps))
        closed = sorted(each.chance * each.length for each in self.closures)
        share = sum(closed[:-1]) / (sum(closed) + self._exposure.sum())
        return 1 - (1 - goes_on) * (1 - share * (1 - self._duration.survival(steps)))


def is_intermittent(series: TimeSeries) -> bool:
    """Whether it is a quantity whose sales tend to stand alone."""
    has_both = (series.array > 0).any() and (series.array <= 0).any()
    return bool(has_both and series.is_quantity and Hurdle(series).is_sporadic)
