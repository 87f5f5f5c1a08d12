"""Which of a search's models to suggest. AICc alone favours large ones that fit noise."""

from collections.abc import Sequence

from lagwise.errors import LagwiseError
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.search import error_ahead

CLEAR_GAIN = 0.95  # of the simpler model's error


def soundest(ranked: Sequence[Estimate]) -> Estimate:
    """The first by AICc if it forecasts clearly better than the first by BIC, else that one.

    `ranked` share one preprocessing, and at least one is usable.
    """
    usable = [each for each in ranked if each.usable]
    by_bic = sorted(usable, key=lambda each: each.bic + each.score - each.aicc)
    best, simple = (next(filter(_is_sound, each), each[0]) for each in (usable, by_bic))
    if best is simple or best.problem.is_expensive:
        return simple
    return best if error_ahead(best) < CLEAR_GAIN * error_ahead(simple) else simple


def _is_sound(estimate: Estimate) -> bool:
    """A root on the unit circle is put up with only if the residuals look like noise."""
    try:
        return not (estimate.edges and ljung_box(estimate.residuals(), estimate.model).fails)
    except LagwiseError:
        return False
