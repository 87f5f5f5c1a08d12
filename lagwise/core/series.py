"""Small operations on a series that is on its regular calendar."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.indexed import as_times, extended_dates, on_calendar
from lagwise.core.limits import MAX_HORIZON, MAX_POINTS
from lagwise.core.wording import stamp
from lagwise.errors import DataError, LimitError, RegressorError, SpecError, TooShortError


def regular(
    series: Any, period: int | None = None, regressors: Any = None
) -> tuple[pd.Series, int]:
    """A caller's values as floats on their calendar, and the season length to use."""
    if isinstance(series, pd.DataFrame) and series.shape[1] == 1:
        series = series.iloc[:, 0]
    try:
        given = series if isinstance(series, pd.Series) else pd.Series(series)
        plain = given.where(given.notna(), np.nan) if given.dtype == object else given
        values = plain.astype(float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The series is not one column of numbers ({error}). Pass one.") from None
    if len(values) > MAX_POINTS:
        raise LimitError(
            f"The series has {len(values):,} points and the limit is {MAX_POINTS:,}. "
            "Use a coarser frequency or a shorter range."
        )
    if np.isnan(values.to_numpy()).all():
        raise TooShortError("The series has no values. Pass one with observations.")
    infinite = np.flatnonzero(np.isinf(values.to_numpy()))
    if len(infinite):
        raise DataError(
            f"The value on {stamp(values.index[infinite[0]])} is infinite. "
            "Correct it, or make it NaN to leave a gap."
        )
    values, frequency = on_calendar(values)
    if regressors is not None and not values.index.equals(given.index):
        is_dated = isinstance(getattr(regressors, "index", None), pd.DatetimeIndex | pd.PeriodIndex)
        in_order = as_times(given.index).is_monotonic_increasing
        if not is_dated and (len(values) != len(given) or not in_order):
            raise RegressorError(
                "The series' dates are out of order or have gaps, so regressors without dates "
                "cannot be matched to them. Index the regressors by date."
            )
    if period is None:
        period = frequency.period
    if not isinstance(period, int | float | np.number) or period < 1 or period % 1:
        raise SpecError(
            f"The season length is {period!r}. Use a whole number, 1 for no season; "
            "a fractional season needs Fourier terms as regressors."
        )
    return values, int(period)


def check_horizon(horizon: int) -> int:
    if not isinstance(horizon, int | np.integer) or horizon < 1:
        raise SpecError(f"The horizon is {horizon!r}. Use a whole number of steps, 1 or more.")
    if horizon > MAX_HORIZON:
        raise LimitError(
            f"The horizon is {horizon:,} steps and the limit is {MAX_HORIZON:,}. "
            "Shorten it, or use a coarser frequency."
        )
    return int(horizon)


def future_index(index: pd.Index, horizon: int) -> pd.Index:
    """The `horizon` time points that follow the index."""
    if isinstance(index, pd.DatetimeIndex) and index.freq is not None:
        return _dates_after(index[-1], str(index.tz), index.freq, index.name, horizon).view()
    start = len(index)
    step = 1
    if pd.api.types.is_integer_dtype(index) and len(steps := np.unique(np.diff(index))) == 1:
        start = int(index[-1] + steps[0])
        step = int(steps[0]) or 1
    return pd.RangeIndex(start, start + horizon * step, step, name=index.name)


@functools.lru_cache(64)  # a table's series all ask for the same
def _dates_after(last: pd.Timestamp, _zone: str, freq: Any, name: Any, count: int) -> pd.Index:
    """The zone is part of the key, as the same instant is equal in all of them."""
    return extended_dates(pd.DatetimeIndex([last], freq=freq, name=name), 0, count)[1:]


def fill_gaps(values: np.ndarray, period: int = 1) -> np.ndarray:
    """Straight lines across the gaps, with the average seasonal pattern."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    steps = np.arange(len(values))
    seen = ~missing
    pattern = np.zeros(len(values))
    if 1 < period <= len(values) // 2:
        straight = np.interp(steps, steps[seen], values[seen])
        window = np.ones(period)
        covered = np.convolve(np.ones(len(values)), window, "same")  # less at either end
        trend = np.convolve(straight, window, "same") / covered
        positions = steps[seen] % period
        sums, counts = (np.bincount(positions, x, period) for x in ((values - trend)[seen], None))
        pattern = (sums / counts.clip(1))[steps % period]
    bridged = np.interp(steps, steps[seen], (values - pattern)[seen]) + pattern
    return np.where(missing, bridged, values)


def never_observed(series: pd.Series, period: int, ahead: int = 0) -> np.ndarray:
    """For each point and `ahead` more, whether its position in the season is always a gap."""
    positions = np.arange(len(series) + ahead) % period
    seen = np.bincount(positions[: len(series)], series.notna(), period)
    return (seen == 0)[positions] & (len(series) >= 2 * period)


def difference(values: np.ndarray, d: int, D: int = 0, period: int = 1) -> np.ndarray:
    """Along the first axis; the result is shorter by d + D·period."""
    for lag in [period] * D + [1] * d:
        values = values[lag:] - values[:-lag]
    return values
