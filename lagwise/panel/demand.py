"""What forecasts learn from: sales without stock-outs, and with a past for each new product."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from lagwise.core.wording import listed
from lagwise.errors import RegressorError
from lagwise.io import Panel
from lagwise.panel.cells import VALUE, key_columns, overlaid
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.panel.products import NewProduct

MOST_MODELS = 100  # of a group, whose average is taken


class Demand(Collection):
    """Other values for a table's series. Each lasts as long as its sales were reported."""

    def __init__(self, panel: Panel, sales: Collection) -> None:
        super().__init__(panel)
        self.spans = {k: self.spans[k]._replace(stop=x.stop) for k, x in sales.spans.items()}
        self.calendar = sales.calendar
        self.blank = sales.blank
        self.ended = sales.ended


def usable(values: pd.Series, drivers: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame | None]:
    """A driver that is mostly blank is left out, and so are the periods in which another is."""
    is_whole = len(drivers) >= len(values) and drivers.index[0] == values.index[0]
    if is_whole and not np.isnan(
        values.to_numpy()[[0, -1]].sum() + drivers.to_numpy()[: len(values)].sum()
    ):
        return values, drivers if drivers.shape[1] else None
    is_known = drivers.reindex(values.dropna().index).notna()
    is_kept = is_known.mean() > 1 / 2
    is_whole = is_known.loc[:, is_kept].all(axis=1)
    values = values.mask(values.index.isin(is_whole.index[~is_whole]))
    if not values.count():
        raise RegressorError("Its drivers are never all known at once. Fill them in, or use fewer.")
    values = values.loc[values.first_valid_index() : values.last_valid_index()]
    return values, drivers.loc[values.index[0] :, is_kept] if is_kept.any() else None


def with_places_for(keys: Iterable[Key], sales: Collection) -> Collection:
    """Those that the table lacks have sold nothing in its last period."""
    if not (absent := [key for key in keys if key not in sales.spans]):
        return sales
    rows = key_columns(absent, sales.keys).assign(time=sales.calendar[-1], value=0.0)
    return Collection(overlaid(sales.panel, rows, sales.whole))


def without_stock_outs(sales: Collection, column: str) -> Collection:
    """What was sold while the shelf was empty says nothing of demand."""
    if column not in sales.drivers:
        others = listed(sales.drivers, "or")
        raise RegressorError(
            f"The table has no column {column!r} for availability. "
            + (f"Use {others}." if others else "Add one that is 0 where nothing could be sold.")
        )
    table = sales.panel.table
    values = table[VALUE].mask(table[column] == 0).to_numpy(copy=True)
    for key, (row, _, start, stop) in sales.spans.items():
        if np.isnan(own := values[row : row + stop - start]).all():
            own[:] = sales.values(key)
    return Demand(replace(sales.panel, table=table.assign(value=values)), sales)


def with_pasts(demand: Collection, products: Mapping[NewProduct, Sequence[Key]]) -> Collection:
    """Each new product gets its model's history and drivers. One that is replaced loses its own."""
    if not products:
        return demand
    changed = _with_models(demand, products)
    table = demand.panel.table
    values = table[VALUE].to_numpy(copy=True)
    for row, count, _, _ in map(demand.spans.__getitem__, changed):
        values[row : row + count] = np.nan
    pasts = []
    for key, past in changed.items():
        past = past.assign(value=past[VALUE].iloc[: demand.spans[key].stop])
        past = past.loc[past[VALUE].first_valid_index() : past.last_valid_index()]
        labels = dict(zip(demand.keys, key, strict=True))
        pasts.append(past.reset_index(names="time").assign(**labels))
    panel = replace(demand.panel, table=table.assign(value=values))
    return Demand(overlaid(panel, pd.concat(pasts), demand.whole), demand)


def _with_models(
    demand: Collection, products: Mapping[NewProduct, Sequence[Key]]
) -> dict[Key, pd.DataFrame]:
    """The values and drivers of each series that changes, on the whole calendar."""
    changed: dict[Key, pd.DataFrame] = {}

    def rows(key: Key) -> pd.DataFrame:
        own = changed[key] if key in changed else demand.columns(key, [VALUE, *demand.drivers])
        return own.reindex(demand.whole)

    @cache
    def together(keys: tuple[Key, ...], is_sum: bool) -> pd.DataFrame:
        every = pd.concat({at: rows(key) for at, key in enumerate(keys)})
        values = every[VALUE].unstack(0)
        joined = values.sum(axis=1, min_count=1) if is_sum else _typical(values)
        return every.groupby(level=1).mean().assign(value=joined)

    # Successors first, and of them the oldest, so that a history is handed down their line.
    for product in sorted(products, key=lambda x: (not x.replaces, demand.spans[x.key].start)):
        models = products[product]
        sample = models if product.replaces else models[:: len(models) // MOST_MODELS + 1]
        model = together(tuple(sample), product.replaces)
        changed[product.key] = _continued(model, rows(product.key), product)
    gone = (old for product, models in products.items() if product.replaces for old in models)
    return changed | {old: rows(old).assign(value=0.0) for old in gone}


def _typical(values: pd.DataFrame) -> pd.Series:
    """The columns' mean size times their mean course, in which the rougher ones count for less."""
    sizes = values.abs().mean()
    courses = values / sizes.where(sizes > 0, 1)
    roughness = (courses.diff() ** 2).mean().fillna(1) + np.finfo(float).eps
    weights = courses.notna() / roughness.clip(lower=roughness.median())
    return sizes.mean() * (courses * weights).sum(axis=1, min_count=1) / weights.sum(axis=1)


def _continued(model: pd.DataFrame, own: pd.DataFrame, product: NewProduct) -> pd.DataFrame:
    """The model's rows, at the product's size and prices, and then its own."""
    has_begun = (own[VALUE] > 0).cummax()
    sold = own[VALUE].where(has_begun)
    theirs = model[VALUE]
    if product.replaces:
        values = sold.add(theirs * (product.scale or 1), fill_value=0)
    else:
        values = sold.where(has_begun, theirs * _scale(sold, theirs, product.scale))
    # A dearer product is not its model at a raised price. A flag or a temperature is as it is.
    ratios = (own.fillna(model) / model.ffill())[has_begun | own.notna().any(axis=1)].median()
    ratios = ratios.where((model.min() > 0) & (ratios > 0), 1)
    return own.fillna(model * ratios).assign(value=values)


def _scale(sold: pd.Series, theirs: pd.Series, guess: float | None) -> float:
    """The ratio of their sales so far, in which a guess counts as one more period."""
    both = sold.notna() & theirs.notna()
    if not (total := theirs[both].sum()) > 0:
        return guess or 1.0
    weight = total / both.sum() if guess else 0.0
    return (sold[both].sum() + (guess or 0) * weight) / (total + weight)
