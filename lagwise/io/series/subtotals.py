"""Series that are the file's own totals of others, and must not be added to them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

import numpy as np

from lagwise.core.calendars import Floats, Ints
from lagwise.io.wording import quoted_list
from lagwise.io.words import is_total

Name = tuple[str, ...]  # a series' text in each key column, outermost first
Series = Mapping[Name, tuple[Ints, Floats]]  # the numbers of its periods, and their values

_ROUNDED = 0.02  # by how much a series that is called a total may miss the sum of its parts
_EXACT = 0.001  # and one that is not
_FEWEST_PERIODS = 6  # in which fewer add up by chance


def subtotals(series: Series) -> set[Name]:
    """Those that others of their group add up to. A name such as "Total" only allows more slack."""
    sizes = {name: float(np.nansum(values)) for name, (_, values) in series.items()}
    length = 1 + max((periods.max() for periods, _ in series.values()), default=0)

    def summed(names: Iterable[Name]) -> Floats:
        periods, values = map(np.concatenate, zip(*map(series.__getitem__, names), strict=True))
        return np.bincount(periods, values, length).astype(float)

    def totals_among(groups: dict[str, list[Name]]) -> Iterator[str]:
        def sum_of(texts: Iterable[str]) -> Floats:
            return summed(chain.from_iterable(groups[text] for text in texts))

        hinted = [text for text in groups if any(map(is_total, text.split()))]
        parts = [text for text in groups if not is_total(text)]
        for text in hinted:  # "North Total" beside "North"
            stem = " ".join(word for word in text.split() if not is_total(word))
            own = [part for part in parts if stem and part != text and part.startswith(stem)]
            if own and _adds_up(sum_of([text]), sum_of(own), _ROUNDED):
                parts.remove(text)
                yield text
        size = {text: abs(sum(map(sizes.__getitem__, groups[text]))) for text in parts}
        largest = max(size, key=size.__getitem__, default="")
        for text in hinted:
            others = [part for part in parts if part != text]
            if others and _summarises(sum_of([text]), sum_of(others), is_total(text)):
                yield text
        others = [part for part in parts if part != largest]
        if len(others) > 1 and 0.4 * sum(size.values()) < size[largest]:
            whole, part = sum_of([largest]), sum_of([max(others, key=size.__getitem__)])
            # Fixed shares of 50, 30 and 20% add up too.
            is_share = _adds_up(whole * np.nansum(part) / np.nansum(whole), part, _ROUNDED)
            is_long = np.count_nonzero(whole) >= _FEWEST_PERIODS
            if is_long and not is_share and _adds_up(whole, sum_of(others), _EXACT):
                yield largest

    found: set[Name] = set()
    for depth in reversed(range(max(map(len, series), default=0))):
        families: dict[Name, dict[str, list[Name]]] = defaultdict(lambda: defaultdict(list))
        for name in series:
            if name not in found:
                families[name[:depth]][name[depth]].append(name)
        for groups in families.values():
            found.update(name for text in totals_among(groups) for name in groups[text])
    return found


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
