"""Carrying an analysis over to a newer file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lagwise.core.calendars import Timeline, find_calendar
from lagwise.core.limits import MAX_POINTS
from lagwise.core.times import time_key
from lagwise.core.wording import counted, listed, number, stamp
from lagwise.errors import DataError, LagwiseError, LimitError, ReadError
from lagwise.evaluation.metrics import accuracy
from lagwise.io import AmbiguousError, ReadChoices, Reading, Source
from lagwise.workspace.choices import Analysis, PastForecast, Revision, Update
from lagwise.workspace.planning.overriding import carried_over
from lagwise.workspace.storage.snapshot import read, snapshot
from lagwise.workspace.study import Study

FEWEST_SHARED = 3  # the latest value or two may have been part-filled, and prove nothing
LEVEL_JUMP = 5  # the factor past which values that share no time are taken for another series
AS_NEW = "Load it as a new analysis"
Found = TypeVar("Found")


def updated(old: Study, source: Source, choices: ReadChoices) -> Analysis:
    """The same model on the merged data, with a record of the last forecast and of revisions."""
    before = old.data.reading
    after, _ = read_like(
        before,
        choices,
        partial(read, source),
        lambda x: x.frequency == before.frequency and x.series.count() >= FEWEST_SHARED,
    )
    after = on_calendar_of(before, after, source.name)
    require_same_series(before, after, source.name)
    if absent := [each.column for each in old.effects.drivers if each.column not in after.columns]:
        raise DataError(
            f"{source.name} lacks the driver {listed(absent)}. Export it too, or remove the driver."
        )
    analysis = replace(
        old.analysis.with_effects(seasons=old.effects.seasons), period=old.period, own_seasons=True
    )
    forecast: tuple[PastForecast, ...] = ()
    with suppress(LagwiseError):  # without a model or a forecast, the choices still carry over
        analysis = analysis.adopting(old.model)
    with suppress(LagwiseError):
        rows = old.distribution().table().itertuples(name=None)
        forecast = tuple(PastForecast(time_key(time), *values) for time, *values in rows)
        analysis = carried_over(analysis, lambda _: old.forecast(), after.series.dropna().index)
    update = Update(old.analysis.source.name, forecast, _revisions(before.series, after.series))
    merged = _merged(before, after, source, old.analysis.source.name)
    choices = after.choices if merged == source else with_date_order(after.choices, after, before)
    return replace(analysis, source=merged, reading=choices, update=update)


def with_date_order(choices: ReadChoices, *readings: Reading) -> ReadChoices:
    """Merged data no longer show it, and next month's file may be too short to."""
    orders = (choices.date_order, *(_guess(each, "date_order") for each in readings))
    return replace(choices, date_order=next(filter(None, orders), None))


def read_like(
    before: Reading,
    choices: ReadChoices,
    read_as: Callable[[ReadChoices, Timeline | None], Found],
    is_telling: Callable[[Found], bool],
) -> tuple[Found, ReadChoices]:
    """What a newer file leaves open, or is too short to show, is settled as it was last time."""
    order, index = choices.date_order or _guess(before, "date_order"), before.series.index
    onto = (
        find_calendar(index.tz_localize(None).asi8) if isinstance(index, pd.DatetimeIndex) else None
    )
    with suppress(ReadError):
        if is_telling(found := read_as(choices, onto)):
            return found, choices
    settled = replace(choices, date_order=order)
    try:
        return read_as(settled, onto), settled
    except AmbiguousError:
        marked = replace(settled, decimal=choices.decimal or _guess(before, "decimal"))
        for further in (marked, replace(marked, value=before.name)):
            with suppress(ReadError):
                return read_as(further, onto), further
        raise


def _guess(reading: Reading, field: str) -> Any:
    return next((each.value for each in reading.decisions if each.field == field), None)


def on_calendar_of(before: Reading, after: Reading, file: str) -> Reading:
    if after.frequency != before.frequency:
        raise DataError(
            f"The analysis is {before.frequency} and {file} is {after.frequency}. {AS_NEW} instead."
        )
    old, new = before.series.index, after.series.index
    if not (isinstance(old, pd.DatetimeIndex) and isinstance(new, pd.DatetimeIndex)):
        return after
    if (old.tz is None) != (new.tz is None):  # a short file may not show that its offset changes
        raise DataError(
            f"Only one of the analysis and {file} has times with a changing UTC offset, so they "
            "cannot be matched. Export the whole history, and load it as a new analysis if need be."
        )
    if new[0] not in calendar_of_both(old, new):
        raise DataError(
            f"The dates of {file}, such as {stamp(new[0])}, fall between those of the analysis. "
            f"Export it with the same dates. Otherwise: {AS_NEW.lower()}."
        )
    if old.tz is None:
        return after
    series, columns = (each.tz_convert(old.tz) for each in (after.series, after.columns))
    return replace(after, series=series, columns=columns)


def calendar_of_both(old: pd.Index, new: pd.Index) -> pd.Index:
    """The old one, continued to cover both."""
    if not isinstance(old, pd.DatetimeIndex):
        return old.union(new)
    first, last = (each.tz_convert(old.tz) if old.tz else each for each in new[[0, -1]])
    if (max(last, old[-1]) - min(first, old[0])) / (old[-1] - old[0]) * len(old) > MAX_POINTS:
        raise LimitError(f"Merged, the files would pass {MAX_POINTS:,} points. {AS_NEW} instead.")
    earliest = pd.date_range(old[0], min(first, old[0]), freq=-old.freq)[-1]
    return pd.date_range(earliest, max(last, old[-1]), freq=old.freq, name=old.name)


def _shared(old: pd.Series, new: pd.Series) -> pd.DataFrame:
    return pd.concat({"old": old, "new": new}, axis=1, join="inner").dropna()


def agree(old: pd.Series, new: pd.Series) -> bool | None:
    """Whether one could be a revision of the other; None if they share too few times to tell.

    A revision leaves most values nearer to what they were than to their neighbours in time.
    """
    if old.index.dtype != new.index.dtype:
        return False
    shared = _shared(old, new)
    gaps = (shared["new"] - shared["old"]).abs()
    usual = max(0.5 * old.diff().abs().median(), 0.02 * shared["old"].abs().median())
    if len(shared) < FEWEST_SHARED:
        return True if len(shared) and not gaps.any() and shared["old"].any() else None
    return bool(gaps.median() <= usual)


def require_same_series(before: Reading, after: Reading, file: str) -> None:
    verdict = agree(before.series, after.series)
    if verdict is False:
        raise DataError(
            f"Where {file} overlaps the analysis, most of its values differ widely, as those of "
            f"another column, store, unit or kind of total would. Check the file. If it is "
            f"meant to replace the history: {AS_NEW.lower()}."
        )
    proof = f"If it is the same series, export it with the last {FEWEST_SHARED} known values too."
    both_aggregate = bool(_aggregate(before) and _aggregate(after))
    was, now = (_identity(each, both_aggregate) for each in (before, after))
    shared = _shared(before.series, after.series)
    is_renamed = verdict and (shared["old"] == shared["new"]).mean() > 0.5
    if was != now and not is_renamed:
        raise DataError(f"The analysis is of {was}, and {file} was read as {now}. {proof}")
    if verdict:
        return
    if (
        isinstance(index := after.series.index, pd.RangeIndex)
        and index[0] == before.series.index[0]
    ):
        raise DataError(
            f"{file} has no dates to place its values by. Export it with the whole history."
        )
    if after.parts < before.parts:
        raise DataError(
            f"The analysis combines {before.parts:,} series, and {file} ends with only "
            f"{after.parts:,}. Add the missing ones. If they have closed, export it with the last "
            f"{FEWEST_SHARED} known periods too."
        )
    known, level = before.series.dropna().abs(), after.series.abs().median()
    recent = known.iloc[-max(2 * before.period, 12) :]
    if not recent.min() / LEVEL_JUMP <= level <= recent.max() * LEVEL_JUMP:
        raise DataError(
            f"The values of {file} are around {number(level, 3)}, and the latest of the analysis "
            f"around {number(recent.median(), 3)}: they look like another unit or total. {proof}"
        )


def _aggregate(reading: Reading) -> str | None:
    return reading.choices.aggregate or _guess(reading, "aggregate")


def _identity(reading: Reading, with_aggregate: bool) -> str:
    picked = ", ".join([reading.name, *sorted(text for _, text in reading.choices.where)])
    return f"the {_aggregate(reading)} of {picked}" if with_aggregate else picked


def _merged(before: Reading, after: Reading, source: Source, old_file: str) -> Source:
    """The new file itself if it holds everything, as it can then still be read in other ways."""
    series = after.series.combine_first(before.series)
    columns = after.columns.combine_first(before.columns)
    kept = list(after.columns)
    if series.count() == after.series.count() and columns[kept].count().equals(
        after.columns.count()
    ):
        return source
    series = series.reindex(calendar_of_both(before.series.index, after.series.index))
    columns = columns.reindex(calendar_of_both(series.index, columns.index))
    note = f"The values of {source.name} were merged into those of {old_file}."
    latest = after if after.series.index[-1] == series.index[-1] and before.parts > 1 else before
    known = (series.rename(after.name), columns, after.frequency)
    return snapshot(source.name, *known, note, *after.notes, parts=latest.parts)


def _revisions(old: pd.Series, new: pd.Series) -> tuple[Revision, ...]:
    """Values that changed, and gaps that were filled."""
    old, new = old.align(new.dropna(), join="inner")
    changed = ~np.isclose(old, new, rtol=1e-9, atol=0)
    return tuple(
        Revision(time_key(time), None if np.isnan(was) else was, now)
        for time, was, now in zip(old.index[changed], old[changed], new[changed], strict=True)
    )


def reread_as(study: Study, choices: ReadChoices) -> Analysis:
    """The last forecast is not scored against other values, such as averages for its totals."""
    analysis = replace(study.analysis, reading=choices)
    if analysis.update and not agree(
        study.data.reading.series, read(analysis.source, choices).series
    ):
        return replace(analysis, update=None, past_overrides=())
    return analysis


def scorecard(study: Study, update: Update) -> pd.DataFrame:
    """The last forecast beside the values that have come in since."""
    series = study.data.reading.series
    table = pd.DataFrame(map(asdict, update.forecast), columns=list(PastForecast.__annotations__))
    positions = series.index.map(time_key).get_indexer(table.pop("time"))
    known = series.iloc[positions[positions >= 0]]
    return table[positions >= 0].set_axis(known.index).assign(actual=known).dropna(subset="actual")


def scorecard_reading(table: pd.DataFrame) -> str:
    if table.empty:
        return "The new file has no values for the time that the last forecast covered."
    errors = accuracy(table["actual"], table["forecast"], np.nan)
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
