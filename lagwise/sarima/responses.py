"""What a fit says about one input: its impulse response, its gain, and the series without it.

Standard errors are by the delta method, and so allow for the doubt about ω and δ together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.findings import Z_95
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.transfer import Transfer

FADED = 0.02  # of the first weight; an impulse response is shown until it has fallen to this
MOST_WEIGHTS = 60


class Interval(NamedTuple):
    """With its 95% confidence interval."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class Response:
    problem: PreparedSeries
    transfer: Transfer
    observed: pd.Series
    coefficients: pd.Series  # of the whole fit, as is the covariance
    covariance: pd.DataFrame

    @property
    def impulse(self) -> pd.DataFrame:
        """By lag, the effect of one unit for one period, on the transformed scale."""
        pulse = np.r_[0.0, 1.0, np.zeros(MOST_WEIGHTS)]
        table = self._table(lambda values: self._effect(pulse, values)[1:]).rename_axis("lag")
        sizes = table["estimate"].abs()
        return table.loc[: max(sizes[sizes >= FADED * sizes.max()].index[-1] + 2, 8)]

    @property
    def gain(self) -> Interval | None:
        """ω(1) / δ(1): where a lasting rise of one unit ends. A ramp has no end."""
        if self.transfer.ramp:
            return None
        return Interval(*self._table(lambda values: self._effect(np.ones(1), values)[:1]).iloc[0])

    @property
    def counterfactual(self) -> pd.DataFrame:
        """The series as it would have been with the input at zero, in original units."""
        return self._table(self._without).set_axis(self.observed.index)

    @property
    def cumulative(self) -> Interval:
        """The sum of the observations less their counterfactual."""
        series = self.observed.to_numpy()
        total = self._table(lambda values: np.nansum(series - self._without(values), keepdims=True))
        return Interval(*total.iloc[0])

    def _effect(self, inputs: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        omegas, deltas = np.split(coefficients, [self.transfer.s + 1])
        return self.transfer.columns(inputs, deltas.tolist()) @ omegas

    def _without(self, coefficients: np.ndarray) -> np.ndarray:
        problem = self.problem
        transform = problem.preprocessing.transform
        n = len(self.observed)
        effect = self._effect(problem.input_values(self.transfer.input), coefficients)[:n]
        return transform.invert(transform.apply(self.observed.to_numpy()) - effect)

    def _table(self, quantity: Callable[[np.ndarray], np.ndarray]) -> pd.DataFrame:
        names = [*self.transfer.omegas, *self.transfer.deltas]
        centre = self.coefficients[names].to_numpy()
        covariance = self.covariance.loc[names, names].to_numpy()
        estimate = quantity(centre)
        steps = 1e-4 * np.sqrt(np.diag(covariance))
        reach = np.full(len(estimate), np.nan)
        if np.isfinite(steps).all():
            slopes = (
                np.column_stack([quantity(centre + x) - estimate for x in np.diag(steps)]) / steps
            )
            reach = Z_95 * np.sqrt(np.maximum((slopes @ covariance * slopes).sum(axis=1), 0))
        return pd.DataFrame(
            {"estimate": estimate, "lower": estimate - reach, "upper": estimate + reach}
        )
