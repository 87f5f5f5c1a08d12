"""Box and Jenkins' check by overfitting: the models with one term more or fewer."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from scipy import special

from lagwise.errors import LagwiseError
from lagwise.sarima.diagnostics import ALPHA
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator, maximise_likelihood
from lagwise.sarima.spec import FACTORS, Model, Orders


class Neighbour(NamedTuple):
    term: str  # such as "ar2"
    is_larger: bool
    estimate: Estimate
    statistic: float  # the likelihood ratio: χ² with one degree of freedom if the term is zero
    p_value: float

    @property
    def is_preferred(self) -> bool:
        """An added term that is significant, or a dropped one that is not."""
        return (self.p_value < ALPHA) == self.is_larger


def neighbours(estimate: Estimate) -> list[Neighbour]:
    """Without those that the data or the limits rule out."""
    estimator = Estimator(estimate.problem)
    found = []
    for term, orders in _one_term_apart(estimate.model):
        is_larger = estimate.problem.n_parameters(orders) > estimate.n_parameters
        with suppress(LagwiseError):
            Model(estimate.preprocessing, orders)
            other = estimator.fit(orders)
            if is_larger and other.loglik < estimate.loglik:
                other = maximise_likelihood(estimate.problem, orders, [estimate.padded(orders)])
            if other.usable:
                gain = other.loglik - estimate.loglik
                statistic = max(2 * (gain if is_larger else -gain), 0.0)
                p_value = float(special.chdtrc(1, statistic))
                found.append(Neighbour(term, is_larger, other, statistic, p_value))
    return sorted(found, key=lambda each: not each.is_larger)


def _one_term_apart(model: Model) -> Iterator[tuple[str, Orders]]:
    orders = model.orders
    preprocessing = model.preprocessing
    for name, prefix in FACTORS.items():
        if name.islower() or preprocessing.period > 1:
            lags = orders.lags(name)
            first_free = min({*range(1, len(lags) + 2)} - {*lags})
            for lag in (first_free, *(lags if orders.skipped else lags[-1:])):
                yield f"{prefix}{lag}", orders.toggled(name, lag)
    if len(preprocessing.constants) > 1:
        yield "drift", orders.changed("constant", not orders.constant)


def reading(found: list[Neighbour]) -> str:
    preferred = [each for each in found if each.is_preferred]
    if not preferred:
        return "No added term is significant at 5%, and every dropped one is: the model stands."
    best = min(preferred, key=lambda each: each.estimate.aicc)
    advice = f"try {best.estimate.model.label}"
    if best.is_larger:
        return f"Adding {best.term} improves the fit significantly: {advice}."
    return f"Without {best.term} the fit is not significantly worse: {advice}."
