"""The structural model, with a room for each kind of effect, and what the user adds to it."""

from lagwise.regressors.spec import Calendar, Driver, Effects, FutureValue, Season, Shock

__all__ = ["Calendar", "Driver", "Effects", "FutureValue", "Season", "Shock"]
