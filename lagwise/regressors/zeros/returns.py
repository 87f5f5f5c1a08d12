"""A quantity's values below zero, such as refunds. They come again as often as they have."""

from dataclasses import dataclass, replace

import numpy as np

from lagwise.core import mixture
from lagwise.core.tabulated import Tabulated
from lagwise.core.wording import counted

RETURNS = "Values below zero"


@dataclass(frozen=True, eq=False)
class Returns:
    sizes: np.ndarray  # the past ones
    chance: float  # of one, at a step that is not closed

    @property
    def notes(self) -> tuple[str, ...]:
        if not len(self.sizes):
            return ()
        return (f"{counted(len(self.sizes), 'value')} fell below zero. More may, at that rate.",)

    def added_to(self, sales: Tabulated) -> Tabulated:
        """The mixture of these and a forecast of the other values."""
        if not len(self.sizes):
            return sales
        chance, shares = self.chance * sales.quantiles.any(axis=0), mixture.SHARES[:, None]
        below = np.quantile(self.sizes, (shares / self.chance).clip(0, 1), method="inverted_cdf")
        above = mixture.at_shares(sales.quantiles, (shares - chance) / (1 - chance))
        table = np.where(shares < chance, below, above)
        spread = mixture.variance_of(sales.quantiles)
        luck = np.maximum(mixture.variance_of(table) - spread, 0)
        return replace(
            sales,
            quantiles=table,
            means=sales.means + chance * (self.sizes.mean() - sales.means),
            correlations=mixture.joint_correlations((spread, sales.correlations), (luck, 0.0)),
            floor=-np.inf,
        )
