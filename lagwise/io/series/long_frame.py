"""A DataFrame of millions of rows, stacked without turning its numbers into cells.

The columns' roles and the calendar are read from samples, by the rules for any table. That serves
for a tidy table, with one row for each series and period; any other is left to `stacking.py`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from lagwise.core.calendars import Floats, Ints, Timeline
from lagwise.core.frequency import Frequency, frequency_named
from lagwise.errors import ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.decisions import Stage
from lagwise.io.numbers.columns import holds_numbers, holds_yes_no, read_other, sentinel_cells
from lagwise.io.reader import run
from lagwise.io.series.absence import Rows, absent_is_zero
from lagwise.io.series.keys import is_label
from lagwise.io.series.long_table import Layout, Panel
from lagwise.io.series.roles import ColumnRoles, find_roles, panel_times
from lagwise.io.series.stacking import stack_series
from lagwise.io.tables.binary import as_text, factorized, frame_sheet
from lagwise.io.tables.groups import extremes
from lagwise.io.tables.opening import table_in
from lagwise.io.tables.table import CellTable, Column, evenly_spaced
from lagwise.io.words import is_price

SAMPLED_ROWS = 500_000
_FEWEST_PERIODS = 12  # in the sample


class _Tidy(NamedTuple):
    """A frame's rows, each with its period on the calendar and the number of its series."""

    sample: CellTable
    roles: ColumnRoles
    calendar: pd.Index
    frequency: Frequency
    periods: Ints
    series: Ints
    labels: dict[str, list[str]]  # each series' text in each key column


def stack_long_frame(
    frame: pd.DataFrame, choices: ReadChoices, by: list[ColumnRef], limit: int
) -> Stage[Panel | None]:
    """None if the table is not tidy."""
    try:
        tidy = _as_tidy(frame, choices, by, limit)
    except ReadError:  # The whole table may settle it, or else gives the better message.
        return None
    if tidy is None:
        return None
    periods = tidy.periods
    series = tidy.series
    value = tidy.roles.values[0]
    values = _numbers(frame.iloc[:, value.position])
    is_ledger = choices.absent == "zero"
    if not choices.keep_sentinels and (markers := sentinel_cells(values)).any():
        yield f"Took {values[markers][0]:g} as a marker for a missing value."
        values = np.where(markers, np.nan, values)
    if isinstance(tidy.calendar, pd.DatetimeIndex):
        timeline = Timeline.named(tidy.frequency.name)
        slots = timeline.slots(tidy.calendar.tz_localize(None).asi8)
        first = 0 if timeline.within_day else int(slots[0])  # The periods have only 32 bits.
        rows = Rows(periods + first, series, values, timeline)
        is_ledger = yield from absent_is_zero(rows, value.label, choices)
        del rows
    last = periods.max(where=(seen := ~np.isnan(values)), initial=0)
    layout = Layout(
        periods, series, seen, count=series.max() + 1, last=last, is_ledger=is_ledger, limit=limit
    )
    has_row = layout.placed(True, empty=False)
    if has_row.sum() < np.count_nonzero(layout.places < layout.length):  # some rows share a period
        return None
    values = layout.placed(values)
    values[~has_row & (layout.periods <= last) & is_ledger] = 0
    values[layout.zeros] = 0
    drivers = {label: layout.placed(numbers) for label, numbers in _drivers(frame, tidy)}
    used = {each.position for each in (*tidy.roles.keys, value, *tidy.roles.time.parts)}
    others = (label for at, label in enumerate(frame) if at not in used)
    yield layout.note_on_absent(tidy.frequency)
    table = yield from layout.table(tidy.labels, tidy.calendar, values, drivers, others)
    return Panel(
        table=table,
        keys=tuple(table)[: len(tidy.labels)],
        frequency=tidy.frequency.name,
        is_ledger=is_ledger,
        name=value.label,
        possible_keys=tidy.roles.possible_keys,
    )


def _as_tidy(
    frame: pd.DataFrame, choices: ReadChoices, by: list[ColumnRef], limit: int
) -> _Tidy | None:
    def cells(rows: pd.DataFrame) -> CellTable:
        return run(table_in(frame_sheet("The table", rows, limit), choices), choices)[0]

    if choices.where or choices.aggregate or frame.columns.has_duplicates:
        return None
    scattered = cells(frame.iloc[evenly_spaced(len(frame), 1_000)])
    time, *more = run(panel_times(scattered, choices), choices)[0][0].parts
    if more or time.position < 0:
        return None
    moments, times = pd.factorize(frame.iloc[:, time.position])
    moments = moments.astype(np.int32)
    # As a series whose values number the times, they come back in their places on the calendar.
    numbered = cells(pd.DataFrame({time.label: times, "number": np.arange(len(times)) + 0.5}))
    dating = replace(choices, time=None, value="number", absent=None)
    placed = run(stack_series(numbered, dating, []), dating)[0]
    numbers = placed.table["value"].dropna()
    count = max(SAMPLED_ROWS * len(times) // len(frame), _FEWEST_PERIODS)
    sample = cells(frame[np.isin(moments, evenly_spaced(len(times), count))])
    roles = run(find_roles(sample, choices, by), choices)[0]
    is_long = (
        roles.keys
        and not roles.summed
        and is_numeric_dtype(frame.iloc[:, roles.values[0].position])
    )
    if not is_long or len(numbers) < len(times) or moments.min() < 0:
        return None
    periods = numbers.sort_values().index.to_numpy(np.int32)[moments]
    calendar = pd.Index(placed.table["time"])
    frequency = frequency_named(placed.frequency)
    return _Tidy(sample, roles, calendar, frequency, periods, *_series(frame, roles.keys))


def _series(
    frame: pd.DataFrame, keys: tuple[Column, ...]
) -> tuple[np.ndarray, dict[str, list[str]]]:
    """Each row's series, numbered in order of appearance, and each series' keys."""
    series = np.zeros(len(frame), np.int32)
    labels = dict[str, np.ndarray]()
    for key in keys:
        codes, cells = factorized(frame.iloc[:, key.position])
        alike, texts = pd.factorize(np.array([*map(as_text, cells), ""], object))  # -1 is blank
        codes = alike[codes]
        codes += series * np.int64(len(texts))
        codes, pairs = pd.factorize(codes, size_hint=len(texts))
        series = codes.astype(np.int32)
        labels = {name: known[pairs // len(texts)] for name, known in labels.items()}
        labels[key.label] = texts[pairs % len(texts)]
    return series, {name: texts.tolist() for name, texts in labels.items()}


def _drivers(frame: pd.DataFrame, tidy: _Tidy) -> Iterator[tuple[str, Floats]]:
    """The other columns of numbers, but for those that only tell series apart."""
    sampled = {column.position: column for column in tidy.sample.columns}
    for at, (label, column) in enumerate(frame.items()):
        known = sampled.get(at)  # not if it is blank in the sample
        if known in tidy.roles.taken or (known and is_label(tidy.sample, known)):
            continue
        if is_numeric_dtype(column):
            numbers = _numbers(column)
        elif known and (holds_numbers(known) or holds_yes_no(known)):
            codes, cells = factorized(column)
            texts = Column.of(np.array([*map(as_text, cells), ""], object), label)
            numbers = read_other(tidy.sample, texts, np.arange(len(cells) + 1), None)[codes]
        else:
            continue
        lows, highs = extremes(numbers, tidy.series)
        if is_price(label) or (lows < highs).any() or len(np.unique(lows[~np.isnan(lows)])) == 1:
            yield label, numbers


def _numbers(column: pd.Series) -> Floats:
    numbers = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers
