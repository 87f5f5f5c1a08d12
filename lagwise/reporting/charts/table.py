"""One series or total of a table: its forecast, its past forecasts, and its plans."""

import math

import numpy as np
import pandas as pd

from lagwise.core.wording import compact, counted
from lagwise.errors import DataError
from lagwise.panel.cells import actuals, summed
from lagwise.panel.hierarchy import Key
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREEN, GREY, ORANGE, PALETTE, Chart, Json
from lagwise.workspace.table import comparing
from lagwise.workspace.table.bridge import CAUSES, Bridge
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.numerals import amount, change, percent, signed
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.study import TableStudy

MOST_CYCLES = len(PALETTE) - 1


def _actual(study: TableStudy, key: Key, points: int) -> Json:
    history = study.history
    keys = study.collection.members.under(key)
    if len(keys) == 1:
        return draw.line(history.series(keys[0]).iloc[-points:], "Actual", GREY)
    times = history.calendar[-points:]
    return draw.line(pd.Series(summed(actuals(history, keys, times)), times), "Actual", GREY)


def row_chart(study: TableStudy, key: Key, height: int = 250) -> Chart:
    table = study.result.of(key)
    row = overview(study).row(key)
    collection = study.collection
    traces = [_actual(study, key, max(4 * study.horizon, 2 * collection.blank.period))]
    sentences = list(exceptions(study).of(key).values())
    if table is not None:
        traces += draw.fan(table, f"Forecast ({study.point})", BLUE, study.batch.settings.levels)
        if not np.allclose(
            before := table.get("statistical", table["forecast"]), table["forecast"]
        ):
            traces.append(draw.line(before, "Before overrides", GREY, 1.6, "dot"))
        growth = row["change_on_last_year"]
        compared = "" if math.isnan(growth) else f", {change(growth)} year on year"
        sentences.insert(0, f"{compact(row['total'])} expected in all{compared}.")
    if not math.isnan(row["wape"]):
        sentences.append(
            f"In backtests the WAPE is {percent(row['wape'])}, against "
            f"{percent(row['baseline_wape'])} for the seasonal naive forecast, and the bias is "
            f"{change(row['bias'])}."
        )
    return Chart(
        f"{row['name']}: the next {counted(study.horizon, collection.frequency.unit)}",
        draw.figure(traces, height, legend=True),
        " ".join(dict.fromkeys(sentences)),
        "An 80% prediction interval should hold four values in five, and a 95% one nineteen in "
        "twenty. The intervals of a total allow for its series rising and falling together.",
        units=collection.panel.name,
    )


def past_cycles_chart(study: TableStudy, key: Key) -> Chart:
    collection = study.history
    cycles = study.cycles[-MOST_CYCLES:]
    keys = collection.members.under(key)
    since = int((collection.calendar >= cycles[0].index(collection.calendar)[0]).sum())
    traces = [_actual(study, key, since + max(since, 8))]
    traces[0]["line"]["width"] = 2.6
    for cycle, colour in zip(cycles, PALETTE[len(cycles) - 1 :: -1], strict=True):
        times = cycle.index(collection.calendar)
        values = pd.Series(summed(cycle.at(cycle.final, keys, times)), times).dropna()
        name = cycle.label(collection.calendar, collection.frequency.name)
        traces.append(
            draw.line(values, name, colour, 1.4, mode="lines+markers", marker={"size": 4})
        )
    return Chart(
        f"{collection.name(key)}: past forecasts against what happened",
        draw.figure(traces, 260, legend=True),
        f"The final forecast of {counted(len(cycles), 'cycle')}, as frozen at each update.",
        "The grey line is what happened. Forecasts that lie on one side of it, cycle after cycle, "
        "are biased.",
        units=collection.panel.name,
    )


def bridge_chart(study: TableStudy, bridge: Bridge, key: Key) -> Chart:
    if bridge.periods.empty:
        raise DataError(bridge.sentence(key))
    found = bridge.of(key)
    causes = [name for name in CAUSES if found[name]]
    levels = found[["before", *causes]].cumsum()
    colours = {"increasing": GREEN, "decreasing": ORANGE, "totals": BLUE}
    trace = {
        "type": "waterfall",
        "x": ["Last cycle", *(CAUSES[name] for name in causes), "Now"],
        "y": found[["before", *causes, "now"]].to_numpy(),
        "measure": ["absolute", *["relative"] * len(causes), "absolute"],
        "text": [amount(found["before"]), *map(signed, found[causes]), amount(found["now"])],
        "textposition": "outside",
        "hoverinfo": "skip",
        "connector": {"line": {"color": GREY, "width": 1}},
        **{name: {"marker": {"color": colour}} for name, colour in colours.items()},
    }
    room = (levels.max() - levels.min()) or abs(levels.max()) or 1
    y = draw.axis(range=[levels.min() - room, levels.max() + room / 3], zeroline=False)
    return Chart(
        f"{study.collection.name(key)}: from the last cycle to this one",
        draw.figure([trace], 240, y=y),
        bridge.sentence(key),
        "The steps add up to the change; the axis does not start at zero. Actuals is what the "
        "new and revised values did. Drivers is what this cycle's future values do in place of "
        "the last cycle's. A change of model or settings counts with the actuals.",
        units=study.collection.panel.name,
    )


def plans_chart(study: TableStudy, key: Key) -> Chart:
    traces = [_actual(study, key, 3 * study.horizon)]
    totals = {}
    for run, colour in zip(comparing.runs_in_order(study), PALETTE, strict=False):
        made = study.result_of(run)
        name = run.name
        if len(rows := made.statistical.rows(key)):
            values = pd.Series(made.moves.means[rows].sum(axis=0), made.index_of(key))
            totals[name] = values.sum()
            traces.append(draw.line(values, name, colour, 2))
    best = max(totals, key=totals.__getitem__, default=None)
    return Chart(
        f"{study.collection.name(key)} under each plan",
        draw.figure(traces, 240, legend=True),
        f"{best} sells the most, with {compact(totals[best])} units." if best else "",
        "Each line is the mean forecast under one plan, after your overrides.",
        units=study.collection.panel.name,
    )
