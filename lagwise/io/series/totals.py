"""Periods whose total over stacked series lacks one of them, and so is not known."""

import numpy as np

from lagwise.core.calendars import Ints, Mask, Timeline, sorted_unique
from lagwise.core.wording import counted
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Stage, decided
from lagwise.io.series.observations import Observations
from lagwise.io.tables.groups import extremes, first_rows, group_codes
from lagwise.io.tables.table import Column
from lagwise.io.wording import listed, quoted_list, time_text

NEGLIGIBLE_SHARE = 0.01  # of a total, which stays known without a series that small
_REPORTING_DAYS = 92  # A series that has been silent for longer has ended.


def incomplete_periods(
    seen: Observations,
    keys: tuple[Column, ...],
    native: Timeline,
    target: Timeline,
    choices: ReadChoices,
) -> Stage[Ints]:
    """The slots of the target calendar to leave as gaps. A series weighs its mean size."""
    slots, steps = np.unique(native.place(seen.times)[0], return_inverse=True)
    members = group_codes(*(key.codes[seen.rows] for key in keys))
    once = first_rows(group_codes(members, steps))
    members = members[once]
    steps = steps[once]
    seen = seen[once]
    sizes = np.bincount(members, np.abs(seen.values)) / np.bincount(members)
    starts, stops = np.array(extremes(steps, members), int)

    def names(which: Mask) -> str:
        rows = seen.rows[first_rows(members)][which]
        return quoted_list([" ".join(key.at(row) for key in keys) for row in rows])

    delay = max(3, min(_REPORTING_DAYS / native.frequency.days, len(slots) / 4))
    has_ended = stops < len(slots) - 1 - delay
    if (changes := has_ended | (starts > 0)).any():
        yield f"Series that start late or have ended count while they run: {names(changes)}."
    stops[~has_ended] = len(slots) - 1
    joining, leaving = (np.bincount(at, sizes, len(slots) + 1) for at in (starts, stops + 1))
    due = np.cumsum(joining - leaving)[:-1]
    absent = ((due - np.bincount(steps, sizes[members])) / np.maximum(due, 1e-300)).round(9)
    # Where rows are missing all the time, no row means no sales: only far more than usual counts.
    usual = np.median(absent)
    lacking = np.flatnonzero(
        absent > (2 * (usual + NEGLIGIBLE_SHARE) if usual else NEGLIGIBLE_SHARE)
    )
    if not len(lacking):
        return lacking
    yield decided("keep_partial", keep := bool(choices.keep_partial))
    gaps = sorted_unique(target.slots(native.starts(slots[lacking])))
    is_missing = (starts <= lacking[-1]) & (stops >= lacking[-1])
    is_missing[members[steps == lacking[-1]]] = False
    yield (
        f"{'Kept' if keep else 'Left out'} {counted(len(gaps), target.frequency.unit)} for which "
        f"some series have no value ({listed(map(time_text, target.starts(gaps)), len(gaps))}); "
        f"the latest lacks {names(is_missing)}."
    )
    return gaps[:0] if keep else gaps
