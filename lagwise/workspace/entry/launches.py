"""New products as choices of an analysis."""

from collections.abc import Mapping, Sequence

from lagwise.errors import SpecError
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.products import NewProduct, series_of
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.names import loosely


def typed_product(
    collection: Collection, model: Key, form: Mapping[str, str], date_order: str | None
) -> NewProduct:
    """Its keys are its model's, but for the one that is named anew."""
    at = collection.keys.index(form.get("column") or collection.keys[-1])
    name, replaces = form["name"].strip(), form["kind"] == "replaces"
    if replaces and model[at] == ALL:
        raise SpecError(
            f"{collection.name(model)} is a group, and replacing it would end all its sales. "
            f"Choose the one {collection.keys[at]} that is replaced."
        )
    key = (*model[:at], name, *model[at + 1 :])
    same = [x for x in collection.spans if all(map(_stands_for, key, x))]
    if same and not form.get("exists"):
        raise SpecError(
            f"The table already has {collection.name(same[0])}. Give the new one another name, or "
            "say that it is already in the table."
        )
    if form.get("exists") and not same:
        raise SpecError(f"The table has no {name}. Check the name, or add it as a new one.")
    key = (*model[:at], same[0][at] if same else name, *model[at + 1 :])
    size = typed.percent(form["size"])
    launch = typed.time(form["launch"], collection.calendar, date_order)
    return NewProduct(key, model, replaces, None if size is None else size / 100, launch)


def _stands_for(typed_text: str, text: str) -> bool:
    return typed_text == ALL or loosely(typed_text) == loosely(text)


def with_products(analysis: Analysis, products: Sequence[NewProduct]) -> Analysis:
    """Each takes the place of an earlier one of its name."""
    every = tuple({each.key: each for each in (*analysis.plan.products, *products)}.values())
    series_of(every, collection_of(analysis.data))  # refuses unknown ones
    return analysis.choosing(products=every)
