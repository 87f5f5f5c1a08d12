"""Which rows above the data are its header, and what they call each column."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pandas as pd

from lagwise.core.calendars import Ints, Mask
from lagwise.errors import ReadError
from lagwise.io.dates.candidates import is_written_date
from lagwise.io.limits import MAX_COLUMNS
from lagwise.io.numbers.cells import is_number
from lagwise.io.tables.groups import count_groups
from lagwise.io.tables.table import Cells, Column, Sheet, evenly_spaced, filled_forward, latest
from lagwise.io.wording import row_list
from lagwise.io.words import mentions_time

_SEARCHED_ROWS = 40
_MOST_HEADER_ROWS = 3
_MOST_WRITTEN = 0.7  # of the cells of a column whose blanks repeat the cell above


@dataclass(frozen=True, eq=False)
class _Row:
    """A row above the data. Its corner is the cell over the time column."""

    number: int
    cells: Cells
    anchor: int
    others: Mask  # the columns with data, beside the anchor

    @property
    def corner(self) -> str:
        return self.cells[self.anchor]

    @property
    def names(self) -> int:
        return len({text for text in self.cells[self.others] if text and not is_number(text)})

    @property
    def names_every_column(self) -> bool:
        return bool(self.corner) and self.names == self.others.sum()

    @property
    def heads_time(self) -> bool:
        """Whether the corner is blank or says "Date", with headers beside it."""
        if not self.corner:
            is_title = self.anchor < np.flatnonzero(self.others)[-1] and not any(self.cells[1:])
            return self.names > 0 and not is_title
        is_filled = 2 * np.count_nonzero(self.cells[self.others]) >= self.others.sum()
        return (
            mentions_time(self.corner) and is_filled and not any(map(is_written_date, self.cells))
        )


def find_header(cells: Cells, body: Ints, anchor: int) -> tuple[int, ...]:
    used = (cells[body[evenly_spaced(len(body), 100)]] != "").any(axis=0)
    others = used & (np.arange(len(used)) != anchor) if used.sum() > 1 else used
    numbers = range(body[0] - 1, -1, -1)[:_SEARCHED_ROWS]
    above = [
        _Row(number, cells[number], anchor, others) for number in numbers if any(cells[number])
    ]
    if not (main := above and _main_row(above)):
        return ()
    block = [main]
    at = above.index(main)
    for row in reversed(above[:at][1 - _MOST_HEADER_ROWS :]):
        if row.number - 1 == block[-1].number and row.heads_time:
            block.append(row)
    for row in above[at + 1 : at + _MOST_HEADER_ROWS]:
        # Of two rows of one header, only one fills the corner.
        if (
            row.number + 1 == block[0].number
            and row.heads_time
            and not (row.corner and block[0].corner)
        ):
            block.insert(0, row)
    return tuple(row.number for row in block)


def header_cells(sheet: Sheet, header_rows: tuple[int, ...], body: Ints) -> Cells:
    """The header rows, each cell over its own column."""
    headers = sheet.cells[list(header_rows)]
    width = int(sheet.lengths[list(header_rows)].max(initial=0))
    if not 0 < width < sheet.cells.shape[1]:
        return headers
    if _has_row_names(sheet, body, width):
        return np.roll(headers, 1, axis=1)
    split = [row + 1 for row in body if sheet.cells[row, width][:1].isdigit()]
    if split and sheet.separator in (",", " "):
        raise ReadError(
            f"There are more cells than headers in {row_list(split)}: a number or date "
            f"seems to be split at a {'comma' if sheet.separator == ',' else 'space'}. Put such "
            "cells in quotes, or choose another separator or no header."
        )
    return headers


def named_columns(
    sheet: Sheet, body: Ints, headers: Cells, end: int = MAX_COLUMNS
) -> tuple[Column, ...]:
    """The filled columns before `end`, labelled by their header cells, no two alike."""
    # A group heading stands over several columns, but is written only over the first.
    rows = [
        *(np.where(headers[-1] != "", filled_forward(row), row) for row in headers[:-1]),
        *headers[-1:],
    ]
    codes = sheet.codes[body, :end].T.copy()
    names = {
        int(p): tuple(dict.fromkeys(" ".join(row[p].split()) for row in rows if row[p]))
        for p in np.flatnonzero(codes.any(axis=1))
    }
    repeats = Counter(map(" ".join, names.values()))
    columns = []
    for at, parts in names.items():
        name = " ".join(parts)
        label = f"{name} (column {at + 1})" if repeats[name] > 1 else name
        columns.append(sheet.column(codes[at], label if name else f"Column {at + 1}", at, *parts))
    return tuple(columns)


def _main_row(above: list[_Row]) -> _Row | None:
    """The main row of the header, from the rows above the data, nearest first."""
    near = [
        row for row in above[:_MOST_HEADER_ROWS] if row.corner and "yy" not in row.corner.lower()
    ]
    over_time = next((row for row in (*near, *above) if row.heads_time), None)
    if above[0].names_every_column and over_time not in above[:2]:
        return above[0]
    if over_time:
        return over_time
    touching = takewhile(lambda row: above[0].number - row.number == above.index(row), above)
    # Among rows of metadata, the title comes first.
    best = max(reversed([row for row in touching if row.names] or above), key=lambda row: row.names)
    is_numbered = above[0].corner and all(above[0].cells[above[0].others])  # as products may be
    return best if best.names else above[0] if is_numbered else None


def _has_row_names(sheet: Sheet, body: Ints, width: int) -> bool:
    """R writes no header cell over its row names, which are dates or count from 1."""
    names = list(sheet.cells[body[:3], 0])
    is_unheaded_date = is_written_date(names[0]) and not mentions_time(sheet.cells[body[0] - 1, 0])
    is_index = names == ["1", "2", "3"] or (is_unheaded_date and sheet.separator != ",")
    return is_index and all(sheet.lengths[body] == width + 1) and all(sheet.cells[body, width])


def filled_down(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """A pivot table writes a group's name or date only in its first row, in its leading columns."""
    filled = list(columns)
    opens = np.zeros(len(columns[0].codes) if columns else 0, bool)
    for at, column in enumerate(columns[:-1]):
        is_written = column.cells != ""
        if (
            not is_written[0]
            or is_written.mean() > _MOST_WRITTEN
            or any(map(is_number, column.sample))
        ):
            break
        if count_groups(np.cumsum(opens)[is_written], column.codes[is_written]) < is_written.sum():
            break  # A name that recurs in its group was not left out.
        opens |= is_written
        codes, used = pd.factorize(column.codes[latest(opens)])
        filled[at] = replace(column, texts=column.texts[used], codes=codes)
    return tuple(filled)
