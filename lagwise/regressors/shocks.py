"""Outliers and level shifts to put to the user, by the break model. The data are never altered."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.indexed import on_calendar
from lagwise.core.times import time_key
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import DataError, FitError, LimitError
from lagwise.regressors.adjustment import breaks_of
from lagwise.regressors.break_spans import Span, spans_of
from lagwise.regressors.naming import shock_time
from lagwise.regressors.reference import reference_estimate, with_columns
from lagwise.regressors.spec import Shock
from lagwise.regressors.structure import fit_structure
from lagwise.regressors.units import Units
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Preprocessing

MAX_PROPOSALS = 10
WORTH_A_TEST = 0.005  # the probability from which a break is tried as a regressor
FALSE_ALARMS = 0.04  # the nominal chance that a clean series gets any proposal


@dataclass(frozen=True)
class Proposal:
    shock: Shock
    sentence: str


def propose_shocks(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> list[Proposal]:
    """In order of time. Shocks that are already among the regressors are not proposed again."""
    try:
        base = reference_estimate(series, preprocessing, regressors)
        confirmed = _confirmed(base, _spans(base))
    except (DataError, FitError, LimitError):
        return []
    return [_proposal(base, *each) for each in confirmed]


def _confirmed(base: Estimate, spans: list[Span]) -> list[tuple[Span, float, float]]:
    """With their sizes and errors: those that pass a Bonferroni bound when fitted together."""
    problem = base.problem
    freedom = max(problem.n_observed - problem.n_parameters(base.orders), 1)
    critical = -special.stdtrit(freedom, FALSE_ALARMS / (4 * problem.n_given))
    while spans:
        columns = {str(each): _column(each, len(problem.series)) for each in spans}
        estimate = with_columns(base, pd.DataFrame(columns, problem.series.index))
        solution, names = estimate.solve(), estimate.problem.names(estimate.orders.constant)
        errors = np.sqrt(np.diag(solution.beta_covariance))
        sizes = dict(zip(names, zip(solution.beta, errors, strict=True), strict=True))
        measured = [(each, *sizes.get(str(each), (0.0, 1.0))) for each in spans]
        strength, weakest = min((abs(x[1]) / x[2], at) for at, x in enumerate(measured))
        if strength > critical:
            return measured
        spans = spans[:weakest] + spans[weakest + 1 :]
    return []


def _spans(estimate: Estimate) -> list[Span]:
    """The largest breaks in what the regressors and the seasons leave."""
    problem = estimate.problem
    values = np.array(problem.preprocessing.transform.apply(problem.series.to_numpy()))
    beta = estimate.solve().beta[estimate.orders.constant :]
    values[problem.span] -= problem.levels(False)[: len(problem.filled)] @ beta
    # At or below zero, so that the structural model keeps this scale.
    left = pd.Series(values - np.nanmax(values), problem.series.index)
    series = TimeSeries(left, on_calendar(problem.series)[1])
    if not 0 < series.frequency.days < 28:
        series = replace(series, chosen_period=problem.preprocessing.period)
    found = spans_of(breaks_of(fit_structure(series, place=False)), WORTH_A_TEST)
    largest = sorted(found, key=lambda each: -abs(each.size))[:MAX_PROPOSALS]
    return sorted(largest, key=lambda each: each.start)


def _column(span: Span, length: int) -> np.ndarray:
    points = np.arange(length)
    return 1.0 * ((points >= span.start) & ((points < span.stop) | (span.kind == "shift")))


def _proposal(estimate: Estimate, span: Span, effect: float, error: float) -> Proposal:
    problem = estimate.problem
    times = problem.series.index[span.start : span.stop]
    end = time_key(times[-1]) if len(times) > 1 else None
    shock = Shock("shift" if span.kind == "shift" else "one-off", time_key(times[0]), end)
    when, units = shock_time(shock, on_calendar(problem.series)[1]), Units.of(problem)
    amount = f"by {units.size_with_range(effect, error)}{units.proviso}"
    side = "higher" if effect > 0 else "lower"
    if span.kind == "shift":
        return Proposal(shock, f"From {when} on, the level is {side} {amount}.")
    subject = f"The values from {when} are" if end else f"The value for {when} is"
    return Proposal(shock, f"{subject} {side} than expected {amount}.")
