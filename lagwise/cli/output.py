"""Where `lagwise forecast` writes. Paths are checked before the work, so that none is wasted."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from lagwise.errors import SpecError
from lagwise.reporting.csv_text import to_csv

FORMATS = (".csv", ".xlsx", ".parquet")
PAGES = (".html", ".htm")


def check_paths(arguments: argparse.Namespace) -> None:
    output, report = arguments.output, arguments.report
    if report and report.is_file() and report.suffix.lower() not in PAGES:
        raise SpecError(f"{report} exists and is no report. Give --report a new .html file.")
    if output and (output.suffix.lower() not in FORMATS or output.is_dir()):
        raise SpecError(f"Cannot write {output}. Give --output a .csv, .xlsx or .parquet file.")
    if output and report and output.resolve() == report.resolve():
        raise SpecError(f"Both the table and the report would be {output}. Give each a name.")
    for path in filter(None, (output, report)):
        if path.exists() and arguments.file.exists() and path.samefile(arguments.file):
            raise SpecError(f"{path} is the file that is being read. Write to another.")
        folder = next(each for each in path.resolve().parents if each.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise SpecError(f"Cannot write in {folder}. Check the path and its permissions.")


def write_table(table: pd.DataFrame, workbook: Callable[[], bytes], path: Path | None) -> None:
    if path is None:
        sys.stdout.write(to_csv(table))
    elif path.suffix.lower() == ".csv":
        write(path, to_csv(table).encode())
    else:
        write(path, workbook() if path.suffix.lower() == ".xlsx" else table.to_parquet(index=False))


def write(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a full disk does not cost last month's file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SpecError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
