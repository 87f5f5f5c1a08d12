"""The planner's tables as rows of text, the header first, for the page and the report alike."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lagwise.core.wording import compact, number
from lagwise.planning.accuracy import measured
from lagwise.workspace.planning import comparing
from lagwise.workspace.planning.overview import Level, Row
from lagwise.workspace.planning.table import TableStudy

Rows = list[list[str]]
BACKTEST_NOTE = (
    "Error and bias are those of each series' backtest, in percent of what it sold, before "
    "reconciliation and overrides."
)


def percent(share: float, sign: str = "") -> str:
    return "–" if math.isnan(share) else f"{share:{sign}.{0 if abs(share) >= 1 else 1}%}"


def amounts(values: Iterable[float]) -> list[str]:
    """With the same decimals throughout, and blank where unknown."""
    given = list(values)
    size = max((abs(each) for each in given if math.isfinite(each)), default=0)
    if size >= 1e8 or 0 < size < 0.1:
        return ["" if math.isnan(each) else compact(each) for each in given]
    decimals = 0 if size >= 100 or not np.any(np.nan_to_num(given) % 1) else 1 if size >= 10 else 2
    return ["" if math.isnan(each) else f"{each:,.{decimals}f}" for each in given]


def shares(row: Row) -> list[str]:
    """The change on last year, the error and the bias."""
    return [percent(row.change, "+"), percent(row.score.wape), percent(row.score.bias, "+")]


def lag_rows(points: pd.DataFrame) -> Rows:
    by_lag = measured(points, ["lag"]).rename(index=str)
    table = pd.concat([by_lag, measured(points).set_axis(["All"])])
    return [["Lag", "Values", "Final error", "Bias", "Statistical", "Naive"]] + [
        [lag, f"{n:,}", percent(wape), percent(bias, "+"), percent(statistical), percent(naive)]
        for lag, n, wape, bias, statistical, naive in table.itertuples()
    ]


def change_rows(changes: pd.DataFrame) -> Rows:
    return [["Series", "Last cycle", "Now", "Change"]] + [
        [name, *amounts([before, now]), f"{'+' * (change > 0)}{amounts([change, now])[0]}"]
        for name, before, now, change in changes.itertuples(index=False)
    ]


def plan_rows(study: TableStudy, level: Level, most: int | None = None) -> Rows:
    """Each plan's units and revenue, and how far those of the later ones are from the first's."""
    keys, plans = comparing.compared(study, level)
    first = next(iter(plans.values()))
    order = first["total"].sort_values(ascending=False).index[:most]
    columns = {"": [study.collection.name(keys[at]).removesuffix(", total") for at in order]}
    for figure, label in (("total", "Units"), ("revenue", "Revenue")):
        for name, table in plans.items() if first[figure].count() else ():
            values, base = table[figure][order], first[figure][order]
            gaps = (values / base.where(base > 0) - 1).map(lambda gap: f" ({percent(gap, '+')})")
            columns[f"{label}: {name}"] = (
                values.map(number) + gaps * (table is not first)
            ).tolist()
    return [
        [comparing.levels_of(study)[level].capitalize(), *list(columns)[1:]],
        *map(list, zip(*columns.values(), strict=True)),
    ]


def order_rows(study: TableStudy, orders: pd.DataFrame) -> Rows:
    width = len(study.collection.keys)
    names = [
        study.collection.name(tuple(key)) for key in orders.iloc[:, :width].to_numpy().tolist()
    ]
    labels = {
        "order": "Order",
        "on_hand": "On hand",
        "on_order": "On order",
        "lead_time": "Lead time",
        "demand": "Demand to cover",
        "safety_stock": "Safety stock",
        "order_up_to": "Order up to",
    }
    cells = [[amounts([value])[0] or "–" for value in orders[name]] for name in labels]
    return [["Item", *labels.values()], *map(list, zip(names, *cells, strict=True))]
