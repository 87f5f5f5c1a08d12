"""`check`, as `docs/api.md` describes it."""

import os
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.evaluation.surprises import checked_series
from lagwise.forecasters.api import recommended_for
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, read_panel
from lagwise.notebook.adapter import joined
from lagwise.notebook.model import checked
from lagwise.panel.api import batch_for, executor_of, point_for, with_own_keys
from lagwise.panel.checking import checked_table
from lagwise.panel.collection import Collection


def check(data: Any, last: int | str | None = None, *more: Any, **arguments: Any) -> pd.DataFrame:
    """The last points against the forecast from before them.

    A series takes the arguments of `auto_forecast`, and a table or file those of `forecast_many`.
    """
    is_table = isinstance(data, pd.DataFrame | str | os.PathLike)
    return (_of_table if is_table else _of_series)(data, last, *more, **arguments)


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
    return checked_series(forecaster, data, last, levels=tuple(levels))


def _of_table(
    table: Any,
    last: int | str | None,
    *,
    by: Any = None,
    point: Any = None,
    executor: Any = None,
    **others: Any,
) -> pd.DataFrame:
    reading = {x.name: others.pop(x.name) for x in fields(ReadChoices) if x.name in others}
    collection = Collection(read_panel(table, ReadChoices.from_json(reading), by, MAX_PANEL_BYTES))
    batch = batch_for(collection, 1, **others)
    with executor_of(executor, len(batch.nodes)) as pool:
        found = checked_table(batch, last, point_for(batch, point), pool)
    return with_own_keys(found, collection.keys, table)
