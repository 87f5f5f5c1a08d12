"""The structural model's columns for holidays, feasts, trading days and days of the month."""

from collections.abc import Iterator

import numpy as np

from lagwise.core.times import ONE_DAY
from lagwise.regressors.calendar.dates import YEAR_END, day_of_month, days_to_month_end, is_between
from lagwise.regressors.calendar.holidays import Holidays, feast_dates
from lagwise.regressors.components import (
    CALENDAR,
    HOLIDAYS,
    TRADING_DAYS,
    UNLIKELY,
    YEAR_DAYS,
    dummies,
    waves,
)
from lagwise.regressors.grid import days_within, weekdays, years_of
from lagwise.stats.level_regression import Block

FEAST_WINDOWS = ((-28, -7), (-7, 0), (0, 1), (1, 8))  # days from the feast
DAILY_WINDOWS = ((-28, -7), (-9, -6), (-6, -3), (-3, -2), (-2, -1), (-1, 0), (0, 1), (1, 2), (2, 7))
WEEK_BEFORE = FEAST_WINDOWS.index((-7, 0))


def month_day_block(days: np.ndarray, fine: bool) -> Block:
    """Faint effects of the day of the month. `recurrence.py` finds the sharp ones."""
    each_day = dummies(day_of_month(days) - 1, 31)[:, : 31 if fine else 1]
    columns = np.column_stack([days_to_month_end(days) == 0, each_day])
    return Block(CALENDAR, columns, 0.1, sparse=True, log_odds=UNLIKELY)


def month_wave_block(days: np.ndarray) -> Block:
    """The same for weeks, which cannot show a single day."""
    phase = (day_of_month(days) - 1) / (YEAR_DAYS / 12)
    return Block(CALENDAR, waves(phase, 1, 2), 0.3, log_odds=UNLIKELY)


def trading_day_block(starts: np.ndarray, ends: np.ndarray) -> Block:
    """The weekdays that a month has five of, and the leap day."""
    counts = [np.busday_count(starts, ends, weekday) for weekday in np.eye(7, dtype=int).tolist()]
    length = (ends - starts).astype(int)
    leap = np.where(np.isin(length, (28, 29)), length - 28.25, 0.0)
    return Block(
        TRADING_DAYS, np.column_stack([*(counts - length / 7), leap]), 0.1, log_odds=UNLIKELY
    )


def holiday_day_blocks(days: np.ndarray, holidays: Holidays, fine: bool) -> Iterator[Block]:
    """A common effect of a day off, and how each holiday and the days beside it differ from it."""
    is_working = holidays.is_working_weekday(days)

    def is_off(later: int) -> np.ndarray:
        return np.isin(days + later * ONE_DAY, holidays.days_off)

    def is_free(later: int) -> np.ndarray:
        return is_off(later) | ~holidays.is_working_weekday(days + later * ONE_DAY)

    on = is_off(0)
    before = is_off(1) & ~on
    after = is_off(-1) & ~on
    bridge = (before | after) & is_working & is_free(1) & is_free(-1)
    yield Block(HOLIDAYS, (on & is_working)[:, None], 100.0)
    beside = [each & kind for each in (before, after) for kind in (is_working, ~is_working)]
    long_weekend = ~is_working & ~on & (is_off(2) | is_off(-2))
    special = [on & ~is_working, np.isin(days, holidays.in_lieu), bridge, long_weekend, *beside]
    yield Block(HOLIDAYS, np.column_stack(special), 2.0)
    yield Block(HOLIDAYS, on[:, None] * dummies(weekdays(days), 7), 0.5)
    # A holiday that falls on a weekend makes less of a difference.
    weight = np.where(is_working, 1.0, 0.4)[:, None]
    for offsets in ([0], [-1, 1]) if fine else ([0],):
        columns = [
            np.isin(days - at * ONE_DAY, dates)
            for dates in holidays.named.values()
            for at in offsets
        ]
        if columns:
            yield Block(HOLIDAYS, weight * np.column_stack(columns), 2.0, sparse=True)


def year_end_block(days: np.ndarray, holidays: Holidays | None) -> Block:
    """Each date at the turn of the year, and the week from Christmas Eve as a whole."""
    is_working = (holidays.is_working_weekday(days) if holidays else np.is_busday(days))[:, None]
    dates = np.column_stack([is_between(days, date, date) for date in YEAR_END])
    week = is_between(days, (12, 24), (1, 1))[:, None]
    columns = [dates * np.where(is_working, 1.0, 0.6), week & is_working, week & ~is_working]
    return Block(
        HOLIDAYS, np.hstack(columns), 3.0, sparse=True, log_odds=None if holidays else UNLIKELY
    )


def holiday_week_block(starts: np.ndarray, ends: np.ndarray, holidays: Holidays) -> Iterator[Block]:
    """The week of each holiday and the week before it."""
    counts = np.busday_count(starts, ends) - np.busday_count(
        starts, ends, holidays=holidays.days_off
    )
    yield Block(HOLIDAYS, counts[:, None], 0.3)
    columns = [
        days_within(dates - early * ONE_DAY, starts, ends) > 0
        for dates in holidays.named.values()
        for early in (0, 7)
    ]
    if columns:
        yield Block(HOLIDAYS, np.column_stack(columns), 0.3, sparse=True)


def feast_columns(feast: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each row's share of the weeks before a feast that moves, the day, and the week after."""
    dates = feast_dates(feast, *years_of(starts))
    is_daily = ends[0] - starts[0] == ONE_DAY
    windows = DAILY_WINDOWS if is_daily else FEAST_WINDOWS
    spans = (np.sort(dates[:, None] + np.arange(*each) * ONE_DAY, axis=None) for each in windows)
    counts = np.column_stack([days_within(span, starts, ends) for span in spans])
    return np.minimum(counts, 1.0) if is_daily else counts / np.diff(windows).T


def less_usual(columns: np.ndarray, past: int, period: int) -> np.ndarray:
    """Less their past mean at each position, as only a feast's moves tell it from the season."""
    positions = np.eye(period)[np.arange(len(columns)) % period]
    counts = np.maximum(positions[:past].sum(axis=0), 1)[:, None]
    return columns - positions @ (positions[:past].T @ columns[:past] / counts)
