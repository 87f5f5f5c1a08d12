"""The structural model: a series split into level, seasons, holidays, events and drivers.

It is the one place that decides which of these a series has. The recommended forecast takes them
out and puts them back, step 1 charts them, and the five steps take them as regressors.

An effect that may not exist counts by its posterior probability, from its prior odds and its Bayes
factor, so that none enters or leaves with a jump.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.memo import once
from lagwise.core.timeseries import NO_DRIVERS, TimeSeries
from lagwise.core.transform import Transform
from lagwise.regressors.components import CALENDAR, DAY, SEASONS, TREND, UNLIKELY, YEAR
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.drivers.trust import MOST_LOG_VARIANCE, borne_out, tempered, within_reach
from lagwise.regressors.grid import Grid, grid_of
from lagwise.regressors.shared import SHARED, SIBLINGS, Shared
from lagwise.regressors.terms import (
    LONGEST_OWN_SEASON,
    PlaceChoice,
    Terms,
    choose_terms,
    design_of,
)
from lagwise.stats.level_regression import Design, LevelFit, fit_level_regression
from lagwise.stats.persistence import season_repeated, trend_kept_up
from lagwise.stats.probability import settled

STRAY = 16.0  # the most evidence that one value gives for an unlikely effect, as it may be a spike
STEADY = 15.0  # the t statistic of the growth at which half of it is taken to go on
REPEATED = 1 / 3  # the share of a yearly season that must come again for it to count in full
LOG_SHIFTS = (0.05, 0.3, 1.0)  # of the mean; they keep quiet times from dominating the log
LOG_BENEFIT = 0.1  # effects multiply, unless adding them leaves this much less error


class Effect(NamedTuple):
    """On the transform's scale."""

    parts: dict[str, np.ndarray]  # for the past and the steps ahead
    variance: np.ndarray  # of their sum at the steps ahead, from estimating them

    @property
    def total(self) -> np.ndarray:
        return sum(self.parts.values(), np.zeros(1))


@dataclass(frozen=True, eq=False)
class StructuralModel:
    series: TimeSeries  # with gaps at zeros, if it is a quantity
    grid: Grid
    terms: Terms
    shared: Shared | None
    transform: Transform
    fit: LevelFit
    used: np.ndarray  # which columns vary in the past
    components: np.ndarray  # the name of each used column's
    chances: np.ndarray  # that each used column's effect exists
    fitted: dict[str, np.ndarray]  # each component's part of the past, by slot and row
    day: np.ndarray  # each slot's level over the mean of them all, by row
    irregular: np.ndarray  # the level and the noise: the transformed values less every effect

    def chance(self, component: str) -> float:
        return float(self.chances[self.components == component].max(initial=0))

    @once
    def transformed(self) -> np.ndarray:
        return self.transform.apply(self.series.array)

    @property
    def has_own_season(self) -> bool:
        return _has_own_season(self.series, self.grid, self.terms)

    def effect(self, future: pd.DataFrame = NO_DRIVERS, without: Collection[str] = ()) -> Effect:
        """`future` has a row for each step ahead, and a column for each driver."""
        names, steps = [name for name in self.fitted if name not in without], len(future)
        fitted, variance = self.fitted, np.zeros(steps)
        grid = grid_of(self.series, steps) if steps else self.grid
        if steps and names:
            is_wanted = [name in names for name in self.components.tolist()]
            columns = self.columns(future) * _shares(self.chances * is_wanted)
            fitted = _parts(columns, self.fit, self.components, grid.past_rows, names)
            variance = self._variance(columns, grid)
        parts = {name: grid.scatter(fitted[name]) for name in names}
        if grid.slots > 1:
            parts = {DAY: self.day[:, -28:].mean(axis=1)[grid.slot], **parts}
            if TREND in parts:
                parts[TREND] = parts[TREND] + grid.scatter(grid.within_rows(fitted[TREND]))
        effect = Effect(parts, variance)
        return self._within_reach(effect) if steps else effect

    def columns(self, future: pd.DataFrame = NO_DRIVERS) -> np.ndarray:
        """The used ones as (slots, rows, k), for the past and the steps ahead."""
        return design_of(self.terms, self.series, self.shared, future).only(self.used).columns

    def _within_reach(self, effect: Effect) -> Effect:
        """Growth, and the drivers together, are trusted only near what they were seen to do."""
        (parts, variance), past = effect, len(self.series)
        if (growth := parts.get(TREND)) is not None:
            parts = parts | {TREND: tempered(growth, growth[:past])}
        names = [name for name in parts if name.startswith((DRIVER, SHARED + SIBLINGS))]
        if not names:
            return Effect(parts, variance)
        is_seen, is_log = ~np.isnan(self.series.array), self.transform.is_log
        seen = np.sum([parts[name][:past][is_seen] for name in names], axis=0)
        usual, errors = np.median(seen), self.grid.scatter(self.fit.residuals)[is_seen]
        seen = usual + borne_out(seen - usual, seen - usual + errors)
        if self.shared:
            seen = np.r_[seen, usual + np.array(self.shared.reach)]
        ahead = within_reach({name: parts[name][past:] for name in names}, seen, is_log)
        parts = parts | {name: np.r_[parts[name][:past], ahead[name]] for name in names}
        return Effect(parts, np.minimum(variance, MOST_LOG_VARIANCE) if is_log else variance)

    def _variance(self, columns: np.ndarray, grid: Grid) -> np.ndarray:
        """What the latest rows share with those ahead is in the level, however it was estimated."""
        past, rows = grid.past_rows, grid.row[grid.past :]
        fading = (1 - min(np.sqrt(self.fit.step_ratio), 1.0)) ** np.arange(past)[::-1]
        usual = fading / fading.sum() @ columns[:, :past]
        change = columns[:, rows.min() :] - usual[:, None]
        variance = (change @ self.fit.covariance * change).sum(axis=2)
        return variance[grid.slot[grid.past :], rows - rows.min()]

    def refitted(self, offset: np.ndarray, trust: np.ndarray) -> "StructuralModel":
        """With the effects measured again on the values plus `offset`, weighed by `trust`."""
        return _fitted(self.series, self.terms, self.shared, self.transform, offset, trust)


def fit_structure(
    series: TimeSeries,
    place: PlaceChoice = None,
    cycles: tuple[float, ...] = (),
    closed: np.ndarray | None = None,
    shared: Shared | None = None,
) -> StructuralModel:
    """`cycles` are season lengths beyond the series' own. `closed` gaps may show the holidays."""
    grid = grid_of(series)
    transforms = [Transform(0.0)] if shared else _transforms(series, grid)
    is_plain = not series.drivers.shape[1] and (grid.is_daily or not grid.is_dated)
    if transforms[1:] and (is_plain or grid.slots > 1):  # quicker than a fit of each

        def roughness(transform: Transform) -> float:
            return _roughness(series, transform, _unseasoned(transform.apply(series.array), series))

        transforms = [min(transforms, key=roughness)]
    closed = np.zeros(len(series), bool) if closed is None else closed
    transformed, is_lean = transforms[0].apply(series.array), bool(shared and shared.is_lean)
    terms = choose_terms(series, grid, transformed, closed, place, cycles, is_lean)
    if len(transforms) > 1:
        # With straight effects, as a bend would make up for the wrong transform.
        models = [_fitted(series, replace(terms, bends=False), shared, each) for each in transforms]
        best = min(models, key=lambda model: _roughness(series, model.transform, model.irregular))
        return _fitted(series, terms, shared, best.transform) if terms.bends else best
    return _fitted(series, terms, shared, transforms[0])


def fit_chance(
    sold: TimeSeries, place: PlaceChoice, cycles: tuple[float, ...], shared: Shared | None
) -> StructuralModel:
    """The same design for a series of ones and zeros: a linear probability model."""
    nothing, is_lean = np.zeros(len(sold)), bool(shared and shared.is_lean)
    terms = choose_terms(sold, grid_of(sold), nothing, nothing > 0, place, cycles, is_lean)
    return _fitted(sold, replace(terms, bends=False), shared, Transform(), robust=False)


def _has_own_season(series: TimeSeries, grid: Grid, terms: Terms) -> bool:
    """A short season that is seen often is left to the forecasters, which can let it change."""
    is_short = series.period <= LONGEST_OWN_SEASON and series.count > 2 * series.period + 2
    return is_short and not grid.is_daily and len(terms.cycles) + terms.natural <= 1


def _transforms(series: TimeSeries, grid: Grid) -> list[Transform]:
    values = series.array
    if np.nanmin(values) <= 0:
        return [Transform()]
    if series.grain:  # the square root steadies the spread of Poisson counts
        return [Transform(0.5)]
    logs = [Transform(0.0, share * float(np.nanmean(values))) for share in LOG_SHIFTS]
    if grid.slots > 1:
        return logs
    return [logs[0] if grid.is_daily else Transform(0.0), Transform()]


def _unseasoned(values: np.ndarray, series: TimeSeries) -> np.ndarray:
    lag = series.period
    return values[lag:] - values[:-lag] if 1 < lag < series.count / 2 else values


def _roughness(series: TimeSeries, transform: Transform, irregular: np.ndarray) -> float:
    """The log of the typical one-step change, in original units."""
    changes = np.abs(np.diff(irregular[~np.isnan(irregular)]))
    size = 2 * np.log(max(np.sqrt(changes).sum() / max(len(changes), 1), 1e-150))
    return size + (
        np.nanmean(transform.apply(series.array)) - LOG_BENEFIT if transform.is_log else 0
    )


def _parts(
    columns: np.ndarray, fit: LevelFit, components: np.ndarray, past: int, names: Iterable[str]
) -> dict[str, np.ndarray]:
    """The slots share a trend, which is 0 at the last row of the past. A season averages 0."""
    parts = {}
    for name in names:
        part = parts[name] = fit.effect(columns, components == name)
        if name == TREND:
            part[:] = (part - part[:, past - 1 : past]).mean(axis=0)
        if name in (*SEASONS, CALENDAR):
            part -= part[:, :past].sum(axis=1, keepdims=True) / past
    return parts


def _fitted(
    series: TimeSeries,
    terms: Terms,
    shared: Shared | None,
    transform: Transform,
    offset: np.ndarray | float = 0.0,
    trust: np.ndarray | None = None,
    robust: bool = True,
) -> StructuralModel:
    grid, transformed = grid_of(series), transform.apply(series.array)
    table = grid.gather(transformed + offset)
    unseen = np.isnan(table).all(axis=1)  # closed hours borrow a slot, and their fit goes unused
    table[unseen] = table[unseen.argmin()]
    every = design_of(terms, series, shared)
    seen = every.columns[:, ~np.isnan(table).all(axis=0)]
    # A block with a known prior has an effect even if this series never saw it.
    used = (np.ptp(seen, axis=1) > 1e-9).any(axis=0) | every.by_column(lambda x: bool(x.known))
    design = every.only(used)
    components = design.by_column(lambda block: block.component)
    weights = 1.0 if trust is None else np.nan_to_num(grid.gather(trust), nan=1.0)
    least = _poisson_noise(series, transform) if robust else 0.0
    whole = fit_level_regression(table, design, weights, robust, least)
    screened = np.concatenate([np.full(x.columns.shape[-1], x.chances) for x in every.blocks])
    fit, chances = _averaged(design, whole, screened[used])
    if series.year > LONGEST_OWN_SEASON:
        year = round(grid.past_rows * series.year / len(series))
        fit, chances = _as_repeated(design.columns, fit, chances, components == YEAR, year)
    chances[0] = _steadiness(fit) if transform.is_log else 0.0
    felt = dict.fromkeys(components[chances > 0].tolist())
    fitted = _parts(design.columns * _shares(chances), fit, components, grid.past_rows, felt)
    effects = {name: part for name, part in fitted.items() if name != TREND}
    if _has_own_season(series, grid, terms):  # which the forecasters follow, whatever its odds here
        seasons = [name for name in SEASONS if name in components]
        effects |= _parts(design.columns, whole, components, grid.past_rows, seasons)
    # Growth during the day is no season: taken for one, it would fall back at each midnight.
    level = fit.level + fit.effect(design.columns, components == TREND)
    day = level - level.mean(axis=0) - grid.within_rows(level)
    return StructuralModel(
        series=series,
        grid=grid,
        terms=terms,
        shared=shared,
        transform=transform,
        fit=fit,
        used=used,
        components=components,
        chances=chances,
        fitted=fitted,
        day=day,
        irregular=transformed - grid.scatter(day + sum(effects.values())),
    )


def _poisson_noise(series: TimeSeries, transform: Transform) -> float:
    """On the transform's scale, for small counts; 0 for other values."""
    if not series.grain:
        return 0.0
    mean = np.nanmean(series.array)
    return float(np.diff(transform.apply(mean + np.array([0, np.sqrt(mean * series.grain)])))[0])


def _shares(chances: np.ndarray) -> np.ndarray:
    """Of each column of the design. The coefficients allow for their chances, but for the trend."""
    return np.concatenate([chances[:1], chances[1:] > 0])


def _steadiness(fit: LevelFit) -> float:
    """The share of the past's compound growth that is sure enough to be an effect.

    It is less where the growth has slowed. The rest is left to the forecasters, which damp it.
    """
    t_squared = np.mean(fit.coefficients[:, 0] ** 2 / fit.covariance[:, 0, 0])
    if not (share := float(settled(1 - 1 / (1 + (t_squared / STEADY**2) ** 2)))):
        return 0.0
    rows = fit.level.shape[1]
    slope = fit.coefficients[:, 0].mean() / rows
    return share * trend_kept_up(fit.unexplained.mean(axis=0) + slope * np.arange(rows), slope) ** 2


def _as_repeated(
    columns: np.ndarray, fit: LevelFit, chances: np.ndarray, own: np.ndarray, year: int
) -> tuple[LevelFit, np.ndarray]:
    """What happened once is no season. `own` marks the columns of a year of that many rows."""
    if not chances[own].any():
        return fit, chances
    season = fit.effect(columns, own).mean(axis=0)
    share = season_repeated(fit.unexplained.mean(axis=0) + season, season, year) / REPEATED
    if share >= 1:
        return fit, chances
    return fit.averaged(own, max(share, 0)), np.where(own, chances * max(share, 0), chances)


def _averaged(design: Design, whole: LevelFit, chances: np.ndarray) -> tuple[LevelFit, np.ndarray]:
    """Over whether each doubtful effect exists, the least likely first; and each column's chance.

    `chances` are those that a screen gave. A component's doubtful blocks stand or fall together.
    """
    fit = whole
    for column in np.flatnonzero(chances < 1):
        fit = fit.averaged(np.arange(len(chances)) == column, chances[column])
    if len(design.columns) > 1:  # the slots' shared penalties have evidence enough to shrink noise
        return fit, chances
    doubtful = {(x.log_odds, x.component) for x in design.blocks if x.log_odds is not None}
    for log_odds, component in sorted(doubtful):
        is_own = [(x.log_odds, x.component) == (log_odds, component) for x in design.blocks]
        if (own := np.array(is_own)[design.owners]).any():
            part = whole.effect(design.columns, own)
            evidence = whole.evidence(own, part, STRAY if log_odds <= UNLIKELY else np.inf)
            chances[own] = chance = float(settled(special.expit(log_odds + evidence / 2)))
            fit = fit.averaged(own, chance) if chance < 1 else fit
    return fit, chances
