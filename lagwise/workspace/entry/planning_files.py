"""A plan, future values, a stock list or overrides, each read from a file of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.limits import MAX_HORIZON
from lagwise.core.wording import listed, stamp
from lagwise.errors import ReadError
from lagwise.io import Source
from lagwise.io.tables.binary import WORKBOOKS
from lagwise.panel.hierarchy import ALL
from lagwise.planning.frozen_array import FrozenArray
from lagwise.planning.orders import STOCK_COLUMNS, Stock
from lagwise.planning.plans import DriverPlan
from lagwise.regressors import Driver
from lagwise.regressors.drivers.values import with_future
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.overriding import (
    override_at,
    require_possible,
    without_span,
)
from lagwise.workspace.entry.side_file import (
    TIME_UNITS,
    Account,
    ColumnRoles,
    SideFile,
    UnplacedError,
    words,
)
from lagwise.workspace.table.study import TableStudy

LONGEST_PLAN = 1_000  # periods
_STOCK_HEADERS = {
    "on_hand": ("stock", "stock on hand", "inventory", "end inventory", "quantity", "qty"),
    "on_order": ("stock on order", "in transit", "ordered", "open orders"),
    "lead_time": ("lead",),
    "review_period": ("review",),
    "service_level": ("service",),
    "pack_size": ("pack", "case size", "case pack", "multiple"),
}


_PERIODS = ["lead_time", "review_period"]


class Applied(NamedTuple):
    analysis: Analysis
    account: Account


Reader = Callable[[Analysis, Source, ColumnRoles], Applied]


def with_plan_file(
    analysis: Analysis, source: Source, roles: ColumnRoles, name: str = ""
) -> Applied:
    """The plan is in force, its drivers are switched on, and the horizon reaches as far as it."""
    study = TableStudy(analysis)
    stem = source.name.rpartition(".")[0] or source.name
    plan, account = _plan_in(study, source, roles, name or analysis.plan.unused_name(stem))
    added = (Driver(column) for column in plan.columns if column in study.idle_columns)
    changed = analysis.with_usual(drivers=(*analysis.usual.effects.drivers, *added)).with_plan(plan)
    is_relied_on = (
        analysis.outlook.horizon
        or study.planned_steps
        or analysis.plan.plans
        or analysis.plan.overrides
    )
    before = study.horizon if is_relied_on else 0
    return Applied(changed.choosing(horizon=max(len(plan.times), before)), account)


def with_future_file(
    analysis: Analysis, source: Source, roles: ColumnRoles, scenario: int
) -> Applied:
    """As the future values of one scenario of the opened series."""
    study = TableStudy(analysis)
    plan, account = _plan_in(study, source, roles, source.name)
    values = plan.frame(analysis.opened, study.batch.future)
    if unused := [column for column in values if column not in analysis.model.driver_lags]:
        note = f"{listed(unused)} will count once it is switched on as a driver."
        account = account._replace(notes=(*account.notes, note))
    if values.isna().all(axis=None):
        raise ReadError(f"{source.name} has no row for this series. Check its keys.")
    return Applied(with_future_values(analysis, scenario, values), account)


def with_future_values(analysis: Analysis, scenario: int, values: pd.DataFrame) -> Analysis:
    """A blank changes nothing."""
    effects = analysis.model.effects
    for column in values:
        effects = with_future(effects, scenario, values[[column]].dropna())
    return analysis.choosing(effects=effects)


def _plan_in(
    study: TableStudy, source: Source, roles: ColumnRoles, name: str
) -> tuple[DriverPlan, Account]:
    """A row for a total holds for all its series, unless one of them has a row of its own."""
    collection = study.collection
    if not collection.drivers:
        raise ReadError(
            "The data have no prices or promotions to learn from. Start from a file that has them: "
            "a saved analysis keeps only the drivers that it uses."
        )
    file = SideFile(study, source, dict.fromkeys(collection.drivers, ()), roles)
    columns = {x: file.numbers(column) for x in collection.drivers if (column := file.column(x))}
    if not columns:
        file.required(collection.drivers[0], listed(collection.drivers, "or"))
    numbers = np.array(list(columns.values()))
    rows = file.rows
    rows = rows[~np.isnan(numbers[:, rows]).all(axis=0)]
    steps = min(LONGEST_PLAN, int(36_500 / (collection.frequency.days or 1)))
    future = collection.blank.future_index(steps)
    first, last = (stamp(time, collection.frequency.name) for time in future[[0, -1]])
    places = file.places(rows, future)
    file.leave_out(rows[places < 0], f"a plan runs from {first} to {last} at most")
    rows = rows[places >= 0]
    places = places[places >= 0]
    if not len(rows):
        raise ReadError(f"{source.name} has no values from {first} on. Check its dates.")
    keys = file.keys(rows)
    members = file.names.members
    file.require_once(zip(keys, places, strict=True), rows, "series and period")
    values = np.full((len(columns), len(members.keys), places.max() + 1), np.nan)
    for key, row, place in sorted(
        zip(keys, rows, places, strict=True), key=lambda x: -x[0].count(ALL)
    ):
        at = (slice(None), members.rows(key), place)
        given = numbers[:, [row]]
        values[at] = np.where(np.isnan(given), values[at], given)
    is_given = ~np.isnan(values).all(axis=(1, 2))
    names = pd.Index(columns)[is_given]
    plan = DriverPlan.of(name, names, members.keys, future[: values.shape[2]], values[is_given])
    return plan, file.account


def with_stock_file(analysis: Analysis, source: Source, roles: ColumnRoles) -> Applied:
    study = TableStudy(analysis)
    file = SideFile(study, source, _STOCK_HEADERS, roles, is_dated=False)
    file.required("on_hand", "stock on hand")
    rows = file.rows
    unit = study.collection.frequency.unit
    values = pd.DataFrame(np.nan, rows, STOCK_COLUMNS)
    for name in STOCK_COLUMNS:
        if column := file.column(name):
            values[name] = file.numbers(column)[rows]
            if name in _PERIODS and TIME_UNITS.intersection(words(column.label)) - {unit}:
                raise ReadError(f"In {source.name}, {column.label} is not in {unit}s. Convert it.")
    values.loc[values["service_level"] < 1, "service_level"] *= 100  # a spreadsheet's 95% is 0.95
    level = values["service_level"]
    times = values[_PERIODS]
    is_no_count = (times < 0) | (times % 1 > 0) | (times > MAX_HORIZON)
    for name, is_faulty, fault in (
        ("on_hand", values["on_hand"].isna(), "is missing"),
        ("on_order", values["on_order"] < 0, "is below zero"),
        ("service_level", (level < 50) | (level >= 100), "is not from 50 to 99.9 percent"),
        ("pack_size", values["pack_size"] <= 0, "is not above zero"),
        *((name, is_no_count[name], "is no whole number of periods") for name in _PERIODS),
    ):
        file.refuse(file.column(name), rows[is_faulty], fault)
    keys = file.keys(rows)
    if not keys or any(ALL in key for key in keys):
        raise ReadError(
            f"A row of {source.name} stands for several series. Give it a column for each of "
            f"{listed(study.collection.keys)}."
        )
    file.require_once(keys, rows, "item")
    stock = Stock(source.name, tuple(keys), FrozenArray.of(values))
    return Applied(analysis.choosing(stock=stock), file.account)


def with_override_file(analysis: Analysis, source: Source, roles: ColumnRoles) -> Applied:
    """From the workbook's first sheet or the CSV, with numbers in a column `override`."""
    study = TableStudy(analysis)
    file = _override_sheet(study, source, roles)
    column = file.required("override", "overrides")
    rows = file.rows
    amounts = file.numbers(column)
    made = study.result
    if not len(rows := rows[~np.isnan(amounts[rows])]):
        raise ReadError(
            f"{source.name} has no numbers in its column {column.label}. Fill in some first."
        )
    is_change = ["%" in text or text.startswith("+") for text in column.cells[rows]]
    file.refuse(column, rows[is_change], "is a change and not a value")
    keys = file.keys(rows)
    reasons = file.column("reason")
    overrides = analysis.plan.overrides
    if not all(len(made.statistical.rows(key)) for key in keys):
        raise ReadError(f"{source.name} overrides a series or total without a forecast. Remove it.")
    indexes = {key: made.index_of(key) for key in keys}
    by_start = {index[0]: index for index in indexes.values()}
    places = {start: file.places(rows, index) for start, index in by_start.items()}
    steps = np.array([places[indexes[key][0]][at] for at, key in enumerate(keys)])
    file.refuse(column, rows[steps < 0], "is for a period outside the forecast")
    file.require_once(zip(keys, steps, strict=True), rows, "series and period")
    totals_first = sorted(zip(keys, rows, steps, strict=True), key=lambda x: -x[0].count(ALL))
    for key, row, step in totals_first:
        require_possible(amounts[row], made.floor(key))
        reason = reasons.cells[row] if reasons else ""
        overrides = without_span(overrides, key, indexes[key], range(step, step + 1))
        overrides += (override_at(indexes[key], key, reason, "set", amounts[row], [step]),)
    final = replace(made, overrides=overrides)
    missed = [
        row
        for key, row, step in totals_first
        if ALL in key  # a series' own value is set last, so it holds
        and not np.isclose(final.moves.means[made.statistical.rows(key), step].sum(), amounts[row])
    ]
    file.refuse(column, missed, "is a total that other rows change too, so it would not hold")
    return Applied(analysis.choosing(overrides=overrides), file.account)


def _override_sheet(study: TableStudy, source: Source, roles: ColumnRoles) -> SideFile:
    fields = {"override": (), "reason": ("comment", "note", "why")}
    if source.content.startswith(WORKBOOKS):
        try:
            return SideFile(study, source, fields, roles, sheet="Forecast")
        except ReadError as error:  # unless it is a question, the workbook is the user's own
            if isinstance(error, UnplacedError):
                raise
    return SideFile(study, source, fields, roles)
