"""Actual against expected: which of the latest values a forecast from before them did not allow.

Each error is scaled by the forecast's own intervals. Single points and stretches of 2, 4, 8, …
points are then tested, with the correlation of the forecast's paths and Bonferroni's correction.
"""

from collections.abc import Iterable, Iterator, Mapping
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
from lagwise.evaluation.cross_validation import rolling_forecasts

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


def _standardised(made: ForecastDistribution, actual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The actual values' scores, and the paths' with a variance of one. Both are 0 at gaps."""
    bands = {x: (made.quantile(0.5 - x / 200), made.quantile(0.5 + x / 200)) for x in LEVELS}
    paths = made.paths(PATHS)
    own, usual = (scores(x, made.median, bands, paths.std(axis=0)) for x in (actual, paths))
    usual = usual.clip(-4, 4)
    # A skewed forecast's scores do not average to zero, and a long stretch would add that up.
    centre = usual.mean(axis=0)
    spread = usual.std(axis=0)
    noise = np.random.default_rng(0).standard_normal(usual.shape)
    usual = np.divide(usual - centre, spread, noise, where=spread > 0)
    return np.nan_to_num(own - centre).clip(-1e6, 1e6), usual * ~np.isnan(actual)


def _sums(values: np.ndarray, width: int) -> np.ndarray:
    """Of every run of that many steps."""
    running = np.insert(values.cumsum(axis=-1), 0, 0, axis=-1)
    return running[..., width:] - running[..., :-width]


def _unusual_stretches(
    made: ForecastDistribution, actual: np.ndarray, series_tested: int
) -> Iterator[slice]:
    """The most unusual first. Each is then set aside, so that it does not taint longer ones."""
    own, paths = _standardised(made, actual)
    count = len(actual)
    widths = {min(2**power, count) for power in range(count.bit_length() + 1)}
    spreads = {width: np.maximum(_sums(paths, width).std(axis=0), 1) for width in sorted(widths)}
    least = limit(FALSE_ALARMS / series_tested / max(np.isfinite(actual).sum(), 1))
    while True:
        found = {width: _sums(own, width) / spread for width, spread in spreads.items()}
        width = max(found, key=lambda each: np.abs(found[each]).max())
        start = int(np.abs(found[width]).argmax())
        if abs(score := found[width][start]) <= least:
            return
        # It takes in neighbours that are at least half as far off, and on the whole outside the
        # 90% interval.
        errors = np.sign(score) * np.nan_to_num(actual - made.median)
        is_alike = errors >= errors[start : start + width].mean() / 2
        excess = np.where(is_alike, np.sign(score) * own - limit(0.1), -np.inf)
        sides = excess[:start][::-1], excess[start + width :]
        before, after = (int(np.r_[0, side.cumsum()].argmax()) for side in sides)
        stretch = slice(start - before, start + width + after)
        own[stretch] = 0
        yield stretch


def against(
    made: ForecastDistribution,
    actual: np.ndarray,
    frequency: Frequency,
    point: Point = "median",
    levels: Iterable[float] = LEVELS,
    series_tested: int = 1,
) -> pd.DataFrame:
    """A row for each step. A point without a value is never unusual, and says so."""
    expected = point_of(made, point)
    bands = made.columns(levels)
    del bands["forecast"]
    is_seen = ~np.isnan(actual)
    reasons = np.where(is_seen, "", "Not checked: it has no value.").astype(object)
    unusual = np.zeros(len(actual), bool)
    for stretch in _unusual_stretches(made, actual, series_tested):
        own = np.arange(len(actual))[stretch]
        own = own[is_seen[own] & ~unusual[own]]
        unusual[own] = True
        reasons[own] = deviation_sentence(made.index[own], actual[own], expected[own], frequency)
    known = {"time": made.index, "actual": actual, "expected": expected}
    return pd.DataFrame(known | bands | {"unusual": unusual, "reason": reasons.astype(str)})


def deviation_sentence(
    times: pd.Index, actual: np.ndarray, expected: np.ndarray, frequency: Frequency
) -> str:
    first, last = (stamp(times[at], frequency.name) for at in (0, -1))
    subject = f"The {len(times):,} values from {first} to {last} average"
    subject = subject if len(times) > 1 else f"The value of {first} is"
    return f"{subject} {_off_by(actual.mean(), expected.mean())}."


def _off_by(actual: float, expected: float) -> str:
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
    levels: Iterable[float] = LEVELS,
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
    count = len(table) - unchecked
    unusual = int(table["unusual"].sum())
    checked = f"{counted(count, 'latest value')} against the forecast from before"
    found = f"Checked {checked}: {f'{unusual:,}' if unusual else 'none'} unusual." if count else ""
    return (
        f"{found} {counted(unchecked, 'point')} could not be checked.".strip()
        if unchecked
        else found
    )
