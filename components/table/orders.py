"""The All series page's "Orders": what to order, from the stock on hand."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import alert, card, icon, key_figures
from components.frame.regions import Turn, View
from components.inputs import loading, side_files
from components.tab import Tab
from components.table import tables
from components.table.tables import of_forecast, of_table
from lagwise.core.wording import compact, listed
from lagwise.planning.orders import STOCK_COLUMNS, Stock
from lagwise.reporting.sections import table as sections
from lagwise.workspace.entry import typed
from lagwise.workspace.entry.planning_files import with_stock_file
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy

regions = tables.regions_for("orders")


@action
def upload_stock(tab: Tab, name: str, encoded: str | None) -> None:
    side_files.take(tab, with_stock_file, name, encoded)


@action
def type_stock(tab: Tab, name: str, text: str) -> None:
    """For one series, which needs no file."""
    stock = tab.analysis.plan.stock or Stock.of_one()
    now = stock.values.values[0, STOCK_COLUMNS.index(name)]
    entry = typed.amount(text.strip() or "0", "either")
    tab.choose(stock=stock.with_amount(name, entry.of(now)))


@action
def set_order_policy(tab: Tab, name: str, text: str) -> None:
    value: Any = typed.percent(text) if name == "service_level" else typed.whole(text)
    tab.choose(order_policy=replace(tab.analysis.plan.order_policy, **{name: value or 0}))


@regions.add()
@of_table
def policy(view: View, study: TableStudy) -> Any:
    chosen, stock, keys = (
        study.analysis.plan.order_policy,
        study.analysis.plan.stock,
        study.collection.keys,
    )
    unit = study.collection.frequency.unit
    labels = {
        "lead_time": f"Lead time in {unit}s",
        "review_period": f"{unit.capitalize()}s between orders",
        "service_level": "Service level in %",
    }
    fields = [
        controls.entry(label, f"{getattr(chosen, name):g}", set_order_policy, name)
        for name, label in labels.items()
    ]
    if not keys:
        known = stock.values.values[0] if stock else (None, None)
        for at, (name, label) in enumerate({"on_hand": "On hand", "on_order": "On order"}.items()):
            fields.insert(at, controls.entry(label, stock and f"{known[at]:g}", type_stock, name))
        return card("Stock", controls.side_by_side(*fields))
    detail = (
        f"A row for each item, with {listed([*keys, 'on_hand'])}. It may add on_order, pack_size, "
        "and an item's own lead_time, review_period or service_level."
    )
    title = f"Replace {stock.file}" if stock else "Add the stock file"
    halves = [loading.drop_zone(title, detail, upload_stock), controls.side_by_side(*fields)]
    return html.Div(halves, className="card stock")


@regions.add("Simulating demand…", Turn.SOON)
@of_forecast
def order_list(view: View, study: TableStudy) -> Any:
    if not (found := sections.orders(study)):
        return None
    orders = found.frame
    figures = [
        (
            "To order",
            compact(orders["order"].sum()),
            f"for {(orders['order'] > 0).sum():,} of {len(orders):,} items",
        ),
        (
            "Demand to cover",
            compact(orders["demand"].sum()),
            "expected until the next order arrives",
        ),
        ("Safety stock", compact(orders["safety_stock"].sum()), "on top of that demand"),
    ]
    return [
        key_figures(figures),
        *(alert(caution, "warning") for caution in review.order_cautions(study, orders)),
        card(
            "Order list",
            blocks.table(found),
            aside=controls.button(
                [icon("download"), "As CSV"], tables.download_all, "orders.csv", look="soft"
            ),
        ),
    ]
