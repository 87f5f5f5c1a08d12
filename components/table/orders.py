"""The All series page's "Orders": what to order, from the stock on hand."""

from dataclasses import replace
from typing import Any

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import alerts, card, div, key_figures
from components.frame.regions import SOON, View, region
from components.inputs.side_files import upload_beside
from components.tab import Tab
from components.table import tables
from components.table.tables import of_forecast, of_table
from lagwise.core.wording import compact, listed
from lagwise.planning.orders import RESULTS, Stock
from lagwise.reporting.sections import table as sections
from lagwise.workspace.entry import typed
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy


@action
def type_stock(tab: Tab, name: str, text: str) -> None:
    """For one series, which needs no file."""
    stock = tab.analysis.plan.stock or Stock.of_one()
    entry = typed.amount(text.strip() or "0", "either")
    tab.choose(stock=stock.with_amount(name, entry.of(stock.amount(name))))


@action
def set_order_policy(tab: Tab, name: str, text: str) -> None:
    value: Any = typed.percent(text) if name == "service_level" else typed.whole(text)
    tab.choose(order_policy=replace(tab.analysis.plan.order_policy, **{name: value or 0}))


@region()
@of_table
def policy(view: View, study: TableStudy) -> Any:
    plan = study.analysis.plan
    keys = study.collection.keys
    unit = study.collection.frequency.unit
    labels = {
        "lead_time": f"Lead time in {unit}s",
        "review_period": f"{unit.capitalize()}s between orders",
        "service_level": "Service level in %",
    }
    fields = [
        controls.entry(label, f"{getattr(plan.order_policy, name):g}", set_order_policy, name)
        for name, label in labels.items()
    ]
    if not keys:
        held = (
            controls.entry(label, plan.stock and f"{plan.stock.amount(name):g}", type_stock, name)
            for name, label in (("on_hand", "On hand"), ("on_order", "On order"))
        )
        return card("Stock", controls.side_by_side(*held, *fields))
    detail = (
        f"A row for each item, with {listed([*keys, 'on_hand'])}. It may add on_order, pack_size, "
        "and an item's own lead_time, review_period or service_level."
    )
    title = f"Replace {plan.stock.file}" if plan.stock else "Add the stock file"
    return div(
        "card stock",
        controls.drop_zone(title, detail, upload_beside, "stock"),
        controls.side_by_side(*fields),
    )


@region(SOON, "Simulating demand…")
@of_forecast
def order_list(view: View, study: TableStudy) -> Any:
    if not (found := sections.orders(study)):
        return None
    orders = found.frame["order"]
    total = found.frame[RESULTS].sum().map(compact)
    figures = [
        ("To order", total["order"], f"for {(orders > 0).sum():,} of {len(orders):,} items"),
        ("Demand to cover", total["demand"], "expected until the next order arrives"),
        ("Safety stock", total["safety_stock"], "on top of that demand"),
    ]
    return [
        key_figures(figures),
        *alerts(review.order_cautions(study), "warning"),
        blocks.titled(found, aside=tables.csv_button("As CSV", "orders", look="soft")),
    ]
