"""The public part of `lagwise.regressors`, as `docs/effects.md` teaches it."""

from lagwise.regressors import (
    Calendar,
    Driver,
    Effects,
    FutureValue,
    Season,
    Shock,
    choose_harmonics,
    default_seasons,
    describe,
    design,
    masked,
    propose_seasons,
    propose_shocks,
    reference_estimate,
    remove_effects,
    suggest_calendar,
)

__all__ = [
    "Calendar",
    "Driver",
    "Effects",
    "FutureValue",
    "Season",
    "Shock",
    "choose_harmonics",
    "default_seasons",
    "describe",
    "design",
    "masked",
    "propose_seasons",
    "propose_shocks",
    "reference_estimate",
    "remove_effects",
    "suggest_calendar",
]
