"""Carrying an analysis over to a newer file."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from lagwise.core.times import time_key
from lagwise.core.wording import counted, number
from lagwise.errors import DataError, LagwiseError
from lagwise.evaluation import accuracy
from lagwise.io import ReadChoices, Source
from lagwise.workspace.choices import Analysis, PastForecast, Revision, Update
from lagwise.workspace.study import Study


def updated(old: Study, source: Source, reading: ReadChoices) -> Analysis:
    """The same model on the new data, with a record of the last forecast and of revisions."""
    settled = replace(old.analysis, period=old.period, effects=old.effects, own_seasons=True)
    try:
        settled = settled.adopting(old.model)
        rows = old.distribution().table().itertuples(name=None)
        forecast = tuple(PastForecast(time_key(time), *values) for time, *values in rows)
    except LagwiseError:  # there was no forecast, but the choices so far still carry over
        forecast = ()
    analysis = replace(settled, source=source, reading=reading, end=None)
    new = Study(analysis)
    if new.frequency != old.frequency:
        raise DataError(
            f"The analysis is {old.frequency.name} and {source.name} is {new.frequency.name}. "
            "Load it as a new analysis instead."
        )
    revisions = _revisions(old.data.series, new.data.series)
    return replace(analysis, update=Update(old.analysis.source.name, forecast, revisions))


def _revisions(old: pd.Series, new: pd.Series) -> tuple[Revision, ...]:
    old, new = _keyed(old).align(_keyed(new), join="inner")
    changed = ~np.isclose(old, new, rtol=1e-9, atol=0, equal_nan=True)
    return tuple(
        Revision(time, *(None if np.isnan(value) else value for value in pair))
        for time, *pair in zip(old.index[changed], old[changed], new[changed], strict=True)
    )


def _keyed(series: pd.Series) -> pd.Series:
    return series.set_axis(series.index.map(time_key))


def scorecard(study: Study, update: Update) -> pd.DataFrame:
    """The last forecast beside the values that have come in since."""
    series = study.data.series
    table = pd.DataFrame(map(asdict, update.forecast), columns=list(PastForecast.__annotations__))
    positions = _keyed(series).index.get_indexer(table.pop("time"))
    known = series.iloc[positions[positions >= 0]]
    return table[positions >= 0].set_axis(known.index).assign(actual=known).dropna(subset="actual")


def scorecard_reading(table: pd.DataFrame) -> str:
    if table.empty:
        return "The new file has no values for the time that the last forecast covered."
    errors = accuracy(table["actual"], table["forecast"], table["actual"], 1)
    inside = table["actual"].between(table["lower_80"], table["upper_80"]).sum()
    share = "" if np.isnan(errors.mape) else f" ({errors.mape:.1f}%)"
    return (
        f"Against {counted(len(table), 'new value')}, the last forecast was off by "
        f"{number(errors.mae, 3)}{share} on average; {inside} fell inside its 80% band."
    )


def revisions_reading(update: Update) -> str:
    if not update.revisions:
        return f"No value of {update.file} was revised."
    return f"The new file revises {counted(len(update.revisions), 'value')} of {update.file}."
