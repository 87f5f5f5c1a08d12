"""The structural forecast blended with whole forecasts of others, quantile by quantile.

Such a member sees the series as it is, drivers included, and keeps the shape of its distribution.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core import amounts, mixture
from lagwise.core.findings import Finding, Measure
from lagwise.core.forecaster import LEVEL, FittedForecaster, Forecaster, MemberForecast
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError
from lagwise.evaluation.cross_validation import choose_origins, rolling_forecasts, usual_horizon
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.structural import Structural, StructuralFit
from lagwise.forecasters.weights import blend_weights

ORIGINS = 4
OTHERS = "Other methods"
DECILES = np.flatnonzero(np.isin(mixture.SHARES, np.arange(1, 10) / 10))


def quantile_loss(table: np.ndarray, actual: np.ndarray) -> float:
    """The pinball loss of the deciles, summed over the values that are known."""
    misses, shares = actual - table[DECILES], mixture.SHARES[DECILES, None]
    return float(np.nansum(np.maximum(shares * misses, (shares - 1) * misses)))


def averaged(lead: Tabulated, others: Sequence[np.ndarray], weights: np.ndarray) -> Tabulated:
    """The lead's weight is first. What it is certain of, such as a closed day, stays."""
    is_open = np.ptp(lead.quantiles, axis=0) > 0
    table, means = weights[0] * lead.quantiles, weights[0] * lead.means
    for weight, other in zip(weights[1:], others, strict=True):
        is_used = is_open & np.isfinite(other).all(axis=0)
        other = np.where(is_used, other.clip(lead.floor), lead.quantiles)
        table = table + weight * other
        means = means + weight * np.where(is_used, mixture.MASSES @ other, lead.means)
    return replace(lead, quantiles=table, means=means)


def blend(structural: Structural, members: Sequence[Member], series: TimeSeries) -> "BlendFit":
    """A member that cannot take the series is left out."""
    lead, fits = structural.fit(series), {}
    for member in members:
        with suppress(LagwiseError):
            fits[member] = member.method.fit(series)
    weights = np.array([1.0, *(member.weight for member in fits)])
    if fits:
        horizon = usual_horizon(series)
        cuts = choose_origins(series, horizon, ORIGINS, span=horizon * (ORIGINS - 1))
        methods = [structural, *(member.method for member in fits)]
        losses = np.array([_losses(each, series, cuts, horizon) for each in methods])
        is_shared = ~np.isnan(losses).any(axis=0)
        weights = blend_weights(weights, losses[:, is_shared].sum(axis=1), is_shared.sum())
    return BlendFit(series, lead, fits, weights)


def _losses(
    method: Forecaster, series: TimeSeries, cuts: Sequence[int], horizon: int
) -> list[float]:
    return [
        np.nan
        if isinstance(made, LagwiseError)
        else quantile_loss(made.at_shares(mixture.SHARES), series.array[cut : cut + horizon])
        for cut, made in rolling_forecasts(method, series, cuts, horizon)
    ]


@dataclass(frozen=True, eq=False)
class BlendFit(FittedForecaster):
    """All but the forecast itself is the structural model's."""

    series: TimeSeries
    lead: StructuralFit
    others: dict[Member, FittedForecaster]
    weights: np.ndarray  # the lead's first
    width: float = 1.0  # the factor on the bands

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Tabulated:
        if not self.others:
            return self.lead.forecast(horizon, future)
        tables = [
            each.forecast(horizon, future).at_shares(mixture.SHARES)
            for each in self.others.values()
        ]
        made = averaged(self.lead.before_returns(horizon, future), tables, self.weights)
        table = mixture.stretched(made.quantiles, self.width, self.width).clip(made.floor)
        table = amounts.in_whole_items(table, self.lead.history.grain)
        return self.lead.returns.added_to(replace(made, quantiles=table))

    def components(self, horizon: int, future: pd.DataFrame | None = None) -> pd.DataFrame:
        table = self.lead.components(horizon, future)
        if self.others:
            table[OTHERS] = self.forecast(horizon, future).mean - table.sum(axis=1)
        return table[[LEVEL, *table.columns.drop(LEVEL)]]

    def members(self, horizon: int, future: pd.DataFrame | None = None) -> list[MemberForecast]:
        own = self.lead.members(horizon, future)
        found = [each._replace(weight=each.weight * self.weights[0]) for each in own]
        for (member, fit), weight in zip(self.others.items(), self.weights[1:], strict=True):
            made, method = fit.forecast(horizon, future), member.method
            line = pd.Series(made.median, made.index)
            found.append(MemberForecast(method.name, method.description, weight, line))
        return sorted(found, key=lambda each: -each.weight)

    @property
    def method(self) -> str:
        return self.lead.method

    @property
    def residuals(self) -> pd.Series:
        return self.lead.residuals

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.lead.findings

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.lead.measures

    def notes(self, horizon: int, future: pd.DataFrame | None = None) -> tuple[str, ...]:
        return self.lead.notes(horizon, future)
