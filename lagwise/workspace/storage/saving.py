"""An analysis as one JSON file, data included."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from lagwise.errors import LagwiseError, SavedFileError, SpecError
from lagwise.io import MAX_BYTES, Source
from lagwise.planning.stored import StoredRun
from lagwise.workspace.choices import Analysis
from lagwise.workspace.storage.files import check_writable, write_whole
from lagwise.workspace.storage.holding import held, still_holding
from lagwise.workspace.storage.migrations import migrated, with_moves_archived

FORMAT = "lagwise analysis"
VERSION = 4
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


_ADAPTER = TypeAdapter(_File)
RUN_JSON = TypeAdapter(tuple[StoredRun], config=_CONFIG)


def to_json(analysis: Analysis) -> bytes:
    kept = analysis.choosing(stored=held(analysis))
    file = _File(FORMAT, VERSION, analysis.data.source.digest, kept)
    return _ADAPTER.dump_json(file, exclude={"analysis": {"data": {"limit"}}})


def check_replaceable(path: Path) -> None:
    """Only a saved analysis is saved over."""
    check_writable(path)
    if path.exists() and not (path.is_file() and Source.from_path(path, 100).is_saved_analysis):
        raise SpecError(f"{path} exists and is no saved analysis. Save to a new .json file.")


def save(analysis: Analysis, path: Path) -> None:
    check_replaceable(path)
    write_whole(path, to_json(analysis))


def from_json(content: bytes, limit: int = MAX_BYTES, trusted: bool = False) -> Analysis:
    """A file may come from anyone, so only a `trusted` one keeps the weights that it names."""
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
    if file.analysis.data.source.digest != file.data_sha256:
        raise SavedFileError(damaged.format("its data do not match their checksum"))
    analysis = file.analysis.choosing(limit=limit).with_own({})
    if header["version"] < VERSION:
        analysis = with_moves_archived(analysis)
    safe = analysis if trusted else analysis.with_pretrained(None)
    return still_holding(safe, analysis.records.stored)
