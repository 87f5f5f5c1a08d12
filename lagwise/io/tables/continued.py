"""Sheets that continue one another, such as one for each year, as one more sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.io.dates.candidates import time_sources
from lagwise.io.dates.columns import likeliest, read_times
from lagwise.io.tables.headers import named_columns
from lagwise.io.tables.table import CellTable, Column, Sheet, normalised

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_NO_HISTORY = re.compile(r"budget|forecast|plan\b|target|prognos|previs", re.IGNORECASE)


def continued_sheets(tables: list[CellTable]) -> Iterator[Sheet]:
    """One for each set of tables that have the same columns, and periods that follow on."""
    alike = defaultdict(list)
    for table in tables:
        if not (table.sheet.is_hidden or _NO_HISTORY.search(table.sheet.name)):
            alike[frozenset(_by_label(table))].append(table)
    for group in (group for group in alike.values() if len(group) > 1):
        owners = np.repeat(np.arange(len(group)), [len(table.rows) for table in group])
        sheets = (_joined(group, with_years) for with_years in (False, True))
        yield from [sheet for sheet in sheets if _follow_on(sheet, owners)][:1]


def _by_label(table: CellTable) -> dict[str, Column]:
    return {normalised(_YEAR.sub("", column.label)): column for column in table.columns}


def _joined(tables: list[CellTable], with_years: bool) -> Sheet:
    """`with_years` adds a column of the years in the sheets' names."""
    columns = {
        _YEAR.sub("", column.label).strip(): [_by_label(table)[key].cells for table in tables]
        for key, column in _by_label(tables[0]).items()
    }
    names = [table.sheet.name for table in tables]
    if with_years:
        years = (match[0] if (match := _YEAR.search(name)) else "" for name in names)
        cells = [np.full(len(t.rows), year, object) for t, year in zip(tables, years, strict=True)]
        columns = {"Year": cells} | columns
    grid = np.column_stack(
        [np.concatenate([[x], *each], dtype=object) for x, each in columns.items()]
    )
    codes, texts = pd.factorize(np.append("", grid))
    lengths = np.full(len(grid), len(columns))
    limit = tables[0].sheet.limit
    return replace(Sheet.of(" + ".join(names), texts, codes[1:], lengths, limit), header_row=1)


def _follow_on(sheet: Sheet, owners: np.ndarray) -> bool:
    body = np.arange(1, len(sheet.codes))
    sources = time_sources(
        CellTable(sheet, named_columns(sheet, body, sheet.cells[:1]), body, (0,))
    )
    readings = likeliest(read_times(sources[0].column, None)) if sources else []
    if not (readings and readings[0].years_known):
        return False
    spans = pd.Series(readings[0].index()).groupby(owners).agg(["min", "median", "max"])
    spans = spans.sort_values("min")
    return bool((spans["median"] > spans["max"].shift()).iloc[1:].all())
