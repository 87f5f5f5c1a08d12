"""Outliers and level shifts to put to the user. The data are never altered."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.exog import MAX_REGRESSORS
from lagwise.core.indexed import on_calendar
from lagwise.core.times import time_key
from lagwise.errors import DataError, FitError, LimitError
from lagwise.regressors.naming import shock_time
from lagwise.regressors.reference import reference_estimate, with_columns
from lagwise.regressors.shock_scan import Mark, Scan
from lagwise.regressors.spec import Shock
from lagwise.regressors.units import Units
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing
from lagwise.stats.outliers import recurs

MAX_PROPOSALS = 10
FALSE_ALARMS = 0.04  # the nominal chance that a clean series gets any proposal
_FEWEST_POINTS = 12
_WORTH_A_REFIT = 2.0  # |t|
_STEP_BONUS = 3.0  # t²


@dataclass(frozen=True)
class Proposal:
    shock: Shock
    sentence: str


class _Size(NamedTuple):
    effect: float
    error: float


def propose_shocks(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> list[Proposal]:
    """In order of time. Shocks that are already among the regressors are not proposed again."""
    try:
        base = reference_estimate(series, preprocessing, regressors)
        if _freedom(base) < _FEWEST_POINTS:
            return []
        sizes = _confirmed(base, *_found(base))
    except (DataError, FitError, LimitError):
        return []
    marks = [mark for mark in sorted(sizes) if not _recurs(base.problem, mark, sizes[mark])]
    return [_proposal(base.problem, mark, sizes[mark]) for mark in marks]


def _recurs(problem: PreparedSeries, mark: Mark, size: _Size) -> bool:
    """A yearly peak that the model has no seasonal term for is no shock."""
    days = on_calendar(problem.series)[1].days
    if mark.is_shift or not 0 < days < 28:
        return False
    return recurs(
        problem.filled, mark.position, mark.position + mark.points, size.effect, 365.25 / days
    )


def _freedom(estimate: Estimate) -> int:
    return estimate.problem.n_observed - estimate.problem.n_parameters(estimate.orders)


def _critical(estimate: Estimate) -> float:
    """Bonferroni's |t| for two kinds at every point, so false alarms do not grow with length."""
    tests = 2 * estimate.problem.n_given
    return float(-special.stdtrit(_freedom(estimate), FALSE_ALARMS / tests / 2))


def _found(base: Estimate) -> tuple[list[Mark], Estimate]:
    """Shocks bend the model that looks for them, so it is fitted again after each find."""
    free = MAX_REGRESSORS - base.problem.n_regressors
    room = min(MAX_PROPOSALS, _freedom(base) // 6, free)
    marks: list[Mark] = []
    current = base
    while len(marks) < room:
        scan = Scan(current)
        new = _plain_ones(scan, _critical(base), room - len(marks))
        if not new and not base.problem.is_expensive:
            new = _hidden_one(scan, current)
        if not new:
            break
        marks += new
        current = _with_marks(current, new)
    return marks, current


def _plain_ones(scan: Scan, critical: float, room: int) -> list[Mark]:
    marks: list[Mark] = []
    while len(marks) < room and (strengths := scan.strengths()).max() > critical:
        # In a wandering series a step leaves a fainter trace than a spike, so it wins near ties.
        ranking = (strengths > critical) * (strengths**2 + _STEP_BONUS * scan.is_shift)
        marks.append(scan.take(int(ranking.argmax())))
    return marks


def _hidden_one(scan: Scan, current: Estimate) -> list[Mark]:
    """A model can pass a shift off as a wandering level. Only a fit with the shift exposes that."""
    strengths = scan.strengths() * scan.is_shift
    if strengths.max() < _WORTH_A_REFIT:
        return []
    shift = scan.marks[int(strengths.argmax())]
    gain = _with_marks(current, [shift]).loglik - current.loglik
    # The gain in log-likelihood that a t statistic at the critical value stands for.
    ratio = math.log1p(_critical(current) ** 2 / _freedom(current))
    return [shift] if gain > current.problem.n_observed / 2 * ratio else []


def _confirmed(base: Estimate, marks: list[Mark], estimate: Estimate) -> dict[Mark, _Size]:
    """The marks that stand when all are estimated together."""
    while marks:
        sizes = _sizes(estimate, marks)
        strength, weakest = min((abs(beta) / error, mark) for mark, (beta, error) in sizes.items())
        if strength > _critical(base):
            return sizes
        marks = [mark for mark in marks if mark != weakest]
        estimate = _with_marks(base, marks)
    return {}


def _sizes(estimate: Estimate, marks: list[Mark]) -> dict[Mark, _Size]:
    """Under orders chosen afresh, as terms that only served to absorb a shock distort its range."""
    problem = estimate.problem
    if not problem.is_expensive:
        estimate = reference_estimate(problem.series, problem.preprocessing, problem.regressors)
    solution, names = estimate.solve(), estimate.problem.names(estimate.orders.constant)
    errors = np.sqrt(np.diag(solution.beta_covariance))
    by_name = dict(zip(names, map(_Size, solution.beta, errors), strict=True))
    return {mark: by_name.get(repr(mark), _Size(0.0, 1.0)) for mark in marks}


def _with_marks(estimate: Estimate, marks: list[Mark]) -> Estimate:
    index, first = estimate.problem.series.index, estimate.problem.span.start
    columns = {
        repr(mark): mark._replace(position=first + mark.position).column(len(index))
        for mark in marks
    }
    return with_columns(estimate, pd.DataFrame(columns, index))


def _proposal(problem: PreparedSeries, mark: Mark, size: _Size) -> Proposal:
    times = problem.series.index[problem.span][mark.position :][: mark.points]
    end = time_key(times[-1]) if mark.points > 1 else None
    shock = Shock("shift" if mark.is_shift else "one-off", time_key(times[0]), end)
    when, units = shock_time(shock, on_calendar(problem.series)[1]), Units.of(problem)
    amount = f"by {units.size_with_range(*size)}{units.proviso}"
    side = "higher" if size.effect > 0 else "lower"
    if mark.is_shift:
        return Proposal(shock, f"From {when} on, the level is {side} {amount}.")
    subject = f"The values from {when} are" if end else f"The value for {when} is"
    return Proposal(shock, f"{subject} {side} than expected {amount}.")
