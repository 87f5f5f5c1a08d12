"""Drivers, calendar effects, shocks and further seasons, as regressors with SARIMA errors."""

from lagwise.effects.calendar_terms import calendar_options
from lagwise.effects.drivers import future_grid, with_future
from lagwise.effects.fourier import fourier_terms, season_name
from lagwise.effects.harmonics import choose_harmonics
from lagwise.effects.holiday_dates import countries
from lagwise.effects.naming import driver_names, shock_time
from lagwise.effects.pasting import parse_pasted
from lagwise.effects.reference import reference_estimate, remove_effects
from lagwise.effects.seasons import (
    Peak,
    Periodogram,
    SeasonProposal,
    default_seasons,
    periodogram,
    propose_seasons,
)
from lagwise.effects.shocks import Proposal, propose_shocks
from lagwise.effects.sizes import EffectSize, describe
from lagwise.effects.spec import (
    Calendar,
    Driver,
    Effects,
    FutureValue,
    Season,
    Shock,
    most_harmonics,
)
from lagwise.effects.suggestions import CalendarSuggestion, suggest_calendar
from lagwise.effects.terms import design, masked
from lagwise.effects.times import locate, time_key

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
    "parse_pasted",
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
