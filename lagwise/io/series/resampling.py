"""The calendar to put the rows on, and the periods at its ends that they fill only in part."""

from dataclasses import replace
from itertools import compress

import numpy as np

from lagwise.core.calendars import DAY, WEEK, Ints, Timeline, sorted_unique, weekdays
from lagwise.core.frequency import FREQUENCIES, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Option, Stage, decided, question
from lagwise.io.series.observations import span
from lagwise.io.tables.groups import first_rows
from lagwise.io.wording import time_text

_NEGLIGIBLE = 0.02  # of a period
_FOR_TRANSACTIONS = ("hourly", "daily", "weekly", "monthly", "quarterly", "yearly")


def choose_calendar(
    times: Ints, native: Timeline | None, choices: ReadChoices, onto: Timeline | None
) -> Stage[Timeline]:
    """The calendar of the chosen frequency, or else the rows' own."""
    own = native.frequency.name if native else None
    wanted = choices.frequency or own
    offered = _sensible(times, native)
    names = sorted({*offered, *filter(None, (own, wanted))}, key=lambda n: frequency_named(n).days)
    yield decided("frequency", wanted, names)
    if wanted is None:
        first = ", ".join(map(time_text, times[:3]))
        raise question(
            f"The times are not evenly spaced ({first}, …), so the rows must be put into periods.",
            _ways_to_group(times, offered, choices),
        )
    if native and wanted == own:
        return native
    if native and own in FREQUENCIES and frequency_named(wanted).days < native.frequency.days / 1.5:
        raise ReadError(
            f"The rows are {own}, so they cannot give a {wanted} series. Choose {own} or a coarser "
            "frequency."
        )
    if not onto and frequency_named(wanted).days > np.ptp(times) / DAY + 1:
        raise ReadError(f"The rows do not fill two {wanted} periods. Choose a finer frequency.")
    return Timeline.named(wanted)


def _sensible(times: Ints, native: Timeline | None) -> list[str]:
    """The frequencies that the rows can fill, with at least three periods."""
    finest = native.frequency.days / 1.5 if native else 0 if (times % DAY).any() else 1
    days = np.ptp(times) / DAY
    usable = (each for each in FREQUENCIES.values() if each.days and each.days >= finest)
    return [each.name for each in usable if 2 <= days / each.days < MAX_POINTS] or ["daily"]


def _ways_to_group(times: Ints, offered: list[str], choices: ReadChoices) -> tuple[Option, ...]:
    periods = {name: span(Timeline.named(name), times) for name in offered}
    usual = [n for n in offered if n in _FOR_TRANSACTIONS and periods[n] <= 10 * len(times)]
    return tuple(
        Option(
            {"aggregate": how, "frequency": name},
            replace(choices, aggregate=how, frequency=name),
            counted(periods[name], FREQUENCIES[name].unit),
        )
        for name in usual or offered
        for how in ([choices.aggregate] if choices.aggregate else ["sum", "mean"])
    )


def partial_ends(times: Ints, native: Timeline | None, target: Timeline) -> tuple[bool, bool]:
    """Whether the first period is only part-filled, and whether the last is."""
    beyond = _expected_neighbours(times, native, target)
    is_open = target.slots(beyond) == target.slots(times[[0, -1]])
    is_late, is_early = (is_open & _unusual_ends(times, native, target)).tolist()
    return is_late, is_early


def full_span(
    times: Ints,
    target: Timeline,
    partial: tuple[bool, bool],
    choices: ReadChoices,
    onto: Timeline | None,
) -> Stage[tuple[int, int]]:
    """The first and last slot to use: a part-filled one is left out unless it is to be kept."""
    first, last = target.slots(times[[0, -1]]).tolist()
    is_late, is_early = partial
    is_too_short = last - first + 1 - is_late - is_early < (1 if onto else 2)
    if not (is_late or is_early) or (is_too_short and not onto):
        return first, last
    yield decided("keep_partial", keep := bool(choices.keep_partial))
    if is_too_short and not keep:
        raise ReadError(
            f"The rows, from {time_text(times[0])} to {time_text(times[-1])}, fill no whole "
            f"{target.frequency.unit}. Export a longer stretch, or keep part-filled periods."
        )
    ends = (("first", times[:1], "start"), ("last", times[-1:], "end"))
    for end, time, verb in compress(ends, partial):
        yield (
            f"The {end} {target.frequency.unit} ({time_text(target.starts(target.slots(time))[0])})"
            f" is only part-filled, as the rows {verb} on {time_text(time[0])}; it was "
            f"{'kept' if keep else 'left out'}."
        )
    return (first, last) if keep else (first + is_late, last - is_early)


def _expected_neighbours(times: Ints, native: Timeline | None, target: Timeline) -> Ints:
    """The times by which one more row would surely have come, before and after the rows."""
    points = sorted_unique(native.slots(times)) if native else times
    usual = int(np.quantile(np.diff(points), 0.97, method="lower")) if len(points) > 1 else 1
    if native and native.kind == "business-daily" and target.kind == "months":
        usual += 1  # A month may well start or end with a holiday.
    beyond = points[[0, -1]] + np.array([-usual, usual])
    return native.starts(beyond) if native else beyond


def _unusual_ends(times: Ints, native: Timeline | None, target: Timeline) -> tuple[bool, bool]:
    """Whether the rows start later, and end earlier, in their period than they mostly do.

    A shop's first day is whole even though it has no row before opening time, and so is a month
    whose last order is on Friday the 29th.
    """
    slots = target.slots(times)
    opens = first_rows(slots)
    closes = np.r_[opens[1:], len(times)] - 1
    rows = np.bincount(weekdays(times), minlength=7)
    is_open = (rows > 0.1 * rows.mean()) | (np.ptp(times) < 2 * WEEK)
    origin = np.datetime64(int(target.starts(slots[:1])[0] // DAY), "D")

    def open_time(moments: Ints) -> Ints:
        """The clock stands still on days of the week that have no rows."""
        days = (moments // DAY).astype("datetime64[D]")
        since_midnight = moments % DAY * is_open[weekdays(moments)]
        return np.busday_count(origin, days, is_open.tolist()) * DAY + since_midnight

    starts, ends = (open_time(target.starts(slots[opens] + n)) for n in (0, 1))
    # Each period's time without rows, before its first and after its last.
    leads = open_time(times[opens]) - starts
    tails = ends - open_time(times[closes])
    if len(opens) < 3:  # too few to tell what is usual, but a day must at least be missing
        least = DAY if target.frequency.days >= 7 else 0
        return leads[0] >= least, tails[-1] > least
    slack = _NEGLIGIBLE * np.median(ends - starts)
    idle_runs = np.diff(sorted_unique(open_time(times) // DAY)) - 1  # open days without a row
    if native and native.frequency.days > 2:
        idle_runs = idle_runs[:0]

    def is_unusual(silence: int, others: Ints) -> bool:
        happens_often = silence > DAY and 2 * np.sum(idle_runs >= silence // DAY) >= len(opens)
        return bool(silence > np.quantile(others, 0.75) + slack and not happens_often)

    return is_unusual(leads[0], leads[1:]), is_unusual(tails[-1] - 1, tails[:-1])
