"""Numbers and dates that a user types or pastes, read by the rules for a file's cells."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lagwise.errors import ReadError
from lagwise.io.dates.columns import likeliest, read_times, tied_for_best
from lagwise.io.numbers.cells import possible_marks, to_number
from lagwise.io.tables.table import Column
from lagwise.io.wording import quoted


def parse_number(text: str, decimal: str | None = None) -> float:
    """The number in "6,000", "9,99" or "(1 200 €)". `decimal` settles what the text leaves open."""
    marks = possible_marks(text := text.strip())
    number = to_number(text, marks if len(marks) == 1 else decimal or ".")
    if math.isnan(number):
        raise ReadError(f"{quoted(text)} is not a number. Write it as 1200 or 1,200.5.")
    return number


def parse_times(
    texts: Sequence[str], among: pd.Index | None = None, order: str | None = None
) -> pd.DatetimeIndex:
    """The local time in each text, or NaT. `order`, or else `among`, settles the dates' order."""
    column = Column.of(np.array([text.strip() for text in texts], object), "")
    readings = [each for each in read_times(column, None) if each.years_known] if texts else []
    readings = [each for each in readings if order in each.orders] or readings
    if isinstance(among, pd.DatetimeIndex):
        known = among.tz_localize(None)
        readings = tied_for_best(readings, lambda each: each.index().isin(known).sum())
    best = likeliest(readings)
    if len(best) > 1:
        raise ReadError(
            f"The dates ({column.example()}) can be read in more than one order. "
            "Write them as 2024-03-31."
        )
    return best[0].index() if best else pd.DatetimeIndex([pd.NaT] * len(texts))
