"""`cross_validate`, for one series or a table, as `docs/api.md` describes it."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import Forecaster
from lagwise.core.point import Point, check_point
from lagwise.core.times import extended, locate_end
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import SpecError, TooShortError
from lagwise.evaluation.backtest import backtest
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.evaluation.metrics import mase_scale
from lagwise.forecasters.api import alternatives, recommended_for
from lagwise.forecasters.naive import Naive, SeasonalNaive
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.notebook.adapter import Adapted, joined, methods
from lagwise.notebook.model import checked
from lagwise.notebook.scores import with_scales
from lagwise.panel.api import (
    batch_for,
    collection_for,
    executor_of,
    forecast_of,
    is_table,
    point_for,
    with_own_keys,
)
from lagwise.panel.backtest import batch_at
from lagwise.panel.batch import Batch
from lagwise.panel.cells import actuals
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.result import PanelForecast
from lagwise.regressors.seasons.period import with_season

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
    point: Point | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The recommended forecast and its rivals, from past origins, beside what happened.

    `options` are those of `auto_forecast`, or for a table those of `forecast_many`.
    """
    levels = tuple(levels) if isinstance(levels, Iterable) else (levels,)
    rivals = None if forecasters is None else methods(forecasters)
    if any(each.name == RECOMMENDED for each in rivals or ()):
        raise SpecError(f"The {RECOMMENDED} forecast is always there. Give yours another name.")
    if is_table(series, by):
        if blend:
            raise SpecError("A table's blend takes no further members. Leave out blend.")
        collection = collection_for(series, by, options)
        executor = options.pop("executor", None)
        batch = batch_for(
            collection, horizon, regressors=regressors, period=period, levels=levels, **options
        )
        blank = replace(collection.blank, chosen_period=period)
        cuts = _cuts(blank, horizon, origins or FEWEST_ORIGINS, span)
        from_own_ends = not (batch.is_aligned or isinstance(origins, Iterable))
        with executor_of(executor, len(batch.nodes)) as pool:
            past = [
                _forecast_at(batch, x, from_own_ends, point_for(batch, point), pool) for x in cuts
            ]
        points, scales = _scored_table(batch, pd.concat(past), rivals)
        points = with_own_keys(points, collection.keys, series)
        return with_scales(points, collection.keys, scales)
    check_point(point)
    data, _ = checked(series, period, regressors)
    seasonal = with_season(data)
    recommended = recommended_for(data, **options)
    cuts = _cuts(seasonal, horizon, origins, span)
    every = [
        joined(recommended, forecasters) if blend and rivals else recommended,
        *(alternatives(recommended) if rivals is None else rivals),
    ]
    points = _stacked(_points(each, data, cuts, horizon, levels, point) for each in every)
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
    point: Point | None = None,
) -> pd.DataFrame:
    tested = backtest(forecaster, series, cuts, horizon, levels).of_point(point or "median")
    if tested.failures and not tested.n_origins and isinstance(forecaster, Adapted):
        warnings.warn(f"{forecaster.name} made no forecast. {tested.failures[0]}", stacklevel=2)
    return tested.points.drop(columns="mean").assign(forecaster=forecaster.name)


def _stacked(tables: Iterable[pd.DataFrame], keys: Sequence[str] = ()) -> pd.DataFrame:
    every = list(tables)
    table = pd.concat([each for each in every if len(each)] or every, ignore_index=True)
    front = [*keys, "forecaster", "origin", "time", "actual"]
    return table[[*front, *table.columns.drop([*front, "step"]), "step"]]


def _scales(key: Key, series: TimeSeries, cuts: Iterable[int]) -> dict[tuple[Any, ...], float]:
    return {(*key, series.index[x - 1]): mase_scale(series.array[:x], series.period) for x in cuts}


def _forecast_at(
    batch: Batch, cut: int, from_own_ends: bool, point: Point, executor: Executor
) -> pd.DataFrame:
    made = PanelForecast(forecast_of(batch_at(batch, cut, from_own_ends), executor), point)
    horizon = batch.settings.horizon
    origins = pd.Index([extended(made.index_of(key), before=1)[0] for key in made.nodes])
    table = made.table().drop(columns=["median", "mean"])
    steps = table.index % horizon + 1
    return table.assign(forecaster=RECOMMENDED, origin=origins.repeat(horizon), step=steps)


def _scored_table(
    batch: Batch, past: pd.DataFrame, rivals: Sequence[Forecaster] | None
) -> tuple[pd.DataFrame, dict[tuple[Any, ...], float]]:
    """The past forecasts beside what happened, and the rivals' from the same origins."""
    keys = list(batch.collection.keys)
    settings = batch.settings
    own_tables = []
    rival_tables = []
    scales = dict[tuple[Any, ...], float]()
    for key, own in past.groupby(keys, sort=False):
        if not (members := batch.unconstrained.members.under(key)):
            continue
        series = _history(batch, key, members)
        own_tables.append(own.join(series.values.rename("actual"), "time").dropna(subset="actual"))
        cuts = series.index.get_indexer(own["origin"].unique()) + 1
        cuts = cuts[(cuts > 0) & (cuts < len(series))].tolist()
        scales |= _scales(key, series, cuts)
        for rival in (SeasonalNaive(), Naive()) if rivals is None else rivals:
            points = _points(rival, series, cuts, settings.horizon, settings.levels)
            rival_tables.append(points.assign(**dict(zip(keys, key, strict=True))))
    return _stacked([*own_tables, *rival_tables], keys), scales


def _history(batch: Batch, key: Key, members: list[Key]) -> TimeSeries:
    demand = batch.unconstrained
    blank = replace(demand.blank, chosen_period=batch.settings.period)
    if ALL in key:
        return blank.with_values(actuals(demand, members, demand.calendar).sum(axis=0))
    values = demand.series(key)
    drivers = demand.columns(key, batch.settings.drivers).iloc[: len(values)]
    return replace(blank, values=values, drivers=drivers)
