"""How far forecasts were from what happened (Hyndman and Koehler 2006).

Every measure is a ratio of sums, so that the errors of any group of series or periods add up:

WAPE = Σ|forecast − actual| / Σ|actual|, and bias = Σ(forecast − actual) / Σ|actual|.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Accuracy(NamedTuple):
    """NaN where a measure is undefined."""

    rmse: float
    mae: float
    mape: float  # in percent
    mase: float
    wape: float
    bias: float


def error_terms(actual: np.ndarray, forecast: np.ndarray, scale: Any = math.nan) -> dict[str, Any]:
    """What each forecast adds to the sums behind the measures. `scale` is MASE's."""
    excess = forecast - actual
    volume = np.abs(actual)
    error = np.abs(excess)
    return {
        "n": np.ones(len(actual), int),
        "volume": volume,
        "error": error,
        "excess": excess,
        "squared": error**2,
        "relative": ratio(error, volume),
        "scaled": error / scale,
    }


def measures(sums: Any) -> dict[str, Any]:
    """From sums of `error_terms`: of one group, or a DataFrame with a row for each."""
    return {
        "rmse": np.sqrt(ratio(sums["squared"], sums["n"])),
        "mae": ratio(sums["error"], sums["n"]),
        "mape": 100 * ratio(sums["relative"], sums["n"]),
        "mase": ratio(sums["scaled"], sums["n"]),
        **volume_weighted(sums["error"], sums["excess"], sums["volume"]),
    }


def volume_weighted(error: Any, excess: Any, volume: Any) -> dict[str, Any]:
    return {"wape": ratio(error, volume), "bias": ratio(excess, volume)}


def ratio(part: Any, whole: Any) -> Any:
    """NaN where the whole is zero."""
    return part / np.where(whole == 0, np.nan, whole)


def accuracy(actual: pd.Series, forecast: pd.Series, scale: float) -> Accuracy:
    """Over the points that have both a value and a forecast."""
    both = np.array(actual.align(forecast, join="inner"), float)
    values, forecasts = both[:, ~np.isnan(both).any(axis=0)]
    terms = error_terms(values, forecasts, scale)
    found = measures({name: values.sum() for name, values in terms.items()})
    return Accuracy(**{name: float(value) for name, value in found.items()})


def accuracy_by(
    points: pd.DataFrame, by: Sequence[str], forecast: str = "forecast", scale: Any = math.nan
) -> pd.DataFrame:
    """The measures and `n` for each group of points, or for "all" of them."""
    terms = error_terms(points["actual"].to_numpy(float), points[forecast].to_numpy(float), scale)
    groups = [points[name] for name in by] or np.full(len(points), "all")
    sums = pd.DataFrame(terms, points.index).groupby(groups).sum(skipna=False)
    return pd.DataFrame(measures(sums)).assign(n=sums["n"])


def is_covered(points: pd.DataFrame, level: object) -> pd.Series:
    """Whether each actual value lies inside the prediction interval of that level."""
    return points["actual"].between(points[f"lower_{level}"], points[f"upper_{level}"])


def mase_scale(values: np.ndarray, period: int) -> float:
    """The mean change over a season, or over a step if no season is seen."""
    for lag in (period, 1):
        changes = np.abs(values[lag:] - values[:-lag])
        if not np.isnan(changes).all():
            return float(np.nanmean(changes)) or math.nan
    return math.nan
