"""Files whose rows name series of the table: plans, stock, and overrides from the workbook."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.errors import ReadError
from lagwise.io import ReadChoices, Source
from lagwise.io.dates.choice import choose_time
from lagwise.io.numbers.cells import YES_NO, is_missing
from lagwise.io.numbers.columns import read_other
from lagwise.io.reader import run
from lagwise.io.tables.opening import open_table
from lagwise.io.tables.table import CellTable, Column, Sheet
from lagwise.io.wording import quoted_list
from lagwise.io.words import folded, is_total
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key, Members
from lagwise.workspace.entry.pasting import places_of
from lagwise.workspace.planning.roles import header_of

HEADER_ROWS = 30  # among which it is looked for


def plain(text: str) -> str:
    """A header or a name, whatever its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, folded(text)))


class KeyedFile:
    """A key that the file has no column for stands for all series, as "(all)" does."""

    def __init__(
        self,
        source: Source,
        collection: Collection,
        split: str,
        wanted: Iterable[str],
        sheet: str | None = None,
    ) -> None:
        """`wanted` are headers, of which it is to have at least one."""
        self.name, self.collection, self._split = source.name, collection, split
        self.members = Members(list(collection.spans))
        self._choices = ReadChoices(sheet=sheet, across=False)
        found = run(open_table(source, self._choices), self._choices)[0]
        self.table = _under_header(found.sheet, set(map(plain, wanted))) or found

    def without_sums(self, rows: np.ndarray) -> np.ndarray:
        """Leaves out a row called "Total", unless a series is."""
        names = {text for key in self.members.keys for text in key}
        first = self.table.columns[0].cells[rows]
        return rows[[text in names or not is_total(text) for text in first]]

    def column(self, *names: str) -> Column | None:
        """The first that has one of these headers."""
        headers = {plain(column.label): column for column in reversed(self.table.columns)}
        return next((headers[plain(name)] for name in names if plain(name) in headers), None)

    def numbers(self, column: Column) -> np.ndarray:
        values = read_other(self.table, column, np.arange(len(column.codes)), None)
        texts = column.cells
        for row in np.flatnonzero(np.isnan(values) & (texts != "")):
            if texts[row].lower() in YES_NO:
                values[row] = YES_NO[texts[row].lower()]
            elif not is_missing(texts[row]):
                raise self.refusal(column, np.array([row]), "is no number")
        return values

    def refusal(self, column: Column, rows: np.ndarray, fault: str) -> ReadError:
        cited = self.table.cited(column, rows)
        return ReadError(f"In {self.name}, {column.label} {fault} in {cited}. Correct it.")

    def places(self, index: pd.Index) -> np.ndarray:
        """Each row's place among these times, or -1 if it lies before or after them."""
        time = run(choose_time(self.table, self._choices), self._choices)[0]
        column = self.column("time") or (time.parts[0] if time and len(time.parts) == 1 else None)
        if column is None:
            raise ReadError(f"{self.name} has no column of dates. Add one, and call it time.")
        texts = ["" if is_total(text) else text for text in column.texts]
        return places_of(texts, index)[column.codes]

    def keys(self, rows: np.ndarray) -> list[Key]:
        """The series or total that each of these rows names. Unknown ones are refused."""
        count, names = len(self.collection.keys), self.collection.keys
        columns = [self.column(name, f"{name} (key)") for name in names]
        if count and not any(columns) and (whole := self._by_whole_names()):
            return self._checked([self._whole_names.get(_text(x), (x,)) for x in whole.cells[rows]])
        parts = []
        for at, column in enumerate(columns):
            known = {_text(key[at]): key[at] for key in self.members.keys}
            texts = column.cells[rows] if column else [ALL] * len(rows)
            exact = set(known.values())
            parts.append([x if x in exact else known.get(_text(x), x) for x in texts])
        return self._checked(list(zip(*parts, strict=True)) if count else [()] * len(rows))

    @once
    def _whole_names(self) -> dict[str, Key]:
        """A series by its header or as the page names it, or by its last key if that is unique."""
        keys, name = self.members.keys, self.collection.name
        last = self.members.groups((*[False] * (len(self.collection.keys) - 1), True)).values()
        found = {_text(keys[rows[0]][-1]): keys[rows[0]] for rows in last if len(rows) == 1}
        found |= {_text(header_of(key, self._split)): key for key in keys if self._split}
        return found | {_text(name(key)): key for key in keys}

    def _by_whole_names(self) -> Column | None:
        names = self._whole_names
        texts = (each for each in self.table.columns if each.plain is None or each.position == 0)
        hits = {column: sum(_text(x) in names for x in column.texts) for column in texts}
        return max(hits, key=hits.__getitem__) if any(hits.values()) else None

    def _checked(self, keys: list[Key]) -> list[Key]:
        width = len(self.collection.keys)
        unknown = [
            x for x in dict.fromkeys(keys) if len(x) != width or not self.members.rows(x).size
        ]
        if unknown:
            names = [", ".join(x for x in each if x != ALL) for each in unknown]
            raise ReadError(
                f"{self.name} names {len(unknown):,} series that the table does not have: "
                f"{quoted_list(names)}. Check the names, or add "
                "them as new products first."
            )
        return keys

    def require_once(self, labels: Sequence[object], rows: np.ndarray, what: str) -> None:
        seen: dict[object, int] = {}
        for label, row in zip(labels, self.table.rows[rows].tolist(), strict=True):
            if seen.setdefault(label, row) != row:
                raise ReadError(
                    f"Rows {seen[label] + 1} and {row + 1} of {self.name} are for the same {what}. "
                    "Keep one of them."
                )


def _under_header(sheet: Sheet, wanted: set[str]) -> CellTable | None:
    """Every row below the widest one with such a header. The reader would skip faulty ones."""
    top = enumerate(sheet.texts[sheet.codes[:HEADER_ROWS]])
    if not (named := [at for at, row in top if wanted & set(map(plain, row))]):
        return None
    header = max(named, key=lambda at: sheet.widths[at])
    rows, labels = sheet.filled_rows[sheet.filled_rows > header], sheet.texts[sheet.codes[header]]
    columns = (sheet.column(sheet.codes[rows, at], x, at, x) for at, x in enumerate(labels) if x)
    return CellTable(sheet, tuple(columns), rows, (header,))


def _text(name: str) -> str:
    """A spreadsheet drops leading zeros, and may add a decimal point."""
    text = " ".join(normalize("NFKC", name).casefold().split()).removesuffix(".0").removeprefix("'")
    return (text.lstrip("0") or "0") if text.isdigit() else text
