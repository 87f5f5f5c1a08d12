"""Plain regressors for `fit`, and proposals of some, as `docs/effects.md` teaches them."""

from lagwise.box_jenkins.sentences import describe
from lagwise.effects.proposals import (
    default_seasons,
    propose_shocks,
    reference_estimate,
    remove_effects,
    suggest_calendar,
)
from lagwise.regressors.columns import design, masked
from lagwise.regressors.seasons.harmonics import choose_harmonics
from lagwise.regressors.seasons.period import propose_seasons
from lagwise.regressors.spec import Calendar, Driver, Effects, FutureValue, Season, Shock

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
