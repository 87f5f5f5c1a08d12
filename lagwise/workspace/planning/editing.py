"""What is typed or pasted into the planning grid, as overrides or as a plan's values."""

from dataclasses import replace

import numpy as np

from lagwise.core.times import key_at
from lagwise.core.wording import counted
from lagwise.errors import SpecError
from lagwise.io import parse_number
from lagwise.panel.hierarchy import Key
from lagwise.panel.overrides import Override
from lagwise.planning.plans import DriverPlan
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.pasting import decimal_mark, pasted_line, pasted_number
from lagwise.workspace.planning.overriding import require_possible, without_span
from lagwise.workspace.planning.worksheet import Period, Worksheet

NO_REASON = "No reason given"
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
    """A number sets a period, a percentage changes it, and a blank takes the override back.

    The total of a longer period is shared among its steps in proportion to the forecast.
    """
    made, overrides = sheet.study.result, sheet.study.analysis.overrides
    if not len(rows := made.statistical.rows(key)):
        raise SpecError("That row has no forecast to override. Pick another.")
    placed, index = _placed(sheet, column, text), made.index_of(key)
    mark, reason = decimal_mark([x for _, x in placed]), reason.strip() or NO_REASON
    steps = range(placed[0][0].steps[0], placed[-1][0].steps[-1] + 1)
    overrides = without_span(overrides, key, index, steps)
    means = np.abs(replace(made, overrides=overrides).moves.means[rows].sum(axis=0))
    for period, cell in placed:
        if not cell:
            continue
        amount = parse_number(cell.removesuffix("%"), mark)
        times = [key_at(index, step) for step in period.steps]
        if cell.endswith("%"):
            overrides += (Override("scale", 1 + amount / 100, times[0], times[-1], reason, key),)
            continue
        known = sheet.known(key, period)
        require_possible(amount, made.floor(key) + known)
        weights = means[period.steps] if means[period.steps].any() else np.ones(len(times))
        shares = (weights / weights.sum() * (amount - known)).tolist()
        overrides += tuple(
            Override("set", share, time, time, reason, key)
            for share, time in zip(shares, times, strict=True)
        )
    return replace(sheet.study.analysis, overrides=overrides)


def with_typed_plan(sheet: Worksheet, key: Key, driver: str, column: int, text: str) -> Analysis:
    """Every series of the row gets the value. A blank goes back to the data file's."""
    analysis, members, placed = (
        sheet.study.analysis,
        sheet.found.members,
        _placed(sheet, column, text),
    )
    mark, keys = decimal_mark([x for _, x in placed]), [members.keys[x] for x in members.rows(key)]
    steps = {step: pasted_number(cell, mark) for period, cell in placed for step in period.steps}
    times = sheet.study.batch.future[list(steps)]
    values = np.tile(list(steps.values()), (1, len(keys), 1))
    named = (each for each in analysis.plans if each.name == FIRST_PLAN)
    plan = analysis.plan_in_force or next(named, DriverPlan.empty(FIRST_PLAN))
    return with_plan(analysis, plan.edited(DriverPlan.of(plan.name, [driver], keys, times, values)))


def with_plan(analysis: Analysis, plan: DriverPlan) -> Analysis:
    """In force, and in the place of any that has its name."""
    plans = {each.name: each for each in (*analysis.plans, plan)}
    return replace(analysis, plans=tuple(plans.values()), plan=plan.name)
