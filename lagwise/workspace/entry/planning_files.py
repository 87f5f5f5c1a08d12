"""A plan, a stock list or overrides, each read from a file of its own."""

from dataclasses import replace

import numpy as np

from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import key_at
from lagwise.core.wording import listed, stamp
from lagwise.errors import ReadError
from lagwise.io import Source
from lagwise.io.tables.binary import WORKBOOKS
from lagwise.panel.hierarchy import ALL
from lagwise.panel.overrides import Override
from lagwise.planning.matrix import Matrix
from lagwise.planning.orders import STOCK_COLUMNS, Stock
from lagwise.planning.plans import DriverPlan
from lagwise.regressors import Driver
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.keyed import KeyedFile
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.editing import NO_REASON, with_plan
from lagwise.workspace.planning.overriding import require_possible, without_span
from lagwise.workspace.planning.table import TableStudy

LONGEST_PLAN = 1_000  # periods
_STOCK_HEADERS = {
    "on_hand": (
        "stock",
        "stock on hand",
        "in stock",
        "inventory",
        "end inventory",
        "quantity",
        "qty",
    ),
    "on_order": ("stock on order", "in transit", "ordered", "open orders"),
    "lead_time": ("lead",),
    "review_period": ("review",),
    "service_level": ("service",),
    "pack_size": ("pack", "case size", "case pack", "multiple"),
}


def _opened(study: TableStudy, source: Source, *wanted: str, sheet: str | None = None) -> KeyedFile:
    return KeyedFile(source, study.collection, study.table.split, wanted, sheet)


def with_plan_file(study: TableStudy, source: Source, name: str = "") -> Analysis:
    """The plan is in force, its drivers are switched on, and the horizon reaches as far as it does.

    A row for a total holds for all its series, unless one of them has a row of its own.
    """
    file, collection = _opened(study, source, *study.collection.drivers), study.collection
    columns = {x: column for x in collection.drivers if (column := file.column(x))}
    if not columns:
        offered = listed(collection.drivers, "or")
        raise ReadError(
            f"{source.name} has no column called {offered}. Name its columns as the data's are."
            if offered
            else "The data have no prices or promotions to learn from. Add those columns first."
        )
    future = collection.blank.future_index(
        min(LONGEST_PLAN, int(36_500 / (collection.frequency.days or 1)))
    )
    numbers, places = (
        np.array([file.numbers(each) for each in columns.values()]),
        file.places(future),
    )
    if not len(rows := np.flatnonzero((places >= 0) & ~np.isnan(numbers).all(axis=0))):
        first = stamp(future[0], collection.frequency.name)
        raise ReadError(f"{source.name} has no values from {first} on. Check its dates.")
    keys, reach = file.keys(rows), int(places[rows].max()) + 1
    file.require_once(list(zip(keys, places[rows], strict=True)), rows, "series and period")
    values = np.full((len(columns), len(file.members.keys), reach), np.nan)
    for key, row in sorted(zip(keys, rows, strict=True), key=lambda pair: -pair[0].count(ALL)):
        at, given = (slice(None), file.members.rows(key), places[row]), numbers[:, [row]]
        values[at] = np.where(np.isnan(given), values[at], given)
    is_given = ~np.isnan(values).all(axis=(1, 2))
    names = [each for each, given in zip(columns, is_given, strict=True) if given]
    name = name or unused_name(study.analysis, source.name.rpartition(".")[0] or source.name)
    plan = DriverPlan.of(name, names, file.members.keys, future[:reach], values[is_given])
    horizon = max(reach, study.horizon if study.analysis.plans else study.analysis.horizon or 0)
    return replace(with_plan(_using(study, names), plan), horizon=horizon)


def unused_name(analysis: Analysis, wanted: str) -> str:
    taken = {each.name for each in analysis.plans}
    names = (wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _using(study: TableStudy, columns: list[str]) -> Analysis:
    others = (*study.drivers, study.roles.budget, study.table.available)
    effects = study.table.effects
    effects = replace(
        effects, drivers=(*effects.drivers, *(Driver(x) for x in columns if x not in others))
    )
    if study.analysis.table:
        return focus.with_table(study.analysis, study.limit, effects=effects)
    return replace(study.analysis, effects=effects)


def read_stock(study: TableStudy, source: Source) -> Stock:
    file = _opened(study, source, "on_hand", *_STOCK_HEADERS["on_hand"])
    columns = {name: file.column(name, *_STOCK_HEADERS[name]) for name in STOCK_COLUMNS}
    if not (on_hand := columns["on_hand"]):
        raise ReadError(f"{source.name} has no column of stock on hand. Call that one on_hand.")
    rows = file.without_sums(np.arange(len(on_hand.codes)))
    values = {
        x: file.numbers(each)[rows] if each else np.full(len(rows), np.nan)
        for x, each in columns.items()
    }
    level = values["service_level"]
    level[level < 1] *= 100  # a spreadsheet holds 95% as 0.95
    faults = {
        "on_hand": (np.isnan(values["on_hand"]), "is missing"),
        "on_order": (values["on_order"] < 0, "is below zero"),
        "service_level": ((level < 50) | (level >= 100), "is not from 50 to 99.9 percent"),
        "pack_size": (values["pack_size"] <= 0, "is not above zero"),
    } | {
        name: (
            (values[name] < 0) | (values[name] % 1 > 0) | (values[name] > MAX_HORIZON),
            "is no whole number of periods",
        )
        for name in ("lead_time", "review_period")
    }
    for name, (is_faulty, fault) in faults.items():
        if (column := columns[name]) and is_faulty.any():
            raise file.refusal(column, rows[is_faulty], fault)
    groups = [file.members.rows(key) for key in file.keys(rows)]
    if not groups or any(len(each) > 1 for each in groups):
        raise ReadError(
            f"A row of {source.name} stands for several series. Give it a column for each of "
            f"{listed(study.collection.keys)}."
        )
    keys = tuple(file.members.keys[each[0]] for each in groups)
    file.require_once(keys, rows, "item")
    return Stock(source.name, keys, Matrix.of(np.array(list(values.values())).T))


def with_override_file(study: TableStudy, source: Source) -> Analysis:
    """From the workbook's first sheet or the CSV, with numbers in a column `override`."""
    sheet = "Forecast" if source.content.startswith(WORKBOOKS) else None
    try:
        file = _opened(study, source, "override", sheet=sheet)
    except ReadError:  # a workbook of the user's own
        file = _opened(study, source, "override")
    column, made = file.column("override"), study.result
    amounts = file.numbers(column) if column else np.zeros(0)
    if not (column and len(rows := np.flatnonzero(~np.isnan(amounts)))):
        raise ReadError(
            f"{source.name} has no numbers in a column called override. Download the workbook, "
            "and fill in that column of its first sheet."
        )
    if any("%" in text for text in column.texts):
        raise ReadError(f"The overrides of {source.name} are percentages. Give the values instead.")
    keys, reasons, overrides = file.keys(rows), file.column("reason"), study.analysis.overrides
    if not all(len(made.statistical.rows(key)) for key in keys):
        raise ReadError(f"{source.name} overrides a series or total without a forecast. Remove it.")
    indexes = {key: made.index_of(key) for key in keys}
    by_start = {index[0]: index for index in indexes.values()}
    places = {start: file.places(index) for start, index in by_start.items()}
    steps = [int(places[indexes[key][0]][row]) for key, row in zip(keys, rows, strict=True)]
    if min(steps) < 0:
        raise file.refusal(column, rows[np.less(steps, 0)], "is for a period outside the forecast")
    file.require_once(list(zip(keys, steps, strict=True)), rows, "series and period")
    for key, row, step in zip(keys, rows, steps, strict=True):
        require_possible(amounts[row], made.floor(key))
        time, reason = key_at(indexes[key], step), (reasons and reasons.cells[row]) or NO_REASON
        overrides = without_span(overrides, key, indexes[key], range(step, step + 1))
        overrides += (Override("set", float(amounts[row]), time, time, reason, key),)
    return replace(study.analysis, overrides=overrides)
