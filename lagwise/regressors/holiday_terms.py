"""Holidays as columns of a SARIMA regression, which cannot shrink them, and so gets few."""

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import ONE_DAY
from lagwise.regressors.grid import days_within, row_spans, years_of
from lagwise.regressors.holiday_dates import Place, feast_dates, holidays_of, listed_feasts

PREFIX = "holiday: "
OTHERS = "other holidays"
MOST_DAYS = 16  # holidays with a column of their own
MOST_WEEKS = 10  # fewer, as each takes two columns
SIGHTINGS = 3  # years; an effect that is seen in fewer would mostly be noise
_SUNDAY = 6


def holiday_days(
    index: pd.DatetimeIndex, past: int, place: Place, frequency: Frequency
) -> pd.DataFrame:
    """1 throughout each holiday on a working day. The first `past` points are to be fitted."""
    days = row_spans(index, frequency)[0]
    holidays = holidays_of(place, *years_of(days))
    is_working, days_off = holidays.is_working_weekday(days), holidays.days_off
    groups = _grouped(holidays.named, days[:past][is_working[:past]], MOST_DAYS)
    groups["days off in lieu"] = holidays.in_lieu
    groups["the day before a holiday"] = np.setdiff1d(days_off - ONE_DAY, days_off)
    groups["the day after a holiday"] = np.setdiff1d(days_off + ONE_DAY, days_off)
    columns = {name: np.isin(days, dates) & is_working for name, dates in groups.items()}
    columns["a holiday at a weekend"] = np.isin(days, days_off) & ~is_working
    if frequency.days <= 1 / 6:
        for start in range(3, 24, 3):
            hours = np.isin(days, days_off) & is_working & (index.hour // 3 == start // 3)
            columns[f"a holiday's hours from {start}:00 to {start + 3}:00"] = hours
    return _table(columns, index)


def holiday_weeks(
    index: pd.DatetimeIndex, past: int, place: Place, frequency: Frequency
) -> pd.DataFrame:
    """1 in the week of each holiday, and in a second column for the week beside it."""
    starts, ends = row_spans(index, frequency)
    named = holidays_of(place, *years_of(starts)).named
    groups = _grouped(named, np.arange(starts[0], ends[past - 1], ONE_DAY), MOST_WEEKS)
    # A Sunday may as well end its week as start it, and the holiday then lies one row later.
    side, offset = ("after", 7) if index[0].weekday() == _SUNDAY else ("before", -7)
    columns = {}
    for name, dates in groups.items():
        columns[f"the week of {name}"] = days_within(dates, starts, ends) > 0
        columns[f"the week {side} {name}"] = days_within(dates + offset * ONE_DAY, starts, ends) > 0
    return _table(columns, index)


def feast_periods(
    index: pd.DatetimeIndex, past: int, place: Place, frequency: Frequency
) -> pd.DataFrame:
    """1 in the month or quarter of each feast that moves. Easter has a column of its own."""
    starts, ends = row_spans(index, frequency)
    years = years_of(starts)
    feasts = [name for name in listed_feasts(place, *years_of(starts[:past])) if name != "Easter"]
    return _table(
        {name: days_within(feast_dates(name, *years), starts, ends) for name in feasts}, index
    )


def _grouped(named: dict[str, np.ndarray], seen: np.ndarray, most: int) -> dict[str, np.ndarray]:
    """The holidays that are seen often stand alone, and the rest share an effect."""
    years = {
        name: len(np.unique(dates[np.isin(dates, seen)].astype("datetime64[Y]")))
        for name, dates in named.items()
    }
    own = [
        name for name in sorted(named, key=lambda name: -years[name]) if years[name] >= SIGHTINGS
    ]
    pooled = [dates for name, dates in named.items() if name not in own[:most]]
    groups = {name: dates for name, dates in named.items() if name in own[:most]}
    return groups | {OTHERS: np.unique(np.concatenate([seen[:0], *pooled]))}


def _table(columns: dict[str, np.ndarray], index: pd.Index) -> pd.DataFrame:
    """Without empty columns, and without repeats such as Boxing Day's week after Christmas's."""
    distinct: dict[bytes, str] = {}
    for name, flags in columns.items():
        if flags.any():
            distinct.setdefault(flags.tobytes(), name)
    kept = {PREFIX + name: columns[name] for name in distinct.values()}
    return pd.DataFrame(kept, index, dtype=float)
