"""Which series and totals are forecast, and the task for each."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import Forecaster
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.memo import once
from lagwise.core.series import check_horizon
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, listed, stamp
from lagwise.errors import LagwiseError, LimitError, RegressorError, SpecError, TooShortError
from lagwise.forecasters.innovations import FEWEST
from lagwise.forecasters.recommended import Recommended
from lagwise.panel.collection import Collection
from lagwise.panel.demand import usable, with_pasts, with_places_for, without_stock_outs
from lagwise.panel.executors import K, completed
from lagwise.panel.hierarchy import CROSSED, Key, Totals, crossed_totals, totals_of
from lagwise.panel.pooled import matrix_of, without_plan_gaps
from lagwise.panel.products import NewProduct, series_of, with_evident
from lagwise.panel.task import ENDED, SeriesResult, Task, Work, as_series, failed, results_of
from lagwise.pooling.learning import BoostedTrees
from lagwise.pooling.pool import Pool
from lagwise.pooling.pretrained import set_apart

LONG_ALONE = 5_000  # periods from which a single series with drivers has enough for the trees
MOST_VALUES = 20_000_000  # series times steps ahead
FEWEST_CHUNKS, LARGEST_CHUNK = 64, 32


@dataclass(frozen=True)
class Settings:
    horizon: int
    recommended: Recommended
    totals: Totals = False
    drivers: tuple[str, ...] = ()
    period: int | None = None
    levels: tuple[float, ...] = LEVELS
    borrow: bool = True
    available: str | None = None  # the column that is 0 where nothing could be sold
    products: tuple[NewProduct, ...] = ()
    with_notes: bool = False  # on how each forecast was made, which take time to write
    is_backtest: bool = False  # which needs only the series' point forecasts


class Batch:
    """What would fail for every series is refused here, once."""

    def __init__(self, collection: Collection, settings: Settings, most: int = MOST_VALUES) -> None:
        if settings.totals not in (True, False, None, CROSSED):
            raise SpecError(f'totals is {settings.totals!r}. Use True, False or "{CROSSED}".')
        self.reported = collection = collection.without_subtotals if settings.totals else collection
        self.settings, self.is_aligned = settings, bool(settings.totals) or not collection.is_ragged
        products: Sequence[NewProduct] = settings.products
        if settings.borrow and self.is_aligned:
            products = with_evident(products, collection)
        self.products = series_of(products, collection)
        self.collection = collection = with_places_for((x.key for x in self.products), collection)
        group = crossed_totals if settings.totals == CROSSED else totals_of
        self.totals = group(list(collection.spans)) if settings.totals else {}
        self.nodes = [*self.totals, *collection.spans]
        if check_horizon(settings.horizon) * len(self.nodes) > most:
            raise LimitError(
                f"{len(self.nodes):,} series for {settings.horizon:,} steps pass the limit of "
                f"{most:,} forecasts. Shorten the horizon, or split the table."
            )
        if absent := [name for name in settings.drivers if name not in collection.drivers]:
            others = listed(collection.drivers, "or")
            raise RegressorError(
                f"The table has no driver called {listed(absent, 'or')}. "
                + (f"Use {others}." if others else "It has no further column of numbers.")
            )
        if settings.available:
            collection = without_stock_outs(collection, settings.available)
        self.unconstrained = collection  # what forecasts are scored against
        self.demand = with_pasts(collection, self.products)  # what the forecasts learn from
        self.future = collection.blank.future_index(settings.horizon)
        Tabulated.zero(self.future).columns(settings.levels)  # refuses a level that is none

    @once
    def notes(self) -> tuple[str, ...]:
        found = list(self.collection.panel.notes)
        if not self.is_aligned:
            found.append("The series end at different times, so each is forecast from its own end.")
        if self.settings.totals:
            found.append("Series and totals are reconciled to add up, and the forecasts are means.")
        return tuple(found)

    def counted_in(self, total: Key) -> list[Key]:
        """The series whose history the total's own forecast learns from."""
        collection = self.demand
        return [
            key
            for key in self.totals[total]
            if key not in collection.ended and np.isfinite(collection.values(key)).sum() >= FEWEST
        ]

    def work(self, key: Key) -> Work:
        collection, settings, names = self.demand, self.settings, self.settings.drivers
        if key in self.totals:
            if not (members := self.counted_in(key)):
                return self._ended("None of its series is under way.")
            values, drivers = collection.like_for_like(members, names)
            if not values.count():
                raise TooShortError("Its series share too few periods.")
        else:
            values = collection.series(key)
            if self.is_aligned and key in collection.ended:
                last = stamp(values.index[-1], collection.frequency.name)
                return self._ended(f"Its values stop at {last}, so its forecast is zero.")
            if self.pool:
                return self._pooled(self.pool, key)
            drivers = collection.columns(key, names)
        return self._task(settings.recommended, *usable(values, drivers))

    @once
    def pool(self) -> Pool | None:
        """What learns from the whole table. Series that end far apart have nothing to share."""
        settings, demand = self.settings, self.demand
        is_long = bool(settings.drivers) and len(demand.calendar) >= LONG_ALONE
        if not (settings.borrow and self.is_aligned and (len(demand.spans) > 1 or is_long)):
            return None
        recommended, period = settings.recommended, settings.period or demand.frequency.period
        matrix = matrix_of(
            demand, settings.drivers, recommended.assumptions, settings.horizon, period
        )
        alone, pretrained = set_apart(recommended)
        keys = list(demand.spans)
        return Pool(
            matrix, alone, [BoostedTrees(), *pretrained], lambda row: self._series(keys[row])
        )

    @once
    def is_reconciled(self) -> bool:
        """Totals are only summed where the trees have learnt from the whole table: the series then
        carry what a total's history shows, and moving them towards its forecast adds error.
        """
        return bool(self.totals) and not (self.pool and self.pool.matrix.suits_trees)

    @property
    def fits_totals(self) -> bool:
        """For their own intervals, or to reconcile the series with them."""
        return self.is_reconciled if self.settings.is_backtest else bool(self.totals)

    @once
    def _rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self.demand.spans)}

    @property
    def _planned(self) -> pd.Index:
        """The steps ahead for which the table has rows."""
        return self.future[: len(self.demand.whole) - len(self.demand.calendar)]

    def _usable(self, key: Key) -> tuple[pd.Series, pd.DataFrame | None]:
        values, names = self.demand.series(key), self.settings.drivers
        if not names and not np.isnan(values.to_numpy()[[0, -1]]).any():
            return values, None
        return usable(values, self.demand.columns(key, names))

    def _series(self, key: Key) -> TimeSeries:
        return as_series(*self._usable(key), self.demand.frequency, self.settings.period)

    def _pooled(self, pool: Pool, key: Key) -> Task:
        values, drivers = self._usable(key)
        forecaster = pool.forecaster(self._rows[key])
        if drivers is not None:
            drivers = without_plan_gaps(drivers, pool.matrix, self._rows[key], self._planned)
        return self._task(forecaster, values, drivers)

    def lag(self, values: pd.Series) -> int:
        calendar = self.collection.calendar
        lag = len(calendar) - calendar.searchsorted(values.index[-1], "right")
        if self.is_aligned and lag + self.settings.horizon > MAX_HORIZON:
            raise LimitError(f"It ends {counted(lag, 'step')} too early. Bring it up to date.")
        return int(lag) if self.is_aligned else 0

    def _task(
        self, forecaster: Forecaster, values: pd.Series, drivers: pd.DataFrame | None
    ) -> Task:
        settings = self.settings
        return Task(
            forecaster=forecaster,
            values=values,
            drivers=drivers,
            frequency=self.collection.frequency,
            period=settings.period,
            lag=self.lag(values),
            horizon=settings.horizon,
            levels=settings.levels,
            is_joint=self.fits_totals,
            with_notes=settings.with_notes,
            is_backtest=settings.is_backtest,
        )

    def _ended(self, sentence: str) -> Work:
        return partial(SeriesResult, {ENDED: sentence}, "None", Tabulated.zero(self.future))


class Run:
    """A batch's base forecasts, as far as they are made. It can be stopped and taken up again."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.done: dict[Key, SeriesResult] = {}

    @property
    def pending(self) -> list[Key]:
        keys = self.batch.nodes if self.batch.fits_totals else self.batch.collection.spans
        return [key for key in keys if key not in self.done]

    def run(self, executor: Executor, window: int | None = None) -> Generator[Key, None, None]:
        with closing(outcomes(self.pending, self.batch.work, executor, window)) as found:
            for key, result in found:
                self.done[key] = result
                yield key


def outcomes(
    keys: Sequence[K], work: Callable[[K], Work], executor: Executor, window: int | None = None
) -> Generator[tuple[K, SeriesResult], None, None]:
    """As they finish. Whatever goes wrong with one series costs that series alone.

    Many series travel in chunks, so that the calendar and what they share is sent once for each.
    """

    def prepared(key: K) -> Work:
        try:
            return work(key)
        except LagwiseError as error:
            return partial(failed, error)

    size = min(len(keys) // FEWEST_CHUNKS + 1, LARGEST_CHUNK)
    chunks = (keys[start : start + size] for start in range(0, len(keys), size))
    tasks = ((chunk, partial(results_of, list(map(prepared, chunk)))) for chunk in chunks)
    for chunk, found in completed(tasks, executor, window):
        if isinstance(found, list):
            yield from zip(chunk, found, strict=True)
        elif len(chunk) > 1:  # its worker died, so each of them travels alone
            yield from outcomes(chunk, work, executor, window)
        else:
            yield chunk[0], failed(found)
