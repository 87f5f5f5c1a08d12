"""Which of a search's models to suggest. AICc alone favours large ones that fit noise."""

from collections.abc import Sequence
from typing import NamedTuple

from lagwise.core.wording import number
from lagwise.errors import LagwiseError
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.search import error_ahead

CLEAR_GAIN = 0.05  # of the simpler model's error


class ModelChoice(NamedTuple):
    winner: Estimate
    reason: str  # with the figures that decided


def select(ranked: Sequence[Estimate]) -> ModelChoice:
    """The first by AICc if it forecasts clearly better than the first by BIC, else that one.

    `ranked` share one preprocessing, and at least one is usable.
    """
    usable = [each for each in ranked if each.usable]
    by_bic = sorted(usable, key=lambda each: each.bic + each.score - each.aicc)
    best, simple = (next(filter(_is_sound, each), each[0]) for each in (usable, by_bic))
    is_lowest = best.aicc <= min(x.aicc for x in usable) and simple.bic <= min(
        x.bic for x in usable
    )
    aside = "" if is_lowest else " Fits at the edge are marked down."
    aicc, bic = f"the best AICc ({best.aicc:.2f})", f"the best BIC ({simple.bic:.2f})"
    if best is simple:
        return ModelChoice(best, f"It has both {aicc} and {bic}.{aside}")
    if best.problem.is_expensive:
        reason = f"It has {bic}, which charges more for each coefficient than AICc does."
        return ModelChoice(simple, f"{reason} {best.model.label} has {aicc}.{aside}")
    errors = error_ahead(best), error_ahead(simple)
    of_best, of_simple = map(number, errors)
    if errors[0] < (1 - CLEAR_GAIN) * errors[1]:
        return ModelChoice(
            best,
            f"It has {aicc}, and forecasts the end of the training part better than the simpler "
            f"{simple.model.label}: a mean error of {of_best} against {of_simple}.{aside}",
        )
    return ModelChoice(
        simple,
        f"It has {bic}. The larger {best.model.label} has {aicc}, but does not forecast the end "
        f"of the training part {CLEAR_GAIN:.0%} better: a mean error of {of_best} against "
        f"{of_simple}.{aside}",
    )


def _is_sound(estimate: Estimate) -> bool:
    """A root on the unit circle is put up with only if the residuals look like noise."""
    try:
        return not (estimate.edges and ljung_box(estimate.residuals(), estimate.model).fails)
    except LagwiseError:
        return False
