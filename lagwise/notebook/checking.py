"""`check`, as `docs/api.md` describes it."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.evaluation.surprises import checked_series
from lagwise.forecasters.api import recommended_for
from lagwise.notebook.adapter import joined
from lagwise.notebook.model import checked
from lagwise.panel.api import (
    batch_for,
    collection_for,
    executor_of,
    is_table,
    point_for,
    with_own_keys,
)
from lagwise.panel.checking import checked_table


def check(data: Any, last: int | str | None = None, *more: Any, **arguments: Any) -> pd.DataFrame:
    """The last points against the forecast from before them.

    A series takes the arguments of `auto_forecast`, and a table or file those of `forecast_many`.
    """
    of = _of_table if is_table(data, arguments.get("by")) else _of_series
    return of(data, last, *more, **arguments)


def _of_series(
    series: Any,
    last: int | str | None,
    period: int | None = None,
    regressors: Any = None,
    *,
    levels: Iterable[float] = LEVELS,
    forecasters: Any = (),
    **recommended: Any,
) -> pd.DataFrame:
    data, _ = checked(series, period, regressors)
    forecaster = joined(recommended_for(data, **recommended), forecasters)
    return checked_series(forecaster, data, last, levels=levels)


def _of_table(
    table: Any,
    last: int | str | None,
    *,
    by: Any = None,
    point: Any = None,
    executor: Any = None,
    **others: Any,
) -> pd.DataFrame:
    collection = collection_for(table, by, others)
    batch = batch_for(collection, 1, **others)
    with executor_of(executor, len(batch.nodes)) as pool:
        found = checked_table(batch, last, point_for(batch, point), pool)
    return with_own_keys(found, collection.keys, table)
