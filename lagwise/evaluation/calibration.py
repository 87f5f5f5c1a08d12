"""Prediction intervals as wide, and as lopsided, as past errors say they should be.

A model's own standard deviation is moved towards the size of the errors that it made from past
origins, by as much as those can be trusted.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from lagwise.core.distribution import KNOTS
from lagwise.core.timeseries import TimeSeries
from lagwise.evaluation.cross_validation import inner_origins, usual_horizon
from lagwise.stats.probability import quantiles

DOF = 3.0  # of Student's t: forecast errors have heavier tails than the normal
ORIGINS = 100
MODEL_WORTH = 2  # the model's own deviation counts as this many independent past errors
SHAPE_WORTH = 60  # and the t's shape as this many
SKEW = np.array([1.15, 1.03, 0.95, 1.0])  # at KNOTS, as series fall more abruptly than they rise
HINDSIGHT = 1.15  # past errors flatter a model that was chosen with them in view
_MEAN_SIZE_OF_NORMAL = math.sqrt(2 / math.pi)
_MEAN_SIZE_OF_T = 2 * math.sqrt(DOF) / ((DOF - 1) * special.beta(0.5, DOF / 2))
T_SCALE = _MEAN_SIZE_OF_NORMAL / _MEAN_SIZE_OF_T  # of the t that errs as much as a standard normal
_POOLED = np.linspace(0, 1, 12)  # the correction is smooth, so it is computed at a few steps only
_LARGEST = 6.0  # times the mean size; one wild error must not set the width


@dataclass(frozen=True, eq=False)
class Calibration:
    by_step: np.ndarray
    by_position: np.ndarray  # in the season, counted from the first step ahead
    stretch: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)

    def scale(self, deviation: np.ndarray) -> np.ndarray:
        """Of a t distribution with DOF degrees of freedom."""
        steps = np.arange(len(deviation))
        ratio = self.by_step[steps.clip(max=len(self.by_step) - 1)]
        ratio = ratio * self.by_position[steps % len(self.by_position)]
        return HINDSIGHT * deviation * ratio * T_SCALE


def widening(n: int, n_parameters: float, horizon: int) -> np.ndarray:
    """By how much errors on new data exceed those of a fit to n points, at each step.

    The first factor is Akaike's final prediction error. The second is exact for a random walk
    whose drift is estimated from n steps.
    """
    estimated = (n + n_parameters) / max(n - n_parameters, 1)
    return np.sqrt(estimated * (1 + np.arange(1, horizon + 1) / n))


def calibration_origins(series: TimeSeries) -> tuple[np.ndarray, int]:
    """The cuts, and the steps to forecast from each.

    The data alone fix them, so that a forecast's first steps do not depend on its length.
    """
    cuts = inner_origins(series, ORIGINS)
    return cuts, max(min(3 * usual_horizon(series), len(series) // 2), 1)


def recency(points: np.ndarray, series: TimeSeries) -> np.ndarray:
    """The weight of an error at these points. Trends turn, and turbulence comes in spells."""
    return np.exp((points - len(series)) / (2 * usual_horizon(series)))


def calibrate(errors: np.ndarray, cuts: np.ndarray, series: TimeSeries) -> Calibration:
    """`errors` are over their own deviations: a row for each cut of the series."""
    seen, length, period = np.isfinite(errors), len(series), series.period
    if not seen.any():
        return Calibration(np.ones(1), np.ones(1))
    steps = np.arange(1, errors.shape[1] + 1)
    errors = np.where(seen, errors, 0.0)
    sizes = (
        np.minimum(np.abs(errors), _LARGEST * np.abs(errors[seen]).mean()) / _MEAN_SIZE_OF_NORMAL
    )
    weights = seen * cuts[:, None] ** 2.0  # later origins count more
    logs = np.log(steps)
    knots = logs[-1] * _POOLED
    nearness = np.exp(-0.5 * (knots[:, None] - logs) ** 2)
    pooled = (nearness @ (weights * sizes).sum(axis=0)) / (nearness @ weights.sum(axis=0))
    # A quiet spell does not show that the future is certain.
    ratio = np.maximum(np.interp(logs, knots, pooled), 0.2)
    # Forecasts whose horizons overlap repeat each other's errors.
    independent = np.minimum((length - cuts[0]) / steps, len(cuts))
    by_step = ratio ** (independent / (independent + MODEL_WORTH))
    fresh = seen * recency(cuts[:, None] + steps, series) / steps
    by_step *= math.sqrt(min(max((fresh * sizes / ratio).sum() / (fresh.sum() + 1e-300), 0.5), 4))
    positions = ((cuts[:, None] + steps - 1 - length) % period)[seen]
    seasons = (length - cuts[0]) / period
    by_position = _by_position((sizes / ratio)[seen], positions, period, seasons)
    standard = (errors / ratio)[seen] / by_position[positions]
    return Calibration(by_step, by_position, _stretch(standard, (length - cuts[0]) / 4))


def _by_position(
    sizes: np.ndarray, positions: np.ndarray, period: int, seasons: float
) -> np.ndarray:
    counts = np.bincount(positions, minlength=period)
    means = (np.bincount(positions, sizes, period) + 1) / (counts + 1)
    trust = np.minimum(counts, seasons)
    return means ** (trust / (trust + 4 * MODEL_WORTH))


def _stretch(errors: np.ndarray, independent: float) -> tuple[float, ...]:
    """The errors' quantiles over those of the t that has their mean size."""
    expected = special.stdtrit(DOF, KNOTS) * T_SCALE
    found = quantiles(errors, np.append(KNOTS, 0.5))
    ratio = ((found[:-1] - found[-1]) / expected).clip(0.4, 2.5)
    stretch = SKEW * ratio ** (independent / (independent + SHAPE_WORTH))
    # The outer quantile must stay outside the inner one.
    return tuple(np.maximum(stretch, 0.75 * stretch[[1, 1, 2, 2]]).tolist())
