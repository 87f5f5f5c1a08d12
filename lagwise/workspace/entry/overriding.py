"""Overrides as the user types them and reads them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.point import point_of
from lagwise.core.times import extended, key_at, locate, locate_end, parse_key
from lagwise.core.wording import number, stretch
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.planning.accuracy import ValueAdded, by_decision
from lagwise.workspace.entry import typed
from lagwise.workspace.series.forecast import SeriesForecast

IN_FORCE = "In force"
NO_REASON = "No reason given"
MOST_NAMED = 3  # overrides of one decision


def typed_overrides(forecast: SeriesForecast, fields: dict[str, str]) -> tuple[Override, ...]:
    """From step 5's form: `amount`, `first`, `last` and `reason`. It holds for each step."""
    made = forecast.distribution()
    steps = forecast.horizon
    if not fields["amount"].strip():
        raise SpecError("The override has no amount. Type one, such as 1200 or +10%.")
    entry = typed.amount(fields["amount"], "change" if made.floor == 0 else "value")
    index = extended(forecast.index, 1, 1)  # with a point to spare at each end
    start, end = typed.span(fields["first"], index, forecast.data.date_order, fields["last"])
    first = locate(index, start) if start else 1
    last = locate_end(index, end) if end else steps
    if min(first, last) < 1 or max(first, last) > steps:
        raise SpecError(
            f"The forecast runs from {stretch(forecast.index)}. Keep the override "
            "within that, or lengthen the horizon."
        )
    if first > last:
        raise SpecError("The override ends before it starts. Swap its ends.")
    override = partial(override_at, forecast.index, forecast.analysis.opened, fields["reason"])
    span = range(first - 1, last)
    shown = point_of(made, forecast.point)
    require_possible(
        np.min(entry.of(shown[span])), -np.inf if entry.kind == "scale" else made.floor
    )
    if entry.kind == "add":  # each step is set to what it comes to
        return tuple(override("set", entry.of(shown[step]), [step]) for step in span)
    return (override(entry.kind, entry.value, span),)


def override_at(
    index: pd.Index, key: Key, reason: str, kind: Any, value: float, steps: Sequence[int]
) -> Override:
    first = key_at(index, steps[0])
    last = key_at(index, steps[-1])
    return Override(kind, float(value), first, last, reason=reason.strip() or NO_REASON, series=key)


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
    """Those of one decision, as in "+15%, Jan 2025 to Mar 2025; Set to 80, Dec 2025"."""

    def when(*some: Override) -> str:
        times = sorted(parse_key(key) for each in some for key in (each.first, each.last))
        return stretch([int(at) if isinstance(at, float) else at for at in times], frequency)

    if len(overrides) > MOST_NAMED:
        return f"{len(overrides):,} changes within {when(*overrides)}"
    return "; ".join(f"{_amount(each)}, {when(each)}" for each in overrides)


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
