"""Delimited text as a sheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import chardet
import clevercsv

from lagwise.errors import ReadError
from lagwise.io.source import Source
from lagwise.io.tables.table import Sheet

# A few accented letters cannot tell more encodings apart; the others can be chosen.
_DETECTED = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1250",
    "cp1251",
)
_SNIFFED_SEPARATORS = ",;\t|"
_CONTENT = re.compile(rf'[^{_SNIFFED_SEPARATORS}"\n]+')
_SNIFFED_LINES = 150
_SNIFFED_CHARACTERS = 10_000
_PADDING = " \t\n\xa0\ufeff\u200b\u200e\u200f\u202f\x1a"


def read_text(source: Source, encoding: str | None, separator: str | None) -> Sheet:
    encoding = encoding or _detect_encoding(source)
    text = source.content.decode(encoding, errors="replace").replace("\0", "")
    lines = io.StringIO(text, newline=None)
    if separator is None:
        separator = _sniff_separator(lines)
        lines.seek(0)
    rows = _split(lines, separator)
    return Sheet.from_rows(source.name, rows, separator=separator, encoding=encoding)


def _detect_encoding(source: Source) -> str:
    encoding = chardet.detect(
        source.content,
        max_bytes=len(source.content),
        include_encodings=_DETECTED,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise ReadError(f"{source.name} is neither text nor a workbook. Save it as CSV or xlsx.")
    return encoding


def _sniff_separator(lines: io.StringIO) -> str:
    """Only the shape of the rows is shown, as the sniffer is misled by dates and amounts."""
    sample = "".join(islice((line for line in lines if line[0] != "#"), _SNIFFED_LINES))
    shape = _CONTENT.sub("1", sample)[:_SNIFFED_CHARACTERS]
    dialect = clevercsv.Detector().detect(shape, delimiters=_SNIFFED_SEPARATORS)
    if dialect is None:
        raise ReadError("It is unclear what separates the columns. Choose the separator.")
    return dialect.delimiter or " "


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.lstrip("#").strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)
    number = lines_read = 0
    try:
        for number, row in enumerate(reader, 1):
            spans_lines, lines_read = reader.line_num > lines_read + 1, reader.line_num
            if spans_lines and any(_holds_rows(cell, separator) for cell in row):
                raise _open_quote(number)
            yield [cell.strip(_PADDING) for cell in row]
    except csv.Error as error:
        raise _open_quote(number + 1) from error


def _holds_rows(cell: str, separator: str) -> bool:
    """A quote that is never closed turns the rows after it into one cell."""
    later = [line for line in cell.split("\n")[1:] if line]
    records = sum(separator in line and any(map(str.isdigit, line)) for line in later)
    return separator != " " and records >= max(2, 0.8 * len(later))


def _open_quote(row_number: int) -> ReadError:
    return ReadError(
        f"Row {row_number} holds a quotation mark that is not closed, or a cell that is far too "
        "long. Correct that row."
    )
