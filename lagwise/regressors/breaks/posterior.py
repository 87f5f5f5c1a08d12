"""Spikes, temporary changes and level shifts, each with its probability.

    value = level + offset + noise,   the level being a random walk with drift, the noise an AR(1)

At any point a break may start, with an offset of Cauchy size. A spike's lasts for that point, a
steady change's for a spell, a fading change's wanders back during a longer spell, and a shift's
stays. How often each kind starts and how long spells last have priors that the series' own past
updates. Several ways in which the level and the noise may move are weighed by their likelihood.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from lagwise.kernel import breaks as kernel
from lagwise.kernel.breaks import FADING, NO_BREAK, SHIFT, SPIKE, STEADY
from lagwise.stats.probability import NEGLIGIBLE, Duration

# Breaks of each kind that a series is expected to have in its first PRIOR_POINTS.
PRIOR_COUNTS = {SPIKE: 0.8, STEADY: 0.2, FADING: 0.2, SHIFT: 0.15}
PRIOR_POINTS = 100
SHORTEST_SPELL = 2.7  # points that a steady change typically lasts in weekly or coarser data
FADING_SPELLS = 4  # a fading change typically lasts this many times as long as a steady one
TYPICAL_SIZE = 6.0  # of a break, in deviations of one step
# How a series may move between breaks: the level's steps' share of the variance of a whole step,
# and the autocorrelation of the noise.
DYNAMICS = ((0, 0), (0.015, 0), (0.15, 0), (0.6, 0), (0.97, 0), (0.002, 0.4), (0.02, 0.7))
TELLING_POINTS = 400  # the latest, by which those are weighed
NEARBY = 41  # points whose spread counts where it is larger than usual
AFTERSHOCKS = 1.5  # shifts that follow a shift, or a point of a fading change
MOST_SHIFTED = 0.7  # the weight that further shifts can reach, as the level may shift back
UNFELT = 0.001  # a weight that moves no quantile
FEWEST = 8
TEMPORARY = [SPIKE, STEADY, FADING]


class Story(NamedTuple):
    """One way in which the future may depart from the level's forecast, at each step."""

    weight: np.ndarray
    offset: np.ndarray
    variance: np.ndarray


class _Prior(NamedTuple):
    rates: np.ndarray  # the chance that each kind starts at a point
    durations: dict[int, Duration]  # of the spells, from their second point on


@dataclass(frozen=True, eq=False)
class Breaks:
    """The posterior. Its tables have a row for each point and a column for each kind."""

    chances: np.ndarray  # that it is under way
    starts: np.ndarray  # that it starts
    offsets: np.ndarray  # the chance times the size; for a shift, at its start only
    latest: np.ndarray  # the hypotheses after the last point, in the kernel's fields
    durations: dict[int, Duration]

    @classmethod
    def none(cls, points: int) -> "Breaks":
        nothing = np.zeros((points, kernel.N_KINDS))
        return cls(nothing, nothing, nothing, np.zeros((0, kernel.FIELDS)), {})

    @property
    def chance_of_passing(self) -> np.ndarray:
        """That a point is part of a spike or of a temporary change."""
        return self.chances[:, TEMPORARY].sum(axis=1)

    @property
    def passing(self) -> np.ndarray:
        """The expected offset of those."""
        return self.offsets[:, TEMPORARY].sum(axis=1)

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

    def stories(self, horizon: int) -> list[Story]:
        """What becomes of the latest points, and further breaks like the earlier ones."""
        if not self.durations:
            return self._endings(horizon)
        further = [self._further_changes(horizon), self._further_shifts(horizon)]
        calm = np.prod([1 - each.weight for each in further], axis=0)
        latest = [each._replace(weight=each.weight * calm) for each in self._endings(horizon)]
        felt = (x._replace(weight=(x.weight - UNFELT).clip(0)) for x in (*latest, *further))
        return [each for each in felt if each.weight.any()]

    def _endings(self, horizon: int) -> list[Story]:
        """The offset has gone, is steady for a while, fades, or stays."""
        steps, nothing = np.arange(1, horizon + 1), np.zeros(horizon)
        if not len(self.latest):
            return [Story(nothing + 1, nothing, nothing)]
        levels, offsets, _, kinds, ages, weights, *_ = self.latest.T
        lasting = levels + offsets * (kinds == SHIFT)
        lasting -= weights @ lasting
        groups: dict[int, list[Story]] = {}
        for kind, age, level, offset, weight in zip(
            kinds, ages, lasting, offsets, weights, strict=True
        ):
            goes_on = nothing
            if kind in self.durations:
                goes_on = self.durations[kind].given(max(age - 2, 0)).survival(steps - (age < 2))
                left = offset * (kernel.PERSISTENCE**steps if kind == FADING else nothing + 1)
                variance = np.cumsum((kernel.UNREST * left) ** 2) * (kind == FADING)
                groups.setdefault(kind, []).append(Story(weight * goes_on, level + left, variance))
            over = Story(weight * (1 - goes_on), nothing + level, nothing)
            groups.setdefault(kind if kind in (NO_BREAK, SHIFT) else SPIKE, []).append(over)
        return [_merged(group) for group in groups.values()]

    def _further_changes(self, horizon: int) -> Story:
        """Spikes and temporary changes take up the share of time that they did before.

        The first teaches nothing about a second, so one wild value does not widen any band.
        """
        chance, starts = self.chance_of_passing, self.starts[:, TEMPORARY].sum(axis=1)
        count, steps = starts.sum(), np.arange(1, horizon + 1)
        share = np.minimum(chance.sum(), count * steps) / (len(chance) + PRIOR_POINTS)
        share *= max(count - 1, 0) / max(count, 1)
        is_likely = chance > NEGLIGIBLE
        if not is_likely.any():
            return Story(0 * share, 0 * share, 0 * share)
        sizes, weights = self.passing[is_likely] / chance[is_likely], chance[is_likely]
        low, middle, high = _quantiles(sizes, weights - NEGLIGIBLE, special.ndtr([-1, 0, 1]))
        spread = min(middle - low, high - middle)
        return Story(share, np.full(horizon, middle), np.full(horizon, spread**2))

    def _further_shifts(self, horizon: int) -> Story:
        """At the rate of the earlier shifts, and sooner while unrest lasts (a Hawkes process)."""
        points, fading = len(self.chances), self.durations[FADING]
        memory = sum(fading) / fading.ended
        recency = np.exp((np.arange(points) + 1 - points) / memory)[:, None] / memory
        chances = np.c_[self.starts[:, SHIFT], self.chances[:, FADING]]
        sizes = np.abs(self.offsets[:, [SHIFT, FADING]]) / (chances + 1e-12)
        is_unsettled = self.chances[self.chances.any(axis=1)][-1:, STEADY:].sum()
        rates = AFTERSHOCKS * is_unsettled * chances * recency
        rates[:, 0] += chances[:, 0] / (points + PRIOR_POINTS)
        size = np.sum(rates * sizes) / (rates.sum() + 1e-12)
        weight = -np.expm1(-rates.sum() * np.arange(1, horizon + 1) / MOST_SHIFTED) * MOST_SHIFTED
        return Story(weight, np.zeros(horizon), np.full(horizon, size**2))


def find_breaks(
    values: np.ndarray, typical_spell: float, least_noise: np.ndarray | float = 0.0
) -> Breaks:
    """`values` have no season, and NaN at gaps. A steady change typically lasts `typical_spell`."""
    seen = np.flatnonzero(~np.isnan(values))
    if len(seen) < FEWEST or not (unit := float(np.ptp(values[seen]))):
        return Breaks.none(len(values))
    lag = max(len(seen) // 10, 1)
    drift = np.median((values[seen][lag:] - values[seen][:-lag]) / (seen[lag:] - seen[:-lag]))
    level_only = (values[seen] - drift * seen - values[seen[0]]) / unit
    least = np.broadcast_to(least_noise, values.shape)[seen] / unit
    variance = np.maximum(_step_spread(level_only), np.sqrt(2) * least) ** 2
    runs = [_Run(level_only, variance, *each) for each in DYNAMICS]
    first = _updated(typical_spell, np.zeros((0, kernel.N_KINDS)), np.zeros((0, kernel.N_KINDS)))
    weights = special.softmax([run.loglik(first) for run in runs])
    weights = np.maximum(weights - NEGLIGIBLE, 0)
    weighed = [(x / weights.sum(), run) for x, run in zip(weights, runs, strict=True) if x]
    chances, starts, *_ = _averaged(weighed, first)
    prior = _updated(typical_spell, chances, starts)
    *tables, latest = _averaged(weighed, prior)
    whole = np.zeros((3, len(values), kernel.N_KINDS))
    whole[:, seen] = tables
    latest[:, [kernel.LEVEL, kernel.OFFSET]] *= unit
    return Breaks(whole[0], whole[1], unit * whole[2], latest, prior.durations)


def _step_spread(values: np.ndarray) -> np.ndarray:
    """The deviation of one step. Large steps that are common count, as they are no breaks."""
    sizes = np.abs(np.diff(values, prepend=values[1]))
    typical = special.ndtri(0.75)
    usual = np.median(sizes) / typical
    for _ in range(2):
        usual = np.sqrt(np.mean(np.minimum(sizes, 3 * usual) ** 2))
    nearby = ndimage.median_filter(sizes, min(NEARBY, len(sizes)), mode="mirror") / typical
    return np.maximum(nearby, max(usual, 1e-4))


def _updated(typical_spell: float, chances: np.ndarray, starts: np.ndarray) -> _Prior:
    """Gamma and beta priors, after the breaks that are over."""
    under_way = chances[-1] if len(chances) else np.zeros(kernel.N_KINDS)
    counts = np.maximum(starts.sum(axis=0) - under_way, 0)
    rates = np.zeros(kernel.N_KINDS)
    for kind, count in PRIOR_COUNTS.items():
        # Finer data show more of the changes that pass, but no more of those that stay.
        count *= SHORTEST_SPELL / typical_spell if kind == SHIFT else 1
        rates[kind] = (count + counts[kind]) / (PRIOR_POINTS + len(chances))
    rates[NO_BREAK] = 1 - rates.sum()
    durations = {}
    for kind, typical in ((STEADY, typical_spell), (FADING, FADING_SPELLS * typical_spell)):
        mean_length = chances[:, kind].sum() / max(starts[:, kind].sum(), 1e-12)
        steps = counts[kind] * (mean_length - 1)
        durations[kind] = Duration.typically(typical - 1).after(counts[kind], steps)
    return _Prior(rates, durations)


class _Run:
    """The model under one of DYNAMICS."""

    def __init__(
        self, values: np.ndarray, step_variance: np.ndarray, share: float, correlation: float
    ) -> None:
        shock = (1 - share) * (1 + correlation) / 2
        variances = np.outer(step_variance, [shock, share, TYPICAL_SIZE**2])
        self._values, self._usual = values, np.insert(variances, 0, correlation, axis=1)

    def loglik(self, prior: _Prior) -> float:
        return self._filtered(prior, slice(-TELLING_POINTS, None))[0]

    def posterior(self, prior: _Prior) -> list[np.ndarray]:
        """The three tables of `Breaks`, and the latest hypotheses around their mean level."""
        states, parents, sources = self._filtered(prior, slice(None))[1:]
        tables = np.zeros((3, len(parents), kernel.N_KINDS))
        kernel.smooth_breaks(states, parents, sources, *tables)
        latest = states[-1].copy()
        latest[:, kernel.WEIGHT] /= latest[:, kernel.WEIGHT].sum()
        lasting = latest[:, kernel.LEVEL] + latest[:, kernel.OFFSET] * (
            latest[:, kernel.KIND] == SHIFT
        )
        latest[:, kernel.LEVEL] -= latest[:, kernel.WEIGHT] @ lasting
        return [*tables, latest]

    def _filtered(
        self, prior: _Prior, span: slice
    ) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        values, usual = self._values[span], self._usual[span]
        states, parents, sources = kernel.trail(
            len(values), np.median(values[:3]), usual[0, 1:3].sum()
        )
        durations = np.array([prior.durations.get(kind, (1.0, 1.0)) for kind in kernel.KINDS])
        given = (values, usual, prior.rates, durations)
        return kernel.filter_breaks(*given, states, parents, sources), states, parents, sources


def _averaged(runs: list[tuple[float, _Run]], prior: _Prior) -> list[np.ndarray]:
    tables, hypotheses = 0.0, []
    for weight, run in runs:
        *own, latest = run.posterior(prior)
        latest[:, kernel.WEIGHT] *= weight
        tables += weight * np.array(own)
        hypotheses.append(latest[latest[:, kernel.WEIGHT] > UNFELT / 10])
    latest = np.concatenate(hypotheses)
    latest[:, kernel.WEIGHT] /= latest[:, kernel.WEIGHT].sum()
    return [*np.asarray(tables), latest]


def _merged(stories: list[Story]) -> Story:
    """With the same mean and variance as their mixture."""
    weights, offsets, variances = np.array(stories).swapaxes(0, 1)
    shares = weights / (weights.sum(axis=0) + 1e-300)
    mean = np.sum(shares * offsets, axis=0)
    return Story(weights.sum(axis=0), mean, np.sum(shares * (variances + (offsets - mean) ** 2), 0))


def _quantiles(values: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    order = values.argsort()
    cumulative = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(shares, cumulative, values[order])
