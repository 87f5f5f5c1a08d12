"""Spikes, temporary changes and level shifts in a series whose seasons are taken out."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage, special
from scipy.signal import lfilter

THRESHOLD = 5.0  # robust deviations of the one-step error
ALPHAS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
FEWEST = 12
CALM = 12  # points after a shift
LASTING = 3  # seasons
NEARBY = 41  # points whose spread counts where it is larger than usual


class Outlier(NamedTuple):
    """An "unsettled" one runs to the end of the series, too short yet to be called a shift."""

    kind: Literal["one-off", "shift", "unsettled"]
    start: int
    stop: int
    size: float

    @property
    def is_closure(self) -> bool:
        """A run of zeros, which lies infinitely far below the level on the log."""
        return math.isinf(self.size)


def find_outliers(
    values: np.ndarray, longest: int, settled: int, least_spread: np.ndarray | float = 0.0
) -> list[Outlier]:
    """Follows the level. A departure from it is a one-off if it comes back within `longest` points.

    One that has not come back is a shift once it has lasted `settled` points, and longer than all
    the earlier one-offs.
    """
    seen = np.flatnonzero(~np.isnan(values))
    if len(seen) < FEWEST:
        return []
    lag = max(len(seen) // 10, 1)
    drift = np.median((values[seen][lag:] - values[seen][:-lag]) / (seen[lag:] - seen[:-lag]))
    level_only = values[seen] - drift * seen
    alpha, errors = min(((a, _errors(level_only, a)) for a in ALPHAS), key=lambda e: _loss(e[1]))
    spreads = np.maximum(_spreads(errors), np.broadcast_to(least_spread, values.shape)[seen])
    # With few points the spread is itself uncertain.
    limits = (THRESHOLD * (1 + 8 / len(seen)) * spreads).tolist()
    found: list[Outlier] = []
    points, at, level = level_only.tolist(), 0, float(np.median(level_only[:3]))
    before = level  # the latest one-off
    while at < len(points):
        error = points[at] - level
        is_sudden, length = abs(error) > limits[at], 0
        # A collapse that starts within a period takes two of them to show in full.
        second = points[min(at + 1, len(points) - 1)] - level
        if is_sudden or (
            2 * abs(error) > limits[at]
            and second * math.copysign(1, error) > math.hypot(1, alpha) * limits[at]
        ):
            away = (
                math.copysign(1, error) * (level_only[at : at + longest + 1] - level) / spreads[at]
            )
            length = _length_of_return(away, alpha)
        if not (is_sudden or length):
            level, at = level + alpha * error, at + 1
            continue
        if length:
            size = float(np.median(level_only[at : at + length])) - level
            found.append(Outlier("one-off", at, at + length, size))
            at, before = at + length, level
            continue
        size, lasted = (
            float(np.median(level_only[at : at + max(settled, 3)])) - level,
            len(points) - at,
        )
        if found and _is_rest_of_recovery(found[-1], at, level - before, size):
            found[-1], level = found[-1]._replace(stop=at), level + size
            at += 1
            continue
        came_back = [each.stop - each.start for each in found if each.kind == "one-off"]
        if lasted < max([settled, *came_back]):
            # Where the level wanders freely, or has jumped before, a jump tends to stay.
            doubted = came_back or (not found and abs(size) > (1 + alpha**2) * limits[at])
            found += [Outlier("unsettled", at, len(points), size)] if doubted else []
            break
        # After a collapse that keeps changing, the new level is no footing for the old values.
        is_calm = np.abs(_errors(level_only[at : at + CALM], alpha)).max() < 0.7 * limits[at]
        if at and is_calm and abs(size) > limits[at] * 0.7:
            found.append(Outlier("shift", at, len(points), size))
        level, at = level + size, at + 1
    return _at_points(found, seen)


def recurs(values: np.ndarray, start: int, stop: int, size: float, year: float) -> bool:
    """Whether the same peak or dip shows about a year earlier or later, and so is in the season."""
    slack = round(year / 290) if year > 290 else int(year > 24)  # a day, or a week
    for first in (start - round(year), start + round(year)) if year >= 2 * (stop - start) else ():
        last, reach = first + stop - start, max(4 * slack, stop - start, 3)
        if first >= slack and last <= len(values):
            around = pd.Series(values[max(first - reach, 0) : last + reach]).median()
            there = pd.Series((values[first - slack : last + slack] - around) / size)
            if there.nlargest(stop - start).median() > 0.5:
                return True
    return False


def persists(values: np.ndarray, start: int, stop: int, size: float, period: int) -> bool:
    """Whether the same peak or dip shows in each of the latest seasons, which have thus changed."""
    recent = values[-LASTING * period :]
    if len(recent) == len(values) or 2 * (stop - start) >= period or np.isnan(recent).all():
        return False
    departures = np.nan_to_num((recent - np.nanmedian(recent)) / size).reshape(LASTING, period)
    positions = (np.arange(start, stop) - len(values)) % period
    return bool(np.all(departures[:, positions].mean(axis=1) > 0.5))


def _is_rest_of_recovery(last: Outlier, at: int, behind: float, jump: float) -> bool:
    """Whether a jump soon after a one-off brings the level, still `behind`, back to normal."""
    is_soon = last.kind == "one-off" and at - last.stop < last.stop - last.start
    return is_soon and behind * last.size > 0 and abs(behind + jump) < abs(behind) / 2


def _length_of_return(away: np.ndarray, alpha: float) -> int:
    """The points until the level is back; 0 if it is not, or may just have wandered back."""
    wander = np.sqrt(1 + alpha**2 * np.arange(len(away)))
    near = 1.5 * wander
    near[-1] = THRESHOLD if len(away) < 4 else near[-1]  # the series ends, and leaves no more tries
    back = np.flatnonzero(away < np.minimum(near, np.maximum.accumulate(away) / 3))
    if not len(back) or away[: back[0]].mean() < 2 * wander[back[0] - 1]:
        return 0
    return int(back[0])


def _errors(values: np.ndarray, alpha: float) -> np.ndarray:
    return lfilter([1.0, -1.0], [1.0, alpha - 1], values - np.median(values[:3]))


def _loss(errors: np.ndarray) -> float:
    return float(np.sqrt(np.abs(errors)).mean())  # a root, so that outliers do not choose alpha


def _spreads(errors: np.ndarray) -> np.ndarray:
    """From the upper quantiles too, as large errors that are common are no outliers."""
    sizes, shares = np.abs(errors), np.array([0.5, 0.8, 0.95 if len(errors) > 200 else 0.8])
    usual = np.max(np.quantile(sizes, shares) / special.ndtri(0.5 + shares / 2))
    nearby = ndimage.median_filter(sizes, min(NEARBY, len(sizes)), mode="mirror") / 0.6745
    return np.maximum(nearby, max(usual, 1e-6 * sizes.max()))


def _at_points(found: list[Outlier], seen: np.ndarray) -> list[Outlier]:
    return [
        each._replace(start=int(seen[each.start]), stop=int(seen[each.stop - 1]) + 1)
        for each in found
    ]
