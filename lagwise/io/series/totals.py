"""Periods whose total over stacked series lacks one of them, and so is not known."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Ints, Timeline, sorted_unique
from lagwise.core.wording import counted
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Stage, decided
from lagwise.io.series.observations import Observations
from lagwise.io.tables.groups import group_codes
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
    """The slots of the target calendar to leave as gaps."""
    slots, steps = np.unique(native.place(seen.times)[0], return_inverse=True)
    members = group_codes(*(key.codes[seen.rows] for key in keys))
    if np.ptp(np.bincount(steps)) == 0 and len(steps) == len(slots) * (members.max() + 1):
        return slots[:0]
    rows = pd.DataFrame({"series": members, "step": steps, "size": np.abs(seen.values)})
    rows = rows.assign(row=seen.rows).drop_duplicates(["series", "step"])
    each = rows.groupby("series").agg(
        start=("step", "min"), stop=("step", "max"), size=("size", "mean"), row=("row", "first")
    )

    def names(which: pd.Series) -> str:
        return quoted_list([" ".join(k.at(r) for k in keys) for r in each.row[which]])

    delay = max(3, min(_REPORTING_DAYS / native.frequency.days, len(slots) / 4))
    has_ended = each.stop < len(slots) - 1 - delay
    if (changes := has_ended | (each.start > 0)).any():
        yield f"Series that start late or have ended count while they run: {names(changes)}."
    each["stop"] = each.stop.where(has_ended, len(slots) - 1)
    ends = (np.bincount(at, each["size"], len(slots) + 1) for at in (each.start, each.stop + 1))
    due = np.cumsum(np.subtract(*ends))[:-1]
    absent = due - np.bincount(rows.step, each["size"][rows.series])
    share = (absent / np.maximum(due, 1e-300)).round(9)
    # Where rows are missing all the time, no row means no sales: only far more than usual counts.
    usual = np.median(share)
    lacking = np.flatnonzero(
        share > (2 * (usual + NEGLIGIBLE_SHARE) if usual else NEGLIGIBLE_SHARE)
    )
    if not len(lacking):
        return lacking
    yield decided("keep_partial", keep := bool(choices.keep_partial))
    gaps = sorted_unique(target.slots(native.starts(slots[lacking])))
    is_due = (each.start <= lacking[-1]) & (each.stop >= lacking[-1])
    missing = names(is_due & ~each.index.isin(rows.series[rows.step == lacking[-1]]))
    yield (
        f"{'Kept' if keep else 'Left out'} {counted(len(gaps), target.frequency.unit)} for which "
        f"some series have no value ({listed(map(time_text, target.starts(gaps)), len(gaps))}); "
        f"the latest lacks {missing}."
    )
    return gaps[:0] if keep else gaps
