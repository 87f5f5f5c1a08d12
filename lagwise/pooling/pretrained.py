"""Chronos as a member that gets a table's series, with their drivers, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lagwise.core import mixture
from lagwise.forecasters.pretrained import CONTEXT, Pretrained, quantile_tables
from lagwise.forecasters.recommended import Recommended
from lagwise.pooling.learning import Learning

MOST_CUTS = 8


@dataclass(frozen=True)
class PretrainedTable:
    method: Pretrained

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def description(self) -> str:
        return self.method.description

    def tables(self, learning: Learning, rows: np.ndarray, cuts: Sequence[int]) -> np.ndarray:
        """Of many cuts only the first few get a forecast, as each takes seconds."""
        matrix = learning.matrix
        found = np.full((len(cuts), len(rows), len(mixture.SHARES), matrix.horizon), np.nan)
        for tables, cut in zip(found, cuts[:MOST_CUTS], strict=False):
            known = matrix.cut(cut)
            has_values = ~np.isnan(known.values[rows, -CONTEXT:]).all(axis=1)
            series = [
                (known.values[row], {name: each[row] for name, each in known.drivers.items()})
                for row in rows[has_values]
            ]
            if series:
                tables[has_values] = quantile_tables(self.method.weights, series, matrix.horizon)
        return found


def set_apart(recommended: Recommended) -> tuple[Recommended, list[PretrainedTable]]:
    """What forecasts each series by itself, and the members that take the table whole."""
    whole = {
        x: PretrainedTable(x.method) for x in recommended.extra if isinstance(x.method, Pretrained)
    }
    others = tuple(each for each in recommended.extra if each not in whole)
    return replace(recommended, extra=others), list(whole.values())
