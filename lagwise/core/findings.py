"""What a fit has found in a series, as pages and reports show it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import number

Z_95 = 1.959964
WHILE_ON, AFTERWARDS, ONE_PERCENT = "while on", "in the step after", "a rise of 1%"
CLOSED_LOG = -50.0  # the effect on the log of a day that is closed: −100%, yet finite

# `kind` is "driver", "event", "shift" or "holiday". The effect, and the ends of its 95% interval,
# are in `unit` (percent, or the series' own units) for the change that `per` names.
EFFECT_COLUMNS = ["name", "kind", "effect", "lower", "upper", "unit", "per", "sentence"]

LASTING = "a lasting shift"  # one of the stories in `Finding.odds`
Kind = Literal["spike", "temporary change", "shift", "closure", "unsettled", "stopped"]


@dataclass(frozen=True, eq=False)
class Finding:
    """An "unsettled" break, and the zeros of a series that has "stopped", run to the last point."""

    kind: Kind
    key: str  # in `Assumptions.kept`, it has the points taken at face value
    times: pd.Index
    sentence: str
    is_kept: bool = False
    odds: Mapping[str, float] = field(default_factory=dict)  # of each story, for one at the end

    @property
    def outlook(self) -> str:
        """The odds in words; empty where the matter is settled."""
        shown = sorted(self.odds.items(), key=lambda entry: -entry[1])
        odds = [f"{story} {min(chance, 0.99):.0%}" for story, chance in shown if chance >= 0.01]
        return f"The odds: {', '.join(odds)}." if odds and not self.is_kept else ""


class Measure(NamedTuple):
    """A change in the log of the values if `is_relative`, and otherwise in their own units."""

    name: str
    kind: str
    per: str
    effect: float
    error: float
    is_relative: bool

    @property
    def figures(self) -> list[float]:
        """The effect and the ends of its 95% interval, in percent or in units."""
        ends = self.effect + Z_95 * self.error * np.array([0, -1, 1])
        return (100 * np.expm1(ends) if self.is_relative else ends).tolist()

    @property
    def in_words(self) -> str:
        unit = "%" if self.is_relative else ""
        effect, lower, upper = (
            f"{'−' if x < 0 else '+'}{number(abs(x), 3 if abs(x) >= 100 else 2)}{unit}"
            for x in self.figures
        )
        return f"{effect} ({lower} to {upper})"

    def row(self) -> list[object]:
        """In the order of EFFECT_COLUMNS."""
        effect, lower, upper = self.figures
        unit = "%" if self.is_relative else "units"
        when = {WHILE_ON: "", AFTERWARDS: f", {AFTERWARDS}"}.get(self.per, f", for {self.per}")
        clear = "" if lower * upper > 0 else "no clear effect, "
        size = "closed" if self.is_relative and self.effect <= CLOSED_LOG else self.in_words
        sentence = f"{self.name}{when}: {clear}{size}."
        return [self.name, self.kind, effect, lower, upper, unit, self.per, sentence]


def effects_frame(found: Iterable[Measure]) -> pd.DataFrame:
    return pd.DataFrame([each.row() for each in found], columns=EFFECT_COLUMNS)
