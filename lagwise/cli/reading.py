"""`lagwise read`. A data file is read without importing what forecasts it, which takes seconds."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lagwise.cli import signals
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices, Source, read_source
from lagwise.io.wording import listed
from lagwise.reporting.csv_text import timed, to_csv

if TYPE_CHECKING:
    from lagwise.workspace.choices import Analysis


def run(arguments: Namespace) -> int:
    source = source_at(arguments.file)
    if source.is_saved_analysis:
        from lagwise.workspace.data.snapshot import read
        from lagwise.workspace.data.tables import series_reading

        analysis = saved_analysis(source, arguments)
        reading = read(analysis.data.source, series_reading(analysis.data, analysis.opened))
    else:
        reading = read_source(source, with_flags(ReadChoices(), arguments))
    tell(reading.notes)
    return print_csv(timed(reading.series.to_frame("value")))


def source_at(path: Path) -> Source:
    if str(path) == "-":
        return Source("Standard input", sys.stdin.buffer.read(MAX_PANEL_BYTES + 1))
    return Source.from_path(path, MAX_PANEL_BYTES)


def print_csv(table: pd.DataFrame) -> int:
    """The exit status. A reader that has had enough, such as `head`, does not stop the command."""
    try:
        sys.stdout.write(to_csv(table))
        sys.stdout.flush()  # so that a full disk is met here
    except BrokenPipeError:
        return signals.cut_short()
    return 0


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def with_answers(error: AmbiguousError) -> str:
    answers = (" ".join(starmap(_flag, each.changes.items())) for each in error.options)
    return " ".join(
        [
            error.problem,
            f"Choose one: {listed(answers, len(error.options))}.",
            *getattr(error, "__notes__", ()),
        ]
    )


def _flag(name: str, value: Any) -> str:
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name} {as_argument('='.join(value) if name == 'where' else str(value))}"


def as_argument(text: str) -> str:
    """In double quotes if it needs any, as Windows knows no others."""
    return text if re.fullmatch(r"[\w=.-]+", text) else f'"{text}"'


def flags_in(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those of them that were given."""
    return {name: x for name, x in vars(arguments).items() if name in names and x is not None}


def with_flags(choices: ReadChoices, arguments: Namespace) -> ReadChoices:
    return replace(choices, **flags_in(arguments, *vars(choices)))


def saved_analysis(source: Source, arguments: Namespace) -> "Analysis":
    from lagwise.workspace.data.snapshot import is_snapshot
    from lagwise.workspace.storage.saving import from_json

    analysis = from_json(source.content, MAX_PANEL_BYTES)
    is_flagged = with_flags(ReadChoices(), arguments) != ReadChoices()
    if is_snapshot(analysis.data.source) and (is_flagged or getattr(arguments, "by", None)):
        raise ReadError(
            f"{source.name} holds data that are already read. Leave out --by and the "
            "reading flags, or give the data file."
        )
    return analysis.choosing(reading=with_flags(analysis.data.reading, arguments))
