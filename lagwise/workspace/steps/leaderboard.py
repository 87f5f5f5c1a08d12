"""What the table of models shows beside the information criteria."""

import math
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from lagwise.errors import LagwiseError
from lagwise.evaluation.metrics import accuracy
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.estimate import Estimate
from lagwise.workspace.steps.split import TrainTestSplit

_TESTED: WeakKeyDictionary[Estimate, float] = WeakKeyDictionary()


def ljung_box_p(estimate: Estimate) -> float:
    """Worked out only when asked for, as it takes a pass over the series. NaN for a failed fit."""
    if estimate not in _TESTED and math.isfinite(estimate.loglik):
        with suppress(LagwiseError):
            _TESTED[estimate] = ljung_box(estimate.residuals(), estimate.model).p_value
    return _TESTED.get(estimate, math.nan)


def refit_rmse(estimate: Estimate, split: TrainTestSplit) -> float:
    """On the hold-out, of the model refitted without it. Its family was chosen on all the data."""
    with suppress(LagwiseError), np.errstate(over="ignore"):
        if estimate.usable and split.held_out.count():
            return accuracy(split.held_out, split.refitted_forecast(estimate), math.nan).rmse
    return math.nan


def sorted_by(column: str, ranked: Sequence[Estimate], split: TrainTestSplit) -> list[Estimate]:
    """Best first. Information criteria sort inside each family only."""
    families = list(dict.fromkeys(each.problem.preprocessing for each in ranked))

    def key(estimate: Estimate) -> tuple[float, ...]:
        if column == "refit_rmse":
            return (np.nan_to_num(refit_rmse(estimate, split), nan=math.inf),)
        if column == "ljung_box_p":
            return (np.nan_to_num(-ljung_box_p(estimate), nan=math.inf),)
        return families.index(estimate.problem.preprocessing), getattr(estimate, column)

    return sorted(ranked, key=key)
