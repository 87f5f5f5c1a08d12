"""The forecasters that a caller's arguments stand for."""

from collections.abc import Mapping
from typing import Any

from lagwise.core.forecaster import Forecaster
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import SpecError
from lagwise.forecasters import policy
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.drivers.events import event_shocks
from lagwise.regressors.terms import place_choice


def recommended_for(
    series: TimeSeries,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
    pretrained: bool | str = False,
    **unknown: Any,
) -> Recommended:
    """The forecaster that a caller's arguments stand for."""
    if unknown:
        raise SpecError(f"There is no argument called {min(unknown)}. Check its spelling.")
    if country and not series.frequency.days:
        raise SpecError("The series has no dates, so it has no holidays. Index it by date.")
    shocks = () if events is None else event_shocks(events, series.index, series.frequency)
    assumptions = Assumptions(place_choice(country, subdivision), shocks)
    return Recommended(assumptions, pretrained_members(pretrained))


def alternatives(recommended: Recommended) -> list[Forecaster]:
    """Each method alone, on the series as it is: what the recommended forecast has to beat."""
    return [policy.Alone(member.method) for member in (*policy.MEMBERS, *recommended.extra)]
