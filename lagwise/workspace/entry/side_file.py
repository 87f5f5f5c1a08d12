"""The one reader for the files beside the data: plans, stock, overrides and future values.

Every column gets a role, or is named as unused. One that could change a number is a question.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, listed, stamp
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
from lagwise.panel.hierarchy import ALL, Key
from lagwise.workspace.entry.names import SeriesNames
from lagwise.workspace.entry.pasting import is_value, places_of
from lagwise.workspace.table.study import TableStudy

HEADER_ROWS = 30  # among which the header is looked for
TIME, SERIES_NAME = "time", "series name"
TIME_UNITS = {"hour", "day", "week", "month", "quarter", "year"}
_FILLER = {"qty", "quantity", "unit", "period", "in", "of", "planned", "current", *TIME_UNITS}
_OWN_OUTPUT = re.compile(r"(scenario_b_)?(forecast|statistical|me(di)?an|(low|upp)er_[\d.]+)|model")
_UTC_OFFSET = re.compile(r"(\d:\d\d)(Z|[-+]\d\d:?\d\d)$")

ColumnRoles = Mapping[str, str | None]  # by header; None leaves a column out
_SERIAL_DATE = re.compile(r"\d{5}(\.\d+)?")  # Excel's days since 1899-12-30

_FAILED_FORMULA = re.compile(r"#|[-+]?inf", re.IGNORECASE)  # a value was meant, so it is no blank


class Account(NamedTuple):
    """What was made of a file."""

    roles: ColumnRoles  # lacks the columns that are in question
    headers: Sequence[str]
    offered: Sequence[str]
    notes: Sequence[str]


class UnplacedError(ReadError):
    """A column has no role, and leaving it out might change a number."""

    def __init__(self, message: str, problem: str = "", account: Any = None) -> None:
        super().__init__(message)
        self.problem = problem
        self.account = account


def words(header: str) -> list[str]:
    """In the singular, whatever their case and punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return [word.removesuffix("s") for word in re.findall(r"[^\W_]+", folded(spaced))]


def _is_alike(header: str, name: str) -> bool:
    """But for filler, as "Qty on order" and on_order are."""
    ours, theirs = (set(words(each)) - _FILLER for each in (header, name))
    return bool(ours) and ours == theirs


def _is_short_for(header: str, name: str) -> bool:
    short, long = sorted((" ".join(words(each)) for each in (header, name)), key=len)
    return len(short) >= 4 and " " not in long and long.startswith(short)


def _has_numbers(column: Column) -> bool:
    return any(text and is_value(text) and not is_missing(text) for text in column.texts)


class SideFile:
    """A key that the file has no column for stands for all series, as "(all)" does."""

    def __init__(
        self,
        study: TableStudy,
        source: Source,
        fields: Mapping[str, Sequence[str]],
        given: ColumnRoles,
        is_dated: bool = True,
        sheet: str | None = None,
    ) -> None:
        """`fields` has the other headers that each goes by, and `given` the user's own say."""
        self.name = source.name
        self.names = SeriesNames(study)
        self._value = study.collection.panel.name
        self._fields = {name: (name, *others) for name, others in fields.items()}
        self._choices, keys = ReadChoices(sheet=sheet, across=False), self.names.keys
        found, reading = run(open_table(source, self._choices), self._choices)
        self.table = _under_header(found.sheet, chain(given, keys, *self._fields.values())) or found
        self.notes = [note for note in reading["notes"] if "sheet" in note and not sheet]
        whole_name = [SERIES_NAME] if len(keys) > 1 else []
        self._offered = (*([TIME] if is_dated else []), *keys, *whole_name, *fields)
        self._roles: dict[Column, str | None] = {}
        self._place(given)

    @property
    def account(self) -> Account:
        roles = {column.label: role for column, role in self._roles.items()}
        return Account(
            roles, [each.label for each in self.table.columns], self._offered, self.notes
        )

    def column(self, role: str) -> Column | None:
        return next((column for column, its in self._roles.items() if its == role), None)

    def _place(self, given: ColumnRoles) -> None:
        """The user's say, then exact headers, then what the values show, then like headers."""
        for header, role in given.items():
            self._give(header, role)
        self._match(lambda column, role: column.label == role)
        self._match(lambda column, role: words(column.label) == words(role))
        for column in self._unplaced:
            is_ours = _OWN_OUTPUT.fullmatch(column.label) or column.label == self._value
            if is_ours or not any(column.texts):
                self._roles[column] = None
        in_doubt = self._unplaced
        aliases = {role: self._fields.get(role, (role, f"{role} (key)")) for role in self._offered}
        self._match(self._holds)
        self._match(lambda column, role: words(column.label) in map(words, aliases[role]))
        self._match(lambda column, role: any(_is_alike(column.label, x) for x in aliases[role]))
        self._match(lambda column, role: _is_short_for(column.label, role))
        lacks_key = not (self.column(SERIES_NAME) or all(map(self.column, self.names.keys)))
        for column in in_doubt:
            if (role := self._roles.get(column)) and role != TIME:
                self.notes.append(f"In {self.name}, {column.label!r} was taken for {role}.")
            elif not (role or lacks_key or _has_numbers(column)):
                self._roles[column] = None
                self.notes.append(f"In {self.name}, the column {column.label!r} was not used.")
        if unplaced := [column.label for column in self._unplaced]:
            raise self._question(unplaced)

    @property
    def _unplaced(self) -> list[Column]:
        return [column for column in self.table.columns if column not in self._roles]

    @property
    def _free(self) -> list[str]:
        return [role for role in self._offered if role not in self._roles.values()]

    def _give(self, header: str, role: str | None) -> None:
        if not (found := [column for column in self.table.columns if column.label == header]):
            self.notes.append(f"{self.name} has no column {header!r}.")
        elif role is None or role in self._free:
            self._roles[found[0]] = role
        else:
            raise ReadError(
                f"{header!r} cannot be {role}. Use {listed([*self._free, 'none'], 'or')}."
            )

    def _match(self, fits: Callable[[Column, str], bool]) -> None:
        """A column that fits two roles, or a role that fits two columns, is left open."""
        pairs = [pair for pair in product(self._unplaced, self._free) if fits(*pair)]
        for column, role in pairs:
            if sum(column is other or role == its for other, its in pairs) == 1:
                self._roles[column] = role

    def _holds(self, column: Column, role: str) -> bool:
        """Whether its values are times, or the names of that key."""
        if role == TIME:
            time = run(choose_time(self.table, self._choices), self._choices)[0]
            return bool(time and len(time.parts) == 1 and time.parts[0] is column)
        if role in self._fields:
            return False
        texts = [text for text in set(column.cells) if text and not self.names.is_sum(text)]
        if all(map(is_value, texts)) and column.position > 0 and len(texts) < 3:  # it may be chance
            return False
        if role == SERIES_NAME:
            return not any(map(self.column, self.names.keys)) and self.names.whole.fit(texts)
        return self.names.parts[role].fit(texts)

    def _question(self, headers: list[str]) -> UnplacedError:
        problem = f"In {self.name}, it is not clear what {quoted_list(headers)} may stand for."
        header = headers[0]
        role = ["none", *self._free][-1]
        return UnplacedError(
            f"{problem} Say whether it is {listed([*self._free, 'none of the data'], 'or')}: from "
            f'the shell with --column "{header}={role}" or --column "{header}=none", and from '
            f"Python with columns={{{header!r}: {role!r}}} or columns={{{header!r}: None}}.",
            problem,
            self.account,
        )

    def required(self, role: str, what: str) -> Column:
        if column := self.column(role):
            return column
        problem = f"{self.name} has no column of {what}."
        raise UnplacedError(f"{problem} Add one, and call it {role}.", problem, self.account)

    @property
    def rows(self) -> np.ndarray:
        """All but one called "Total" that adds the others up."""
        is_sum = np.array([self.names.is_sum(text) for text in self.table.columns[0].cells], bool)
        self.leave_out(np.flatnonzero(is_sum), "a sum of the others")
        return np.flatnonzero(~is_sum)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if len(rows):
            first = self.table.rows[rows[0]] + 1
            self.notes.append(
                f"In {self.name}, {counted(len(rows), 'row')} from row {first} on went unused, as "
                f"{reason}."
            )

    def numbers(self, column: Column) -> np.ndarray:
        values = read_other(self.table, column, np.arange(len(column.codes)), None)
        texts = column.cells
        for row in np.flatnonzero(np.isnan(values) & (texts != "")):
            if texts[row].lower() in YES_NO:
                values[row] = YES_NO[texts[row].lower()]
            elif not is_missing(texts[row]) or _FAILED_FORMULA.match(texts[row]):
                self.refuse(column, [row], "is no number")
        return values

    def refuse(self, column: Column | None, rows: Any, fault: str) -> None:
        """If there are any such rows."""
        if column and len(rows):
            cited = self.table.cited(column, np.asarray(rows))
            raise ReadError(f"In {self.name}, {column.label} {fault} in {cited}. Correct it.")

    def places(self, rows: np.ndarray, index: pd.Index) -> np.ndarray:
        """Each of these rows' place among the times, or -1 if it lies before or after them."""
        column = self.required(TIME, "dates")
        self.refuse(column, rows[column.cells[rows] == ""], "is missing")
        texts = [_as_time(text, index) for text in column.texts]
        places = places_of(texts, index)[column.codes]
        local = index.tz_localize(None) if getattr(index, "tz", None) else index
        for second in np.flatnonzero(local.duplicated()):  # the clocks went back
            twice = np.flatnonzero(places == np.argmax(local == local[second]))
            for row in np.intersect1d(twice, rows):
                if self._is_second(row, twice, index[second]):
                    places[row] = second
        return places[rows]

    def _is_second(self, row: int, twice: np.ndarray, second: pd.Timestamp) -> bool:
        """By its UTC offset, or else as the later of a series' two rows for that clock time."""
        column = self.required(TIME, "dates")
        if _UTC_OFFSET.search(text := column.cells[row]):
            return pd.Timestamp(text) == second
        keys = dict(zip(twice, self.keys(twice), strict=True))
        if len(own := [each for each in twice if keys[each] == keys[row]]) != 2:
            fault = f"comes twice as the clocks go back, and needs its UTC offset, as in {second}"
            self.refuse(column, [row], f"{stamp(second)} {fault},")
        return row == own[1]

    def keys(self, rows: np.ndarray) -> list[Key]:
        """The series or total that each of these rows names. Unknown ones are refused."""
        if whole := self.column(SERIES_NAME):
            return self.names.checked(
                (self.names.whole.get(x, (x,)) for x in whole.cells[rows]), self.name
            )
        keys: list[Key] = [()] * len(rows)
        for name, known in self.names.parts.items():
            texts = column.cells[rows] if (column := self.column(name)) else [ALL] * len(rows)
            keys = [(*key, known.get(text, text)) for key, text in zip(keys, texts, strict=True)]
        return self.names.checked(keys, self.name)

    def require_once(self, labels: Iterable[object], rows: np.ndarray, what: str) -> None:
        seen: dict[object, int] = {}
        for label, row in zip(labels, self.table.rows[rows].tolist(), strict=True):
            if seen.setdefault(label, row) != row:
                raise ReadError(
                    f"Rows {seen[label] + 1} and {row + 1} of {self.name} are for the same {what}. "
                    "Keep one of them."
                )


def _as_time(text: str, index: pd.Index) -> str:
    if _SERIAL_DATE.fullmatch(text) and isinstance(index, pd.DatetimeIndex):
        return str(pd.to_datetime(float(text), unit="D", origin="1899-12-30").round("min"))
    return "" if is_total(text) else text


def _under_header(sheet: Sheet, known: Iterable[str]) -> CellTable | None:
    """Every row below the widest one with a known header. The reader would skip faulty ones."""
    wanted = [words(each) for each in known]
    top = sheet.texts[sheet.codes[:HEADER_ROWS]]
    if not (named := [at for at, row in enumerate(top) if any(words(x) in wanted for x in row)]):
        return None
    header = max(named, key=lambda at: sheet.widths[at])
    rows = sheet.filled_rows[sheet.filled_rows > header]
    columns = []
    for at, text in enumerate(top[header]):
        is_unique = text and text not in top[header][:at]
        label = text if is_unique else f"{text} (column {at + 1})".strip()
        if text or any(sheet.texts[sheet.codes[rows, at]]):
            columns.append(sheet.column(sheet.codes[rows, at], label, at, text))
    return CellTable(sheet, tuple(columns), rows, (header,))
