"""A table's forecasts as one HTML file that opens offline and prints."""

from collections.abc import Iterator, Sequence

from lagwise.core.wording import number
from lagwise.reporting import markup
from lagwise.reporting.charts.table import past_cycles_chart, row_chart
from lagwise.workspace.planning import comparing, review, tabulation
from lagwise.workspace.planning.desk import Desk
from lagwise.workspace.planning.overriding import described
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.table import TableStudy

MOST_CHARTS = 6
MOST_ROWS = 500


def table_report(study: TableStudy) -> str:
    found, name = overview(study, study.result), study.collection.name
    made = (key for key in study.batch.nodes if len(study.result.statistical.rows(key)))
    largest = sorted(found.rows(list(made)), key=lambda row: -abs(row.total))
    first, flagged = largest[0].key, found.needing_a_look()
    figures = [*found.headline(), *filter(None, [review.budget_figure(study, study.top)])]
    body = [markup.figures(figures), markup.chart(row_chart(study, first))]
    if flagged:
        reasons = [
            (name(key), ", ".join(concerns := found.concerns(key)), " ".join(concerns.values()))
            for key in flagged
        ]
        body += [
            "<h2>What needs a look</h2>",
            _listed([("Series", "What", "Why"), *reasons], "choices"),
        ]
    header = ("Series", "Total", "On last year", "Error", "Bias")
    cells = [(x.name, number(x.total), *tabulation.shares(x)) for x in largest]
    charted = [key for key in dict.fromkeys([*flagged, *(x.key for x in largest)]) if key != first]
    body += [
        *_plans(study),
        *_effects(study),
        *_overrides(study),
        *_past_cycles(study),
        "<h2>The series, largest first</h2>",
        _listed([header, *cells]),
        markup.text(f"Totals are sums of means. {tabulation.BACKTEST_NOTE}"),
        '<h2 class="appendix">A closer look</h2>',
        *(markup.chart(row_chart(study, key, 220)) for key in charted[:MOST_CHARTS]),
        "<h2>How it was made</h2>",
        markup.bullets(review.table_notes(study)),
    ]
    analysis = study.analysis
    return markup.document(f"Forecasts of {analysis.title}", analysis.source.name, body)


def _listed(rows: Sequence[Sequence[str]], css: str = "") -> str:
    more = f"These are the first {MOST_ROWS} of {len(rows) - 1:,}. The workbook has them all."
    return markup.table(rows[: MOST_ROWS + 1], css) + markup.text(
        more * (len(rows) > MOST_ROWS + 1)
    )


def _plans(study: TableStudy) -> Iterator[str]:
    if not study.drivers:
        return
    yield "<h2>What it assumes</h2>"
    for run in comparing.runs_in_order(study):
        yield markup.heading(comparing.name_of(run) + " (in force)" * (run is study.runs[0]))
        yield markup.bullets(comparing.assumptions(study, run))
    if len(study.runs) > 1:
        for level in list(comparing.levels_of(study))[:-1] or comparing.levels_of(study):
            yield _listed(tabulation.plan_rows(study, level))


def _effects(study: TableStudy) -> Iterator[str]:
    levels = [level for level in comparing.every_level(study) if sum(level) < 2]
    tables = [tabulation.effect_rows(study, level) for level in levels]
    if len(tables[0][0]) > 1:
        yield "<h2>What the drivers do</h2>"
        yield from map(_listed, tables)
        yield markup.text(tabulation.EFFECTS_NOTE)


def _overrides(study: TableStudy) -> Iterator[str]:
    name, frequency = study.collection.name, study.collection.frequency.name
    rows = [
        (
            name(group[0].series),
            described(group, frequency),
            f"{group[0].reason} ({status}.{f' {score.sentence}' if score else ''})",
        )
        for group, status, score in review.override_decisions(study)
    ]
    if rows:
        yield "<h2>Overrides</h2>"
        yield _listed([("Series", "Override", "Reason"), *rows], "choices")


def _past_cycles(study: TableStudy) -> Iterator[str]:
    if len(points := review.points_of(study, study.top, Desk())):
        yield "<h2>How good the past forecasts were</h2>"
        yield markup.text(*review.verdicts(points))
        yield markup.table(tabulation.lag_rows(points))
        if study.batch.totals or not study.collection.keys:
            yield markup.chart(past_cycles_chart(study, study.top))
