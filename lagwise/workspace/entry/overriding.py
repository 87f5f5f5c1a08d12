"""Overrides as the user types them and reads them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.point import point_of
from lagwise.core.times import extended, key_at, locate, locate_end, parse_key
from lagwise.core.wording import counted, number, stamp
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.planning.accuracy import ValueAdded, by_decision
from lagwise.workspace.entry import typed
from lagwise.workspace.series.forecast import SeriesForecast

IN_FORCE = "In force"
NO_REASON = "No reason given"


def typed_overrides(forecast: SeriesForecast, fields: dict[str, str]) -> tuple[Override, ...]:
    """From step 5's form: `amount`, `first`, `last` and `reason`. It holds for each step."""
    made, order, steps = forecast.distribution(), forecast.data.date_order, forecast.horizon
    if not fields["amount"].strip():
        raise SpecError("The override has no amount. Type one, such as 1200 or +10%.")
    entry = typed.amount(fields["amount"], "change" if made.floor == 0 else "value")
    index = extended(forecast.index, 1, 1)  # with a point to spare at each end
    start, end = typed.span(fields["first"], index, order)
    end = typed.time(fields["last"], index, order, end=True) or end
    first = locate(index, start) if start else 1
    last = locate_end(index, end) if end else steps
    if min(first, last) < 1 or max(first, last) > steps:
        raise SpecError(
            f"The forecast runs from {stamp(index[1])} to {stamp(index[-2])}. Keep the override "
            "within that, or lengthen the horizon."
        )
    if first > last:
        raise SpecError("The override ends before it starts. Swap its ends.")
    shown, key = point_of(made, forecast.point), forecast.analysis.opened
    span = range(first - 1, last)
    return overrides_for(entry, shown, span, forecast.index, key, fields["reason"], made.floor)


def overrides_for(
    entry: typed.Amount,
    shown: np.ndarray,
    steps: range,
    index: pd.Index,
    key: Key,
    reason: str,
    floor: float,
) -> tuple[Override, ...]:
    """For each of these steps. An addition sets each to what it comes to."""
    reason = reason.strip() or NO_REASON
    first, last = key_at(index, steps[0]), key_at(index, steps[-1])
    if entry.kind == "scale":
        return (Override("scale", entry.value, first, last, reason, key),)
    require_possible(np.min(entry.of(shown[steps])), floor)
    if entry.kind == "set":
        return (Override("set", entry.value, first, last, reason, key),)
    values = ((key_at(index, step), float(entry.of(shown[step]))) for step in steps)
    return tuple(Override("set", value, time, time, reason, key) for time, value in values)


def require_possible(amount: float, floor: float) -> None:
    if amount < floor:
        raise SpecError(
            f"That period has already reached {number(floor)}. Set it to that or more."
            if floor
            else "The series has never been below zero. Set it to 0 or more."
        )


def without_span(
    overrides: Iterable[Override], series: Key, index: pd.Index, steps: range
) -> tuple[Override, ...]:
    """With these steps of the forecast cut out of those of one series or total."""
    kept = []
    for each in overrides:
        if each.series != series or not (is_covered := each.covers(index))[steps].any():
            kept.append(each)
            continue
        if is_covered[: steps.start].any():
            kept.append(replace(each, last=key_at(index, steps.start - 1)))
        if is_covered[steps.stop :].any():
            kept.append(replace(each, first=key_at(index, steps.stop)))
    return tuple(kept)


def described(overrides: Sequence[Override], frequency: str) -> str:
    """Those of one decision, as in "+15%, Jan 2025 to Mar 2025"."""
    times = [parse_key(key) for each in overrides for key in (each.first, each.last)]
    ends = (int(at) if isinstance(at, float) else at for at in (min(times), max(times)))
    amounts = list(dict.fromkeys(map(_amount, overrides)))
    what = amounts[0] if len(amounts) == 1 else counted(len(overrides), "value")
    return f"{what}, {' to '.join(dict.fromkeys(stamp(at, frequency) for at in ends))}"


def _amount(override: Override) -> str:
    change = f"{100 * (override.value - 1):+.4g}%"
    return change if override.kind == "scale" else f"Set to {number(override.value)}"


class OverrideGroup(NamedTuple):
    """The overrides of one series or total for one reason, and how they stand."""

    overrides: tuple[Override, ...]
    status: str
    score: ValueAdded | None = None


def decisions(
    overrides: Iterable[Override],
    is_in_force: Callable[[Override], bool],
    scores: Iterable[ValueAdded],
) -> list[OverrideGroup]:
    """Those that stand, and then those whose time has come."""
    found = [
        OverrideGroup(group, IN_FORCE if any(map(is_in_force, group)) else "Not in force")
        for group in by_decision(overrides)
    ]
    return found + [OverrideGroup(each.overrides, each.outcome, each) for each in scores]
