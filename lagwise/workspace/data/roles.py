"""What a table's columns are, as their headers and values suggest."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.errors import SpecError
from lagwise.io.words import folded, is_price
from lagwise.panel.cells import key_columns
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.choices import Roles

_AVAILABLE = re.compile(r"in.?stock|on.?shelf|(?<!un)availab")
_BUDGET = re.compile(r"budget|target|quota")
SEPARATORS = (" / ", " | ", " > ", " - ", "/", "|")  # between the keys in a header
_LEVELS = ("group", "subgroup", "item")


def guessed_roles(collection: Collection) -> Roles:
    return Roles(
        next(filter(is_price, collection.drivers), None), _named(_BUDGET, collection.drivers)
    )


def guessed_availability(collection: Collection) -> str | None:
    return _named(_AVAILABLE, (x for x in collection.drivers if is_flag(collection.panel.table[x])))


def is_flag(values: pd.Series) -> bool:
    return values.dropna().isin((0, 1)).all()


def _named(pattern: re.Pattern[str], names: Iterable[str]) -> str | None:
    return next((name for name in names if pattern.search(folded(name))), None)


def planned_reach(collection: Collection) -> dict[str, int]:
    """The columns that have values after the last actual one, with how many periods ahead."""
    table = collection.panel.table
    ahead = table[table["time"] > collection.calendar[-1]]
    steps = collection.whole.get_indexer(ahead["time"]) + 1 - len(collection.calendar)
    return {x: int(steps[ahead[x].notna()].max()) for x in collection.drivers if ahead[x].count()}


def suggested_split(headers: Collection) -> str:
    """Such as "group / item", if the headers are made of parts of which the first recur."""
    names = [key[0] for key in headers.without_subtotals.spans]
    for separator in SEPARATORS:
        depth = min(min(name.count(separator) for name in names) + 1, len(_LEVELS))
        if depth > 1 and len({name.partition(separator)[0] for name in names}) < len(names):
            return separator.join((*_LEVELS[: depth - 1], _LEVELS[-1]))
    return ""


def separator_of(split: str) -> str:
    separator = next((each for each in SEPARATORS if each in split), "")
    names = split.split(separator) if separator else []
    if len({*names} - {"", "time", "value"}) < max(len(names), 2):
        raise SpecError(
            f"{split!r} names no keys. Give each part of the headers a name of its own, joined as "
            "they are, such as State / Industry."
        )
    return separator


def split_key(header: str, split: str) -> Key:
    separator = separator_of(split)
    depth = split.count(separator) + 1
    return (*header.split(separator, depth - 1), *[""] * depth)[:depth]


def header_of(key: Key, split: str) -> str:
    return separator_of(split).join(filter(None, key)) if split else key[0]


def with_headers_split(collection: Collection, split: str) -> Collection:
    (column,) = collection.keys
    names = tuple(split.split(separator_of(split)))
    headers, owners = np.unique(collection.panel.table[column], return_inverse=True)
    keys = key_columns([split_key(each, split) for each in headers], names)
    table = (
        keys.iloc[owners].reset_index(drop=True).join(collection.panel.table.drop(columns=column))
    )
    return Collection(replace(collection.panel, table=table, keys=names))
