"""A sheet of raw cells, and the table of named columns found in it."""

import datetime
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lagwise.core.calendars import Floats, Ints, Mask
from lagwise.errors import LimitError, ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.limits import MAX_CELL_LENGTH
from lagwise.io.wording import listed, quoted, quoted_list
from lagwise.io.words import mentions_time, unit_named

Cells = NDArray[np.object_]
Function = TypeVar("Function", bound=Callable[..., Any])

_SAMPLE_SIZE = 120
_NOT_BARE = re.compile(r"[^-.0-9]")


class StoredNumber(str):
    """A number that a workbook holds as a number, so that its decimal mark is not in doubt."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Sheet:
    """The raw cells of a text file, a worksheet, a Parquet file or a DataFrame."""

    name: str
    texts: Cells  # stripped; the first is blank
    codes: Ints  # for each cell of the rectangle, its text
    lengths: Ints  # the number of cells that each row had before padding
    limit: int  # on the size of its file
    separator: str | None = None  # None unless it is text, as is the encoding
    encoding: str | None = None
    is_hidden: bool = False
    header_row: int | None = None  # from 1, where the format fixes it
    zones: dict[int, datetime.tzinfo] = field(default_factory=dict)  # of columns, by position
    note: str = ""
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, texts: Cells, codes: Ints, lengths: Ints, limit: int) -> "Sheet":
        """From the codes of all cells in reading order, and the number in each row."""
        if (longest := max(map(len, texts))) > MAX_CELL_LENGTH:
            raise LimitError(
                f"{quoted(name)} has a cell of {longest:,} characters; the limit is "
                f"{MAX_CELL_LENGTH:,}. Clear that cell."
            )
        width = int(lengths.max(initial=1))
        grid = np.zeros((len(lengths), width), codes.dtype)
        grid[np.arange(width) < lengths[:, None]] = codes
        return cls(name, texts, grid, lengths, limit)

    @cached_property
    def cells(self) -> Cells:
        return self.texts[self.codes]

    @cached_property
    def widths(self) -> Ints:
        """The number of filled cells in each row."""
        return np.einsum("ij->i", self.codes != 0, dtype=np.int64)

    def column(self, codes: Ints, label: str, position: int = -1, *headers: str) -> "Column":
        codes, used = pd.factorize(codes)
        texts = self.texts[used]
        if self.separator is None:  # A stored number and a text may be spelled alike.
            alike, texts = pd.factorize(texts)
            codes = alike[codes]
        return Column(position, label, headers, texts, codes)

    @cached_property
    def filled_rows(self) -> Ints:
        return np.flatnonzero(self.widths)


@dataclass(frozen=True, eq=False)
class Column:
    """A column, held as its distinct texts so that each is parsed once."""

    position: int  # in the sheet, from 0; -1 where the cells come from all across it
    label: str
    headers: tuple[str, ...]
    texts: Cells
    codes: Ints  # for each row, its text
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, cells: Cells, label: str) -> "Column":
        codes, texts = pd.factorize(cells)
        return cls(-1, label, (), texts, codes)

    @property
    def cells(self) -> Cells:
        return self.texts[self.codes]

    @cached_property
    def sample(self) -> list[str]:
        """Distinct texts from all over the column, without the blank."""
        return [text for text in self.texts[evenly_spaced(len(self.texts), _SAMPLE_SIZE)] if text]

    @cached_property
    def plain(self) -> Floats | None:
        """Each text's value, where all are blank or as bare as "-12.5"; None otherwise."""
        if not any(_NOT_BARE.search("".join(t)) for t in (self.texts[:9], self.texts)):
            with suppress(ValueError):
                return np.where(self.texts == "", "nan", self.texts).astype(float)
        return None

    @property
    def unit(self) -> str | None:
        """The unit of time, or "date", that is all that its header names."""
        return unit_named(self.label)

    @property
    def names_time(self) -> bool:
        return mentions_time(self.label)

    def mostly(self, test: Callable[[str], object], share: float = 0.6) -> bool:
        """Whether that share of its distinct texts pass the test."""
        return sum(map(bool, map(test, self.sample))) >= share * len(self.sample) > 0

    def at(self, rows: Any) -> Any:
        """The text of a row, or those of several."""
        return self.texts[self.codes[rows]]

    def mapped(self, function: Callable[[str], Any]) -> np.ndarray:
        """For each row, what the function makes of its text."""
        return np.array([*map(function, self.texts)])[self.codes]

    def present(self, rows: Ints) -> list[str]:
        """The distinct texts of the rows, in order of appearance."""
        return self.texts[pd.unique(self.codes[rows])].tolist()

    def example(self, rows: Ints | None = None) -> str:
        texts = self.at(slice(50) if rows is None else rows[:50])
        return " · ".join(texts[texts != ""][:3])


@dataclass(frozen=True, eq=False)
class CellTable:
    """Named columns with one row per observation, and their place in a sheet."""

    sheet: Sheet
    columns: tuple[Column, ...]
    rows: Ints  # the sheet row, from 0, behind each row of the table
    header_rows: tuple[int, ...]
    notes: tuple[str, ...] = ()
    origins: Ints | None = None  # the sheet column of each value, where time ran across
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def column(self, reference: ColumnRef) -> Column:
        """The column with this label, header cell or position from 1."""
        wanted = normalised(str(reference))
        by_header = [c for c in self.columns if c.label == reference] or [
            c for c in self.columns if wanted in map(normalised, (c.label, *c.headers))
        ]
        by_position = [c for c in self.columns if c.position >= 0 and str(c.position + 1) == wanted]
        found = by_position if isinstance(reference, int) else by_header or by_position
        if len(found) == 1:
            return found[0]
        problem = "Several columns are called" if found else "There is no column"
        labels = [column.label for column in found or self.columns]
        raise ReadError(f"{problem} {quoted(reference)}. Use one of {quoted_list(labels)}.")

    def value(self, choices: ReadChoices) -> Column | None:
        return None if choices.value is None else self.column(choices.value)

    def filters(self, choices: ReadChoices) -> dict[Column, str]:
        return {self.column(column): text for column, text in choices.where}

    def cited(self, column: Column, rows: Ints) -> str:
        """Cells with their row numbers: 'row 7 ("n.b."), row 9 ("?")'."""
        cells = (f"row {self.rows[r] + 1} ({quoted(column.at(r))})" for r in rows)
        return listed(cells, len(rows))


def kept_with_table(function: Function) -> Function:
    """Cache a function of a sheet, table or column for as long as that lives."""

    @wraps(function)
    def cached(table: Sheet | CellTable | Column, *arguments: Hashable) -> Any:
        key = (function, arguments)
        if key not in table.memo:
            table.memo.setdefault(key, function(table, *arguments))  # The first thread's stays.
        return table.memo[key]

    return cast(Function, cached)


def evenly_spaced(length: int, count: int) -> Ints:
    """Up to `count` positions, evenly spread from first to last."""
    return np.arange(length) if length <= count else np.arange(count) * (length - 1) // (count - 1)


def filled_forward(cells: Cells) -> Cells:
    """Blanks take the text before them, as under a merged cell."""
    return cells[latest(cells != "")]


def latest(marked: Mask) -> Ints:
    """For each position, the last marked one up to it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def normalised(text: str) -> str:
    return " ".join(text.casefold().split())
