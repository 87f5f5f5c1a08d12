"""What is typed or pasted into the planning grid, as overrides or as a plan's values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.wording import counted
from lagwise.errors import SpecError
from lagwise.panel.cells import cells, latest
from lagwise.panel.hierarchy import Key
from lagwise.planning.plans import DriverPlan
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.overriding import overrides_for, require_possible, without_span
from lagwise.workspace.entry.pasting import decimal_mark, driver_amount, pasted_line
from lagwise.workspace.table.numerals import amounts
from lagwise.workspace.table.worksheet import Period, Worksheet

FIRST_PLAN = "My plan"


def _placed(sheet: Worksheet, column: int, text: str) -> list[tuple[Period, str]]:
    """`column` is the place of a period, or -1 for the whole horizon."""
    texts, periods = pasted_line(text), sheet.periods[column:] if column >= 0 else [sheet.whole]
    if not (periods and periods[0].steps):
        raise SpecError("That period has already happened. Type into a later one.")
    if len(texts) > len(periods):
        raise SpecError(
            f"The pasted row has {len(texts):,} values, and there is room for "
            f"{counted(len(periods), 'period')} from {periods[0].label} on. Copy fewer, start "
            "further left, or raise the horizon."
        )
    return list(zip(periods, texts, strict=False))


def with_typed_overrides(
    sheet: Worksheet, key: Key, column: int, text: str, reason: str
) -> Analysis:
    """A change applies to what the cell shows, and a blank takes the override back.

    The total of a longer period is allocated pro rata to its steps.
    """
    made, analysis = sheet.study.result, sheet.study.analysis
    if not len(rows := made.statistical.rows(key)):
        raise SpecError("That row has no forecast to override. Pick another.")
    placed, index, floor = _placed(sheet, column, text), made.index_of(key), made.floor(key)
    mark, overrides = decimal_mark([cell for _, cell in placed]), analysis.plan.overrides
    shown = made.points[rows].sum(axis=0)
    for period, cell in placed:
        entry = typed.amount(cell, "change" if floor == 0 else "value", mark) if cell else None
        if not entry or entry.kind != "scale":
            overrides = without_span(overrides, key, index, period.steps)
        if not entry:
            continue
        if entry.kind == "scale":
            overrides += overrides_for(entry, shown, period.steps, index, key, reason, floor)
            continue
        known = sheet.known(key, period)
        total = entry.of(known + shown[period.steps].sum())
        require_possible(total, floor + known)
        means = replace(made, overrides=overrides).moves.means[rows].sum(axis=0)[period.steps]
        weights = np.abs(means) if means.any() else np.ones(len(means))
        for step, share in zip(period.steps, weights / weights.sum(), strict=True):
            value = typed.Amount("set", float(share * (total - known)))
            overrides += overrides_for(
                value, shown, range(step, step + 1), index, key, reason, floor
            )
    return analysis.choosing(overrides=overrides)


def with_typed_plan(sheet: Worksheet, key: Key, driver: str, column: int, text: str) -> Analysis:
    """A blank goes back to the data file's value."""
    analysis, members = sheet.study.analysis, sheet.found.members
    placed, keys = _placed(sheet, column, text), [members.keys[row] for row in members.rows(key)]
    batch, mark = sheet.study.runs[0].batch, decimal_mark([cell for _, cell in placed])
    past = batch.demand.panel.table[driver]
    planned = cells(batch.demand, keys, batch.future, driver)
    # Where nothing is planned, a change starts from the last value before.
    current = pd.DataFrame(np.c_[latest(batch.demand, keys, driver), planned]).ffill(axis=1)
    values = {}
    for period, cell in placed:
        entry = driver_amount(cell, past, mark)
        for step in period.steps:
            values[step] = _allocated(entry, current[step + 1], past) if entry else np.nan
    edits = pd.DataFrame(values, current.index)
    named = (each for each in analysis.plan.plans if each.name == FIRST_PLAN)
    plan = analysis.plan.drivers or next(named, DriverPlan.empty(FIRST_PLAN))
    changes = DriverPlan.of(
        plan.name, [driver], keys, batch.future[edits.columns], edits.values[None]
    )
    return analysis.choosing(plan=analysis.plan.with_plan(plan.edited(changes)))


def _allocated(entry: typed.Amount, current: pd.Series, past: pd.Series) -> pd.Series:
    """A group's line is its mean, so its series keep their proportions. A flag is set for all."""
    if entry.kind != "set":
        if current.isna().all():
            raise SpecError("There is no value to change yet. Type the value itself.")
        return entry.of(current)
    mean = current.mean()
    if len(current) > 1 and amounts([mean]) == amounts([entry.value]):
        return current
    if len(current) == 1 or np.isnan(mean) or past.dropna().isin((0, 1)).all():
        return pd.Series(entry.value, current.index)
    if current.min() >= 0 and mean > 0:
        return current * entry.value / mean
    return current + entry.value - mean
