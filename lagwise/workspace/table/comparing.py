"""Named plans side by side: what each assumes, and what it sells."""

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, number
from lagwise.panel.cells import cells, key_columns
from lagwise.panel.hierarchy import Key
from lagwise.workspace.table.overview import Level, overview
from lagwise.workspace.table.runs import PlanRun
from lagwise.workspace.table.study import TableStudy

IN_THE_FILE = "As in the data file"


def name_of(run: PlanRun) -> str:
    return run.plan.name if run.plan else IN_THE_FILE


def runs_in_order(study: TableStudy) -> list[PlanRun]:
    """As they were added, whichever is in force."""
    names = [IN_THE_FILE, *(each.name for each in study.analysis.plan.plans)]
    return sorted(study.runs, key=lambda run: names.index(name_of(run)))


def every_level(study: TableStudy) -> dict[Level, str]:
    """The whole table, each key by itself, and the series."""
    keys = study.collection.keys
    each = {tuple(x == key for x in keys): key for key in keys}
    series = keys[0] if len(keys) == 1 else "series"
    return {(False,) * len(keys): "total", **each, (True,) * len(keys): series}


def levels_of(study: TableStudy) -> dict[Level, str]:
    """Those that have forecasts."""
    return {x: name for x, name in every_level(study).items() if study.batch.totals or all(x)}


def compared(study: TableStudy, level: Level) -> tuple[list[Key], dict[str, pd.DataFrame]]:
    """The totals of a level, and under each plan their `total` and `revenue` after overrides."""
    found = {name_of(x): overview(study, study.result_of(x)) for x in runs_in_order(study)}
    keys = list(next(iter(found.values())).members.groups(level))
    return keys, {name: each.level(level)[["total", "revenue"]] for name, each in found.items()}


def plans_table(study: TableStudy) -> pd.DataFrame:
    """The keys, the plan, and its units and revenue over the horizon, at every level."""
    tables = []
    for level in levels_of(study):
        keys, plans = compared(study, level)
        for name, figures in plans.items():
            front = key_columns(keys, study.collection.keys).assign(plan=name)
            tables.append(pd.concat([front, figures.rename(columns={"total": "units"})], axis=1))
    return pd.concat(tables, ignore_index=True).dropna(axis=1, how="all")


def assumptions(study: TableStudy, run: PlanRun) -> list[str]:
    """A sentence on each driver's future values."""
    collection, found = run.batch.collection, []
    for name in (each for each in study.drivers if each in collection.drivers):
        values = cells(run.batch.demand, list(collection.spans), run.batch.future, name)
        if not (given := values[~np.isnan(values)]).size:
            found.append(f"{name} is not given, and is forecast.")
            continue
        usual = collection.panel.table[name][collection.panel.table["value"].notna()].mean()
        mean, low, high = (number(each, 3) for each in (given.mean(), given.min(), given.max()))
        extent = f"is {mean} throughout" if low == high else f"averages {mean} ({low} to {high})"
        if np.isin(collection.panel.table[name].dropna(), (0, 1)).all():
            extent, past = f"is on {given.mean():.0%} of the time", f"{usual:.0%}"
        else:
            past = number(usual, 3)
        blanks = values.size - given.size
        rest = f" {counted(blanks, 'blank')} will be forecast." if blanks else ""
        found.append(f"{name} {extent}, against {past} in the past.{rest}")
    return found
