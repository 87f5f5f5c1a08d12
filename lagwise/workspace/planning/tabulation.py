"""The planner's tables as rows of text, the header first, for the page and the report alike."""

import pandas as pd

from lagwise.panel.effects import effects_of
from lagwise.planning.accuracy import measured
from lagwise.workspace.planning import comparing
from lagwise.workspace.planning.numerals import amounts, change, percent
from lagwise.workspace.planning.overview import Level, Row, overview
from lagwise.workspace.planning.table import TableStudy

Rows = list[list[str]]
BACKTEST_NOTE = (
    "Error and bias are those of each series' backtest, in percent of what it sold, before "
    "reconciliation and overrides."
)
EFFECTS_NOTE = (
    "The change in the expected value, with its 95% interval. That of a group is its series', "
    "weighted by volume. An interval that holds zero is no clear effect."
)


def shares(row: Row) -> list[str]:
    """The change on last year, the error and the bias."""
    return [change(row.change), percent(row.score.wape), change(row.score.bias)]


def lag_rows(points: pd.DataFrame) -> Rows:
    by_lag = measured(points, ["lag"]).rename(index=str)
    table = pd.concat([by_lag, measured(points).set_axis(["All"])])
    return [["Lag", "Values", "Final error", "Bias", "Statistical", "Naive"]] + [
        [lag, f"{n:,}", percent(wape), change(bias), percent(statistical), percent(naive)]
        for lag, n, wape, bias, statistical, naive in table.itertuples()
    ]


def change_rows(changes: pd.DataFrame) -> Rows:
    rows = [["Series", "Last cycle", "Now", "Change"]]
    for name, *figures in changes.itertuples(index=False):
        before, now, gap = amounts(figures)
        rows.append([name, before, now, gap.replace("-", "−") if figures[-1] <= 0 else f"+{gap}"])
    return rows


def plan_rows(study: TableStudy, level: Level, most: int | None = None) -> Rows:
    """Each plan's units and revenue, and how far those of the later ones are from the first's."""
    keys, plans = comparing.compared(study, level)
    first = next(iter(plans.values()))
    order = first["total"].sort_values(ascending=False).index[:most]
    names = [study.collection.name(keys[at]).removesuffix(", total") for at in order]
    columns = [[comparing.levels_of(study)[level].capitalize(), *names]]
    for figure, label in (("total", "Units"), ("revenue", "Revenue")):
        base = first[figure][order]
        for name, table in plans.items() if base.count() else ():
            columns.append([f"{label}: {name}", *amounts(values := table[figure][order])])
            if table is not first:
                columns.append(["Change", *map(change, values / base.where(base > 0) - 1)])
    return [list(row) for row in zip(*columns, strict=True)]


def effect_rows(study: TableStudy, level: Level, most: int | None = None) -> Rows:
    """A column for each effect of a driver. The largest groups come first."""
    found = overview(study)
    keys, totals = list(found.members.groups(level)), found.level(level)["total"]
    cells = {
        study.collection.name(keys[at]).removesuffix(", total"): {
            f"{each.name}, {each.per}": each.in_words
            for each in effects_of(study.result.statistical, keys[at])
            if each.kind == "driver"
        }
        for at in totals.sort_values(ascending=False).index[:most]
    }
    header = list(dict.fromkeys(label for row in cells.values() for label in row))
    rows = [[name, *(row.get(label, "–") for label in header)] for name, row in cells.items()]
    return [[comparing.every_level(study)[level].capitalize(), *header], *rows]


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
    rows = [["Item", *labels.values()]]
    for name, (*given, demand, safety, level) in zip(
        names, orders[list(labels)].to_numpy(), strict=True
    ):
        texts = [*(amounts([each])[0] for each in given), *amounts([demand, safety, level])]
        rows.append([name, *(each or "–" for each in texts)])
    return rows
