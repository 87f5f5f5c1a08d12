"""The file's other columns as regressors, and the future values that a forecast needs of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.series import future_index
from lagwise.core.times import extended, time_key
from lagwise.core.wording import listed
from lagwise.errors import RegressorError, SpecError
from lagwise.regressors.naming import driver_names
from lagwise.regressors.spec import Effects, FutureValue, check_scenario


def driver_terms(
    effects: Effects, index: pd.Index, columns: pd.DataFrame, horizon: int, scenario: int
) -> pd.DataFrame:
    """Each driver at its lag, for the index and `horizon` more points. NaN where unknown."""
    reach = max((driver.lag for driver in effects.drivers), default=0)
    raw = _raw(effects, extended(index, reach, horizon), columns, horizon, scenario)
    lagged = {
        name: raw[driver.column].shift(driver.lag) for name, driver in driver_names(effects).items()
    }
    return pd.DataFrame(lagged, raw.index).iloc[reach:]


def future_grid(
    effects: Effects, series: pd.Series, columns: pd.DataFrame, horizon: int, scenario: int = 0
) -> pd.DataFrame:
    """The unlagged values that the forecast needs, NaN where unknown.

    A lagged driver's first steps ahead come from the past, so the grid is that much shorter.
    """
    steps = max(horizon - min((driver.lag for driver in effects.drivers), default=horizon), 0)
    return _raw(effects, future_index(series.index, steps), columns, steps, scenario)


def with_future(effects: Effects, scenario: int, grid: pd.DataFrame) -> Effects:
    """With the grid's cells as a scenario's values. A blank cell takes back what was typed there.

    Every filled cell counts as typed: leave out those that should go on following their source.
    """
    check_scenario(scenario)
    cells = {
        (str(column), time_key(time)): value
        for column, values in grid.items()
        for time, value in values.items()
    }
    kept = [
        typed
        for typed in effects.future
        if typed.scenario != scenario or (typed.column, typed.time) not in cells
    ]
    added = [
        FutureValue(scenario, column, time, _number(value, column, time))
        for (column, time), value in cells.items()
        if not (pd.isna(value) or value == "")
    ]
    future = sorted(kept + added, key=lambda typed: (typed.scenario, typed.column, typed.time))
    return replace(effects, future=tuple(future))


def _number(value: str | float, column: str, time: str) -> float:
    try:
        return float(value)
    except ValueError:
        raise SpecError(f"{column} for {time} is {value!r}. Type a number.") from None


def _raw(
    effects: Effects, calendar: pd.Index, columns: pd.DataFrame, ahead: int, scenario: int
) -> pd.DataFrame:
    """The file's values, under what was typed for the calendar's last `ahead` points."""
    check_scenario(scenario)
    wanted = list(dict.fromkeys(driver.column for driver in effects.drivers))
    if not wanted:
        return pd.DataFrame(index=calendar)
    if absent := [column for column in wanted if column not in columns]:
        raise RegressorError(
            f"The file has no numeric column called {listed(absent, 'or')}. Remove that driver."
        )
    values = np.array(columns[wanted].reindex(calendar), dtype=float)
    first = len(calendar) - ahead
    rows = {time_key(time): row for row, time in enumerate(calendar[first:], first)}
    for typed in sorted(effects.future, key=lambda typed: typed.scenario):
        if typed.scenario <= scenario and typed.column in wanted and typed.time in rows:
            values[rows[typed.time], wanted.index(typed.column)] = typed.value
    return pd.DataFrame(values, calendar, wanted)
