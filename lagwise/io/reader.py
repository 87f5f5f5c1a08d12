"""Reading one series: the stages in order."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.calendars import Floats
from lagwise.core.frequency import UNDATED
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.dates.choice import choose_time, choose_times
from lagwise.io.decisions import Decision, Result, Stage
from lagwise.io.numbers.columns import read_values
from lagwise.io.preview import CellsInUse, Preview
from lagwise.io.series.exogenous import exogenous_columns
from lagwise.io.series.keys import panel_keys
from lagwise.io.series.observations import dated_observations
from lagwise.io.series.placement import Placement, place, place_in_file_order
from lagwise.io.series.selection import choose_series
from lagwise.io.source import Source
from lagwise.io.tables.opening import open_table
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


def read_source(source: Source, choices: ReadChoices = NO_CHOICES) -> Reading:
    """Read one series. Any LagwiseError raised carries `choices`, `decisions` and `preview`."""
    reading, account = run(_read(source, choices), choices)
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
    except LagwiseError as error:
        vars(error).update(account())
        raise


def _read(source: Source, choices: ReadChoices) -> Stage[Reading]:
    table = yield from open_table(source, choices)
    time = yield from choose_time(table, choices)
    is_dated = choices.frequency != UNDATED.name
    times = (yield from choose_times(table, time, choices)) if time and is_dated else None
    chosen = yield from choose_series(table, time.parts if time else (), times, choices)
    values = yield from read_values(table, chosen.value, chosen.rows, choices)
    if time and times:
        found = yield from dated_observations(table, time, times, chosen.rows, values, choices)
        placement = yield from place(found, chosen.keys, choices)
        if not times.years_known:
            placement = replace(placement, index=pd.RangeIndex(len(placement.index)))
    else:
        placement = yield from place_in_file_order(table, chosen.rows, values, choices)
    yield replace(chosen.cells, rows=np.sort(placement.rows))
    values = values[np.searchsorted(chosen.rows, placement.rows)]
    series = yield from _series(placement, values, chosen.value.label)
    keys = panel_keys(table, times, chosen.value, chosen.keys) if times else ()
    taken = (chosen.value, *chosen.keys, *keys, *chosen.cells.time, *chosen.cells.filters)
    columns = exogenous_columns(table, placement, taken, choices.decimal)
    frequency, names = placement.frequency, tuple(key.label for key in keys)
    return Reading(series, frequency.period, frequency.name, series.name, columns, names, choices)


def _series(placement: Placement, values: Floats, name: str) -> Stage[pd.Series]:
    spread = placement.spread(values, placement.aggregate, placement.empty)
    series = pd.Series(spread, index=placement.index, name=name).iloc[: placement.length]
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
