"""Totals of the forecast over stretches of time, and the chance of passing a target."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.core.frequency import Frequency
from lagwise.core.memo import once
from lagwise.core.point import Point, point_of
from lagwise.core.series import fill_gaps, never_observed
from lagwise.core.times import extended, locate, locate_end, reaches_past
from lagwise.core.wording import aligned, counted, listed, stamp, stretch
from lagwise.errors import SpecError
from lagwise.workspace.choices import Question

UNITS = {
    "day": ("D", 1),
    "week": ("W", 7),
    "month": ("M", 30),
    "quarter": ("Q", 91),
    "year": ("Y", 365),
}
MOST_ROWS = 60


def span_of(question: Question, index: pd.Index, horizon: int) -> slice:
    """Its place on the timeline. It may start among the actual values, and ends in the forecast."""
    for key, is_end in ((question.first, False), (question.last, True)):
        if key and reaches_past(index, key, is_end):
            raise SpecError(
                f"The span reaches outside the data and the forecast, which run from "
                f"{stretch(index)}. Shorten it, or raise the horizon."
            )
    first = locate(index, question.first) if question.first else len(index) - horizon
    last = locate_end(index, question.last) if question.last else len(index) - 1
    if last < len(index) - horizon:
        raise SpecError("The span ends before the forecast starts. Give it a later end.")
    if first > last:
        raise SpecError("The span ends before it starts. Set its end first.")
    return slice(first, last + 1)


def actuals_in(actual_steps: int, gaps: int) -> str:
    counts = ((actual_steps, "actual value"), (gaps, "estimated gap"))
    return " and ".join(counted(count, noun) for count, noun in counts if count)


def longer_units(frequency: Frequency, horizon: int) -> list[str]:
    """Those that are longer than a step and that the horizon has room for, the shortest first."""
    step = frequency.days
    return [
        name for name, (_, days) in UNITS.items() if 0 < 1.5 * step < days <= step * horizon + 1
    ]


class Totals:
    """Sums simulated paths: errors partly cancel, so summed bands would be too wide."""

    unit = ""

    def __init__(
        self,
        distribution: ForecastDistribution,
        past: pd.Series,
        frequency: Frequency,
        levels: tuple[float, ...] = LEVELS,
        point: Point = "mean",
    ) -> None:
        self._floor = distribution.floor
        self._frequency = frequency
        self._levels = levels
        self._horizon = len(distribution.index)
        self.index = extended(past.index, after=self._horizon)
        self.paths = distribution.paths(int(np.clip(2e6 / self._horizon, 1000, 10_000)))
        self._means = distribution.mean
        self._points = point_of(distribution, point)
        self._is_gap = past.isna().to_numpy()
        self._past = np.maximum(fill_gaps(past.to_numpy(), frequency.period), past.min())
        # A shop that is always shut on Sundays sells nothing then, whatever the model says.
        self._counts = ~never_observed(past, frequency.period, self._horizon)

    def note(self, average: bool | None) -> str:
        sums = "averages of the forecast" if average else "sums of means, as medians do not add"
        method = f"These are {sums}, with intervals from simulated futures."
        if self._counts.all():
            return method
        return f"{method} Times that the data never have, such as closed days, are left out."

    @once
    def units(self) -> list[str]:
        """Those that are longer than a step and of which the forecast completes at least one."""
        if not isinstance(self.index, pd.DatetimeIndex):
            return []
        step = self._frequency.days
        reach = step * self._horizon
        longer = [
            name for name, (_, days) in UNITS.items() if 1.5 * step < days > reach / MOST_ROWS
        ]
        return [name for name in longer if self._periods(name)]

    def unit_for(self, question: Question) -> str | None:
        """By default the longest that the horizon has room for."""
        fitting = longer_units(self._frequency, self._horizon)[::-1]
        return next((x for x in (question.by, *fitting, *self.units) if x in self.units), None)

    def _periods(self, unit: str) -> dict[pd.Period, slice]:
        """The complete periods that the forecast has a part in, and their places."""
        wider = extended(self.index, 1, 1).tz_localize(None).to_period(UNITS[unit][0])
        periods = wider[1:-1]
        start = len(self._past)
        return {
            each: slice(periods.searchsorted(each), periods.searchsorted(each, "right"))
            for each in periods[start:][self._counts[start:]].unique()
            if each not in (wider[0], wider[-1])
        }

    def _total(self, span: slice, average: bool | None) -> tuple[np.ndarray, dict[str, Any]]:
        """One for each path, actual values included; and their summary."""
        steps = np.arange(len(self.index))[span][self._counts[span]]
        start = len(self._past)
        behind = steps[steps < start]
        ahead = steps[steps >= start] - start
        known = self._past[behind].sum()
        gaps = int(self._is_gap[behind].sum())
        divisor = max(len(steps), 1) if average else 1
        floor = (self._floor + known) / divisor
        sums = np.maximum((self.paths[:, ahead].sum(axis=1) + known) / divisor, floor)
        return sums, {
            "value": ((self._points if average else self._means)[ahead].sum() + known) / divisor,
            **bands_of(sums, floor, self._levels),
            "steps": len(steps),
            "actual_steps": len(behind) - gaps,
            "gaps": gaps,
        }

    def whole(self, average: bool | None) -> dict[str, Any]:
        """Over all the steps ahead."""
        return self._total(slice(len(self._past), None), average)[1]

    def running(self) -> dict[str, np.ndarray]:
        """The total so far at each step. Means add up, so its line ends at the expected total."""
        paths, means = (
            np.cumsum(x * self._counts[-self._horizon :], -1) for x in (self.paths, self._means)
        )
        return {"forecast": means.clip(self._floor), **bands_of(paths, self._floor, self._levels)}

    def table(self, unit: str, average: bool | None) -> pd.DataFrame:
        rows = {
            period_name(period, unit): self._total(span, average)[1]
            for period, span in self._periods(unit).items()
        }
        return pd.DataFrame.from_dict(rows, "index")

    def daily_peaks(self) -> pd.DataFrame:
        """When each whole day's forecast is highest, and the highest value that its paths reach.

        That is above the forecast for any one time, as the peak may come at another.
        """
        start = len(self._past)
        rows = {}
        for day, span in self._periods("day").items():
            if span.start >= start:
                steps = np.arange(span.start, span.stop)[self._counts[span]] - start
                peaks = self.paths[:, steps].max(axis=1)
                rows[period_name(day, "day")] = {
                    "time": self.index[start + steps[self._points[steps].argmax()]],
                    "peak": np.median(peaks),
                } | bands_of(peaks, self._floor, self._levels)
        return pd.DataFrame.from_dict(rows, "index")

    def told(self, value: float) -> str:
        return f"{value:,.1f}%" if self.unit else aligned(value)

    def _noun(self, steps: int, question: Question) -> str:
        return "value" if steps == 1 else "average" if question.average else "total"

    def span(self, question: Question) -> str:
        """Its total, and the chance of passing any target."""
        try:
            span = span_of(question, self.index, self._horizon)
        except SpecError as error:  # the horizon or the data have changed since it was asked
            return str(error)
        sums, found = self._total(span, question.average)
        extent = counted(found["steps"], self._frequency.unit)
        if known := actuals_in(found["actual_steps"], found["gaps"]):
            extent += f", with {known}"
        bands = (f"{interval(found, level, self.told)} ({level:g}%)" for level in self._levels)
        total = (
            f"The expected {self._noun(found['steps'], question)} for "
            f"{stretch(self.index[span], self._frequency.name)} ({extent}) "
            f"is {self.told(found['value'])}, within {listed(bands, 'or')}."
        )
        if question.target is None:
            return total
        chance = chance_in_words((sums > question.target).mean())
        return f"{total} The chance that it exceeds {question.target:,.10g}{self.unit} is {chance}."


class Changes(Totals):
    """Each stretch against the same one `lag` steps earlier, as a year's inflation is given."""

    def __init__(self, levels: Totals, lag: int, unit: str, label: str) -> None:
        vars(self).update(vars(levels))
        self._of = levels
        self._lag = lag
        self._label = label
        self.unit = unit

    def note(self, average: bool | None) -> str:
        return f"{self._label}, of each period's average, with intervals from simulated futures."

    def _noun(self, steps: int, question: Question) -> str:
        return self._label.lower()

    def _total(self, span: slice, average: bool | None) -> tuple[np.ndarray, dict[str, Any]]:
        first, stop, _ = span.indices(len(self.index))
        first = max(first, self._lag)
        now, found = self._of._total(slice(first, stop), True)
        before, was = self._of._total(slice(first - self._lag, stop - self._lag), True)

        def change(new: Any, old: Any) -> Any:
            return (
                100 * (new / np.maximum(old, 1e-6 * was["value"]) - 1) if self.unit else new - old
            )

        changes = change(now, before)
        value = float(change(found["value"], was["value"]))
        return changes, found | {"value": value} | bands_of(changes, -np.inf, self._levels)


def chance_in_words(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def bands_of(samples: np.ndarray, floor: float, levels: Iterable[float]) -> dict[str, Any]:
    """The prediction intervals' ends, from a row for each simulated future."""
    ends = {
        f"{side}_{level:g}": 50 + sign * level / 2
        for level in levels
        for side, sign in (("lower", -1), ("upper", 1))
    }
    found = np.percentile(samples, list(ends.values()), axis=0)
    return dict(zip(ends, found.clip(floor), strict=True))


def interval(row: Any, level: float, show: Callable[[float], str], prefix: str = "") -> str:
    return " to ".join(show(row[f"{prefix}{side}_{level:g}"]) for side in ("lower", "upper"))


def period_name(period: pd.Period, unit: str) -> str:
    name = stamp(period.start_time, f"{unit}ly")
    return f"Week of {name}" if unit == "week" else name
