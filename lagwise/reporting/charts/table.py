"""One row of a table of forecasts."""

import math

from lagwise.core.wording import compact, counted
from lagwise.panel.result import STATISTICAL
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREY, Chart
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.planning.table_rows import Row


def row_chart(study: TableStudy, row: Row, height: int = 280) -> Chart:
    table, collection = study.forecast.of(row.key), study.collection
    past = collection.series(row.key).iloc[-max(4 * study.horizon, 2 * collection.blank.period) :]
    traces, reading = [draw.line(past, "Actual", GREY)], ""
    if table is not None:
        traces += [*draw.bands(table, BLUE), draw.line(table["forecast"], "Forecast", BLUE, 2.2)]
        if STATISTICAL in table and not table[STATISTICAL].equals(table["forecast"]):
            traces.append(draw.line(table[STATISTICAL], "Before overrides", GREY, 1.6, "dot"))
        change = "" if math.isnan(row.change) else f", {row.change:+.1%} on last year"
        reading = f"{compact(row.total)} in all{change}."
    sentences = (reading, *row.outcome.concerns.values(), row.outcome.score.sentence)
    return Chart(
        f"{row.name}: the next {counted(study.horizon, collection.frequency.unit)}",
        draw.figure(traces, height, legend=True),
        " ".join(dict.fromkeys(filter(None, sentences))),
        "Four values in five should land in the dark band, and nineteen in twenty in the light "
        "one. The bands of a total allow for its series rising and falling together.",
    )
