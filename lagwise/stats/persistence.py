"""Whether what a series has done on the whole is likely to go on: its trend, or its year."""

import numpy as np

RECENT_SHARE, FEWEST_RECENT = 1 / 8, 3  # of the steps


def slope_of(values: np.ndarray) -> float:
    """Of the least-squares line."""
    time = np.arange(len(values)) - (len(values) - 1) / 2
    return float(time @ values / (time @ time))


def trend_kept_up(values: np.ndarray, slope: float) -> float:
    """The share of `slope`, from 0 to 1, that the latest values still have. They have no season."""
    steps = min(max(round(RECENT_SHARE * len(values)), FEWEST_RECENT), len(values) - 1)
    return min(max(slope_of(values[-steps - 1 :]) / slope, 0.0), 1.0) if slope else 0.0


def season_repeated(values: np.ndarray, season: np.ndarray, year: int) -> float:
    """The autocovariance of month-to-month changes a year apart, over the fitted season's variance.

    It is near 1 for a season that comes each year, and near 0 for one that is fitted to a single
    event. Only the dates that were seen twice count. `values` still hold the season.
    """
    month = max(round(year / 12), 1)
    means = (np.convolve(x, np.ones(month) / month, "valid") for x in (values, season))
    seen, fitted = (x[month:] - x[:-month] for x in means)
    if len(seen) <= year or not fitted[year:].any():
        return 1.0
    largest = np.abs(fitted).max()  # a change beyond it is a break, which must not decide
    seen = np.clip(seen - np.median(seen), -largest, largest)
    return float(np.mean(seen[year:] * seen[:-year]) / np.mean(fitted[year:] ** 2))
