"""Where the commands write. Paths are checked before the work, so that none is wasted."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from lagwise.cli import signals
from lagwise.cli.reading import print_csv, tell
from lagwise.errors import SpecError
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.sheets import book_of
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.storage.files import DRAFTS, check_writable, remove_draft, write_whole
from lagwise.workspace.storage.saving import check_replaceable

FORMATS = (".csv", ".xlsx", ".parquet")
PAGES = (".html", ".htm")


def check_paths(arguments: Namespace) -> None:
    """No file that is read is written, but for a saved analysis."""
    given = vars(arguments)
    output, report, save = (given.get(name) for name in ("output", "report", "save"))
    written = [path for path in (output, report, save) if path]
    for path in written:
        check_writable(path)
    if report and report.is_file() and report.suffix.lower() not in PAGES:
        raise SpecError(f"{report} exists and is no report. Give --report a new .html file.")
    if output and (output.suffix.lower() not in FORMATS or output.is_dir()):
        raise SpecError(f"Cannot write {output}. Give --output a .csv, .xlsx or .parquet file.")
    if save:
        check_replaceable(save)
    if len({path.resolve() for path in written}) < len(written):
        raise SpecError(f"Two of the results would be {written[0]}. Give each a name.")
    inputs = [*map(given.get, ("file", "plan", "stock", "overrides")), *(given.get("future") or ())]
    for path in (each for each in (output, report) if each and each.exists()):
        if any(each and os.path.exists(each) and path.samefile(each) for each in inputs):
            raise SpecError(f"{path} is the file that is being read. Write to another.")
    signals.at_stop(_remove_drafts)


def _remove_drafts() -> None:
    for draft in list(DRAFTS):
        remove_draft(draft)


@contextmanager
def locked(plan: Path | None) -> Iterator[None]:
    """From reading a saved analysis to writing it, so that two commands take turns."""
    if plan is None:
        yield
        return
    check_writable(plan)
    target = plan.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell([f"Another command is at work on {plan}. Waiting for it."])
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # filelock notices when its file has gone
            os.unlink(lock.lock_file)
        lock.release()


def write_table(table: pd.DataFrame, workbook: Callable[[], bytes], path: Path | None) -> int:
    """The exit status."""
    if path is None:
        return print_csv(table)
    writers: dict[str, Callable[[], bytes]] = {".csv": partial(csv_file, table), ".xlsx": workbook}
    write_whole(path, writers.get(path.suffix.lower(), partial(table.to_parquet, index=False))())
    return 0


def write_sheet(table: pd.DataFrame, analysis: Analysis, arguments: Namespace) -> int:
    """As `write_table`, with a workbook of that table alone."""
    sheets = {arguments.command.capitalize(): table}
    frequency = collection_of(analysis.data).frequency
    return write_table(table, partial(book_of, sheets, frequency), arguments.output)
