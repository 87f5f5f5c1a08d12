"""Step 3's transfer functions and interventions. They show only where the data have an input."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import badge, card, div, fold, note
from components.frame.figures import chart_card, chart_or_reason
from components.frame.regions import SOON, View, region
from components.modelling.choosing import show
from components.modelling.effects import use_driver
from components.tab import Tab
from lagwise.errors import LagwiseError, SpecError
from lagwise.regressors import Driver
from lagwise.reporting.charts import responses as charts
from lagwise.sarima.transfer import Transfer
from lagwise.stats.cross_correlation import CrossCorrelation
from lagwise.workspace.entry.typed import whole
from lagwise.workspace.steps.inputs import Input, cross_correlations, inputs, with_transfer

ORDERS = {"b": "Delay b", "s": "Numerator s", "r": "Denominator r"}
KEEPS_BREAKS = (
    "With a transfer function, the spikes and shifts that step 1 found stay in the SARIMA's "
    "series, as they may be its work. Mark one there to give it a term of its own."
)


@action
def set_transfer(tab: Tab, transfer: Transfer) -> None:
    if transfer.input not in inputs(tab.study):
        raise SpecError(f"{transfer.input} is no longer an input of this series. Choose another.")
    tab.screen.input = transfer.input
    tab.choose(model=with_transfer(tab.study, transfer))


@action
def set_transfer_order(tab: Tab, name: str, order: str, typed: str) -> None:
    present = next((x for x in tab.study.transfers if x.input == name), Transfer(name))
    changes: Json = {order: whole(typed) or 0}
    set_transfer(tab, replace(present, **changes))


@region(SOON)
def transfers(view: View) -> Any:
    study = view.study
    if not (found := inputs(study)):
        return None
    name = view.screen.input if view.screen.input in found else next(iter(found))
    shown = found[name]
    labels = {key: each.label for key, each in found.items()}
    cards = [_identification(view, shown, shown.driver)] if shown.driver and not shown.kind else []
    if shown.is_used:
        cards.append(_response(view, shown))
    content = [
        div("toolbar", controls.select("Input", labels, name, show, "input"), *_settings(shown)),
        div("pair" if len(cards) > 1 else "", *cards),
        note(KEEPS_BREAKS) if study.transfers and study.forecasts.findings else None,
    ]
    title = "Transfer functions and interventions"
    if any(each.is_used for each in found.values()):
        return [html.H2(title), *content]
    return fold(title, *content, css="large")


def _settings(shown: Input) -> Iterator[Any]:
    if shown.driver:
        yield controls.switch("Use it", shown.is_used, use_driver, shown.driver.column)
    if shown.is_used and shown.kind:
        yield controls.segmented("Shape", shown.shapes, shown.transfer, set_transfer)
    elif shown.is_used:
        for order, label in ORDERS.items():
            value = getattr(shown.transfer, order)
            yield controls.amount(
                label, value, set_transfer_order, shown.transfer.input, order, css="inline"
            )


def _identification(view: View, shown: Input, driver: Driver) -> Any:
    def offer(found: CrossCorrelation) -> Any:
        if shown.is_used and shown.transfer.orders == found.orders:
            return badge("As suggested", "good")
        orders = found.orders
        return orders and controls.button(
            f"Use {orders}", set_transfer, Transfer(shown.transfer.input, *orders)
        )

    return cross_correlation_card(view, driver, shown.label, offer)


def cross_correlation_card(
    view: View, driver: Driver, label: str, offer: Callable, *below: Any
) -> Any:
    """`offer` gives the button for what the correlations point to."""
    try:
        found = cross_correlations(view.study, driver)
    except LagwiseError as error:
        return card("Prewhitened cross-correlations", note(str(error)))
    chart = charts.cross_correlations(found, label, view.study.frequency.unit)
    return chart_card(view, "prewhitened", chart, *below, aside=offer(found.correlations))


def _response(view: View, shown: Input) -> Any:
    model = view.study.model_so_far
    return chart_or_reason(
        view,
        f"Response to {shown.label}",
        lambda study: charts.response_to(study, study.stage.fitted(model), shown),
        note(f"With {model.label} for the noise."),
    )
