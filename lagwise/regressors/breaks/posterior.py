"""Spikes, temporary changes and level shifts, each with its probability.

    value = level + offset + noise,   the level being a random walk with drift, the noise an AR(1)

At any point a break may start, with an offset of Cauchy size. A spike's lasts for that point, a
steady change's for a spell, a fading change's wanders back during a longer spell, and a shift's
stays. How often each kind starts and how long spells last have priors that the series' own past
updates. Several ways in which the level and the noise may move are weighed by their likelihood.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from lagwise.core.memo import once
from lagwise.kernel import breaks as kernel
from lagwise.kernel.breaks import FADING, NO_BREAK, SHIFT, SPIKE, STEADY
from lagwise.stats.probability import NEGLIGIBLE, Duration, quantiles

# Breaks of each kind that a series is expected to have in its first PRIOR_POINTS.
PRIOR_COUNTS = {SPIKE: 0.8, STEADY: 0.2, FADING: 0.2, SHIFT: 0.15}
PRIOR_POINTS = 100
SHORTEST_SPELL = 2.7  # points that a steady change typically lasts in weekly or coarser data
SHIFT_SPELL = 4  # data with longer spells are finer: they show more changes, but no more shifts
FADING_SPELLS = 4  # a fading change typically lasts this many times as long as a steady one
# How a series may move between breaks: the level's steps' share of the variance of a whole step,
# and the autocorrelation of the noise.
DYNAMICS = np.array([(0, 0), (0.015, 0), (0.15, 0), (0.6, 0), (0.97, 0), (0.002, 0.4), (0.02, 0.7)])
TELLING_POINTS = 300  # the latest, by which those are weighed and the priors updated
NEARBY = 41  # points whose spread counts where it is larger than usual
AFTERSHOCKS = 2.2  # shifts that follow a shift, or a point of a fading change
MOST_SHIFTED = 0.7  # the weight that those can reach, as the level may shift back
UNFELT = 0.004  # a weight that moves no quantile
FEWEST = 8
TEMPORARY = [SPIKE, STEADY, FADING]


class Story(NamedTuple):
    """Ways in which the future may depart from the level's forecast: a row each, by step."""

    weight: np.ndarray
    offset: np.ndarray
    variance: np.ndarray

    @property
    def expected_offset(self) -> np.ndarray:
        return (self.weight * self.offset).sum(axis=0)


class _Prior(NamedTuple):
    rates: np.ndarray  # the chance that each kind starts at a point
    durations: np.ndarray  # a `Duration` of each kind's spells, from their second point on


@dataclass(frozen=True, eq=False)
class Breaks:
    """The posterior. Its tables have a row for each point and a column for each kind."""

    chances: np.ndarray  # that it is under way
    starts: np.ndarray  # that it starts
    offsets: np.ndarray  # the chance times the size; for a shift, at its start only
    latest: np.ndarray  # the hypotheses after the last point, in the kernel's fields
    durations: np.ndarray

    @classmethod
    def none(cls, points: int) -> "Breaks":
        nothing = np.zeros((points, kernel.N_KINDS))
        return cls(
            nothing, nothing, nothing, np.zeros((0, kernel.FIELDS)), np.ones((kernel.N_KINDS, 2))
        )

    @once
    def chance_of_passing(self) -> np.ndarray:
        """That a point is part of a spike or of a temporary change."""
        return self.chances[:, SPIKE:SHIFT].sum(axis=1)

    @once
    def passing(self) -> np.ndarray:
        """The expected offset of those."""
        return self.offsets[:, SPIKE:SHIFT].sum(axis=1)

    @property
    def shifts_to_come(self) -> np.ndarray:
        """What moves each point to the latest level."""
        return self.offsets[:, SHIFT].sum() - np.cumsum(self.offsets[:, SHIFT])

    def only(self, counts: np.ndarray) -> "Breaks":
        """With the points that do not count taken as ordinary."""
        seen = np.flatnonzero(self.chances.any(axis=1))
        latest = self.latest if counts[seen[-1:]].all() else self.latest[:0]
        tables = np.array([self.chances, self.starts, self.offsets]) * counts[:, None]
        return Breaks(tables[0], tables[1], tables[2], latest, self.durations)

    def stories(self, horizon: int) -> Story:
        """What becomes of the latest points, and further breaks like the earlier ones."""
        stories = _mixed_in(self._endings(horizon), *self._further_changes(horizon))
        share, variance = self._aftershocks(horizon)
        weights, offsets, variances = _mixed_in(
            stories, share, Story(*stories).expected_offset, variance
        )
        weights = np.maximum(weights - UNFELT, 0)
        is_felt = weights.any(axis=1)
        return Story((weights / weights.sum(axis=0))[is_felt], offsets[is_felt], variances[is_felt])

    def _endings(self, horizon: int) -> np.ndarray:
        """The offset has gone, is steady for a while, fades, or stays: a story for each kind."""
        if not len(self.latest):
            return np.array([1.0, 0, 0])[:, None, None] * np.ones(horizon)
        steps = np.arange(1, horizon + 1)
        levels, offsets, _, kinds, ages, weights, *_ = self.latest.T[..., None]
        lasting = levels + offsets * (kinds == SHIFT)
        lasting -= (weights * lasting).sum()
        is_spell, is_fading = (kinds == STEADY) | (kinds == FADING), kinds == FADING
        spells = Duration(*self.durations.T[:, kinds.astype(int)]).given(np.maximum(ages - 2, 0))
        goes_on = is_spell * spells.survival(steps - (ages < 2))
        left = offsets * np.where(is_fading, kernel.PERSISTENCE**steps, 1)
        unrest = is_fading * ((kernel.UNREST * left) ** 2).cumsum(axis=1)
        # A spell that is over is as a spike. Each kind gets the mean and variance of its mixture.
        ongoing, over = (
            np.eye(kernel.N_KINDS)[:, x[:, 0].astype(int)]
            for x in (kinds, np.where(is_spell, SPIKE, kinds))
        )
        on, off = weights * goes_on, weights * (1 - goes_on)
        chances = ongoing @ on + over @ off
        means = (ongoing @ (on * (lasting + left)) + over @ (off * lasting)) / (chances + 1e-300)
        squares = ongoing @ (on * (unrest + (lasting + left) ** 2)) + over @ (off * lasting**2)
        return np.array([chances, means, np.maximum(squares / (chances + 1e-300) - means**2, 0)])

    def _further_changes(self, horizon: int) -> np.ndarray:
        """Spikes and temporary changes take up the share of time that they did before.

        The first counts as half of one, so that one wild value does not widen any band.
        """
        chance, starts = self.chance_of_passing, self.starts[:, SPIKE:SHIFT].sum(axis=1)
        count, steps, is_likely = starts.sum(), np.arange(1, horizon + 1), chance > NEGLIGIBLE
        if count <= 0.5 or not is_likely.any():
            return np.zeros((3, horizon))
        share = np.minimum(chance.sum(), count * steps) / (len(chance) + PRIOR_POINTS)
        share *= 1 - 0.5 / count
        sizes, weights = self.passing[is_likely] / chance[is_likely], chance[is_likely]
        low, middle, high = _weighted_quantiles(
            sizes, weights - NEGLIGIBLE, special.ndtr([-1, 0, 1])
        )
        spread = min(middle - low, high - middle)
        return np.array([share, np.full(horizon, middle), np.full(horizon, spread**2)])

    def _aftershocks(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """While a break is under way, shifts of its size may follow it (a Hawkes process).

        This gives the chance of one by each step, and the variance that it brings.
        """
        is_under_way = self.chances[self.chances.any(axis=1)][-1:, STEADY:].sum()
        memory = self.durations[FADING].sum() / self.durations[FADING, 0]
        recency = np.exp(np.arange(1 - len(self.chances), 1) / memory) / memory
        count = recency @ (self.starts[:, SHIFT] + self.chances[:, FADING])
        size = recency @ np.abs(self.offsets[:, FADING:]).sum(axis=1) / (count + 1e-12)
        expected = AFTERSHOCKS * is_under_way * count * np.arange(1, horizon + 1)
        return -MOST_SHIFTED * np.expm1(-expected / MOST_SHIFTED), np.full(horizon, size**2)


def _mixed_in(
    stories: np.ndarray, share: np.ndarray, offset: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    """With one more story, which takes that share of the weight from the others."""
    stories[0] *= 1 - share
    return np.concatenate([stories, np.array([share, offset, variance])[:, None]], axis=1)


def find_breaks(
    values: np.ndarray, typical_spell: float, least_noise: np.ndarray | float = 0.0
) -> Breaks:
    """`values` have no season, and NaN at gaps. A steady change typically lasts `typical_spell`."""
    seen = np.flatnonzero(~np.isnan(values))
    if len(seen) < FEWEST or not (unit := float(np.ptp(values[seen]))):
        return Breaks.none(len(values))
    lag = max(len(seen) // 10, 1)
    drift = quantiles((values[seen[lag:]] - values[seen[:-lag]]) / (seen[lag:] - seen[:-lag]), 0.5)
    level_only = (values[seen] - drift * seen - values[seen[0]]) / unit
    least = (least_noise + 0 * values)[seen] / unit
    variance = np.maximum(_step_spread(level_only), np.sqrt(2) * least) ** 2
    prior, recent = _first_prior(typical_spell), slice(-TELLING_POINTS, None)
    logliks, tables, _ = kernel.weigh_breaks(level_only[recent], variance[recent], DYNAMICS, *prior)
    weights = np.maximum(special.softmax(logliks) - NEGLIGIBLE, 0)
    weights /= weights.sum()
    prior = _updated(typical_spell, *(tables.T @ weights).T[:2])
    _, tables, latest = kernel.weigh_breaks(level_only, variance, DYNAMICS[weights > 0], *prior)
    weights, whole = weights[weights > 0], np.zeros((3, len(values), kernel.N_KINDS))
    whole[:, seen] = (tables.T @ weights).T
    latest = _pooled(latest, weights, unit)
    return Breaks(whole[0], whole[1], unit * whole[2], latest, prior.durations)


def _pooled(latest: np.ndarray, weights: np.ndarray, unit: float) -> np.ndarray:
    """The last hypotheses under all dynamics, each around its own mean level. In place."""
    levels, offsets, _, kinds, _, chances, *_ = latest.T
    levels -= (chances * (levels + offsets * (kinds == SHIFT))).sum(axis=0)
    levels *= unit
    offsets *= unit
    chances *= weights
    return latest[chances.T > 0]


def _step_spread(values: np.ndarray) -> np.ndarray:
    """The deviation of one step. Large steps that are common count, as they are no breaks."""
    sizes = np.abs(values - np.append(values[1], values[:-1]))
    typical = special.ndtri(0.75)
    usual = quantiles(sizes, 0.5) / typical
    for _ in range(2):
        usual = np.sqrt((np.minimum(sizes, 3 * usual) ** 2).mean())
    nearby = ndimage.median_filter(sizes, min(NEARBY, len(sizes)), mode="mirror") / typical
    return np.maximum(nearby, max(usual, 1e-4))


@cache
def _first_prior(typical_spell: float) -> _Prior:
    return _updated(typical_spell, *np.zeros((2, 1, kernel.N_KINDS)))


def _updated(typical_spell: float, chances: np.ndarray, starts: np.ndarray) -> _Prior:
    """Gamma and beta priors, after the breaks that are over."""
    begun = starts.sum(axis=0)
    counts, lengths = np.maximum(begun - chances[-1], 0), chances.sum(axis=0) / (begun + 1e-12)
    rates, durations = np.zeros(kernel.N_KINDS), np.ones((kernel.N_KINDS, 2))
    for kind, count in PRIOR_COUNTS.items():
        count *= min(SHIFT_SPELL / typical_spell, 1) if kind == SHIFT else 1
        rates[kind] = (count + counts[kind]) / (PRIOR_POINTS + len(chances))
    rates[NO_BREAK] = 1 - rates.sum()
    for kind, typical in ((STEADY, typical_spell), (FADING, FADING_SPELLS * typical_spell)):
        steps = counts[kind] * (lengths[kind] - 1)
        durations[kind] = Duration.typically(typical - 1).after(counts[kind], steps)
    return _Prior(rates, durations)


def _weighted_quantiles(values: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    order = values.argsort()
    cumulative = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(shares, cumulative, values[order])
