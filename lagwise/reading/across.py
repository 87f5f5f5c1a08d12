"""Tables whose time runs across the columns, unrolled to one row per value."""

from dataclasses import replace

import numpy as np

from lagwise.reading.calendars import Ints
from lagwise.reading.date_cells import is_clock, is_part_of_year
from lagwise.reading.headers import named_columns
from lagwise.reading.layout import is_figure, surroundings
from lagwise.reading.number_cells import is_missing, is_number
from lagwise.reading.numeric_dates import YEARS
from lagwise.reading.table import Cells, Column, Sheet, Table, filled_forward, require_allowed_shape
from lagwise.reading.time_columns import holds_dates, is_written_date
from lagwise.reading.wording import counted, quoted, quoted_list
from lagwise.reading.words import mentions_time, unit_named

_SEARCHED_ROWS = 60
_MONTH_NUMBERS = [str(month) for month in range(1, 13)]


def unroll(sheet: Sheet, header_row: int | None) -> Table | None:
    """The unrolled table, or None where no row of periods heads columns of numbers."""
    rows = sheet.filled_rows
    for row in rows[:_SEARCHED_ROWS] if header_row is None else rows[rows == header_row - 1]:
        periods = _periods(sheet.cells, row)
        positions = np.flatnonzero(periods != "")
        if _are_enough(sheet, row, positions) and len(
            body := _rows_of_numbers(sheet, row, positions)
        ):
            return _melt(sheet, int(row), periods, body)
        if sum(map(is_number, sheet.cells[row, :50])) >= 3 and not len(positions):
            break  # The data have begun.
    return None


def _are_enough(sheet: Sheet, row: int, positions: Ints) -> bool:
    """Two periods could be chance, unless they are years with the months down the side."""
    below = sheet.cells[row + 1 : row + 3, 0]
    return len(positions) > 2 or (len(positions) == 2 and all(map(is_part_of_year, below)))


def _periods(cells: Cells, row: int) -> Cells:
    """The row's cells that name periods, spelled in full, and "" for all others."""
    texts = cells[row]
    if unit_named(texts[0]) == "year" and [t.lstrip("0") for t in texts[1:13]] == _MONTH_NUMBERS:
        return np.array(["", *(f"M{n}" for n in _MONTH_NUMBERS), *[""] * (len(texts) - 13)], object)
    kinds = [_kind(text) for text in texts]
    kind = max(("date", "month", "part", "clock", "year"), key=kinds.count)
    periods = np.where([found == kind for found in kinds], texts, "")
    named = periods[periods != ""]
    if kind in ("month", "part") and row and any(map(YEARS.spelled_out, cells[row - 1])):
        years = filled_forward(cells[row - 1])
        periods = np.where(periods != "", years + " " + periods, "")
        named = periods[periods != ""]
    is_distinct = len(set(named)) >= 0.9 * len(named)
    is_most = len(named) >= 0.4 * np.count_nonzero(texts)
    heads_years = (
        kind == "year" and _steps_evenly(named) and not _has_months_below(cells, row, periods)
    )
    return (
        periods
        if is_distinct and is_most and (kind != "year" or heads_years)
        else np.full(len(texts), "", object)
    )


def _kind(text: str) -> str:
    if not text or is_number(text):
        return "year" if YEARS.spelled_out(text) else ""
    if is_written_date(text):
        return "date" if any(map(str.isdigit, text)) else "month"
    return "clock" if is_clock(text) else "part" if is_part_of_year(text) else ""


def _steps_evenly(years: Cells) -> bool:
    steps = np.diff([int(year[:4]) for year in years])
    in_order = len(set(np.sign(steps))) == 1
    return in_order and bool(np.mean(np.isin(np.abs(steps), (1, 2, 5, 10))) >= 0.8)


def _has_months_below(cells: Cells, row: int, periods: Cells) -> bool:
    """Years over a row of months are the upper half of a header."""
    return row + 1 < len(cells) and all(map(is_part_of_year, cells[row + 1, periods != ""]))


def _rows_of_numbers(sheet: Sheet, header: int, positions: Ints) -> Ints:
    below = sheet.filled_rows[sheet.filled_rows > header]
    present = [
        t
        for t in sheet.cells[np.ix_(below[:30], positions[-200:])].ravel().tolist()
        if not is_missing(t)
    ]
    if sum(is_figure(t) and not is_written_date(t) for t in present) <= 0.6 * len(present):
        return below[:0]
    holds_number = [any(map(is_figure, filter(None, sheet.cells[row, positions]))) for row in below]
    return below[: np.flatnonzero(holds_number)[-1] + 1]


def _melt(sheet: Sheet, header: int, periods: Cells, body: Ints) -> Table | None:
    positions = np.flatnonzero(periods != "")
    cells = sheet.cells[body]
    left = np.flatnonzero((cells[:, : positions[0]] != "").any(axis=0))
    labels = named_columns(cells, sheet.cells[[header]], left)
    names = periods[positions]
    is_dated_down = any(holds_dates(c) and not is_part_of_year(c.sample[0]) for c in labels)
    if is_dated_down and not is_clock(names[0]):
        return None
    require_allowed_shape(len(body) * len(positions), len(labels) + 2)
    period_label = "Year" if _kind(names[0]) == "year" else "Period"
    columns = (
        *(_repeated(label, len(positions)) for label in labels),
        Column.of(np.tile(names, len(body)), period_label),
        Column.of(cells[:, positions].ravel(), "Value"),
    )
    notes = (*surroundings(sheet, body, (header,)), *_notes(sheet.cells[header], positions))
    rows, origins = np.repeat(body, len(positions)), np.tile(positions, len(body))
    return Table(sheet, columns, rows, (header,), notes, origins)


def _repeated(column: Column, times: int) -> Column:
    """A label column, once for each period. A corner cell such as "Date" heads the row instead."""
    heads_row = mentions_time(column.label) and not any(
        _kind(t) or is_number(t) for t in column.sample
    )
    label = "Series" if heads_row else column.label
    return replace(column, label=label, codes=np.repeat(column.codes, times))


def _notes(header: Cells, positions: Ints) -> list[str]:
    notes = [
        f"Time runs across {counted(len(positions), 'column')}, {quoted(header[positions[0]])} to "
        f"{quoted(header[positions[-1]])}; they were unrolled into one series."
    ]
    others = np.setdiff1d(np.arange(positions[0], len(header)), positions)
    if summaries := [text for text in header[others] if text]:
        notes.append(f"Left out the columns {quoted_list(summaries)}.")
    return notes
