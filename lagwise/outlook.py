"""A forecast as a distribution, from which bands, totals and chances all follow."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.signal import fftconvolve

from lagwise.errors import SpecError
from lagwise.transform import Transform

LEVELS = (80, 95)


@dataclass(frozen=True, eq=False)
class Outlook:
    """At each step, centre + scale · (a normal or Student's t), on the transform's scale."""

    index: pd.Index
    transform: Transform
    centre: np.ndarray
    scale: np.ndarray
    psi: np.ndarray  # how a shock carries on, which ties the steps of a path together
    dof: float = np.inf
    floor: float = -np.inf

    def values_at(self, normal: np.ndarray | float) -> np.ndarray:
        """The quantiles, in original units, that match standard normal deviates."""
        deviate = normal if np.isinf(self.dof) else special.stdtrit(self.dof, special.ndtr(normal))
        return np.maximum(self.transform.invert(self.centre + self.scale * deviate), self.floor)

    def table(self, levels: Iterable[float] = LEVELS) -> pd.DataFrame:
        """The median and the central bands."""
        columns = {"forecast": self.values_at(0.0)}
        for level in levels:
            if not 1 <= level < 100:
                raise SpecError(f"A band's level is {level}. Use a percentage, such as 80 or 95.")
            deviate = special.ndtri(0.5 + level / 200)
            columns[f"lower_{level:g}"] = self.values_at(-deviate)
            columns[f"upper_{level:g}"] = self.values_at(deviate)
        return pd.DataFrame(columns, self.index)

    def paths(self, count: int) -> np.ndarray:
        """Possible futures, one a row; the same on every call. Each step keeps its own bands."""
        shocks = np.random.default_rng(0).standard_normal((count // 2, len(self.index)))
        carried = fftconvolve(shocks, self.psi[None], axes=1)[:, : len(self.index)]
        normal = carried / np.sqrt(np.cumsum(self.psi**2))
        return self.values_at(np.vstack([normal, -normal]))
