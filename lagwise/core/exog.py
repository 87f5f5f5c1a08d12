"""Exogenous regressors lined up with a series, and checked for what makes effects arbitrary."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.series import future_index
from lagwise.core.wording import counted, listed, stamp
from lagwise.errors import LimitError, RedundantRegressorError, RegressorError

MAX_REGRESSORS = 100


def line_up(regressors: Any, index: pd.Index) -> pd.DataFrame:
    """One row for each point of the index, by date where both have dates, then the future rows."""
    if regressors is None:
        return pd.DataFrame(index=index[:0])
    try:
        table = pd.DataFrame(regressors).rename(columns=str)
    except ValueError as error:
        raise RegressorError(f"The regressors are no table ({error}). Pass a DataFrame.") from None
    if table.shape[1] > MAX_REGRESSORS:
        raise LimitError(
            f"There are {table.shape[1]} regressors and the limit is {MAX_REGRESSORS}. Use fewer."
        )
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise RegressorError(f"Two regressors are called {twice}. Rename one.")
    for name, kind in table.dtypes.items():
        if not pd.api.types.is_numeric_dtype(kind):
            try:
                table[name] = pd.to_numeric(table[name])
            except (TypeError, ValueError):
                raise RegressorError(f"{name} is not numeric. Convert or remove it.") from None
    table = table.astype(float)
    are_dated = isinstance(index, pd.DatetimeIndex) and isinstance(
        table.index, pd.DatetimeIndex | pd.PeriodIndex
    )
    if are_dated and not table.index[: len(index)].equals(index):
        return _by_date(table, index)
    if table.shape[1] and len(table) < len(index):
        raise RegressorError(
            f"The regressors have {counted(len(table), 'row')} and the series has {len(index):,}. "
            "Give one row for each point, then the future rows."
        )
    return table


def _by_date(table: pd.DataFrame, index: pd.DatetimeIndex) -> pd.DataFrame:
    dates = table.index.to_timestamp() if isinstance(table.index, pd.PeriodIndex) else table.index
    if (dates.tz is None) != (index.tz is None):
        raise RegressorError(
            "Only one of the series and the regressors has a time zone. Give it to both or neither."
        )
    calendar = index.append(future_index(index, len(table)))
    if isinstance(
        index.freq, pd.offsets.MonthBegin | pd.offsets.QuarterBegin | pd.offsets.YearBegin
    ):
        # The series is stamped on the first day of its periods, whichever day its owner used.
        dates, table = dates[dates >= index[0]], table[dates >= index[0]]
        dates = calendar[calendar.searchsorted(dates, side="right") - 1]
    if dates.has_duplicates:
        raise RegressorError(
            f"The regressors have several rows for {stamp(dates[dates.duplicated()][0])}. "
            "Give one for each point of the series."
        )
    return table.set_axis(dates).reindex(calendar)


def past_values(table: pd.DataFrame, series: pd.Series) -> np.ndarray:
    """The rows beside the series. They may be blank only where the series is."""
    if not table.shape[1]:
        return np.zeros((len(series), 0))
    values = table.to_numpy()[: len(series)]
    blank = ~np.isfinite(values)
    needed = blank & series.notna().to_numpy()[:, None]
    if needed.any():
        row, column = np.argwhere(needed)[0]
        raise RegressorError(
            f"{table.columns[column]} lacks {counted(needed[:, column].sum(), 'value')} (the first "
            f"on {stamp(series.index[row])}). Fill them in, shorten the date range or remove it."
        )
    return np.where(blank, values[~blank.any(axis=1)].mean(axis=0), values)


def future_values(table: pd.DataFrame, index: pd.Index, horizon: int) -> np.ndarray:
    """The `horizon` rows after the index. None is ever made up."""
    values = np.full((horizon, table.shape[1]), np.nan)
    given = table.to_numpy()[len(index) : len(index) + horizon]
    values[: len(given)] = given
    blank = ~np.isfinite(values)
    if blank.any():
        first = int(blank.any(axis=1).argmax())
        raise RegressorError(
            f"The forecast needs future values of {listed(table.columns[blank.any(axis=0)])} from "
            f"{stamp(future_index(index, horizon)[first])} on. Give them for all "
            f"{counted(horizon, 'step')}{f', or shorten the horizon to {first}' if first else ''}."
        )
    return values


def require_useful(table: pd.DataFrame, series: pd.Series) -> None:
    """Refuse a column that is constant, or that follows from the others."""
    if 0 < table.shape[1] < series.count():
        values = table.to_numpy()[series.notna()]
        require_independent(["the mean", *table], values, np.c_[np.ones(len(values)), values], True)


def require_independent(
    names: Sequence[str], levels: np.ndarray, modelled: np.ndarray, has_constant: bool
) -> None:
    """`levels` are the columns as given; `modelled` as the likelihood sees them, constant first."""
    sizes = np.linalg.norm(modelled, axis=0)
    for name, level, size in zip(names[has_constant:], levels.T, sizes[has_constant:], strict=True):
        if np.ptp(level) <= 1e-13 * np.abs(level).max():
            raise RedundantRegressorError(
                f"{name} is constant, so it can explain nothing. Remove it.", name
            )
        if size <= 1e-8 * np.ptp(level):
            raise RedundantRegressorError(
                f"{name} is constant after differencing, so it can explain nothing. "
                "Remove it, or difference less.",
                name,
            )
    triangle = np.asarray(np.linalg.qr(modelled / sizes, mode="r"))
    for column in np.flatnonzero(np.abs(np.diag(triangle)) < 1e-7).tolist():
        weights = np.linalg.solve(triangle[:column, :column], triangle[:column, column])
        others = [names[i] for i in np.flatnonzero(np.abs(weights) > 1e-5).tolist()]
        raise RedundantRegressorError(
            f"{names[column]} is a linear combination of {listed(others)}, "
            "so their effects cannot be told apart. Remove one of them.",
            names[column],
        )
