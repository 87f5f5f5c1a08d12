"""A table's forecasts at a glance: the figures of every series, which add up to any total's."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once, remembered
from lagwise.core.times import extended
from lagwise.core.wording import compact, counted
from lagwise.panel.batch import Batch
from lagwise.panel.cells import actuals, cells, latest
from lagwise.panel.hierarchy import Key
from lagwise.panel.result import PanelForecast, StatisticalForecast
from lagwise.panel.scoring import scores
from lagwise.panel.task import SeriesResult
from lagwise.planning.accuracy import Level, level_of
from lagwise.planning.plans import places_among
from lagwise.workspace.series.key_figures import KeyFigure, year_lag
from lagwise.workspace.table.numerals import amount, change, percent
from lagwise.workspace.table.study import TableStudy


class Figure(NamedTuple):
    """A column of the grid, of the report's list of series, and of the workbook's."""

    name: str
    header: str
    hint: str
    value: Callable[[pd.DataFrame], Any]  # from the sums of `Overview.level`, a row for each total
    show: Callable[[float], str]


FIGURES = (
    Figure(
        "total",
        "Total",
        hint="The sum of the means over the horizon",
        value=itemgetter("total"),
        show=amount,
    ),
    Figure(
        "change_on_last_year",
        "Year on year",
        hint="The change on the same periods a year before",
        value=lambda sums: sums["now"] / sums["before"].where(sums["before"] > 0) - 1,
        show=change,
    ),
    Figure(
        "wape",
        "WAPE",
        hint="The absolute error of its series' backtests, in percent of what they sold",
        value=itemgetter("wape"),
        show=percent,
    ),
    Figure(
        "bias",
        "Bias",
        hint="How far the backtests' forecasts ran too high (+) or too low (−)",
        value=itemgetter("bias"),
        show=change,
    ),
)


def year_before(batch: Batch, keys: Sequence[Key], behind: int = 0) -> np.ndarray:
    """The values a year before the horizon's steps, and before so many periods `behind` it."""
    calendar = batch.collection.calendar
    steps = behind + batch.settings.horizon
    if not (batch.is_aligned and (lag := year_lag(batch.collection.frequency))):
        return np.full((len(keys), steps), np.nan)
    times = extended(calendar, lag, steps)[len(calendar) - behind :]
    return actuals(batch.collection, keys, times[:steps])


def planned_or_last(batch: Batch, keys: Sequence[Key], column: str) -> np.ndarray:
    """Over the horizon. Where nothing is planned, the value before holds."""
    demand = batch.demand  # in which a new product has its model's values
    known = np.c_[latest(demand, keys, column), cells(demand, keys, batch.future, column)]
    return pd.DataFrame(known).ffill(axis=1).to_numpy()[:, 1:]


class Background:
    """What no override changes, with a row for each of the table's series."""

    def __init__(self, made: StatisticalForecast, price: str | None) -> None:
        batch = made.batch
        collection = made.batch.collection
        keys = collection.members.keys
        self.names = list(map(collection.name, keys))
        self.places = places_among(keys, made.members.keys)
        results = [made.results.get(key) or SeriesResult({}) for key in keys]
        self.sums = pd.DataFrame([each.score for each in results], dtype=float)
        recent = cells(collection, keys, collection.calendar[-batch.settings.horizon :])
        self.recent = np.nansum(np.abs(recent), 1)
        self.last_year = year_before(batch, keys)
        self.prices = np.full(self.last_year.shape, np.nan)
        if price in collection.drivers:
            self.prices = planned_or_last(batch, keys, price)


class Overview:
    def __init__(self, made: PanelForecast, background: Background) -> None:
        self.made = made
        self.background = background
        self.collection = made.batch.collection
        self.members = self.collection.members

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
        known = self.background
        means = self.spread(self.made.moves.means)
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
        figures = [self._by_key(level_of(key))[key] for key in keys]
        table = pd.DataFrame(figures, columns=self.level(level_of(self.members.keys[0])).columns)
        return table.assign(name=list(map(self.collection.name, keys)))

    @remembered(16)
    def _by_key(self, level: Level) -> dict[Key, np.ndarray]:
        return dict(zip(self.members.groups(level), self.level(level).to_numpy(), strict=True))

    def row(self, key: Key) -> pd.Series:
        return self.rows([key]).iloc[0]


def overview(study: TableStudy, made: PanelForecast | None = None) -> Overview:
    """Of the plan in force, as far as it is forecast."""
    made = made or study.result_so_far
    if not study.is_ready:
        return Overview(made, Background(made.statistical, study.roles.price))
    return study.derive(
        Overview, made, study.derive(Background, made.statistical, study.roles.price)
    )


def headline(study: TableStudy) -> list[KeyFigure]:
    found = overview(study, study.result)
    top = found.row(study.top)
    count = len(found.members.keys)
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
