"""Outliers and level shifts to put to the user. The data are never altered."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.effects.reference import is_dear, reference_estimate, with_columns
from lagwise.effects.shock_scan import Mark, Scan
from lagwise.effects.spec import Shock
from lagwise.effects.times import time_key
from lagwise.effects.units import Units
from lagwise.errors import DataError, FitError, LimitError
from lagwise.model.estimate import Estimate
from lagwise.model.regression import MAX_REGRESSORS
from lagwise.model.spec import Family
from lagwise.reading import on_calendar
from lagwise.wording import stamp

MAX_PROPOSALS = 10
FALSE_ALARMS = 0.02  # the nominal chance that a clean series gets any proposal
_FEWEST_POINTS = 12
_WORTH_A_REFIT = 2.0  # |t|


@dataclass(frozen=True)
class Proposal:
    shock: Shock
    sentence: str


def propose_shocks(series: pd.Series, family: Family, regressors: Any = None) -> list[Proposal]:
    """In order of time. Shocks that are already among the regressors are not proposed again."""
    try:
        base = reference_estimate(series, family, regressors)
        if _freedom(base) < _FEWEST_POINTS:
            return []
        sizes = _confirmed(base, *_found(base))
    except (DataError, FitError, LimitError):
        return []
    return [_proposal(base, mark, *sizes[mark]) for mark in sorted(sizes)]


def _freedom(estimate: Estimate) -> int:
    return estimate.problem.n_observed - estimate.problem.n_parameters(estimate.orders)


def _critical(estimate: Estimate) -> float:
    """Bonferroni's |t| for two kinds at every point, so false alarms do not grow with length."""
    tests = 2 * estimate.problem.n_given
    return float(-special.stdtrit(_freedom(estimate), FALSE_ALARMS / tests / 2))


def _found(base: Estimate) -> tuple[list[Mark], Estimate]:
    """Shocks bend the model that looks for them, so it is fitted again after each find."""
    free = MAX_REGRESSORS - base.problem.regressors.shape[1]
    room = min(MAX_PROPOSALS, _freedom(base) // 6, free)
    marks: list[Mark] = []
    current = base
    while len(marks) < room:
        scan = Scan(current)
        new = _plain_ones(scan, _critical(base), room - len(marks))
        if not new and not is_dear(base.problem):
            new = _hidden_one(scan, current)
        if not new:
            break
        marks += new
        current = _with_marks(current, new)
    return marks, current


def _plain_ones(scan: Scan, critical: float, room: int) -> list[Mark]:
    marks: list[Mark] = []
    while len(marks) < room and (strengths := scan.strengths()).max() > critical:
        marks.append(scan.take(int(strengths.argmax())))
    return marks


def _hidden_one(scan: Scan, current: Estimate) -> list[Mark]:
    """A model can pass a shift off as a wandering level. Only a fit with the shift exposes that."""
    strengths, is_shift = scan.strengths(), np.array([mark.is_shift for mark in scan.marks])
    best = [int((strengths * (is_shift == kind)).argmax()) for kind in (False, True)]
    gains = {
        scan.marks[number]: _with_marks(current, [scan.marks[number]]).loglik - current.loglik
        for number in best
        if strengths[number] > _WORTH_A_REFIT
    }
    # The gain in log-likelihood that a t statistic at the critical value stands for.
    needed = (
        current.problem.n_observed / 2 * math.log1p(_critical(current) ** 2 / _freedom(current))
    )
    return (
        [max(gains, key=lambda mark: gains[mark])]
        if max(gains.values(), default=0) > needed
        else []
    )


def _confirmed(
    base: Estimate, marks: list[Mark], estimate: Estimate
) -> dict[Mark, tuple[float, float]]:
    """Effect and standard error of the marks that stand when all are estimated together."""
    while marks:
        solution = estimate.solve()
        names = estimate.problem.names(estimate.orders.constant)
        errors = np.sqrt(np.diag(solution.beta_covariance))
        by_name = dict(zip(names, zip(solution.beta, errors, strict=True), strict=True))
        sizes = {mark: by_name.get(repr(mark), (0.0, 1.0)) for mark in marks}
        strength, weakest = min((abs(beta) / error, mark) for mark, (beta, error) in sizes.items())
        if strength > _critical(base):
            return sizes
        marks = [mark for mark in marks if mark != weakest]
        estimate = _with_marks(base, marks)
    return {}


def _with_marks(estimate: Estimate, marks: list[Mark]) -> Estimate:
    index, first = estimate.problem.series.index, estimate.problem.span.start
    columns = {
        repr(mark): mark._replace(position=first + mark.position).column(len(index))
        for mark in marks
    }
    return with_columns(estimate, pd.DataFrame(columns, index))


def _proposal(base: Estimate, mark: Mark, effect: float, error: float) -> Proposal:
    problem, units = base.problem, Units.of(base.problem)
    time = problem.series.index[problem.span][mark.position]
    when, size = (
        stamp(time, on_calendar(problem.series)[1].name),
        units.size_with_range(effect, error),
    )
    if mark.is_shift:
        sentence = f"From {when} on, the level is {'higher' if effect > 0 else 'lower'} by {size}"
    else:
        side = "above" if effect > 0 else "below"
        sentence = f"The value for {when} is {side} the expected one by {size}"
    shock = Shock("shift" if mark.is_shift else "one-off", time_key(time))
    return Proposal(shock, f"{sentence}{units.proviso}.")
