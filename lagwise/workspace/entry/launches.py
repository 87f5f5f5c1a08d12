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
    key = list(model)
    replaces = form["kind"] == "replaces"
    key[at] = form["name"].strip()
    if replaces and model[at] == ALL:
        raise SpecError(
            f"{collection.name(model)} is a group, and replacing it would end all its sales. "
            f"Choose the one {collection.keys[at]} that is replaced."
        )
    same = next((x for x in collection.spans if all(map(_stands_for, key, x))), None)
    if same and not form.get("exists"):
        raise SpecError(
            f"The table already has {collection.name(same)}. Give the new one another name, or "
            "say that it is already in the table."
        )
    if same:
        key[at] = same[at]
    elif form.get("exists"):
        raise SpecError(f"The table has no {key[at]}. Check the name, or add it as a new one.")
    size = typed.percent(form["size"])
    launch = typed.time(form["launch"], collection.calendar, date_order)
    return NewProduct(tuple(key), model, replaces, scale=size and size / 100, launch=launch)


def _stands_for(typed_text: str, text: str) -> bool:
    return typed_text == ALL or loosely(typed_text) == loosely(text)


def with_products(analysis: Analysis, products: Sequence[NewProduct]) -> Analysis:
    """Each takes the place of an earlier one of its name."""
    every = tuple({each.key: each for each in (*analysis.plan.products, *products)}.values())
    series_of(every, collection_of(analysis.data))  # refuses unknown ones
    return analysis.choosing(products=every)
