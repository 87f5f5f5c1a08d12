"""Several rows in one period: repeated dates, the clock change, and rows to combine."""

import numpy as np
import pandas as pd

from lagwise.reading.calendars import DAY, HOUR, Calendar, Ints, Mask
from lagwise.reading.choices import AGGREGATES
from lagwise.reading.observations import Observations
from lagwise.reading.trail import Trail
from lagwise.reading.wording import counted, listed, row_list, time_text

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
    groups = pd.DataFrame({"value": found.values, "time": found.times}).groupby(slots)
    differs = groups.transform("min") != groups.transform("max")
    disagree = (differs["value"] | (resampled & differs["time"])).to_numpy()
    clock_change = _in_repeated_hour(found.times, slots) & (calendar.within_day and not resampled)
    conflicts = disagree & ~clock_change
    example = found.values[slots == slots[np.argmax(conflicts if conflicts.any() else shared)]]
    examples = {
        name: f"{pd.Series(example).groupby(lambda _: 0).agg(name).iloc[0]:.10g}"
        for name in AGGREGATES
    }
    control = trail.offer("aggregate", "Several rows in a period", AGGREGATES, how, examples)
    if how is None and conflicts.any():
        raise trail.question(
            _disagreement(found, slots, conflicts, calendar, resampled), control.options
        )
    if how is not None:
        if shared.any():
            trail.note(
                f"{_VERBS[how]} the rows that share a {calendar.frequency.unit}: "
                f"{counted(shared.sum(), 'row')} became "
                f"{counted(len(set(slots[shared])), 'value')} "
                f"({row_list(found.row_numbers[shared])})."
            )
        return how
    if (repeats := shared & ~clock_change).any():
        trail.note(
            f"Counted {counted(len(set(slots[repeats])), 'repeated date')} once, as the values "
            f"agree: {found.cited(repeats)}."
        )
    if clock_change.any():
        trail.note(
            f"Averaged {counted(clock_change.sum() // 2, 'time')} that daylight saving repeats: "
            f"{found.cited(clock_change)}."
        )
    return "mean"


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
