"""Step 3's transfer functions and interventions. They show only where the data have an input."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import badge, card, fold, note
from components.frame.figures import chart_card
from components.frame.regions import Regions, Turn, View
from components.modelling.effects import use_driver
from components.tab import Tab
from lagwise.errors import LagwiseError, SpecError
from lagwise.reporting.charts import responses as charts
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.transfer import Transfer
from lagwise.workspace.entry.typed import whole
from lagwise.workspace.steps.inputs import Input, cross_correlations, inputs, with_transfer

ORDERS = {"b": "Delay b", "s": "Numerator s", "r": "Denominator r"}
KEEPS_BREAKS = (
    "With a transfer function, the spikes and shifts that step 1 found stay in the SARIMA's "
    "series, as they may be its work. Mark one there to give it a term of its own."
)
regions = Regions("transfer")


def _named(tab: Tab, name: str) -> Input:
    if not (found := inputs(tab.study).get(name)):
        raise SpecError(f"{name} is no longer an input of this series. Choose another.")
    return found


@action
def show_input(tab: Tab, name: str) -> None:
    tab.screen.input = name


@action
def set_transfer(tab: Tab, name: str, b: int, s: int, r: int, ramp: bool = False) -> None:
    tab.screen.input = _named(tab, name).transfer.input
    tab.choose(model=with_transfer(tab.study, Transfer(name, b, s, r, ramp)))


@action
def set_transfer_order(tab: Tab, name: str, order: str, typed: str) -> None:
    changes: dict[str, Any] = {order: whole(typed) or 0}
    set_transfer(tab, name, *replace(_named(tab, name).transfer, **changes).orders)


@action
def set_shape(tab: Tab, name: str, shape: str) -> None:
    transfer = _named(tab, name).shapes[shape]
    set_transfer(tab, name, *transfer.orders, transfer.ramp)


@regions.add(turn=Turn.SOON)
def transfers(view: View) -> Any:
    if not (found := inputs(view.study)):
        return None
    name = view.screen.input if view.screen.input in found else next(iter(found))
    shown, labels = found[name], {key: each.label for key, each in found.items()}
    toolbar = [controls.select("Input", labels, name, show_input), *_settings(shown)]
    cards = [] if shown.kind else [_identification(view, shown)]
    if shown.is_used:
        cards.append(_response(view, shown))
    content: list[Any] = [
        html.Div(toolbar, className="toolbar"),
        html.Div(cards, className="pair") if len(cards) > 1 else html.Div(cards),
    ]
    if view.study.transfers and view.study.forecasts.findings:
        content.append(note(KEEPS_BREAKS))
    title = "Transfer functions and interventions"
    if any(each.is_used for each in found.values()):
        return [html.H2(title), *content]
    return fold(title, *content, css="large")


def _settings(shown: Input) -> list[Any]:
    name, found = shown.transfer.input, list[Any]()
    if shown.driver:
        found.append(controls.switch("Use it", shown.is_used, use_driver, shown.driver.column))
    if not shown.is_used:
        return found
    if shown.kind:
        chosen = next((x for x, each in shown.shapes.items() if each == shown.transfer), None)
        shapes = {shape: shape.capitalize() for shape in shown.shapes}
        return [*found, controls.segmented("Shape", shapes, chosen, set_shape, name)]
    return found + [
        controls.amount(
            label, getattr(shown.transfer, order), set_transfer_order, name, order, css="inline"
        )
        for order, label in ORDERS.items()
    ]


def _identification(view: View, shown: Input) -> html.Section:
    assert shown.driver  # a marked event is an intervention
    try:
        found = cross_correlations(view.study, shown.driver)
    except LagwiseError as error:
        return card("Prewhitened cross-correlations", note(str(error)))
    offer: Any = None
    if orders := found.correlations.orders:
        offer = controls.button(f"Use {orders}", set_transfer, shown.transfer.input, *orders)
        if shown.is_used and shown.transfer.orders == orders:
            offer = badge("As suggested", "good")
    chart = charts.cross_correlations(found, shown.label, view.study.frequency.unit)
    return chart_card(view, "prewhitened", chart, aside=offer)


def _response(view: View, shown: Input) -> html.Section:
    study = view.study
    try:
        fitted: FittedModel = study.stage.model_results(study.model_so_far).final
        chart = charts.response_to(study, fitted, shown)
    except LagwiseError as error:
        return card(f"Response to {shown.label}", note(str(error)))
    return chart_card(view, "response", chart, note(f"With {fitted.model.label} for the noise."))
