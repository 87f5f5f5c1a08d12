"""First and last periods that the rows cover only in part."""

import numpy as np

from lagwise.core.calendars import Calendar, Ints, sorted_unique
from lagwise.io.trail import Trail
from lagwise.io.wording import time_text


def full_span(
    times: Ints, native: Calendar | None, target: Calendar, trail: Trail
) -> tuple[int, int]:
    """The first and last slot to keep."""
    times = sorted_unique(times)
    first, last = target.slots(times[[0, -1]]).tolist()
    before, after = target.slots(_expected_neighbours(times, native, target)).tolist()
    ends = {"first": (first, times[0], "start"), "last": (last, times[-1], "end")}
    late, early = _unusual_ends(times, target)
    verdicts = {"first": before == first and late, "last": after == last and early}
    partial = [end for end, is_partial in verdicts.items() if is_partial]
    if not partial or last - first + 1 - len(partial) < 2:
        return first, last
    keep = bool(trail.choices.keep_partial)
    trail.offer("keep_partial", "Part-filled periods", {False: "Leave out", True: "Keep"}, keep)
    for end in partial:
        slot, time, verb = ends[end]
        trail.note(
            f"The {end} {target.frequency.unit} ({time_text(target.starts(np.array([slot]))[0])}) "
            "is only "
            f"part-filled, as the rows {verb} on {time_text(time)}; it was "
            f"{'kept' if keep else 'left out'}."
        )
    return (first, last) if keep else (first + ("first" in partial), last - ("last" in partial))


def _expected_neighbours(times: Ints, native: Calendar | None, target: Calendar) -> Ints:
    """The times by which one more row would surely have come, before and after the rows."""
    if native is None:
        usual = _longest_usual_gap(times)
        return times[[0, -1]] + np.array([-usual, usual])
    slots = sorted_unique(native.slots(times))
    usual = _longest_usual_gap(slots)
    if native.kind == "weekdays" and target.kind == "months":
        usual += 1  # A month may well start or end with a holiday.
    return native.starts(slots[[0, -1]] + np.array([-usual, usual]))


def _longest_usual_gap(positions: Ints) -> int:
    return int(np.quantile(np.diff(positions), 0.97, method="lower")) if len(positions) > 1 else 1


def _unusual_ends(times: Ints, target: Calendar) -> tuple[bool, bool]:
    """Whether the rows start later, and end earlier, in their period than they mostly do.

    A shop's first day is whole even though it has no row before opening time.
    """
    slots = target.slots(times)
    opens = np.flatnonzero(np.diff(slots, prepend=slots[0] - 1))
    closes = np.r_[opens[1:] - 1, len(times) - 1]
    if len(opens) < 3:
        return True, True
    leads = times[opens] - target.starts(slots[opens])
    tails = target.starts(slots[closes] + 1) - times[closes]
    return leads[0] > np.quantile(leads[1:], 0.75), tails[-1] > np.quantile(tails[:-1], 0.75)
