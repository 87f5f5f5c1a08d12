"""Reading one series: the stages in order."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats, Ints, Timeline, find_calendar, sorted_unique
from lagwise.core.frequency import UNDATED
from lagwise.core.limits import MAX_POINTS
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.dates.candidates import time_parts
from lagwise.io.dates.choice import choose_time, choose_times, numbered_periods
from lagwise.io.dates.columns import Times
from lagwise.io.dates.sources import TimeSource
from lagwise.io.decisions import Decision, Result, Stage
from lagwise.io.limits import out_of_memory
from lagwise.io.numbers.columns import read_other, read_values
from lagwise.io.preview import CellsInUse, Preview
from lagwise.io.series.absence import Rows, absent_is_zero
from lagwise.io.series.edges import Edges
from lagwise.io.series.exogenous import exogenous_columns
from lagwise.io.series.keys import attributes, panel_keys, stacking_keys
from lagwise.io.series.observations import Observations, are_events, span
from lagwise.io.series.placement import Placement, place, place_in_file_order
from lagwise.io.series.selection import Selection, choose_series
from lagwise.io.series.slotting import onto_calendar
from lagwise.io.source import Source
from lagwise.io.tables.groups import count_groups, group_codes
from lagwise.io.tables.opening import open_table
from lagwise.io.tables.table import CellTable
from lagwise.io.wording import listed

NO_CHOICES = ReadChoices()


@dataclass(frozen=True, eq=False)
class Reading:
    """One series from a file, with its possible drivers and an account of how it was read."""

    series: pd.Series
    period: int
    frequency: str
    name: str
    columns: pd.DataFrame  # the other numeric columns, with any rows after the last observation
    keys: tuple[str, ...]  # by which `read_panel` tells the file's series apart; () for one series
    choices: ReadChoices
    notes: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()
    preview: Preview = field(default_factory=Preview)
    parts: int = 1  # how many of the file's series were combined into the last value
    edges: Edges | None = None

    @property
    def future(self) -> pd.DataFrame:
        """The rows of `columns` after the last observation."""
        return self.columns.iloc[len(self.series) :]


def read_series(
    path: str | os.PathLike[str],
    time: ColumnRef | None = None,
    value: ColumnRef | None = None,
    where: Mapping[ColumnRef, object] | None = None,
    aggregate: str | None = None,
    frequency: str | None = None,
    **other_choices: Any,
) -> Reading:
    """Read one series from a CSV, Excel or Parquet file. See ReadChoices for the other choices."""
    other_choices.update(
        time=time, value=value, where=where, aggregate=aggregate, frequency=frequency
    )
    return read_source(Source.from_path(path), ReadChoices.from_json(other_choices))


def read_source(
    source: Source, choices: ReadChoices = NO_CHOICES, onto: Timeline | None = None
) -> Reading:
    """Read one series. Any LagwiseError raised carries `choices`, `decisions` and `preview`.

    `onto` is the calendar of a history that the file adds to, which may then hold a single period.
    """
    reading, account = run(_read(source, choices, onto), choices)
    return replace(reading, **account)


def run(stage: Stage[Result], choices: ReadChoices) -> tuple[Result, dict[str, Any]]:
    """A stage's result and its findings by kind. A later one replaces an earlier."""
    findings: list[str | Decision | CellsInUse] = []

    def account() -> dict[str, Any]:
        decisions = {(f.field, f.column): f for f in findings if isinstance(f, Decision)}
        cells = [f for f in findings if isinstance(f, CellsInUse)]
        return {
            "choices": choices,
            "notes": tuple(f for f in findings if isinstance(f, str) and f),
            "decisions": tuple(each for each in decisions.values() if each.alternatives),
            "preview": cells[-1].preview() if cells else Preview(),
        }

    try:
        while True:
            findings.append(next(stage))
    except StopIteration as end:
        return end.value, account()
    except MemoryError:
        raise out_of_memory() from None
    except LagwiseError as error:
        vars(error).update(account())
        raise


def _read(source: Source, choices: ReadChoices, onto: Timeline | None) -> Stage[Reading]:
    table = yield from open_table(source, choices)
    time, times = yield from _times(table, choices)
    chosen = yield from choose_series(table, time.parts if time else (), times, choices)
    values = yield from read_values(table, chosen.value, chosen.rows, choices)
    if time and times:
        ledger = yield from _whole_ledger(table, times, chosen, choices)
        rows = chosen.rows
        found = Observations(
            table,
            times,
            rows,
            times.local[rows],
            values,
            np.zeros_like(rows),
            onto=onto,
            ledger=ledger,
        )
        slotted = yield from onto_calendar(found, time, choices)
        placement = yield from place(slotted, chosen.keys, choices)
    else:
        placement = yield from place_in_file_order(table, chosen.rows, values, choices)
    yield replace(chosen.cells, rows=np.sort(placement.rows))
    values = values[np.searchsorted(chosen.rows, placement.rows)]
    series = yield from _series(placement, values, chosen.value.label)
    keys = panel_keys(table, times, chosen.value, chosen.keys) if times else ()
    taken = (chosen.value, *chosen.keys, *keys, *chosen.cells.time, *chosen.cells.filters)
    columns = exogenous_columns(
        table, placement, (*taken, *attributes(table, keys)), choices.decimal
    )
    latest = placement.rows[(placement.positions == len(series) - 1) & ~np.isnan(values)]
    parts = len(latest) if onto else 1
    if chosen.keys:
        parts = count_groups(*(key.codes[latest] for key in chosen.keys))
    return Reading(
        series=series,
        period=placement.frequency.period,
        frequency=placement.frequency.name,
        name=series.name,
        columns=columns,
        keys=tuple(key.label for key in keys),
        choices=choices,
        parts=parts,
        edges=placement.edges,
    )


def _times(table: CellTable, choices: ReadChoices) -> Stage[tuple[TimeSource | None, Times | None]]:
    """Numbered periods count as times only where they line up several series."""
    if not choices.no_dates and (numbered := numbered_periods(table)):
        keys = stacking_keys(table, numbered[1], None, ())
        if keys and not any(key.unit for key in keys):
            return numbered
    time = yield from choose_time(table, choices)
    is_dated = choices.frequency != UNDATED.name
    return time, (yield from choose_times(table, time, choices)) if time and is_dated else None


def _whole_ledger(
    table: CellTable, times: Times, chosen: Selection, choices: ReadChoices
) -> Stage[Ints | None]:
    """The times of all the table's rows, if it is a ledger of which these may be a part."""
    filters = chosen.cells.filters
    rows = np.flatnonzero(times.readable & (chosen.value.cells != ""))
    names_time = any(c in time_parts(table) or c.names_time for c in filters)
    if names_time or not len(rows) or np.ptp(times.grains[rows]):
        return None
    local = times.local[rows]
    moments = sorted_unique(times.local[rows])
    native = find_calendar(moments)
    series = group_codes(np.zeros_like(rows), *(c.codes[rows] for c in {*filters, *chosen.keys}))
    is_one_part = choices.aggregate == "sum" and filters and set(chosen.keys) <= set(filters)
    if (
        is_one_part
        and choices.absent != "gap"
        and len(moments) > 1
        and are_events(local, series, native)
    ):
        return moments
    if (
        native is None
        or choices.aggregate not in (None, "sum")
        or span(native, moments) > MAX_POINTS
    ):
        return None
    values = read_other(table, chosen.value, rows, choices.decimal)
    whole = Rows(native.slots(local), series, values, native)
    return moments if (yield from absent_is_zero(whole, chosen.value.label, choices)) else None


def _series(placement: Placement, values: Floats, name: str) -> Stage[pd.Series]:
    values = placement.combined(values, placement.aggregate, placement.empty)
    series = pd.Series(values, index=placement.index, name=name).iloc[: placement.length]
    series.attrs.update(period=placement.frequency.period, frequency=placement.frequency.name)

    def periods(index: pd.Index) -> tuple[str, str]:
        labels = listed(index[:5].astype(str), len(index), 5)
        return counted(len(index), placement.frequency.unit), labels

    rowless = np.bincount(placement.positions, minlength=len(series))[: len(series)] == 0
    if placement.empty == 0 and rowless.any():
        yield "Gave a total of zero to {} without rows: {}.".format(*periods(series.index[rowless]))
    if series.hasnans:
        yield "Kept {} without a value as gaps: {}.".format(*periods(series.index[series.isna()]))
    return series
