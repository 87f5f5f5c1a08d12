"""How far forecasts were from what happened."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd


class Accuracy(NamedTuple):
    """NaN where a measure is undefined."""

    rmse: float
    mae: float
    mape: float  # in percent
    mase: float


def accuracy(actual: pd.Series, forecast: pd.Series, scale: float) -> Accuracy:
    """Over the points that have both a value and a forecast. `scale` is MASE's."""
    actual, forecast = actual.align(forecast, join="inner")
    errors = np.abs(actual.to_numpy(float) - forecast.to_numpy(float))
    scored = ~np.isnan(errors)
    if not scored.any():
        return Accuracy(math.nan, math.nan, math.nan, math.nan)
    errors, sizes = errors[scored], np.abs(actual.to_numpy(float)[scored])
    mae = float(errors.mean())
    return Accuracy(
        rmse=math.sqrt(np.mean(errors**2)),
        mae=mae,
        mape=100 * float(np.mean(errors / sizes)) if sizes.all() else math.nan,
        mase=mae / scale,
    )


def mase_scale(values: np.ndarray, period: int) -> float:
    """The mean change over a season, or over a step if no season is seen."""
    for lag in (period, 1):
        changes = np.abs(values[lag:] - values[:-lag])
        if not np.isnan(changes).all():
            return float(np.nanmean(changes)) or math.nan
    return math.nan
