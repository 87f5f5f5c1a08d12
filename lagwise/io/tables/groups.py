"""Rows in groups, each group being known by a number."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats, Ints


def group_codes(*codes: Ints) -> Ints:
    """A number from 0 for each distinct combination of codes, in order of appearance."""
    combined = codes[0] if len(codes) > 1 else pd.factorize(codes[0])[0]
    for more in codes[1:]:
        combined = pd.factorize(combined * (int(more.max(initial=0)) + 1) + more)[0]
    return combined


def count_groups(*codes: Ints) -> int:
    return int(group_codes(*codes).max(initial=-1)) + 1


def first_rows(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def rows_by_group(groups: Ints) -> dict[int, Ints]:
    return pd.Series(groups).groupby(groups, sort=False).indices


def extremes(values: Floats | Ints, groups: Ints) -> tuple[Floats, Floats]:
    """Each group's lowest and highest value, or NaN. pandas' groupby would copy the rows."""
    lows, highs = np.full((2, groups.max() + 1), np.nan)
    values = values.astype(float, copy=False)  # `at` is many times slower across types
    np.fmin.at(lows, groups, values)
    np.fmax.at(highs, groups, values)
    return lows, highs
