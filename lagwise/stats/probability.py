"""Small pieces of probability that the breaks, the zeros and the effects share."""

from typing import NamedTuple

import numpy as np
from scipy import special

NEGLIGIBLE = 0.025  # what a 95% band leaves out on each side


def settled(probability: np.ndarray | float) -> np.ndarray:
    """Occam's window, without a jump: the negligible becomes 0, and the nearly certain 1."""
    return np.clip((probability - NEGLIGIBLE) / (1 - 2 * NEGLIGIBLE), 0.0, 1.0)


def quantiles(values: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """As `np.quantile`, which takes ten times as long for one short series."""
    return np.interp(shares * (len(values) - 1), np.arange(len(values)), np.sort(values))


class Duration(NamedTuple):
    """How long a spell lasts, if its chance of ending at each step is Beta(ended, continued).

    This is the beta-geometric law (Fader and Hardie 2007). The longer a spell has lasted, the
    longer it is expected to go on.
    """

    ended: float
    continued: float

    @classmethod
    def typically(cls, steps: float, spells: float = 4.0) -> "Duration":
        """As if that many spells of this mean length had been seen."""
        return cls(spells, spells * (steps - 1))

    def after(self, spells: float, steps: float) -> "Duration":
        """Having seen that many spells end, which took that many steps together."""
        return Duration(self.ended + spells, self.continued + max(steps - spells, 0.0))

    def survival(self, steps: np.ndarray | int) -> np.ndarray:
        """P(it goes on that many times) = B(ended, continued + steps) / B(ended, continued)."""
        logs = special.betaln(self.ended, self.continued + steps)
        return np.exp(logs - special.betaln(self.ended, self.continued))

    def given(self, steps: float) -> "Duration":
        """For a spell that has already gone on that many times."""
        return Duration(self.ended, self.continued + steps)
