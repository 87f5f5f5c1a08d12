"""The structural model: a series split into level, seasons, holidays, drivers and outliers.

It is the one place that decides which of these a series has. The recommended forecast takes them
out and puts them back, step 1 charts them, and the five steps suggest them as regressors.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.core.quiet import quietly
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.regressors import blocks
from lagwise.regressors.closures import closed_points
from lagwise.regressors.grid import Grid, grid_of, years_of
from lagwise.regressors.holiday_dates import listed_feasts
from lagwise.regressors.structure_terms import PlaceChoice, Terms, blocks_of, choose_terms
from lagwise.stats.level_regression import LevelFit, fit_level_regression, stacked

DAY = "Daily season"
SEASONS = (DAY, blocks.WEEK, blocks.YEAR, blocks.SEASON)
# The evidence that keeps a feast of the country, any other optional effect, and a season.
LIKELY, UNLIKELY, CLEAR_SEASON = 1.0, 10.0, 60.0
FEW_REPEATS = 12  # points that are seen in two seasons
SMALL_COUNT = 10
LONGEST_OWN_SEASON = 24  # a longer one is too sparsely seen for smoothing or SARIMA terms
LOG_BENEFIT = 0.05  # effects multiply, unless adding them leaves this much less error


class Effect(NamedTuple):
    """On the transform's scale, for the past and the steps ahead."""

    parts: dict[str, np.ndarray]
    variance: np.ndarray  # of their sum, from estimating them


@dataclass(frozen=True, eq=False)
class StructuralModel:
    series: TimeSeries  # with gaps at closures
    grid: Grid
    terms: Terms
    transform: Transform
    fit: LevelFit
    used: np.ndarray  # which columns vary in the past
    components: np.ndarray  # the name of each used column's
    fitted: dict[str, np.ndarray]  # each component's part of the past, by slot and row

    def evidence(self, component: str) -> float:
        return self.fit.evidence(self.components == component)

    @once
    def shown(self) -> tuple[str, ...]:
        """The components, less the trend and those that need evidence and lack it."""
        grid, terms = self.grid, self.terms
        needed = dict.fromkeys(() if grid.is_daily else terms.optional, UNLIKELY)
        if terms.place and needed:
            needed |= dict.fromkeys(listed_feasts(terms.place, *years_of(grid.starts)), LIKELY)
        if grid.slots == 1:
            needed |= {blocks.WEEK: LIKELY, blocks.CALENDAR: UNLIKELY}
            if not terms.place:  # a country's holidays are likely to matter; other dates are not
                needed[blocks.HOLIDAYS] = 2 * UNLIKELY
        for name, length in (
            (blocks.YEAR, self.series.year),
            (blocks.SEASON, max(terms.cycles, default=1)),
        ):
            if name in self.fitted and grid.slots == 1:
                needed[name] = self._needed_for_season(name, round(length))
        return tuple(
            name
            for name in self.fitted
            if name != blocks.TREND and (name not in needed or self.evidence(name) > needed[name])
        )

    def _needed_for_season(self, name: str, lag: int) -> float:
        """A season has so many terms that a random walk earns it fair evidence by chance."""
        values, signal = self.transformed, self.fit.level[0] + self.fitted[name][0]
        repeats = pd.Series(values[lag:] - values[:-lag]).dropna()
        if len(repeats) < min(FEW_REPEATS, lag):
            # So little overlaps that any shape would fit: what does overlap must agree closely.
            misses = (repeats - (repeats.median() if len(repeats) > 2 else 0)).abs()
            misses = misses.nsmallest(len(misses) - (len(misses) > 4))  # one may be an outlier
            is_close = misses.mean() < 0.6 * pd.Series(values).diff().abs().mean()
            return CLEAR_SEASON if is_close else np.inf
        if lag < 12 or self.evidence(name) > CLEAR_SEASON:
            return CLEAR_SEASON
        # A smooth season earns little more, but its rises and falls come again a season later.
        twelfths = np.arange(len(signal)) * 12 // lag
        changes = pd.Series(signal).groupby(twelfths).mean().diff()
        pairs = len(changes) - 13
        with quietly():
            is_echoed = pairs >= FEW_REPEATS / 2 and changes.autocorr(12) * np.sqrt(pairs) > 2.7
        return UNLIKELY if is_echoed else CLEAR_SEASON

    @once
    def transformed(self) -> np.ndarray:
        return self.transform.apply(self.series.array)

    @once
    def irregular(self) -> np.ndarray:
        """The level and the noise: the transformed values less every effect."""
        names = {
            *self.shown,
            *(name for name in SEASONS if self.leaves_season and name in self.fitted),
        }
        explained = sum(self.fitted[name] for name in self.fitted if name in names)
        return self.transformed - self.grid.scatter(
            explained + self.fit.level - self.fit.level.mean(axis=0)
        )

    @property
    def leaves_season(self) -> bool:
        """A short season that is seen often is no effect, so that forecasters can let it change."""
        period = self.series.period
        is_short = period <= LONGEST_OWN_SEASON and self.series.values.count() > 2 * period + 2
        return (
            is_short and not self.grid.is_daily and len(self.terms.cycles) + self.terms.natural <= 1
        )

    def effect(self, future: pd.DataFrame) -> Effect:
        """`future` has a row for each step ahead, and a column for each driver."""
        series, fit, grid, steps = self.series, self.fit, self.grid, len(future)
        names = [name for name in self.shown if not (self.leaves_season and name in SEASONS)]
        fitted, variance = self.fitted, np.zeros(steps)
        if steps and names:
            index = series.index.append(series.future_index(steps))
            grid = grid_of(index, len(series), series.frequency)
            drivers = {name: np.r_[series.drivers[name], future[name]] for name in series.drivers}
            design = stacked(list(blocks_of(self.terms, series, grid, drivers)), grid.slots)[
                self.used
            ]
            fitted = _parts(design, fit, self.components, grid.past_rows)
            variance = self._variance(design * np.isin(self.components, names)[:, None, None], grid)
        parts = {name: grid.scatter(fitted[name]) for name in names}
        if grid.slots > 1:
            recent = fit.level[:, -28:].mean(axis=1)
            parts = {DAY: (recent - recent.mean())[grid.slot], **parts}
        return Effect(parts, variance)

    def _variance(self, design: np.ndarray, grid: Grid) -> np.ndarray:
        """What the latest rows share with those ahead is in the level, however it was estimated."""
        past, rows = grid.past_rows, grid.row[grid.past :]
        fading = (1 - min(np.sqrt(self.fit.step_ratio), 1.0)) ** np.arange(past)[::-1]
        usual = design[:, :, :past] @ (fading / fading.sum())
        change = (design[:, :, rows.min() :] - usual[..., None]).swapaxes(0, 1)
        variance = np.sum(change * (self.fit.covariance @ change), axis=1)
        return variance[grid.slot[grid.past :], rows - rows.min()]


def fit_structure(
    series: TimeSeries,
    place: PlaceChoice = None,
    cycles: tuple[float, ...] = (),
    real: np.ndarray | np.bool_ = np.False_,
) -> StructuralModel:
    """`cycles` are season lengths beyond the series' own; `real` zeros are no closures."""
    if (closed := closed_points(series) & ~real).any():
        series = replace(series, values=series.values.mask(closed))
    grid = grid_of(series.index, len(series), series.frequency)
    transforms = _transforms(series, grid)
    if not series.drivers.shape[1] and (grid.is_daily or not grid.is_dated):  # one fit will do
        transforms = [
            min(
                transforms,
                key=lambda each: _roughness(
                    series, each, _unseasoned(each.apply(series.array), series)
                ),
            )
        ]
    terms = choose_terms(series, grid, transforms[0].apply(series.array), closed, place, cycles)
    if len(transforms) > 1:
        # With straight effects, as a bend would make up for the wrong transform.
        models = [_fitted(series, grid, replace(terms, bends=False), each) for each in transforms]
        best = min(models, key=lambda model: _roughness(series, model.transform, model.irregular))
        return _fitted(series, grid, terms, best.transform) if terms.bends else best
    return _fitted(series, grid, terms, transforms[0])


def is_small_count(values: np.ndarray) -> bool:
    seen = values[~np.isnan(values)]
    return bool(np.all(seen % 1 == 0) and seen.min() >= 0 and seen[-200:].mean() < SMALL_COUNT)


def _transforms(series: TimeSeries, grid: Grid) -> list[Transform]:
    values, lowest = series.array, np.nanmin(series.array)
    if lowest < 0 or is_small_count(values) or (lowest == 0 and not grid.is_daily):
        return [Transform()]
    # A small shift keeps quiet nights and days from dominating the log.
    log = Transform(0.0, 0.05 * float(np.nanmean(values)) if grid.is_daily else 0.0)
    return [log] if grid.slots > 1 else [log, Transform()]


def _unseasoned(values: np.ndarray, series: TimeSeries) -> np.ndarray:
    lag = series.period
    return values[lag:] - values[:-lag] if 1 < lag < series.values.count() / 2 else values


def _roughness(series: TimeSeries, transform: Transform, irregular: np.ndarray) -> float:
    """The log of the typical one-step change, in original units."""
    changes = np.abs(np.diff(irregular[~np.isnan(irregular)]))
    size = 2 * np.log(max(np.sqrt(changes).sum() / max(len(changes), 1), 1e-150))
    return size + (
        np.nanmean(transform.apply(series.array)) - LOG_BENEFIT if transform.is_log else 0
    )


def _parts(
    design: np.ndarray, fit: LevelFit, components: np.ndarray, past: int
) -> dict[str, np.ndarray]:
    parts = {}
    for name in dict.fromkeys(components.tolist()):
        own = components == name
        parts[name] = np.einsum("ksr,sk->sr", design[own], fit.coefficients[:, own])
        if name in (*SEASONS, blocks.CALENDAR):
            parts[name] -= parts[name][:, :past].mean(axis=1, keepdims=True)
    return parts


def _fitted(series: TimeSeries, grid: Grid, terms: Terms, transform: Transform) -> StructuralModel:
    table = grid.gather(transform.apply(series.array))
    unseen = np.isnan(table).all(axis=1)  # closed hours borrow a slot, and their fit goes unused
    table[unseen] = table[unseen.argmin()]
    drivers = {name: series.drivers[name].to_numpy() for name in series.drivers}
    every, seen = list(blocks_of(terms, series, grid, drivers)), ~np.isnan(table).all(axis=0)
    varies = [np.ptp(each.columns[..., seen, :] * 1.0, axis=-2) > 1e-9 for each in every]
    varies = [each.any(axis=0) if each.ndim > 1 else each for each in varies]
    chosen = [
        block._replace(columns=block.columns[..., keep])
        for block, keep in zip(every, varies, strict=True)
    ]
    components = np.repeat([each.component for each in chosen], list(map(np.sum, varies)))
    fit = fit_level_regression(table, chosen)
    fitted = _parts(stacked(chosen, grid.slots), fit, components, grid.past_rows)
    return StructuralModel(
        series, grid, terms, transform, fit, np.concatenate(varies), components, fitted
    )
