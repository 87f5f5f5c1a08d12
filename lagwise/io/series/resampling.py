"""Settling the calendar to put the rows on: their own, or one that the user chose."""

import numpy as np

from lagwise.core.calendars import DAY, Calendar, Ints, sorted_unique
from lagwise.core.frequency import FREQUENCIES, UNDATED, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import AGGREGATES
from lagwise.io.results import Option
from lagwise.io.trail import Trail
from lagwise.io.wording import time_text

_DATED = [name for name in FREQUENCIES if name != UNDATED.name]
_FOR_TRANSACTIONS = ("hourly", "daily", "weekly", "monthly", "quarterly", "yearly")


def choose_calendar(times: Ints, native: Calendar | None, trail: Trail) -> Calendar:
    own = native.frequency.name if native else None
    wanted = trail.choices.frequency or own
    offered = _sensible(times, native)
    names = sorted({*offered, *filter(None, (own, wanted))}, key=lambda n: frequency_named(n).days)
    trail.offer("frequency", "Frequency", {name: name.capitalize() for name in names}, wanted)
    if wanted is None:
        first = ", ".join(map(time_text, sorted_unique(times)[:3]))
        problem = (
            f"The times are not evenly spaced ({first}, …), so the rows must be put into periods."
        )
        raise trail.question(problem, _ways_to_group(times, offered, trail))
    if native and wanted == own:
        return native
    if native and own in FREQUENCIES and frequency_named(wanted).days < native.frequency.days / 1.5:
        raise ReadError(
            f"The rows are {own}, so they cannot give a {wanted} series. Choose {own} or a coarser "
            "frequency."
        )
    if frequency_named(wanted).days > np.ptp(times) / DAY + 1:
        raise ReadError(f"The rows do not fill two {wanted} periods. Choose a finer frequency.")
    return Calendar.named(wanted)


def _sensible(times: Ints, native: Calendar | None) -> list[str]:
    """The frequencies that the rows can fill, with at least three periods."""
    finest = native.frequency.days / 1.5 if native else 0 if (times % DAY).any() else 1
    span = np.ptp(times) / DAY
    lengths = {name: FREQUENCIES[name].days for name in _DATED}
    fitting = [n for n, days in lengths.items() if days >= finest and 2 <= span / days < MAX_POINTS]
    return fitting or ["daily"]


def _ways_to_group(times: Ints, offered: list[str], trail: Trail) -> tuple[Option, ...]:
    periods = {name: int(np.ptp(Calendar.named(name).slots(times))) + 1 for name in offered}
    usual = [n for n in offered if n in _FOR_TRANSACTIONS and periods[n] <= 10 * len(times)]
    aggregates = [trail.choices.aggregate] if trail.choices.aggregate else ["sum", "mean"]
    return tuple(
        trail.option(
            f"{name.capitalize()} {AGGREGATES[how].lower()}",
            counted(periods[name], FREQUENCIES[name].unit),
            frequency=name,
            aggregate=how,
        )
        for name in usual or offered
        for how in aggregates
    )
