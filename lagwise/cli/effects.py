"""The flags of `lagwise forecast` that say what moves a series."""

import argparse
from dataclasses import replace

from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import listed
from lagwise.errors import SpecError
from lagwise.regressors import Driver, Effects
from lagwise.regressors.shock_terms import event_shocks

NO_COUNTRY = "none"


def unused_note(drivers: list[str]) -> list[str]:
    if not drivers:
        return []
    return [
        f"The file has future values of {listed(drivers)}, which this forecast does not use. "
        f'To use them, add --driver "{drivers[0]}".'
    ]


def with_effect_flags(
    effects: Effects, arguments: argparse.Namespace, dated: TimeSeries
) -> Effects:
    """`dated` gives the calendar on which the events fall."""
    country, calendar = arguments.country, effects.calendar
    if country and country.lower() == NO_COUNTRY:
        calendar = replace(calendar, country=None, subdivision=arguments.subdivision)
    elif country or arguments.subdivision:
        if not dated.frequency.days:
            raise SpecError("The series has no dates, so it has no holidays. Leave out --country.")
        place = {"country": country or calendar.country, "subdivision": arguments.subdivision}
        calendar = replace(calendar, **place)
    events: dict[str, list[str]] = {}
    for name, dates in arguments.event or ():
        events.setdefault(name, []).extend(dates)
    return replace(
        effects,
        drivers=tuple(map(Driver, dict.fromkeys(arguments.driver or ()))) or effects.drivers,
        calendar=calendar,
        shocks=(*effects.shocks, *event_shocks(events, dated.index, dated.frequency)),
    )
