"""Rows without dates, taken in the order of the file."""

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats, Ints
from lagwise.core.frequency import FREQUENCIES, UNDATED, frequency_named
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import LimitError, ReadError
from lagwise.io.series.placement import Placement
from lagwise.io.tables.table import Table
from lagwise.io.trail import Trail
from lagwise.io.wording import row_list
from lagwise.io.words import is_total


def place_in_file_order(table: Table, rows: Ints, values: Floats, trail: Trail) -> Placement:
    frequency = frequency_named(trail.choices.frequency or UNDATED.name)
    names = {name: name.capitalize() for name in (*FREQUENCIES, frequency.name)}
    trail.offer("frequency", "Frequency", names, frequency.name)
    trail.note("There are no dates, so the values were taken in file order, evenly spaced.")
    if any(is_total(column.texts[column.codes[rows[-1]]]) for column in table.columns):
        trail.note(f"Left out the total in {row_list(table.rows[rows[-1:]] + 1)}.")
        rows, values = rows[:-1], values[:-1]
    observed = np.flatnonzero(~np.isnan(values))
    if len(observed) < 2:
        raise ReadError(
            f"The chosen rows hold {counted(len(observed), 'number')}; a series needs at least "
            "two. "
            "Check the value column and the separator."
        )
    length = int(observed[-1] - observed[0]) + 1
    if length > MAX_POINTS:
        raise LimitError(
            f"The series has {length:,} points; the limit is {MAX_POINTS:,}. Keep fewer rows in "
            "the file."
        )
    rows = rows[observed[0] :][:MAX_POINTS]
    return Placement(rows, np.arange(len(rows)), pd.RangeIndex(len(rows)), length, frequency)
