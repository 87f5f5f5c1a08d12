"""Workbooks as sheets."""

import datetime
import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum

from lagwise.errors import LagwiseError, LimitError, ReadError
from lagwise.io.limits import MAX_UNPACKED_BYTES
from lagwise.io.source import Source
from lagwise.io.tables.table import Sheet, StoredNumber, require_allowed_shape

_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_CELL_COLUMN = re.compile(rb"""\br=["']([A-Z]+)\d""")
_CELL_ROW = re.compile(rb"""\br=["'][A-Z]*(\d{1,12})""")


def is_workbook(source: Source) -> bool:
    return source.content.startswith((_ZIP, _XLS))


def read_workbook(source: Source) -> list[Sheet]:
    try:
        if source.content.startswith(_ZIP):
            _require_modest_contents(source)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        return [_read_sheet(workbook, name) for name in names]
    except (LagwiseError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the Rust parser is not an Exception.
        raise ReadError(
            f"{source.name} cannot be opened as a workbook: it is damaged, protected by a "
            "password or another kind of archive. Save the data as xlsx or CSV."
        ) from error


def _require_modest_contents(source: Source) -> None:
    """The parser allocates a sheet's whole rectangle, so its size must be known beforehand."""
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise LimitError(
                f"{source.name} unpacks to {unpacked >> 20:,} MB; the limit is "
                f"{MAX_UNPACKED_BYTES >> 20} MB. Save the sheet that you need as CSV."
            )
        for name in archive.namelist():
            if "sheets/" in name and name.endswith(".xml"):
                require_allowed_shape(*_extent(archive.read(name)))


def _extent(sheet_xml: bytes) -> tuple[int, int]:
    height = max(map(int, set(_CELL_ROW.findall(sheet_xml))), default=0)
    columns = set(_CELL_COLUMN.findall(sheet_xml))
    widths = (sum((c - 64) * 26**i for i, c in enumerate(name[::-1][:4])) for name in columns)
    return height, max(widths, default=0)


def _read_sheet(workbook: CalamineWorkbook, name: str) -> Sheet:
    sheet = workbook.get_sheet_by_name(name)
    require_allowed_shape(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    return Sheet.from_rows(name, ([_as_text(cell) for cell in row] for row in rows))


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return StoredNumber(repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime.datetime) and cell.year < 9999:
        # Times are stored as fractions of a day, and come back a millisecond off.
        return (cell + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds")
    return str(cell).strip()
