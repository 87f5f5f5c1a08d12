"""A whole column as numbers: its decimal mark, its unit and its markers for missing values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from lagwise.core.calendars import Floats, Ints, Mask
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.dates.candidates import holds_dates, time_parts
from lagwise.io.decisions import Stage, decided, question
from lagwise.io.numbers.cells import (
    DURATION,
    LARGEST,
    YES_NO,
    is_missing,
    is_number,
    possible_marks,
    take_apart,
    to_hours,
    to_number,
)
from lagwise.io.tables.table import CellTable, Column, evenly_spaced, kept_with_table
from lagwise.io.wording import quoted, quoted_list, row_list

_SENTINEL = re.compile(r"-9{2,}(\.9+)?|-9\.9{2,}|9{3,}(\.9+)?|-?1e\+3\d")
_BARE_NUMBER = re.compile(r"^[-+]|\d[eE][-+]?\d|[\d.,\s'’]")
_CODE = re.compile(r"[A-Z]+ ?\d+[A-Z]?|\d+[A-Z]")
_ONE_GROUP = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![\d.,])")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")


@kept_with_table
def numeric_columns(table: CellTable) -> list[Column]:
    """The columns that hold numbers and are no part of a date."""
    in_time = time_parts(table)
    found = [column for column in table.columns if column not in in_time and holds_numbers(column)]
    return [column for column in found if not _holds_codes(column)] or found


def _holds_codes(column: Column) -> bool:
    """Recurring cells such as "R1" or "2B" are names, though one alone could be money."""
    recur = 3 * len(column.texts) <= len(column.codes)
    return column.plain is None and recur and _all_present(column, _CODE.fullmatch)


def holds_numbers(column: Column) -> bool:
    """Whether half of the distinct texts, or half of the cells, are numbers."""
    if column.plain is not None or _holds_durations(column):
        return bool(column.sample) and not holds_dates(column)
    unit = _suffix(column)

    def are_numbers(texts: Iterable[str]) -> bool:
        present = [text.removesuffix(unit) for text in texts if not is_missing(text)]
        return 2 * sum(map(is_number, present)) >= len(present) > 0

    cells = column.at(evenly_spaced(len(column.codes), 50))
    return (are_numbers(column.sample) or are_numbers(cells)) and not holds_dates(column)


def holds_yes_no(column: Column) -> bool:
    return _all_present(column, lambda text: text.lower() in YES_NO)


def _holds_durations(column: Column) -> bool:
    return _all_present(column, DURATION.fullmatch)


def _all_present(column: Column, test: Callable[[str], object]) -> bool:
    return all(test(t) or is_missing(t) for t in column.sample) and any(map(test, column.sample))


def read_values(
    table: CellTable, column: Column, rows: Ints, choices: ReadChoices
) -> Stage[Floats]:
    """The values of the rows, with a note on every cell that is not taken as written."""
    mark = yield from _choose_mark(table, column, choices)
    values = _parsed(column, mark)[rows]
    blank = rows[np.isnan(values)]
    _refuse_second_header(table, blank)
    yield from _notes_on_blanks(table, column, blank)
    yield _note_on_notation(column, mark)
    if (sentinels := sentinel_cells(values)).any():
        yield decided("keep_sentinels", bool(choices.keep_sentinels))
        if not choices.keep_sentinels:
            yield (
                f"Took {values[sentinels][0]:g} as a marker for a missing value in "
                f"{counted(sentinels.sum(), 'cell')} ({row_list(table.rows[rows[sentinels]] + 1)})."
            )
            values[sentinels] = np.nan
    return values


def read_other(table: CellTable, column: Column, rows: Ints, decimal: str | None) -> Floats:
    """The values of a column that may become a regressor."""
    if holds_yes_no(column):
        return column.mapped(lambda text: YES_NO.get(text.lower(), np.nan))[rows]
    mark = _proven_mark(column) or decimal or _likely_mark(table, column) or "."
    values = _parsed(column, mark)[rows]
    return np.where(sentinel_cells(values), np.nan, values)


@kept_with_table
def _parsed(column: Column, mark: str) -> Floats:
    if column.plain is not None and mark == ".":
        return np.where(np.abs(column.plain) < LARGEST, column.plain, np.nan)[column.codes]
    if _holds_durations(column):
        return column.mapped(to_hours)
    return column.mapped(partial(to_number, decimal=mark, unit=_suffix(column)))


@kept_with_table
def _suffix(column: Column) -> str:
    """The text, such as "kg", that follows most numbers of the column."""
    if column.plain is not None:
        return ""
    units = Counter(written.unit for text in column.sample if (written := take_apart(text)))
    unit, count = units.most_common(1)[0] if units else ("", 0)
    is_code = len(unit) == 1 and unit.isalpha() and not column.sample[0].endswith(f" {unit}")
    return unit if count >= 0.8 * units.total() and len(unit) <= 8 and not is_code else ""


def _choose_mark(table: CellTable, column: Column, choices: ReadChoices) -> Stage[str]:
    doubtful = _doubtful_cell(column)
    proven = _proven_mark(column)
    if not (doubtful or proven or choices.decimal):
        return "."
    mark = choices.decimal or proven or _likely_mark(table, column)
    cell = doubtful or next(filter(possible_marks, column.texts), "")
    examples = {
        m: cell and f"{cell} is {_shown(to_number(cell, m, _suffix(column)))}" for m in ".,"
    }
    yield (decision := decided("decimal", mark, examples))
    if mark is None:
        problem = f"Nothing in the file says whether {examples['.']} or {examples[',']}."
        raise question(problem, decision.options(choices))
    if cell and (mark == "," or (not proven and (table.sheet.separator != "," or "," in cell))):
        name = "comma" if mark == "," else "point"
        yield f"Numbers were read with a decimal {name}: {examples[mark]}."
    return mark


def _shown(number: float) -> str:
    return "unreadable" if np.isnan(number) else f"{number:.12g}"


@kept_with_table
def _doubtful_cell(column: Column) -> str | None:
    """A cell such as "1.234", which is a number under both marks."""
    grouped = filter(_ONE_GROUP.search, column.texts)
    return next((text for text in grouped if len(possible_marks(text)) == 2), None)


@kept_with_table
def _proven_mark(column: Column) -> str | None:
    if column.plain is not None:
        return "." if "." in (possible_marks(t) for t in column.texts if "." in t) else None
    return _majority_mark(column.sample) or _majority_mark(column.texts)


def _majority_mark(texts: Iterable[str]) -> str | None:
    marked = (text for text in texts if "." in text or "," in text)
    proofs = Counter(marks for marks in map(possible_marks, marked) if len(marks) == 1)
    return max(proofs, key=proofs.__getitem__, default=None)


def _likely_mark(table: CellTable, column: Column) -> str | None:
    """The mark for a column in which every mark has three digits after it."""
    cell = _doubtful_cell(column)
    if cell is None:
        return "."
    if _crosses_a_thousand(column):
        return "," if "." in cell else "."
    separator = table.sheet.separator
    has_dotted_dates = any(_DOTTED_DATE.match(c.sample[0]) for c in table.columns[:200] if c.sample)
    is_english = separator != ";" and not has_dotted_dates and ("." in cell or separator == ",")
    return _mark_elsewhere(table) or ("." if is_english else None)


@kept_with_table
def _mark_elsewhere(table: CellTable) -> str | None:
    return _majority_mark(text for c in numeric_columns(table)[:200] for text in c.sample)


def _crosses_a_thousand(column: Column) -> bool:
    """ "987" beside "1.234": the mark appears just where a fourth digit does."""
    digits = [written.digits for text in column.sample if (written := take_apart(text))]
    unmarked = [len(text) for text in digits if text.isdigit()]
    before_mark = [len(text) - 4 for text in digits if not text.isdigit()]
    return max(unmarked, default=0) == 3 and min(before_mark, default=3) < 3


def sentinel_cells(values: Floats) -> Mask:
    """Cells such as -999 that lie far outside all other values."""
    markers = []
    for end in (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)):
        if _SENTINEL.fullmatch(f"{end:.12g}"):
            rest = np.setdiff1d(values[~np.isnan(values)], end)
            if len(rest) >= 3:
                is_far = abs(rest - end).min() > np.ptp(rest) * (1 if end < 0 else 5)
                if is_far or end < 0 <= rest[0]:
                    markers.append(end)
    return np.isin(values, markers)


def _refuse_second_header(table: CellTable, rows: Ints) -> None:
    """A row of names among the data starts another table, unless it heads a page of dated rows."""
    for row in table.rows[rows[rows < len(table.rows) - 3][:1_000]] if table.header_rows else ():
        cells, header = table.sheet.cells[[row, table.header_rows[-1]]].tolist()
        names = {text for text in cells[:50] if not (is_missing(text) or re.search(r"\d", text))}
        is_new_page = cells == header and time_parts(table)
        if (
            len(names) == len(table.columns) > 1
            and table.sheet.cells[row + 1, 0][:1].isdigit()
            and not is_new_page
        ):
            raise ReadError(
                f"Row {row + 1} ({quoted(' '.join(cells))}) seems to be the header of another "
                "table. Keep one table in the file."
            )


def _notes_on_blanks(table: CellTable, column: Column, rows: Ints) -> Iterator[str]:
    is_marked = np.fromiter(map(is_missing, column.at(rows)), bool)
    if markers := column.present(rows[is_marked]):
        texts = quoted_list([text or "(blank)" for text in markers])
        written = f", written {texts}" if any(markers) else ""
        cited = row_list(table.rows[rows[is_marked]] + 1)
        yield f"No value in {counted(is_marked.sum(), 'cell')}{written} ({cited})."
    if len(unreadable := rows[~is_marked]):
        cited = table.cited(column, unreadable)
        yield f"Took {counted(len(unreadable), 'unreadable cell')} as missing: {cited}."


def _note_on_notation(column: Column, mark: str) -> str:
    """One example of each way in which the numbers are dressed up."""
    if _holds_durations(column):
        return "Read the durations as hours: 1:30 is 1.5."
    dressed = {_BARE_NUMBER.sub("", text): text for text in reversed(column.sample)}
    numbers = {
        text: to_number(text, mark, _suffix(column)) for dress, text in dressed.items() if dress
    }
    examples = [f"{quoted(t)} as {_shown(n)}" for t, n in numbers.items() if not np.isnan(n)]
    return f"Read {', '.join(examples[:5])}, and other cells likewise." if examples else ""
