"""A whole column as numbers: its decimal mark, its unit and its markers for missing values."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from lagwise.core.calendars import Floats, Ints, Mask
from lagwise.core.wording import counted
from lagwise.io.choices import DECIMAL_MARKS
from lagwise.io.dates.candidates import holds_dates, time_sources
from lagwise.io.numbers.cells import (
    YES_NO,
    is_missing,
    is_number,
    possible_marks,
    take_apart,
    to_number,
)
from lagwise.io.tables.table import Column, Table, remembered, spread
from lagwise.io.trail import Trail
from lagwise.io.wording import quoted, quoted_list, row_list

_SENTINEL = re.compile(r"-9{2,}(\.9+)?|-9\.9{2,}|9{3,}(\.9+)?|-?1e\+3\d")
_BARE_NUMBER = re.compile(r"^[-+]|\d[eE][-+]?\d|[\d.,\s'’]")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")


@remembered
def numeric_columns(table: Table) -> list[Column]:
    """The columns that hold numbers and are no part of a date."""
    in_time = {part for source in time_sources(table) for part in source.parts}
    return [column for column in table.columns if column not in in_time and holds_numbers(column)]


def holds_numbers(column: Column) -> bool:
    """Whether half of the distinct texts, or half of the cells, are numbers."""
    unit = _unit(column)

    def are_numbers(texts: Iterable[str]) -> bool:
        present = [text.removesuffix(unit) for text in texts if not is_missing(text)]
        return 2 * sum(map(is_number, present)) >= len(present) > 0

    cells = column.texts[column.codes[spread(len(column.codes), 50)]]
    return (are_numbers(column.sample) or are_numbers(cells)) and not holds_dates(column)


def holds_yes_no(column: Column) -> bool:
    present = [text for text in column.sample if not is_missing(text)]
    return bool(present) and all(text.lower() in YES_NO for text in present)


def read_values(table: Table, column: Column, rows: Ints, trail: Trail) -> Floats:
    """The values of the rows, with a note on every cell that is not taken as written."""
    mark = _choose_mark(table, column, trail)
    values = _parsed(table, column, mark)[rows]
    _note_blanks(table, column, rows[np.isnan(values)], trail)
    _note_notation(column, mark, trail)
    sentinels = _sentinels(values)
    if sentinels.any():
        keep = bool(trail.choices.keep_sentinels)
        marker = f"{values[sentinels][0]:g}"
        trail.offer(
            "keep_sentinels", f"{marker} means", {False: "Missing", True: "A real value"}, keep
        )
        if not keep:
            values[sentinels] = np.nan
            trail.note(
                f"Took {marker} as a marker for a missing value in "
                f"{counted(sentinels.sum(), 'cell')} "
                f"({row_list(table.rows[rows[sentinels]] + 1)})."
            )
    return values


def read_other(table: Table, column: Column, rows: Ints, decimal: str | None) -> Floats:
    """The values of a column that may become a regressor."""
    if holds_yes_no(column):
        return np.array([YES_NO.get(text.lower(), np.nan) for text in column.texts])[
            column.codes[rows]
        ]
    mark = _proven_mark(table, column) or decimal or _likely_mark(table, column) or "."
    values = _parsed(table, column, mark)[rows]
    return np.where(_sentinels(values), np.nan, values)


@remembered
def _parsed(table: Table, column: Column, mark: str) -> Floats:
    unit = _unit(column)
    return np.array([to_number(text, mark, unit) for text in column.texts])[column.codes]


def _unit(column: Column) -> str:
    """The text, such as "kg", that follows most numbers of the column."""
    units = Counter(written.unit for text in column.sample if (written := take_apart(text)))
    unit, count = units.most_common(1)[0] if units else ("", 0)
    is_code = len(unit) == 1 and unit.isalpha() and not column.sample[0].endswith(f" {unit}")
    return unit if count >= 0.8 * units.total() and len(unit) <= 8 and not is_code else ""


def _choose_mark(table: Table, column: Column, trail: Trail) -> str:
    doubtful = _doubtful_cell(table, column)
    proven = _proven_mark(table, column)
    mark = trail.choices.decimal or proven or _likely_mark(table, column)
    if doubtful is None and proven is None and trail.choices.decimal is None:
        return "."
    cell = doubtful or next(filter(possible_marks, column.texts), "")
    examples = {m: f"{cell} is {_shown(to_number(cell, m, _unit(column)))}" for m in DECIMAL_MARKS}
    control = trail.offer(
        "decimal", "Decimal mark", DECIMAL_MARKS, mark, examples if cell else None
    )
    if mark is None:
        raise trail.question(
            f"Nothing in the file says whether {examples['.']} or {examples[',']}.", control.options
        )
    if cell and (mark == "," or (not proven and (table.sheet.separator != "," or "," in cell))):
        trail.note(f"Numbers were read with a {DECIMAL_MARKS[mark].lower()}: {examples[mark]}.")
    return mark


def _shown(number: float) -> str:
    return "unreadable" if np.isnan(number) else f"{number:.12g}"


@remembered
def _doubtful_cell(table: Table, column: Column) -> str | None:
    """A cell such as "1.234", which is a number under both marks."""
    looks_grouped = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![\d.,])").search
    return next(
        (t for t in filter(looks_grouped, column.texts) if len(possible_marks(t)) == 2), None
    )


@remembered
def _proven_mark(table: Table, column: Column) -> str | None:
    return _majority_mark(column.sample) or _majority_mark(column.texts)


def _majority_mark(texts: Iterable[str]) -> str | None:
    marked = (text for text in texts if "." in text or "," in text)
    proofs = Counter(marks for marks in map(possible_marks, marked) if len(marks) == 1)
    return proofs.most_common(1)[0][0] if proofs else None


@remembered
def _likely_mark(table: Table, column: Column) -> str | None:
    """The mark for a column in which every mark has three digits after it."""
    cell = _doubtful_cell(table, column)
    if cell is None:
        return "."
    written, other = (".", ",") if "." in cell else (",", ".")
    if _crosses_a_thousand(column):
        return other
    if elsewhere := _majority_mark(text for c in numeric_columns(table) for text in c.sample):
        return elsewhere
    has_dotted_dates = any(_DOTTED_DATE.match(c.sample[0]) for c in table.columns if c.sample)
    is_continental = table.sheet.separator == ";" or has_dotted_dates
    if written == ".":
        return None if is_continental else "."
    return "." if table.sheet.separator == "," and not is_continental else None


def _crosses_a_thousand(column: Column) -> bool:
    """ "987" beside "1.234": the mark appears just where a fourth digit does."""
    digits = [written.digits for text in column.sample if (written := take_apart(text))]
    unmarked = [len(text) for text in digits if text.isdigit()]
    before_mark = [len(text) - 4 for text in digits if not text.isdigit()]
    return max(unmarked, default=0) == 3 and min(before_mark, default=3) < 3


def _sentinels(values: Floats) -> Mask:
    """Cells such as -999 that lie far outside all other values."""
    found = np.zeros(len(values), bool)
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 4:
        return found
    for extreme, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        if _SENTINEL.fullmatch(f"{extreme:.12g}"):
            is_far = np.abs(rest - extreme).min() > (rest[-1] - rest[0]) * (1 if extreme < 0 else 5)
            if is_far or extreme < 0 <= rest[0]:
                found |= values == extreme
    return found


def _note_blanks(table: Table, column: Column, rows: Ints, trail: Trail) -> None:
    codes = np.unique(column.codes[rows])
    markers = [code for code in codes if is_missing(column.texts[code])]
    is_marked = np.isin(column.codes[rows], markers)
    if is_marked.any():
        texts = quoted_list([column.texts[code] or "(blank)" for code in markers])
        trail.note(
            f"No value in {counted(is_marked.sum(), 'cell')}, written {texts} "
            f"({row_list(table.rows[rows[is_marked]] + 1)})."
        )
    if len(unreadable := rows[~is_marked]):
        trail.note(
            f"Took {counted(len(unreadable), 'unreadable cell')} as missing: "
            f"{table.cited(column, unreadable)}."
        )


def _note_notation(column: Column, mark: str, trail: Trail) -> None:
    """One example of each way in which the numbers are dressed up."""
    dressed = {_BARE_NUMBER.sub("", text): text for text in reversed(column.sample)}
    unit = _unit(column)
    numbers = {text: to_number(text, mark, unit) for dress, text in dressed.items() if dress}
    examples = [f"{quoted(t)} as {_shown(n)}" for t, n in numbers.items() if not np.isnan(n)]
    if examples:
        trail.note(f"Read {', '.join(examples[:5])}, and other cells likewise.")
