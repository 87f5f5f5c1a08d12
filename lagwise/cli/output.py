"""Where the commands write. Paths are checked before the work, so that none is wasted."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from lagwise.errors import SpecError
from lagwise.io import Source
from lagwise.reporting.csv_text import csv_file, to_csv
from lagwise.workspace.storage.files import write_whole

FORMATS = (".csv", ".xlsx", ".parquet")
PAGES = (".html", ".htm")


def check_paths(arguments: argparse.Namespace, source: Source) -> None:
    """`source` is the first file that is read. A saved analysis may be saved over."""
    given = vars(arguments)
    output, report, save = (given.get(name) for name in ("output", "report", "save"))
    if report and report.is_file() and report.suffix.lower() not in PAGES:
        raise SpecError(f"{report} exists and is no report. Give --report a new .html file.")
    if output and (output.suffix.lower() not in FORMATS or output.is_dir()):
        raise SpecError(f"Cannot write {output}. Give --output a .csv, .xlsx or .parquet file.")
    if (
        save
        and save.exists()
        and not (save.is_file() and Source.from_path(save, 100).is_saved_analysis)
    ):
        raise SpecError(f"{save} exists and is no saved analysis. Give --save a new .json file.")
    written = [path for path in (output, report, save) if path]
    if len({path.resolve() for path in written}) < len(written):
        raise SpecError(f"Two of the results would be {written[0]}. Give each a name.")
    inputs = [*map(given.get, ("file", "plan", "stock", "overrides")), *(given.get("future") or ())]
    for path in written:
        is_read = path.exists() and any(x and x.exists() and path.samefile(x) for x in inputs)
        if is_read and not (path is save and source.is_saved_analysis):
            raise SpecError(f"{path} is the file that is being read. Write to another.")
        folder = next(each for each in path.resolve().parents if each.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise SpecError(f"Cannot write in {folder}. Check the path and its permissions.")


def write_table(table: pd.DataFrame, workbook: Callable[[], bytes], path: Path | None) -> None:
    if path is None:
        sys.stdout.write(to_csv(table))
    elif path.suffix.lower() == ".csv":
        write_whole(path, csv_file(table))
    else:
        write_whole(
            path, workbook() if path.suffix.lower() == ".xlsx" else table.to_parquet(index=False)
        )
