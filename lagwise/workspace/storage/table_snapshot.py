"""All the series of a table as a `Source` that needs no reader, as `snapshot.py` has for one."""

import json

import numpy as np
import pandas as pd

from lagwise.errors import LagwiseError, ReadError, SavedFileError
from lagwise.io import MAX_BYTES, Panel, ReadChoices, Reading, Source, read_panel
from lagwise.io.limits import MAX_CELLS
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.background.held import HeldMemo

_START = b'{"lagwise table":'
_KEPT = HeldMemo(capacity=4)


def table_snapshot(name: str, collection: Collection) -> Source:
    panel, index = collection.panel, collection.whole
    is_dated, spans = isinstance(index, pd.DatetimeIndex), collection.spans
    rows = np.concatenate([np.arange(span.row, span.row + span.rows) for span in spans.values()])
    columns = panel.table[["value", *collection.drivers]].iloc[rows]
    fields = {
        "lagwise table": panel.name,
        "notes": panel.notes,
        "keys": panel.keys,
        "frequency": panel.frequency,
        "is_ledger": panel.is_ledger,
        "first": index[0].isoformat() if is_dated else int(index[0]),
        "step": index.freqstr if is_dated else index.step,
        "zone": getattr(getattr(index, "tz", None), "key", None),
        "series": [[key, span.start, span.rows] for key, span in spans.items()],
        "columns": {
            label: values.astype(object).where(values.notna(), None).tolist()
            for label, values in columns.items()
        },
    }
    return Source(name, json.dumps(fields, separators=(",", ":")).encode())


def is_table_snapshot(source: Source) -> bool:
    return source.content.startswith(_START)


def read_table(
    source: Source, choices: ReadChoices, by: tuple[str, ...] = (), limit: int = MAX_BYTES
) -> Collection:
    """A data file or a snapshot. Shared by all analyses of it, with all that is forecast of it."""
    if is_table_snapshot(source):
        return _KEPT.get(source, lambda: _unpacked(source))
    return _KEPT.get(
        (source, choices, by), lambda: Collection(read_panel(source, choices, by, limit))
    )


def _unpacked(source: Source) -> Collection:
    try:
        fields = json.loads(source.content)
        names, starts, sizes = zip(*fields["series"], strict=True)
        table = pd.DataFrame(fields["columns"], dtype=float)
        length = max(np.add(starts, sizes))
        if sum(sizes) != len(table) or min(starts) < 0 or min(sizes) < 1 or length > MAX_CELLS:
            raise ValueError
        first, step = fields["first"], fields["step"]
        if isinstance(first, str):
            first = pd.Timestamp(first).tz_convert(fields["zone"]) if fields["zone"] else first
            index = pd.date_range(first, periods=length, freq=step, unit="us")
        else:
            index = pd.RangeIndex(first, first + length * step, step)
        keys = pd.DataFrame(list(names), columns=fields["keys"], dtype="str")
        front = laid_out(keys, index, np.array(starts), np.array(sizes))
        name, notes = str(fields["lagwise table"]), tuple(map(str, fields["notes"]))
        known = (tuple(fields["keys"]), fields["frequency"], bool(fields["is_ledger"]), name, notes)
        return Collection(Panel(front.join(table), *known))
    except (ValueError, TypeError, LookupError, AttributeError, LagwiseError):
        raise SavedFileError(
            "The data in the saved analysis are damaged. Load the data file again."
        ) from None


def laid_out(
    keys: pd.DataFrame, calendar: pd.Index, starts: np.ndarray, sizes: np.ndarray
) -> pd.DataFrame:
    """The keys and times of a panel whose series start and last as given."""
    owners = np.arange(len(sizes)).repeat(sizes)
    positions = np.arange(len(owners)) - (np.cumsum(sizes) - sizes - starts)[owners]
    return keys.iloc[owners].reset_index(drop=True).assign(time=calendar[positions])


def matching(collection: Collection, choices: ReadChoices, column: str | None) -> list[Key]:
    """The series that the filters leave. `column` is the one read of a table that is wide."""
    wanted = {collection.keys.index(x): text for x, text in choices.where if x in collection.keys}
    wanted = wanted or {0: column or ""}
    return [key for key in collection.spans if all(key[at] == x for at, x in wanted.items())]


def as_reading(collection: Collection, key: Key, choices: ReadChoices) -> Reading:
    panel, frequency = collection.panel, collection.frequency
    name = key[0] if key == (choices.value,) else panel.name
    series, columns = collection.series(key), collection.columns(key, collection.drivers)
    series = series.rename(name)
    series.attrs.update(period=frequency.period, frequency=frequency.name)
    known = (frequency.period, frequency.name, name, columns.dropna(axis=1, how="all"))
    return Reading(series, *known, panel.keys, choices, panel.notes)


def read_one(source: Source, choices: ReadChoices) -> Reading:
    collection = read_table(source, choices)
    if len(found := matching(collection, choices, str(choices.value))) != 1:
        raise ReadError(f"The table holds {len(found):,} such series. Name one by all its keys.")
    return as_reading(collection, found[0], choices)
