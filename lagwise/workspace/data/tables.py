"""The table that an analysis' data hold, and how one of its series is read by itself."""

from contextlib import suppress
from dataclasses import replace

from lagwise.core.memo import Memo
from lagwise.errors import LimitError, SpecError
from lagwise.io import ReadChoices
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Analysis, Data
from lagwise.workspace.data.dataset import Dataset, dataset
from lagwise.workspace.data.roles import header_of, split_key, with_headers_split
from lagwise.workspace.data.snapshot import matching, read_table


def table_as_read(data: Data) -> Collection:
    """As it is merged and saved: with its headers not yet split into keys."""
    if not data.keys:
        return dataset(data.source, data.reading).collection
    return read_table(data.source, data.reading, data.keys, data.limit)


def collection_of(data: Data) -> Collection:
    table = table_as_read(data)
    if not data.split:
        return table
    memo = table.memos.setdefault("split", Memo(1))
    return memo.get(data.split, lambda: with_headers_split(table, data.split))


def series_reading(data: Data, key: Key) -> ReadChoices:
    """The choices by which the reader gives that one series."""
    if not key:
        return data.reading
    collection = collection_of(data)
    if key not in collection.spans:
        raise SpecError("The table has no such series. Pick one of its rows.")
    if data.is_wide:
        return replace(data.reading, value=header_of(key, data.split))
    pairs = tuple(zip(collection.keys, key, strict=True))
    # With no filter on its region, step 1 can switch to any other store.
    if sum(each[-1] == key[-1] for each in collection.spans) == 1:
        pairs = pairs[-1:]
    return replace(data.reading, where=(*data.reading.where, *pairs))


def table_reading(data: Data, choices: ReadChoices) -> ReadChoices:
    """The inverse of `series_reading`: those choices, without what picks one of the series."""
    where = tuple(pair for pair in choices.where if pair[0] not in data.keys)
    return replace(choices, where=where, value=None if data.is_wide else choices.value)


def series_read_by(data: Data, choices: ReadChoices, column: object) -> Key | None:
    """The one series of the table that these choices pick; of a wide one, that column."""
    found = matching(table_as_read(data), choices, str(column))
    if len(found) != 1:
        return None
    return split_key(found[0][0], data.split) if data.split else found[0]


def series_data(data: Data, key: Key, start: str | None = None, end: str | None = None) -> Dataset:
    return dataset(data.source, series_reading(data, key), start, end, data.available)


def date_order(analysis: Analysis) -> str | None:
    """The data file's, by which typed dates are read too."""
    with suppress(LimitError):  # a table may be too large to be read for one series
        return series_data(analysis.data, analysis.opened).date_order
    return analysis.data.reading.date_order
