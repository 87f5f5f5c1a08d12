"""How a driver's surprises line up with the series' later ones."""

from typing import NamedTuple

import numpy as np
from scipy import special

from lagwise.errors import TooShortError

FEWEST_PAIRS = 16
MOST_LAGS = 24


class CrossCorrelation(NamedTuple):
    values: np.ndarray  # from lag 0: the series against the driver that many steps earlier
    band: float  # what chance gives 95% of the time at one lag
    lag: int | None  # the strongest, if chance would not give it at any of the lags


def cross_correlation(series: np.ndarray, driver: np.ndarray, period: int) -> CrossCorrelation:
    """Both are prewhitened (Haugh 1976), or a shared trend or season would show at every lag."""
    y, x = (prewhitened(values, period) for values in (series, driver))
    pairs = int(np.isfinite(x + y).sum())
    if pairs < FEWEST_PAIRS or not (np.nanstd(x) and np.nanstd(y)):
        raise TooShortError("There are too few values, or too little change, to look for a lag.")
    y, x = (np.nan_to_num(each / np.nanstd(each)) for each in (y, x))
    lags = range(min(max(period, 8), MOST_LAGS, pairs // 4) + 1)
    values = np.array([y[lag:] @ x[: len(x) - lag] for lag in lags]) / pairs
    strongest = int(np.abs(values).argmax())
    is_clear = abs(values[strongest]) * pairs**0.5 > special.ndtri(1 - 0.025 / len(lags))
    return CrossCorrelation(values, 1.96 / pairs**0.5, strongest if is_clear else None)


def prewhitened(values: np.ndarray, period: int) -> np.ndarray:
    """The residuals of an autoregression on the latest steps and last season's; NaN at gaps."""
    lags = sorted({1, 2, 3} | ({period, period + 1} if 1 < period <= len(values) // 4 else set()))
    scaled = (values - np.nanmean(values)) / (np.nanstd(values) or 1)
    past = [np.r_[np.full(lag, np.nan), scaled][: len(values)] for lag in lags]
    design = np.column_stack([np.ones(len(values)), *past])
    known = np.isfinite(design.sum(axis=1) + scaled)
    residuals = scaled - design @ np.linalg.lstsq(design[known], scaled[known], rcond=None)[0]
    return residuals.round(9)  # so that an exact pattern leaves nothing
