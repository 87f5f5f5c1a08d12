"""Dates far from all others, which are usually mistyped years."""

import numpy as np

from lagwise.core.calendars import DAY, Calendar, Ints, Mask, find_calendar, sorted_unique
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import LimitError
from lagwise.io.series.observations import Observations
from lagwise.io.trail import Trail
from lagwise.io.wording import time_text


def settle_far_dates(found: Observations, trail: Trail) -> Observations:
    far = _far_from_the_rest(found.times, sorted_unique(found.times[found.observed]))
    suspects = far & found.observed
    if not suspects.any():
        return found
    keep = trail.choices.keep_far_dates
    answers = {False: "Leave them out", True: "Keep them, with a long gap"}
    control = trail.offer("keep_far_dates", "Dates far from the rest", answers, keep)
    if keep:
        return found
    if keep is False:
        trail.note(
            f"Left out {counted(suspects.sum(), 'row')} dated far from the rest: "
            f"{found.cited(suspects)}."
        )
        return found[~far]
    problem = f"The year may be mistyped in {found.cited(suspects)}, far from all other dates."
    calendar = find_calendar(found.times[found.observed & ~far])
    if calendar and _length(calendar, found.times[found.observed]) > MAX_POINTS:
        raise LimitError(
            f"{problem} It would stretch the calendar past the limit of {MAX_POINTS:,} points. "
            "Correct the date, or leave it out (keep_far_dates=False)."
        )
    raise trail.question(problem, control.options)


def require_allowed_length(calendar: Calendar, times: Ints) -> None:
    if (length := _length(calendar, times)) > MAX_POINTS:
        raise LimitError(
            f"A {calendar.frequency.name} calendar from {time_text(times.min())} to "
            f"{time_text(times.max())} has {length:,} points; the limit is {MAX_POINTS:,}. "
            "Choose a coarser frequency, or keep fewer years in the file."
        )


def _length(calendar: Calendar, times: Ints) -> int:
    return int(np.ptp(calendar.slots(times))) + 1


def _far_from_the_rest(times: Ints, distinct: Ints) -> Mask:
    """The few times at either end that a very long gap cuts off."""
    if len(distinct) < 6:
        return np.zeros(len(times), bool)
    gaps = np.diff(distinct)
    breaks = np.flatnonzero(gaps > max(300 * DAY, 30 * np.quantile(gaps, 0.75))) + 1
    few = max(2, len(distinct) // 100)
    first = breaks[breaks <= few].max(initial=0)
    end = breaks[breaks >= len(distinct) - few].min(initial=len(distinct))
    too_early = times < distinct[first] if first else False
    too_late = times >= distinct[end] if end < len(distinct) else False
    return np.zeros(len(times), bool) | too_early | too_late
