"""Totals of the forecast over stretches of time, and the chance of passing a target."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.core.frequency import Frequency
from lagwise.core.memo import once
from lagwise.core.series import future_index, never_observed
from lagwise.core.times import locate, locate_end, overlaps
from lagwise.core.wording import counted, number, stamp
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


class Span(NamedTuple):
    total: str
    chance: str | None


def span_of(question: Question, index: pd.Index, strict: bool = False) -> tuple[int, int]:
    """Its ends as steps. Unless `strict`, a span that the horizon has left behind moves into it."""
    ends = filter(None, (question.first, question.last))
    if strict and not all(overlaps(index, key) for key in ends):
        raise SpecError(
            "That time lies outside the forecast. Pick one in it, or raise the horizon."
        )
    first = locate(index, question.first) if question.first else 0
    last = locate_end(index, question.last) if question.last else len(index) - 1
    if first > last:
        raise SpecError("The span ends before it starts. Set its end first.")
    return first, last


class Totals:
    """Sums simulated paths: errors partly cancel, so summed bands would be too wide."""

    def __init__(
        self, distribution: ForecastDistribution, past: pd.Series, frequency: Frequency
    ) -> None:
        self._index, self._floor, self._frequency = (
            distribution.index,
            distribution.floor,
            frequency,
        )
        self._paths = distribution.paths(int(np.clip(2e6 / len(distribution.index), 1000, 10_000)))
        # A shop that is always shut on Sundays sells nothing then, whatever the model says.
        counts = ~never_observed(past, frequency.period, len(distribution.index))
        self._past, self._counts = past[counts[: len(past)]], counts[len(past) :]

    @property
    def note(self) -> str:
        method = (
            "From simulated futures that match the bands. These are means, as medians do not add."
        )
        if self._counts.all():
            return method
        return f"{method} Times that the data never have, such as closed days, are left out."

    @once
    def units(self) -> list[str]:
        """Those that are longer than a step and of which the forecast completes at least one."""
        if not isinstance(self._index, pd.DatetimeIndex):
            return []
        step, reach = self._frequency.days, self._frequency.days * len(self._index)
        longer = [
            name for name, (_, days) in UNITS.items() if 1.5 * step < days > reach / MOST_ROWS
        ]
        return [name for name in longer if self._periods(name)]

    def unit_for(self, question: Question) -> str | None:
        units = self.units
        return question.by if question.by in units else max(units, key=units.index, default=None)

    def _periods(self, unit: str) -> dict[pd.Period, tuple[np.ndarray, pd.Series]]:
        """For each complete period, its steps of the forecast and its values so far."""

        def periods(index: pd.DatetimeIndex) -> pd.PeriodIndex:
            return index.tz_localize(None).to_period(UNITS[unit][0])

        ahead, behind = periods(self._index), periods(self._past.index)
        cut_short = periods(future_index(self._index, 1))[0]
        found = {
            each: ((ahead == each) & self._counts, self._past[behind == each])
            for each in ahead.unique()
        }
        return {
            period: split
            for period, split in found.items()
            if period not in (cut_short, behind[0]) and split[0].any() and not split[1].hasnans
        }

    def table(self, unit: str, average: bool) -> pd.DataFrame:
        """A period that has begun includes its actual values."""
        rows = {}
        for period, (steps, actual) in self._periods(unit).items():
            found = (
                pd.Series(_summary(self._paths[:, steps].sum(axis=1), self._floor)) + actual.sum()
            )
            found /= steps.sum() + len(actual) if average else 1
            rows[_period_name(period, unit)] = {**found, "actual_steps": len(actual)}
        return pd.DataFrame.from_dict(rows, "index")

    def span(self, question: Question) -> Span:
        index = self._index
        first, last = span_of(question, index)
        chosen = first + np.flatnonzero(self._counts[first : last + 1])
        steps = len(chosen)
        sums = self._paths[:, chosen].sum(axis=1) / (max(steps, 1) if question.average else 1)
        ends = dict.fromkeys(stamp(index[at], self._frequency.name) for at in (first, last))
        noun = "value" if steps == 1 else "average" if question.average else "total"
        found = _summary(sums, self._floor)
        total = (
            f"The expected {noun} for {' to '.join(ends)} ({counted(steps, self._frequency.unit)}) "
            f"is {number(found['mean'])}, with an 80% band of {number(found['lower_80'])} to "
            f"{number(found['upper_80'])} and a 95% band of {number(found['lower_95'])} to "
            f"{number(found['upper_95'])}."
        )
        if question.target is None:
            return Span(total, None)
        chance = float(np.mean(np.maximum(sums, self._floor) > question.target))
        shown = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
        return Span(total, f"The chance that it exceeds {question.target:,.10g} is {shown}.")


def _summary(sums: np.ndarray, floor: float) -> dict[str, float]:
    """The mean, as medians do not add up, and the bands."""
    found = {"mean": float(sums.mean())}
    for level in LEVELS:
        lower, upper = np.percentile(sums, [50 - level / 2, 50 + level / 2])
        found |= {f"lower_{level}": lower, f"upper_{level}": upper}
    return {name: max(value, floor) for name, value in found.items()}


def _period_name(period: pd.Period, unit: str) -> str:
    name = stamp(period.start_time, f"{unit}ly")
    return f"Week of {name}" if unit == "week" else name
