"""Overrides as the user types them, and whether they helped once the actual values are in."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.times import extended, key_at, locate, locate_end, parse_key, time_key
from lagwise.core.wording import counted, number, stamp
from lagwise.errors import SpecError
from lagwise.forecasters.verdicts import CLEAR_MARGIN
from lagwise.panel.overrides import Override
from lagwise.workspace.choices import Analysis, PastOverride
from lagwise.workspace.entry import typed

Key = tuple[str, ...]


def typed_override(fields: dict[str, str], series: Key, past: pd.Series, steps: int) -> Override:
    """From `kind`, `amount`, `first`, `last` and `reason`. A scale is typed in percent."""
    amount = typed.decimal(fields["amount"].strip().removesuffix("%"))
    if amount is None:
        raise SpecError("The override has no amount. Type one, such as 15 or -10.")
    if fields["kind"] == "set" and amount < 0 <= past.min():
        raise SpecError("The series has never been below zero. Set it to 0 or more.")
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


def described(override: Override, frequency: str) -> str:
    times = (parse_key(key) for key in (override.first, override.last))
    ends = dict.fromkeys(stamp(int(t) if isinstance(t, float) else t, frequency) for t in times)
    change = f"{100 * (override.value - 1):+.4g}%"
    amount = change if override.kind == "scale" else f"Set to {number(override.value)}"
    return f"{amount}, {' to '.join(ends)}"


def carried_over(
    analysis: Analysis, forecast_of: Callable[[Key], pd.DataFrame | None], known: pd.Index
) -> Analysis:
    """With a record of the overridden steps that are now `known`, and without spent overrides."""
    records = list(analysis.past_overrides)
    for override in analysis.overrides:
        if (table := forecast_of(override.series)) is not None and "statistical" in table:
            due = table[override.covers(table.index) & (table.index <= known[-1])]
            records += [
                PastOverride(override, time_key(time), row["statistical"], row["forecast"])
                for time, row in due.iterrows()
            ]
    left = tuple(each for each in analysis.overrides if parse_key(each.last) > known[-1])
    return replace(analysis, overrides=left, past_overrides=tuple(records))


class Score(NamedTuple):
    """Mean absolute errors, whose difference is the forecast value added."""

    override: Override
    values: int
    statistical: float
    overridden: float

    @property
    def outcome(self) -> str:
        if self.overridden < (1 - CLEAR_MARGIN) * self.statistical:
            return "Helped"
        return "Hurt" if self.overridden > (1 + CLEAR_MARGIN) * self.statistical else "No change"

    @property
    def sentence(self) -> str:
        return (
            f"Over {counted(self.values, 'value')}, the forecast was off by "
            f"{number(self.overridden, 3)} on average, and by {number(self.statistical, 3)} "
            "without overrides."
        )


def scores(records: Iterable[PastOverride], actual_of: Callable[[Key], pd.Series]) -> list[Score]:
    grouped: dict[Override, list[PastOverride]] = {}
    for record in records:
        grouped.setdefault(record.override, []).append(record)
    found = []
    for override, steps in grouped.items():
        actual = actual_of(override.series).dropna().rename(time_key)
        errors = [
            (actual[each.time] - each.statistical, actual[each.time] - each.overridden)
            for each in steps
            if each.time in actual.index
        ]
        if errors:
            found.append(Score(override, len(errors), *np.abs(errors).mean(axis=0).tolist()))
    return found
