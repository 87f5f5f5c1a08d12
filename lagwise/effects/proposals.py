"""What the structural model finds in a series, as proposals of regressors."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.box_jenkins.units import Units
from lagwise.core.exog import line_up
from lagwise.core.findings import Z_95
from lagwise.core.frequency import Frequency
from lagwise.core.indexed import on_calendar
from lagwise.core.limits import sarima_history
from lagwise.core.times import time_key
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import DataError, FitError, LimitError
from lagwise.forecasters.innovations import require_observations
from lagwise.regressors.adjustment import breaks_of
from lagwise.regressors.breaks.spans import Span, spans_of
from lagwise.regressors.calendar.columns import LABELS
from lagwise.regressors.calendar.holidays import place_of
from lagwise.regressors.components import TRADING_DAYS
from lagwise.regressors.drivers.events import covered
from lagwise.regressors.measures import measures
from lagwise.regressors.naming import shock_time
from lagwise.regressors.seasons.fourier import season_terms
from lagwise.regressors.seasons.harmonics import choose_harmonics
from lagwise.regressors.seasons.period import suggest_period
from lagwise.regressors.seasons.search import natural_seasons
from lagwise.regressors.spec import Season, Shock
from lagwise.regressors.structure import StructuralModel, fit_structure
from lagwise.regressors.terms import PlaceChoice
from lagwise.sarima.candidates import pilot
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Preprocessing

MOST_SHOCKS = 10
WORTH_A_TEST = 0.005  # the probability from which a break is tried as a regressor
FALSE_ALARMS = 0.02  # the nominal chance that a clean series gets any proposal
CLEAR_HOLIDAY = 3.5  # standard errors, as a dozen holidays are tried
FEWEST = 12  # observations


class Proposal(NamedTuple):
    shock: Shock
    sentence: str


class CalendarSuggestion(NamedTuple):
    field: str  # of Calendar
    value: str | bool
    label: str
    sentence: str


def reference_estimate(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> Estimate:
    """The pilot model of step 2, without the regressors that it cannot estimate."""
    return pilot(lenient_problem(series, preprocessing, regressors))


def remove_effects(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> pd.Series:
    """The transformed series less what the regressors explain. Its mean and drift stay in."""
    if line_up(regressors, series.index).shape[1]:
        return reference_estimate(series, preprocessing, regressors).net_of_regressors()
    preprocessing.transform.check(series)
    return series.transform(preprocessing.transform.apply)


def default_seasons(series: pd.Series, frequency: Frequency) -> tuple[int, tuple[Season, ...], str]:
    """The period, the further seasons as Fourier terms, and the reason."""
    found = suggest_period(series, frequency)
    seasons = list[Season]()
    preprocessing = Preprocessing(d=1, D=int(found.value > 1), period=found.value)
    recent = series.iloc[-sarima_history() :]
    for length in natural_seasons(series, frequency):
        # A year of hours changes too slowly to matter days ahead.
        if round(length) != found.value and sarima_history(length) == sarima_history():
            earlier = season_terms(recent.index, seasons)
            seasons.append(choose_harmonics(recent, preprocessing, earlier, length))
    return found.value, tuple(seasons), found.reason


def suggest_calendar(
    series: pd.Series,
    frequency: Frequency,
    preprocessing: Preprocessing,
    regressors: Any = None,
    country: str | None = None,
) -> list[CalendarSuggestion]:
    """Those that are likelier than not, beyond what the regressors explain."""
    try:
        model = _structure(
            series, preprocessing, regressors, place_of(country) if country else None
        )
    except (DataError, FitError):
        return []
    found = [
        CalendarSuggestion(
            field,
            True,
            LABELS[field],
            f"An effect of {LABELS[field]} is {min(chance, 0.99):.0%} likely.",
        )
        for field, component in (("trading_days", TRADING_DAYS), ("easter", "Easter"))
        if frequency.days > 28 and (chance := model.chance(component)) > 0.5
    ]
    clear = [x.name for x in measures(model, None) if abs(x.effect) > CLEAR_HOLIDAY * x.error]
    if country and clear:
        sentence = f"The series stands out on {clear[0]}."
        found.append(CalendarSuggestion("country", country, f"{country} holidays", sentence))
    return found


def propose_shocks(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any = None
) -> list[Proposal]:
    """In order of time: the breaks that pass a Bonferroni bound when fitted together."""
    with suppress(DataError, FitError, LimitError):
        spans = spans_of(
            breaks_of(_structure(series, preprocessing, regressors, False)), WORTH_A_TEST
        )
        largest = sorted(spans, key=lambda each: -abs(each.size))[:MOST_SHOCKS]
        shocks = [_shock(each, series.index) for each in spans if each in largest]
        table = line_up(regressors, series.index).iloc[: len(series)].reset_index(drop=True)
        # Orders that were chosen with a break in place would favour it.
        orders = reference_estimate(series, preprocessing, regressors).orders
        while shocks:
            columns = pd.DataFrame({str(x): covered(x, series.index) * 1.0 for x in shocks})
            problem = lenient_problem(series, preprocessing, columns.join(table))
            estimate = Estimator(problem, explore=False).estimate(orders)
            beta, covariance = estimate.regression_coefficients()
            errors = pd.Series(np.diag(covariance) ** 0.5, beta.index)
            strengths = (beta / errors).reindex(columns.columns).abs().fillna(0)
            freedom = problem.n_observed - estimate.n_parameters
            if strengths.min() > -special.stdtrit(freedom, FALSE_ALARMS / (4 * problem.n_given)):
                return [_proposal(problem, x, beta[str(x)], errors[str(x)]) for x in shocks]
            del shocks[strengths.argmin()]
    return []


def _structure(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any, place: PlaceChoice
) -> StructuralModel:
    """Of what the regressors leave. At or below zero, so that the model keeps that scale."""
    own = TimeSeries(series, on_calendar(series)[1])
    require_observations(own, FEWEST)
    left = reference_estimate(series, preprocessing, regressors).net_of_regressors()
    if not 0 < own.frequency.days < 28:
        own = replace(own, chosen_period=preprocessing.period)
    return fit_structure(replace(own, values=left - left.max()), place)


def _shock(span: Span, index: pd.Index) -> Shock:
    end = time_key(index[span.stop - 1]) if span.stop - span.start > 1 else None
    return Shock("shift" if span.kind == "shift" else "one-off", time_key(index[span.start]), end)


def _proposal(problem: PreparedSeries, shock: Shock, effect: float, error: float) -> Proposal:
    when = shock_time(shock, on_calendar(problem.series)[1])
    amount = f"by {Units(problem).with_range(effect, Z_95 * error)}"
    side = "higher" if effect > 0 else "lower"
    if shock.kind == "shift":
        return Proposal(shock, f"From {when} on, the level is {side} {amount}.")
    subject = f"The values from {when} are" if shock.end else f"The value for {when} is"
    return Proposal(shock, f"{subject} {side} than expected {amount}.")
