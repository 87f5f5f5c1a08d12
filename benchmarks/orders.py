"""The order list on the stock-outs table, week after week, against a planner's rule of thumb.

python -m benchmarks.orders [--series N] [--weeks N] [--lead-time N]

Each week a delivery arrives, demand is met or lost, and an order is placed from the history so far.
The table's sales stand in for demand, so only items that were in stock throughout the simulated
weeks take part. Weeks in which no simulated order can yet have arrived are not counted.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from lagwise.io import MAX_PANEL_BYTES, ReadChoices, Source
from lagwise.planning.frozen_array import FrozenArray
from lagwise.planning.orders import STOCK_COLUMNS, OrderPolicy, Stock, order_list
from lagwise.workspace.choices import Analysis
from lagwise.workspace.table import opening
from lagwise.workspace.table.study import TableStudy

TABLE = Path(__file__).resolve().parents[2] / "shared" / "tables" / "stock-outs.parquet"
KEYS = ["store", "product"]
SHORT, HELD = 1.0, 0.2  # the cost of a unit, and of a unit for a week
SERVICE_LEVELS = (80, 85, 90, 95)


def levels(
    known: pd.DataFrame, items: list[tuple[str, ...]], lead_time: int
) -> dict[int, np.ndarray]:
    """The order-up-to level of each item, at each service level."""
    source = Source("sales.parquet", known.to_parquet(index=False))
    analysis = Analysis.of(source, ReadChoices(value="value"), horizon=lead_time + 1).automatic()
    analysis = opening.as_whole_table(analysis.choosing(limit=MAX_PANEL_BYTES), tuple(KEYS))
    analysis = analysis.with_usual(origins=0)
    made = TableStudy(analysis.choosing(available="in_stock")).result
    empty = np.full((len(items), len(STOCK_COLUMNS)), np.nan)
    empty[:, 0] = 0
    stock = Stock("", tuple(items), FrozenArray.of(empty))
    return {
        level: order_list(made, stock, OrderPolicy(lead_time, 1, level))["order_up_to"].to_numpy()
        for level in SERVICE_LEVELS
    }


def simulated(up_to: np.ndarray, demand: np.ndarray, lead_time: int) -> tuple[float, float, float]:
    """The share of weeks without a shortage, that of demand that is met, and the weekly cost."""
    on_hand, coming, outcomes = up_to[0], [np.zeros(demand.shape[1])] * lead_time, []
    for level, wanted in zip(up_to, demand, strict=True):
        coming.append(np.ceil(np.maximum(level - on_hand - sum(coming), 0)))
        on_hand = on_hand + coming.pop(0)
        short, on_hand = np.maximum(wanted - on_hand, 0), np.maximum(on_hand - wanted, 0)
        outcomes.append((short, on_hand))
    short, held = np.array(outcomes[lead_time:]).swapaxes(0, 1)
    met = 1 - short.sum() / demand[lead_time:].sum()
    return float((short == 0).mean()), met, float((SHORT * short + HELD * held).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=200)
    parser.add_argument("--weeks", type=int, default=16)
    parser.add_argument("--lead-time", type=int, default=2)
    given = parser.parse_args()
    table = pd.read_parquet(TABLE).astype(dict.fromkeys(KEYS, str))
    wide = table.pivot(index="time", columns=KEYS)
    sales, weeks = wide["value"], wide.index[-given.weeks :]
    sales = sales.loc[:, wide["in_stock"].loc[weeks].all()]
    sales = sales.sample(min(given.series, sales.shape[1]), axis=1, random_state=0)
    table = table[pd.MultiIndex.from_frame(table[KEYS]).isin(sales.columns)]
    found = [levels(table[table["time"] < x], list(sales), given.lead_time) for x in weeks]
    policies = {f"{x}% service": np.array([each[x] for each in found]) for x in SERVICE_LEVELS}
    policies["4 weeks of the 13-week mean"] = (
        4 * sales.rolling(13).mean().shift().loc[weeks].to_numpy()
    )
    demand = sales.loc[weeks].to_numpy()
    to_cover = sliding_window_view(demand, given.lead_time + 1, axis=0).sum(axis=-1)
    print(f"{sales.shape[1]} items, {given.weeks} weeks, a lead time of {given.lead_time}")
    for name, up_to in policies.items():
        service, met, cost = simulated(up_to, demand, given.lead_time)
        covered = (to_cover <= up_to[: len(to_cover)]).mean()
        print(
            f"{name:>28}: lead-time demand covered {covered:.1%}, weeks without a shortage "
            f"{service:.1%}, fill rate {met:.1%}, cost {cost:.3f}"
        )


if __name__ == "__main__":
    main()
