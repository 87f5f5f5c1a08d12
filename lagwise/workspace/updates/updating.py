"""Carrying an analysis over to a newer file, whether of one series or of a table."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import Any

import pandas as pd

from lagwise.core.calendars import find_calendar
from lagwise.core.time_keys import parsed_times
from lagwise.core.wording import listed
from lagwise.errors import DataError, LagwiseError, ReadError
from lagwise.io import AmbiguousError, Option, ReadChoices, Reading, Source, read_panel
from lagwise.io.decisions import question
from lagwise.io.series.edges import Edges, Row
from lagwise.panel.cells import overlaid
from lagwise.panel.collection import Collection
from lagwise.panel.overrides import Override
from lagwise.planning.archive import Archive, Cycle, with_cycle
from lagwise.workspace.choices import Analysis, Data, Update
from lagwise.workspace.data.snapshot import as_reading, guess, read, snapshot, table_of_one
from lagwise.workspace.data.tables import (
    collection_of,
    series_reading,
    table_as_read,
    table_reading,
)
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table.opening import rekeyed
from lagwise.workspace.table.study import TableStudy, assumed_plan
from lagwise.workspace.updates import continuity, merging
from lagwise.workspace.updates.continuity import FEWEST_SHARED, Contents, Renamed, agree
from lagwise.workspace.updates.seam import joined


def updated(analysis: Analysis, source: Source, choices: ReadChoices) -> Analysis:
    """On the merged data, with the forecast that stood in its archive.

    It is the same analysis if the file brings nothing new.
    """
    data = analysis.data
    if source.digest == data.files[-1]:
        return analysis
    if source.digest in data.files:
        raise DataError(
            f"{source.name} is older than the last file that was merged. Add a newer one."
        )
    if not (found := _merged(analysis, source, table_reading(data, choices))):
        return analysis
    merged, renamed, has_moved_on = found
    carried = _with_model_kept(analysis).choosing(
        name=analysis.title, data=merged, digests=(*data.files, source.digest)
    )
    if has_moved_on:  # and the stock has been sold from since
        carried = carried.choosing(archive=_archived(analysis), cycle_name="", stock=None)
    carried = rekeyed(carried, renamed)
    if TableStudy(carried).planned_steps < (old := TableStudy(analysis)).planned_steps:
        carried = carried.choosing(horizon=old.horizon)  # which would shrink with what is planned
    is_spent = partial(_is_spent, collection_of(carried.data))
    return carried.choosing(overrides=tuple(filterfalse(is_spent, carried.plan.overrides)))


def _merged(
    analysis: Analysis, source: Source, choices: ReadChoices
) -> tuple[Data, Renamed, bool] | None:
    """The data, each old series' key in them, and whether a new cycle begins.

    None if the file changes no value.
    """
    data = analysis.data
    file = source.name
    before = read(data.source, series_reading(data, analysis.opened))
    old = table_as_read(data)

    # A few fiscal months pass for plain ones, which would put them a month off.
    asked = replace(choices, fiscal_day=with_guesses(choices, before).fiscal_day, keep_partial=True)
    (new, after), settled = _read_like(before, asked, partial(_read, data, source, old.calendar))
    settled = replace(settled, keep_partial=data.reading.keep_partial)
    old, new = continuity.in_zone_of(old, new), continuity.in_zone_of(new, old)
    continuity.require_same_calendar(old, new, file)
    _require_drivers(analysis, new, file)

    trusts_start = bool(choices.keep_partial)
    keeps_last = settled.keep_partial or (trusts_start and len(new.calendar) == 1)
    how = continuity.aggregate_of(after) or settled.aggregate or "sum"
    rows, edges, is_late = joined(old, new, how, trusts_start, keeps_last)
    both = old
    update = Update(file)
    renamed = {key: key for key in old.spans}
    if rows["value"].count():
        calendar = merging.calendar_for(old, rows, file)
        if rows is not new.panel.table:
            new = Collection(overlaid(replace(new.panel, table=rows[:0]), rows, calendar))
        renamed = merging.moves(old, new)
        known = _contents(old).reading if data.keys else before
        continuity.require_same_series(Contents(old, known), Contents(new, after), renamed, file)
        try:
            both, update = merging.merged(old, rows, calendar, renamed, file)
        except merging.SkippedError as error:
            raise (_about_first_period(str(error), settled) if is_late else error) from None
    elif is_late or not edges:
        raise _about_first_period(f"{file} fills no whole {old.frequency.unit}.", settled)

    if both.panel.table.equals(old.panel.table) and _tail(edges) == _tail(both.panel.edges):
        return None
    if edges and parsed_times([edges.last.period], both.calendar)[0] > both.calendar[-1]:
        update = replace(update, unfinished=edges.last.period)
    if not _holds_all(new, both):
        is_latest = new.calendar[-1] == both.calendar[-1] and before.parts > 1
        panel = replace(
            both.panel, name=new.panel.name, notes=_notes(after, file, data), edges=edges
        )
        source = snapshot(file, Collection(panel), (after if is_latest else before).parts)
        settled = with_guesses(settled, after, before)
    merged = replace(data, source=source, reading=settled, update=update)
    return merged, renamed, _has_moved_on(old, both, renamed)


def _notes(newer: Reading, file: str, data: Data) -> tuple[str, ...]:
    """The reader kept the part-filled periods only for them to be joined to the history."""
    kept = (note for note in newer.notes if "part-filled" not in note)
    return f"{file} was merged into {data.source.name}.", *kept


def _tail(edges: Edges | None) -> set[Row]:
    return set(edges.last.rows) if edges else set()


def _has_moved_on(old: Collection, both: Collection, renamed: Renamed) -> bool:
    """Whether a new cycle begins, as it does not for revisions or for a series that was late."""
    if not old.is_ragged:
        return bool(both.calendar[-1] > old.calendar[-1])
    return any(both.series(renamed[x]).index[-1] > old.series(x).index[-1] for x in old.spans)


def _contents(table: Collection) -> Contents:
    return Contents(table, as_reading(table, table.members.keys[0], ReadChoices()))


def _read(data: Data, source: Source, known: pd.Index, choices: ReadChoices) -> Contents:
    """Onto the calendar of the `known` times."""
    is_dated = isinstance(known, pd.DatetimeIndex)
    onto = find_calendar(known.tz_localize(None).asi8) if is_dated else None
    if data.keys:
        return _contents(Collection(read_panel(source, choices, data.keys, data.limit, onto)))
    reading = read(source, choices, onto)
    return Contents(table_of_one(reading), reading)


def _read_like(
    before: Reading, choices: ReadChoices, reader: Callable[[ReadChoices], Contents]
) -> tuple[Contents, ReadChoices]:
    """What a newer file leaves open, or is too short to show, is settled as it was last time."""
    with suppress(ReadError):
        found = reader(choices)
        is_alike = found.collection.frequency.name == before.frequency
        if is_alike and len(found.collection.calendar) >= FEWEST_SHARED:
            return found, choices
    settled = with_guesses(choices, before)
    try:
        return reader(settled), settled
    except AmbiguousError:
        marked = replace(settled, decimal=choices.decimal or guess(before, "decimal"))
        for further in (marked, replace(marked, value=before.name)):
            with suppress(ReadError):
                return reader(further), further
        raise


def with_guesses(choices: ReadChoices, *readings: Reading) -> ReadChoices:
    """Those that merged data no longer show, and that next month's file may be too short to."""

    def settled(field: str) -> Any:
        chosen = getattr(choices, field)
        return chosen or next(filter(None, (guess(each, field) for each in readings)), chosen)

    fields = ("date_order", "absent", "fiscal_day", "across")
    return replace(choices, **{field: settled(field) for field in fields})


def _about_first_period(skipped: str, choices: ReadChoices) -> AmbiguousError:
    """Nothing in a ledger tells a quiet start from an export that begins late."""
    problem = f"{skipped} Or are its first rows only late, with none missing before them?"
    keep = Option({"keep_partial": True}, replace(choices, keep_partial=True), "Nothing is missing")
    return question(problem, (keep,))


def _require_drivers(analysis: Analysis, new: Collection, file: str) -> None:
    names = {*new.drivers, *(name.removesuffix(" (driver)") for name in new.drivers)}
    if absent := [name for name in analysis.columns_in_use if name not in names]:
        raise DataError(
            f"{file} lacks {listed(absent)}. Export every driver that is in use, or switch it off."
        )


def _holds_all(new: Collection, both: Collection) -> bool:
    """The new file itself is then kept, as it can still be read in other ways."""
    own = new.panel.table
    merged = both.panel.table
    is_same_size = new.spans.keys() == both.spans.keys() and own.shape == merged.shape
    totals = [each[["value", *new.drivers]].agg(["count", "sum"]) for each in (own, merged)]
    return is_same_size and bool(
        (abs(totals[0] - totals[1]) <= 1e-12 * abs(totals[1])).all(axis=None)
    )


def _with_model_kept(analysis: Analysis) -> Analysis:
    """A SARIMA that is in use keeps its form, even where that was only suggested."""
    if analysis.opened or not (
        (old := SeriesForecast(analysis)).charts_own_model or old.choices.orders
    ):
        return analysis
    kept = replace(old.choices, period=old.study.period)
    with suppress(LagwiseError):  # without a model, the choices still carry over
        kept = kept.adopting(old.study.model)
    return analysis.choosing(model=kept)


def _archived(analysis: Analysis) -> Archive:
    study = TableStudy(analysis)
    plan = analysis.plan
    try:
        made = study.result
    except DataError:  # there was no forecast, and the newer data may be the cure
        return analysis.records.archive
    cycle = Cycle.of(
        made, plan.cycle_name or plan.in_force, assumed_plan(made.batch, study.drivers)
    )
    return with_cycle(analysis.records.archive, cycle)


def _is_spent(collection: Collection, override: Override) -> bool:
    is_own_end = collection.is_ragged and override.series in collection.spans
    known = collection.series(override.series).index if is_own_end else collection.calendar
    return bool(parsed_times([override.last], known)[0] <= known[-1])


def reread_as(analysis: Analysis, choices: ReadChoices) -> Analysis:
    """Past forecasts are not scored against other values, such as averages for their totals."""
    data = analysis.data
    if analysis.records.archive:
        values = read(data.source, series_reading(data, analysis.opened)).series
        if not agree(values, read(data.source, choices).series):
            raise DataError(
                "That reading gives other values than the past forecasts were made for."
            )
    return analysis.choosing(reading=table_reading(data, choices))
