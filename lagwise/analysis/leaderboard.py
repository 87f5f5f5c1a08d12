"""What the table of models shows beside the information criteria."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from lagwise.analysis.parts import Parts
from lagwise.errors import LagwiseError
from lagwise.evaluation.bands import floor_of
from lagwise.model.diagnostics import ljung_box
from lagwise.model.estimate import Estimate
from lagwise.model.problem import Solution
from lagwise.model.spec import Model


class Checks(NamedTuple):
    holdout_rmse: float = math.nan
    ljung_box_p: float = math.nan


_CHECKED: WeakKeyDictionary[Estimate, Checks] = WeakKeyDictionary()


def held_out_forecast(
    estimate: Estimate, parts: Parts, solution: Solution | None = None
) -> pd.Series:
    """The median, without the cost of bands."""
    mean, _ = estimate.predict(len(parts.held_out), solution)
    values = np.maximum(estimate.problem.family.transform.invert(mean), floor_of(parts.training))
    return pd.Series(values, parts.held_out.index)


def checks(estimate: Estimate, parts: Parts) -> Checks:
    """Worked out only when asked for, as each takes a pass over the series."""
    if estimate not in _CHECKED:
        _CHECKED[estimate] = _checks(estimate, parts)
    return _CHECKED[estimate]


def _checks(estimate: Estimate, parts: Parts) -> Checks:
    if not math.isfinite(estimate.loglik):
        return Checks()
    try:
        solution = estimate.solve()
        p_value = ljung_box(estimate.residuals(solution), estimate.model).p_value
        if not parts.held_out.count():
            return Checks(ljung_box_p=p_value)
        errors = parts.held_out.to_numpy() - held_out_forecast(estimate, parts, solution).to_numpy()
    except LagwiseError:
        return Checks()
    with np.errstate(over="ignore"):
        return Checks(float(np.sqrt(np.nanmean(errors**2))), p_value)


def sorted_by(column: str, ranked: Sequence[Estimate], parts: Parts) -> list[Estimate]:
    """Best first. Information criteria sort inside each family only."""
    families = list(dict.fromkeys(each.problem.family for each in ranked))

    def key(estimate: Estimate) -> tuple[float, ...]:
        if column in Checks._fields:
            value = getattr(checks(estimate, parts), column)
            return (
                math.inf if math.isnan(value) else -value if column == "ljung_box_p" else value,
            )
        return families.index(estimate.problem.family), getattr(estimate, column)

    return sorted(ranked, key=key)


def aic_groups(models: Sequence[Model]) -> list[str]:
    """A letter for each model; only those with the same letter have comparable AICs."""
    families = list(dict.fromkeys(model.family for model in models))
    return [chr(ord("A") + families.index(model.family)) for model in models]
