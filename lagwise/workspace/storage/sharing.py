"""An analysis to send on: the same results, from no more data than they need."""

import os
from dataclasses import replace
from typing import Any

from lagwise.core.times import extended, time_key
from lagwise.io import Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning.focus import alone
from lagwise.workspace.storage.saving import MAX_SAVED_BYTES, from_json
from lagwise.workspace.storage.snapshot import snapshot
from lagwise.workspace.study import Study

NOTE = (
    "These data come from a saved analysis, which holds only the series and drivers that it uses."
)


def minimised(study: Study) -> Analysis:
    """Without the file's other columns, rows and sheets, or notes that may quote them."""
    analysis, series, effects = alone(study.analysis), study.data.series, study.analysis.effects
    used = list(dict.fromkeys(driver.column for driver in effects.drivers))
    reach = max((driver.lag for driver in effects.drivers), default=0)
    calendar = extended(series.index, reach, study.horizon if used else 0)
    columns = study.data.reading.columns[used].reindex(calendar)
    padded = series.reindex(calendar[: reach + len(series)])  # lagged drivers start earlier
    known = (padded, columns, study.frequency.name, NOTE)
    source = snapshot(analysis.source.name, *known, parts=study.data.reading.parts)
    if update := analysis.update:
        times = set(map(time_key, series.index))
        revisions = tuple(each for each in update.revisions if each.time in times)
        analysis = replace(analysis, update=replace(update, revisions=revisions))
    future = tuple(each for each in effects.future if each.column in used)
    return replace(analysis.with_effects(future=future), source=source)


def open_analysis(path: str | os.PathLike[str], **choices: Any) -> Study:
    """A saved analysis, ready to forecast. `choices` overrule the fields of its `Analysis`."""
    return Study(replace(from_json(Source.from_path(path, MAX_SAVED_BYTES).content), **choices))
