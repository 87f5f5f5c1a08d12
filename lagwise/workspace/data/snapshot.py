"""Series that are already read, as a `Source` that needs no reader.

It stands in for the data file in an analysis that is sent on, or merged from several files. It
is JSON and not CSV, so that none of the reader's guesses can fall differently a second time.
One series is a table of one, without keys.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import to_json

from lagwise.core.calendars import Timeline
from lagwise.core.times import extended
from lagwise.errors import LagwiseError, ReadError, SavedFileError
from lagwise.io import MAX_BYTES, Panel, ReadChoices, Reading, Source, read_panel, read_source
from lagwise.io.series.edges import Edges
from lagwise.panel.cells import key_columns, laid_out
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.background.held import HeldMemo

DAMAGED = "The data in the saved analysis are damaged. Load the data file again."
_START = b'{"lagwise data":'
_EDGES = TypeAdapter[Edges | None](Edges | None)
_KEPT = HeldMemo(capacity=4)
_RENAMED = {name: f"{name} (driver)" for name in ("time", "value")}  # as `read_panel` does


class _Unpacked(Collection):
    parts = 1  # as a `Reading` has


def snapshot(name: str, collection: Collection, parts: int = 1) -> Source:
    panel = collection.panel
    spans = collection.spans
    edges = collection.panel.edges
    rows = np.concatenate([np.arange(span.row, span.row + span.rows) for span in spans.values()])
    fields = {
        "lagwise data": panel.name,
        "notes": panel.notes,
        "keys": panel.keys,
        "frequency": panel.frequency,
        "is_ledger": bool(panel.is_ledger),
        "parts": parts,
        # Only the rows of the last period can be met by a newer file.
        "edges": edges
        and _EDGES.dump_python(replace(edges, first=replace(edges.first, rows=())), mode="json"),
        **written_times(collection.whole),
        "series": [[key, span.start, span.rows] for key, span in spans.items()],
        "columns": panel.table[["value", *collection.drivers]].iloc[rows].to_dict("list"),
    }
    return Source(name, to_json(fields, inf_nan_mode="null"))


def written_times(index: pd.Index) -> dict[str, object]:
    """Dates with a zone are written in UTC."""
    if not isinstance(index, pd.DatetimeIndex):
        return {"zone": None, "times": index.tolist()}
    plain = index.tz_convert(None) if index.tz else index
    return {"zone": index.tz and str(index.tz), "times": plain.astype(str).tolist()}


def is_snapshot(source: Source) -> bool:
    return source.content.startswith(_START)


def read_table(
    source: Source, choices: ReadChoices, by: tuple[str, ...] = (), limit: int = MAX_BYTES
) -> Collection:
    """A data file or a snapshot. Shared by all analyses of it, with all that is forecast of it."""
    if is_snapshot(source):
        return _unpacked(source)
    return _KEPT.get(
        (source, choices, by), lambda: Collection(read_panel(source, choices, by, limit))
    )


def read(source: Source, choices: ReadChoices, onto: Timeline | None = None) -> Reading:
    """One series of a data file or a snapshot. Of a snapshot, the choices only pick the series."""
    if not is_snapshot(source):
        return read_source(source, choices, onto)
    collection = _unpacked(source)
    if len(found := matching(collection, choices, str(choices.value))) != 1:
        raise ReadError(f"The table holds {len(found):,} such series. Name one by all its keys.")
    return replace(as_reading(collection, found[0], choices), parts=collection.parts)


def guess(reading: Reading, field: str) -> Any:
    """What the reader took that field of the choices to be."""
    return next((each.value for each in reading.decisions if each.field == field), None)


def _unpacked(source: Source) -> _Unpacked:
    def unpack() -> _Unpacked:
        fields = json.loads(source.content)
        names, starts, sizes = zip(*fields["series"], strict=True)
        table = pd.DataFrame(fields["columns"], dtype=float)
        index = pd.Index(fields["times"])
        if sum(sizes) != len(table) or min(starts) < 0 or min(sizes) < 1:
            raise ValueError
        if index.dtype.kind != "i":
            index = pd.to_datetime(index, format="ISO8601").as_unit("us")
            index = index.tz_localize("UTC").tz_convert(fields["zone"]) if fields["zone"] else index
        keys = key_columns(names, fields["keys"])
        panel = Panel(
            table=laid_out(keys, index, np.array(starts), np.array(sizes)).join(table),
            keys=tuple(fields["keys"]),
            frequency=fields["frequency"],
            is_ledger=bool(fields["is_ledger"]),
            name=str(fields["lagwise data"]),
            notes=tuple(map(str, fields["notes"])),
            edges=_EDGES.validate_python(fields.get("edges")),
        )
        found = _Unpacked(panel)
        found.parts = int(fields["parts"])
        return found

    try:
        return _KEPT.get(source, unpack)
    except (ValueError, TypeError, LookupError, AttributeError, LagwiseError):
        raise SavedFileError(DAMAGED) from None


def matching(collection: Collection, choices: ReadChoices, column: str | None) -> list[Key]:
    """The series that the filters leave. `column` is the one read of a table that is wide."""
    wanted = {collection.keys.index(x): text for x, text in choices.where if x in collection.keys}
    wanted = wanted or ({0: column or ""} if collection.keys else {})
    return [key for key in collection.spans if all(key[at] == x for at, x in wanted.items())]


def as_reading(collection: Collection, key: Key, choices: ReadChoices) -> Reading:
    panel = collection.panel
    frequency = collection.frequency
    name = key[0] if key == (choices.value,) else panel.name
    series = collection.series(key).rename(name)
    series.attrs.update(period=frequency.period, frequency=frequency.name)
    columns = collection.columns(key, collection.drivers).dropna(axis=1, how="all")
    return Reading(
        series=series,
        period=frequency.period,
        frequency=frequency.name,
        name=name,
        columns=columns if key else columns.rename(columns={b: a for a, b in _RENAMED.items()}),
        keys=panel.keys,
        choices=choices,
        notes=panel.notes,
        edges=None if key else panel.edges,
    )


def table_of_one(reading: Reading) -> Collection:
    """The reading's columns may run on after its series."""
    series = reading.series
    columns = reading.columns.rename(columns=_RENAMED)
    ahead = int((columns.index > series.index[-1]).sum())
    index = extended(series.index, after=ahead) if ahead else series.index
    table = pd.concat([series.rename("value").reindex(index), columns.reindex(index)], axis=1)
    panel = Panel(
        table=table.rename_axis("time").reset_index(),
        keys=(),
        frequency=reading.frequency,
        is_ledger=reading.choices.aggregate == "sum" and series.eq(0).any() and not series.hasnans,
        name=reading.name,
        notes=reading.notes,
        edges=reading.edges,
    )
    return Collection(panel)
