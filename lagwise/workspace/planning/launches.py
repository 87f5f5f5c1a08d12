"""New products as choices of an analysis."""

from collections.abc import Mapping, Sequence

from lagwise.io import MAX_BYTES
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.panel.products import NewProduct, series_of
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry import typed
from lagwise.workspace.planning import focus


def typed_product(collection: Collection, model: Key, form: Mapping[str, str]) -> NewProduct:
    """Its keys are its model's, but for the one that is named anew."""
    column = form.get("column") or collection.keys[-1]
    pairs = zip(collection.keys, model, strict=True)
    key = tuple(form["name"].strip() if name == column else text for name, text in pairs)
    percent = typed.decimal(form["size"].rstrip("% "))
    scale = None if percent is None else percent / 100
    launch = typed.time(form["launch"], collection.calendar)
    return NewProduct(key, model, form["kind"] == "replaces", scale, launch)


def with_products(
    analysis: Analysis, products: Sequence[NewProduct], limit: int = MAX_BYTES
) -> Analysis:
    """Each takes the place of an earlier one of its name."""
    every = {each.key: each for each in (*focus.table_of(analysis).products, *products)}
    series_of(list(every.values()), focus.collection_of(analysis, limit))  # refuses unknown ones
    return focus.with_table(analysis, limit, products=tuple(every.values()))


def without_product(analysis: Analysis, key: Key) -> Analysis:
    kept = tuple(each for each in focus.table_of(analysis).products if each.key != key)
    return focus.with_table(analysis, products=kept)
