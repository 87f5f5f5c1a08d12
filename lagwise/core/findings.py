"""What a fit has found in a series, as pages and reports show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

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
