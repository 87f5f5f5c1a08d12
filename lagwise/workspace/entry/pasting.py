"""Cells that are typed, or copied from a spreadsheet."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lagwise.core.times import extended
from lagwise.core.wording import counted, listed, stamp, stretch
from lagwise.errors import SpecError
from lagwise.io import parse_times
from lagwise.io.numbers.cells import YES_NO, is_missing, is_number, possible_marks
from lagwise.workspace.entry import typed

_IN_PERCENT = re.compile(r"%|percent|pct|discount|rate", re.IGNORECASE)


def parse_pasted(
    text: str, grid: pd.DataFrame, past: pd.DataFrame, row: int = 0, column: int = 0
) -> pd.DataFrame:
    """The pasted cells under the grid's labels, NaN where there are none.

    They spread down and to the right from the given cell, unless a leading column of dates or a
    header that names columns of the grid says where they go. A change, such as +10%, applies to the
    grid's value, or to the last of the `past` ones.
    """
    rows = [[cell.strip() for cell in re.split("[\t;]", line)] for line in text.splitlines()]
    while rows and not any(rows[-1]):
        rows.pop()
    names = list(grid.columns)
    has_header = len(rows) > 1 and any(c and not is_value(c) for c in rows[0][1:] or rows[0])
    header = rows.pop(0) if has_header else []
    if not rows:
        raise SpecError("The pasted text holds no numbers. Copy the cells from a spreadsheet.")
    cells = pd.DataFrame(rows).fillna("")
    has_times = _has_times(cells, header, grid)
    if len(cells) == 1 == len(names) and not has_times:  # copied across
        cells = cells.T.reset_index(drop=True)
    places = places_of(list(cells.pop(0)), grid.index) if has_times else row + np.arange(len(cells))
    if (is_outside := (places < 0) | (places >= len(grid))).any():
        raise SpecError(
            f"{counted(is_outside.sum(), 'pasted row')} would fall outside the grid, which runs "
            f"from {stretch(grid.index)}. Copy fewer, or raise the "
            "horizon."
        )
    if len(twice := places[pd.Index(places).duplicated()]):
        when = stamp(grid.index[twice[0]])
        raise SpecError(f"Several pasted rows are for {when}. Keep one of them.")
    current = pd.concat([past[names], grid]).ffill().iloc[len(past) :]
    mark = decimal_mark(cells.to_numpy().flat)
    filled = grid * math.nan
    for name, source in _sources(header, list(cells), names, column).items():
        for place, cell in zip(places, cells[source], strict=True):
            if entry := driver_amount(cell, past[name], mark):
                filled.iloc[place, names.index(name)] = entry.of(current[name].iloc[place])
    return filled


def _has_times(cells: pd.DataFrame, header: list[str], grid: pd.DataFrame) -> bool:
    """Years and step numbers look like values, so they count only if they name the grid's rows."""
    if cells.shape[1] == 1 or (header and header[0] in grid):
        return False
    first = [cell for cell in cells[0] if cell]
    if not all(map(is_value, first)) or (len(cells) > 1 and cells.shape[1] > grid.shape[1]):
        return True
    labels = set(map(str, getattr(grid.index, "year", grid.index)))
    return len(labels) == len(grid) and bool(first) and set(first) <= labels


def places_of(texts: list[str], index: pd.Index) -> np.ndarray:
    """The place among the times that each text names; -1 for a blank, or one outside them."""
    if not isinstance(index, pd.DatetimeIndex):
        times = pd.Index([typed.whole(text) for text in texts], float)
        known = index
    else:
        times = parse_times(texts, index)
        known = index.tz_localize(None)
        if unread := [text for text in np.array(texts)[times.isna()] if text]:
            raise SpecError(
                f"The cell {str(unread[0])[:40]!r} is no date with a year. Write dates as "
                "2025-06-01."
            )
        if (extended(index, after=1)[1] - index[0]).days >= 28 and known.is_month_start.all():
            times = _period_starts(times, index)
    firsts = np.flatnonzero(~known.duplicated())  # an hour comes twice when the clocks go back
    places = np.append(firsts, -1)[known[firsts].get_indexer(times)]
    if (between := (places < 0) & (times > known[0]) & (times < known[-1])).any():
        after = known.searchsorted(times[between][0])
        raise SpecError(
            f"{texts[between.argmax()][:40]!r} falls between the periods {stamp(index[after - 1])} "
            f"and {stamp(index[after])}. Date each row as the data are dated."
        )
    return places


def _period_starts(times: pd.DatetimeIndex, index: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """A month is often dated by another of its days, and a quarter or a year by its last."""
    starts = extended(index, 1, 1).tz_localize(None)
    months = times.to_period("M").to_timestamp()
    ending = (starts[1:] - pd.DateOffset(months=1)).get_indexer(months)
    return months.where(ending < 0, starts[ending])


def pasted_line(text: str) -> list[str]:
    """The cells of one row, or of one column."""
    rows = [line.split("\t") for line in text.rstrip("\r\n").splitlines()] or [[""]]
    if len(rows) > 1 and (width := max(map(len, rows))) > 1:
        raise SpecError(
            f"The pasted block has {len(rows):,} rows and {width:,} columns. Copy one row, with a "
            "value for each period."
        )
    return [cell.strip() for row in rows for cell in row]


def _sources(header: list[str], pasted: list[int], names: list[str], first: int) -> dict[str, int]:
    """For each column of the grid, the pasted one that fills it."""
    headers = {header[at]: at for at in pasted if at < len(header)}
    if headers.keys() & set(names):
        if others := [each for each in headers if each not in names]:
            raise SpecError(f"{listed(others)} is no driver in use. Copy only {listed(names)}.")
        return headers
    if len(pasted) > len(names[first:]):
        raise SpecError(
            f"The pasted text has {counted(len(pasted), 'column')} of values, and there is room "
            f"only for {listed(names[first:])}. Copy just those, with or without the dates."
        )
    return dict(zip(names[first:], pasted, strict=False))


def is_value(cell: str) -> bool:
    return is_number(cell.lstrip("+-=")) or is_missing(cell) or cell.lower() in YES_NO


def decimal_mark(cells: Iterable[str]) -> str:
    """What the unambiguous cells use. Without any, "1,234" has a thousands mark."""
    marks = Counter(map(possible_marks, cells))
    return "," if marks[","] > marks["."] else "."


def driver_amount(cell: str, past: pd.Series, mark: str) -> typed.Amount | None:
    """None for a blank. "10%" is a value only for a driver that is named as in percent."""
    if cell.lower() in YES_NO:
        return typed.Amount("set", YES_NO[cell.lower()])
    if is_missing(cell):
        return None
    if cell[0].isdigit() and _IN_PERCENT.search(str(past.name)) and past.abs().max() > 1:
        cell = cell.removesuffix("%")
    return typed.amount(cell, "value" if past.min() < 0 else "either", mark)
