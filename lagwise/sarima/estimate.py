"""One model's optimum, and what follows from it without another fit."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.memo import once
from lagwise.sarima import parameters, starts
from lagwise.sarima.kernel.starts import SLOTS
from lagwise.sarima.prepared import PreparedSeries, Solution
from lagwise.sarima.spec import FACTORS, Model, Orders

AT_THE_EDGE = 0.99  # a partial autocorrelation beyond this is a unit root in all but name
EDGE_PENALTY = 10.0


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: PreparedSeries
    orders: Orders
    x: np.ndarray  # the optimiser's free parameters
    loglik: float  # -inf for a fit that failed
    converged: bool = True

    @property
    def model(self) -> Model:
        return Model(self.problem.preprocessing, self.orders)

    @property
    def aic(self) -> float:
        return 2 * self.problem.n_parameters(self.orders) - 2 * self.loglik

    @once
    def aicc(self) -> float:
        k = self.problem.n_parameters(self.orders)
        return self.aic + 2 * k * (k + 1) / max(self.problem.n_observed - k - 1, 1)

    @property
    def bic(self) -> float:
        k = self.problem.n_parameters(self.orders)
        return k * math.log(self.problem.n_observed) - 2 * self.loglik

    @once
    def edges(self) -> tuple[str, ...]:
        """The factors, of ar, ma, sar and sma, that have a root on the unit circle."""
        factors = (
            name
            for name, order in zip(FACTORS.values(), self.orders[:4], strict=True)
            for _ in range(order)
        )
        partials = zip(factors, parameters.partials(self.x.tolist()), strict=True)
        return tuple({name: None for name, partial in partials if abs(partial) > AT_THE_EDGE})

    @property
    def undoes_a_difference(self) -> bool:
        """Whether its MA factor has a root at 1, the sign of one difference too many."""
        own = parameters.split(self.orders, self.x.tolist())[[*FACTORS.values()].index("ma")]
        return abs(1 - sum(parameters.to_coefficients(own))) < 1 - AT_THE_EDGE

    @once
    def point(self) -> np.ndarray:
        """The optimum as a start for larger models."""
        point = np.zeros(SLOTS)
        point[starts.slots(self.orders)] = self.x
        return point

    def padded(self, orders: Orders) -> np.ndarray:
        """The optimum as the free parameters of a model that it is nested in."""
        parts = zip(parameters.split(self.orders, self.x.tolist()), orders[:4], strict=True)
        return np.concatenate([np.pad(part, (0, order - len(part))) for part, order in parts])

    @property
    def usable(self) -> bool:
        return self.converged and math.isfinite(self.loglik)

    @once
    def score(self) -> float:
        """What models of one family are ranked by; lower is better."""
        return self.aicc + EDGE_PENALTY * bool(self.edges) if self.usable else math.inf

    @property
    def status(self) -> str:
        if not self.problem.has_enough(self.orders):
            return "failed: too few observations"
        if not math.isfinite(self.loglik):
            return "failed"
        if not self.converged:
            return "not converged"
        return f"at the edge: {self._edge_advice()}" if self.edges else "ok"

    @property
    def caution(self) -> str:
        """The status for readers, or nothing if it is fine."""
        return "" if self.status == "ok" else self.status.replace("at the edge", "near a unit root")

    def _edge_advice(self) -> str:
        factor, preprocessing = self.edges[0], self.problem.preprocessing
        seasonal, is_ar = factor.startswith("s"), factor.endswith("ar")
        name, current = ("D", preprocessing.D) if seasonal else ("d", preprocessing.d)
        instead = current + 1 if is_ar else current - 1
        # Only a root at 1 is a difference; elsewhere on the circle the order is just too high.
        part = parameters.split(self.orders, self.x.tolist())[[*FACTORS.values()].index(factor)]
        is_difference = abs(1 - sum(parameters.to_coefficients(part))) < 0.05
        remedy = f"{name} = {instead}" if is_difference and 0 <= instead <= 2 else "lower orders"
        term = f"{'seasonal ' if seasonal else ''}{'AR' if is_ar else 'MA'}"
        return f"{term} root on the unit circle, try {remedy}"

    @once
    def polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """AR and MA, multiplied out, from lag 0."""
        return parameters.polynomials(
            self.orders, self.x.tolist(), self.problem.preprocessing.period
        )

    def solve(self) -> Solution:
        """Not kept, as a search on a long series would hold one for every model."""
        return self.problem.solve(self.orders, self.x)

    def residuals(self, solution: Solution | None = None) -> pd.Series:
        """One-step errors in transformed units, at equal variance, without the start-up."""
        problem = self.problem
        index = problem.series.index[problem.span][problem.preprocessing.lost :]
        return pd.Series((solution or self.solve()).innovations, index, name="residual")

    def psi(self, steps: int) -> np.ndarray:
        """How one shock carries on through the undifferenced series."""
        ar, ma = self.polynomials
        impulse = np.zeros(steps)
        impulse[0] = 1.0
        return lfilter(ma, np.convolve(ar, self.problem.preprocessing.polynomial), impulse)

    def regression(self, beta: np.ndarray, horizon: int) -> np.ndarray:
        """Its part of the series, from the first observation to `horizon` past the end."""
        constant = self.orders.constant
        return self.problem.levels(constant, horizon) @ beta + self.problem.fixed_level(constant)

    def errors(self, beta: np.ndarray) -> np.ndarray:
        """The transformed series, gaps filled, less the regression."""
        filled = self.problem.filled
        return filled - self.regression(beta, 0)[: len(filled)]

    def net_of_regressors(self) -> pd.Series:
        """The transformed series less what the regressors explain. Its mean and drift stay in."""
        problem, beta = self.problem, self.solve().beta[self.orders.constant :]
        values = np.full(len(problem.series), np.nan)  # also before a delayed input acts
        net = problem.filled - problem.levels(False)[: len(problem.filled)] @ beta
        values[problem.span] = np.where(problem.missing, np.nan, net)
        return pd.Series(values, problem.series.index, name=problem.series.name)

    def predict(
        self, horizon: int, solution: Solution | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation ahead, in transformed units.

        The deviation takes the last state as known, which saves the filter that `fit` runs.
        """
        problem, solution = self.problem, solution or self.solve()
        explained = self.regression(solution.beta, horizon)
        n = len(problem.filled)
        steps = len(explained) - n
        carried = np.zeros(steps)
        carried[: len(solution.carried)] = solution.carried[:steps]
        errors = problem.filled - explained[:n]
        differences = continued(problem.difference(errors), self.polynomials[0], carried)
        ahead = continued(errors, problem.preprocessing.polynomial, differences)
        deviation = np.sqrt(solution.sigma2 * np.cumsum(self.psi(steps) ** 2))
        return (ahead + explained[n:])[-horizon:], deviation[-horizon:]


def continued(past: np.ndarray, polynomial: np.ndarray, filtered: np.ndarray) -> np.ndarray:
    """The values after `past` that the lag polynomial turns into `filtered`."""
    if len(polynomial) == 1:
        return filtered
    recent = past[1 - len(polynomial) :]
    state = -np.convolve(recent, polynomial)[len(recent) :]
    return lfilter([1.0], polynomial, filtered, zi=state)[0]
