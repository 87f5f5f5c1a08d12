"""Actual against expected: which of the latest values a forecast from before them did not allow.

Each error is scaled by the forecast's own intervals. Single points and stretches of 2, 4, 8, …
points are then tested, with the correlation of the forecast's paths and Bonferroni's correction.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.core.forecaster import Forecaster
from lagwise.core.frequency import Frequency, steps_in
from lagwise.core.point import Point, point_of
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import compact, counted, stamp
from lagwise.errors import LagwiseError, SpecError, TooShortError
from lagwise.evaluation.backtest import rolling_forecasts

FALSE_ALARMS = 0.02  # the share of checks of ordinary data that may find something
TAILS = 5  # degrees of freedom of Student's t: real errors have heavier tails than normal ones
PATHS = 400
Bands = Mapping[Any, tuple[np.ndarray, np.ndarray]]  # each level's lower and upper ends


def limit(chance: float | np.ndarray) -> np.ndarray:
    """The size of score that ordinary errors pass with that chance."""
    return -special.stdtrit(TAILS, chance / 2)


def scores(actual: np.ndarray, centre: np.ndarray, bands: Bands, least: np.ndarray) -> np.ndarray:
    """Errors over the intervals' scale on their side, or over `least` where those have no width."""
    error = actual - centre
    scales = [
        np.where(error > 0, upper - centre, centre - lower) / limit(1 - level / 100)
        for level, (lower, upper) in bands.items()
    ]
    scale = np.max(scales, axis=0)
    rounding = 1e-9 * np.abs(centre) + 1e-100
    return error / np.maximum(np.where(scale > rounding, scale, least), rounding)


class _Stretches:
    """The score of any run of points, which is that of a single point for a run of one."""

    def __init__(self, made: ForecastDistribution, actual: np.ndarray) -> None:
        bands = {x: (made.quantile(0.5 - x / 200), made.quantile(0.5 + x / 200)) for x in LEVELS}
        paths = made.paths(PATHS)
        own, usual = (scores(x, made.median, bands, paths.std(axis=0)) for x in (actual, paths))
        usual, self.is_seen = usual.clip(-4, 4), ~np.isnan(actual)
        # A skewed forecast's scores do not average to zero, and a long run would add that up.
        self.scores = np.nan_to_num(own - usual.mean(axis=0)).clip(-1e6, 1e6)
        spread = usual.std(axis=0)
        noise = np.random.default_rng(0).standard_normal(usual.shape)
        usual = np.divide(usual - usual.mean(axis=0), spread, noise, where=spread > 0)
        self._paths = np.pad((usual * self.is_seen).cumsum(axis=1), ((0, 0), (1, 0)))

    def of(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        sums = np.r_[0, self.scores.cumsum()]
        spreads = (self._paths[:, stops] - self._paths[:, starts]).std(axis=0)
        return (sums[stops] - sums[starts]) / np.maximum(spreads, 1)

    def unusual(self, series_tested: int) -> Iterator[slice]:
        """The most unusual first. Each is then set aside, so that it does not taint longer ones."""
        count = len(self.scores)
        widths = {min(2**power, count) for power in range(count.bit_length() + 1)}
        starts = np.concatenate([np.arange(count - width + 1) for width in widths])
        stops = np.concatenate([np.arange(width, count + 1) for width in widths])
        least = limit(FALSE_ALARMS / series_tested / max(self.is_seen.sum(), 1))
        while (sizes := np.abs(found := self.of(starts, stops))).max() > least:
            at = sizes.argmax()
            stretch = self._widened(starts[at], stops[at], np.sign(found[at]))
            self.scores[stretch] = 0
            yield stretch

    def _widened(self, start: int, stop: int, side: float) -> slice:
        """Over the neighbours that lie outside the 90% interval on the same side."""
        usual = np.r_[-1, np.flatnonzero(side * self.scores < limit(0.1)), len(self.scores)]
        return slice(usual[usual < start][-1] + 1, usual[usual >= stop][0])


def against(
    made: ForecastDistribution,
    actual: np.ndarray,
    frequency: Frequency,
    point: Point = "median",
    levels: tuple[float, ...] = LEVELS,
    series_tested: int = 1,
) -> pd.DataFrame:
    """A row for each step. A point without a value is never unusual, and says so."""
    expected, bands = point_of(made, point), made.columns(levels)
    del bands["forecast"]
    is_seen = ~np.isnan(actual)
    reasons = np.where(is_seen, "", "Not checked: it has no value.").astype(object)
    unusual = np.zeros(len(actual), bool)
    for stretch in _Stretches(made, actual).unusual(series_tested):
        own = np.arange(len(actual))[stretch]
        own = own[is_seen[own] & ~unusual[own]]
        unusual[own] = True
        reasons[own] = _reason(made.index[own], actual[own], expected[own], frequency)
    known = {"time": made.index, "actual": actual, "expected": expected}
    return pd.DataFrame(known | bands | {"unusual": unusual, "reason": reasons.astype(str)})


def _reason(times: pd.Index, actual: np.ndarray, expected: np.ndarray, frequency: Frequency) -> str:
    first, last = (stamp(times[at], frequency.name) for at in (0, -1))
    subject = f"The {len(times):,} values from {first} to {last} average"
    subject = subject if len(times) > 1 else f"The value of {first} is"
    return f"{subject} {off_by(actual.mean(), expected.mean())}."


def off_by(actual: float, expected: float) -> str:
    gap = abs(actual - expected)
    size = f"{gap / expected:.0%}" if 0.01 * expected < gap < 10 * expected else compact(gap, 3)
    side = "above" if actual > expected else "below"
    return f"{compact(actual)}, which is {size} {side} the expected {compact(expected)}"


def points_in(last: int | str | None, frequency: Frequency, length: int) -> int:
    """By default a day of data finer than daily, a week of daily data, and else the last point."""
    if last is None:
        last = 1 if not 0 < frequency.days < 7 else "1 day" if frequency.days < 1 else "1 week"
    count = steps_in(last, frequency)
    if not isinstance(count, int | np.integer) or count < 1:
        raise SpecError(f'Cannot check the last {last!r}. Give a count, or a span such as "1 day".')
    if count >= length:
        raise TooShortError(
            f"The data have {counted(length, frequency.unit)}, so nothing comes before the last "
            f"{count:,}. Check fewer."
        )
    return int(count)


def checked_series(
    forecaster: Forecaster,
    series: TimeSeries,
    last: int | str | None,
    point: Point = "median",
    levels: tuple[float, ...] = LEVELS,
) -> pd.DataFrame:
    """The forecast is the backtest's, from an origin just before the last points."""
    count = points_in(last, series.frequency, len(series))
    ((_, made),) = rolling_forecasts(forecaster, series, [len(series) - count], count)
    if isinstance(made, LagwiseError):
        raise made
    return against(made, series.array[-count:], series.frequency, point, levels)


def findings_of(table: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(table["reason"][table["unusual"]]))


def conclusion(table: pd.DataFrame) -> str:
    """It gives no all-clear for a point that was not checked."""
    unchecked = int((table["actual"] + table["expected"]).isna().sum())
    count, unusual = len(table) - unchecked, int(table["unusual"].sum())
    checked = f"{counted(count, 'latest value')} against the forecast from before"
    found = f"Checked {checked}: {f'{unusual:,}' if unusual else 'none'} unusual." if count else ""
    return (
        f"{found} {counted(unchecked, 'point')} could not be checked.".strip()
        if unchecked
        else found
    )
