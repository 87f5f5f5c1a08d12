"""Ways to name a day, so that days with the same name can be compared. -1 means no name."""

import numpy as np

from lagwise.core.times import ONE_DAY, ONE_MONTH
from lagwise.regressors.grid import weekdays

MonthAndDay = tuple[int, int]
YEAR_END = (*((12, day) for day in range(22, 32)), *((1, day) for day in range(1, 4)))
_DAYS_BEFORE = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])  # each month


def month_of(days: np.ndarray) -> np.ndarray:
    return days.astype("datetime64[M]").astype(int) % 12 + 1


def day_of_month(days: np.ndarray) -> np.ndarray:
    return (days - days.astype("datetime64[M]").astype(days.dtype)).astype(int) + 1


def date_of_year(days: np.ndarray) -> np.ndarray:
    """From 1 to 366, as in a leap year."""
    return _DAYS_BEFORE[month_of(days) - 1] + day_of_month(days)


def is_between(days: np.ndarray, first: MonthAndDay, last: MonthAndDay) -> np.ndarray:
    """Both included; the stretch may cross the new year."""
    start, stop = (_DAYS_BEFORE[month - 1] + day for month, day in (first, last))
    return (date_of_year(days) - start) % 366 <= (stop - start) % 366


def days_to_month_end(days: np.ndarray) -> np.ndarray:
    following = (days.astype("datetime64[M]") + ONE_MONTH).astype(days.dtype)
    return (following - days).astype(int) - 1


def weekday_of_month(days: np.ndarray) -> np.ndarray:
    """The likes of "the second Tuesday"."""
    return 7 * ((day_of_month(days) - 1) // 7) + weekdays(days)


def weekday_of_year(days: np.ndarray) -> np.ndarray:
    """The likes of "the fourth Friday of November"."""
    return 35 * month_of(days) + weekday_of_month(days)


def last_weekday_of_month(days: np.ndarray) -> np.ndarray:
    return np.where(days_to_month_end(days) < 7, weekdays(days), -1)


def day_of_fortnight(days: np.ndarray) -> np.ndarray:
    return days.astype(int) % 14


def iso_year_and_week(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    thursdays = days + (3 - weekdays(days)) * ONE_DAY
    years = thursdays.astype("datetime64[Y]")
    return years.astype(int), (thursdays - years.astype(days.dtype)).astype(int) // 7 + 1
