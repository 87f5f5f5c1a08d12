"""`forecast_many`, as `docs/api.md` describes it."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.frequency import steps_in
from lagwise.core.point import Point, check_point
from lagwise.core.series import regular
from lagwise.errors import SpecError
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.forecasters.api import recommended_for
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, read_panel
from lagwise.io.tables.binary import flattened
from lagwise.panel.backtest import TableBacktest
from lagwise.panel.batch import Batch, Settings, outcomes
from lagwise.panel.collection import Collection
from lagwise.panel.effects import effects_table
from lagwise.panel.executors import executor_for
from lagwise.panel.hierarchy import Totals
from lagwise.panel.products import named_products
from lagwise.panel.result import PanelForecast, StatisticalForecast, assemble, with_scores

FEW = 16  # series, which are done sooner than processes start


class _UncopiedDict(dict[str, str]):
    """pandas copies `attrs` deeply at every step, which would crawl for thousands of series."""

    def __deepcopy__(self, memo: Any) -> "_UncopiedDict":
        return self


class _UncopiedList(list[dict[Any, Any]]):
    """The same. A DataFrame in `attrs` would break `pd.concat` and `to_parquet`."""

    def __deepcopy__(self, memo: Any) -> "_UncopiedList":
        return self


def forecast_many(
    table: pd.DataFrame | str | os.PathLike[str],
    horizon: int | str,
    *,
    by: str | Sequence[str] | None = None,
    time: str | None = None,
    value: str | None = None,
    regressors: str | Iterable[str] = (),
    totals: Totals = False,
    executor: Executor | None = None,
    period: int | None = None,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    levels: Iterable[float] = LEVELS,
    pretrained: bool | str = False,
    point: Point | None = None,
    origins: int = 0,
    borrow: bool = True,
    available: str | None = None,
    like: Mapping[Any, Any] | None = None,
    replaces: Mapping[Any, Any] | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """The recommended forecast of every series. `.attrs` says more of them."""
    choices = ReadChoices.from_json(reading | {"time": time, "value": value})
    collection = Collection(read_panel(table, choices, by, MAX_PANEL_BYTES))
    batch = batch_for(
        collection,
        horizon,
        regressors=regressors,
        totals=totals,
        period=period,
        levels=levels,
        borrow=borrow,
        available=available,
        like=like,
        replaces=replaces,
        country=country,
        subdivision=subdivision,
        events=events,
        pretrained=pretrained,
    )
    point = point_for(batch, point)
    cuts = choose_origins(collection.blank, batch.settings.horizon, origins) if origins else ()
    with executor_of(executor, len(batch.nodes)) as pool:
        statistical = forecast_of(batch, pool)
        backtest = TableBacktest(batch, cuts)
        list(backtest.run(pool))
    made = PanelForecast(with_scores(statistical, backtest.sums), point)
    result = with_own_keys(made.table().drop(columns="median"), collection.keys, table)
    failed = _UncopiedDict({collection.name(key): cause for key, cause in made.failures.items()})
    attention = {
        collection.name(key): " ".join(concerns.values())
        for key in batch.nodes
        if (concerns := made.concerns(key))
    }
    result.attrs = {"notes": batch.notes, "failed": failed, "attention": _UncopiedDict(attention)}
    effects = effects_table(made.statistical)
    result.attrs["effects"] = _UncopiedList(effects.to_dict("records"))
    if failed:
        first = ": ".join(next(iter(failed.items())))
        message = f"{len(failed):,} series failed and have no rows; see .attrs['failed']. {first}"
        warnings.warn(message, stacklevel=2)
    return result


def batch_for(
    collection: Collection,
    horizon: int | str,
    *,
    regressors: str | Iterable[str] | None = None,
    totals: Totals = False,
    period: int | None = None,
    levels: Iterable[float] = LEVELS,
    borrow: bool = True,
    available: str | None = None,
    like: Mapping[Any, Any] | None = None,
    replaces: Mapping[Any, Any] | None = None,
    **recommended: Any,
) -> Batch:
    """The batch that a caller's arguments stand for."""
    settings = Settings(
        horizon=steps_in(horizon, collection.frequency),
        recommended=recommended_for(collection.blank, **recommended),
        totals=totals,
        drivers=names_in(regressors),
        period=None if period is None else regular([0.0], period)[1],
        levels=tuple(levels) if isinstance(levels, Iterable) else (levels,),
        borrow=borrow,
        available=available,
        products=named_products(collection, like, replaces),
    )
    return Batch(collection, settings)


def is_table(data: Any, by: Any) -> bool:
    is_wide = isinstance(data, pd.DataFrame) and data.shape[1] > 1
    return bool(by) or is_wide or isinstance(data, str | os.PathLike)


def collection_for(table: Any, by: Any, arguments: dict[str, Any]) -> Collection:
    """Takes the choices of how to read it out of the `arguments`."""
    names = arguments.keys() & {each.name for each in fields(ReadChoices)}
    choices = ReadChoices.from_json({name: arguments.pop(name) for name in names})
    return Collection(read_panel(table, choices, by, MAX_PANEL_BYTES))


def names_in(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def point_for(batch: Batch, point: Point | None) -> Point:
    check_point(point)
    if batch.totals and point == "median":
        raise SpecError("Medians do not add up. Forecast the mean, or leave out the totals.")
    return point or ("mean" if batch.totals else "median")


def forecast_of(batch: Batch, executor: Executor) -> StatisticalForecast:
    return assemble(batch, dict(outcomes(batch.nodes, batch.work, executor)))


def with_own_keys(result: pd.DataFrame, keys: Iterable[str], table: Any) -> pd.DataFrame:
    """The keys get back the types that they have in the caller's DataFrame.

    A key with totals stays text, as no column can hold both numbers and "(all)".
    """
    if isinstance(table, pd.DataFrame):
        table = flattened(table)
        for key in set(keys) & set(table.columns) & set(result.columns):
            given = {str(each).strip(): each for each in table[key].unique()}
            if given.keys() >= set(result[key].unique()):
                result[key] = result[key].map(given)
    return result


def executor_of(given: Any, tasks: int) -> AbstractContextManager[Executor]:
    if given is None:
        return ThreadPoolExecutor(1) if tasks <= FEW else executor_for()
    if hasattr(given, "get_executor"):  # a Dask client
        return nullcontext(given.get_executor(pure=False))
    if not hasattr(given, "submit"):
        raise SpecError(f"The executor is {given!r}. Pass a concurrent.futures.Executor.")
    return nullcontext(given)
