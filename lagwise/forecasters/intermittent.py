"""Intermittent demand: how often it comes, and how large it then is (Teunter et al. 2011)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

from lagwise.core.distribution import Sampled, correlated_ranks
from lagwise.core.times import extended
from lagwise.core.timeseries import TimeSeries
from lagwise.forecasters.innovations import require_observations
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.grid import days_within, row_spans, years_of
from lagwise.regressors.holiday_dates import holidays_of
from lagwise.regressors.shock_terms import shock_terms
from lagwise.stats.rate_regression import rate_effects

MANY_ZEROS = 0.35
ORDERLY = 0.8  # demand that recurs this often, a step or a season later, is not sporadic
DISCOUNTS = np.array([1.0, 0.99, 0.97, 0.93, 0.87, 0.8])  # of the past, at each step
ONE_OFF = 6.0  # times the upper quartile of the other sizes
PATHS = 2000
LARGEST_EFFECT = 6.0  # on the log, however far out a driver's future value is
GOLDEN = (5**0.5 - 1) / 2


def is_intermittent(series: TimeSeries) -> bool:
    """Not where the zeros are orderly, as at night."""
    values = series.array[-max(100, 8 * series.period) :]
    seen = values[~np.isnan(values)]
    if (
        series.floor < 0
        or not np.nansum(series.array)
        or np.sum(seen == 0) <= MANY_ZEROS * len(seen)
    ):
        return False
    return max(_recurrence(values, lag) for lag in (1, series.period)) < ORDERLY


def _recurrence(values: np.ndarray, lag: int) -> float:
    """How often demand is followed by demand `lag` steps later."""
    later = values[lag:][values[:-lag] > 0]
    return np.count_nonzero(later > 0) / (np.count_nonzero(~np.isnan(later)) + 1)


@dataclass(frozen=True)
class Intermittent:
    """Drivers, events and a named country's holidays multiply the chance and the sizes."""

    assumptions: Assumptions = Assumptions()
    name: ClassVar[str] = "Intermittent demand"

    def fit(self, series: TimeSeries) -> "IntermittentFit":
        require_observations(series)
        values = series.array
        season = _season(values, series.period)
        positions = (np.arange(len(values)) - len(values)) % series.period
        exposure, sold = ~np.isnan(values) * season[positions], values > 0
        columns = _columns(series, self.assumptions, pd.DataFrame())
        effects = _effects(values, columns, exposure)
        on_chance, on_size = np.exp(columns.to_numpy() @ effects.to_numpy()).T
        chance, discount = _chance(sold * 1.0, exposure * on_chance)
        is_whole = bool(np.all(values[sold] % 1 == 0))
        sizes, ages = (
            _scaled(values, 1 / on_size, is_whole)[sold],
            len(values) - np.flatnonzero(sold),
        )
        is_usual = sizes <= ONE_OFF * np.quantile(sizes, 0.75, method="lower")
        is_usual |= len(sizes) < 4 or np.sum(~is_usual) > 2
        one_offs = np.flatnonzero(sold)[~is_usual]
        is_usual[~is_usual] = [self.assumptions.keeps(series.index, at) for at in one_offs]
        levels, shares = _sizes(sizes[is_usual], discount ** (ages[is_usual] / 2))
        memory = min(1 / max(1 - discount, 1e-9), len(values))
        return IntermittentFit(
            series, self.assumptions, chance * season, levels, shares, effects, memory, one_offs
        )


@dataclass(frozen=True, eq=False)
class IntermittentFit:
    series: TimeSeries
    assumptions: Assumptions
    chances: np.ndarray  # of demand, at each step of the coming season
    sizes: np.ndarray  # in order
    shares: np.ndarray  # cumulative, of the sizes
    effects: pd.DataFrame  # of each column, on the logs of the chance and the size
    memory: float  # the steps that the rate is in effect measured over
    one_offs: np.ndarray  # the positions of sizes that are set aside, or that the user keeps

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> Sampled:
        """Every driver's future must be known."""
        future = pd.DataFrame(index=range(horizon)) if future is None else future
        columns = _columns(self.series, self.assumptions, future).iloc[-horizon:]
        logs = columns[self.effects.index].to_numpy() @ self.effects.to_numpy()
        on_chance, on_size = np.exp(logs.clip(-LARGEST_EFFECT, LARGEST_EFFECT)).T
        # Doubt about the rate ties the steps together, and so widens a lead time's total.
        psi = np.r_[1.0, np.full(horizon - 1, 1 / self.memory)]
        ranks = correlated_ranks(psi, PATHS)
        beyond = 1 - (ranks + 0.5) / PATHS
        chance = np.resize(self.chances, horizon) * on_chance
        on_size, chance = on_size * chance.clip(1), chance.clip(1e-9, 1)  # keeps the mean
        size = self.shares.searchsorted(1 - beyond / chance).clip(max=len(self.sizes) - 1)
        sizes = _scaled(self.sizes[size], on_size, bool(np.all(self.sizes % 1 == 0)), ranks)
        samples = np.where(beyond < chance, sizes, 0.0)
        return Sampled(self.series.future_index(horizon), samples, floor=0.0)


def _columns(series: TimeSeries, assumptions: Assumptions, future: pd.DataFrame) -> pd.DataFrame:
    """For the past and the steps ahead. A driver counts from its usual value, in its own range."""
    index, past = extended(series.index, after=len(future)), series.drivers
    table = shock_terms(assumptions.shocks, index, series.frequency)
    for name, values in past.items():
        whole = np.r_[values, future.get(name, ())]
        table[name] = np.nan_to_num((whole - values.median()) / (values.max() - values.min() or 1))
    if assumptions.place and 0 < series.frequency.days <= 7:
        starts, ends = row_spans(index, series.frequency)
        days_off = holidays_of(assumptions.place, *years_of(starts)).days_off
        table[f"the holidays of {assumptions.place.name}"] = days_within(days_off, starts, ends)
    return table.astype(float)


def _effects(values: np.ndarray, columns: pd.DataFrame, exposure: np.ndarray) -> pd.DataFrame:
    table, seen = pd.DataFrame(0.0, columns.columns, ["chance", "size"]), exposure > 0
    if columns.shape[1]:
        given = columns.to_numpy()[seen], exposure[seen]
        on_mean = rate_effects(values[seen], *given)
        table["chance"] = rate_effects((values[seen] > 0) * 1.0, *given) * (on_mean != 0)
        table["size"] = on_mean - table["chance"]
    return table


def _scaled(
    sizes: np.ndarray, factors: np.ndarray, is_whole: bool, turns: np.ndarray | None = None
) -> np.ndarray:
    """Whole sizes stay whole and keep their mean: they round up and down by evenly spread turns."""
    turns = np.arange(len(sizes)) if turns is None else turns
    return (
        np.maximum(np.floor(sizes * factors + turns * GOLDEN % 1), 1)
        if is_whole
        else sizes * factors
    )


def _chance(sold: np.ndarray, exposure: np.ndarray) -> tuple[float, float]:
    """The chance of demand, and the discount, each discount counting by its likelihood."""
    usual = sold.sum() / exposure.sum()
    counts, totals = np.array(
        [lfilter([1], [1, -each], [sold, exposure]) for each in DISCOUNTS]
    ).swapaxes(0, 1)
    chances = (counts + usual) / (totals + 1)
    expected = (chances[:, :-1] * exposure[1:]).clip(1e-3, 1 - 1e-3)
    loglik = np.log(np.where(sold[1:] > 0, expected, 1 - expected)).sum(axis=1)
    weights = np.exp(loglik - loglik.max())
    return float(np.average(chances[:, -1], weights=weights)), np.average(
        DISCOUNTS, weights=weights
    )


def _season(values: np.ndarray, period: int) -> np.ndarray:
    """Factors on the chance from the first step ahead, shrunk by the share that is luck."""
    seen = np.flatnonzero(~np.isnan(values))
    positions, sold = (seen - len(values)) % period, values[seen] > 0
    counts, usual = np.bincount(positions, minlength=period), sold.mean()
    if counts.max() < 3 or usual == 1:
        return np.ones(period)
    rates = np.bincount(positions, sold, period) / np.maximum(counts, 1)
    chi_square = np.sum(counts * (rates - usual) ** 2) / (usual * (1 - usual))
    luck = period + 2 * np.sqrt(period)
    return np.where(counts > 0, 1 + max(1 - luck / max(chi_square, 1), 0) * (rates / usual - 1), 0)


def _sizes(sizes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Past sizes, and a smooth spread around their mean for those that have not been seen yet."""
    weights = np.maximum(weights, 1e-9)
    mean, shares = np.average(sizes, weights=weights), (np.arange(50) + 0.5) / 50
    is_whole = np.all(sizes % 1 == 0)
    smooth = stats.geom.ppf(shares, 1 / mean) if is_whole and mean > 1 else None
    if smooth is None:
        smooth = np.ones(50) if is_whole else -mean * np.log1p(-shares)
    every, mass = np.r_[sizes, smooth], np.r_[weights, np.full(50, 2 * weights.max() / 50)]
    order = every.argsort()
    return every[order], np.cumsum(mass[order]) / mass.sum()
