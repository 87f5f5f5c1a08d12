"""Time-series cross-validation: forecasts from rolling origins, each made from the past alone."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.forecaster import FittedForecaster, Forecaster, Hindcasts
from lagwise.core.series import check_horizon
from lagwise.core.suggestion import Suggestion
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError, SpecError

USUAL_ORIGINS, MOST_ORIGINS = 8, 200
FEWEST_TO_LEARN_FROM = 8
_NORMAL_80 = 2 * 1.281552  # the width of a standard normal's central 80%


def rolling_forecasts(
    forecaster: Forecaster, series: TimeSeries, cuts: Iterable[int], horizon: int
) -> Iterator[tuple[int, ForecastDistribution | LagwiseError]]:
    """A forecast, or a refusal, from each cut. The drivers' later values are taken as known."""
    for cut in cuts:
        future = series.drivers.iloc[cut : cut + horizon]
        steps = min(horizon, len(series) - cut)
        try:
            yield cut, forecaster.fit(series[:cut]).forecast(steps, future)
        except LagwiseError as error:
            yield cut, error


def hindcasts(
    forecaster: Forecaster,
    fitted: FittedForecaster,
    series: TimeSeries,
    cuts: np.ndarray,
    horizon: int,
) -> Hindcasts:
    """By the fit's own short cut if it has one, and else from a few of the cuts; NaN elsewhere."""
    if held := fitted.hindcasts(cuts, horizon):
        return held
    found = Hindcasts(*np.full((2, len(cuts), horizon), np.nan))
    few = cuts[:: -max(len(cuts) // USUAL_ORIGINS, 1)][:USUAL_ORIGINS]
    for cut, made in rolling_forecasts(forecaster, series, few, horizon):
        if isinstance(made, ForecastDistribution):
            row, steps = cuts.searchsorted(cut), len(made.index)
            found.centre[row, :steps], found.deviation[row, :steps] = centre_and_deviation(made)
    return found


def centre_and_deviation(distribution: ForecastDistribution) -> tuple[np.ndarray, np.ndarray]:
    width = distribution.quantile(0.9) - distribution.quantile(0.1)
    return distribution.median, width / _NORMAL_80


def windows(values: np.ndarray, cuts: np.ndarray, horizon: int) -> np.ndarray:
    """The `horizon` values from each cut; NaN past the end."""
    return np.concatenate([values, np.full(horizon, np.nan)])[cuts[:, None] + np.arange(horizon)]


def usual_horizon(series: TimeSeries) -> int:
    """How far ahead people plan at this frequency: two days, four weeks, a quarter, a year."""
    days = series.frequency.days
    if 0 < days < 1:
        return min(2 * series.frequency.period, 400)
    if 0 < days < 28:
        return max(round((28 if days < 2 else 91) / days), 6)
    return min(max(series.period, 6), 48)


def suggest_horizon(series: TimeSeries) -> Suggestion[int]:
    """The usual one, or two seasons of months; never more than half as long as the data."""
    days, usual = series.frequency.days, usual_horizon(series)
    if 0 < days < 28:
        found = Suggestion(usual, "The usual span to plan over with such data.")
    elif series.period > 1:
        found = Suggestion(min(2 * series.period, 400), "Two full seasons.")
    else:
        found = Suggestion(12, "Far enough to show where the series is heading.")
    most = max(series.values.count() // 2, 3)
    if found.value <= most:
        return found
    steps = series.period if 1 < series.period <= 2 * most else most
    return Suggestion(min(int(steps), found.value), "The data are too short to look much further.")


def inner_origins(series: TimeSeries, count: int) -> np.ndarray:
    """For a fit that checks itself: spread over the later half, each just after an observation."""
    seen = np.flatnonzero(~np.isnan(series.array))
    first = _fewest_behind(len(seen), series.period)
    if first >= len(seen):
        return np.zeros(0, int)
    return seen[_spread(first, len(seen) - 1, count, series.period) - 1] + 1


def choose_origins(
    series: TimeSeries, horizon: int, count: int | None = None, span: int | None = None
) -> tuple[int, ...]:
    """How many points each past forecast may see; none if the series is too short.

    They spread over the last `span` points: by default a year, or `count` horizons if that is
    more. The last leaves a whole horizon to score if there is room, and fewer steps otherwise.
    """
    horizon, count = check_horizon(horizon), USUAL_ORIGINS if count is None else count
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_ORIGINS:
        raise SpecError(f"The backtest is to have {count} origins. Use 1 to {MOST_ORIGINS}.")
    if span is not None and span < 1:
        raise SpecError(f"The origins are to span {span} steps. Use 1 or more.")
    seen = np.flatnonzero(~np.isnan(series.array))
    needed = _fewest_behind(len(seen), series.period, halve=span is None)
    if len(seen) <= needed:
        return ()
    first, end = int(seen[needed - 1]) + 1, int(seen[-1]) + 1
    last = min(max(end - horizon, first + count - 1), end - 1)
    year = round(series.year)
    span = span or max(year - year // count, horizon * (count - 1))
    week = round(7 / series.frequency.days) if 0 < series.frequency.days < 1 else series.period
    return tuple(_spread(max(first, last - span), last, count, max(week, 1)).tolist())


def _fewest_behind(observations: int, period: int, halve: bool = True) -> int:
    """Half of the observations, and two seasons or one where there are more."""
    seasons = (2 * period + 4, period + FEWEST_TO_LEARN_FROM) if period > 1 else ()
    enough = next((each for each in seasons if each < observations), 0)
    return max(FEWEST_TO_LEARN_FROM, observations // 2 if halve else 0, enough)


@lru_cache(64)  # a table's series all ask for the same
def _spread(first: int, last: int, count: int, period: int) -> np.ndarray:
    """Back from the last, by a stride that does not land on the same few points of the season."""
    widest = max((last - first) // max(count - 1, 1), 1)
    strides = [stride for stride in range(widest, 0, -1)[:12] if math.gcd(stride, period) == 1]

    def crowding(stride: int) -> int:
        places = np.sort(np.arange(min(count, period)) * stride % period)
        return int(np.diff(places, append=period).max())

    near = [stride for stride in strides if stride >= 0.9 * strides[0]] or [1]
    return np.arange(last, first - 1, -min(near, key=crowding))[:count][::-1]
