"""Which of a search's models to suggest.

Among a hundred models, the lowest AICc often belongs to a large one that fits noise, or to a drift
that the future does not keep up. So each must earn a margin over the AICc of a simpler model.
Of the models that then fit about equally well, one whose forecast stands alone is passed over.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from lagwise.core.wording import counted, listed
from lagwise.errors import FitError
from lagwise.sarima.estimate import Estimate

TERM_MARGIN = 1.0  # of AICc, for each ARMA coefficient: Cavanaugh's (1999) KIC charges as much
DRIFT_MARGIN = 4.0  # a drift is carried on without end, so a wrong one costs the most
CLOSE, MOST_COMPARED = 10.0, 12  # the models within this much of the best have their say
TEMPERATURE = 8.0  # of their weights: Akaike's 2 would leave the best model alone with its word
AGREEMENT = 0.03  # deviations of the residuals, by which a forecast may lie further out


class ModelChoice(NamedTuple):
    winner: Estimate
    reason: str  # with the figures that decided


def charged_aicc(estimate: Estimate) -> float:
    """AICc with the margins, by which step 3's candidates and step 4's models are suggested."""
    for_drift = DRIFT_MARGIN if _drifts(estimate) else 0.0
    return estimate.score + TERM_MARGIN * estimate.orders.size + for_drift


def by_charged_aicc(estimates: Iterable[Estimate]) -> list[Estimate]:
    """The usable ones, best first."""
    usable = (each for each in estimates if each.usable)
    return sorted(usable, key=lambda each: (charged_aicc(each), each.orders))


def select(estimates: Sequence[Estimate]) -> ModelChoice:
    """They share one transform and differencing."""
    if not (ranked := by_charged_aicc(estimates)):
        for each in estimates[:1]:
            each.problem.require_enough(each.orders)
        raise FitError("No model in the ranges could be fitted. Lower the orders.")
    first = ranked[0]
    close = [x for x in ranked[:MOST_COMPARED] if charged_aicc(x) <= charged_aicc(first) + CLOSE]
    if (winner := _in_agreement(close)) is not first:
        return ModelChoice(
            winner,
            f"{len(close)} models fit about equally well, and its forecast is typical of theirs. "
            f"{first.model.label} ranks first (AICc {first.aicc:.2f}, against {winner.aicc:.2f}), "
            "but its forecast lies further from the rest.",
        )
    lowest = min(ranked, key=lambda each: each.aicc)
    has_bic = winner.bic <= min(each.bic for each in ranked)
    if winner.aicc <= lowest.aicc:
        also = f" and the lowest BIC ({winner.bic:.2f})" if has_bic else ""
        return ModelChoice(winner, f"It has the lowest AICc ({winner.aicc:.2f}){also}.")
    by_bic = f"It has the lowest BIC ({winner.bic:.2f}). " if has_bic else ""
    return ModelChoice(winner, by_bic + _passed_over(lowest, winner))


def _in_agreement(close: Sequence[Estimate]) -> Estimate:
    """The first whose forecast is about as near to all the others' as any is (their medoid)."""
    steps = min(max(2 * close[0].preprocessing.period, 8), 48)
    forecasts = np.array([_forecast_ahead(each, steps) for each in close])
    weights = special.softmax([-charged_aicc(each) / TEMPERATURE for each in close])
    distances = np.abs(forecasts[:, None] - forecasts).mean(axis=2) @ weights
    allowed = distances.min() + AGREEMENT * np.sqrt(close[0].solve().sigma2)
    return close[int(np.argmax(distances <= allowed))]


def _forecast_ahead(estimate: Estimate, steps: int) -> np.ndarray:
    """The forecast if the regressors stay as they last were."""
    problem = estimate.problem
    if problem.n_regressors:
        past = problem.inputs.iloc[: len(problem.series)].reset_index(drop=True)
        held = past.reindex(range(len(past) + steps)).ffill()
        estimate = replace(estimate, problem=problem.with_inputs(held))
    return estimate.predict(steps)[0]


def _passed_over(rival: Estimate, winner: Estimate) -> str:
    gain = winner.aicc - rival.aicc
    costs = []
    if (more := rival.orders.size - winner.orders.size) > 0:
        costs.append(counted(more, "more coefficient"))
    if _drifts(rival) and not _drifts(winner):
        costs.append("a drift")
    if rival.unit_root_factors and not winner.unit_root_factors:
        costs.append("a root near the unit circle")
    needed = charged_aicc(rival) - charged_aicc(winner) + gain
    return (
        f"The AICc of {rival.model.label} is lower by {gain:.2f}, but with {listed(costs)} "
        f"it would have to be lower by {needed:.0f}."
    )


def _drifts(estimate: Estimate) -> bool:
    return estimate.orders.constant and bool(estimate.preprocessing.lost)
