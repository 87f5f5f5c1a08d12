"""Drivers, calendar effects, shocks and further seasons, as regressors with SARIMA errors."""

from lagwise.core.times import locate, time_key
from lagwise.regressors.calendar_terms import calendar_options
from lagwise.regressors.drivers import future_grid, with_future
from lagwise.regressors.fourier import fourier_terms, season_name
from lagwise.regressors.harmonics import choose_harmonics
from lagwise.regressors.holiday_dates import countries
from lagwise.regressors.naming import driver_names, shock_time
from lagwise.regressors.reference import reference_estimate, remove_effects
from lagwise.regressors.seasons import (
    Peak,
    Periodogram,
    SeasonProposal,
    default_seasons,
    periodogram,
    propose_seasons,
)
from lagwise.regressors.shocks import Proposal, propose_shocks
from lagwise.regressors.sizes import EffectSize, describe
from lagwise.regressors.spec import (
    Calendar,
    Driver,
    Effects,
    FutureValue,
    Season,
    Shock,
    most_harmonics,
)
from lagwise.regressors.suggestions import CalendarSuggestion, suggest_calendar
from lagwise.regressors.terms import design, masked

__all__ = [
    "Calendar",
    "CalendarSuggestion",
    "Driver",
    "EffectSize",
    "Effects",
    "FutureValue",
    "Peak",
    "Periodogram",
    "Proposal",
    "Season",
    "SeasonProposal",
    "Shock",
    "calendar_options",
    "choose_harmonics",
    "countries",
    "default_seasons",
    "describe",
    "design",
    "driver_names",
    "fourier_terms",
    "future_grid",
    "locate",
    "masked",
    "most_harmonics",
    "periodogram",
    "propose_seasons",
    "propose_shocks",
    "reference_estimate",
    "remove_effects",
    "season_name",
    "shock_time",
    "suggest_calendar",
    "time_key",
    "with_future",
]
