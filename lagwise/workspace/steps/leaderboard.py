"""What the table of models shows beside the information criteria."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from lagwise.errors import LagwiseError
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.prepared import Solution
from lagwise.workspace.steps.split import TrainTestSplit


class Checks(NamedTuple):
    holdout_rmse: float = math.nan
    ljung_box_p: float = math.nan


_CHECKED: WeakKeyDictionary[Estimate, Checks] = WeakKeyDictionary()


def held_out_forecast(
    estimate: Estimate, split: TrainTestSplit, solution: Solution | None = None
) -> pd.Series:
    """The median, without the cost of bands."""
    mean, _ = estimate.predict(len(split.held_out), solution)
    values = np.maximum(estimate.problem.preprocessing.transform.invert(mean), split.series.floor)
    return pd.Series(values, split.held_out.index)


def checks(estimate: Estimate, split: TrainTestSplit) -> Checks:
    """Worked out only when asked for, as each takes a pass over the series."""
    if estimate not in _CHECKED:
        _CHECKED[estimate] = _checks(estimate, split)
    return _CHECKED[estimate]


def _checks(estimate: Estimate, split: TrainTestSplit) -> Checks:
    if not math.isfinite(estimate.loglik):
        return Checks()
    try:
        solution = estimate.solve()
        p_value = ljung_box(estimate.residuals(solution), estimate.model).p_value
        if not split.held_out.count():
            return Checks(ljung_box_p=p_value)
        errors = split.held_out.to_numpy() - held_out_forecast(estimate, split, solution).to_numpy()
    except LagwiseError:
        return Checks()
    with np.errstate(over="ignore"):
        return Checks(float(np.sqrt(np.nanmean(errors**2))), p_value)


def sorted_by(column: str, ranked: Sequence[Estimate], split: TrainTestSplit) -> list[Estimate]:
    """Best first. Information criteria sort inside each family only."""
    preprocessings = list(dict.fromkeys(each.problem.preprocessing for each in ranked))

    def key(estimate: Estimate) -> tuple[float, ...]:
        if column in Checks._fields:
            value = getattr(checks(estimate, split), column)
            return (
                math.inf if math.isnan(value) else -value if column == "ljung_box_p" else value,
            )
        return preprocessings.index(estimate.problem.preprocessing), getattr(estimate, column)

    return sorted(ranked, key=key)
