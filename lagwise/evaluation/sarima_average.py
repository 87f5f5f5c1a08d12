"""The SARIMA half of the blend: a few families, each averaged over its small models."""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from lagwise.core.series import difference, fill_gaps
from lagwise.core.transform import Transform
from lagwise.errors import FitError, LagwiseError
from lagwise.evaluation.bands import widened_prediction
from lagwise.evaluation.quiet import quietly
from lagwise.evaluation.refits import on_stretch, quick_problem
from lagwise.regressors.reference import is_expensive
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Orders, Preprocessing

NEGLIGIBLE = 7.0  # a model this far behind in AICc has 3% of the best one's weight
POINTS_FOR_MORE_TERMS = 200
LONGEST_SEASONAL_AR = 24  # beyond it, seasonal AR terms triple the time and add little


@dataclass(frozen=True, eq=False)
class Average:
    """One family's models that AICc cannot rule out, best first."""

    estimates: list[Estimate]

    @property
    def best(self) -> Estimate:
        return self.estimates[0]

    @property
    def preprocessing(self) -> Preprocessing:
        return self.best.problem.preprocessing

    def predict(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """The Akaike-weighted centre and the best model's deviation, in transformed units."""
        centre, deviation = widened_prediction(self.best, horizon)
        centres = [centre, *(each.predict(horizon)[0] for each in self.estimates[1:])]
        if len(centres) > 1:
            weights = [math.exp((self.best.score - each.score) / 2) for each in self.estimates]
            centre = np.average(centres, axis=0, weights=weights)
        return centre, deviation

    def refitted(self, values: np.ndarray) -> "Average":
        """The best model alone stands for the family on an earlier stretch."""
        return Average([on_stretch(self.best, values, self.preprocessing)])


def preprocessings(values: np.ndarray, period: int) -> list[Preprocessing]:
    """With and without the log; with one difference, and with as many as KPSS asks for.

    A family that both rules pick is listed twice.
    """
    # Imported here, as statsmodels takes seconds to load.
    from lagwise.stats.seasonality import suggest_seasonal_difference
    from lagwise.stats.stationarity import ALPHA, kpss_p

    transforms = [Transform(), Transform(0.0)] if np.nanmin(values) > 0 else [Transform()]
    D = suggest_seasonal_difference(pd.Series(transforms[-1].apply(values)), period).value
    found = []
    for transform in transforms:
        adjusted = difference(fill_gaps(transform.apply(values), period), 0, D, period)
        with quietly():
            wanders = kpss_p(adjusted) < ALPHA
        found += [Preprocessing(transform, d, D, period) for d in (1, int(wanders))]
    return found


def averages(values: np.ndarray, period: int) -> list[Average]:
    """One for each of `preprocessings` that can be fitted."""
    wanted, fitted = preprocessings(values, period), {}
    for preprocessing in dict.fromkeys(wanted):
        with suppress(LagwiseError):
            fitted[preprocessing] = _average(quick_problem(values, preprocessing))
    if not fitted:  # differencing left too little, or nothing that varies
        return [_average(quick_problem(values, Preprocessing(d=1)))]
    return [fitted[preprocessing] for preprocessing in wanted if preprocessing in fitted]


def error_with_log(plain: Estimate, logged: Estimate) -> float:
    """The typical error with the log, as a multiple of that without, for the same differencing.

    With the log's Jacobian, both AICcs are of the same values.
    """
    problem = logged.problem
    jacobian = problem.filled[~problem.missing][problem.preprocessing.lost :].sum()
    return math.exp((logged.aicc + 2 * jacobian - plain.aicc) / (2 * problem.n_observed))


def _average(problem: PreparedSeries) -> Average:
    estimator = Estimator(problem, explore=False)
    found = [estimator.estimate(orders) for orders in _candidates(problem)]
    found.sort(key=lambda estimate: estimate.score)
    if not found[0].usable:
        raise FitError("No SARIMA model could be fitted. Check the values, or load more of them.")
    return Average([each for each in found if each.score < found[0].score + NEGLIGIBLE])


def _candidates(problem: PreparedSeries) -> list[Orders]:
    period, n = problem.preprocessing.period, problem.n_observed
    is_slow = problem.has_gaps and is_expensive(problem)
    has_season = 1 < period < n and not is_slow
    most = 3 if n >= POINTS_FOR_MORE_TERMS else 2
    choices = (
        *(range(3), range(3)),
        *(range(1 + (has_season and period <= LONGEST_SEASONAL_AR)), range(1 + has_season)),
    )
    return [
        Orders(p, q, P, Q, constant)
        for p, q, P, Q in product(*choices)
        for constant in problem.preprocessing.constants
        if p + q <= most
    ]
