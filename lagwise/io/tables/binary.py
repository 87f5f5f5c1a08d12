"""Workbooks and Parquet files as sheets."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lagwise.core.calendars import Ints
from lagwise.errors import LagwiseError, ReadError
from lagwise.io.limits import require_allowed_shape, require_allowed_unpacking
from lagwise.io.source import Source
from lagwise.io.tables.table import Sheet, StoredNumber

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET = b"PAR1\x15"
_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,4})(\d{1,12})[^<>]{1,300}(?<!/)>(?!</)""")


def read_workbook(source: Source, limit: int) -> list[Sheet]:
    sheets, spent = [], 0
    with _opening(source, "a workbook"):
        if source.content.startswith(WORKBOOKS[0]):
            _require_modest_contents(source, limit)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
    for about in (s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet):
        with _opening(source, "a workbook"):
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            spent = require_allowed_shape(sheet.total_height, sheet.total_width, limit, spent)
            rows = sheet.to_python(skip_empty_area=False)
        codes, cells = pd.factorize(np.fromiter(chain([""], *rows), object))
        lengths = np.array([len(row) for row in rows], np.int64)
        is_hidden = about.visible != SheetVisibleEnum.Visible
        sheets.append(
            _sheet(about.name, cells, codes[1:], lengths, limit=limit, is_hidden=is_hidden)
        )
    return sheets


def read_parquet(source: Source, limit: int) -> Sheet:
    from pyarrow import parquet

    with _opening(source, "Parquet"):
        about = parquet.read_metadata(io.BytesIO(source.content))
        require_allowed_shape(about.num_rows, about.num_columns, limit)
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        require_allowed_unpacking(source.name, unpacked, limit)
        frame = pd.read_parquet(io.BytesIO(source.content))
    is_counter = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    frame = frame.reset_index(drop=is_counter, allow_duplicates=True)
    cells, codes = ["", *frame], np.empty((len(frame) + 1, frame.shape[1]), np.int64)
    for at, (_, column) in enumerate(frame.items()):
        if column.dtype in (object, np.float32):  # lists have no hash; 0.1 must stay 0.1
            column = column.astype("str").astype(object if column.dtype == object else float)
        found, distinct = pd.factorize(column)
        codes[0, at], codes[1:, at] = at + 1, np.where(found < 0, 0, found + len(cells))
        cells += distinct.tolist()
    lengths = np.full(len(codes), frame.shape[1])
    return _sheet(source.name, cells, codes.ravel(), lengths, limit=limit)


def _sheet(name: str, cells: Iterable[Any], codes: Ints, lengths: Ints, **origin: Any) -> Sheet:
    texts = np.fromiter(map(_as_text, cells), object)
    return Sheet.of(name, texts, codes * texts.astype(bool)[codes], lengths, **origin)


@contextmanager
def _opening(source: Source, kind: str) -> Iterator[None]:
    """Turns a library's failure on the file's bytes into a refusal."""
    try:
        yield
    except (LagwiseError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in the Rust parser is not an Exception.
        raise ReadError(
            f"{source.name} cannot be opened as {kind}: it is damaged, protected by a password or "
            "another kind of file. Save the data as xlsx or CSV."
        ) from error


def _require_modest_contents(source: Source, limit: int) -> None:
    """The parser allocates each sheet's whole rectangle, so the sizes must be known beforehand."""
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        require_allowed_unpacking(source.name, sum(e.file_size for e in archive.infolist()), limit)
        spent = 0
        for name in archive.namelist():
            if "sheets/" in name and name.endswith(".xml"):
                cells = _FILLED_CELL.findall(archive.read(name))
                letters = max({c for c, _ in cells}, key=lambda c: (len(c), c), default=b"")
                width = sum((c - 64) * 26**i for i, c in enumerate(letters[::-1]))
                height = max(map(int, {row for _, row in cells}), default=0)
                spent = require_allowed_shape(height, width, limit, spent)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return StoredNumber(repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, datetime.datetime) and cell.year < 9999:
        # Times are stored as fractions of a day, and come back a millisecond off.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds")
    return str(cell).replace("\xa0", " ").strip()
