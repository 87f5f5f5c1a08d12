"""Overrides as the user types them and reads them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from lagwise.core.times import extended, key_at, locate, locate_end, parse_key
from lagwise.core.wording import counted, number, stamp
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.planning.accuracy import ValueAdded, by_decision
from lagwise.workspace.entry import typed

IN_FORCE = "In force"


def typed_override(fields: dict[str, str], series: Key, past: pd.Series, steps: int) -> Override:
    """From `kind`, `amount`, `first`, `last` and `reason`. A scale is typed in percent."""
    amount = typed.decimal(fields["amount"].strip().removesuffix("%"))
    if amount is None:
        raise SpecError("The override has no amount. Type one, such as 15 or -10.")
    if fields["kind"] == "set" and past.min() >= 0:
        require_possible(amount, 0)
    index = extended(past.index, after=steps + 1)[-steps - 2 :]  # with a point to spare at each end
    start = typed.time(fields["first"], index) or key_at(index, 1)
    end = typed.time(fields["last"].strip() or fields["first"], index, end=True)
    first, last = locate(index, start), locate_end(index, end) if end else steps
    if min(first, last) < 1 or max(first, last) > steps:
        raise SpecError(
            f"The forecast runs from {stamp(index[1])} to {stamp(index[-2])}. Keep the override "
            "within that, or lengthen the horizon."
        )
    span = (key_at(index, first), key_at(index, last), fields["reason"].strip(), series)
    if fields["kind"] == "set":
        return Override("set", amount, *span)
    return Override("scale", 1 + amount / 100, *span)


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
