"""The five steps show one series of a table at a time. Each keeps the choices made on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lagwise.core.memo import Memo
from lagwise.errors import ReadError, SpecError
from lagwise.io import MAX_BYTES, AmbiguousError, ReadChoices, Reading, Source
from lagwise.io.reader import run
from lagwise.io.series.keys import COLUMN_KEY, names_level
from lagwise.io.tables.opening import open_table
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.overrides import Override
from lagwise.planning.matrix import Matrix
from lagwise.regressors import Driver, Effects
from lagwise.workspace.choices import Analysis, TableChoices
from lagwise.workspace.dataset import dataset
from lagwise.workspace.planning.roles import (
    guessed_availability,
    guessed_roles,
    header_of,
    planned_reach,
    split_key,
    suggested_split,
    with_headers_split,
)
from lagwise.workspace.storage.snapshot import is_snapshot, matching, read_table

NO_DATA = Source("", b"")
# The fields of an analysis that hold for the whole table, and those that can move a forecast.
_SHARED = (
    *("source", "reading", "horizon", "pretrained", "overrides", "table", "name", "roles"),
    *("update", "plans", "plan", "stock", "order_policy", "cycle_name", "archive", "stored"),
)
_DECISIVE = ("forecaster", "start", "end", "period", "effects", "own_calendar", "rejected_shocks")


def table_of(analysis: Analysis) -> TableChoices:
    if not analysis.table:
        raise SpecError("The table has not been forecast yet. Start that under All series.")
    return analysis.table


def table_choices(table: TableChoices, reading: ReadChoices) -> ReadChoices:
    return replace(reading, where=table.where, value=None if table.is_wide else reading.value)


def table_data(analysis: Analysis, limit: int = MAX_BYTES) -> Collection:
    """The table as it is read, merged and saved: with its headers not yet split into keys."""
    table = table_of(analysis)
    return read_table(analysis.source, table_choices(table, analysis.reading), table.keys, limit)


def collection_of(analysis: Analysis, limit: int = MAX_BYTES) -> Collection:
    """Without a table, that of the one series."""
    if not analysis.table:
        return dataset(analysis.source, analysis.reading, analysis.start, analysis.end).collection
    data, split = table_data(analysis, limit), analysis.table.split
    memo = data.memos.setdefault("split", Memo(1))
    return memo.get(split, lambda: with_headers_split(data, split)) if split else data


def as_table(analysis: Analysis, reading: Reading) -> Analysis:
    """The analysis of one series, widened to all those of its file.

    Drivers that the file plans ahead are switched on, and headers made of keys are split.
    """
    if not reading.keys:
        raise ReadError(f"{analysis.source.name} holds one series. Load a file with several.")
    filtered = {each.column for each in reading.decisions}
    is_wide = reading.keys == (COLUMN_KEY.label,) and COLUMN_KEY.label not in filtered
    where = tuple(pair for pair in analysis.reading.where if pair[0] not in reading.keys)
    table = TableChoices(reading.keys, where, is_wide)
    try:
        data = table_data(replace(analysis, table=table))
    except AmbiguousError:  # a column that is constant for this series varies for others
        analysis = replace(analysis, reading=replace(analysis.reading, value=reading.name))
        data = table_data(replace(analysis, table=table))
    table = replace(table, split=suggested_split(data) if is_wide else "")
    if len(found := matching(data, analysis.reading, reading.name)) == 1:
        key = _key_of(found[0], table)
        is_untouched = own_choices(analysis) == Analysis(NO_DATA)
        widened = _rekeyed(analysis.automatic() if is_untouched else analysis, {(): key})
        widened = replace(widened, table=replace(table, focus=key))
    else:  # several series taken together, which is none of the table's
        widened = on_longest(Analysis(analysis.source, analysis.reading, table=table))
    return _as_guessed(widened)


def _as_guessed(analysis: Analysis) -> Analysis:
    data = table_data(analysis)
    available, budget = guessed_availability(data), guessed_roles(data).budget
    planned = planned_reach(data, (x for x in data.drivers if x not in (available, budget)))
    return with_table(analysis, effects=Effects(tuple(map(Driver, planned))), available=available)


def with_column_read(analysis: Analysis, name: str, column: str) -> Analysis:
    """The file as a table of other times or values, to which no choice carries over."""
    table = table_of(analysis)
    reading = ReadChoices.from_json(
        table_choices(table, analysis.reading).to_json() | {name: column}
    )
    table = TableChoices(table.keys, table.where, table.is_wide, table.split)
    return _as_guessed(on_longest(Analysis(analysis.source, reading, table=table)))


def names_its_series(analysis: Analysis) -> bool:
    """Whether the file is a table as statsforecast lays it out, and no one series is picked."""
    source, choices = analysis.source, analysis.reading
    if choices.where or choices.aggregate or is_snapshot(source):
        return False
    if len(source.content) > MAX_BYTES:  # which is more than one series may have
        return True
    return any(x.label == "unique_id" for x in run(open_table(source, choices), choices)[0].columns)


def as_whole_table(analysis: Analysis, by: tuple[str, ...], limit: int) -> Analysis:
    """By these keys or else those that are found, with nothing switched on that was not asked for.

    The choices of a saved analysis hold for each series.
    """
    if is_snapshot(analysis.source):
        raise ReadError("The saved analysis holds one series. Give the data file instead.")
    where = tuple(pair for pair in analysis.reading.where if pair[0] not in by)
    table, own = TableChoices(by, where, totals=False), own_choices(analysis)
    shared = _fields(analysis, ("source", "reading", "horizon", "pretrained", "name"))
    data = table_data(whole := Analysis(**shared, table=table), limit)
    is_wide = data.keys == (COLUMN_KEY.label,) and data.keys[0] not in data.panel.possible_keys
    others = tuple((key, own) for key in data.spans if own != usual_choices(table))
    table = replace(table, keys=by or data.keys, is_wide=is_wide, others=others)
    return on_longest(replace(whole, table=table), limit)


def _key_of(read_as: Key, table: TableChoices) -> Key:
    return split_key(read_as[0], table.split) if table.split else read_as


def with_split(analysis: Analysis, split: str, limit: int = MAX_BYTES) -> Analysis:
    """Overrides of totals that are then no more are dropped."""
    old, table = table_of(analysis), replace(table_of(analysis), split=split)
    if not table.is_wide:
        raise SpecError(
            "The series are not columns side by side, so they have no headers to split."
        )
    renamed = {_key_of(x, old): _key_of(x, table) for x in table_data(analysis, limit).spans}
    tops = [(ALL,) * len(key) for key in next(iter(renamed.items()))]
    if len(tops[0]) == len(tops[1]):  # only the keys' names have changed
        return replace(analysis, table=table)
    if analysis.archive:
        raise SpecError(
            "Past forecasts are archived under the present keys. To split the headers otherwise, "
            "load the file as a new analysis."
        )
    renamed[tops[0]] = tops[1]
    kept = tuple(each for each in analysis.overrides if each.series in renamed)
    return with_series_renamed(
        replace(analysis, table=replace(table, products=()), overrides=kept, stock=None),
        renamed,
        limit,
    )


def with_key_toggled(analysis: Analysis, column: str) -> Analysis:
    """The file as a table of other series, to which no choice on a series carries over."""
    table, panel = table_of(analysis), collection_of(analysis).panel
    wanted = set(table.keys) ^ {column}
    if not (keys := tuple(key for key in panel.possible_keys if key in wanted)):
        raise SpecError("The series need at least one column to tell them apart. Add one first.")
    table = replace(table, keys=keys, focus=(), products=(), others=())
    kept = _fields(analysis, ("source", "reading", "horizon", "pretrained", "roles"))
    new = Analysis(**kept, table=table)
    try:
        return on_longest(new)
    except AmbiguousError:  # the rows that the column told apart must now be combined
        how = "mean" if names_level(panel.name) else "sum"
        return on_longest(replace(new, reading=replace(new.reading, aggregate=how)))


def on_longest(analysis: Analysis, limit: int = MAX_BYTES) -> Analysis:
    collection = collection_of(analysis, limit)
    longest = max(collection.spans, key=lambda key: len(collection.values(key)))
    return focused(analysis, longest, limit=limit)


def alone(analysis: Analysis) -> Analysis:
    """The series in focus, without the rest of its table or the table's records."""
    if not analysis.table:
        return analysis
    key = analysis.focus
    own = replace(
        own_choices(analysis),
        **_fields(analysis, ("source", "reading", "horizon", "pretrained", "name")),
        overrides=tuple(each for each in analysis.overrides if each.series == key),
    )
    if plan := analysis.plan_in_force:
        values = Matrix.of(plan.at(plan.columns, [key], plan.times))
        own = replace(own, plans=(replace(plan, series=((),), values=values),), plan=plan.name)
    return _rekeyed(own, {key: ()})


def _rekeyed(analysis: Analysis, renamed: Mapping[Key, Key]) -> Analysis:
    """Its overrides, plans, stock and archive, for series that now go by other keys."""

    def keys(series: tuple[Key, ...]) -> tuple[Key, ...]:
        return tuple(renamed.get(key, key) for key in series)

    def overrides(given: tuple[Override, ...]) -> tuple[Override, ...]:
        return tuple(replace(x, series=renamed.get(x.series, x.series)) for x in given)

    stock, cycles = analysis.stock, analysis.archive
    if () in renamed:  # otherwise an archived series is found by its own name
        cycles = tuple(
            replace(x, series=keys(x.series), overrides=overrides(x.overrides)) for x in cycles
        )
    return replace(
        analysis,
        overrides=overrides(analysis.overrides),
        plans=tuple(replace(each, series=keys(each.series)) for each in analysis.plans),
        stock=stock and replace(stock, series=keys(stock.series)),
        archive=cycles,
    )


def with_series_renamed(
    analysis: Analysis, renamed: Mapping[Key, Key], limit: int = MAX_BYTES
) -> Analysis:
    """All that was chosen for a series follows it."""
    if not (table := analysis.table):
        return analysis
    kept = {renamed.get(key, key): each for key, each in kept_choices(analysis).items()}
    products = (replace(x, model=renamed.get(x.model, x.model)) for x in table.products)
    analysis = replace(analysis, table=replace(table, products=tuple(products)))
    return focused(_rekeyed(analysis, renamed), renamed.get(table.focus, table.focus), kept, limit)


def drivers_in_use(analysis: Analysis) -> dict[str, list[Key] | None]:
    """Each with the series that use it, or None if all do."""
    users: dict[str, list[Key] | None] = {}
    for key, own in kept_choices(analysis).items() if analysis.table else ():
        for driver in own.effects.drivers:
            users[driver.column] = [*(users.get(driver.column) or ()), key]
    shared = [each.column for each in (analysis.table or analysis).effects.drivers]
    available = analysis.table and analysis.table.available
    return users | dict.fromkeys([*shared, available] if available else shared)


def usual_choices(table: TableChoices) -> Analysis:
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


def focused(
    analysis: Analysis, key: Key, kept: dict[Key, Analysis] | None = None, limit: int = MAX_BYTES
) -> Analysis:
    table, collection = table_of(analysis), collection_of(analysis, limit)
    if key not in collection.spans:
        raise SpecError("The table has no such series. Pick one of its rows.")
    others = dict(kept_choices(analysis) if kept is None else kept)
    own = others.pop(key, usual_choices(table))
    if table.is_wide:
        reading = replace(analysis.reading, value=header_of(key, table.split))
    else:
        pairs = tuple(zip(collection.keys, key, strict=True))
        # With no filter on its region, step 1 can switch to any other store.
        is_unique = sum(each[-1] == key[-1] for each in collection.spans) == 1
        reading = replace(analysis.reading, where=(*table.where, *pairs[-is_unique:]))
    table = replace(table, focus=key, others=tuple(others.items()))
    return replace(replace(own, **_fields(analysis, _SHARED)), reading=reading, table=table)


def refocused(analysis: Analysis, choices: ReadChoices) -> Analysis | None:
    """None unless the choices only pick another series of the table."""
    table, choices = analysis.table, replace(choices, value=choices.value or analysis.reading.value)
    if not table or table_choices(table, choices) != table_choices(table, analysis.reading):
        return None
    if tuple(pair for pair in choices.where if pair[0] not in table.keys) != table.where:
        return None
    found = matching(table_data(analysis), choices, str(choices.value))
    return focused(analysis, _key_of(found[0], table)) if len(found) == 1 else None


def with_table(analysis: Analysis, limit: int = MAX_BYTES, **changes: Any) -> Analysis:
    """The changes reach every series that has no forecast of its own."""
    table, own = replace(table_of(analysis), **changes), decisive_choices(analysis)
    usual = _fields(usual_choices(table), _DECISIVE)
    kept = {key: own.get(key) or replace(x, **usual) for key, x in kept_choices(analysis).items()}
    changed = replace(analysis, table=table)
    return focused(changed, table.focus, kept, limit) if table.focus else changed


def without_choices(analysis: Analysis, key: Key) -> Analysis:
    kept = {other: each for other, each in kept_choices(analysis).items() if other != key}
    return focused(analysis, analysis.focus, kept)
