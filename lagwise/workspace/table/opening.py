"""From one series to the table that it is part of, and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lagwise.errors import ReadError, SpecError
from lagwise.io import MAX_BYTES, AmbiguousError, ReadChoices, Reading
from lagwise.io.reader import run
from lagwise.io.series.keys import COLUMN_KEY, names_level
from lagwise.io.tables.opening import open_table
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.overrides import Override
from lagwise.planning.archive import Cycle
from lagwise.planning.frozen_array import FrozenArray
from lagwise.regressors import Driver
from lagwise.workspace.choices import Analysis, Data, ModelChoices, Plan
from lagwise.workspace.data import roles
from lagwise.workspace.data.snapshot import is_snapshot, read_table
from lagwise.workspace.data.tables import (
    collection_of,
    series_read_by,
    series_reading,
    table_as_read,
    table_reading,
)

RECOMMENDED_MODEL = ModelChoices().automatic()


def as_table(analysis: Analysis, reading: Reading) -> Analysis:
    """The analysis of one series, widened to all those of its file, with their roles guessed."""
    if not reading.keys:
        raise ReadError(f"{analysis.data.source.name} holds one series. Load a file with several.")
    filtered = {each.column for each in reading.decisions}
    is_wide = reading.keys == (COLUMN_KEY.label,) and COLUMN_KEY.label not in filtered
    data = replace(analysis.data, keys=reading.keys, is_wide=is_wide)
    data = replace(data, reading=table_reading(data, data.reading))
    try:
        table = table_as_read(data)
    except AmbiguousError:  # a column that is constant for this series varies for others
        data = replace(data, reading=replace(data.reading, value=reading.name))
        table = table_as_read(data)
    data = replace(data, split=roles.suggested_split(table) if is_wide else "")
    key = series_read_by(data, analysis.data.reading, reading.name)
    if key is None:  # several series taken together, which is none of the table's
        return with_guessed_roles(_opened_on_longest(Analysis(replace(data, update=None))))
    own = {key: analysis.usual} if analysis.usual != ModelChoices() else {}
    widened = replace(rekeyed(analysis, {(): key}), data=data, usual=RECOMMENDED_MODEL, opened=key)
    return with_guessed_roles(widened.with_own(own))


def with_guessed_roles(analysis: Analysis) -> Analysis:
    """Stock-outs are masked, and the drivers that the file plans ahead are switched on."""
    table = table_as_read(analysis.data)
    available = roles.guessed_availability(table)
    budget = roles.guessed_roles(table).budget
    planned = (Driver(x) for x in roles.planned_reach(table) if x not in (available, budget))
    return analysis.choosing(available=available).with_usual(drivers=tuple(planned))


def names_its_series(data: Data) -> bool:
    """Whether the file is a table as statsforecast lays it out, and no one series is picked."""
    source = data.source
    choices = data.reading
    if choices.where or choices.aggregate or is_snapshot(source):
        return False
    if len(source.content) > MAX_BYTES:  # which is more than one series may have
        return True
    return any(x.label == "unique_id" for x in run(open_table(source, choices), choices)[0].columns)


def holds_several(data: Data) -> bool:
    """Whether it names its series, or reading it as one would take a choice among them."""
    if names_its_series(data):
        return True
    try:
        table_as_read(data)
    except AmbiguousError as error:
        return any(each.changes.keys() & {"where", "value"} for each in error.options)
    return False


def as_whole_table(analysis: Analysis, by: tuple[str, ...]) -> Analysis:
    """By these keys or else those that are found, with nothing switched on that was not asked for.

    The model of a saved analysis holds for each series.
    """
    if is_snapshot(analysis.data.source):
        raise ReadError("The saved analysis holds one series. Give the data file instead.")
    data = Data(analysis.data.source, keys=by, limit=analysis.data.limit)
    data = replace(data, reading=table_reading(data, analysis.data.reading))
    table = read_table(data.source, data.reading, by, data.limit)
    is_wide = table.keys == (COLUMN_KEY.label,) and table.keys[0] not in table.panel.possible_keys
    data = replace(data, keys=by or table.keys, is_wide=is_wide)
    whole = Analysis(data, outlook=replace(analysis.outlook, totals=False), name=analysis.name)
    return _opened_on_longest(whole).with_own(dict.fromkeys(table.spans, analysis.model))


def with_column_read(analysis: Analysis, name: str, column: str | int) -> Analysis:
    """The file as a table of other times or values, to which no choice carries over."""
    data = analysis.data
    reading = ReadChoices.from_json(data.reading.to_json() | {name: column})
    other = Data(data.source, reading, keys=data.keys, is_wide=data.is_wide, split=data.split)
    return with_guessed_roles(_opened_on_longest(Analysis(other)))


def with_key_toggled(analysis: Analysis, column: str) -> Analysis:
    """The file as a table of other series, to which no plan or choice on a series carries over."""
    data = analysis.data
    panel = collection_of(analysis.data).panel
    if not (keys := tuple(x for x in panel.possible_keys if x in set(data.keys) ^ {column})):
        raise SpecError("The series need at least one column to tell them apart. Add one first.")
    new = Analysis(replace(data, keys=keys, update=None), outlook=analysis.outlook)
    try:
        new = _opened_on_longest(new)
    except AmbiguousError:  # the rows that the column told apart must now be combined
        how = "mean" if names_level(panel.name) else "sum"
        new = _opened_on_longest(new.choosing(reading=replace(data.reading, aggregate=how)))
    return replace(new, usual=analysis.usual)


def _opened_on_longest(analysis: Analysis) -> Analysis:
    table = collection_of(analysis.data)
    longest = max(table.spans, key=lambda key: len(table.values(key)))
    return replace(analysis, usual=RECOMMENDED_MODEL, opened=longest)


def with_split(analysis: Analysis, split: str) -> Analysis:
    """What belongs to keys that are then no more is not dropped: the change is refused."""
    if not analysis.data.is_wide:
        raise SpecError(
            "The series are not columns side by side, so they have no headers to split."
        )
    changed = analysis.choosing(split=split)
    plan = analysis.plan
    old, new = (list(collection_of(each.data).spans) for each in (analysis, changed))
    if old == new:  # only the keys' names have changed
        return changed
    renamed = dict(zip([*old, (ALL,) * len(old[0])], [*new, (ALL,) * len(new[0])], strict=True))
    if analysis.records.archive:
        raise SpecError(
            "Past forecasts are archived under the present keys. To split the headers otherwise, "
            "load the file as a new analysis."
        )
    if plan.products or any(each.series not in renamed for each in plan.overrides):
        raise SpecError(
            "New products and overrides of groups belong to the present keys. Remove them first."
        )
    return rekeyed(changed, renamed)


def reopened(analysis: Analysis, choices: ReadChoices) -> Analysis | None:
    """On another of its series; None unless picking that is all that the choices change."""
    data = analysis.data
    choices = replace(choices, value=choices.value or series_reading(data, analysis.opened).value)
    if not data.keys or table_reading(data, choices) != data.reading:
        return None
    key = series_read_by(data, choices, choices.value)
    return None if key is None else replace(analysis, opened=key)


def alone(analysis: Analysis) -> Analysis:
    """The opened series, without the rest of its table or the table's records."""
    if not (key := analysis.opened):
        return analysis
    data = analysis.data
    drivers = analysis.plan.drivers
    found = Analysis(
        Data(data.source, series_reading(data, key), available=data.available),
        usual=analysis.model,
        outlook=replace(analysis.outlook, point=analysis.outlook.point or "mean", totals=None),
        plan=Plan(tuple(replace(x, series=()) for x in analysis.plan.overrides if x.series == key)),
        name=analysis.name,
    )
    if not drivers:
        return found
    values = FrozenArray.of(drivers.at(drivers.columns, [key], drivers.times))
    return found.with_plan(replace(drivers, series=((),), values=values))


def rekeyed(analysis: Analysis, renamed: Mapping[Key, Key]) -> Analysis:
    """All that was chosen for a series follows it to its new key."""

    def new(key: Key) -> Key:
        return renamed.get(key, key)

    def by_row(record: Any, **more: Any) -> Any:
        return record and replace(record, series=tuple(map(new, record.series)), **more)

    def overrides(holder: Plan | Cycle) -> tuple[Override, ...]:
        return tuple(replace(each, series=new(each.series)) for each in holder.overrides)

    plan = analysis.plan
    changed = analysis.choosing(
        overrides=overrides(plan),
        plans=tuple(map(by_row, plan.plans)),
        products=tuple(replace(each, model=new(each.model)) for each in plan.products),
        stock=by_row(plan.stock),
        archive=tuple(by_row(x, overrides=overrides(x)) for x in analysis.records.archive),
    )
    own = {new(key): each for key, each in analysis.own}
    return replace(changed, own=(), opened=new(analysis.opened)).with_own(own)
