"""What the other series of a table have shown, as priors for the structural model of one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.regressors.drivers.blocks import DriverPrior
from lagwise.stats.level_regression import Block

SHARED = "shared: "
SIBLINGS = "Other series' drivers"
LOADING_DEVIATION = 0.4  # of how strongly a series follows its group's seasons and holidays


@dataclass(frozen=True, eq=False)
class Shared:
    """Effects are on the log."""

    calendar: pd.Index  # from the table's first period to the last one ahead
    components: Mapping[str, np.ndarray]  # the group's seasons and holidays; siblings' drivers
    drivers: Mapping[str, DriverPrior]
    reach: tuple[float, float]  # the least and the most that drivers were seen to do
    is_lean: bool  # whether these stand in for the series' own fine seasons and holidays
    loading: float = 1.0  # the expected multiple of the components

    def blocks(self, first: Any, rows: int) -> Iterator[Block]:
        """For that many rows from the time `first` on."""
        start = self.calendar.searchsorted(first)
        for name, values in self.components.items():
            column = values.take(np.arange(start, start + rows), mode="clip")
            yield Block(SHARED + name, column[:, None], known=(self.loading, LOADING_DEVIATION))

    def on_size(self, share_sold: float) -> "Shared":
        """The rarer the sales, the more a season shows in their number, not their size."""
        return replace(self, loading=share_sold)

    def on_chance(self, share_sold: float) -> "Shared":
        """For a linear model of the chance, with the rest of the same effect on the mean."""
        return replace(self, drivers={}, loading=share_sold * (1 - share_sold))
