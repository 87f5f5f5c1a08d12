"""A forecast as a distribution, from which bands, totals and chances all follow."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.signal import fftconvolve

from lagwise.core.memo import remembered
from lagwise.core.transform import Transform
from lagwise.errors import SpecError

LEVELS = (80, 95)


@dataclass(frozen=True, eq=False)
class ForecastDistribution:
    """At each step, centre + scale · (a normal or Student's t), on the transform's scale."""

    index: pd.Index
    transform: Transform
    centre: np.ndarray
    scale: np.ndarray
    psi: np.ndarray  # how a shock carries on, which ties the steps of a path together
    dof: float = np.inf
    floor: float = -np.inf

    def _deviates(self, share: np.ndarray | float) -> np.ndarray:
        return special.ndtri(share) if np.isinf(self.dof) else special.stdtrit(self.dof, share)

    def _values(self, deviates: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
        return np.maximum(self.transform.invert(self.centre + self.scale * deviates), floor)

    def quantile(self, share: float) -> np.ndarray:
        """In original units."""
        return self._values(self._deviates(share), self.floor)

    def table(self, levels: Iterable[float] = LEVELS) -> pd.DataFrame:
        """The median and the central bands."""
        columns = {"forecast": self.quantile(0.5)}
        for level in levels:
            if not 1 <= level < 100:
                raise SpecError(f"A band's level is {level}. Use a percentage, such as 80 or 95.")
            columns[f"lower_{level:g}"] = self.quantile(0.5 - level / 200)
            columns[f"upper_{level:g}"] = self.quantile(0.5 + level / 200)
        return pd.DataFrame(columns, self.index)

    @remembered(1)
    def paths(self, count: int) -> np.ndarray:
        """Possible futures, one a row; the same on every call.

        Simulated shocks only decide which path ranks where at each step. The values are that
        step's own quantiles, so that the paths agree with the bands exactly. They may
        dip below the floor, as cutting each dip off would inflate every total: floor their sums.
        """
        steps = len(self.index)
        shocks = np.random.default_rng(0).standard_normal((steps, count))
        order = fftconvolve(shocks, self.psi[:, None], axes=0)[:steps].argsort(axis=1)
        # Under a log, a few paths from the far tail would otherwise decide the mean.
        shares = np.clip((np.arange(count) + 0.5) / count, 0.001, 0.999)
        np.put_along_axis(shocks, order, self._deviates(shares), axis=1)
        is_floored = self.quantile(0.5) <= self.floor
        return self._values(shocks.T, np.where(is_floored, self.floor, -np.inf))
