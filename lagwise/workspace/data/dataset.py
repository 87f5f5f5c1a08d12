"""The series to model: a file, read as chosen and cut to a date range."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pandas as pd

from lagwise.core import exog
from lagwise.core.frequency import frequency_named
from lagwise.core.memo import Memo, once, remembered
from lagwise.core.suggestion import Suggestion
from lagwise.core.times import locate, locate_end
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, stretch
from lagwise.errors import LagwiseError, SpecError, TooShortError
from lagwise.io import ReadChoices, Source
from lagwise.panel.collection import Collection
from lagwise.regressors import Driver, Effects
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.columns import masked
from lagwise.regressors.drivers.values import driver_terms
from lagwise.regressors.seasons.period import suggest_period
from lagwise.workspace.choices import Data
from lagwise.workspace.data.snapshot import guess, read, table_of_one
from lagwise.workspace.steps.forecasts import Forecasts

HOLDOUT_SHARE = 0.2
MOST_HELD_OUT = 240
FEWEST_POINTS = 4
T = TypeVar("T")

_KEPT = Memo(capacity=48)
_MOST_SLOTS = 12  # so that tabs with large files do not keep pushing each other out
_BYTES_PER_SLOT = 100_000  # a large file, with all that is derived from it, takes several slots


class Dataset:
    def __init__(
        self,
        source: Source,
        choices: ReadChoices,
        start: str | None,
        end: str | None,
        available: str | None,
    ) -> None:
        """The series has gaps where the column `available` is 0."""
        self.source = source
        self.reading = read(source, choices)
        self.frequency, self.name = frequency_named(self.reading.frequency), self.reading.name
        whole = self.reading.series
        first = 0 if start is None else locate(whole.index, start)
        last = len(whole) - 1 if end is None else locate_end(whole.index, end)
        if first > last:
            raise SpecError("The date range ends before it starts. Swap its ends.")
        part = whole.iloc[first : last + 1]
        if part.count() < FEWEST_POINTS:
            ends = stretch(whole.index, self.frequency.name)
            remedy = "Widen the date range" if start or end else "Load a longer series"
            raise TooShortError(
                f"That leaves {counted(part.count(), 'value')}, and a forecast needs at least "
                f"{FEWEST_POINTS}. The data run from {ends}. {remedy}."
            )
        self.derived = Memo(capacity=24)  # forecasts, and their totals, components and comparisons
        self.series: pd.Series = part.loc[part.first_valid_index() : part.last_valid_index()]
        self._sales = self.series
        if available in self.reading.columns:
            demand = self.series.mask(self.reading.columns[available].reindex(part.index) == 0)
            self.series = demand if demand.count() >= FEWEST_POINTS else self.series

    def derive(self, compute: Callable[..., T], *arguments: object) -> T:
        """`compute(*arguments)`, remembered."""
        return self.derived.get((compute, arguments), partial(compute, *arguments))

    @once
    def collection(self) -> Collection:
        """As a table of one."""
        return table_of_one(replace(self.reading, series=self._sales))

    @property
    def date_order(self) -> str | None:
        """The file's, by which typed dates are read too."""
        return self.reading.choices.date_order or guess(self.reading, "date_order")

    def named(self, whole: str) -> str:
        """With what picks the series from its file, as in "Sales, Store 12"."""
        where = self.reading.choices.where
        picked = (f"{column} {text}" if len(text) < 3 else text for column, text in where)
        return ", ".join([whole, *picked])

    @property
    def suggested_holdout(self) -> Suggestion[int]:
        n = len(self.series)
        size = min(round(n * HOLDOUT_SHARE), MOST_HELD_OUT)
        season = self.frequency.period
        needed = max(16, 2 * season + 4 if n >= 2 * season + 4 else 0)
        if self.series.iloc[: n - size].count() < needed:
            return Suggestion(0, "Too little would remain to learn from.")
        share = "The last 20%" if size < MOST_HELD_OUT else "These last points"
        return Suggestion(size, f"{share} test a model that is chosen and fitted without them.")

    @once
    def suggested_period(self) -> Suggestion[int]:
        return suggest_period(self.series, self.frequency)

    @remembered(4)
    def time_series(self, drivers: tuple[Driver, ...]) -> TimeSeries:
        effects = Effects(drivers)
        columns = self.reading.columns
        values = masked(self.series, effects, columns)
        if not drivers:
            return TimeSeries(values, self.frequency)
        table = driver_terms(effects, values.index, columns, 0, 0)
        past = pd.DataFrame(exog.past_values(table, values), values.index, table.columns)
        return TimeSeries(values, self.frequency, None, past)

    @remembered(4)
    def forecasts(
        self,
        drivers: tuple[Driver, ...],
        period: int | None,
        assumptions: Assumptions,
        pretrained: str | None,
    ) -> Forecasts:
        series = replace(self.time_series(drivers), chosen_period=period)
        return Forecasts(series, assumptions, pretrained)

    def require_room(self, holdout: int, period: int | None) -> None:
        if period and period > max(len(self.series), self.frequency.period):
            raise SpecError(
                f"A season of {period:,} steps is longer than the series. "
                "Use a shorter one, or 1 for none."
            )
        if self.series.iloc[: max(len(self.series) - holdout, 0)].count() < FEWEST_POINTS:
            raise TooShortError(
                f"Holding out {holdout:,} of {len(self.series):,} points leaves too few to learn "
                "from. Hold out fewer, or widen the date range."
            )


def dataset(
    source: Source,
    choices: ReadChoices,
    start: str | None = None,
    end: str | None = None,
    available: str | None = None,
) -> Dataset:
    """Shared by all analyses of the same data, along with everything computed from it."""
    key = (source, choices, start, end, available)
    slots = min(1 + len(source.content) // _BYTES_PER_SLOT, _MOST_SLOTS)
    return _KEPT.get(key, lambda: Dataset(*key), slots)


def is_same_series(one: Data, other: Data) -> bool:
    """Whether two readings of one file get the same out of it, by choice or by the same guess."""
    if {text for _, text in one.reading.where} != {text for _, text in other.reading.where}:
        return False
    try:
        ours, theirs = (dataset(a.source, a.reading).reading for a in (one, other))
    except LagwiseError:
        return False
    return ours.name == theirs.name and ours.series.equals(theirs.series)
