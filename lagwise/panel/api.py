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
from lagwise.errors import ReadError, SpecError
from lagwise.forecasters.api import recommended_for
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, Source, read_panel
from lagwise.panel.batch import Batch, Settings, outcomes
from lagwise.panel.collection import Collection
from lagwise.panel.executors import executor_for
from lagwise.panel.result import PanelForecast, assemble

FEW = 16  # series, which are done sooner than processes start


class _Shared(dict[str, str]):
    """pandas copies `attrs` deeply at every step, which would crawl for thousands of series."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


def forecast_many(
    table: pd.DataFrame | str | os.PathLike[str],
    horizon: int,
    *,
    by: str | Sequence[str] | None = None,
    time: str | None = None,
    value: str | None = None,
    regressors: str | Iterable[str] = (),
    totals: bool = False,
    executor: Executor | None = None,
    period: int | None = None,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    levels: Iterable[float] = LEVELS,
    pretrained: bool | str = False,
    origins: int = 0,
    borrow: bool = True,
    **reading: Any,
) -> pd.DataFrame:
    """The recommended forecast of every series. `.attrs` holds `notes`, `failed`, `attention`."""
    choices = ReadChoices.from_json(reading | {"time": time, "value": value})
    if not isinstance(table, str | os.PathLike):
        table = _flat(table)
    source = _as_source(table) if isinstance(table, pd.DataFrame) else table
    collection = Collection(read_panel(source, choices, by, MAX_PANEL_BYTES))
    settings = Settings(
        horizon,
        recommended_for(collection.blank, country, subdivision, events, pretrained),
        totals,
        (regressors,) if isinstance(regressors, str) else tuple(regressors or ()),
        None if period is None else regular([0.0], period)[1],
        tuple(levels) if isinstance(levels, Iterable) else (levels,),
        origins,
        borrow,
    )
    batch = Batch(collection, settings)
    with _executor(executor, len(batch.nodes)) as pool:
        made = PanelForecast(assemble(batch, dict(outcomes(batch.nodes, batch.work, pool))))
    result = made.table()
    if isinstance(table, pd.DataFrame):
        for key in set(collection.keys) & set(table.columns) & set(result.columns):
            given = {str(each).strip(): each for each in table[key].unique()}
            result[key] = result[key].map({x: given.get(x, x) for x in result[key].unique()})
    failed = _Shared({collection.name(key): cause for key, cause in made.failures.items()})
    attention = {
        collection.name(key): " ".join(concerns.values())
        for key in batch.nodes
        if (concerns := made.concerns(key))
    }
    result.attrs = {"notes": batch.notes, "failed": failed, "attention": _Shared(attention)}
    if failed:
        first = ": ".join(next(iter(failed.items())))
        message = f"{len(failed):,} series failed and have no rows; see .attrs['failed']. {first}"
        warnings.warn(message, stacklevel=2)
    return result


def _executor(given: Any, tasks: int) -> AbstractContextManager[Executor]:
    if given is None:
        return ThreadPoolExecutor(1) if tasks <= FEW else executor_for()
    if hasattr(given, "get_executor"):  # a Dask client
        return nullcontext(given.get_executor(pure=False))
    if not hasattr(given, "submit"):
        raise SpecError(f"The executor is {given!r}. Pass a concurrent.futures.Executor.")
    return nullcontext(given)


def _flat(table: Any) -> pd.DataFrame:
    """With its index among its columns, if that holds keys or times."""
    if not isinstance(table, pd.DataFrame):
        raise ReadError(f"The table is a {type(table).__name__}. Pass a DataFrame or a path.")
    if table.empty:
        raise ReadError("The table has no rows. Check how it was filtered.")
    is_telling = any(table.index.names) or not pd.api.types.is_numeric_dtype(table.index)
    is_repeated = set(table.index.names) <= set(table.columns)
    return table.reset_index(drop=is_repeated or not is_telling).rename(columns=str)


def _as_source(table: pd.DataFrame) -> Source:
    """As Parquet, so that a DataFrame is read by the same rules as a file."""
    if table.columns.has_duplicates:
        raise ReadError("Two columns of the table have the same name. Rename one.")
    plain = table.infer_objects()
    plain.attrs = {}
    for name, column in plain.items():
        if isinstance(column.dtype, pd.PeriodDtype):
            plain[name] = column.dt.to_timestamp()
        elif column.dtype in (object, "category"):
            plain[name] = column.astype("str")
    return Source("The table", plain.to_parquet(index=False))
