"""Which calendar effects suit a frequency, and their columns."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import ONE_DAY, ONE_MONTH, local_days
from lagwise.regressors.holiday_dates import feast_dates
from lagwise.regressors.holiday_terms import feast_periods, holiday_days, holiday_weeks
from lagwise.regressors.spec import Calendar

LABELS = {
    "country": "holidays",
    "easter": "Easter",
    "month_length": "month length",
    "trading_days": "trading days",
}
_MONTHS_IN = {"monthly": 1, "quarterly": 3}
_EASTER_DAYS = np.arange(-6, 2) * ONE_DAY  # from the Monday before Easter to the Monday after


def calendar_options(frequency: Frequency) -> tuple[str, ...]:
    """The fields of Calendar that apply at this frequency. The others are ignored."""
    if frequency.name in _MONTHS_IN:
        return (*_PER_PERIOD, "country")
    return ("country",) if 0 < frequency.days < 2 or frequency.name == "weekly" else ()


def column_name(field: str) -> str:
    return f"calendar: {LABELS[field]}"


def calendar_terms(
    calendar: Calendar, index: pd.Index, past: int, frequency: Frequency
) -> pd.DataFrame:
    """The first `past` points of the index are the ones to be fitted."""
    chosen = [field for field in calendar_options(frequency) if getattr(calendar, field)]
    if not chosen or not isinstance(index, pd.DatetimeIndex):
        return pd.DataFrame(index=index)
    if calendar.place and frequency.name not in _MONTHS_IN:
        build = holiday_weeks if frequency.name == "weekly" else holiday_days
        return build(index, past, calendar.place, frequency)
    first = local_days(index).astype("datetime64[M]")
    months = first[:, None] + np.arange(_MONTHS_IN[frequency.name]) * ONE_MONTH
    columns = {
        column_name(field): column(months).sum(axis=1)
        for field, column in _PER_PERIOD.items()
        if field in chosen
    }
    table = pd.DataFrame(columns, index)
    return (
        table.join(feast_periods(index, past, calendar.place, frequency))
        if calendar.place
        else table
    )


def _easter(months: np.ndarray) -> np.ndarray:
    """The share of Easter week in each month, less the month's usual share.

    Uncentred, the column would stand in for the ordinary season of April.
    """
    years = np.unique(months.astype("datetime64[Y]").astype(int)) + 1970
    shares = pd.Series(_easter_months(years).astype(int)).value_counts() / len(_EASTER_DAYS)
    numbers = months.astype(int)
    found = shares.reindex(numbers.ravel(), fill_value=0.0).to_numpy().reshape(months.shape)
    return found - _usual_easter()[numbers % 12]


def _easter_months(years: np.ndarray) -> np.ndarray:
    """The month of each day of each year's Easter week."""
    sundays = feast_dates("Easter", int(years[0]), int(years[-1]))
    return (sundays[:, None] + _EASTER_DAYS).ravel().astype("datetime64[M]")


@cache
def _usual_easter() -> np.ndarray:
    months = _easter_months(np.arange(1600, 2100)).astype(int) % 12
    return np.bincount(months, minlength=12) / len(months)


def _days_in(months: np.ndarray) -> np.ndarray:
    return ((months + ONE_MONTH).astype("datetime64[D]") - months.astype("datetime64[D]")).astype(
        float
    )


def _month_length(months: np.ndarray) -> np.ndarray:
    return _days_in(months) - 365.25 / 12


def _trading_days(months: np.ndarray) -> np.ndarray:
    """Weekdays beyond five sevenths of the month, which keeps them apart from its length."""
    weekdays = np.busday_count(
        months.astype("datetime64[D]"), (months + ONE_MONTH).astype("datetime64[D]")
    )
    return weekdays - 5 / 7 * _days_in(months)


_PER_PERIOD: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "easter": _easter,
    "month_length": _month_length,
    "trading_days": _trading_days,
}
