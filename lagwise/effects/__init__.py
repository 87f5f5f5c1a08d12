"""Drivers, calendar effects, shocks and further seasons, as regressors with SARIMA errors."""

from lagwise.effects.calendar_terms import calendar_options
from lagwise.effects.drivers import future_grid, with_future
from lagwise.effects.fourier import fourier_terms
from lagwise.effects.holiday_dates import countries
from lagwise.effects.naming import driver_names, shock_time
from lagwise.effects.spec import Calendar, Driver, Effects, FutureValue, Season, Shock
from lagwise.effects.terms import design, masked
from lagwise.effects.times import locate, time_key

__all__ = [
    "Calendar",
    "Driver",
    "Effects",
    "FutureValue",
    "Season",
    "Shock",
    "calendar_options",
    "countries",
    "design",
    "driver_names",
    "fourier_terms",
    "future_grid",
    "locate",
    "masked",
    "shock_time",
    "time_key",
    "with_future",
]
