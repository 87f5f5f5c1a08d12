"""Series that are the file's own totals of others, and must not be added to them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

import numpy as np

from lagwise.core.calendars import Floats, Ints
from lagwise.io.wording import quoted_list
from lagwise.io.words import is_total

Name = tuple[str, ...]  # a series' text in each key column, outermost first
Observed = tuple[Ints, Floats]  # the numbers of its periods, and their values

_ROUNDED = 0.02  # by how much a series that is called a total may miss the sum of its parts
_EXACT = 0.001  # and one that is not
_FEWEST_PERIODS = 6  # in which fewer add up by chance


def subtotals(series: Mapping[Name, Observed]) -> set[Name]:
    """Those that others of their group add up to. A name such as "Total" only allows more slack."""
    length = 1 + max((periods.max() for periods, _ in series.values()), default=0)
    found: set[Name] = set()
    for depth in reversed(range(max(map(len, series), default=0))):
        families: dict[Name, dict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
        for name in series:
            if name not in found:
                families[name[:depth]][name[depth]].append(name)
        for groups in families.values():
            members = {text: [series[name] for name in names] for text, names in groups.items()}
            found.update(name for text in _totals_among(members, length) for name in groups[text])
    return found


def _totals_among(groups: dict[str, list[Observed]], length: int) -> Iterator[str]:
    """Of the texts in one key column, each with all the series under it."""

    def summed(*texts: str) -> Floats:
        members = chain.from_iterable(groups[text] for text in texts)
        periods, values = map(np.concatenate, zip(*members, strict=True))
        return np.bincount(periods, values, length).astype(float)

    hinted = [text for text in groups if any(map(is_total, text.split()))]
    parts = [text for text in groups if not is_total(text)]
    for text in hinted:  # "North Total" beside "North"
        stem = " ".join(word for word in text.split() if not is_total(word))
        own = [part for part in parts if stem and part != text and part.startswith(stem)]
        if own and _adds_up(summed(text), summed(*own), _ROUNDED):
            parts.remove(text)
            yield text
    for text in hinted:
        others = [part for part in parts if part != text]
        if others and _summarises(summed(text), summed(*others), is_total(text)):
            yield text
    # Under any other name, only the largest can be a total.
    sizes = {text: abs(sum(np.nansum(values) for _, values in groups[text])) for text in parts}
    parts.sort(key=sizes.__getitem__, reverse=True)
    if len(parts) > 2 and sizes[parts[0]] > 0.4 * sum(sizes.values()):
        whole = summed(parts[0])
        second = summed(parts[1])
        # Fixed shares of 50, 30 and 20% add up too.
        is_share = _adds_up(whole * np.nansum(second) / np.nansum(whole), second, _ROUNDED)
        is_long = np.count_nonzero(whole) >= _FEWEST_PERIODS
        if is_long and not is_share and _adds_up(whole, summed(*parts[1:]), _EXACT):
            yield parts[0]


def left_out(totals: Collection[Name]) -> str:
    """The note that says so, if there are any."""
    names = quoted_list(sorted(" ".join(name).strip() for name in totals))
    return names and f"Left out the file's own totals, which would count twice: {names}."


def _adds_up(total: Floats, parts: Floats, slack: float) -> bool:
    known = ~np.isnan(total + parts) & (total != 0)
    return bool(np.abs(total - parts)[known].sum() < slack * np.abs(total[known]).sum())


def _summarises(total: Floats, parts: Floats, may_hold_more: bool) -> bool:
    """The parts are a whole multiple of their mean, and of a total over several levels of them."""
    known = ~np.isnan(total + parts) & (total != 0)
    if not known.any():
        return may_hold_more
    ratios = parts[known] / total[known]
    covers_more = may_hold_more and np.quantile(ratios, 0.9) <= 1
    return covers_more or _adds_up(total * max(np.median(ratios).round(), 1), parts, _ROUNDED)
