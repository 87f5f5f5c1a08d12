"""A weighted mean of forecasters, with weights and intervals from cross-validation."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution, LocationScale, psi_of
from lagwise.core.forecaster import FittedForecaster, Forecaster, Hindcasts, MemberForecast
from lagwise.core.memo import remembered
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.evaluation.calibration import DOF, Calibration, calibrate, calibration_origins, recency
from lagwise.evaluation.cross_validation import (
    centre_and_deviation,
    hindcasts,
    usual_horizon,
    windows,
)
from lagwise.forecasters.innovations import require_observations
from lagwise.forecasters.weights import blend_weights

SHOWN_WEIGHT = 0.01
RESIDUALS = 120  # the latest
POINTS_A_SIGHTING = 45  # the members were fitted to the same points, so few of them tell little
MOST_SIGHTINGS = 4  # then a fifth more error than the best member's halves a weight


class Method(Forecaster, Protocol):
    @property
    def description(self) -> str: ...


class Member(NamedTuple):
    method: Method
    weight: float  # before the data are seen; 0 keeps a baseline out


@dataclass(frozen=True)
class Ensemble:
    """A member that cannot take the series is left out."""

    members: tuple[Member, ...]
    name: str = "Ensemble"

    def fit(self, series: TimeSeries) -> "EnsembleFit":
        require_observations(series)
        whole, series = series, series[: np.flatnonzero(~np.isnan(series.array))[-1] + 1]
        fits = {}
        for member in self.members:
            with suppress(LagwiseError):
                if member.weight:
                    fits[member] = member.method.fit(series)
        (cuts, reach), usual = calibration_origins(series), usual_horizon(series)
        past = [hindcasts(member.method, fit, series, cuts, reach) for member, fit in fits.items()]
        centres, deviations = np.array(past).swapaxes(0, 1)
        actual = windows(series.array, cuts, reach)
        weights = np.array([member.weight for member in fits])
        if len(cuts):
            shared = np.isfinite(centres[:, :, 0]).all(axis=0).sum()
            independent = min((len(series) - cuts[0]) / usual, shared)
            errors = recency(cuts[:, None], series) * np.abs(actual - centres)[..., :usual]
            losses = errors[:, ~np.isnan(errors).any(axis=0)].sum(axis=1)
            sightings = min(independent, len(series) / POINTS_A_SIGHTING, MOST_SIGHTINGS)
            weights = blend_weights(weights, losses, sightings)
        weights = weights / weights.sum()
        centre, deviation = _blended(weights, centres, deviations)
        with np.errstate(divide="ignore", invalid="ignore"):
            calibration = calibrate((actual - centre) / deviation, cuts, series)
        methods = [member.method for member in fits]
        return EnsembleFit(
            whole, len(whole) - len(series), methods, list(fits.values()), weights, calibration
        )


@dataclass(frozen=True, eq=False)
class EnsembleFit(FittedForecaster):
    series: TimeSeries
    gap: int  # at its end; the members forecast across it
    methods: list[Method]
    fits: list[FittedForecaster]
    weights: np.ndarray
    calibration: Calibration

    @property
    def method(self) -> str:
        return f"Blend, led by {self.methods[self.weights.argmax()].name}"

    @property
    def residuals(self) -> pd.Series:
        """Over their own deviations."""
        own = self.series[: len(self.series) - self.gap]
        cuts = np.arange(max(len(own) - RESIDUALS, min(len(own), RESIDUALS) // 2), len(own))
        past = [
            hindcasts(*each, own, cuts, 1) for each in zip(self.methods, self.fits, strict=True)
        ]
        centre, deviation = (
            x[:, 0] for x in _blended(self.weights, *np.array(past).swapaxes(0, 1))
        )
        errors = np.full(len(self.series), np.nan)
        errors[cuts] = (own.array[cuts] - centre) / np.where(deviation > 0, deviation, np.nan)
        return pd.Series(errors, self.series.index)

    def members(self, horizon: int, future: pd.DataFrame | None = None) -> list[MemberForecast]:
        index, parts = self.series.future_index(horizon), self.parts(horizon)
        found = [
            MemberForecast(x.name, x.description, weight, pd.Series(made.centre[-horizon:], index))
            for x, weight, made in zip(self.methods, self.weights.tolist(), parts, strict=True)
        ]
        return sorted((x for x in found if x.weight >= SHOWN_WEIGHT), key=lambda x: -x.weight)

    @remembered(2)
    def parts(self, horizon: int) -> list[LocationScale]:
        """Each member's forecast, from the last observation, as a normal distribution."""
        return [_as_normal(fit.forecast(self.gap + horizon)) for fit in self.fits]

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        parts, calibration = self.parts(horizon), self.calibration
        centres, deviations, psis = np.array([(x.centre, x.scale, x.psi) for x in parts]).swapaxes(
            0, 1
        )
        centre, deviation = _blended(self.weights, centres, deviations)
        centre, scale = centre[-horizon:], calibration.scale(deviation)[-horizon:]
        index, psi = self.series.future_index(horizon), self.weights @ psis[:, :horizon]
        floor, stretch = self.series.floor, calibration.stretch
        return LocationScale(
            index, Transform(), centre, scale, psi, DOF, floor=floor, stretch=stretch
        )


def _as_normal(made: ForecastDistribution) -> LocationScale:
    if isinstance(made, LocationScale) and made.transform.lam is None and np.isinf(made.dof):
        return made
    centre, deviation = centre_and_deviation(made)
    return LocationScale(made.index, Transform(), centre, deviation, psi_of(deviation))


def _blended(weights: np.ndarray, centres: np.ndarray, deviations: np.ndarray) -> Hindcasts:
    """Of the members that have a forecast. The variance is their mean, and half their spread."""
    has_forecast = ~np.isnan(centres)
    shares = (has_forecast.T * weights).T
    with np.errstate(invalid="ignore"):
        shares /= shares.sum(axis=0)
    centre = (shares * np.where(has_forecast, centres, 0)).sum(axis=0)
    variances = np.where(has_forecast, deviations**2 + (centres - centre) ** 2 / 2, 0)
    return Hindcasts(centre, np.sqrt((shares * variances).sum(axis=0)))
