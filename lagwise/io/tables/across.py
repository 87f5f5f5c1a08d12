"""Tables whose time runs across the columns, unrolled to one row per value."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lagwise.core.calendars import Ints
from lagwise.core.wording import counted
from lagwise.io.dates.candidates import holds_dates, is_written_date
from lagwise.io.dates.cells import is_clock, is_part_of_year, meanings
from lagwise.io.dates.numeric import YEARS
from lagwise.io.limits import require_allowed_shape
from lagwise.io.numbers.cells import is_missing, is_number
from lagwise.io.tables.groups import count_groups, first_rows, group_codes
from lagwise.io.tables.headers import filled_down, named_columns
from lagwise.io.tables.layout import is_figure, rows_below, surroundings
from lagwise.io.tables.table import Cells, CellTable, Column, Sheet, normalised
from lagwise.io.wording import quoted, quoted_list
from lagwise.io.words import folded, is_price, unit_named

_SEARCHED_ROWS = 60
_COUNTED = re.compile(r"(w|wk|week|d|day|m|month|q|quarter|p|period|t)[-_ ]?([0-9]{1,4})", re.I)
_FEWEST_COUNTED = 6
_MOST_MEASURES = 8
_MOST_LEVELS = 3  # rows between the years and the months of one header
_SAP_MONTH = re.compile(r"^0(0[1-9]|1[0-2])\.((?:19|20)\d\d)$")
# After a column of years, headers 1 to 12 are months; and so on.
_NUMBERED = {"year": ("Month", 12), "month": ("Day", 31), "date": ("Hour", 24)}


def unroll(sheet: Sheet, header_row: int | None, filtered: tuple[str, ...]) -> CellTable | None:
    """The unrolled table, or None where no row of periods heads columns of numbers.

    The columns called `filtered` stay as they are, even if they name measures.
    """
    if sheet.codes.shape[1] < 3:  # two periods and a label
        return None
    rows = sheet.filled_rows
    for row in rows[:_SEARCHED_ROWS] if header_row is None else rows[rows == header_row - 1]:
        header = _aligned_header(sheet, row)
        label, periods = (
            _numbered_periods(header)
            or _counted_periods(sheet, row, header)
            or _named_periods(sheet.cells, row, header)
        )
        positions = np.flatnonzero(periods != "")
        if _are_enough(sheet, row, positions) and len(
            body := _rows_of_numbers(sheet, row, positions)
        ):
            return _melt(sheet, int(row), body, label, periods, filtered)
        figures = [text for text in header[:50] if is_number(text) and not YEARS.spelled_out(text)]
        if len(figures) >= 3 and not len(positions):
            break  # The data have begun.
    return None


def unroll_few(sheet: Sheet, filtered: tuple[str, ...]) -> CellTable | None:
    """One or two dates may head a table that is known to run across, as next month's does."""
    for row in sheet.filled_rows[:_SEARCHED_ROWS]:
        header = _aligned_header(sheet, row)
        periods = np.where([is_written_date(text) for text in header], header, "")
        positions = np.flatnonzero(periods != "")
        if positions.any() and len(body := _rows_of_numbers(sheet, row, positions)):
            return _melt(sheet, int(row), body, "Period", periods, filtered)
    return None


def _aligned_header(sheet: Sheet, row: int) -> Cells:
    """Columns aligned with spaces have no cell for a blank corner."""
    below = sheet.lengths[row + 1 : row + 2]
    lacks_corner = sheet.separator == " " and list(below) == [sheet.lengths[row] + 1]
    return np.roll(sheet.cells[row], int(lacks_corner))


def _are_enough(sheet: Sheet, row: int, positions: Ints) -> bool:
    """Two periods could be chance, unless they are years with the months down the side."""
    below = sheet.cells[row + 1 : row + 3, 0]
    is_misaligned = (
        sheet.separator == " " and 0 in positions and sheet.cells.shape[1] > sheet.lengths[row]
    )
    return not is_misaligned and (
        len(positions) > 2 or (len(positions) == 2 and all(map(is_part_of_year, below)))
    )


def _numbered_periods(header: Cells) -> tuple[str, Cells] | None:
    numbers = [text.lstrip("0") for text in header[:40]]
    start = numbers.index("1") if "1" in numbers[1:] else 0
    label, count = _NUMBERED.get(unit_named(header[start - 1]) or "", ("", 0))
    if start and count and numbers[start : start + count] == [str(n + 1) for n in range(count)]:
        return label, np.where(np.isin(np.arange(len(header)) - start, range(count)), header, "")
    return None


def _counted_periods(sheet: Sheet, row: int, header: Cells) -> tuple[str, Cells] | None:
    """Headers that count on, such as W0 to W51 or d_1 to d_1913, with no year to go with them."""
    matches = list(map(_COUNTED.fullmatch, header))
    found = list(filter(None, matches))
    if len(found) < _FEWEST_COUNTED or len({match[1] for match in found}) > 1:
        return None
    start = matches.index(found[0])
    around = [*sheet.cells[row - 1 : row].ravel(), *sheet.cells[row + 1 : row + 2, :start].ravel()]
    has_years = any(map(YEARS.spelled_out, around))
    if has_years or not start or set(np.diff([int(match[2]) for match in found])) != {1}:
        return None
    return "Period", np.array([match[2] if match else "" for match in matches], object)


def _named_periods(cells: Cells, row: int, header: Cells) -> tuple[str, Cells]:
    """The header's cells that name periods, spelled in full, and "" for all others."""
    above = _years_above(cells, row)
    header = np.array([_SAP_MONTH.sub(r"\2-\1", text) for text in header], object)
    if above is not None and _are_month_numbers(header):
        header = np.array([f"M{text}" if text.isdigit() else text for text in header], object)
    kinds = [_kind(text) for text in header]
    kind = max(("date", "month", "part", "clock", "year"), key=kinds.count)
    is_period = np.array(kinds) == kind
    periods = np.where(is_period, header, "")
    if kind in ("month", "part") and above is not None:
        periods = _with_years(periods, above)
    named = periods[is_period]
    is_header = (
        len(set(named)) >= 0.9 * len(named) > 0
        and len(named) >= 0.4 * np.count_nonzero(header)
        and (kind != "year" or _steps_evenly(named))
        # Years or quarters over a row of months are only the top of a header.
        and not any(
            _are_month_numbers(below) or sum(map(is_part_of_year, below)) >= len(named)
            for below in cells[row + 1 : row + 1 + _MOST_LEVELS, np.argmax(is_period) :]
        )
    )
    label = {"year": "Year", "clock": "Hour"}.get(kind, "Period")
    return label, np.where(is_header, periods, "")


def _years_above(cells: Cells, row: int) -> Cells | None:
    """One year alone counts only in the very next row: further up, it may be a base year."""
    for distance, above in enumerate(cells[max(row - _MOST_LEVELS, 0) : row][::-1]):
        if len(set(filter(YEARS.spelled_out, above))) > bool(distance):
            return above
    return None


def _with_years(parts: Cells, above: Cells) -> Cells:
    """Each round of the months takes the year that stands anywhere over it, or else the next."""
    positions = np.flatnonzero(parts)
    dated = parts.copy()
    year = 0
    days = [meanings(f"2004 {folded(text)}")["day-first"] for text in parts[positions]]
    steps = np.sign(np.diff([(day.year * 12 + day.month) * 32 + day.day for day in days]))
    onward = -1 if steps.sum() < 0 else 1
    start = 0
    for run in np.split(positions, np.flatnonzero(steps != onward) + 1):
        written = list(filter(None, map(YEARS.spelled_out, above[start : run[-1] + 1])))
        year = int(written[-1]) if written else year + onward
        start = run[-1] + 1
        dated[run] = f"{year} " + parts[run]
    return dated


def _kind(text: str) -> str:
    if not text or is_number(text):
        return "year" if YEARS.spelled_out(text) else ""
    if is_part_of_year(text):
        return "month" if is_written_date(text) else "part"
    return "date" if is_written_date(text) else "clock" if is_clock(text) else ""


def _are_month_numbers(cells: Cells) -> bool:
    numbers = [int(text) for text in cells if re.fullmatch("[0-9]{1,2}", text)]
    return len(set(numbers)) == max(numbers, default=0) == 12 and {*np.diff(numbers)} <= {1, -11}


def _steps_evenly(years: Cells) -> bool:
    steps = np.diff([int(year[:4]) for year in years])
    return len(set(np.sign(steps))) == 1 and np.isin(abs(steps), (1, 2, 5, 10)).mean() >= 0.8


def _rows_of_numbers(sheet: Sheet, header_row: int, positions: Ints) -> Ints:
    """The rows from the header to the last that holds a number under a period."""
    below = rows_below(sheet, header_row + 1)
    sample = sheet.cells[np.ix_(below[:30], positions[-200:])].ravel().tolist()
    present = [text for text in sample if not is_missing(text)]
    if sum(is_figure(text) and not is_written_date(text) for text in present) <= 0.6 * len(present):
        return below[:0]
    last = next(row for row in below[::-1] if any(map(is_figure, sheet.cells[row, positions])))
    return below[below <= last]


def _melt(
    sheet: Sheet, header_row: int, body: Ints, label: str, periods: Cells, filtered: tuple[str, ...]
) -> CellTable | None:
    positions = np.flatnonzero(periods != "")
    header = _aligned_header(sheet, header_row)
    if (above := _years_above(sheet.cells, header_row)) is not None:
        header = np.where(header == "", above, header)  # a label may be merged downwards
    labels = filled_down(named_columns(sheet, body, header[None], positions[0]))
    is_dated_down = any(holds_dates(c) and not any(map(is_part_of_year, c.sample)) for c in labels)
    if is_dated_down and label not in ("Day", "Hour"):
        return None
    require_allowed_shape(len(body) * len(positions), len(labels) + 2, sheet.limit)
    notes = (*surroundings(sheet, body, (header_row,)), *_notes(header, positions))
    codes = sheet.codes[np.ix_(body, positions)]
    values = [sheet.column(codes.ravel(), "Value")]
    firsts = np.arange(len(body))
    for column in labels:
        if normalised(column.label) not in filtered and (found := _items(column, labels)):
            items, firsts = found
            grid = np.zeros((len(column.texts), len(firsts), len(positions)), codes.dtype)
            grid[column.codes, items] = codes
            measures = zip(column.texts, grid, strict=True)
            values = [sheet.column(x.ravel(), name, -1, name) for name, x in measures if x.any()]
            labels = tuple(replace(c, codes=c.codes[firsts]) for c in labels if c is not column)
            break
    columns = (
        *(_repeated(column, len(positions)) for column in labels),
        Column.of(np.tile(periods[positions], len(firsts)), label),
        *values,
    )
    rows = np.repeat(body[firsts], len(positions))
    origins = np.tile(positions, len(firsts))
    return CellTable(sheet, columns, rows, (header_row,), notes, origins)


def _items(column: Column, labels: tuple[Column, ...]) -> tuple[Ints, Ints] | None:
    """Each row's item and each item's first row, if the column names measures: units, price."""
    others = [other.codes for other in labels if other is not column]
    if not (
        others and 1 < len(column.texts) <= _MOST_MEASURES and any(map(is_price, column.texts))
    ):
        return None
    firsts = first_rows(items := group_codes(*others))
    is_crossed = count_groups(items, column.codes) == len(items) > len(firsts)
    return (items, firsts) if is_crossed and all(column.texts) else None


def _repeated(column: Column, times: int) -> Column:
    """A label column, once for each period. A corner cell such as "Date" heads the row instead."""
    holds_names = not any(_kind(text) or is_number(text) for text in column.sample)
    label = "Series" if holds_names and column.names_time else column.label
    return replace(column, label=label, codes=np.repeat(column.codes, times))


def _notes(header: Cells, positions: Ints) -> Iterator[str]:
    first, last = map(quoted, header[positions[[0, -1]]])
    columns = counted(len(positions), "column")
    yield f"Time runs across {columns}, {first} to {last}; they were unrolled."
    if others := [*filter(None, np.delete(header, positions)[positions[0] :])]:
        yield f"Left out the columns {quoted_list(others)}."
