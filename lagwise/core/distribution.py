"""A forecast as a distribution, from which prediction intervals, totals and chances all follow."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import fft, special

from lagwise.core.memo import remembered
from lagwise.core.transform import Transform
from lagwise.core.wording import stamp
from lagwise.errors import LimitError, SpecError

LEVELS = (80, 95)
KNOTS = np.array([0.025, 0.1, 0.9, 0.975])  # the shares at which a distribution may be stretched
_FAR_TAIL = 0.001  # under a log, the few values beyond it would decide the mean


@dataclass(frozen=True, eq=False)
class ForecastDistribution(ABC):
    """The joint distribution of the steps ahead, in the series' own units."""

    index: pd.Index
    floor: float = field(default=-np.inf, kw_only=True)  # of every value, and of totals

    @abstractmethod
    def quantile(self, share: float) -> np.ndarray: ...

    @abstractmethod
    def paths(self, count: int) -> np.ndarray:
        """Possible futures, one a row; the same on every call. Sum them for a total."""

    @property
    @abstractmethod
    def mean(self) -> np.ndarray: ...

    def at_shares(self, shares: np.ndarray) -> np.ndarray:
        """A row of quantiles for each."""
        return np.array([self.quantile(share) for share in shares.tolist()])

    @property
    def median(self) -> np.ndarray:
        return self.quantile(0.5)

    def stock(self, lead_time: int, service_level: float) -> float:
        """What covers the demand of the first `lead_time` steps with that chance."""
        totals = self.paths(2000)[:, :lead_time].sum(axis=1)
        return float(max(np.quantile(totals, service_level, method="inverted_cdf"), self.floor))

    def columns(self, levels: Iterable[float] = LEVELS) -> dict[str, np.ndarray]:
        """The median and the central prediction intervals."""
        shares = {"forecast": 0.5}
        for level in np.atleast_1d(np.array(levels, object)).tolist():
            if not isinstance(level, int | float | np.number) or not 1 <= level < 100:
                raise SpecError(
                    f"An interval's level is {level}. Use a percentage, such as 80 or 95."
                )
            shares[f"lower_{level:g}"] = 0.5 - level / 200
            shares[f"upper_{level:g}"] = 0.5 + level / 200
        columns = dict(zip(shares, self.at_shares(np.array([*shares.values()])), strict=True))
        if not np.isfinite(columns["forecast"]).all():
            first = int(np.isfinite(columns["forecast"]).argmin())
            raise LimitError(
                f"The forecast grows past any number by {stamp(self.index[first])}. "
                f"Shorten the horizon to under {first:,} steps, or use a weaker transform."
            )
        return columns

    def table(self, levels: Iterable[float] = LEVELS) -> pd.DataFrame:
        return pd.DataFrame(self.columns(levels), self.index)


@dataclass(frozen=True, eq=False)
class LocationScale(ForecastDistribution):
    """At each step, centre + scale · (a normal or Student's t), on the transform's scale."""

    transform: Transform
    centre: np.ndarray
    scale: np.ndarray
    psi: np.ndarray  # how a shock carries on, which ties the steps of a path together
    dof: float = np.inf
    stretch: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # of the deviates at KNOTS: skew and tails

    def deviates(self, shares: np.ndarray) -> np.ndarray:
        """The quantiles' distances from the centre, over the scale."""
        plain = special.ndtri(shares) if np.isinf(self.dof) else special.stdtrit(self.dof, shares)
        return plain * np.interp(shares, KNOTS, self.stretch)

    def _values(self, shares: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
        """`shares` broadcast against the steps."""
        values = self.centre + self.scale * self.deviates(shares)
        return np.maximum(self.transform.invert(values), floor)

    def _ranked(self, ranks: np.ndarray, count: int) -> np.ndarray:
        """Values may dip below the floor, as cutting each dip off would inflate every total."""
        shares = np.clip((np.arange(count) + 0.5) / count, _FAR_TAIL, 1 - _FAR_TAIL)
        floor = np.where(self.median <= self.floor, self.floor, -np.inf)
        return np.take_along_axis(self._values(shares[:, None], floor), ranks, axis=0)

    def quantile(self, share: float) -> np.ndarray:
        return self._values(np.array(share), self.floor)

    @property
    def mean(self) -> np.ndarray:
        return np.maximum(self._ranked(np.arange(500)[:, None], 500).mean(axis=0), self.floor)

    @remembered(1)
    def paths(self, count: int) -> np.ndarray:
        """Simulated shocks only decide which path ranks where at each step.

        The values are that step's own quantiles, so that the paths agree with the bands exactly.
        """
        return self._ranked(correlated_ranks(self.psi, count), count)


def psi_of(deviation: np.ndarray) -> np.ndarray:
    """The weights of past shocks that would make the errors grow as these deviations do."""
    return np.sqrt(np.diff(np.maximum.accumulate(deviation**2), prepend=0)) / (deviation[0] or 1)


def correlated_ranks(psi: np.ndarray, count: int) -> np.ndarray:
    """Each path's rank at each step, when a shock carries on by the weights `psi`."""
    steps = len(psi)
    shocks = np.random.default_rng(0).standard_normal((steps, count)).T
    size = fft.next_fast_len(2 * steps, real=True)
    sums = fft.irfft(fft.rfft(shocks, size) * fft.rfft(psi, size), size)[:, :steps]
    ranks = np.empty(sums.shape, np.int32)
    np.put_along_axis(ranks, sums.argsort(axis=0), np.arange(count)[:, None], axis=0)
    return ranks


@dataclass(frozen=True, eq=False)
class Sampled(ForecastDistribution):
    """Backed by sample paths. Quantiles are values of the sample, so counts stay whole."""

    samples: np.ndarray  # one path a row

    def quantile(self, share: float) -> np.ndarray:
        values = np.quantile(self.samples, share, axis=0, method="inverted_cdf")
        return np.maximum(values, self.floor)

    @property
    def mean(self) -> np.ndarray:
        return np.maximum(self.samples.mean(axis=0), self.floor)

    def paths(self, count: int) -> np.ndarray:
        return self.samples[np.arange(count) % len(self.samples)]
