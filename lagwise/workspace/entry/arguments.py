"""What moves the series, as the shell's flags and Python's arguments give it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lagwise.core.wording import listed
from lagwise.errors import ReadError, SpecError
from lagwise.regressors import Driver
from lagwise.regressors.drivers.events import event_shocks
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of


def with_effects(
    analysis: Analysis,
    drivers: Sequence[str] | None,
    country: str | bool | None,
    subdivision: str | None,
    events: Mapping[str, Any] | None,
) -> Analysis:
    """For all its series. None changes nothing, and a `country` of False means no holidays."""
    table, usual = collection_of(analysis.data), analysis.usual
    offered = [x if table.keys else x.removesuffix(" (driver)") for x in table.drivers]
    if absent := [name for name in drivers or () if name not in offered]:
        others = f"Use {listed(offered, 'or')}." if offered else "It has no further numbers."
        raise ReadError(f"The table has no driver called {listed(absent, 'or')}. {others}")
    if drivers is not None:
        usual = usual.with_effects(drivers=tuple(map(Driver, dict.fromkeys(drivers))))
    if (country or subdivision) and not table.frequency.days:
        raise SpecError("The series has no dates, so it has no holidays. Leave out the country.")
    if country is not None or subdivision:
        calendar = usual.effects.calendar
        code = calendar.country if country is None else str(country) if country else None
        calendar = replace(calendar, country=code, subdivision=subdivision)
        usual = replace(usual.with_effects(calendar=calendar), own_calendar=True)
    if events:
        shocks = event_shocks(events, table.calendar, table.frequency)
        usual = usual.with_effects(shocks=(*usual.effects.shocks, *shocks))
    return analysis.with_usual(usual)
