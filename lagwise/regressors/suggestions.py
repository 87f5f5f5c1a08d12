"""Calendar effects that the data support."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.errors import DataError, FitError, LimitError
from lagwise.regressors.calendar_terms import LABELS, calendar_options, calendar_terms
from lagwise.regressors.reference import reference_estimate, with_columns
from lagwise.regressors.spec import Calendar
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Preprocessing

MARGIN = 3.0  # of AICc; a useless column gains as much about one time in forty


@dataclass(frozen=True)
class CalendarSuggestion:
    field: str  # of Calendar
    value: str | bool
    label: str
    aicc_gain: float
    sentence: str


def suggest_calendar(
    series: pd.Series,
    frequency: Frequency,
    preprocessing: Preprocessing,
    regressors: Any = None,
    country: str | None = None,
) -> list[CalendarSuggestion]:
    """The strongest first; each gain is over a model that has the ones before it."""
    options = _options(series.index, frequency, country)
    found: list[CalendarSuggestion] = []
    try:
        current = reference_estimate(series, preprocessing, regressors) if options else None
    except (DataError, FitError):
        return found
    while current and (tried := _tried(current, options)):
        field = min(tried, key=lambda name: tried[name].aicc)
        gain = current.aicc - tried[field].aicc
        if not gain > MARGIN:
            break
        found.append(_suggestion(field, country, gain))
        current = tried[field]
        del options[field]
    return found


def _options(index: pd.Index, frequency: Frequency, country: str | None) -> dict[str, pd.DataFrame]:
    options = {}
    for field in calendar_options(frequency):
        alone: dict[str, Any] = {field: country if field == "country" else True}
        columns = calendar_terms(Calendar(**alone), index, len(index), frequency)
        if columns.shape[1]:
            options[field] = columns
    return options


def _tried(current: Estimate, options: dict[str, pd.DataFrame]) -> dict[str, Estimate]:
    """The model with each option that adds a column, and that the data leave room for."""
    tried = {}
    for field, columns in options.items():
        try:
            estimate = with_columns(current, columns)
        except (DataError, FitError, LimitError):
            continue
        if estimate.problem.n_regressors > current.problem.n_regressors:
            tried[field] = estimate
    return tried


def _suggestion(field: str, country: str | None, gain: float) -> CalendarSuggestion:
    value = country if country and field == "country" else True
    label = LABELS[field] if value is True else f"{country} {LABELS[field]}"
    sentence = f"Allowing for {label} lowers AICc by {gain:,.1f}."
    return CalendarSuggestion(field, value, label, float(gain), sentence)
