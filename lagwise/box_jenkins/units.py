"""A change on the model's scale, in the user's units."""

from dataclasses import dataclass

import numpy as np

from lagwise.core.findings import Z_95
from lagwise.core.transform import Transform
from lagwise.core.wording import number
from lagwise.sarima.prepared import PreparedSeries


@dataclass(frozen=True)
class Units:
    transform: Transform
    typical: float  # the level at which a Box-Cox effect is stated

    @classmethod
    def of(cls, problem: PreparedSeries) -> "Units":
        return cls(problem.preprocessing.transform, float(problem.series.median()))

    @property
    def in_percent(self) -> bool:
        return self.transform.is_log and not self.transform.shift

    @property
    def proviso(self) -> str:
        """Where the size of an effect depends on the level."""
        if self.transform.lam is None or self.in_percent:
            return ""
        return f" at the typical level of {number(self.typical)}"

    def change(self, effect: float) -> float:
        if self.transform.lam is None:
            return effect
        moved = self.transform.invert(self.transform.apply(np.array(self.typical)) + effect)
        return float(100 * (moved / self.typical - 1) if self.in_percent else moved - self.typical)

    def size(self, effect: float) -> str:
        change = abs(self.change(effect))
        return f"{number(change, 2)}%" if self.in_percent else number(change, 3)

    def signed(self, effect: float) -> str:
        return f"{'−' if effect < 0 else '+'}{self.size(effect)}"

    def size_with_range(self, effect: float, error: float) -> str:
        """Such as "21% (14% to 27%)", for an effect whose range excludes zero."""
        reach = np.copysign(Z_95 * error, effect)
        return f"{self.size(effect)} ({self.size(effect - reach)} to {self.size(effect + reach)})"
