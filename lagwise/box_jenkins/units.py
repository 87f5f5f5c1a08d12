"""A change on the model's scale, in the user's units."""

import numpy as np

from lagwise.core.wording import number
from lagwise.sarima.prepared import PreparedSeries


class Units:
    """Percent under the log. Any other transform's effect is stated at the series' median."""

    def __init__(self, problem: PreparedSeries) -> None:
        self._transform = transform = problem.preprocessing.transform
        self._typical = problem.series.median()
        self._in_percent = transform.is_log and not transform.shift
        depends_on_level = transform.lam is not None and not self._in_percent
        self.proviso = (
            f" at the typical level of {number(self._typical)}" if depends_on_level else ""
        )

    def size(self, effect: float) -> str:
        if self._in_percent:
            return f"{number(abs(100 * np.expm1(effect)), 2)}%"
        if self.proviso:
            moved = self._transform.invert(self._transform.apply(self._typical) + effect)
            effect = float(moved - self._typical)
        return number(abs(effect), 3)

    def signed(self, effect: float) -> str:
        return f"{'−' if effect < 0 else '+'}{self.size(effect)}"

    def with_range(self, effect: float, reach: float) -> str:
        """Such as "21% (14% to 27%)", for an effect whose interval excludes zero."""
        near, far = (self.size(effect + np.sign(effect) * x) for x in (-reach, reach))
        return f"{self.size(effect)} ({near} to {far}){self.proviso}"
