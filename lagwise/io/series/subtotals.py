"""Series that are the file's own totals of others, and must not be added to them."""

from collections.abc import Collection

from lagwise.io.wording import quoted_list
from lagwise.io.words import is_total

Name = tuple[str, ...]  # a series' text in each key column, outermost first


def subtotals(names: Collection[Name]) -> set[Name]:
    """Those called "Total" beside others of their group, or "North Total" beside "North"."""
    found: set[Name] = set()
    for depth in range(max(map(len, names), default=0)):
        groups = {name[: depth + 1] for name in names}
        totals = {group for group in groups if _names_total(group, groups)}
        with_others = {group[:-1] for group in groups - totals}
        found |= {n for n in names if n[: depth + 1] in totals and n[:depth] in with_others}
    return found


def left_out(totals: Collection[Name]) -> str:
    """The note that says so, if there are any."""
    names = quoted_list(sorted(" ".join(name).strip() for name in totals))
    return names and f"Left out the file's own totals, which would count twice: {names}."


def _names_total(group: Name, groups: set[Name]) -> bool:
    *parents, text = group
    before, _, last = text.rpartition(" ")
    first, _, after = text.partition(" ")
    pairs = ((last, before), (first, after))
    return is_total(text) or any(is_total(word) and (*parents, x) in groups for word, x in pairs)
