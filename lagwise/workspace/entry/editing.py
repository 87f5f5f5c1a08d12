"""What is typed or pasted into the planning grid, as overrides or as a plan's values."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lagwise.core.wording import counted
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.planning.plans import DriverPlan
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.roles import is_flag
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.overriding import override_at, require_possible, without_span
from lagwise.workspace.entry.pasting import decimal_mark, driver_amount, pasted_line
from lagwise.workspace.table.numerals import amounts
from lagwise.workspace.table.overview import planned_or_last
from lagwise.workspace.table.worksheet import Period, Worksheet

FIRST_PLAN = "My plan"


def _placed(sheet: Worksheet, column: int, text: str) -> list[tuple[Period, str]]:
    """`column` is the place of a period, or -1 for the whole horizon."""
    texts = pasted_line(text)
    periods = sheet.periods[column:] if column >= 0 else [sheet.whole]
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
    made = sheet.study.result
    analysis = sheet.study.analysis
    if not len(rows := made.statistical.rows(key)):
        raise SpecError("That row has no forecast to override. Pick another.")
    placed = _placed(sheet, column, text)
    index = made.index_of(key)
    floor = made.floor(key)
    mark = decimal_mark([cell for _, cell in placed])
    overrides = analysis.plan.overrides
    override = partial(override_at, index, key, reason)
    for period, cell in placed:
        entry = typed.amount(cell, "change" if floor == 0 else "value", mark) if cell else None
        if entry and entry.kind == "scale":
            overrides += (override("scale", entry.value, period.steps),)
            continue
        overrides = without_span(overrides, key, index, period.steps)
        if entry:
            known = sheet.known(key, period)
            total = entry.of(known + made.points[rows][:, period.steps].sum())
            require_possible(total, floor + known)
            means = replace(made, overrides=overrides).moves.means[rows].sum(axis=0)[period.steps]
            weights = np.abs(means) if means.any() else np.ones(len(means))
            for step, share in zip(period.steps, weights / weights.sum(), strict=True):
                overrides += (override("set", share * (total - known), [step]),)
    return analysis.choosing(overrides=overrides)


def with_typed_plan(sheet: Worksheet, key: Key, driver: str, column: int, text: str) -> Analysis:
    """A blank goes back to the data file's value."""
    analysis = sheet.study.analysis
    batch = sheet.study.runs[0].batch
    placed = _placed(sheet, column, text)
    keys = sheet.members.under(key)
    mark = decimal_mark([cell for _, cell in placed])
    past = batch.demand.panel.table[driver]
    current = pd.DataFrame(planned_or_last(batch, keys, driver))
    values = {}
    for period, cell in placed:
        entry = driver_amount(cell, past, mark)
        for step in period.steps:
            values[step] = _allocated(entry, current[step], past) if entry else np.nan
    edits = pd.DataFrame(values, current.index)
    plan = analysis.plan.named(analysis.plan.in_force or FIRST_PLAN) or DriverPlan.empty(FIRST_PLAN)
    changes = DriverPlan.of(plan.name, [driver], keys, batch.future[edits.columns], [edits])
    return analysis.with_plan(plan.edited(changes))


def _allocated(entry: typed.Amount, current: pd.Series, past: pd.Series) -> pd.Series:
    """A group's line is its mean, so its series keep their proportions. A flag is set for all."""
    if entry.kind != "set":
        if current.isna().all():
            raise SpecError("There is no value to change yet. Type the value itself.")
        return entry.of(current)
    mean = current.mean()
    if len(current) > 1 and amounts([mean]) == amounts([entry.value]):
        return current
    if len(current) == 1 or np.isnan(mean) or is_flag(past):
        return pd.Series(entry.value, current.index)
    if current.min() >= 0 and mean > 0:
        return current * entry.value / mean
    return current + entry.value - mean
