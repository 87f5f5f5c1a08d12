"""What `lagwise read` and `lagwise forecast` do: results to stdout, everything else to stderr."""

import argparse
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from lagwise.core.wording import listed
from lagwise.errors import LagwiseError, ReadError
from lagwise.io import AmbiguousError, ReadChoices, Source, group_values, read_source
from lagwise.regressors import Driver
from lagwise.reporting.report import report
from lagwise.reporting.tables import forecast_table, timed, to_csv
from lagwise.sarima.kernel.warm_up import compile_kernel
from lagwise.workspace.choices import Analysis
from lagwise.workspace.saving import MAX_SAVED_BYTES, from_json, is_saved_analysis
from lagwise.workspace.snapshot import is_snapshot, read
from lagwise.workspace.study import Study


def run(arguments: argparse.Namespace) -> int:
    analysis = _analysis(arguments)
    if arguments.command == "read":
        reading = read(analysis.source, analysis.reading)
        _tell(reading.notes)
        sys.stdout.write(to_csv(timed(reading.series.to_frame("value"))))
        return 0
    if arguments.horizon is not None:
        analysis = replace(analysis, horizon=arguments.horizon)
    if arguments.driver:
        analysis = analysis.with_effects(drivers=tuple(map(Driver, arguments.driver)))
    if arguments.by is not None:
        return _forecast_each(analysis, arguments.by, arguments.report)
    table, notes = _forecast(analysis, arguments.report)
    _tell(notes)
    sys.stdout.write(to_csv(table))
    return 0


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        tqdm.write(note, file=sys.stderr)


def _analysis(arguments: argparse.Namespace) -> Analysis:
    """A saved analysis as it was saved; a data file as "Forecast it for me" would do it."""
    flags: dict[str, Any] = {
        each.name: getattr(arguments, each.name) for each in fields(ReadChoices)
    }
    given = {name: value for name, value in flags.items() if value is not None}
    source = Source.from_path(arguments.file, MAX_SAVED_BYTES)
    if is_saved_analysis(source.name, source.content):
        analysis = from_json(source.content)
        if is_snapshot(analysis.source) and (given or getattr(arguments, "by", None)):
            raise ReadError(
                f"{source.name} holds one series that is already read. Leave out --by and the "
                "reading flags, or give the data file."
            )
    else:
        analysis = Analysis(source).automatic()
    return replace(analysis, reading=replace(analysis.reading, **given))


def _unused_future(study: Study) -> list[str]:
    reading, used = study.data.reading, [driver.column for driver in study.analysis.effects.drivers]
    ahead = reading.columns.loc[reading.columns.index > reading.series.last_valid_index()]
    unused = [name for name, values in ahead.items() if values.count() and name not in used]
    if not unused:
        return []
    return [
        f"The file has future values of {listed(unused)}, which this forecast does not use. "
        f'To use them, add --driver "{unused[0]}".'
    ]


def _forecast(analysis: Analysis, report_path: Path | None) -> tuple[pd.DataFrame, list[str]]:
    study = Study(analysis)
    table, notes = forecast_table(study), [*study.data.reading.notes, *_unused_future(study)]
    notes += study.notes
    if report_path:
        if report_path.is_file() and report_path.suffix.lower() not in (".html", ".htm"):
            raise ReadError(
                f"{report_path} exists and is no report. Give --report a new .html file."
            )
        text = report(study)
        try:
            report_path.parent.mkdir(parents=True, exist_ok=True)
            report_path.write_text(text, "utf-8")
        except OSError as error:
            raise ReadError(
                f"Cannot write {report_path}: {error.strerror}. Check the path."
            ) from None
    return table, notes


def _of_group(analysis: Analysis, column: str, group: str) -> Analysis:
    others = [pair for pair in analysis.reading.where if pair[0] != column]
    return replace(analysis, reading=replace(analysis.reading, where=(*others, (column, group))))


def _require_no_open_question(analysis: Analysis, column: str, groups: list[str]) -> None:
    """One that the first series all raise, such as which column to use, is asked once."""
    questions = []
    for group in groups[:3]:
        try:
            read_source(analysis.source, _of_group(analysis, column, group).reading)
        except AmbiguousError as error:
            questions.append(error)
        except LagwiseError:  # that series' own fault, which is reported with its turn
            return
    if len(questions) == len(groups[:3]) and len({each.problem for each in questions}) == 1:
        raise questions[0]


def _forecast_group(
    analysis: Analysis, column: str, folder: Path | None, numbered: tuple[int, str]
) -> tuple[pd.DataFrame | None, list[str]]:
    position, group = numbered
    name = f"{position}-{re.sub(r'[^A-Za-z0-9]+', '-', group)[:60]}.html"
    try:
        table, notes = _forecast(_of_group(analysis, column, group), folder and folder / name)
    except Exception as error:  # one series must not stop the rest, whatever is wrong with it
        cause = error if isinstance(error, LagwiseError) else repr(error)
        return None, [f"{column} {group} failed: {cause}"]
    table.insert(0, "series" if column in table else column, group)
    return table, [f"{column} {group}: {note}" for note in notes]


def _forecast_each(analysis: Analysis, column: str, folder: Path | None) -> int:
    """Exits with 1 if some series failed, and 2 if all did."""
    groups = group_values(analysis.source, analysis.reading, column)
    _require_no_open_question(analysis, column, groups)
    compile_kernel()  # once, so that every worker finds it in the cache
    work, tables = partial(_forecast_group, analysis, column, folder), []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = pool.map(work, enumerate(groups, start=1), chunksize=1 + len(groups) // 200)
        for table, notes in tqdm(results, total=len(groups), unit="series"):
            _tell(notes)
            tables += [] if table is None else [table]
    if not tables:
        raise ReadError(f"No series of {column} could be forecast. The lines above say why.")
    sys.stdout.write(to_csv(pd.concat(tables)))
    return int(len(tables) < len(groups))
