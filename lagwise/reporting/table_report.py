"""A table's forecasts as one HTML file that opens offline and prints."""

import math
from collections.abc import Sequence

from lagwise.core.wording import number
from lagwise.reporting import markup
from lagwise.reporting.charts.table import row_chart
from lagwise.workspace.planning.overriding import described
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.planning.table_rows import (
    Row,
    finished_rows,
    headline,
    needing_a_look,
    override_scores,
)

MOST_CHARTS = 6
MOST_ROWS = 500


def table_report(study: TableStudy) -> str:
    found = finished_rows(study)
    flagged = needing_a_look(found)
    largest = sorted((x for x in found if not x.outcome.failure), key=lambda x: -abs(x.total))
    body = [markup.figures(headline(study, found)), markup.chart(row_chart(study, largest[0]))]
    if flagged:
        reasons = [(each.name, ", ".join(each.concerns), each.why) for each in flagged]
        body += [
            "<h2>What needs a look</h2>",
            _listed(("Series", "What", "Why"), reasons, "choices"),
        ]
    body += _overrides(study)
    header = ("Series", "Total", "On last year", "Error against baseline", "Method")
    charted = [x for x in dict.fromkeys(x.key for x in (*flagged, *largest)) if x != largest[0].key]
    by_key = {each.key: each for each in found}
    body += [
        "<h2>The series, largest first</h2>",
        _listed(header, [_cells(each) for each in largest]),
        markup.text(
            "The baseline repeats the last season. Errors are those of past forecasts of each "
            "series or total by itself, before reconciliation and overrides."
        ),
        '<h2 class="appendix">A closer look</h2>',
        *(markup.chart(row_chart(study, by_key[key], 220)) for key in charted[:MOST_CHARTS]),
        "<h2>How it was made</h2>",
        markup.bullets(study.plan.notes),
    ]
    return markup.document(f"Forecasts of {study.title}", study.analysis.source.name, body)


def _listed(header: tuple[str, ...], cells: Sequence[Sequence[str]], css: str = "") -> str:
    more = f"These are the first {MOST_ROWS} of {len(cells):,}. The workbook has them all."
    return markup.table([header, *cells[:MOST_ROWS]], css) + markup.text(
        more * (len(cells) > MOST_ROWS)
    )


def _cells(row: Row) -> list[str]:
    change, excess = row.change, -row.outcome.score.gain
    return [
        row.name,
        number(row.total),
        "–" if math.isnan(change) else f"{change:+.1%}",
        "–" if math.isnan(excess) else f"{excess:+.0%}",
        row.method,
    ]


def _overrides(study: TableStudy) -> list[str]:
    listed = [(each, "") for each in study.analysis.overrides]
    listed += [(x.override, f" ({x.outcome}. {x.sentence})") for x in override_scores(study)]
    name, frequency = study.collection.name, study.collection.frequency.name
    cells = [(name(x.series), described(x, frequency), x.reason + score) for x, score in listed]
    header = ("Series", "Override", "Reason")
    return ["<h2>Overrides</h2>", _listed(header, cells, "choices")] if cells else []
