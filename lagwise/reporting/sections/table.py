"""The report's sections on the forecasts of a table, and on its plans and orders."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from lagwise.core.wording import capitalised, stamp
from lagwise.panel.cells import keyed
from lagwise.panel.effects import effects_of, effects_table
from lagwise.panel.hierarchy import Key
from lagwise.planning.accuracy import Level
from lagwise.reporting.blocks import (
    Blocks,
    Bullets,
    Column,
    Figures,
    SheetRows,
    Table,
    column,
)
from lagwise.reporting.charts.table import row_chart
from lagwise.reporting.tables import to_fill_in
from lagwise.workspace.table import comparing, review
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.numerals import amount, amounts, change
from lagwise.workspace.table.overview import FIGURES, headline, overview
from lagwise.workspace.table.study import TableStudy

MOST_CHARTS = 6
MOST_EXCEPTIONS = 12
MOST_GROUPS = 200


def key_figures(study: TableStudy) -> Figures:
    budget = review.budget_figure(study, study.top)
    flagged = exceptions(study).figure if study.collection.keys else None
    return Figures([*headline(study), *filter(None, (flagged, budget))])


def outlook(study: TableStudy) -> Blocks:
    yield key_figures(study)
    yield row_chart(study, _by_size(study)[0])


def _by_size(study: TableStudy) -> list[Key]:
    nodes = study.result.nodes
    totals = overview(study).rows(nodes)["total"].abs()
    return [nodes[at] for at in totals.sort_values(ascending=False, kind="stable").index]


def forecast_sheet(study: TableStudy) -> SheetRows:
    return to_fill_in(study.forecast())


def wide(study: TableStudy) -> SheetRows:
    """A row for each series and a column for each period; for each step, if those differ."""
    made = study.result
    batch = study.batch
    times = batch.future if batch.is_aligned else range(1, study.horizon + 1)
    labels = [stamp(time, study.collection.frequency.name) for time in times]
    values = [made.points[made.statistical.rows(key)].sum(axis=0) for key in made.nodes]
    return keyed(made.nodes, study.collection.keys, pd.DataFrame(values, columns=labels))


def series(study: TableStudy, keys: Sequence[Key] | None = None) -> Table:
    found = overview(study, study.result)
    keys = keys or study.batch.nodes
    names = ["name", *(each.name for each in FIGURES), "mae", "baseline_mae", "error_saved"]
    concerns = [exceptions(study).of(key) for key in keys]
    frame = found.rows(keys)[names].assign(
        method=list(map(study.method, keys)),
        needs_a_look=[", ".join(each) for each in concerns],
        why=[" ".join(each.values()) for each in concerns],
    )
    figures = (column(each.header, each.name, each.show) for each in FIGURES)
    return Table(
        "",
        keyed(keys, study.collection.keys, frame),
        [column("Series", "name"), *figures, column("Model", "method", str)],
        f"Totals are sums of means. WAPE and bias are those of the {study.point} in backtests of "
        "the whole forecast, before overrides. A total's are its series' together.",
    )


def largest_first(study: TableStudy) -> Table:
    return series(study, _by_size(study))


def exception_list(study: TableStudy) -> Table | None:
    columns = [
        column("Series", "name"),
        column("What", "exceptions"),
        column("Why"),
        column("At stake", "stake", amount),
    ]
    note = (
        "At stake: the larger of the forecast and the latest sales, in money if there is a price."
    )
    frame = exceptions(study).table()
    return Table("", frame, columns, note, is_wordy=True) if len(frame) else None


def standing_out(study: TableStudy) -> Blocks:
    """The workbook has them all."""
    if found := exception_list(study):
        yield replace(
            found, frame=found.frame[:MOST_EXCEPTIONS], note=found.remarks(MOST_EXCEPTIONS)
        )
    yield " ".join(exceptions(study).coverage())


def closer_look(study: TableStudy) -> Blocks:
    first, *largest = _by_size(study)
    keys = [x for x in dict.fromkeys([*exceptions(study).found, *largest]) if x != first]
    return (row_chart(study, key, 220) for key in keys[:MOST_CHARTS])


def group_name(study: TableStudy, key: Key) -> str:
    return study.collection.name(key).removesuffix(", total")


def plans(study: TableStudy) -> Blocks:
    if not (study.analysis.plan.plans or (study.drivers and study.collection.keys)):
        return
    for run in comparing.runs_in_order(study):
        title = f"{run.name} (in force)" if run is study.runs[0] else run.name
        yield Bullets(list(comparing.assumptions(study, run)), title)
    if len(study.runs) > 1:
        levels = list(comparing.levels_of(study))
        yield from (plans_compared(study, level) for level in levels[:-1] or levels)


def plans_compared(study: TableStudy, level: Level) -> Table:
    """Each plan's units and revenue, and how far those of the later ones are from the first's."""
    found = comparing.compared(study, level)
    groups = list(study.collection.members.groups(level))
    first = next(iter(found.values()))
    order = first["total"].sort_values(ascending=False).index
    title = capitalised(comparing.every_level(study)[level])
    columns = [[title, *(group_name(study, groups[at]) for at in order)]]
    for figure, label in (("total", "Units"), ("revenue", "Revenue")):
        base = first[figure][order]
        for name, sums in found.items() if base.count() else ():
            columns.append([f"{label}: {name}", *amounts(values := sums[figure][order])])
            if sums is not first:
                columns.append(["Change", *map(change, values / base.where(base > 0) - 1)])
    note = "Expected totals over the horizon, after overrides. Changes are on the first plan."
    return Table.of_text("The plans compared", list(zip(*columns, strict=True)), note)


def plans_sheet(study: TableStudy) -> SheetRows:
    return comparing.plans_table(study) if study.analysis.plan.plans else None


def effects_by(study: TableStudy, level: Level) -> Table | None:
    """A column for each effect of a driver. The largest groups come first."""
    found = overview(study)
    groups = list(found.members.groups(level))
    totals = found.level(level)["total"]
    keys = [groups[at] for at in totals.sort_values(ascending=False).index[:MOST_GROUPS]]
    measures = (effects_of(study.result.statistical, key) for key in keys)
    frame = pd.DataFrame(
        {f"{x.name}, {x.per}": x.in_words for x in each if x.kind == "driver"} for each in measures
    )
    if frame.columns.empty:
        return None
    group = capitalised(comparing.every_level(study)[level])
    frame.insert(0, group, [group_name(study, key) for key in keys])
    return Table(
        "What the drivers do",
        frame.fillna("–"),
        [column(name, name) for name in frame],
        "The change in the expected value, with its 95% interval. That of a group is its series', "
        "weighted by volume. An interval that holds zero is no clear effect.",
    )


def driver_effects(study: TableStudy) -> Blocks:
    found = (effects_by(study, level) for level in comparing.every_level(study) if sum(level) < 2)
    return (replace(each, title="") for each in found if each)


def effects_sheet(study: TableStudy) -> SheetRows:
    frame = effects_table(study.result.statistical)
    return frame if len(frame) else None


def orders(study: TableStudy) -> Table | None:
    """The largest first."""
    if not (stock := study.analysis.plan.stock):
        return None
    labels = {
        "order": "Order",
        "on_hand": "On hand",
        "on_order": "On order",
        "lead_time": "Lead time",
        "demand": "Demand to cover",
        "safety_stock": "Safety stock",
        "order_up_to": "Order up to",
    }
    return Table(
        "Order list",
        study.orders.sort_values("order", ascending=False, kind="stable"),
        [
            Column("Item", lambda row: study.collection.name(stock.series[row.name])),
            *(column(label, name, amount) for name, label in labels.items()),
        ],
        "An order brings stock on hand and on order up to a level that lasts through the lead "
        "time and the time to the next order, in whole packs.",
    )


def method(study: TableStudy) -> Bullets:
    return Bullets(review.table_notes(study))


def notes(study: TableStudy) -> SheetRows:
    found = [("The table", note) for note in review.table_notes(study)]
    for key, result in study.result.statistical.results.items():
        found += [(study.collection.name(key), note) for note in result.notes]
    return pd.DataFrame(found, columns=["series", "note"])
