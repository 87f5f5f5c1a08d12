"""Named plans side by side: what each assumes, and what it sells."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, number
from lagwise.panel.cells import cells, keyed
from lagwise.planning.accuracy import Level
from lagwise.workspace.data.roles import is_flag
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.runs import IN_THE_FILE, PlanRun
from lagwise.workspace.table.study import TableStudy


def runs_in_order(study: TableStudy) -> list[PlanRun]:
    """As they were added, whichever is in force."""
    names = [IN_THE_FILE, *(each.name for each in study.analysis.plan.plans)]
    return sorted(study.runs, key=lambda run: names.index(run.name))


def every_level(study: TableStudy) -> dict[Level, str]:
    """The whole table, each key by itself, and the series."""
    keys = study.collection.keys
    each = {tuple(x == key for x in keys): key for key in keys}
    series = keys[0] if len(keys) == 1 else "series"
    return {(False,) * len(keys): "total", **each, (True,) * len(keys): series}


def levels_of(study: TableStudy) -> dict[Level, str]:
    """Those that have forecasts."""
    return {x: name for x, name in every_level(study).items() if study.batch.totals or all(x)}


def compared(study: TableStudy, level: Level) -> dict[str, pd.DataFrame]:
    """Under each plan, the `total` and `revenue` of a level's totals, after overrides."""
    found = {run.name: overview(study, study.result_of(run)) for run in runs_in_order(study)}
    return {name: each.level(level)[["total", "revenue"]] for name, each in found.items()}


def plans_table(study: TableStudy) -> pd.DataFrame:
    """The keys, the plan, and its units and revenue over the horizon, at every level."""
    collection = study.collection
    tables = [
        keyed(
            list(collection.members.groups(level)),
            collection.keys,
            pd.DataFrame({"plan": name, "units": sums["total"], "revenue": sums["revenue"]}),
        )
        for level in levels_of(study)
        for name, sums in compared(study, level).items()
    ]
    return pd.concat(tables, ignore_index=True).dropna(axis=1, how="all")


def assumptions(study: TableStudy, run: PlanRun) -> Iterator[str]:
    """A sentence on each driver's future values."""
    collection = run.batch.collection
    rows = run.batch.collection.panel.table
    for name in (each for each in study.drivers if each in collection.drivers):
        values = cells(run.batch.demand, collection.members.keys, run.batch.future, name)
        if not (given := values[~np.isnan(values)]).size:
            yield f"{name} is not given, and is forecast."
            continue
        usual = rows[name][rows["value"].notna()].mean()
        mean, low, high, past = (
            number(x, 3) for x in (given.mean(), given.min(), given.max(), usual)
        )
        extent = f"is {mean} throughout" if low == high else f"averages {mean} ({low} to {high})"
        if is_flag(rows[name]):
            extent = f"is on {given.mean():.0%} of the time"
            past = f"{usual:.0%}"
        blanks = values.size - given.size
        rest = f" {counted(blanks, 'blank')} will be forecast." if blanks else ""
        yield f"{name} {extent}, against {past} in the past.{rest}"
