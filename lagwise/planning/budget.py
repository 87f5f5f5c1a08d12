"""How the year stands against the budget."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import stamp
from lagwise.errors import DataError
from lagwise.panel.cells import cells
from lagwise.panel.hierarchy import Key
from lagwise.panel.result import PanelForecast

PATHS = 4_000


class Standing(NamedTuple):
    """For the budgeted periods of the calendar year in which the forecast starts."""

    year: int
    budget: float
    actual: float  # so far
    expected: float  # that and the forecast's means
    chance: float  # of reaching the budget


def standing(made: PanelForecast, key: Key, column: str) -> Standing:
    """Of a series or a total. A period without an actual value counts as on budget."""
    collection = made.batch.collection
    future = made.batch.future
    if not isinstance(future, pd.DatetimeIndex):
        raise DataError("The series have no dates, so the budget has no year. Give them dates.")
    keys = collection.members.under(key)
    year = future[0].year
    times = collection.whole[collection.whole.year == year]
    budget = cells(collection, keys, times, column)
    is_budgeted = ~np.isnan(budget).all(axis=0)
    if not (ahead := times[is_budgeted & (times >= future[0])]).size:
        raise DataError(f"{column} has no values for the rest of {year}. Add rows for them.")
    if ahead[-1] > future[-1]:
        last = stamp(ahead[-1], collection.frequency.name)
        raise DataError(f"The budget runs to {last}. Raise the horizon that far to compare them.")
    actual = cells(collection, keys, times)
    known = np.nansum(
        np.where(np.isnan(actual), budget, actual)[:, is_budgeted & (times < ahead[0])]
    )
    distribution = made.distribution(key)
    steps = future.get_indexer(ahead)
    totals = known + distribution.paths(PATHS)[:, steps].sum(axis=1)
    target = np.nansum(budget)
    return Standing(
        year=year,
        budget=float(target),
        actual=float(known),
        expected=float(known + distribution.mean[steps].sum()),
        chance=float(np.mean(totals >= target)),
    )
