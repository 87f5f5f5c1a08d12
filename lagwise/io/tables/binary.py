"""Cells that have types, as sheets: those of workbooks, Parquet files and DataFrames."""

import datetime
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lagwise.core.calendars import Ints
from lagwise.errors import ReadError
from lagwise.io.limits import require_allowed_shape
from lagwise.io.source import Source
from lagwise.io.tables.table import Sheet, StoredNumber
from lagwise.io.tables.unpacking import require_memory, unpacked
from lagwise.io.wording import quoted_list

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET = b"PAR1\x15"
_PANEL_COLUMNS = 3  # a key, the time and the value
_WITH_NULLS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}  # too long for floats


def read_workbook(source: Source, limit: int) -> list[Sheet]:
    sheets = []
    spent = 0
    for found in unpacked(source, "workbook", limit):
        height, width = found["shape"]
        spent = require_allowed_shape(height, width, limit, spent)
        codes = np.array(found["codes"], np.int64)
        lengths = np.full(height, width)
        sheet = _sheet(found["name"], found["cells"], codes, lengths, limit)
        sheets.append(replace(sheet, is_hidden=found["is_hidden"]))
    return sheets


def read_parquet(source: Source, limit: int) -> tuple[pd.DataFrame, str]:
    """Its rows, and a note on any columns that were not read."""
    table, skipped = unpacked(source, "parquet", limit)
    require_allowed_shape(table.num_rows, min(table.num_columns, _PANEL_COLUMNS), limit)
    require_memory(source, 2 * table.nbytes, limit)  # the DataFrame is a second copy
    try:
        table = _with_periods(table)
        frame = flattened(
            table.to_pandas(
                types_mapper=_WITH_NULLS.get,
                split_blocks=True,
                self_destruct=True,
                date_as_object=False,
            )
        )
    except (ValueError, TypeError, LookupError, pa.ArrowException) as error:
        raise ReadError(
            f"{source.name} cannot be opened as Parquet ({error}). Save the data as CSV."
        ) from None
    pa.default_memory_pool().release_unused()
    note = f"Left out {quoted_list(skipped)}, which hold lists or bytes." if skipped else ""
    return frame, note


def _with_periods(table: pa.Table) -> pa.Table:
    """pandas' periods arrive as bare ordinals, as the unpacker does not import it."""
    for at, field in enumerate(table.schema):
        if (field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period":
            step = json.loads(field.metadata[b"ARROW:extension:metadata"])["freq"]
            periods = pd.PeriodIndex.from_ordinals(table[at].fill_null(pd.NaT.value), freq=step)
            table = table.set_column(at, field.name, pa.array(periods.array))
    return table


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With an index of keys or times among its columns, and periods as their starts."""
    is_telling = any(frame.index.names) or not pd.api.types.is_numeric_dtype(frame.index)
    is_repeated = set(frame.index.names) <= set(frame.columns)
    frame = frame.reset_index(drop=is_repeated or not is_telling, allow_duplicates=True)
    frame = frame.rename(columns=str).infer_objects()
    for at, (_, column) in enumerate(frame.items()):
        if isinstance(column.dtype, pd.PeriodDtype):
            frame.isetitem(at, column.dt.to_timestamp())
    return frame


def frame_sheet(name: str, frame: pd.DataFrame, limit: int, note: str = "") -> Sheet:
    """Its header is the first row."""
    require_allowed_shape(len(frame), frame.shape[1], limit)
    cells = ["", *frame]
    codes = np.empty((len(frame) + 1, frame.shape[1]), np.int64)
    zones = {}
    for at, (_, column) in enumerate(frame.items()):
        found, distinct = factorized(column)
        codes[0, at] = at + 1
        codes[1:, at] = np.where(found < 0, 0, found + len(cells))
        cells += distinct
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            zones[at] = column.dt.tz
    lengths = np.full(len(codes), frame.shape[1])
    sheet = _sheet(name, cells, codes.ravel(), lengths, limit)
    return replace(sheet, header_row=1, zones=zones, note=note)


def factorized(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Each cell's number, -1 for a blank, and the distinct cells."""
    if column.dtype == object:  # lists have no hash, and True equals 1
        column = column.astype("str")
    found, distinct = pd.factorize(column)
    if column.dtype == np.float32:  # 0.1 must stay 0.1
        distinct = distinct.to_numpy().astype(str).astype(float)
    return found, distinct.tolist()


def _sheet(name: str, cells: Iterable[Any], codes: Ints, lengths: Ints, limit: int) -> Sheet:
    texts = np.fromiter(map(as_text, cells), object)
    return Sheet.of(name, texts, np.where((texts != "")[codes], codes, 0), lengths, limit)


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return StoredNumber(repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, datetime.datetime) and cell.year < 9999:
        # Times are stored as fractions of a day, and come back a millisecond off.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds")
    return str(cell).replace("\xa0", " ").strip()
