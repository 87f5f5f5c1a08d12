"""Holidays as columns: days for daily and finer data, weeks for weekly data."""

import numpy as np
import pandas as pd

from lagwise.core.times import local_days
from lagwise.regressors.holiday_dates import holidays_of

PREFIX = "holiday: "
OTHERS = "other holidays"
MOST_DAYS = 16  # holidays with a column of their own
MOST_WEEKS = 10  # fewer, as each takes two columns
_MONDAY, _SUNDAY = 0, 6


def holiday_days(index: pd.DatetimeIndex, past: int, country: str) -> pd.DataFrame:
    """1 throughout each holiday. The first `past` points are the ones to be fitted."""
    days = local_days(index)
    named, in_lieu = holidays_of(country, index[0].year - 1, index[-1].year + 1)
    groups = _grouped(named, days[:past], MOST_DAYS)
    days_off = np.concatenate([in_lieu, *groups.values()])
    groups["days off in lieu"] = in_lieu
    groups["the day before a holiday"] = np.setdiff1d(days_off - 1, days_off)
    groups["the day after a holiday"] = np.setdiff1d(days_off + 1, days_off)
    return _table({name: np.isin(days, dates) for name, dates in groups.items()}, index)


def holiday_weeks(index: pd.DatetimeIndex, past: int, country: str) -> pd.DataFrame:
    """1 in the week of each holiday, and in a second column for the week beside it."""
    weekday = index[0].weekday()
    starts = local_days(index) - (0 if weekday in (_MONDAY, _SUNDAY) else 6)
    named = holidays_of(country, index[0].year - 1, index[-1].year + 1).named
    groups = _grouped(named, np.arange(starts[0], starts[past - 1] + 7), MOST_WEEKS)
    # A Sunday may as well end its week as start it, and the holiday then lies one row later.
    side, offset = ("after", -7) if weekday == _SUNDAY else ("before", 7)
    columns = {}
    for name, dates in groups.items():
        columns[f"the week of {name}"] = _in_week(starts, dates)
        columns[f"the week {side} {name}"] = _in_week(starts + offset, dates)
    return _table(columns, index)


def _grouped(named: dict[str, np.ndarray], seen: np.ndarray, most: int) -> dict[str, np.ndarray]:
    """A holiday seen in two years or more stands alone; one sighting would just be fitted away."""
    years = {
        name: len(np.unique(dates[np.isin(dates, seen)].astype("datetime64[Y]")))
        for name, dates in named.items()
    }
    own = [name for name in sorted(named, key=lambda name: -years[name]) if years[name] > 1][:most]
    pooled = [dates for name, dates in named.items() if name not in own]
    groups = {name: dates for name, dates in named.items() if name in own}
    return groups | {OTHERS: np.unique(np.concatenate([seen[:0], *pooled]))}


def _in_week(starts: np.ndarray, dates: np.ndarray) -> np.ndarray:
    return np.searchsorted(dates, starts + 7) > np.searchsorted(dates, starts)


def _table(columns: dict[str, np.ndarray], index: pd.Index) -> pd.DataFrame:
    """Without empty columns, and without repeats such as Boxing Day's week after Christmas's."""
    distinct: dict[bytes, str] = {}
    for name, flags in columns.items():
        if flags.any():
            distinct.setdefault(flags.tobytes(), name)
    kept = {PREFIX + name: columns[name] for name in distinct.values()}
    return pd.DataFrame(kept, index, dtype=float)
