"""An analysis to send on: the same results, from no more data than they need."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from lagwise.core.times import extended, time_key
from lagwise.errors import LagwiseError
from lagwise.io import ReadChoices
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Analysis, Roles
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.holding import held, still_holding
from lagwise.workspace.storage.snapshot import as_reading, read, snapshot, table_of_one
from lagwise.workspace.storage.updating import with_guesses
from lagwise.workspace.study import Study

NOTE = (
    "These data come from a saved analysis, which holds only the series and drivers that it uses."
)


def minimised(study: TableStudy) -> Analysis:
    """With its forecast, and no other columns, rows and sheets, or notes that may quote them."""
    analysis, limit, made = study.analysis, study.limit, study.with_forecast()
    used, parts, reading = focus.drivers_in_use(analysis), 1, analysis.reading
    with suppress(LagwiseError):  # a table may be too large to be read for one series
        first = read(analysis.source, reading)
        parts, reading = first.parts, with_guesses(reading, first)
    data = focus.table_data(analysis, limit) if analysis.table else _modelled(Study(analysis))
    # A price that was only guessed shapes no result, and may be confidential.
    guessed = replace(study.roles, price=None) if analysis.table else Roles()
    roles = vars(analysis.roles or guessed).values()
    whole, keys = data.panel.table, list(data.keys)
    table = whole[[*keys, "time", "value"]]
    for name in data.drivers:
        users = used.get(name, used.get(name.removesuffix(" (driver)"), []))
        if name in roles or users is None:
            table[name] = whole[name]
        elif users:
            table[name] = whole[name].where(pd.MultiIndex.from_frame(whole[keys]).isin(users))
    is_ahead = table["time"] > extended(data.calendar, after=study.horizon)[-1]
    is_blank = table.drop(columns=[*keys, "time"]).isna().all(axis=1)
    last = table["time"][~is_blank & (~is_ahead | bool(study.roles.budget))].max()
    kept = Collection(replace(data.panel, table=table[table["time"] <= last], notes=(NOTE,)))
    sent = replace(analysis, source=snapshot(analysis.source.name, kept, parts), reading=reading)
    if not analysis.table:
        sent = _without_other_values(sent, kept.calendar)
    return still_holding(sent, held(made))


def series_alone(study: TableStudy, key: Key, name: str) -> Analysis:
    """One series of a table, as an analysis that holds no other."""
    reading = as_reading(study.runs[0].batch.collection, key, ReadChoices())
    analysis = study.analysis
    return replace(
        study.own.get(key) or focus.usual_choices(study.table),
        source=snapshot(analysis.source.name, table_of_one(replace(reading, name=name))),
        horizon=study.horizon,
        pretrained=analysis.pretrained,
        overrides=tuple(replace(x, series=()) for x in analysis.overrides if x.series == key),
    )


def _modelled(study: Study) -> Collection:
    """Within the date range, and from as far before it as its lagged drivers reach."""
    series, reading = study.data.series, study.data.reading
    reach = max((driver.lag for driver in study.analysis.effects.drivers), default=0)
    return table_of_one(replace(reading, series=series.reindex(extended(series.index, reach))))


def _without_other_values(analysis: Analysis, calendar: pd.Index) -> Analysis:
    used, update = focus.drivers_in_use(analysis), analysis.update
    if update:
        times = set(map(time_key, calendar))
        update = replace(update, revisions=tuple(x for x in update.revisions if x.time in times))
    future = tuple(each for each in analysis.effects.future if each.column in used)
    return replace(analysis.with_effects(future=future), update=update)
