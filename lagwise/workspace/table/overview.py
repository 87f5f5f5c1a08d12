"""A table's forecasts at a glance: the figures of every series, which add up to any total's."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.times import extended
from lagwise.core.wording import compact, counted
from lagwise.panel.cells import actuals, cells, latest
from lagwise.panel.hierarchy import ALL, Key, Members
from lagwise.panel.result import PanelForecast, StatisticalForecast
from lagwise.panel.scoring import scores
from lagwise.panel.task import SeriesResult
from lagwise.workspace.series.key_figures import KeyFigure, year_lag
from lagwise.workspace.table.numerals import amount, change, percent
from lagwise.workspace.table.study import TableStudy

Level = tuple[bool, ...]  # which of the keys its totals keep


class Figure(NamedTuple):
    """A column of the grid, of the report's list of series, and of the workbook's."""

    name: str
    header: str
    hint: str
    value: Callable[[pd.DataFrame], Any]  # from the sums of `Overview.level`, a row for each total
    show: Callable[[float], str]


FIGURES = (
    Figure("total", "Total", "The sum of the means over the horizon", lambda x: x["total"], amount),
    Figure(
        "change_on_last_year",
        "Year on year",
        "The change on the same periods a year before",
        lambda sums: sums["now"] / sums["before"].where(sums["before"] > 0) - 1,
        change,
    ),
    Figure(
        "wape",
        "WAPE",
        "The absolute error of its series' backtests, in percent of what they sold",
        lambda sums: sums["wape"],
        percent,
    ),
    Figure(
        "bias",
        "Bias",
        "How far the backtests' forecasts ran too high (+) or too low (−)",
        lambda sums: sums["bias"],
        change,
    ),
)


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
        """A gap in last year is left out of this year too, so that like meets like.

        What is at stake is the larger of the forecast and the latest sales, at the price if any.
        """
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
        """The sums, scores and FIGURES of all its totals, in the order of `members.groups`."""
        sums = self._sums.groupby(self.members.owners(level)).sum(min_count=1)
        sums = sums.assign(**scores(sums, self.made.point))
        return sums.assign(**{each.name: each.value(sums) for each in FIGURES})

    def rows(self, keys: Sequence[Key]) -> pd.DataFrame:
        """The same for these series and totals, with each one's `name`."""
        tables = [self.level(level_of(self.members.keys[0]))[:0]]
        for level in {level_of(key) for key in keys}:
            wanted = [at for at, key in enumerate(keys) if level_of(key) == level]
            places = [self._places(level)[keys[at]] for at in wanted]
            tables.append(self.level(level).iloc[places].set_axis(wanted))
        return pd.concat(tables).sort_index().assign(name=list(map(self.collection.name, keys)))

    def row(self, key: Key) -> pd.Series:
        return self.rows([key]).iloc[0]

    @remembered(16)
    def _places(self, level: Level) -> dict[Key, int]:
        return {key: at for at, key in enumerate(self.members.groups(level))}

    def has(self, key: Key) -> bool:
        is_offered = len(key) == len(self.collection.keys) and (
            self.made.batch.totals or ALL not in key
        )
        return bool(is_offered and len(self.members.rows(key)))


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


def headline(study: TableStudy) -> list[KeyFigure]:
    found = overview(study, study.result)
    top, count = found.row(study.top), len(found.members.keys)
    span = counted(study.horizon, study.collection.frequency.unit)
    growth = top["change_on_last_year"]
    detail = "" if math.isnan(growth) else f"{change(growth)} year on year"
    label = "Expected total" if study.batch.totals or count == 1 else f"Sum of all {count:,} series"
    figures = [KeyFigure(f"{label}, next {span}", compact(top["total"]), detail)]
    if study.is_level and count > 1:
        figures = [KeyFigure("Series", f"{count:,}", f"each forecast for {span}")]
    if not math.isnan(top["wape"]):
        detail = f"Bias {change(top['bias'])}. Seasonal naive: {percent(top['baseline_wape'])}"
        figures.append(KeyFigure("WAPE in backtests", percent(top["wape"]), detail))
    return figures
