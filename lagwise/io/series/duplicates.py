"""Several rows in one period: repeated dates, the clock change, and rows to combine."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, HOUR, Floats, Ints, Mask, Timeline
from lagwise.core.wording import counted
from lagwise.io.choices import AGGREGATES, ReadChoices
from lagwise.io.decisions import Stage, decided, question
from lagwise.io.series.observations import Observations
from lagwise.io.tables.groups import extremes, group_codes
from lagwise.io.wording import listed, quoted, row_list, time_text

_VERBS = ("Totalled", "Averaged", "Kept the first of", "Kept the last of")


def settle_duplicates(
    seen: Observations, slots: Ints, calendar: Timeline, resampled: bool, choices: ReadChoices
) -> Stage[str]:
    """How to combine the rows of a slot, which come in order. Asks unless they are mere copies."""
    how = choices.aggregate
    unit = calendar.frequency.unit
    is_repeat = np.diff(slots) == 0
    if not is_repeat.any():
        if how:
            yield decided("aggregate", how, AGGREGATES)
        return how or "mean"
    shared = np.r_[False, is_repeat] | np.r_[is_repeat, False]
    rows = seen[shared]
    slots = slots[shared]
    sample = rows.values[slots == slots[np.argmax(_varies(rows.values, slots))]]
    outcomes = (f"{x:.10g}" for x in (sample.sum(), sample.mean(), sample[0], sample[-1]))
    yield (decision := decided("aggregate", how, dict(zip(AGGREGATES, outcomes, strict=True))))
    if how:
        yield (
            f"{_VERBS[AGGREGATES.index(how)]} the rows that share one {unit}: "
            f"{counted(len(slots), 'row')} became {counted(len(slots) - is_repeat.sum(), 'value')} "
            f"({row_list(rows.row_numbers)})."
        )
        return how
    if resampled and _varies(rows.times, slots).any():
        problem = f"Several rows fall in one {unit}, and must be combined."
        raise question(problem, decision.options(choices))
    clock_change = _in_repeated_hour(rows, slots) & (calendar.within_day and not resampled)
    if (copies := ~clock_change).any():
        if problem := _why_not_copies(rows[copies], slots[copies], seen):
            raise question(problem, decision.options(choices))
        dates = counted(len(set(slots[copies])), "repeated date")
        yield f"Counted {dates} once, as the rows agree: {rows.cited(copies)}."
    if clock_change.any():
        times = counted(clock_change.sum() // 2, "time")
        yield f"Averaged {times} that daylight saving repeats: {rows.cited(clock_change)}."
    return "mean"


def _varies(values: Floats | Ints, slots: Ints) -> Mask:
    """For each row, whether the rows of its slot differ."""
    return np.isin(slots, slots[1:][(np.diff(slots) == 0) & (np.diff(values) != 0)])


def _why_not_copies(rows: Observations, slots: Ints, seen: Observations) -> str:
    """Equal values are separate events if another cell differs, or if few values occur at all."""
    if (conflicts := _varies(rows.values, slots)).any():
        first = rows[slots == slots[np.argmax(conflicts)]]
        cells = map("{:.10g} in row {}".format, first.values, first.row_numbers)
        return (
            f"The rows disagree on {counted(len(set(slots[conflicts])), 'repeated date')}: "
            f"{time_text(first.times[0])} has {listed(cells, len(first.rows), 3)}."
        )
    problem = f"Rows with equal values share a date ({row_list(rows.row_numbers)}), but"
    for column in rows.table.columns:
        if column.headers and _varies(column.codes[rows.rows], slots).any():
            return f"{problem} differ in {quoted(column.label)}."
    has_few_values = 2 * len(np.unique(seen.values)) <= len(seen.moments)
    is_common = len(slots) > max(2, 0.05 * len(seen.rows))
    return f"{problem} may be separate events." if has_few_values and is_common else ""


def _in_repeated_hour(rows: Observations, slots: Ints) -> Mask:
    """Pairs of rows in the one small hour of a Sunday on which clocks go back somewhere."""
    index = pd.DatetimeIndex(rows.times.astype("datetime64[us]"))
    date = index.month * 100 + index.day
    is_season = np.isin(date, np.r_[315:408, 924:931, 1024:1108])  # as month and day
    is_pair = np.searchsorted(slots, slots, "right") - np.searchsorted(slots, slots) == 2
    earliest, latest = extremes(rows.times % DAY, days := group_codes(rows.times // DAY))
    is_one_hour = (latest - earliest)[days] < HOUR
    return is_season & (index.day_of_week == 6) & (index.hour <= 3) & is_pair & is_one_hour
