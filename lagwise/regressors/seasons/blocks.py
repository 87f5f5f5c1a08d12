"""The structural model's columns for the week, the year and any other cycle."""

from collections.abc import Iterator, Sequence

import numpy as np

from lagwise.regressors.calendar.holidays import Holidays
from lagwise.regressors.components import (
    LIKELY,
    WEEK,
    YEAR,
    YEAR_DAYS,
    dummies,
    waves,
)
from lagwise.regressors.grid import weekdays
from lagwise.stats.level_regression import Block

SMOOTH_HARMONICS, FINE_HARMONICS = 4, 36
MOST_POSITIONS = 60  # of a season in which each has an effect of its own


def cycle_blocks(component: str, steps: np.ndarray, length: float) -> Iterator[Block]:
    """A smooth curve, and for a short season a sharp effect at each position."""
    highest = min(int(length // 2), FINE_HARMONICS)
    smooth = highest if highest <= 3 * SMOOTH_HARMONICS else 2
    yield Block(component, waves(steps / length, 1, smooth), log_odds=LIKELY)
    yield Block(component, waves(steps / length, smooth + 1, highest), log_odds=LIKELY)
    if length <= MOST_POSITIONS:
        positions = round(length)
        nearest = np.round(steps * positions / length).astype(int) % positions
        yield Block(component, dummies(nearest, positions), sparse=True, log_odds=LIKELY)


def week_block(days: np.ndarray, holidays: Holidays | None) -> Block:
    """A weekend day that is worked counts as the week's last working day."""
    weekday = weekdays(days)
    if holidays and len(holidays.worked):
        weekday = np.where(np.isin(days, holidays.worked), (min(holidays.weekend) - 1) % 7, weekday)
    return Block(WEEK, dummies(weekday, 7), 10.0, log_odds=LIKELY)


def year_blocks(days: np.ndarray, weekend: Sequence[int], fine: bool) -> Iterator[Block]:
    """For rows that are days. The year may run differently at weekends."""
    phase, weekday = days.astype(int) / YEAR_DAYS, weekdays(days)
    is_weekend = np.isin(weekday, weekend)[:, None] - len(weekend) / 7
    yield Block(YEAR, waves(phase, 1, SMOOTH_HARMONICS), 5.0, log_odds=LIKELY)
    yield Block(
        YEAR,
        waves(phase, SMOOTH_HARMONICS + 1, FINE_HARMONICS if fine else 12),
        5.0,
        log_odds=LIKELY,
    )
    yield Block(YEAR, is_weekend * waves(phase, 1, 16 if fine else 3), log_odds=LIKELY)
    if fine:
        by_weekday = (dummies(weekday, 7) - 1 / 7)[:, :, None] * waves(phase, 1, 2)[:, None]
        yield Block(YEAR, by_weekday.reshape(len(days), -1), 0.1, log_odds=LIKELY)
