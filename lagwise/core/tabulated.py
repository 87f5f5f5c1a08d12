"""A forecast distribution as plain numbers, which can be sent between processes and saved."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core import amounts
from lagwise.core.distribution import ForecastDistribution

# The central intervals whose ends are always kept, in percent: all deciles, and the usual bands.
KEPT_LEVELS = (20, 40, 60, 80, 90, 95, 98, 99.8)
PATHS = 1_000  # from which the correlation between steps is measured


@dataclass(frozen=True, eq=False)
class Tabulated(ForecastDistribution):
    """Each step's mean and some of its quantiles, between which it is linear in normal scores.

    The steps are tied by a Gaussian copula that keeps each one's correlation with the total of
    those before it, and with that the variance of every running total.
    """

    shares: np.ndarray  # in order
    quantiles: np.ndarray  # a row for each share
    means: np.ndarray
    correlations: np.ndarray  # of each step with the total of the earlier ones

    @classmethod
    def of(
        cls, made: ForecastDistribution, levels: Iterable[float] = (), first: int = 0
    ) -> "Tabulated":
        """The steps from `first` on. The median and the bands at `levels` stay exact."""
        made.columns(levels := tuple(levels))  # refuses what cannot be shown
        ends = {0.5 + side * level / 200 for level in (*KEPT_LEVELS, *levels) for side in (-1, 1)}
        shares = np.array(sorted({0.5, *ends}))
        quantiles = made.at_shares(shares)[:, first:]
        if isinstance(made, Tabulated) and not first:
            correlations = made.correlations
        else:
            correlations = _correlations(made.paths(PATHS)[:, first:])
        index, means = made.index[first:], made.mean[first:]
        return cls(index, shares, quantiles, means, correlations, floor=made.floor)

    @classmethod
    def zero(cls, index: pd.Index) -> "Tabulated":
        """A certain nothing."""
        zeros = np.zeros(len(index))
        return cls(index, np.array([0.25, 0.75]), np.array([zeros, zeros]), zeros, zeros, floor=0.0)

    @property
    def mean(self) -> np.ndarray:
        return self.means

    def quantile(self, share: float) -> np.ndarray:
        return self.at_shares(np.array([share]))[0]

    def at_shares(self, shares: np.ndarray) -> np.ndarray:
        """Exact at the shares that are kept. Beyond the outermost, the line goes on."""
        distances = np.abs(shares[:, None] - self.shares)
        is_kept, nearest = distances.min(axis=1) < 1e-9, self.quantiles[distances.argmin(axis=1)]
        if is_kept.all():
            return nearest
        return np.where(is_kept[:, None], nearest, self._on_line(special.ndtri(shares)))

    def at_scores(self, scores: np.ndarray) -> np.ndarray:
        """A row of values for each normal score, or for each row of scores with one per step.

        They are for samples, and so stay within the outermost quantiles.
        """
        return self._on_line(scores.clip(*special.ndtri(self.shares[[0, -1]])))

    def _on_line(self, scores: np.ndarray) -> np.ndarray:
        knots = special.ndtri(self.shares)
        scores = scores.reshape(len(scores), -1)
        below, steps = knots[1:-1].searchsorted(scores), np.arange(len(self.index))
        slopes = np.diff(self.quantiles, axis=0) / np.diff(knots)[:, None]
        values = self.quantiles[below, steps] + slopes[below, steps] * (scores - knots[below])
        return np.maximum(values, self.floor)

    def paths(self, count: int) -> np.ndarray:
        """At each step they are evenly spread over the quantiles, and average to the mean."""
        values = self.at_scores(special.ndtri((np.arange(count) + 0.5) / count))
        found = values.mean(axis=0)
        if self.floor == 0:
            values = values * np.divide(self.means, found, np.ones_like(found), where=found > 0)
        values = values + self.means - values.mean(axis=0)
        scores = np.random.default_rng(0).standard_normal((len(self.index), count))
        total = np.zeros(count)
        for step, (own, tie) in enumerate(zip(scores, self.correlations, strict=True)):
            own[:] = tie * total / (total.std() or 1) + np.sqrt(1 - tie**2) * own
            total += own * values[:, step].std()
        return np.take_along_axis(values, scores.argsort().argsort().T, axis=0)

    def stock(self, lead_time: int, service_level: float) -> float:
        """In whole items where the quantiles are; the paths are scaled to the mean, and are not."""
        needed = np.array(super().stock(lead_time, service_level))
        return float(amounts.in_whole_items(needed, amounts.grain(self.quantiles.ravel())))

    def scaled(self, factors: np.ndarray) -> "Tabulated":
        """Each step times its factor, which is not negative."""
        return replace(self, quantiles=self.quantiles * factors, means=self.means * factors)

    def recentred(self, means: np.ndarray) -> "Tabulated":
        """With other means. The quantiles move along, unless they lie on the floor."""
        moved = np.maximum(self.quantiles + means - self.means, self.floor)
        quantiles = np.where(self.quantiles > self.floor, moved, self.floor)
        return replace(self, quantiles=quantiles, means=means)


def _correlations(paths: np.ndarray) -> np.ndarray:
    own = paths - paths.mean(axis=0)
    own /= np.abs(own).max() or 1  # so that no square overflows
    earlier = np.cumsum(own, axis=1) - own
    sizes = np.linalg.norm(own, axis=0) * np.linalg.norm(earlier, axis=0)
    found = np.divide((own * earlier).sum(axis=0), sizes, np.zeros(len(sizes)), where=sizes > 0)
    return found.clip(-1, 1)
