"""`forecast_many`, as `docs/api.md` describes it."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.series import regular
from lagwise.errors import SpecError
from lagwise.forecasters.api import recommended_for
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, read_panel
from lagwise.io.tables.binary import flattened
from lagwise.panel.batch import Batch, Settings, outcomes
from lagwise.panel.collection import Collection
from lagwise.panel.effects import effects_table
from lagwise.panel.executors import executor_for
from lagwise.panel.hierarchy import Totals
from lagwise.panel.products import named_products
from lagwise.panel.result import PanelForecast, assemble

FEW = 16  # series, which are done sooner than processes start


class _Shared(dict[str, str]):
    """pandas copies `attrs` deeply at every step, which would crawl for thousands of series."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


class _SharedRecords(list[dict[Any, Any]]):
    """As `_Shared`. A DataFrame in `attrs` would break `pd.concat` and `to_parquet`."""

    def __deepcopy__(self, memo: Any) -> "_SharedRecords":
        return self


def forecast_many(
    table: pd.DataFrame | str | os.PathLike[str],
    horizon: int,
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
    settings = Settings(
        horizon,
        recommended_for(collection.blank, country, subdivision, events, pretrained),
        totals,
        (regressors,) if isinstance(regressors, str) else tuple(regressors or ()),
        None if period is None else regular([0.0], period)[1],
        tuple(levels) if isinstance(levels, Iterable) else (levels,),
        origins,
        borrow,
        available,
        named_products(collection, like, replaces),
    )
    batch = Batch(collection, settings)
    with _executor(executor, len(batch.nodes)) as pool:
        made = PanelForecast(assemble(batch, dict(outcomes(batch.nodes, batch.work, pool))))
    result = with_own_keys(made.table(), collection.keys, table)
    failed = _Shared({collection.name(key): cause for key, cause in made.failures.items()})
    attention = {
        collection.name(key): " ".join(concerns.values())
        for key in batch.nodes
        if (concerns := made.concerns(key))
    }
    result.attrs = {"notes": batch.notes, "failed": failed, "attention": _Shared(attention)}
    effects = effects_table(made.statistical)
    result.attrs["effects"] = _SharedRecords(effects.to_dict("records"))
    if failed:
        first = ": ".join(next(iter(failed.items())))
        message = f"{len(failed):,} series failed and have no rows; see .attrs['failed']. {first}"
        warnings.warn(message, stacklevel=2)
    return result


def with_own_keys(result: pd.DataFrame, keys: Iterable[str], table: Any) -> pd.DataFrame:
    """The keys get back the types that they have in the caller's DataFrame."""
    if isinstance(table, pd.DataFrame):
        table = flattened(table)
        for key in set(keys) & set(table.columns) & set(result.columns):
            given = {str(each).strip(): each for each in table[key].unique()}
            result[key] = result[key].map({x: given.get(x, x) for x in result[key].unique()})
    return result


def _executor(given: Any, tasks: int) -> AbstractContextManager[Executor]:
    if given is None:
        return ThreadPoolExecutor(1) if tasks <= FEW else executor_for()
    if hasattr(given, "get_executor"):  # a Dask client
        return nullcontext(given.get_executor(pure=False))
    if not hasattr(given, "submit"):
        raise SpecError(f"The executor is {given!r}. Pass a concurrent.futures.Executor.")
    return nullcontext(given)
