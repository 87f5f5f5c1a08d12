"""`lagwise forecast` for a table of series."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tqdm import tqdm

from lagwise.cli import output, signals
from lagwise.cli.reading import tell
from lagwise.panel.executors import CORES, LocalProcesses, completed, executor_for
from lagwise.panel.hierarchy import Key
from lagwise.reporting.report import report
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.sharing import series_alone
from lagwise.workspace.table import review
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.study import TableStudy

MOST_NAMED = 50  # of those that need a look; failures are all named


@contextmanager
def workers(arguments: Namespace) -> Iterator[Executor]:
    with executor_for(arguments.scheduler, arguments.workers or CORES) as executor:
        if isinstance(executor, LocalProcesses):
            signals.at_stop(executor.kill)
        yield executor


def run(study: TableStudy, arguments: Namespace) -> int:
    """Exits with 1 if some series failed."""
    tell(review.table_notes(study))
    with workers(arguments) as executor:
        for _ in tqdm(study.run(executor), total=study.pending, unit="series", disable=None):
            pass
        _tell_concerns(study)
        is_folder = arguments.report and arguments.report.suffix.lower() not in output.PAGES
        if is_folder and not _write_reports(study, arguments.report, executor):
            return 1
    return int(bool(study.result.failures))


def _label(study: TableStudy, key: Key) -> str:
    return ", ".join(map(" ".join, zip(study.collection.keys, key, strict=True)))


def _tell_concerns(study: TableStudy) -> None:
    failures = study.result.failures
    tell(f"{_label(study, key)} failed: {cause}" for key, cause in failures.items())
    found = exceptions(study).found
    flagged = [key for key in found if key not in failures]
    tell(
        f"{_label(study, key)} needs a look: {' '.join(found[key].values())}"
        for key in flagged[:MOST_NAMED]
    )
    if more := flagged[MOST_NAMED:]:
        tell([f"{len(more):,} more series are exceptions. --output FILE.xlsx lists them all."])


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
        return partial(report, series_alone(study, key, name))

    is_complete = True
    for key, page in completed(((key, task(key)) for key in names), executor):
        if isinstance(page, str):
            write_whole(folder / names[key], page.encode())
        else:
            tell([f"{_label(study, key)} has no report: {page}"])
            is_complete = False
    return is_complete
