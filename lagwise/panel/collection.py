"""A panel taken apart into series on one calendar, and the histories of their totals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.frequency import frequency_named
from lagwise.core.indexed import on_calendar
from lagwise.core.memo import Memo, once, remembered
from lagwise.core.timeseries import TimeSeries
from lagwise.evaluation.cross_validation import usual_horizon
from lagwise.io import Panel
from lagwise.io.series.keys import names_level
from lagwise.io.series.subtotals import left_out, subtotals
from lagwise.io.series.totals import NEGLIGIBLE_SHARE
from lagwise.panel.hierarchy import ALL, Key, Members, totals_of

LEAST_SILENCE = 3  # periods; a series that lacks no more than these is only late in reporting
FADED = 1 / 3  # of its usual value
LEAST_COVERAGE = 0.5  # of a total, by the series that have a value
STEADY = 0.01  # of its size; a price's usual step is less, and that of sales is more


class Extent(NamedTuple):
    """Where a series lies in the panel's table, and on the calendar."""

    row: int
    rows: int  # with those that hold only future drivers
    start: int
    stop: int  # after its last value


class Collection:
    def __init__(self, panel: Panel) -> None:
        table = panel.table
        self.panel, self.keys, self.frequency = panel, panel.keys, frequency_named(panel.frequency)
        self._values = table["value"].to_numpy()
        opens = np.arange(len(table)) == 0  # whether a row is the first of its series
        for key in self.keys:
            texts = np.asarray(table[key].array)
            opens[1:] |= texts[1:] != texts[:-1]
        firsts = np.flatnonzero(opens)
        self.whole = _calendar(pd.Index(table["time"].unique()).sort_values())
        starts = self.whole.get_indexer(table["time"].iloc[firsts])
        observed = np.where(np.isnan(self._values), -1, np.arange(len(table), dtype=np.int32))
        stops = starts + np.maximum.reduceat(observed, firsts) - firsts + 1
        names = map(tuple, table.iloc[firsts][list(self.keys)].to_numpy().tolist())
        spans = np.c_[firsts, np.diff(firsts, append=len(table)), starts, stops].tolist()
        self.spans: dict[Key, Extent] = {
            name: Extent(*span)
            for name, span in zip(names, spans, strict=True)
            if span[3] > span[2]
        }
        self.calendar = self.whole[: stops.max()]  # up to the last value of any series
        self.memos: dict[str, Memo] = {}  # for what is derived from it, and is to die with it
        self.blank = TimeSeries(pd.Series(0.0, self.calendar), self.frequency)

    @once
    def members(self) -> Members:
        return Members(list(self.spans))

    @once
    def totals(self) -> dict[Key, list[Key]]:
        return totals_of(list(self.spans))

    @once
    def without_subtotals(self) -> "Collection":
        """What totals are made from: a series such as "Total" would count twice."""
        periods = np.arange(len(self.calendar))
        series = {
            key: (periods[s.start : s.stop], self.values(key)) for key, s in self.spans.items()
        }
        if not (totals := subtotals(series)):
            return self
        table = self.panel.table
        is_kept = np.ones(len(table), bool)
        for row, rows, _, _ in map(self.spans.__getitem__, totals):
            is_kept[row : row + rows] = False
        kept = table[is_kept]
        notes = (*self.panel.notes, left_out(totals))
        return Collection(replace(self.panel, table=kept.reset_index(drop=True), notes=notes))

    @property
    def drivers(self) -> list[str]:
        return list(self.panel.table.columns.drop([*self.keys, "time", "value"]))

    def name(self, key: Key) -> str:
        """A bare number or letter says little without its column's name."""
        parts = [
            f"{column} {text}" if len(text) < 3 or text.isdigit() else text
            for column, text in zip(self.keys, key, strict=False)
            if text != ALL
        ]
        whole = "Total" if key else self.panel.name
        return ", ".join([*parts, "total"] if ALL in key else parts) if parts else whole

    def values(self, key: Key) -> np.ndarray:
        """Of a series from its first value to its last; of a total on the whole calendar.

        A total is unknown where series that matter to it are under way and have no value.
        """
        if span := self.spans.get(key):
            return self._values[span.row : span.row + span.stop - span.start]
        return self._summed(key)

    @remembered(64)
    def _summed(self, total: Key) -> np.ndarray:
        sums, due, lacking = np.zeros((3, len(self.calendar)))
        for key in self.totals[total]:
            values, (_, _, start, stop) = self.values(key), self.spans[key]
            size, end = np.nanmean(np.abs(values)), stop if key in self.ended else None
            sums[start:stop] += np.nan_to_num(values)
            due[start:end] += size
            lacking[start:stop] += size * np.isnan(values)
            lacking[stop:end] += size
        sums[lacking > NEGLIGIBLE_SHARE * due] = np.nan
        sums[: min(self.spans[key].start for key in self.totals[total])] = np.nan
        return sums

    def series(self, key: Key) -> pd.Series:
        start, values = self.spans[key].start if key in self.spans else 0, self.values(key)
        return pd.Series(values, self._times(start, len(values)))

    def columns(self, key: Key, names: Sequence[str]) -> pd.DataFrame:
        """A series' drivers, with their future values."""
        row, rows, start, _ = self.spans[key]
        found = {name: self.panel.table[name].to_numpy()[row : row + rows] for name in names}
        return pd.DataFrame(found, self._times(start, rows))

    @remembered(16)
    def _times(self, start: int, count: int) -> pd.Index:
        return self.whole[start : start + count]

    @once
    def silence(self) -> int:
        return max(LEAST_SILENCE, usual_horizon(self.blank) // 4)

    def is_level(self, key: Key) -> bool:
        """Whether it is a price or a rate, which goes on when it is no longer reported."""
        if names_level(self.panel.name):
            return True
        values = self.values(key)[~np.isnan(self.values(key))]
        if not (values % 1).any():  # "Index cards" are counted
            return False
        is_steady = np.median(np.abs(np.diff(values, prepend=0))) < STEADY * np.median(
            np.abs(values)
        )
        return bool(is_steady) or any(map(names_level, key[-1:]))

    def fading(self, key: Key) -> int:
        """For how many periods it fell on its way out, or 0 if it did not fade."""
        values = self.values(key)
        falls = int(np.argmin(np.append(np.diff(values)[::-1] < 0, False)))
        return falls * (falls >= LEAST_SILENCE and 0 <= values[-1] < FADED * np.nanmedian(values))

    @once
    def ended(self) -> frozenset[Key]:
        """The amounts that have been silent for longer than ever: for long, or after fading out."""

        def longest_gap(key: Key) -> int:
            return np.diff(np.flatnonzero(~np.isnan(self.values(key)))).max(initial=1) - 1

        lags = {key: len(self.calendar) - span.stop for key, span in self.spans.items()}
        return frozenset(
            key
            for key, lag in lags.items()
            if (lag > self.silence or (lag and self.fading(key)))
            and lag > longest_gap(key)
            and not self.is_level(key)
        )

    @property
    def is_ragged(self) -> bool:
        """Whether the series have no last period in common, as in a set of unrelated ones."""
        is_dated = isinstance(self.calendar, pd.DatetimeIndex)
        if not is_dated:
            return len({span.stop for span in self.spans.values()}) > 1
        # Discontinued parts may outnumber the rest, but each of them stopped at a time of its own.
        *earlier, latest = np.bincount([span.stop for span in self.spans.values()])
        return len(self.ended) > len(self.spans) / 2 and latest <= max(earlier)

    def like_for_like(
        self, members: Sequence[Key], drivers: Sequence[str]
    ) -> tuple[pd.Series, pd.DataFrame]:
        """The total as if all of these had always reported, and the mean of their drivers.

        Otherwise each opening would look like growth, and each late report like a collapse.
        """
        sums, present = np.zeros((2, len(self.calendar)))
        moved, weights = np.zeros((2, len(self.whole), len(drivers)))
        whole, is_signed = 0.0, False
        for key in members:
            values, (_, rows, start, stop) = self.values(key), self.spans[key]
            seen = ~np.isnan(values)
            size = np.abs(values[seen][-max(round(self.blank.year), 1) :]).mean()
            sums[start:stop] += np.nan_to_num(values)
            present[start:stop] += size * seen
            whole, is_signed = whole + size, is_signed or bool((values < 0).any())
            if drivers:
                own = self.columns(key, drivers).to_numpy()
                moved[start : start + rows] += size * np.nan_to_num(own)
                weights[start : start + rows] += size * ~np.isnan(own)
        coverage = present / whole if whole else np.ones(len(sums))
        coverage[coverage < (1 - 1e-9 if is_signed else LEAST_COVERAGE)] = np.nan
        means = moved / np.where(weights > 0, weights, np.nan)
        return pd.Series(sums / coverage, self.calendar), pd.DataFrame(means, self.whole, drivers)


def _calendar(times: pd.Index) -> pd.Index:
    if isinstance(times, pd.DatetimeIndex):
        return on_calendar(pd.Series(0.0, times))[0].index
    return pd.RangeIndex(times[0], times[-1] + 1, int(np.gcd.reduce(np.diff(times))) or 1)
