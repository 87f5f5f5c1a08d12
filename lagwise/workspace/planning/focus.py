"""The five steps show one series of a table at a time. Each keeps the choices made on it."""

from dataclasses import replace
from typing import Any

from lagwise.errors import ReadError, SpecError
from lagwise.io import MAX_BYTES, AmbiguousError, ReadChoices, Reading, Source
from lagwise.io.series.keys import COLUMN_KEY, names_level
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Analysis, Table
from lagwise.workspace.storage.table_snapshot import matching, read_table

NO_DATA = Source("", b"")
# The fields of an analysis that hold for the whole table, and those that can move a forecast.
_SHARED = ("source", "reading", "horizon", "pretrained", "overrides", "past_overrides", "table")
_DECISIVE = ("forecaster", "start", "end", "period", "effects", "own_calendar", "rejected_shocks")


def table_of(analysis: Analysis) -> Table:
    if not analysis.table:
        raise SpecError("The table has not been forecast yet. Start that under All series.")
    return analysis.table


def table_choices(table: Table, reading: ReadChoices) -> ReadChoices:
    return replace(reading, where=table.where, value=None if table.is_wide else reading.value)


def collection_of(analysis: Analysis, limit: int = MAX_BYTES) -> Collection:
    table = table_of(analysis)
    return read_table(analysis.source, table_choices(table, analysis.reading), table.keys, limit)


def as_table(analysis: Analysis, reading: Reading) -> Analysis:
    """The analysis of one series, widened to all those of its file."""
    if not reading.keys:
        raise ReadError(f"{analysis.source.name} holds one series. Load a file with several.")
    filtered = {each.column for each in reading.decisions}
    is_wide = reading.keys == (COLUMN_KEY.label,) and COLUMN_KEY.label not in filtered
    where = tuple(pair for pair in analysis.reading.where if pair[0] not in reading.keys)
    table = Table(reading.keys, where, is_wide)
    collection = collection_of(replace(analysis, table=table))
    found = matching(collection, analysis.reading, reading.name)
    if len(found) != 1:  # several series taken together, which is none of the table's
        return _on_longest(Analysis(analysis.source, analysis.reading, table=table))
    if own_choices(analysis) == Analysis(NO_DATA):
        analysis = analysis.automatic()
    return _rekeyed(analysis, replace(table, focus=found[0]))


def with_key_toggled(analysis: Analysis, column: str) -> Analysis:
    """The file as a table of other series, to which no choice on a series carries over."""
    table, panel = table_of(analysis), collection_of(analysis).panel
    wanted = set(table.keys) ^ {column}
    if not (keys := tuple(key for key in panel.possible_keys if key in wanted)):
        raise SpecError("The series need at least one column to tell them apart. Add one first.")
    table = replace(table, keys=keys, focus=(), others=())
    kept = _fields(analysis, ("source", "reading", "horizon", "pretrained"))
    new = Analysis(**kept, table=table)
    try:
        return _on_longest(new)
    except AmbiguousError:  # the rows that the column told apart must now be combined
        how = "mean" if names_level(panel.name) else "sum"
        return _on_longest(replace(new, reading=replace(new.reading, aggregate=how)))


def _on_longest(analysis: Analysis) -> Analysis:
    collection = collection_of(analysis)
    return focused(analysis, max(collection.spans, key=lambda key: len(collection.values(key))))


def alone(analysis: Analysis) -> Analysis:
    """The series in focus, without the rest of its table."""
    return _rekeyed(analysis, None)


def _rekeyed(analysis: Analysis, table: Table | None) -> Analysis:
    old, new = analysis.focus, table.focus if table else ()
    overrides = tuple(replace(x, series=new) for x in analysis.overrides if x.series == old)
    past = tuple(
        replace(x, override=replace(x.override, series=new))
        for x in analysis.past_overrides
        if x.override.series == old
    )
    return replace(analysis, table=table, overrides=overrides, past_overrides=past)


def usual_choices(table: Table) -> Analysis:
    return Analysis(NO_DATA, effects=table.effects, own_calendar=table.own_calendar).automatic()


def own_choices(analysis: Analysis) -> Analysis:
    return replace(analysis, **_fields(Analysis(NO_DATA), _SHARED))


def _fields(analysis: Analysis, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(analysis, name) for name in names}


def kept_choices(analysis: Analysis) -> dict[Key, Analysis]:
    """Of each series on which the user has chosen anything."""
    table = table_of(analysis)
    every = dict(table.others) | ({table.focus: own_choices(analysis)} if table.focus else {})
    return {key: each for key, each in every.items() if each != usual_choices(table)}


def decisive_choices(analysis: Analysis) -> dict[Key, Analysis]:
    """Of those among them whose forecast is then not the usual one."""
    usual = _fields(usual_choices(table_of(analysis)), _DECISIVE)
    return {
        k: each for k, each in kept_choices(analysis).items() if _fields(each, _DECISIVE) != usual
    }


def focused(analysis: Analysis, key: Key, kept: dict[Key, Analysis] | None = None) -> Analysis:
    table, collection = table_of(analysis), collection_of(analysis)
    if key not in collection.spans:
        raise SpecError("The table has no such series. Pick one of its rows.")
    others = dict(kept_choices(analysis) if kept is None else kept)
    own = others.pop(key, usual_choices(table))
    if table.is_wide:
        reading = replace(analysis.reading, value=key[0])
    else:
        pairs = tuple(zip(collection.keys, key, strict=True))
        # With no filter on its region, step 1 can switch to any other store.
        is_unique = sum(each[-1] == key[-1] for each in collection.spans) == 1
        reading = replace(analysis.reading, where=(*table.where, *pairs[-is_unique:]))
    table = replace(table, focus=key, others=tuple(others.items()))
    return replace(replace(own, **_fields(analysis, _SHARED)), reading=reading, table=table)


def refocused(analysis: Analysis, choices: ReadChoices) -> Analysis | None:
    """None unless the choices only pick another series of the table."""
    table = analysis.table
    if not table or table_choices(table, choices) != table_choices(table, analysis.reading):
        return None
    if tuple(pair for pair in choices.where if pair[0] not in table.keys) != table.where:
        return None
    found = matching(collection_of(analysis), choices, str(choices.value))
    return focused(analysis, found[0]) if len(found) == 1 else None


def with_table(analysis: Analysis, **changes: Any) -> Analysis:
    """The changes reach every series that has no forecast of its own."""
    table, own = replace(table_of(analysis), **changes), decisive_choices(analysis)
    usual = _fields(usual_choices(table), _DECISIVE)
    kept = {key: own.get(key) or replace(x, **usual) for key, x in kept_choices(analysis).items()}
    changed = replace(analysis, table=table)
    return focused(changed, table.focus, kept) if table.focus else changed


def without_choices(analysis: Analysis, key: Key) -> Analysis:
    kept = {other: each for other, each in kept_choices(analysis).items() if other != key}
    return focused(analysis, analysis.focus, kept)
