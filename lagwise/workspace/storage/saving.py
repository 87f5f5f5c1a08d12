"""An analysis as one JSON file, data included."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from lagwise.errors import LagwiseError, SavedFileError
from lagwise.io import MAX_BYTES
from lagwise.planning.stored import StoredRun
from lagwise.workspace.choices import Analysis
from lagwise.workspace.storage.holding import held, still_holding
from lagwise.workspace.storage.migrations import migrated

FORMAT = "lagwise analysis"
VERSION = 3
SUFFIX = ".lagwise.json"
MAX_SAVED_BYTES = 6 * MAX_BYTES  # it holds the forecast and the archive too

_CONFIG = ConfigDict(
    ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="strings", extra="forbid"
)


@with_config(_CONFIG)
@dataclass
class _File:
    format: str
    version: int
    data_sha256: str
    analysis: Analysis


_ADAPTER, RUN_JSON = TypeAdapter(_File), TypeAdapter(tuple[StoredRun], config=_CONFIG)


def to_json(analysis: Analysis) -> bytes:
    kept = replace(analysis, stored=held(analysis))
    return _ADAPTER.dump_json(_File(FORMAT, VERSION, analysis.source.digest, kept))


def with_runs(analysis: Analysis, change: Callable[[StoredRun], StoredRun]) -> Analysis:
    stored = analysis.stored
    return replace(
        analysis, stored=stored and replace(stored, runs=tuple(map(change, stored.runs)))
    )


def from_json(
    content: bytes, trusted: bool = False, filled: Callable[[StoredRun], StoredRun] = lambda x: x
) -> Analysis:
    """A file may come from anyone, so only a `trusted` one keeps the weights that it names.

    `filled` gives the numbers of a run that the data folder keeps in a file of its own.
    """
    damaged = "The saved analysis is damaged ({}). Open another copy, or load the data file again."
    try:
        header = json.loads(content)
    except (ValueError, RecursionError):
        raise SavedFileError(damaged.format("it is not complete JSON")) from None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise SavedFileError("This JSON file is not a saved analysis. Load data as CSV or Excel.")
    if isinstance(header.get("version"), int) and header["version"] > VERSION:
        raise SavedFileError(
            f"The analysis was saved by a newer lagwise (format {header['version']}; this one "
            f"reads up to {VERSION}). Upgrade lagwise to open it."
        )
    try:
        is_current = header.get("version") == VERSION
        file = _ADAPTER.validate_json(content if is_current else json.dumps(migrated(header)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise SavedFileError(damaged.format(f"{place}: {first['msg']}")) from None
    except (ValueError, TypeError, LookupError, AttributeError):
        raise SavedFileError(damaged.format("it is not as its version says")) from None
    except LagwiseError as error:
        raise SavedFileError(damaged.format(str(error).partition(". ")[0])) from None
    if file.analysis.source.digest != file.data_sha256:
        raise SavedFileError(damaged.format("its data do not match their checksum"))
    analysis = with_runs(file.analysis, filled)
    return still_holding(analysis if trusted else analysis.without_weights(), analysis.stored)
