"""A series and its other columns as a `Source` that needs no reader.

It stands in for the data file in an analysis that is sent on, or merged from several files. It
is JSON and not CSV, so that none of the reader's guesses can fall differently a second time.
"""

import json

import numpy as np
import pandas as pd

from lagwise.core.calendars import Timeline
from lagwise.core.frequency import frequency_named
from lagwise.core.times import extended
from lagwise.errors import SavedFileError
from lagwise.io import ReadChoices, Reading, Source, read_source
from lagwise.workspace.storage.table_snapshot import is_table_snapshot, read_one

_START = b'{"lagwise series":'


def snapshot(
    name: str, series: pd.Series, columns: pd.DataFrame, frequency: str, *notes: str, parts: int = 1
) -> Source:
    """The columns are on the series' calendar, and may run on after it."""
    index = series.index
    is_dated = isinstance(index, pd.DatetimeIndex)
    ahead = int((columns.index > index[-1]).sum())
    columns = columns.reindex(extended(index, after=ahead))
    fields = {
        "lagwise series": series.name,
        "notes": notes,
        "frequency": frequency,
        "parts": parts,
        "first": index[0].isoformat() if is_dated else int(index[0]),
        "step": index.freqstr if is_dated else int(index[1] - index[0]),
        "values": _plain(series),
        "columns": {label: _plain(values) for label, values in columns.items()},
    }
    return Source(name, json.dumps(fields, separators=(",", ":")).encode())


def is_snapshot(source: Source) -> bool:
    return source.content.startswith(_START)


def read(source: Source, choices: ReadChoices, onto: Timeline | None = None) -> Reading:
    """A data file or a snapshot. The choices only say how a snapshot's own file was read."""
    if is_table_snapshot(source):
        return read_one(source, choices)
    if not is_snapshot(source):
        return read_source(source, choices, onto)
    try:
        fields = json.loads(source.content)
        name, frequency = str(fields["lagwise series"]), frequency_named(fields["frequency"])
        first, step, values = fields["first"], fields["step"], fields["values"]
        length = max(map(len, [values, *fields["columns"].values()]))
        if isinstance(first, str):
            index = pd.date_range(first, periods=length, freq=step, unit="us")
        else:
            index = pd.RangeIndex(first, first + length * step, step)
        series = pd.Series(values, index[: len(values)], float, name)
        columns = pd.DataFrame(fields["columns"], index, dtype=float)
        notes, parts = tuple(map(str, fields["notes"])), int(fields.get("parts", 1))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise SavedFileError(
            "The data in the saved analysis are damaged. Load the data file again."
        ) from None
    series.attrs.update(period=frequency.period, frequency=frequency.name)
    known = (frequency.period, frequency.name, name, columns, (), choices, notes)
    return Reading(series, *known, parts=parts)


def _plain(values: pd.Series) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
