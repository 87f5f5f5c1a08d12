"""Finding the table in a sheet: where the data start and end, and what the columns are called."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from lagwise.errors import ReadError
from lagwise.reading.calendars import Ints
from lagwise.reading.number_cells import is_missing, is_number, take_apart
from lagwise.reading.table import Cells, Column, Sheet, Table, filled_forward, spread
from lagwise.reading.time_columns import is_written_date
from lagwise.reading.wording import counted, quoted, row_list
from lagwise.reading.words import mentions_time

_SAMPLED_ROWS = 120
_SAMPLED_COLUMNS = 60
_HEADER_SEARCH = 40  # rows above the data


def find_table(sheet: Sheet, header_row: int | None) -> Table | None:
    """The table whose rows are observations, or None where the sheet holds no numbers."""
    rows = sheet.filled_rows[sheet.filled_rows >= (header_row or 0)]
    anchor = _anchor_column(sheet.cells[rows[spread(len(rows), _SAMPLED_ROWS)], :_SAMPLED_COLUMNS])
    if anchor is None:
        return None
    body = _body(sheet.cells, rows, anchor)
    if header_row is None:
        header_rows = _header_rows(sheet.cells, body, anchor)
    else:
        header_rows = (header_row - 1,) if header_row else ()
    headers = _aligned_headers(sheet, header_rows, body)
    body = _with_blank_lines(sheet, body)
    positions = np.flatnonzero((sheet.cells[body] != "").any(axis=0))
    columns = named_columns(sheet.cells[body], headers, positions)
    return Table(sheet, columns, body, header_rows, surroundings(sheet, body, header_rows))


def named_columns(cells: Cells, headers: Cells, positions: Ints) -> tuple[Column, ...]:
    """Columns labelled by their header cells, each label different from the others."""
    # A group heading stands over several columns, but is written only over the first.
    spanned = [np.where(headers[-1] != "", filled_forward(row), row) for row in headers[:-1]]
    rows = [*spanned, *headers[-1:]]
    names = [
        tuple(dict.fromkeys(" ".join(row[p].split()) for row in rows if row[p])) for p in positions
    ]
    labels = [" ".join(name) for name in names]
    repeats = Counter(labels)
    return tuple(
        Column.of(
            cells[:, p],
            label
            if label and repeats[label] == 1
            else f"{label} (column {p + 1})"
            if label
            else f"Column {p + 1}",
            int(p),
            name,
        )
        for p, label, name in zip(positions, labels, names, strict=True)
    )


def surroundings(sheet: Sheet, body: Ints, header_rows: tuple[int, ...]) -> tuple[str, ...]:
    """Notes on the rows that are neither header nor data."""
    outside = np.setdiff1d(sheet.filled_rows, [*header_rows, *body])
    notes = [] if header_rows else ["The table has no header, so its columns are numbered."]
    for place, rows in (
        ("above", outside[outside < body[0]]),
        ("below", outside[outside > body[0]]),
    ):
        if len(rows):
            first = quoted(" ".join(sheet.cells[rows[0]]))
            notes.append(
                f"Skipped {counted(len(rows), 'row')} {place} the data ({row_list(rows + 1)}), such as {first}."
            )
    return tuple(notes)


def is_figure(text: str) -> bool:
    """A number, perhaps with a unit after it."""
    return is_number(text) or ((written := take_apart(text)) is not None and len(written.unit) <= 4)


def _is_datum(text: str) -> bool:
    return is_figure(text) or is_written_date(text)


def _counts(sample: Cells, test: Callable[[str], bool]) -> Ints:
    return np.array([sum(map(test, filter(None, column))) for column in sample.T], np.int64)


def _anchor_column(sample: Cells) -> int | None:
    """The column that tells data rows from others: the dates, or else the first of numbers."""
    numbers, dates = _counts(sample, is_figure), _counts(sample, is_written_date)
    if not numbers.any():
        return None
    if dates.max() >= max(2, 0.3 * numbers.max()):
        return int(np.argmax(dates >= 0.9 * dates.max()))
    return int(np.argmax(numbers >= 0.7 * numbers.max()))


def _body(cells: Cells, rows: Ints, anchor: int) -> Ints:
    """From the first run of data rows to the last data row."""

    def is_anchored(row: int) -> bool:
        return _is_datum(cells[row, anchor])

    def width(row: int) -> int:
        return sum(map(_is_datum, filter(None, cells[row, :_SAMPLED_COLUMNS])))

    needed = min(2, int(np.median([width(row) for row in rows[spread(len(rows), 21)]])))

    def starts_run(at: int) -> bool:
        following = rows[at + 1 : at + 4]
        is_data = is_anchored(rows[at]) and width(rows[at]) >= needed
        return is_data and 2 * sum(map(is_anchored, following)) >= len(following)

    first = next(filter(starts_run, range(len(rows))), 0)
    while (
        first and rows[first - 1] == rows[first] - 1 and _continues(cells[rows[first - 1]], anchor)
    ):
        first -= 1
    last = next((at for at in range(len(rows) - 1, first, -1) if is_anchored(rows[at])), first)
    while (
        last + 1 < len(rows)
        and rows[last + 1] == rows[last] + 1
        and _is_gap(cells[rows[last + 1]], anchor)
    ):
        last += 1
    return rows[first : last + 1]


def _continues(row: Cells, anchor: int) -> bool:
    """Whether a row just above the first full one is data with its values missing."""
    return _is_datum(row[anchor]) or _is_gap(row, anchor)


def _is_gap(row: Cells, anchor: int) -> bool:
    """A row that lacks the anchor but holds other data, and no words."""
    return (
        is_missing(row[anchor])
        and any(map(is_written_date, row))
        and all(is_missing(t) or _is_datum(t) for t in row)
    )


def _header_rows(cells: Cells, body: Ints, anchor: int) -> tuple[int, ...]:
    used = (cells[body[spread(len(body), _SAMPLED_ROWS)]] != "").any(axis=0)
    others = used & (np.arange(len(used)) != anchor) if used.sum() > 1 else used
    above = [row for row in range(body[0] - 1, -1, -1)[:_HEADER_SEARCH] if any(cells[row])]

    def names(row: int) -> set[str]:
        return {text for text in cells[row, others] if text and not is_number(text)}

    def heads_time(row: int) -> bool:
        corner = cells[row, anchor]
        if not corner:
            return bool(names(row))
        is_filled = 2 * np.count_nonzero(cells[row, others]) >= others.sum()
        return mentions_time(corner) and is_filled and not any(map(is_written_date, cells[row]))

    main = next(filter(heads_time, above), None)
    if (
        above
        and all(cells[above[0], used])
        and len(names(above[0])) == others.sum()
        and main not in above[:2]
    ):
        main = above[0]
    if main is None:  # Among rows of metadata, the title comes first.
        main = max(reversed(above), key=lambda row: len(names(row)), default=None)
    if main is None or not (heads_time(main) or names(main)):
        return ()
    block = [main]
    while (
        len(block) < 3 and block[0] - 1 in above and _tops(cells, block[0] - 1, anchor, heads_time)
    ):
        block.insert(0, block[0] - 1)
    return tuple(block)


def _tops(cells: Cells, row: int, anchor: int, heads_time: Callable[[int], bool]) -> bool:
    """Whether a row belongs to the header below it: one of the two leaves the corner blank."""
    return heads_time(row) and not (cells[row, anchor] and cells[row + 1, anchor])


def _aligned_headers(sheet: Sheet, header_rows: tuple[int, ...], body: Ints) -> Cells:
    headers = sheet.cells[list(header_rows)]
    width = int(sheet.lengths[list(header_rows)].max(initial=0))
    if not 0 < width < sheet.cells.shape[1]:
        return headers
    overflow = sheet.cells[body, width]
    split = [row for row, text in zip(body, overflow, strict=True) if text[:1].isdigit()]
    if split and sheet.separator in (",", " ") and not _has_row_names(sheet, body, width):
        raise ReadError(
            f"There are more cells than headers in {row_list(np.array(split) + 1)}: a number or "
            f"date seems to be split at {quoted(sheet.separator) if sheet.separator == ',' else 'a space'}. "
            "Put such cells in quotes, or choose another separator."
        )
    return np.roll(headers, 1, axis=1) if _has_row_names(sheet, body, width) else headers


def _has_row_names(sheet: Sheet, body: Ints, width: int) -> bool:
    """R writes no header cell over its row names, which are dates or count from 1."""
    names = sheet.cells[body[:3], 0]
    is_index = list(names) == ["1", "2", "3"] or (
        is_written_date(names[0])
        and not mentions_time(sheet.cells[body[0] - 1, 0])
        and sheet.separator != ","
    )
    return is_index and bool(np.all(sheet.cells[body, width] != ""))


def _with_blank_lines(sheet: Sheet, body: Ints) -> Ints:
    """In a single column, a blank line is a missing value, unless every other line is blank."""
    span = np.arange(body[0], body[-1] + 1)
    is_single_column = (sheet.cells[body] != "").any(axis=0).sum() == 1
    return span if is_single_column and len(body) > 0.6 * len(span) else body
