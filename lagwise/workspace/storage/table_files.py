"""A table as the file to send on, and carried over to a newer file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.times import extended
from lagwise.core.wording import counted, listed
from lagwise.errors import DataError
from lagwise.io import Panel, ReadChoices, Source, read_panel
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning.focus import collection_of, kept_choices, table_choices
from lagwise.workspace.planning.overriding import carried_over
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.table_snapshot import as_reading, laid_out, table_snapshot
from lagwise.workspace.storage.updating import (
    AS_NEW,
    FEWEST_SHARED,
    calendar_of_both,
    on_calendar_of,
    read_like,
    require_same_series,
    with_date_order,
)
from lagwise.workspace.study import Study

NOTE = "These data come from a saved table, which holds only the series and drivers that it uses."
MERGED = "was merged into"
WITNESSES = 5  # the largest series, most of which must look the same in a newer file


def _drivers_in_use(study: TableStudy) -> dict[str, list[Key]]:
    every = list(study.collection.spans)
    users = {driver.column: every for driver in study.table.effects.drivers}
    for key, own in kept_choices(study.analysis).items():
        for driver in own.effects.drivers:
            users[driver.column] = [*users.get(driver.column, ()), key]
    return users


def minimised_table(study: TableStudy) -> Analysis:
    """Without the file's other columns, rows and sheets, or notes that may quote them."""
    collection, users = collection_of(study.analysis), _drivers_in_use(study)
    whole = collection.panel.table
    table, owners = whole[[*collection.keys, "time", "value"]], _owners(whole, collection.keys)
    for name in (name for name in collection.drivers if name in users):
        table[name] = whole[name].where(owners.isin(users[name]))
    last = extended(collection.calendar, after=study.horizon if users else 0)[-1]
    panel = replace(collection.panel, table=table[table["time"] <= last], notes=(NOTE,))
    return replace(
        study.analysis, source=table_snapshot(study.analysis.source.name, Collection(panel))
    )


def updated_table(study: TableStudy, source: Source, choices: ReadChoices) -> Analysis:
    """History stays, new values and series are added, and changed values replace the old."""
    old, analysis = collection_of(study.analysis), study.analysis
    before = Study(analysis).data.reading
    new, settled = read_like(
        before,
        table_choices(study.table, choices),
        lambda each, onto: Collection(read_panel(source, each, study.table.keys, onto=onto)),
        lambda x: x.frequency == old.frequency and len(x.calendar) >= FEWEST_SHARED,
    )
    _require_same_table(old, new, source.name)
    if absent := [name for name in _drivers_in_use(study) if name not in new.drivers]:
        raise DataError(
            f"{source.name} lacks the driver {listed(absent)}. Export it too, or remove the driver."
        )
    merged = Collection(_merged(old, new, f"{source.name} {MERGED} {analysis.source.name}"))
    if analysis.overrides:
        analysis = carried_over(analysis, study.forecast.of, merged.calendar)
    reading = with_date_order(replace(analysis.reading, date_order=settled.date_order), before)
    return replace(
        analysis, source=table_snapshot(source.name, merged), reading=reading, update=None
    )


def _require_same_table(old: Collection, new: Collection, file: str) -> None:
    shared = [key for key in new.spans if key in old.spans]
    if not shared:
        raise DataError(f"{file} has none of the table's series. Check the file. Or: {AS_NEW}.")
    shared.sort(key=lambda key: -np.nansum(np.abs(old.values(key))))
    refusals = []
    for key in (witnesses := shared[:WITNESSES]):
        before, after = (as_reading(each, key, ReadChoices()) for each in (old, new))
        after = on_calendar_of(before, after, file)
        try:
            require_same_series(before, after, file)
        except DataError as error:
            refusals.append(error)
    if len(refusals) > len(witnesses) / 2:
        raise refusals[0]


def _owners(table: pd.DataFrame, keys: tuple[str, ...]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[list(keys)])


def _merged(old: Collection, new: Collection, event: str) -> Panel:
    keys, calendar = list(old.keys), calendar_of_both(old.whole, new.whole)
    before, after = (
        table.assign(time=calendar.get_indexer(table["time"])).set_index([*keys, "time"])
        for table in (old.panel.table, new.panel.table)
    )
    was, now = before["value"].dropna().align(after["value"].dropna(), join="inner")
    rows = pd.concat([before, after]).groupby(level=[*keys, "time"], sort=False).last()
    times = rows.reset_index().groupby(keys, sort=False)["time"].agg(["min", "max"])
    last = rows["value"].dropna().index.get_level_values("time").max()
    stops = times["max"].clip(lower=last if old.panel.is_ledger else 0) + 1
    places = (
        pd.RangeIndex(len(calendar)),
        times["min"].to_numpy(),
        (stops - times["min"]).to_numpy(),
    )
    table = laid_out(times.index.to_frame(index=False), *places).join(rows, on=[*keys, "time"])
    if old.panel.is_ledger:
        table["value"] = table["value"].mask(table["value"].isna() & (table["time"] <= last), 0.0)
    changes = (
        f"{counted(len(after['value'].dropna()) - len(now), 'value')} added",
        f"{np.sum(~np.isclose(was, now, rtol=1e-9, atol=0)):,} revised",
        f"{len(new.spans.keys() - old.spans.keys()):,} new series",
    )
    notes = (f"{event}: {listed(changes)}.", *new.panel.notes)
    return replace(old.panel, table=table.assign(time=calendar[table["time"]]), notes=notes)
