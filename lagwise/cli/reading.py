"""`lagwise read`. A data file is read without importing what forecasts it, which takes seconds."""

import argparse
import re
import sys
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import starmap
from typing import TYPE_CHECKING, Any

from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES, AmbiguousError, ReadChoices, Source, read_source
from lagwise.io.wording import listed
from lagwise.reporting.csv_text import timed, to_csv

if TYPE_CHECKING:
    from lagwise.workspace.choices import Analysis


def run(arguments: argparse.Namespace) -> int:
    source = Source.from_path(arguments.file, MAX_PANEL_BYTES)
    if source.is_saved_analysis:
        from lagwise.workspace.storage.snapshot import read

        analysis = saved_analysis(source, arguments)
        reading = read(analysis.source, analysis.reading)
    else:
        reading = read_source(source, with_flags(ReadChoices(), arguments))
    tell(reading.notes)
    sys.stdout.write(to_csv(timed(reading.series.to_frame("value"))))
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


def with_flags(choices: ReadChoices, arguments: argparse.Namespace) -> ReadChoices:
    flags = {each.name: getattr(arguments, each.name) for each in fields(ReadChoices)}
    return replace(choices, **{name: value for name, value in flags.items() if value is not None})


def saved_analysis(source: Source, arguments: argparse.Namespace) -> "Analysis":
    from lagwise.workspace.storage.saving import from_json
    from lagwise.workspace.storage.snapshot import is_snapshot

    analysis = from_json(source.content)
    is_flagged = with_flags(ReadChoices(), arguments) != ReadChoices()
    if is_snapshot(analysis.source) and (is_flagged or getattr(arguments, "by", None)):
        raise ReadError(
            f"{source.name} holds data that are already read. Leave out --by and the "
            "reading flags, or give the data file."
        )
    return replace(analysis, reading=with_flags(analysis.reading, arguments))
