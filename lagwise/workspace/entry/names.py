"""Finding a table's series by the names that another file gives them.

An exact name comes before a loose one, and a loose one that fits two series is refused.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar
from unicodedata import normalize

from lagwise.core.memo import once
from lagwise.errors import ReadError
from lagwise.io.wording import quoted_list
from lagwise.io.words import is_total
from lagwise.panel.hierarchy import ALL, Key
from lagwise.workspace.data.roles import header_of
from lagwise.workspace.table.study import TableStudy

T = TypeVar("T")


def loosely(name: str) -> str:
    """A spreadsheet drops leading zeros, and may add a decimal point."""
    text = " ".join(normalize("NFKC", name).casefold().split()).removesuffix(".0").removeprefix("'")
    return (text.lstrip("0") or "0") if text.isdigit() else text


class Names(Generic[T]):
    def __init__(self, exact: Mapping[str, T]) -> None:
        self._exact = exact
        self._loose = dict[str, list[str]]()
        for name in exact:
            self._loose.setdefault(loosely(name), []).append(name)

    def has(self, text: str) -> bool:
        return loosely(text) in self._loose

    def fit(self, texts: Sequence[str]) -> bool:
        """Whether it has most of them, so that a mistyped name is refused by itself."""
        return 2 * sum(map(self.has, texts)) > len(texts)

    def get(self, text: str, otherwise: T) -> T:
        names = [text] if text in self._exact else self._loose.get(loosely(text), [])
        if len(names) > 1:
            raise ReadError(f"{text!r} could be {quoted_list(names)}. Write it as the data do.")
        return self._exact[names[0]] if names else otherwise


class SeriesNames:
    def __init__(self, study: TableStudy) -> None:
        self._collection = study.collection
        self._split = study.analysis.data.split
        self.keys = study.collection.keys
        self.members = study.collection.members
        self.parts = {
            name: Names({ALL: ALL} | {key[at]: key[at] for key in self.members.keys})
            for at, name in enumerate(self.keys)
        }

    @once
    def whole(self) -> Names[Key]:
        """Each series as the page names it, and by its header."""
        keys = self.members.keys
        headers = {header_of(key, self._split): key for key in keys if self._split}
        return Names(headers | {self._collection.name(key): key for key in keys})

    def is_sum(self, text: str) -> bool:
        """Whether it is "Total" or the like, and no series is called so."""
        return is_total(text) and not any(each.has(text) for each in self.parts.values())

    def checked(self, keys: Iterable[Key], file: str) -> list[Key]:
        """A group of one series is that series."""
        given = list(keys)
        found = {x: self.members.under(x) if len(x) == len(self.keys) else [] for x in set(given)}
        if unknown := sorted(key for key in found if not found[key]):
            names = [", ".join(text for text in key if text != ALL) for key in unknown]
            raise ReadError(
                f"{file} names {len(unknown):,} series that the table does not have: "
                f"{quoted_list(names)}. Check the names, or add them as new products first."
            )
        return [found[key][0] if len(found[key]) == 1 else key for key in given]
