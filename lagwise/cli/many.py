"""`lagwise forecast` for a table of series."""

import argparse
import re
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from lagwise.cli import output, signals
from lagwise.cli.effects import with_effect_flags
from lagwise.cli.reading import tell
from lagwise.core.wording import listed
from lagwise.errors import ReadError
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.io import MAX_PANEL_BYTES, ReadChoices
from lagwise.panel.executors import CORES, LocalProcesses, completed, executor_for
from lagwise.panel.hierarchy import ALL, Key
from lagwise.reporting.report import report
from lagwise.reporting.table_report import table_report
from lagwise.reporting.table_workbook import table_workbook
from lagwise.workspace.choices import Analysis, Table
from lagwise.workspace.planning.focus import (
    collection_of,
    own_choices,
    table_of,
    usual_choices,
    with_table,
)
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.planning.table_rows import needing_a_look, rows
from lagwise.workspace.storage.snapshot import is_snapshot, snapshot
from lagwise.workspace.study import Study

MOST_NAMED = 50  # of those that need a look; failures are all named
_ENDS = 1 << 16  # bytes at a file's start or end, which hold a CSV's header or Parquet's


def is_wanted(analysis: Analysis, arguments: argparse.Namespace) -> bool:
    content, reading = analysis.source.content, analysis.reading
    names_series = b"unique_id" in content[:_ENDS] + content[-_ENDS:]
    is_narrowed = reading.where or reading.aggregate or is_snapshot(analysis.source)
    is_asked = arguments.by or arguments.totals or arguments.scheduler
    return bool(analysis.table or is_asked or (names_series and not is_narrowed))


def run(analysis: Analysis, arguments: argparse.Namespace) -> int:
    """Exits with 1 if some series failed."""
    origins = FEWEST_ORIGINS if arguments.origins is None else arguments.origins
    study = TableStudy(_with_flags(analysis, arguments), MAX_PANEL_BYTES, origins)
    tell([*study.plan.notes, *_unused_future(study)])
    with executor_for(arguments.scheduler, arguments.workers or CORES) as executor:
        if isinstance(executor, LocalProcesses):
            signals.at_stop(executor.kill)
        for _ in tqdm(study.run(executor), total=len(study.pending), unit="series", disable=None):
            pass
        _tell_concerns(study)
        made = study.forecast
        output.write_table(made.table(), lambda: table_workbook(study), arguments.output)
        if arguments.report and arguments.report.suffix.lower() in output.PAGES:
            output.write(arguments.report, table_report(study).encode())
        elif arguments.report and not _write_reports(study, arguments.report, executor):
            return 1
    return int(bool(made.failures))


def _with_flags(analysis: Analysis, arguments: argparse.Namespace) -> Analysis:
    if is_snapshot(analysis.source):
        raise ReadError("The saved analysis holds one series. Give the data file instead.")
    if not analysis.table or arguments.by:
        keys, own = tuple(arguments.by or ()), own_choices(analysis)
        where = tuple(pair for pair in analysis.reading.where if pair[0] not in keys)
        table = Table(keys, where, totals=False)
        analysis = replace(analysis, table=table, overrides=(), past_overrides=())
        if own != usual_choices(table):  # a saved analysis' choices hold for each series
            every = tuple((key, own) for key in collection_of(analysis, MAX_PANEL_BYTES).spans)
            analysis = replace(analysis, table=replace(table, others=every))
    table = table_of(analysis)
    blank = collection_of(analysis, MAX_PANEL_BYTES).blank
    return with_table(
        analysis,
        effects=with_effect_flags(table.effects, arguments, blank),
        own_calendar=table.own_calendar or bool(arguments.country),
        totals=table.totals if arguments.totals is None else arguments.totals,
    )


def unused_note(drivers: list[str]) -> list[str]:
    if not drivers:
        return []
    return [
        f"The file has future values of {listed(drivers)}, which this forecast does not use. "
        f'To use them, add --driver "{drivers[0]}".'
    ]


def _unused_future(study: TableStudy) -> list[str]:
    collection, used = study.collection, study.plan.settings.drivers
    table = collection.panel.table
    ahead = table[table["time"] > collection.calendar[-1]]
    return unused_note([x for x in collection.drivers if ahead[x].count() and x not in used])


def _label(study: TableStudy, key: Key) -> str:
    pairs = zip(study.collection.keys, key, strict=True)
    return study.collection.name(key) if ALL in key else ", ".join(map(" ".join, pairs))


def _tell_concerns(study: TableStudy) -> None:
    failed = {key: each.failure for key, each in study.so_far.items() if each.failure}
    tell(
        f"{_label(study, key)} failed: {failed[key]}"
        for key in study.collection.spans
        if key in failed
    )
    flagged = {key: x for key, x in study.nodes.items() if x.concerns and not x.failure}
    found = needing_a_look(rows(study, flagged))
    tell(f"{_label(study, x.key)} needs a look: {x.why}" for x in found[:MOST_NAMED])
    if more := found[MOST_NAMED:]:
        tell([f"{len(more):,} more need a look. --output FILE.xlsx lists them all."])


def _report_of(analysis: Analysis) -> str:
    return report(Study(analysis))


def _write_reports(study: TableStudy, folder: Path, executor: Executor) -> bool:
    """One for each series by itself, as the five steps would make it."""
    collection, analysis, failed = study.collection, study.analysis, study.forecast.failures
    names = {
        key: f"{position}-{re.sub(r'[^A-Za-z0-9]+', '-', ' '.join(key))[:60]}.html"
        for position, key in enumerate(collection.spans, start=1)
        if key not in failed
    }

    def task(key: Key) -> Callable[[], str]:
        series = collection.series(key).rename(f"{collection.panel.name}, {_label(study, key)}")
        data = (series, collection.columns(key, collection.drivers), collection.frequency.name)
        alone = replace(
            study.own.get(key) or usual_choices(study.table),
            source=snapshot(analysis.source.name, *data),
            reading=ReadChoices(),
            horizon=study.horizon,
            pretrained=analysis.pretrained,
            overrides=tuple(replace(x, series=()) for x in analysis.overrides if x.series == key),
        )
        return partial(_report_of, alone)

    is_complete = True
    for key, page in completed(((key, task(key)) for key in names), executor):
        if isinstance(page, str):
            output.write(folder / names[key], page.encode())
        else:
            tell([f"{_label(study, key)} has no report: {page}"])
            is_complete = False
    return is_complete
