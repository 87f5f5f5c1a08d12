"""What to order: a periodic-review, order-up-to policy, known as (R, S).

What is ordered now must last until the next order arrives, a lead time and a review period from
now. The order-up-to level is the service level's quantile of the demand over that span, taken from
sample paths, as the errors of neighbouring periods go together.
"""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.wording import counted
from lagwise.errors import SpecError
from lagwise.panel.cells import keyed
from lagwise.panel.hierarchy import Key
from lagwise.panel.result import PanelForecast
from lagwise.planning.frozen_array import FrozenArray, require_shape

STOCK_COLUMNS = ("on_hand", "on_order", "lead_time", "review_period", "service_level", "pack_size")
RESULTS = ["demand", "safety_stock", "order_up_to", "order"]


@dataclass(frozen=True)
class Stock:
    file: str
    series: tuple[Key, ...]
    values: FrozenArray  # a row for each series, in STOCK_COLUMNS; NaN if not given

    def __post_init__(self) -> None:
        require_shape(self.values.shape == (len(self.series), len(STOCK_COLUMNS)))

    @classmethod
    def of_one(cls) -> "Stock":
        """Nothing on hand or on order, for a table of one."""
        return cls("", ((),), FrozenArray.of([[0, 0, *[math.nan] * (len(STOCK_COLUMNS) - 2)]]))

    def amount(self, column: str) -> float:
        """Of the first item."""
        return self.values.values[0, STOCK_COLUMNS.index(column)]

    def with_amount(self, column: str, amount: float) -> "Stock":
        values = np.where(np.equal(STOCK_COLUMNS, column), amount, self.values.values)
        return replace(self, values=FrozenArray.of(values))


@dataclass(frozen=True)
class OrderPolicy:
    """For the items to which the stock file gives none of their own. Times are in periods."""

    lead_time: int = 1
    review_period: int = 1
    service_level: float = 95  # the chance, in percent, that stock lasts until the next delivery

    def __post_init__(self) -> None:
        times = (self.lead_time, self.review_period)
        if not (all(isinstance(x, Real) and x >= 0 and x % 1 == 0 for x in times) and any(times)):
            raise SpecError(
                f"The lead time is {self.lead_time} and the review period {self.review_period}. "
                "Use whole periods, 0 or more for each, and at least 1 for one of them."
            )
        check_service_level(self.service_level)


def check_service_level(level: float) -> None:
    if not (isinstance(level, Real) and 50 <= level < 100):
        raise SpecError(f"The service level is {level}%. Use 50 to 99.9, such as 95.")


def _items(stock: Stock, policy: OrderPolicy) -> pd.DataFrame:
    table = pd.DataFrame(stock.values.values, columns=STOCK_COLUMNS)
    table = table.fillna({"on_order": 0, **vars(policy)})
    return table.astype({"lead_time": int, "review_period": int})


def longest_cover(stock: Stock, policy: OrderPolicy) -> int:
    """The horizon that the order list needs."""
    return int(_items(stock, policy)[["lead_time", "review_period"]].sum(axis=1).max())


def order_list(made: PanelForecast, stock: Stock, policy: OrderPolicy) -> pd.DataFrame:
    """The keys, STOCK_COLUMNS and RESULTS. An item without a forecast has no results."""
    collection = made.batch.collection
    horizon = made.batch.settings.horizon
    if (longest := longest_cover(stock, policy)) > horizon:
        raise SpecError(
            f"A lead time and its review period come to "
            f"{counted(longest, collection.frequency.unit)}, and the forecast covers {horizon:,}. "
            f"Raise the horizon to {longest:,}."
        )
    items = _items(stock, policy)
    items[RESULTS] = [
        _results(made, *each) for each in zip(stock.series, items.itertuples(), strict=True)
    ]
    return keyed(stock.series, collection.keys, items)


def _results(made: PanelForecast, key: Key, item: Any) -> list[float]:
    if not len(made.statistical.rows(key)):
        return [math.nan] * len(RESULTS)
    distribution = made.distribution(key)
    steps = item.lead_time + item.review_period
    demand = distribution.mean[:steps].sum()
    level = distribution.stock(steps, item.service_level / 100)
    pack = item.pack_size
    if not np.any(np.nan_to_num(made.batch.collection.values(key)) % 1):  # it sells in whole units
        level = round(level)
        pack = np.nan_to_num(pack, nan=1)
    needed = max(level - item.on_hand - item.on_order, 0)
    order = needed if math.isnan(pack) else math.ceil(round(needed / pack, 9)) * pack
    return [demand, level - demand, level, order]
