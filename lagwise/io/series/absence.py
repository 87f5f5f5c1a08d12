"""What a period without a row means. In a ledger nothing happened; elsewhere it is not known."""

from typing import NamedTuple

import numpy as np

from lagwise.core.calendars import Floats, Ints, Timeline, weekdays
from lagwise.core.wording import counted
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import Stage, decided, question
from lagwise.io.series.keys import names_level
from lagwise.io.tables.groups import extremes

_ONES = 0.05  # the share of a slow seller's values that are 1, at the least
_MANY = 0.25  # of the periods; more than a file loses by accident
_MEANINGS = {"zero": "nothing happened", "gap": "not known"}


class Rows(NamedTuple):
    """The period, the series and the value of each of a table's rows."""

    slots: Ints
    series: Ints
    values: Floats
    calendar: Timeline


def absent_is_zero(rows: Rows, name: str, choices: ReadChoices) -> Stage[bool]:
    """Asks where the values, headed `name`, could be a ledger's but do not show that they are."""
    absent = _absent_periods(rows)
    if not absent.any():
        return choices.absent == "zero"
    meaning = choices.absent or ("gap" if names_level(name) else _evident_meaning(rows, absent))
    yield (decision := decided("absent", meaning, _MEANINGS))
    if meaning is None:
        periods = counted(int(absent.sum()), rows.calendar.frequency.unit)
        problem = f"There is no row for {periods}, and no row says 0. Was there none, or no record?"
        raise question(problem, decision.options(choices))
    return meaning == "zero"


def _absent_periods(rows: Rows) -> Floats:
    """For each series, between its first row and its last. Weekdays that none has do not count."""
    slots = rows.slots - rows.slots.min()
    is_due = np.ones(slots.max() + 1, bool)
    if rows.calendar.frequency.name in ("daily", "business-daily"):
        days = weekdays(rows.calendar.starts(np.arange(len(is_due)) + rows.slots.min()))
        is_due = np.isin(days, days[np.bincount(slots) > 0])
    due = np.cumsum(is_due, dtype=float)
    firsts, lasts = np.nan_to_num(extremes(due[slots], rows.series))
    return np.maximum(lasts - firsts + 1 - np.bincount(rows.series), 0)


def _evident_meaning(rows: Rows, absent: Floats) -> str | None:
    values = rows.values
    if (values == 0).any() or np.mean(values < 0) > _ONES:
        return "gap"  # Zeros are written out, or it is no amount. A few returns may be negative.
    are_counts = not (values % 1 > 0).any()
    # Counts that often come down to 1, and never to 0, have had their zeros left out.
    ones = np.bincount(rows.series, values == 1)
    is_slow = ones >= np.maximum(3, _ONES * np.bincount(rows.series))
    if are_counts and np.nanmax(values) > 1 and absent[is_slow].sum() > absent.sum() / 2:
        return "zero"
    share = absent.sum() / (absent.sum() + len(values))
    if share < _MANY:
        return "gap"
    lows, highs = extremes(values, rows.series)
    come_near_zero = absent[lows <= np.maximum(highs / 4, are_counts)].sum() > absent.sum() / 2
    counts_lack_most = are_counts and share > 0.5
    if come_near_zero and counts_lack_most:
        return "zero"
    return None if come_near_zero or counts_lack_most else "gap"
