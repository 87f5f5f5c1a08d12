"""Times at which a series is always zero: Sundays, nights, holidays, winters, or out of stock.

Each way to name a time is tried in turn. A name is closed, or its zeros are luck:

    odds of closed = prior odds / P(zero)^k,   after k zeros and no sale

The share of names that are closed is learnt along the way, and so is P(zero) from the others.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.times import local_days
from lagwise.core.timeseries import TimeSeries
from lagwise.regressors.calendar import dates
from lagwise.regressors.calendar.holidays import Place, holidays_of
from lagwise.regressors.drivers.trust import is_flag
from lagwise.regressors.grid import years_of
from lagwise.stats.probability import settled

CLOSURE_RATE = 0.01  # any business may be shut once in this share of its times
PRIOR_CLOSED = 0.25  # names, of each way to name a time
ROUNDS = 8


class _Naming(NamedTuple):
    names: np.ndarray  # of each point, past and ahead; -1 for none
    cycle: float  # a run of zeros this long covers every name, and so tells nothing of any
    occasions: np.ndarray | None = None  # points that share one are a single sighting
    may_change: bool = True  # whether a name that had sales may have closed since


def chance_of_closed(series: TimeSeries, place: Place | None, future: pd.DataFrame) -> np.ndarray:
    """For each point, and for each row of `future`, which has the drivers' values."""
    sold, zero, n = series.array > 0, series.array <= 0, len(series)
    sales_before = np.cumsum(sold)
    run = np.bincount(sales_before, zero)[sales_before]
    is_telling = zero & (sales_before > 0) & (sales_before < sales_before[-1])
    is_open = np.ones(n + len(future))
    if not is_telling.any():
        return 1 - is_open
    for naming in _namings(series, place, future):
        is_left = is_telling & (is_open[:n] > 0.5)
        is_open *= 1 - _closed(naming, sold, is_left, run < naming.cycle)
    # Looking back in time, a weekday that has lately opened is one that has closed.
    positions, is_left = positions_of(series, series.index), is_telling & (is_open[:n] > 0.5)
    backwards = _Naming(positions[::-1], positions.max() + 1)
    is_open[:n] *= (
        1 - _closed(backwards, sold[::-1], is_left[::-1], run[::-1] < backwards.cycle)[::-1]
    )
    return 1 - is_open


def positions_of(series: TimeSeries, index: pd.Index) -> np.ndarray:
    """In the week, on the local clock, for data finer than daily; otherwise in the season."""
    days = series.frequency.days
    if isinstance(index, pd.DatetimeIndex) and 1 / 300 < days < 1:
        weekday = index.day_of_week.to_numpy() if len(series) * days >= 21 else 0
        minutes = (weekday * 24 + index.hour.to_numpy()) * 60 + index.minute.to_numpy()
        return (minutes / 1440 / days + 1e-6).astype(int)
    return np.arange(len(index)) % series.period


def _namings(series: TimeSeries, place: Place | None, future: pd.DataFrame) -> Iterator[_Naming]:
    index = series.index_with(len(future))
    for name, past in series.drivers.items():
        if is_flag(past.to_numpy()):
            is_on = np.r_[past, future.get(name, [])] > past.min()
            yield _Naming(is_on.astype(int), np.inf, may_change=False)
    positions = positions_of(series, index)
    in_season = _Naming(positions, positions.max() + 1)
    yield in_season._replace(may_change=False)
    if isinstance(index, pd.DatetimeIndex) and 0 < series.frequency.days <= 7:
        days = local_days(index)
        years, weeks = dates.iso_year_and_week(days)
        per_day = max(round(1 / series.frequency.days), 1)
        if series.frequency.days < 2:
            occasions = (days - days[0]).astype(int) if per_day > 1 else None
            if place:
                yield _Naming(_holiday_numbers(days, place), series.year, occasions)
            yield _Naming(dates.date_of_year(days), series.year, occasions)
        yield _Naming(weeks * per_day + positions % per_day, series.year, years - years[0])
    yield in_season


def _holiday_numbers(days: np.ndarray, place: Place) -> np.ndarray:
    holidays, numbers = holidays_of(place, *years_of(days)), np.full(len(days), -1)
    for number, own in enumerate([holidays.in_lieu, *holidays.named.values()]):
        numbers[np.isin(days, own)] = number
    return numbers


def _closed(
    naming: _Naming, sold: np.ndarray, zero: np.ndarray, is_short: np.ndarray
) -> np.ndarray:
    """The chance for each point. A name can be closed only since its last sale."""
    n, points = len(sold), np.arange(len(naming.names))
    names = naming.names + 1  # 0 is no name
    count = names.max() + 1
    last_sale = np.full(count, -1)
    np.maximum.at(last_sale, names[:n][sold], points[:n][sold])
    is_latest = zero & is_short & (points[:n] > last_sale[names[:n]])
    if not is_latest.any():
        return np.zeros(len(points))
    sales, zeros, latest = _sightings(names[:n], naming.occasions, count, sold, zero, is_latest)
    is_seen, is_named = sales + zeros > 0, np.arange(count) > 0
    may_be = is_named & ((sales == 0) | naming.may_change & (latest > 1))
    chances, named = np.zeros(count), np.sum(is_seen & is_named)
    for _ in range(ROUNDS * bool(may_be.any())):
        lucky = zeros - chances * latest
        others = lucky.sum() - lucky
        luck = np.maximum(others / np.maximum(others + sales.sum(), 1), CLOSURE_RATE)
        # Half as many names again count as open, so that the share rises only on evidence.
        share = (PRIOR_CLOSED + chances[is_seen].sum() - chances * is_seen) / (1.5 * named + 1)
        log_odds = special.logit(share) - np.log1p(sales + zeros - latest) - latest * np.log(luck)
        chances = may_be * special.expit(log_odds)
    return settled(chances)[names] * (points > last_sale[names])


def _sightings(
    names: np.ndarray, occasions: np.ndarray | None, count: int, *flags: np.ndarray
) -> list[np.ndarray]:
    """For each flag, how often each name has it. The first flag, a sale, cancels the others."""
    if occasions is None:
        return [np.bincount(names[each], minlength=count) for each in flags]
    _, first, cells = np.unique(occasions[: len(names)] * count + names, True, True)
    sold, *others = (np.bincount(cells, each) > 0 for each in flags)
    kept = [sold, *(each & ~sold for each in others)]
    return [np.bincount(names[first][each], minlength=count) for each in kept]
