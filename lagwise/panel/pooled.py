"""A table as the pooled models take it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lagwise.core import amounts
from lagwise.core.times import extended
from lagwise.panel.cells import VALUE, cells
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.pooling.matrix import CHUNK_CELLS, Matrix
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.drivers.events import covered, shock_terms
from lagwise.regressors.drivers.trust import cannot_be_meant, is_blank_when_unsold, is_flag


def matrix_of(
    demand: Collection, names: Sequence[str], assumptions: Assumptions, horizon: int, period: int
) -> Matrix:
    """A row for each of its series. The user's events are drivers of them all."""
    keys = list(demand.spans)
    calendar = extended(demand.calendar, after=horizon)
    values = _column(demand, keys, demand.calendar, VALUE)
    for shock in assumptions.shocks:
        if shock.kind == "ignore":
            values[:, covered(shock, demand.calendar)] = np.nan
    is_quantity = np.array([amounts.is_quantity(row) for row in values])
    values[is_quantity[:, None] & (values < 0)] = np.nan  # each series forecasts its own returns
    drivers = {name: _column(demand, keys, calendar, name) for name in names}
    for table in drivers.values():
        for row, own in zip(table, values, strict=True):
            _fill(row, own)
    for name, flags in shock_terms(assumptions.shocks, calendar, demand.frequency).items():
        drivers[name] = np.broadcast_to(flags.to_numpy(np.float32), (len(keys), len(calendar)))
    codes = [np.unique(texts, return_inverse=True)[1] for texts in zip(*keys, strict=True)]
    return Matrix(
        values=values,
        drivers=drivers,
        codes=np.reshape(codes, (-1, len(keys))).T.astype(int),
        is_quantity=is_quantity,
        calendar=calendar,
        frequency=demand.frequency,
        period=period,
    )


def without_plan_gaps(
    drivers: pd.DataFrame, matrix: Matrix, row: int, planned: pd.Index
) -> pd.DataFrame:
    """A series' drivers, with the holes in their plans filled as the matrix has them.

    A driver with no plan at all is left to be forecast.
    """
    start = int(matrix.calendar.searchsorted(drivers.index[0]))
    stop = matrix.periods + len(planned)
    table = drivers.to_numpy()
    values = np.full((stop - start, table.shape[1]), np.nan)
    values[: len(table)] = table[: len(values)]
    for name, column in zip(drivers, values.T, strict=True):
        if not np.isnan(column[matrix.periods - start :]).all():
            np.copyto(column, matrix.drivers[name][row, start:stop], where=np.isnan(column))
    return pd.DataFrame(values, matrix.calendar[start:stop], drivers.columns)


def _column(demand: Collection, keys: list[Key], times: pd.Index, name: str) -> np.ndarray:
    found = np.empty((len(keys), len(times)), np.float32)
    size = max(CHUNK_CELLS // len(times), 1)
    for start in range(0, len(keys), size):
        found[start : start + size] = cells(demand, keys[start : start + size], times, name)
    return found


def _fill(driver: np.ndarray, values: np.ndarray) -> None:
    """In place. A blank amount stays as it last was, and a blank flag is as it usually is."""
    past = driver[: len(values)]
    if is_blank_when_unsold(past[~np.isnan(past + values)], values[~np.isnan(past + values)] > 0):
        past[values <= 0] = np.nan
    driver[cannot_be_meant(driver, past[(values > 0) & ~np.isnan(past)])] = np.nan
    known = np.flatnonzero(~np.isnan(driver))
    if not 0 < len(known) < len(driver):
        return
    if is_flag(driver[known]) and driver[known].min() == 0:
        driver[np.isnan(driver)] = np.quantile(driver[known], 0.5, method="lower")
    else:
        driver[:] = driver[known[(known.searchsorted(range(len(driver)), "right") - 1).clip(0)]]
