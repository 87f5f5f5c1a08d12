"""Several rows in one period: repeated dates, the clock change, and rows to combine."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, HOUR, Calendar, Floats, Ints, Mask
from lagwise.core.wording import counted
from lagwise.io.choices import AGGREGATES
from lagwise.io.series.observations import Observations
from lagwise.io.trail import Trail
from lagwise.io.wording import listed, row_list, time_text

_VERBS = {
    "sum": "Totalled",
    "mean": "Averaged",
    "first": "Kept the first of",
    "last": "Kept the last of",
}


def settle_repeats(
    found: Observations, slots: Ints, calendar: Calendar, resampled: bool, trail: Trail
) -> str:
    """How to combine the observed rows of a period. Asks where they disagree."""
    how = trail.choices.aggregate
    shared = pd.Series(slots).duplicated(keep=False).to_numpy()
    if not shared.any() and how is None:
        return "mean"
    clock_change = _in_repeated_hour(found.times, slots) & (calendar.within_day and not resampled)
    conflicts = _varies(found.values, slots) | (resampled & _varies(found.times, slots))
    conflicts &= ~clock_change
    period = found.values[slots == slots[np.argmax(conflicts if conflicts.any() else shared)]]
    control = trail.offer(
        "aggregate", "Several rows in a period", AGGREGATES, how, _outcomes(period)
    )
    if how is None and conflicts.any():
        problem = _disagreement(found, slots, conflicts, calendar, resampled)
        raise trail.question(problem, control.options)
    if how is None:
        _note_unasked(found, slots, shared & ~clock_change, clock_change, trail)
    elif shared.any():
        trail.note(
            f"{_VERBS[how]} the rows that share one {calendar.frequency.unit}: "
            f"{counted(shared.sum(), 'row')} became {counted(len(set(slots[shared])), 'value')} "
            f"({row_list(found.row_numbers[shared])})."
        )
    return how or "mean"


def _varies(values: Floats | Ints, slots: Ints) -> Mask:
    groups = pd.Series(values).groupby(slots)
    return (groups.transform("min") != groups.transform("max")).to_numpy()


def _outcomes(values: Floats) -> dict[str, str]:
    outcomes = {
        "sum": values.sum(),
        "mean": values.mean(),
        "first": values[0],
        "last": values[-1],
    }
    return {how: f"{outcome:.10g}" for how, outcome in outcomes.items()}


def _note_unasked(
    found: Observations, slots: Ints, agreeing: Mask, clock_change: Mask, trail: Trail
) -> None:
    if agreeing.any():
        dates = counted(len(set(slots[agreeing])), "repeated date")
        trail.note(f"Counted {dates} once, as the values agree: {found.cited(agreeing)}.")
    if clock_change.any():
        times = counted(clock_change.sum() // 2, "time")
        trail.note(f"Averaged {times} that daylight saving repeats: {found.cited(clock_change)}.")


def _disagreement(
    found: Observations, slots: Ints, conflicts: Mask, calendar: Calendar, resampled: bool
) -> str:
    if resampled:
        return f"Several rows fall in one {calendar.frequency.unit}, and must be combined."
    first = np.flatnonzero(slots == slots[np.argmax(conflicts)])
    values = listed(
        (f"{found.values[i]:.10g} in row {found.row_numbers[i]}" for i in first), len(first), 3
    )
    return (
        f"The rows disagree on {counted(len(set(slots[conflicts])), 'repeated date')}: "
        f"{time_text(found.times[first[0]])} has {values}."
    )


def _in_repeated_hour(times: Ints, slots: Ints) -> Mask:
    """Pairs of rows in the one small hour of a Sunday on which clocks go back somewhere."""
    index = pd.DatetimeIndex(times.astype("datetime64[us]"))
    late_in_month = index.day >= 24
    northern = (index.month.isin((9, 10)) & late_in_month) | (
        (index.month == 11) & (index.day <= 7)
    )
    southern = ((index.month == 4) & (index.day <= 7)) | ((index.month == 3) & (index.day >= 15))
    rows_in_slot = pd.Series(slots).groupby(slots).transform("size").to_numpy()
    repeated = pd.Series(np.where(rows_in_slot > 1, times, np.nan)).groupby(times // DAY)
    is_one_hour = (repeated.transform("max") - repeated.transform("min")).to_numpy() < HOUR
    is_night = (index.day_of_week == 6) & (index.hour <= 3)
    return (northern | southern) & is_night & (rows_in_slot == 2) & is_one_hour
