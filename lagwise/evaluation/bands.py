"""Bands as wide as past errors say they should be.

A model's own standard deviation is widened for what it had to estimate, and then moved towards
the size of the errors that it made from past origins, by as much as those can be trusted.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.sarima.estimate import Estimate

DOF = 6.0  # of Student's t: forecast errors have heavier tails than the normal
MODEL_WORTH = 4  # the model's own deviation counts as this many independent past errors
FEWEST_TO_LEARN_FROM = 8
_MEAN_SIZE_OF_NORMAL = math.sqrt(2 / math.pi)
_MEAN_SIZE_OF_T = 2 * math.sqrt(DOF) / ((DOF - 1) * special.beta(0.5, DOF / 2))
_POOLED_STEPS = 30  # the correction is smooth, so it is computed at this many steps only


class Trial(NamedTuple):
    """A forecast from inside the series, on the scale of the bands."""

    cut: int
    centre: np.ndarray
    deviation: np.ndarray


def floor_of(series: pd.Series) -> float:
    """A series that has never gone below zero is not forecast to."""
    return -np.inf if (series.to_numpy() < 0).any() else 0.0


def estimation_factor(n_observed: int, n_parameters: int) -> float:
    """By how much errors on new data exceed those of the fit (Akaike's final prediction error)."""
    return math.sqrt((n_observed + n_parameters) / max(n_observed - n_parameters, 1))


def widened_prediction(estimate: Estimate, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """Centre and deviation, allowing for estimated coefficients and an estimated trend."""
    centre, deviation = estimate.predict(horizon)
    n, k = estimate.problem.n_observed, estimate.problem.n_parameters(estimate.orders)
    # Exact for a random walk whose drift is estimated from n steps.
    trend_factor = np.sqrt(1 + np.arange(1, horizon + 1) / n)
    return centre, deviation * estimation_factor(n, k) * trend_factor


def trial_cuts(values: np.ndarray, period: int, count: int) -> list[int]:
    """Spread over the later half, each just after an observation."""
    seen = np.flatnonzero(~np.isnan(values))
    first = max(len(seen) // 2, FEWEST_TO_LEARN_FROM, 2 * period + 4 if period > 1 else 0)
    if first >= len(seen):
        return []
    ranks = np.unique(np.linspace(first, len(seen) - 1, count).round().astype(int))
    return (seen[ranks - 1] + 1).tolist()


def errors_from(values: np.ndarray, cut: int, centre: np.ndarray) -> np.ndarray:
    """NaN at gaps and past the end."""
    actual = values[cut : cut + len(centre)]
    return np.r_[actual, np.full(len(centre) - len(actual), np.nan)] - centre


def calibrated_scale(
    deviation: np.ndarray, values: np.ndarray, trials: Sequence[Trial]
) -> np.ndarray:
    """The scale of a t distribution with DOF degrees of freedom, at each step."""
    scale = deviation * _MEAN_SIZE_OF_NORMAL / _MEAN_SIZE_OF_T
    if not trials:
        return scale
    steps = np.arange(1, len(deviation) + 1)
    # Forecasts whose horizons overlap repeat each other's errors.
    independent = np.minimum((len(values) - trials[0].cut) / steps, len(trials))
    trust = independent / (independent + MODEL_WORTH)
    return scale * _error_ratio(values, trials, steps) ** trust


def _error_ratio(values: np.ndarray, trials: Sequence[Trial], steps: np.ndarray) -> np.ndarray:
    """Past errors over their expected size, pooled over nearby steps; later trials count more."""
    sizes = np.abs([errors_from(values, cut, centre) / spread for cut, centre, spread in trials])
    weights = np.isfinite(sizes) * np.array([[trial.cut**2.0] for trial in trials])
    if not weights.any():
        return np.ones(len(steps))
    knots = np.log(np.geomspace(1, len(steps), min(len(steps), _POOLED_STEPS)))
    nearness = np.exp(-0.5 * np.subtract.outer(knots, np.log(steps)) ** 2)
    totals = (weights * np.nan_to_num(sizes, posinf=0.0)).sum(axis=0)
    ratio = (nearness @ totals) / (nearness @ weights.sum(axis=0)) / _MEAN_SIZE_OF_NORMAL
    # A quiet spell does not show that the future is certain.
    return np.maximum(np.interp(np.log(steps), knots, ratio), 0.2)
