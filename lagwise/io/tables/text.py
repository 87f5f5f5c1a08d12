"""Delimited text as a sheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, dropwhile, islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lagwise.core.calendars import Ints
from lagwise.errors import ReadError
from lagwise.io.limits import require_allowed_shape
from lagwise.io.source import Source
from lagwise.io.tables.layout import is_datum, is_one_column
from lagwise.io.tables.table import Sheet, evenly_spaced

_FIGURES = re.compile(rb"(?<![\x80-\xff])[\t-@]{3,}")
_PADDING = " \t\n\xa0\ufeff\u200b\u200e\u200f\u202f\x1a"
_NO_SEPARATOR = "\x1f"
_MARKS = {"\t": 2, ";": 2, "|": 2, ",": 1.4, " ": 1}  # Commas and spaces also occur inside cells.
_HEAD = 100_000  # characters


def read_text(source: Source, encoding: str | None, separator: str | None, limit: int) -> Sheet:
    encoding = encoding or _encoding(source)
    try:
        text = io.TextIOWrapper(io.BytesIO(source.content), encoding).read().replace("\0", "")
    except UnicodeError as error:
        raise ReadError(
            f"{source.name} is not {encoding} text ({error}). Choose another encoding, or save the "
            "file as UTF-8."
        ) from None

    def split(mark: str) -> Sheet:
        cells, lengths = _split(text.lstrip("\ufeff"), mark or _NO_SEPARATOR, limit)
        cells = pc.replace_substring(cells, "\xa0", " ") if "\xa0" in text else cells
        blank = pa.array([""], cells.type)
        encoded = pa.concat_arrays([blank, pc.utf8_trim(cells, _PADDING)]).dictionary_encode()
        texts = np.array(encoded.dictionary)
        codes = encoded.indices.to_numpy()[1:]
        sheet = Sheet.of(source.name, texts, codes, lengths, limit)
        return replace(sheet, separator=mark, encoding=encoding)

    sheet = split(_separator(text[:_HEAD]) if separator is None else separator)
    return split("") if separator is None and is_one_column(sheet) else sheet


def _encoding(source: Source) -> str:
    # The detector judges language, which a table's figures and repeated cells would drown.
    is_bare = source.content.isascii() and b"\0" not in source.content  # no letter to judge by
    words = b" ".join(dict.fromkeys(_FIGURES.split(b"" if is_bare else source.content)))
    era = chardet.EncodingEra.MODERN_WEB
    size = len(words) + 1
    found = chardet.detect(words, encoding_era=era, max_bytes=size, compat_names=False)
    if found["encoding"] is None:
        raise ReadError(f"{source.name} is neither text nor a workbook. Save it as CSV or xlsx.")
    return found["encoding"]


def _separator(head: str) -> str:
    """The mark that cuts most of the text into dates and numbers."""
    lines = [line[:1000] for line in head.split("\n") if line.strip()]
    # Only the lines at the top are comments. Further down, "#1200" is an order's number.
    lines = list(dropwhile(lambda line: line[0] == "#", lines)) or lines
    lines = [lines[at] for at in evenly_spaced(len(lines), 24)]
    scores = {}
    for mark, weight in _MARKS.items():
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
        if 4 * len(parted := [row for row in rows if len(row) > 1]) > len(rows):
            cells = (cell.strip() for row in parted for cell in row if re.search(r"\d", cell))
            scores[mark] = weight * sum(len(cell) for cell in cells if is_datum(cell))
    return max(scores, key=scores.__getitem__, default=" ")


def _split(text: str, separator: str, limit: int) -> tuple[pa.Array, Ints]:
    """All cells in reading order, and how many each row has."""
    if '"' not in text and separator != " ":  # the same result, many times faster
        lines = pc.split_pattern(
            pa.array([text.removesuffix("\n")], pa.large_string()), "\n"
        ).values
        lengths = pc.count_substring(lines, separator).to_numpy() + 1
        require_allowed_shape(len(lengths), int(lengths.max()), limit)
        return pc.split_pattern(lines, separator).values, lengths
    height = text.count("\n")
    rows = _quoted_rows(io.StringIO(text), separator)
    chunks = []
    counts: list[int] = []
    while batch := list(islice(rows, 1_000)):
        counts += map(len, batch)
        require_allowed_shape(height, max(map(len, batch)), limit)
        chunks.append(pa.array(chain.from_iterable(batch), pa.large_string()))
    return pa.chunked_array(chunks, pa.large_string()).combine_chunks(), np.array(counts, np.int64)


def _quoted_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.lstrip("#").strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = lines_read = 0
    with suppress(csv.Error):
        for row in reader:
            spans_lines = reader.line_num > lines_read + 1
            lines_read = reader.line_num
            if spans_lines and any(_holds_rows(cell, separator) for cell in row):
                break
            number += 1
            yield row
        else:
            return
    raise ReadError(
        f"Row {number + 1} holds a quotation mark that is not closed, or a cell that is far too "
        "long. Correct that row."
    )


def _holds_rows(cell: str, separator: str) -> bool:
    """A quote that is never closed turns the rows after it into one cell."""
    later = [line for line in cell.split("\n")[1:] if line]
    records = sum(separator in line and any(map(str.isdigit, line)) for line in later)
    return separator != " " and records >= max(2, 0.8 * len(later))
