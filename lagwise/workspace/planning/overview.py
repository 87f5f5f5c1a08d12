"""A table's forecasts at a glance: the figures of every series, which add up to any total's."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.times import extended
from lagwise.core.wording import compact, counted
from lagwise.panel.cells import actuals, cells, latest
from lagwise.panel.hierarchy import ALL, Key, Members
from lagwise.panel.result import PanelForecast, StatisticalForecast
from lagwise.panel.scoring import BacktestSums
from lagwise.panel.task import CONCERNS, SeriesResult
from lagwise.workspace.planning.numerals import change, percent
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.results.key_figures import KeyFigure, year_lag

Level = tuple[bool, ...]  # which of the keys its totals keep


class Row(NamedTuple):
    key: Key
    name: str
    total: float  # of the means over the horizon
    revenue: float
    change: float  # on the same periods a year before
    stake: float  # the larger of the total and the latest sales, in money if there is a price
    flagged: int  # how many of its series need a look
    score: BacktestSums  # of its series together


class Background:
    """What no override changes, with a row for each of the table's series."""

    def __init__(self, made: StatisticalForecast, price: str | None) -> None:
        collection, future = made.batch.collection, made.batch.future
        self.members = Members(keys := list(collection.spans))
        self.names = [collection.name(key) for key in keys]
        places = {key: at for at, key in enumerate(keys)}
        self.places = np.array([places[key] for key in made.members.keys], int)
        results = [made.results.get(key) or SeriesResult({}) for key in keys]
        self.sums = pd.DataFrame([each.score for each in results], dtype=float)
        self.sums["flagged"] = [bool(each.concerns) for each in results]
        self.recent = np.nansum(
            np.abs(cells(collection, keys, collection.calendar[-len(future) :])), 1
        )
        self.last_year = np.full((len(keys), len(future)), np.nan)
        if made.batch.is_aligned and (lag := year_lag(collection.frequency)):
            before = extended(collection.calendar, lag, len(future))[len(collection.calendar) :]
            self.last_year = actuals(collection, keys, before[: len(future)])
        self.prices = np.full(self.last_year.shape, np.nan)
        if price in collection.drivers:
            demand = made.batch.demand  # in which a new product has its model's prices
            known = np.c_[latest(demand, keys, price), cells(demand, keys, future, price)]
            self.prices = pd.DataFrame(known).ffill(axis=1).to_numpy()[:, 1:]


class Overview:
    def __init__(self, made: PanelForecast, background: Background) -> None:
        self.made, self.background, self.members = made, background, background.members
        self.collection = made.batch.collection

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A matrix of the forecast, with a row of NaN for each series that has none."""
        found = np.full(self.background.last_year.shape, np.nan)
        found[self.background.places] = values
        return found

    @once
    def _sums(self) -> pd.DataFrame:
        """A gap in last year is left out of this year too, so that like meets like."""
        known, means = self.background, self.spread(self.made.moves.means)
        is_compared = ~np.isnan(known.last_year + means)
        price = np.nan_to_num(known.prices[:, 0], nan=1)
        return known.sums.assign(
            total=means.sum(axis=1),
            revenue=(means * known.prices).sum(axis=1),
            now=np.sum(means, axis=1, where=is_compared),
            before=np.sum(known.last_year, axis=1, where=is_compared),
            stake=np.fmax(np.abs(means).sum(axis=1), known.recent) * price,
        )

    @remembered(16)
    def level(self, level: Level) -> pd.DataFrame:
        """The figures of all its totals, in the order of `members.groups`."""
        sums = self._sums.groupby(self.members.owners(level)).sum(min_count=1)
        volume = sums["volume"].where(sums["volume"] > 0)
        growth = sums["now"] / sums["before"].where(sums["before"] > 0) - 1
        return sums.assign(change=growth, wape=sums["error"] / volume, bias=sums["excess"] / volume)

    def rows(self, keys: list[Key]) -> list[Row]:
        found: dict[Key, Row] = {}
        for level in {level_of(key) for key in keys}:
            places, table = self._places(level), self.level(level)
            wanted = [key for key in keys if level_of(key) == level]
            records = table.iloc[[places[key] for key in wanted]].to_dict("records")
            found |= {key: self._row(key, each) for key, each in zip(wanted, records, strict=True)}
        return [found[key] for key in keys]

    def _row(self, key: Key, figures: dict[str, float]) -> Row:
        return Row(
            key=key,
            name=self.collection.name(key),
            total=figures["total"],
            revenue=figures["revenue"],
            change=figures["change"],
            stake=figures["stake"],
            flagged=int(figures["flagged"]),
            score=BacktestSums(*(figures[name] for name in BacktestSums._fields)),
        )

    def row(self, key: Key) -> Row:
        return self.rows([key])[0]

    @remembered(16)
    def _places(self, level: Level) -> dict[Key, int]:
        return {key: at for at, key in enumerate(self.members.groups(level))}

    def has(self, key: Key) -> bool:
        is_offered = len(key) == len(self.collection.keys) and (
            self.made.batch.totals or ALL not in key
        )
        return bool(is_offered and len(self.members.rows(key)))

    def concerns(self, key: Key) -> dict[str, str]:
        """The gravest first."""
        found = self.made.concerns(key)
        return {label: found[label] for label in sorted(found, key=CONCERNS.index)}

    def needing_a_look(self) -> list[Key]:
        """The series with the most at stake first."""
        flagged = self._sums[self._sums["flagged"]].sort_values("stake", ascending=False)
        return [self.members.keys[at] for at in flagged.index]

    def headline(self) -> list[KeyFigure]:
        top, batch = self.row((ALL,) * len(self.collection.keys)), self.made.batch
        span, count = counted(len(batch.future), self.collection.frequency.unit), len(self._sums)
        found = [KeyFigure("Series", f"{count:,}", f"each forecast for {span}")]
        if batch.totals or count == 1:
            detail = "" if math.isnan(top.change) else f"{change(top.change)} on last year"
            found = [KeyFigure(f"Expected total, next {span}", compact(top.total), detail)]
        if not math.isnan(top.score.wape):
            baseline = percent(top.score.baseline_wape)
            detail = f"Bias {change(top.score.bias)}. Repeating the past: {baseline}"
            found.append(KeyFigure("Error in backtests", percent(top.score.wape), detail))
        if self.collection.keys:
            at_stake = self._sums["stake"][self._sums["flagged"]].sum() / (top.stake or 1)
            kind = "volume" if np.isnan(self.background.prices).all() else "revenue"
            detail = f"with {at_stake:.0%} of the {kind}" if top.flagged else "Nothing stands out"
            found.append(KeyFigure("Need a look", f"{top.flagged:,} of {count:,}", detail))
        return found


def level_of(key: Key) -> Level:
    return tuple(text != ALL for text in key)


def overview(study: TableStudy, made: PanelForecast | None = None) -> Overview:
    """Of the plan in force, as far as it is forecast."""
    made = made or study.result_so_far
    known = (made.statistical, study.roles.price)
    if not study.is_ready:
        return Overview(made, Background(*known))
    background = study.memo("backgrounds", 8).get(known, partial(Background, *known))
    return study.memo("overviews", 8).get((made, background), partial(Overview, made, background))
