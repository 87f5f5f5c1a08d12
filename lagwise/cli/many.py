"""`lagwise forecast` for a table of series."""

import argparse
import re
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from tqdm import tqdm

from lagwise.cli import output, signals
from lagwise.cli.effects import unused_note
from lagwise.cli.reading import tell
from lagwise.panel.executors import CORES, LocalProcesses, completed, executor_for
from lagwise.panel.hierarchy import Key
from lagwise.reporting.report import report
from lagwise.reporting.table_report import table_report
from lagwise.reporting.table_workbook import table_workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning import review
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.roles import planned_reach
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.sharing import series_alone
from lagwise.workspace.study import Study

MOST_NAMED = 50  # of those that need a look; failures are all named


def run(study: TableStudy, arguments: argparse.Namespace) -> int:
    """Exits with 1 if some series failed."""
    unused = set(study.collection.drivers) - {
        *study.drivers,
        study.roles.budget,
        study.table.available,
    }
    tell(
        [*review.table_notes(study), *unused_note(sorted(planned_reach(study.collection, unused)))]
    )
    with executor_for(arguments.scheduler, arguments.workers or CORES) as executor:
        if isinstance(executor, LocalProcesses):
            signals.at_stop(executor.kill)
        for _ in tqdm(study.run(executor), total=study.pending, unit="series", disable=None):
            pass
        _tell_concerns(study)
        output.write_table(study.result.table(), lambda: table_workbook(study), arguments.output)
        if arguments.report and arguments.report.suffix.lower() in output.PAGES:
            write_whole(arguments.report, table_report(study).encode())
        elif arguments.report and not _write_reports(study, arguments.report, executor):
            return 1
    return int(bool(study.result.failures))


def _label(study: TableStudy, key: Key) -> str:
    return ", ".join(map(" ".join, zip(study.collection.keys, key, strict=True)))


def _tell_concerns(study: TableStudy) -> None:
    failures = study.result.failures
    tell(f"{_label(study, key)} failed: {cause}" for key, cause in failures.items())
    found = overview(study, study.result)
    flagged = [key for key in found.needing_a_look() if key not in failures]
    tell(
        f"{_label(study, key)} needs a look: {' '.join(found.concerns(key).values())}"
        for key in flagged[:MOST_NAMED]
    )
    if more := flagged[MOST_NAMED:]:
        tell([f"{len(more):,} more need a look. --output FILE.xlsx lists them all."])


def _report_of(analysis: Analysis) -> str:
    return report(Study(analysis))


def _write_reports(study: TableStudy, folder: Path, executor: Executor) -> bool:
    """One for each series by itself, as the five steps would make it."""
    failed = study.result.failures
    names = {
        key: f"{position}-{re.sub(r'[^A-Za-z0-9]+', '-', ' '.join(key))[:60]}.html"
        for position, key in enumerate(study.collection.spans, start=1)
        if key not in failed and study.has_history(key)
    }

    def task(key: Key) -> Callable[[], str]:
        name = f"{study.collection.panel.name}, {_label(study, key)}"
        return partial(_report_of, series_alone(study, key, name))

    is_complete = True
    for key, page in completed(((key, task(key)) for key in names), executor):
        if isinstance(page, str):
            write_whole(folder / names[key], page.encode())
        else:
            tell([f"{_label(study, key)} has no report: {page}"])
            is_complete = False
    return is_complete
