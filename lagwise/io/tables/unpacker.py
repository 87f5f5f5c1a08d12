"""A script that opens a workbook or Parquet file from its input, and pickles the contents.

`unpacking.py` runs it. It imports nothing of lagwise, so that it starts at once.
"""

import io
import pickle
import sys
from array import array
from typing import Any


def workbook(content: bytes, most_cells: int) -> list[dict[str, Any]]:
    """Each worksheet's distinct cells, the number of each cell among them, and the rows' width."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    spent = 0
    sheets: list[dict[str, Any]] = []
    for about in (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        height, width = (n + 1 for n in sheet.end or (-1, -1))
        if (spent := spent + height * width) > most_cells:  # for the caller to refuse
            return [*sheets, {"shape": (height, width)}]
        rows = sheet.to_python(skip_empty_area=False)
        numbers: dict[tuple[type, Any], int] = {(str, ""): 0}  # by type too, as True == 1.0
        found = (numbers.setdefault((type(x), x), len(numbers)) for row in rows for x in row)
        sheets.append(
            {
                "name": about.name,
                "codes": array("i", found),
                "cells": [cell for _, cell in numbers],
                "shape": (height, width),
                "is_hidden": about.visible != SheetVisibleEnum.Visible,
            }
        )
    return sheets


def parquet(content: bytes) -> tuple[Any, list[str]]:
    """An Arrow table, and the names of the columns that were not read: lists, bytes and such."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def is_plain(kind: pa.DataType) -> bool:
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return not (pa.types.is_nested(kind) or "binary" in str(kind))

    schema = pq.read_schema(pa.BufferReader(content))
    plain = [field.name for field in schema if is_plain(field.type)]
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=plain)  # each text once
    table = file.read(plain, use_threads=False)
    return table, [x for x in schema.names if x not in plain]


if __name__ == "__main__":
    given = sys.stdin.buffer.read()
    opened = workbook(given, int(sys.argv[2])) if sys.argv[1] == "workbook" else parquet(given)
    pickle.dump(opened, sys.stdout.buffer, protocol=5)
