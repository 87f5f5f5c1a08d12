"""New products: what each is modelled on, and when it takes over."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core import amounts
from lagwise.core.times import comparable, extended, parse_key, time_key
from lagwise.core.wording import listed, stamp
from lagwise.errors import SpecError
from lagwise.forecasters.exact import FEWEST_TO_MODEL
from lagwise.forecasters.innovations import FEWEST
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key, Members, ancestors


@dataclass(frozen=True)
class NewProduct:
    """Where its key is "(all)", there is one for each key that its model has there."""

    key: Key
    model: Key  # a series, or a total that stands for the mean of its series
    replaces: bool = False  # the model's sales then stop
    scale: float | None = None  # otherwise as its own sales show, or 1
    launch: str | None = None  # otherwise at once

    def __post_init__(self) -> None:
        if self.scale is not None and not (isinstance(self.scale, Real) and 0 < self.scale < 1e6):
            raise SpecError(f"The scale is {self.scale!r}. Use a number above zero, such as 0.5.")
        if self.key == self.model or not all(self.key) or set(self.key) <= {ALL}:
            raise SpecError("A new product needs a name of its own. Give it one.")

    def is_launched(self, times: pd.Index) -> np.ndarray:
        if self.launch is None:
            return np.ones(len(times), bool)
        ends = extended(times, after=1)[1:]
        return np.asarray(ends > comparable(parse_key(self.launch), times))

    def sentence(self, collection: Collection) -> str:
        verb = "replaces" if self.replaces else "is modelled on"
        model = collection.name(self.model).removesuffix(", total")
        if ALL in self.model and not self.replaces and ALL not in self.key:
            model = (
                "the average series"
                if set(self.model) == {ALL}
                else f"the average series of {model}"
            )
        scale = f", at {self.scale:.0%} of its sales" if self.scale else ""
        when = self.launch and stamp(parse_key(self.launch), collection.frequency.name)
        return f"It {verb} {model}{scale}{f', from {when}' if when else ''}."


def newcomers(known: Collection) -> list[NewProduct]:
    """Series with hardly a value yet, each modelled on its group."""
    spans = known.spans
    new = {key for key in spans if _is_new(known, key)}
    if not 0 < len(new) < len(spans):
        return []
    values = known.panel.table["value"]
    if (values < 0).mean() > amounts.RARE:  # balances or temperatures, which have no launch
        return []
    others = Members([key for key in spans if key not in new])
    return [
        NewProduct(key, next(x for x in ancestors(key)[::-1] if len(others.rows(x))))
        for key in sorted(new)
    ]


def _is_new(known: Collection, key: Key) -> bool:
    """Whether its rows have just begun, or else zeros have just given way to steady sales."""
    few = np.clip(len(known.calendar) // 2, FEWEST, FEWEST_TO_MODEL) - 1
    since = len(known.calendar) - few - known.spans[key].start
    before, after = np.split(known.values(key), [max(since, 0)])
    sales = np.trim_zeros(after, "f")
    if len(sales) and sales[0] < 0:  # a return is no launch
        return False
    if not len(before):
        return len(after) == 1 or bool(len(sales))  # otherwise it is on sale, and does not sell
    return bool(len(sales) > 2 and sales.all() and not before.any())


def successors(known: Collection) -> list[NewProduct]:
    """Each series that alone in its group began while another one faded out."""
    found = []
    members = known.members
    starts = np.array([span.start for span in known.spans.values()])
    for old in sorted(key for key in known.ended if known.fading(key)):
        stop = known.spans[old].stop
        rows = members.rows(ancestors(old)[-1])
        begun = rows[(starts[rows] >= stop - known.fading(old)) & (starts[rows] < stop)]
        if len(begun) == 1:
            found.append(NewProduct(members.keys[begun[0]], old, replaces=True))
    return found


def with_evident(products: Sequence[NewProduct], known: Collection) -> list[NewProduct]:
    """Those that the table shows by itself, where these say nothing else, and then these."""
    named = {key for each in series_of(products, known) for key in (each.key, each.model)}
    evident = (*newcomers(known), *successors(known))
    return [*(x for x in evident if not named & {x.key, x.model}), *products]


def series_of(products: Sequence[NewProduct], known: Collection) -> dict[NewProduct, list[Key]]:
    """Each new series, with those that it is modelled on."""
    members = known.members
    found = dict[Key, tuple[NewProduct, list[Key]]]()
    named = {product.key for product in products}
    for product in products:
        fits = len(product.model) == len(product.key) == len(known.keys)
        if not (fits and (candidates := members.under(product.model))):
            raise SpecError(
                f"The table has no series {', '.join(product.model)!r} to model "
                f"{', '.join(product.key)!r} on. Name one by its {listed(known.keys)}."
            )
        models: dict[Key, list[Key]] = {}
        for old in candidates:
            new = _filled(product.key, old)
            if new != old and (old == product.model or old not in named):
                models.setdefault(new, []).append(old)
        for new, olds in models.items():
            model = olds[0] if len(olds) == 1 else product.model
            found[new] = (replace(product, key=new, model=model), olds)
    gone = Counter(old for product, olds in found.values() if product.replaces for old in olds)
    if twice := [old for old, count in gone.items() if count > 1]:
        raise SpecError(f"{known.name(twice[0])} is replaced twice. Model one of the two on it.")
    return dict(found.values())


def _filled(pattern: Key, other: Key) -> Key:
    return tuple(theirs if own == ALL else own for own, theirs in zip(pattern, other, strict=True))


def named_products(
    known: Collection, like: Mapping[Any, Any] | None, replaces: Mapping[Any, Any] | None
) -> tuple[NewProduct, ...]:
    """From `{new: old}`, or `{new: {"like": old, "scale": 0.5, "launch": date}}`."""
    if not (isinstance(like, Mapping | None) and isinstance(replaces, Mapping | None)):
        raise SpecError("New products are given as {new: old}. Pass a dictionary.")
    return (
        *(_product(known, *pair, replaces=False) for pair in (like or {}).items()),
        *(_product(known, *pair, replaces=True) for pair in (replaces or {}).items()),
    )


def _product(known: Collection, new: Any, old: Any, replaces: bool) -> NewProduct:
    about = old if isinstance(old, Mapping) else {"like": old}
    if "like" not in about or set(about) - {"like", "scale", "launch"}:
        raise SpecError(f"For {new!r}, give `like`, and if you wish `scale` and `launch`.")
    model = _named(about["like"], known, ())
    launch = _launch(about.get("launch"), known)
    return NewProduct(_named(new, known, model), model, replaces, about.get("scale"), launch)


def _named(name: Any, known: Collection, model: Key) -> Key:
    """A name alone is looked for among the keys, innermost first. A new one is of its model's."""
    if isinstance(name, Sequence) and not isinstance(name, str):
        return tuple(str(part).strip() for part in name)
    text = str(name).strip()
    places = range(len(known.keys))
    taken = [at for at, part in enumerate(model) if part != ALL]
    having = [at for at in places if any(key[at] == text for key in known.spans)]
    place = (taken or having or [len(places) - 1])[-1]
    return tuple(text if at == place else ALL for at in places)


def _launch(given: Any, known: Collection) -> str | None:
    if given is None or given == "":
        return None
    calendar = known.calendar
    try:
        is_dated = isinstance(calendar, pd.DatetimeIndex)
        time = comparable(pd.Timestamp(str(given)), calendar) if is_dated else int(given)
        if pd.isna(time) or (getattr(time, "tz", None) and not calendar.tz):
            raise ValueError(given)
    except (ValueError, TypeError):
        example = stamp(calendar[-1])
        raise SpecError(f"The launch {given!r} is no time. Write it as {example}.") from None
    return time_key(time)
