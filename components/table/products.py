"""The All series page's "New products": what each is modelled on, and from when."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import card, div, note
from components.frame.regions import View, region
from components.tab import Tab
from components.table.looking_back import row_menu
from components.table.tables import chosen_row, of_table
from lagwise.core.wording import stamp
from lagwise.panel.hierarchy import Key
from lagwise.reporting.sections.table import group_name
from lagwise.workspace.data.tables import date_order
from lagwise.workspace.entry import launches
from lagwise.workspace.table.study import TableStudy


@action
def add_product(tab: Tab, model: Key, form: Json) -> None:
    collection = TableStudy(tab.analysis).collection
    product = launches.typed_product(collection, model, form, date_order(tab.analysis))
    tab.change_table(launches.with_products(tab.analysis, [product]))


@action
def remove_product(tab: Tab, key: Key) -> None:
    tab.choose_for_table(products=tuple(x for x in tab.analysis.plan.products if x.key != key))


@region(css="wider")
@of_table
def adding(view: View, study: TableStudy) -> Any:
    keys = study.collection.keys
    chosen = chosen_row(view, study)
    model = (
        chosen if any(map(study.has_history, study.collection.members.under(chosen))) else study.top
    )
    fields = [
        controls.menu("New", {x: x for x in keys}, keys[-1], "column") if keys[1:] else None,
        controls.box("Name", name="name"),
        controls.menu(
            "It is", {False: "Not in the table yet", True: "Already in the table"}, False, "exists"
        ),
        controls.menu(
            "Its model", {"like": "Stays on sale", "replaces": "Is replaced"}, "like", "kind"
        ),
        controls.box("Size in %", name="size", placeholder="100"),
        controls.box("Launch", name="launch", placeholder=stamp(study.batch.future[0])),
    ]
    return card(
        "Add a product",
        row_menu(study, model, label="Modelled on"),
        controls.form(fields, "Forecast it", add_product, model, css="pairs override"),
        note(
            "It gets the season and the response to prices of its model: a series, or the average "
            "of a group. Choose any other model in the planning grid. Its own sales take over as "
            "they come in."
        ),
    )


@region(css="narrower")
@of_table
def listing(view: View, study: TableStudy) -> Any:
    rows = []
    for product in study.analysis.plan.products:
        name = group_name(study, product.key)
        words = html.Span([html.Strong(f"{name}. "), product.sentence(study.collection)])
        rows.append(
            div(
                "card-heading product",
                words,
                controls.tool(f"Remove {name}", "trash3", remove_product, product.key),
            )
        )
    return card("New products", *rows or [note("None yet.")])
