"""The latest values of every series and total, against the table's forecast from before them."""

from concurrent.futures import Executor

import numpy as np
import pandas as pd

from lagwise.core.point import Point
from lagwise.evaluation.surprises import against, points_in
from lagwise.panel.api import forecast_of
from lagwise.panel.backtest import batch_at
from lagwise.panel.batch import Batch
from lagwise.panel.cells import cells, keyed
from lagwise.panel.hierarchy import ALL


def checked_table(
    batch: Batch, last: int | str | None, point: Point, executor: Executor
) -> pd.DataFrame:
    """A total is that of the series that could be forecast, and has no value where one has none."""
    demand = batch.unconstrained
    frequency = batch.collection.frequency
    count = points_in(last, frequency, len(demand.calendar))
    then = batch_at(batch, len(demand.calendar) - count, not batch.is_aligned, horizon=count)
    made = forecast_of(then, executor)
    tables = {}
    for key in batch.nodes:
        if len(rows := made.rows(key)):
            expected = made.distribution(key)
            values = cells(demand, made.members.under(key), expected.index)
            has_ended = (made.means[rows] == 0) & (ALL in key)
            actual = np.where(has_ended, np.nan_to_num(values), values).sum(axis=0)
            levels = batch.settings.levels
            tables[key] = against(expected, actual, frequency, point, levels, len(batch.nodes))
        elif ALL not in key:
            cause = made.results[key].failure if key in made.results else "It has no earlier value."
            values = demand.series(key).iloc[-count:]
            known = {"time": values.index, "actual": values.to_numpy(), "unusual": False}
            tables[key] = pd.DataFrame(known | {"reason": f"Not checked. {cause}"})
    columns = max((each.columns for each in tables.values()), key=len)
    found = pd.concat(tables.values(), ignore_index=True)[columns]
    return keyed(list(tables), demand.keys, found, [len(each) for each in tables.values()])
