"""Reading a series: the steps in order."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats
from lagwise.core.frequency import UNDATED
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError, ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.dates.choice import choose_time, choose_times, dated_rows
from lagwise.io.numbers.columns import read_values
from lagwise.io.preview import preview_of
from lagwise.io.results import Control, Reading
from lagwise.io.series.exogenous import other_columns
from lagwise.io.series.observations import Observations
from lagwise.io.series.placement import Placement, place
from lagwise.io.series.selection import choose_series, filters_of, matching_rows
from lagwise.io.series.undated import place_in_file_order
from lagwise.io.source import Source
from lagwise.io.tables.opening import open_table
from lagwise.io.trail import Trail
from lagwise.io.wording import listed

NO_CHOICES = ReadChoices()


def read_series(
    path: str | os.PathLike[str],
    time: ColumnRef | None = None,
    value: ColumnRef | None = None,
    where: Mapping[ColumnRef, object] | None = None,
    aggregate: str | None = None,
    frequency: str | None = None,
    **other_choices: Any,
) -> Reading:
    """Read one series from a CSV file or workbook. See ReadChoices for the other choices."""
    other_choices.update(
        time=time, value=value, where=where, aggregate=aggregate, frequency=frequency
    )
    return read_source(Source.from_path(path), ReadChoices.from_json(other_choices))


def read_source(source: Source, choices: ReadChoices = NO_CHOICES) -> Reading:
    """Read one series. Any LagwiseError raised carries `controls` and `preview`."""
    with _trail(choices) as trail:
        return _read(source, trail)


def group_values(source: Source, choices: ReadChoices, column: ColumnRef) -> list[str]:
    """The distinct texts of a column among the rows that the choices keep, in file order."""
    with _trail(choices) as trail:
        table = open_table(source, trail)
        groups = table.column(column)
        rows = matching_rows(table, filters_of(table, trail), trail)
        if time := choose_time(table, trail):
            rows = rows[choose_times(table, time, trail).readable[rows]]
        return [str(text) for text in groups.texts[pd.unique(groups.codes[rows])] if text]


@contextmanager
def _trail(choices: ReadChoices) -> Iterator[Trail]:
    """A record of the attempt, whose controls and preview go out with any error."""
    trail = Trail(choices)
    try:
        yield trail
    except LagwiseError as error:
        vars(error).update(controls=_controls(trail), preview=preview_of(trail))
        raise
    except Exception as error:  # The bytes are the user's, so no failure may go unexplained.
        raise ReadError(
            f"The file has an unexpected form ({type(error).__name__}). Save it as a CSV with one "
            "column of dates and one of numbers."
        ) from error


def _read(source: Source, trail: Trail) -> Reading:
    table = open_table(source, trail)
    time = choose_time(table, trail)
    is_dated = time is not None and trail.choices.frequency != UNDATED.name
    times = choose_times(table, time, trail) if time and is_dated else None
    column, rows, is_stacked = choose_series(table, times, trail)
    values = read_values(table, column, rows, trail)
    if time is None or times is None:
        placement = place_in_file_order(table, rows, values, trail)
    else:
        found = Observations(
            rows, table.rows[rows] + 1, times.local[rows], times.offsets[rows], values
        )
        dated = dated_rows(table, time, times, rows, found.observed, trail)
        placement = place(found[dated], is_stacked, trail)
        if not times.years_known:
            placement = replace(placement, index=pd.RangeIndex(len(placement.index)))
    trail.used_rows = np.sort(placement.rows)
    series = _series(placement, values[np.searchsorted(rows, placement.rows)], column.label, trail)
    return Reading(
        series=series,
        period=placement.frequency.period,
        frequency=placement.frequency.name,
        notes=tuple(trail.notes),
        name=column.label,
        columns=other_columns(table, placement, trail),
        controls=_controls(trail),
        preview=preview_of(trail),
        choices=trail.choices,
    )


def _series(placement: Placement, values: Floats, name: str, trail: Trail) -> pd.Series:
    spread = placement.spread(values, placement.aggregate, placement.empty)
    series = pd.Series(spread, index=placement.index, name=name).iloc[: placement.length]
    series.attrs.update(period=placement.frequency.period, frequency=placement.frequency.name)
    unit = placement.frequency.unit
    empty = np.flatnonzero(~np.isin(np.arange(placement.length), placement.positions))
    if placement.empty == 0 and len(empty):
        trail.note(
            f"Gave a total of zero to {counted(len(empty), unit)} without rows: "
            f"{_labels(series.index[empty])}."
        )
    if len(gaps := series.index[series.isna()]):
        trail.note(f"Kept {counted(len(gaps), unit)} without a value as gaps: {_labels(gaps)}.")
    return series


def _labels(index: pd.Index) -> str:
    return listed(index[:5].astype(str), len(index), 5)


def _controls(trail: Trail) -> tuple[Control, ...]:
    """The primary controls, then the others from the last step back, which matter most."""
    offered = [control for control in trail.controls.values() if control.options]
    return (*(c for c in offered if c.primary), *(c for c in reversed(offered) if not c.primary))
