"""The sizes of sales that stand alone, or are few: drawn from the past ones, net of effects."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.memo import once
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.forecasters.sizes import SizeForecast, Sizes, adding_up_to, in_units
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.components import TREND
from lagwise.regressors.zeros.hurdle import Hurdle

INTERMITTENT = "Intermittent demand"
UNSEEN_SALES = 2.0  # the weight of sizes that have not been seen yet


@dataclass(frozen=True, eq=False)
class SporadicSizes(Sizes):
    series: TimeSeries  # with gaps for its zeros
    adjustment: Adjustment | None
    discount: float  # of the past, at each step
    method: str = INTERMITTENT

    @classmethod
    def of(cls, sizes: TimeSeries, found: Adjustment | None, hurdle: Hurdle) -> "SporadicSizes":
        """No forecaster follows here, so the season is taken out with the other effects."""
        return cls(sizes, found and replace(found, leaves_season=False), hurdle.level[1])

    @property
    def residuals(self) -> pd.Series:
        return self.series.values - self._past[0] @ self._past[1]

    @once
    def _transform(self) -> Transform:
        return self.adjustment.model.transform if self.adjustment else Transform()

    @once
    def _past(self) -> tuple[np.ndarray, np.ndarray]:
        """Sizes in order, and their shares: the past ones, and a smooth spread of the same mean."""
        values = self.adjustment.adjusted if self.adjustment else self.series.array
        sold, grain = np.flatnonzero(~np.isnan(values)), self.series.grain
        sizes = self._transform.invert(values[sold]).clip(0)
        weights = self.discount ** ((sold[-1] - sold) / 2)
        mean, shares = np.average(sizes, weights=weights), (np.arange(50) + 0.5) / 50
        unseen = -np.log1p(-shares) * (mean - min(grain, mean)) + min(grain, mean)
        every, mass = np.r_[sizes, unseen], np.r_[weights, np.full(50, UNSEEN_SALES / 50)]
        order = every.argsort()
        return every[order], mass[order] / mass.sum()

    def outlook(self, future: pd.DataFrame, variance: np.ndarray | float = 0.0) -> SizeForecast:
        (sizes, shares), transform, horizon = self._past, self._transform, len(future)
        effects = self.adjustment.effect(future).parts if self.adjustment else {}
        effects = {name: part[-horizon:] for name, part in effects.items()}
        level = transform.apply(np.full(horizon, sizes @ shares))
        level += effects.pop(TREND, 0)
        effect = sum(effects.values(), np.zeros(horizon))
        quantiles = sizes[np.cumsum(shares).searchsorted(mixture.SHARES).clip(max=len(sizes) - 1)]
        usual = transform.invert(level + effect).clip(0)
        parts = adding_up_to(usual, in_units(level, effects, transform))
        table = np.outer(quantiles, usual / (sizes @ shares))
        if np.any(variance):  # doubt about the effects is a factor of 1 ± a share on every size
            doubt = np.abs(transform.invert(level + effect + np.sqrt(variance)) - usual)
            share = np.minimum(doubt / np.maximum(usual, 1e-300), 1)
            sides = np.array([table * (1 - share), table * (1 + share)])
            table = mixture.mixed(sides, np.ones((2, horizon)))
        return SizeForecast(table, np.zeros(horizon), parts)
