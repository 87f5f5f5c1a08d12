"""An analysis to send on: all its history and choices, without the columns that it does not use."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from lagwise.errors import LagwiseError
from lagwise.io import ReadChoices
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Analysis, Roles
from lagwise.workspace.data.snapshot import as_reading, read, snapshot, table_of_one
from lagwise.workspace.data.tables import series_reading, table_as_read
from lagwise.workspace.storage.holding import held, still_holding
from lagwise.workspace.table.opening import alone
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.updates.updating import with_guesses

NOTE = (
    "These data come from a saved analysis, which holds only the series and drivers that it uses."
)


def minimised(study: TableStudy) -> Analysis:
    """With its forecast, and no other columns, series and sheets, or notes that may quote them."""
    analysis = study.analysis
    data = study.analysis.data
    parts = 1
    reading = data.reading
    with suppress(LagwiseError):  # a table may be too large to be read for one series
        first = read(data.source, series_reading(data, analysis.opened))
        parts = first.parts
        reading = with_guesses(reading, first)
    # A price that was only guessed shapes no forecast, and may be confidential.
    guessed = replace(study.roles, price=None) if data.keys else Roles()
    planned = (column for plan in analysis.plan.plans for column in plan.columns)
    of_all = {*vars(data.roles or guessed).values(), *planned, *study.drivers, data.available}
    whole = table_as_read(data)
    rows = whole.panel.table
    keys = list(whole.keys)
    table = rows[[*keys, "time", "value"]]
    for name in whole.drivers:
        names = {name, name.removesuffix(" (driver)")}
        if names & of_all:
            table[name] = rows[name]
        elif users := [key for key, own in analysis.own if names & own.driver_lags.keys()]:
            table[name] = rows[name].where(pd.MultiIndex.from_frame(rows[keys]).isin(users))
    last = table["time"][table.drop(columns=[*keys, "time"]).notna().any(axis=1)].max()
    kept = Collection(replace(whole.panel, table=table[table["time"] <= last], notes=(NOTE,)))
    future = tuple(x for x in analysis.usual.effects.future if x.column in analysis.columns_in_use)
    sent = replace(analysis, usual=analysis.usual.choosing(future=future)).choosing(
        source=snapshot(data.source.name, kept, parts), reading=reading, digests=data.files
    )
    return still_holding(sent, held(study.with_forecast()))


def series_alone(study: TableStudy, key: Key, name: str) -> Analysis:
    """One series of a table, as an analysis that holds no other."""
    reading = as_reading(study.runs[0].batch.collection, key, ReadChoices())
    return alone(study.analysis.choosing(opened=key, in_force="")).choosing(
        source=snapshot(study.analysis.data.source.name, table_of_one(replace(reading, name=name))),
        reading=ReadChoices(),
        horizon=study.horizon,
        point=study.point,
    )
