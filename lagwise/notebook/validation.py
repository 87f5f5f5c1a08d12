"""`cross_validate`, for one series or a table, as `docs/api.md` describes it."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import Forecaster
from lagwise.core.times import locate_end
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import SpecError, TooShortError
from lagwise.evaluation.backtest import backtest
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.evaluation.metrics import mase_scale
from lagwise.forecasters.api import alternatives, recommended_for
from lagwise.forecasters.naive import Naive, SeasonalNaive
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, read_panel
from lagwise.notebook.adapter import Adapted, joined, methods
from lagwise.notebook.model import checked
from lagwise.notebook.scores import with_scales
from lagwise.panel.api import forecast_many, with_own_keys
from lagwise.panel.cells import actuals
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key, Members
from lagwise.regressors.seasons import with_season

TABLE_ORIGINS = 3
Origins = int | Iterable[Any] | None


def cross_validate(
    series: Any,
    horizon: int,
    *,
    forecasters: Any = None,
    blend: bool = False,
    by: str | Sequence[str] | None = None,
    origins: Origins = None,
    span: int | None = None,
    period: int | None = None,
    regressors: Any = None,
    levels: Iterable[float] = LEVELS,
    **options: Any,
) -> pd.DataFrame:
    """The recommended forecast and its rivals, from past origins, beside what happened.

    `options` are those of `auto_forecast`, or for a table those of `forecast_many`.
    """
    levels = tuple(levels) if isinstance(levels, Iterable) else (levels,)
    rivals = None if forecasters is None else methods(forecasters)
    if any(each.name == RECOMMENDED for each in rivals or ()):
        raise SpecError(f"The {RECOMMENDED} forecast is always there. Give yours another name.")
    is_wide = isinstance(series, pd.DataFrame) and series.shape[1] > 1
    if by or is_wide or isinstance(series, str | os.PathLike):
        if blend:
            raise SpecError("A table's blend takes no further members. Leave out blend.")
        names = (regressors,) if isinstance(regressors, str) else tuple(regressors or ())
        table = _Table(series, by, period, names, options)
        cuts = _cuts(table.blank, horizon, origins or TABLE_ORIGINS, span)
        return table.backtest(cuts, horizon, levels, rivals)
    data, _ = checked(series, period, regressors)
    seasonal, recommended = with_season(data), recommended_for(data, **options)
    cuts = _cuts(seasonal, horizon, origins, span)
    every = [
        joined(recommended, forecasters) if blend and rivals else recommended,
        *(alternatives(recommended) if rivals is None else rivals),
    ]
    points = _stacked(_points(each, data, cuts, horizon, levels) for each in every)
    return with_scales(points, (), _scales((), seasonal, cuts))


def _cuts(series: TimeSeries, horizon: int, origins: Origins, span: int | None) -> tuple[int, ...]:
    if isinstance(origins, Iterable):
        times = [origins] if isinstance(origins, str) else origins
        cuts = tuple(sorted({locate_end(series.index, time) + 1 for time in times}))
        if not cuts or cuts[-1] >= len(series):
            raise SpecError("An origin leaves nothing to forecast. Give times before the last one.")
    elif not (cuts := choose_origins(series, horizon, origins, span)):
        raise TooShortError(
            "The series is too short to forecast from inside it. Load a longer one."
        )
    return cuts


def _points(
    forecaster: Forecaster,
    series: TimeSeries,
    cuts: Sequence[int],
    horizon: int,
    levels: tuple[float, ...],
) -> pd.DataFrame:
    tested = backtest(forecaster, series, cuts, horizon, levels)
    if tested.failures and not tested.n_origins and isinstance(forecaster, Adapted):
        warnings.warn(f"{forecaster.name} made no forecast. {tested.failures[0]}", stacklevel=2)
    return tested.points.assign(forecaster=forecaster.name)


def _stacked(tables: Iterable[pd.DataFrame], keys: Sequence[str] = ()) -> pd.DataFrame:
    every = list(tables)
    table = pd.concat([each for each in every if len(each)] or every, ignore_index=True)
    front = [*keys, "forecaster", "origin", "time", "actual"]
    return table[[*front, *table.columns.drop([*front, "step"]), "step"]]


def _scales(key: Key, series: TimeSeries, cuts: Iterable[int]) -> dict[tuple[Any, ...], float]:
    return {(*key, series.index[x - 1]): mase_scale(series.array[:x], series.period) for x in cuts}


class _Table:
    """All its series are cut at the same times, so that none learns of another's future."""

    def __init__(
        self,
        table: Any,
        by: Any,
        period: int | None,
        drivers: tuple[str, ...],
        options: Mapping[str, Any],
    ) -> None:
        reading = {each.name for each in fields(ReadChoices)}
        choices = ReadChoices.from_json({x: each for x, each in options.items() if x in reading})
        self._options = {x: each for x, each in options.items() if x not in reading}
        collection = Collection(read_panel(table, choices, by, MAX_PANEL_BYTES))
        self.collection = collection.without_subtotals if options.get("totals") else collection
        self.blank = replace(collection.blank, chosen_period=period)
        self._given, self._drivers, self._keys = table, drivers, list(collection.keys)

    def backtest(
        self,
        cuts: Sequence[int],
        horizon: int,
        levels: tuple[float, ...],
        rivals: Sequence[Forecaster] | None,
    ) -> pd.DataFrame:
        tables = [self._recommended(cut, horizon, levels) for cut in cuts]
        nodes = dict.fromkeys(key for each in tables for key in self._keys_of(each))
        every = dict(self._series(nodes))
        actual = pd.concat(
            {key: each.values for key, each in every.items()}, names=[*self._keys, "time"]
        )
        tables = [
            x.join(actual.rename("actual"), [*self._keys, "time"]).dropna(subset="actual")
            for x in tables
        ]
        scales: dict[tuple[Any, ...], float] = {}
        for key, series in every.items():
            own = [
                int(x) + 1
                for x in series.index.get_indexer(self.blank.index[[x - 1 for x in cuts]])
            ]
            own = [cut for cut in own if 0 < cut < len(series)]
            scales |= _scales(key, series, own)
            labels = dict(zip(self._keys, key, strict=True))
            for rival in (SeasonalNaive(), Naive()) if rivals is None else rivals:
                tables.append(_points(rival, series, own, horizon, levels).assign(**labels))
        points = with_own_keys(_stacked(tables, self._keys), self._keys, self._given)
        return with_scales(points, self._keys, scales)

    def _keys_of(self, table: pd.DataFrame) -> Iterator[Key]:
        return table[self._keys].drop_duplicates().itertuples(index=False, name=None)

    def _recommended(self, cut: int, horizon: int, levels: tuple[float, ...]) -> pd.DataFrame:
        calendar, rows = self.blank.index, self.collection.panel.table
        rows = rows[rows["time"] <= calendar[min(cut + horizon, len(calendar)) - 1]]
        rows = rows.assign(value=rows["value"].where(rows["time"] < calendar[cut]))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # a series too young
            made = forecast_many(
                rows,
                horizon,
                by=self._keys,
                time="time",
                value="value",
                absent="gap",
                regressors=self._drivers,
                period=self.blank.chosen_period,
                levels=levels,
                **self._options,
            )
        made.attrs = {}
        steps = made.groupby(self._keys).cumcount() + 1
        return made.drop(columns="mean").assign(
            forecaster=RECOMMENDED, origin=calendar[cut - 1], step=steps
        )

    def _series(self, nodes: Iterable[Key]) -> Iterator[tuple[Key, TimeSeries]]:
        collection = self.collection
        members = Members(list(collection.spans))
        for key in nodes:
            if ALL in key:
                keys = [members.keys[row] for row in members.rows(key)]
                values = actuals(collection, keys, collection.calendar).sum(axis=0)
                yield key, self.blank.with_values(values)
            elif key in collection.spans:
                values = collection.series(key)
                drivers = collection.columns(key, self._drivers).iloc[: len(values)]
                yield key, replace(self.blank, values=values, drivers=drivers)
