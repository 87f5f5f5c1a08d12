"""Carrying an analysis over to a newer file, whether of one series or of a table."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from lagwise.core.calendars import find_calendar
from lagwise.core.distribution import LEVELS
from lagwise.core.time_keys import parsed_times
from lagwise.core.wording import listed
from lagwise.errors import DataError, LagwiseError, ReadError
from lagwise.io import AmbiguousError, Option, ReadChoices, Reading, Source, read_panel
from lagwise.io.decisions import question
from lagwise.io.series.edges import Edges, Row
from lagwise.panel.cells import overlaid
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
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
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.updates import likeness, merging
from lagwise.workspace.updates.likeness import FEWEST_SHARED, Contents, agree
from lagwise.workspace.updates.seam import joined

Reader = Callable[[ReadChoices], Contents]


class _Merged(NamedTuple):
    source: Source
    reading: ReadChoices
    update: Update
    renamed: dict[Key, Key]
    has_moved_on: bool


def updated(analysis: Analysis, source: Source, choices: ReadChoices) -> Analysis:
    """On the merged data, with the forecast that stood in its archive.

    It is the same analysis if the file brings nothing new.
    """
    files = analysis.data.files
    if source.digest == files[-1]:
        return analysis
    if source.digest in files:
        raise DataError(
            f"{source.name} is older than the last file that was merged. Add a newer one."
        )
    if not (found := _merged(analysis, source, table_reading(analysis.data, choices))):
        return analysis
    carried = _with_model_kept(analysis).choosing(
        name=analysis.title,
        source=found.source,
        reading=found.reading,
        update=found.update,
        digests=(*files, source.digest),
    )
    if found.has_moved_on:  # and the stock has been sold from since
        carried = carried.choosing(archive=_archived(analysis), cycle_name="", stock=None)
    carried = rekeyed(carried, found.renamed)
    is_spent = partial(_is_spent, collection_of(carried.data))
    return carried.choosing(overrides=tuple(x for x in carried.plan.overrides if not is_spent(x)))


def _merged(analysis: Analysis, source: Source, choices: ReadChoices) -> _Merged | None:
    """None if the file changes no value."""
    data = analysis.data
    before = read(data.source, series_reading(data, analysis.opened))
    old = _of_table(table_as_read(data)) if data.keys else _of_series(before)
    reader = partial(_read, data, source, old.collection.calendar)
    # A few fiscal months pass for plain ones, which would put them a month off.
    choices = replace(choices, fiscal_day=with_guesses(choices, before).fiscal_day)
    new, settled = _read_like(before, replace(choices, keep_partial=True), reader)
    old, new = likeness.in_zone_of(old, new), likeness.in_zone_of(new, old)
    likeness.require_same_calendar(old.collection, new.collection, source.name)
    _require_drivers(analysis, new.collection, source.name)
    trusts_start, keeps_last = bool(choices.keep_partial), bool(data.reading.keep_partial)
    settled = replace(settled, keep_partial=data.reading.keep_partial)
    how = likeness.aggregate_of(new.reading(next(iter(new.collection.spans)))) or settled.aggregate
    is_answered = trusts_start and len(new.collection.calendar) == 1
    rows, edges, is_late = joined(
        old.collection, new.collection, how or "sum", trusts_start, keeps_last or is_answered
    )
    both, update, renamed = (
        old.collection,
        Update(source.name),
        {x: x for x in old.collection.spans},
    )
    if rows["value"].count():
        new = _with_rows(new, rows, merging.calendar_for(old.collection, rows, source.name))
        renamed = merging.moves(old.collection, new.collection)
        likeness.require_same_series(old, new, renamed, source.name)
        try:
            both, update = merging.merged(old.collection, rows, renamed, source.name)
        except merging.SkippedError as error:
            raise (_about_first_period(str(error), settled) if is_late else error) from None
    elif is_late or not edges:
        raise _about_first_period(f"{source.name} fills no whole {both.frequency.unit}.", settled)
    if both.panel.table.equals(old.collection.panel.table) and _tail(edges) == _tail(
        both.panel.edges
    ):
        return None
    if edges and parsed_times([edges.last.period], both.calendar)[0] > both.calendar[-1]:
        update = replace(update, unfinished=edges.last.period)
    if not _holds_all(new.collection, both):
        after = new.reading(next(iter(new.collection.spans)))
        is_latest = new.collection.calendar[-1] == both.calendar[-1] and before.parts > 1
        notes = (f"{source.name} was merged into {data.source.name}.", *_without_parts(after.notes))
        panel = replace(both.panel, name=new.collection.panel.name, notes=notes, edges=edges)
        source = snapshot(source.name, Collection(panel), (after if is_latest else before).parts)
        settled = with_guesses(settled, after, before)
    return _Merged(source, settled, update, renamed, _has_moved_on(old.collection, both, renamed))


def _tail(edges: Edges | None) -> set[Row]:
    return set(edges.last.rows) if edges else set()


def _without_parts(notes: tuple[str, ...]) -> list[str]:
    """The reader kept the part-filled periods only for them to be joined to the history."""
    return [note for note in notes if "part-filled" not in note]


def _with_rows(new: Contents, rows: pd.DataFrame, calendar: pd.Index) -> Contents:
    panel = new.collection.panel
    if rows is panel.table:
        return new
    collection = Collection(overlaid(replace(panel, table=rows[:0]), rows, calendar))

    def reading(key: Key) -> Reading:
        known = key if key in new.collection.spans else next(iter(new.collection.spans))
        return replace(new.reading(known), series=collection.series(key))

    return Contents(collection, reading)


def _has_moved_on(old: Collection, both: Collection, renamed: dict[Key, Key]) -> bool:
    """Whether a new cycle begins, as it does not for revisions or for a series that was late."""
    if not old.is_ragged:
        return bool(both.calendar[-1] > old.calendar[-1])
    return any(both.series(renamed[x]).index[-1] > old.series(x).index[-1] for x in old.spans)


def _of_series(reading: Reading) -> Contents:
    return Contents(table_of_one(reading), lambda _: reading)


def _of_table(table: Collection) -> Contents:
    return Contents(table, partial(as_reading, table, choices=ReadChoices()))


def _read(data: Data, source: Source, known: pd.Index, choices: ReadChoices) -> Contents:
    """Onto the calendar of the `known` times."""
    is_dated = isinstance(known, pd.DatetimeIndex)
    onto = find_calendar(known.tz_localize(None).asi8) if is_dated else None
    if not data.keys:
        return _of_series(read(source, choices, onto))
    panel = read_panel(source, choices, data.keys, data.limit, onto)
    return _of_table(Collection(panel))


def _read_like(
    before: Reading, choices: ReadChoices, reader: Reader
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
        found = (getattr(choices, field), *(guess(each, field) for each in readings))
        return next(filter(None, found), None)

    return replace(choices, **{x: settled(x) for x in ("date_order", "absent", "fiscal_day")})


def _about_first_period(skipped: str, choices: ReadChoices) -> AmbiguousError:
    """Nothing in a ledger tells a quiet start from an export that begins late."""
    problem = f"{skipped} Or are its first rows only late, with none missing before them?"
    keep = Option({"keep_partial": True}, replace(choices, keep_partial=True), "Nothing is missing")
    return question(problem, (keep,))


def drivers_in_use(analysis: Analysis) -> dict[str, list[Key] | None]:
    """Each with the series that use it, or None if all do."""
    users: dict[str, list[Key] | None] = {}
    for key, own in analysis.own:
        for driver in own.effects.drivers:
            users[driver.column] = [*(users.get(driver.column) or ()), key]
    shared = [*(each.column for each in analysis.usual.effects.drivers), analysis.data.available]
    return users | dict.fromkeys(filter(None, shared))


def _require_drivers(analysis: Analysis, new: Collection, file: str) -> None:
    names = {*new.drivers, *(name.removesuffix(" (driver)") for name in new.drivers)}
    if absent := [name for name in drivers_in_use(analysis) if name not in names]:
        raise DataError(
            f"{file} lacks the driver {listed(absent)}. Export it too, or remove the driver."
        )


def _holds_all(new: Collection, both: Collection) -> bool:
    """The new file itself is then kept, as it can still be read in other ways."""
    own, merged = new.panel.table, both.panel.table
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
    study, plan = TableStudy(analysis), analysis.plan
    try:
        made = study.result
    except DataError:  # there was no forecast, and the newer data may be the cure
        return analysis.records.archive
    cycle = Cycle.of(made, plan.cycle_name or plan.in_force, LEVELS, study.assumed_drivers())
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
