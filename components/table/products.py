"""The All series page's "New products": what each is modelled on, and from when."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import card, note
from components.frame.regions import View
from components.tab import Tab
from components.table import tables
from components.table.looking_back import row_menu
from components.table.tables import chosen_row, of_table
from lagwise.core.wording import stamp
from lagwise.workspace.data.tables import date_order
from lagwise.workspace.entry import launches
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.study import TableStudy

regions = tables.regions_for("products")


@action
def add_product(tab: Tab, model: list[str], form: dict[str, str]) -> None:
    study = TableStudy(tab.analysis)
    product = launches.typed_product(study.collection, tuple(model), form, date_order(tab.analysis))
    tab.change_table(launches.with_products(tab.analysis, [product]))


@action
def remove_product(tab: Tab, key: list[str]) -> None:
    kept = (each for each in tab.analysis.plan.products if each.key != tuple(key))
    tab.change_table(tab.analysis.choosing(products=tuple(kept)))


@regions.add()
@of_table
def adding(view: View, study: TableStudy) -> Any:
    collection, chosen = study.collection, chosen_row(view, study)
    members = overview(study).members
    has_past = any(study.has_history(members.keys[row]) for row in members.rows(chosen))
    model = chosen if has_past else study.top
    keys, first = collection.keys, stamp(study.batch.future[0])
    kinds = {"like": "Stays on sale", "replaces": "Is replaced"}
    ages = {False: "Not in the table yet", True: "Already in the table"}
    fields = [
        controls.labelled("New", controls.menu({x: x for x in keys}, keys[-1], "column")),
        controls.labelled("Name", controls.box(name="name")),
        controls.labelled("It is", controls.menu(ages, False, "exists")),
        controls.labelled("Its model", controls.menu(kinds, "like", "kind")),
        controls.labelled("Size in %", controls.box(name="size", placeholder="100")),
        controls.labelled("Launch", controls.box(name="launch", placeholder=first)),
    ]
    return card(
        "Add a product",
        row_menu(study, model, label="Modelled on"),
        controls.form(
            fields[len(keys) < 2 :], "Forecast it", add_product, model, css="pairs override"
        ),
        note(
            "It gets the season and the response to prices of its model: a series, or the average "
            "of a group. Choose any other model in the planning grid. Its own sales take over as "
            "they come in."
        ),
    )


@regions.add()
@of_table
def listing(view: View, study: TableStudy) -> Any:
    collection, rows = study.collection, list[Any]()
    for product in study.analysis.plan.products:
        name = collection.name(product.key).removesuffix(", total")
        words = html.Span([html.Strong(f"{name}. "), product.sentence(collection)])
        remove = controls.tool(f"Remove {name}", "trash3", remove_product, product.key)
        rows.append(html.Div([words, remove], className="card-heading product"))
    return card("New products", *rows or [note("None yet.")])
