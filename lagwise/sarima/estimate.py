"""One model's optimum, and what follows from it without another fit."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
from scipy.signal import lfilter, unit_impulse

from lagwise.core.limits import LONG
from lagwise.sarima.parameters import Factor, largest_partial
from lagwise.sarima.prepared import PreparedSeries, Solution
from lagwise.sarima.spec import FACTORS, Model, Orders, Preprocessing

NEAR_UNIT_ROOT = 0.99  # a partial autocorrelation beyond this is a unit root in all but name
UNIT_ROOT_PENALTY = 10.0


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: PreparedSeries
    orders: Orders
    x: np.ndarray  # the optimiser's free parameters
    loglik: float = math.nan  # -inf for a fit that failed; NaN for a point that is no optimum
    converged: bool = True

    @property
    def preprocessing(self) -> Preprocessing:
        return self.problem.preprocessing

    @property
    def n_parameters(self) -> int:
        return self.problem.n_parameters(self.orders)

    @property
    def model(self) -> Model:
        return Model(self.preprocessing, self.orders)

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.loglik

    @cached_property
    def aicc(self) -> float:
        k = self.n_parameters
        return self.aic + 2 * k * (k + 1) / max(self.problem.n_observed - k - 1, 1)

    @property
    def bic(self) -> float:
        return self.n_parameters * math.log(self.problem.n_observed) - 2 * self.loglik

    @cached_property
    def factors(self) -> list[Factor]:
        """AR, MA, seasonal AR and seasonal MA. One that the model lacks is just 1."""
        x = iter(self.x.tolist())
        period = self.preprocessing.period
        parts = (list(islice(x, order)) for order in self.orders[:4])
        return list(map(Factor, FACTORS.values(), parts, (1, 1, period, period)))

    @property
    def arma(self) -> dict[str, float]:
        """The coefficients, with the names and signs that R and statsmodels use."""
        return {
            name: -value if factor.name.endswith("ma") else value
            for factor in self.factors
            for lag, value in enumerate(factor.coefficients, start=1)
            if (name := f"{factor.name}{lag}") not in self.orders.skipped
        }

    @cached_property
    def unit_root_factors(self) -> list[Factor]:
        """The factors that have a root on the unit circle."""
        return [each for each in self.factors if largest_partial(each.x) > NEAR_UNIT_ROOT]

    @property
    def undoes_a_difference(self) -> bool:
        """Whether its MA factor has a root at 1, the sign of one difference too many."""
        return abs(self.factors[1].polynomial.sum()) < 1 - NEAR_UNIT_ROOT

    def padded(self, orders: Orders) -> list[float]:
        """The optimum as the free parameters of a model that it is nested in."""
        x = []
        for factor, order in zip(self.factors, orders[:4], strict=True):
            x += factor.x + [0.0] * (order - len(factor.x))
        return x

    @property
    def usable(self) -> bool:
        return self.converged and math.isfinite(self.loglik)

    @cached_property
    def score(self) -> float:
        """What models of one family are ranked by; lower is better."""
        penalty = UNIT_ROOT_PENALTY if self.unit_root_factors else 0.0
        return self.aicc + penalty if self.usable else math.inf

    @property
    def status(self) -> str:
        if not self.problem.has_enough(self.orders):
            return "failed: too few observations"
        if not math.isfinite(self.loglik):
            return "failed"
        if not self.converged:
            return "not converged"
        return f"at the edge: {self._unit_root_advice()}" if self.unit_root_factors else "ok"

    @property
    def caution(self) -> str:
        """The status for readers, or nothing if it is fine."""
        return "" if self.status == "ok" else self.status.replace("at the edge", "near a unit root")

    def _unit_root_advice(self) -> str:
        factor = self.unit_root_factors[0]
        name = "D" if factor.spacing > 1 else "d"
        instead = getattr(self.preprocessing, name) + (1 if factor.name.endswith("ar") else -1)
        # Only a root at 1 is a difference; elsewhere on the circle the order is just too high.
        is_difference = abs(1 - sum(factor.coefficients)) < 0.05
        remedy = f"{name} = {instead}" if is_difference and 0 <= instead <= 2 else "lower orders"
        return f"{factor.title} root on the unit circle, try {remedy}"

    @cached_property
    def polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """AR and MA, multiplied out, from lag 0."""
        ar, ma, seasonal_ar, seasonal_ma = (each.polynomial for each in self.factors)
        return np.convolve(ar, seasonal_ar), np.convolve(ma, seasonal_ma)

    @property
    def integrated(self) -> np.ndarray:
        """The AR polynomial times the differences."""
        return np.convolve(self.polynomials[0], self.preprocessing.polynomial)

    def solve(self) -> Solution:
        """Not kept, as a search on a long series would hold one for every model."""
        return self.problem.solve(self.orders, self.x)

    def held_on(self, problem: PreparedSeries) -> "Estimate":
        """The same ARMA coefficients, for other data."""
        return Estimate(problem, self.orders, self.x, problem.solve(self.orders, self.x).loglik)

    def residuals(self) -> pd.Series:
        """One-step errors in transformed units, at equal variance, without the start-up."""
        problem = self.problem
        index = problem.series.index[problem.span][self.preprocessing.lost :]
        return pd.Series(self.solve().innovations, index, name="residual")

    def psi(self, steps: int) -> np.ndarray:
        """How one shock carries on through the undifferenced series."""
        return lfilter(self.polynomials[1], self.integrated, unit_impulse(steps))

    def regression(self, beta: np.ndarray, horizon: int) -> np.ndarray:
        """Its part of the series, from the first observation to `horizon` past the end."""
        constant = self.orders.constant
        return self.problem.levels(constant, horizon) @ beta + self.problem.fixed_level(constant)

    def regression_coefficients(self) -> tuple[pd.Series, pd.DataFrame]:
        """By name, with their covariance if the ARMA coefficients are taken as known."""
        names = self.problem.names(self.orders.constant)
        solution = self.solve()
        return pd.Series(solution.beta, names), pd.DataFrame(solution.beta_covariance, names, names)

    def net_of_regressors(self) -> pd.Series:
        """The transformed series less what the regressors explain. Its mean and drift stay in."""
        problem = self.problem
        beta = self.solve().beta[self.orders.constant :]
        values = np.full(len(problem.series), np.nan)  # also before a delayed input acts
        net = problem.filled - problem.levels(False)[: len(problem.filled)] @ beta
        values[problem.span] = np.where(problem.missing, np.nan, net)
        return pd.Series(values, problem.series.index, name=problem.series.name)

    def predict(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation ahead, in transformed units.

        The deviation takes the last state as known, as it is long after the start and any gap.
        """
        problem = self.problem
        solution = self.solve()
        explained = self.regression(solution.beta, horizon)
        n = len(problem.filled)
        steps = len(explained) - n
        carried = np.zeros(steps)
        carried[: len(solution.carried)] = solution.carried[:steps]
        errors = problem.filled - explained[:n]
        differences = continued(problem.difference(errors), self.polynomials[0], carried)
        ahead = continued(errors, self.preprocessing.polynomial, differences)
        deviation = np.sqrt(solution.sigma2 * np.cumsum(self.psi(steps) ** 2))
        return (ahead + explained[n:])[-horizon:], deviation[-horizon:]

    def exact_deviation(self, horizon: int) -> np.ndarray:
        """`predict`'s, with the doubt about the last state.

        The variance at step h is σ² (lₕᵀ P lₕ + ψ₀² + … + ψₕ₋₂²), where P is the covariance of the
        filter's next state, and lₕ how that state carries on to step h.
        """
        problem = self.problem
        if len(problem.filled) > LONG and not (
            problem.missing[-LONG:].any() or self.unit_root_factors
        ):
            return self.predict(horizon)[1]  # The state is known by now.
        steps = horizon + len(problem.series) - problem.span.stop
        state = problem.state_covariance(self.orders, self.x)
        carried = lfilter([1.0], self.integrated, np.eye(steps, len(state)), axis=0)
        later_shocks = np.cumsum(np.r_[0.0, self.psi(steps)[:-1] ** 2])
        variance = (carried @ state * carried).sum(axis=1) + later_shocks
        return np.sqrt(self.solve().sigma2 * variance[-horizon:])


def continued(past: np.ndarray, polynomial: np.ndarray, filtered: np.ndarray) -> np.ndarray:
    """The values after `past` that the lag polynomial turns into `filtered`."""
    if len(polynomial) == 1:
        return filtered
    recent = past[1 - len(polynomial) :]
    state = -np.convolve(recent, polynomial)[len(recent) :]
    return lfilter([1.0], polynomial, filtered, zi=state)[0]
