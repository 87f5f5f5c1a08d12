"""The one server callback: apply the user's actions in order, then send the changed regions."""

import logging
from dataclasses import replace
from typing import Any

from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    no_update,
)

from components import shell
from components.actions import ACTIONS, Download, GoTo
from components.cards import waiting
from components.regions import UNEXPECTED, Content, Drawing, Region, Turn, View
from components.steps import regions_of
from components.store import store
from components.tab import Tab
from lagwise.errors import LagwiseError

Json = dict[str, Any]
PATIENCE = 0.45  # seconds for which a click waits for a whole page before it shows a part
GRACE = 0.015  # in which a slow region that is already known arrives with the rest
POLL = 0.2
WAITING = "waiting"  # in place of a digest


def respond(request: Json, key: str) -> tuple[Json, Any, Any]:
    """`request` has the page's path, the actions, and a digest of each region that it shows."""
    tab = store.get(key)
    with tab.lock:
        results = [_apply(tab, wanted) for wanted in request["actions"]]
        drawing = _drawing(tab, request)
    if request["polling"]:
        drawing.done.wait(POLL)
    elif drawing.quick_done.wait(PATIENCE):
        drawing.done.wait(GRACE)
    pending = not drawing.done.is_set() or drawing.live_view is not None
    files = [dcc.send_bytes(one.content, one.name) for one in results if isinstance(one, Download)]
    paths = [one.path for one in results if isinstance(one, GoTo)]
    reply = {"number": request["number"], "pending": pending} | _changes(tab, drawing, request)
    return reply, files[-1] if files else no_update, paths[-1] if paths else no_update


def _apply(tab: Tab, wanted: Json) -> Download | GoTo | None:
    tab.problem = None
    try:
        return ACTIONS[wanted["name"]](tab, *wanted["args"])
    except LagwiseError as error:
        tab.problem = (wanted["region"], str(error))
    except Exception:
        logging.exception("The action %s failed", wanted["name"])
        tab.problem = (wanted["region"], UNEXPECTED)
    return None


def _touched(request: Json) -> set[str]:
    return {wanted["region"] for wanted in request["actions"]}


def _drawing(tab: Tab, request: Json) -> Drawing:
    """The one in progress if the browser is only asking after it, otherwise a new one."""
    last: Drawing | None = tab.drawing
    if last and request["polling"] and last.path == request["path"]:
        if last.done.is_set() and last.live_view:
            tab.drawing = Drawing(last.regions, last.live_view)
        return tab.drawing
    if not request["actions"]:
        tab.problem = None
    if last:
        last.abandoned = True
    regions = [*regions_of(request["path"]), *shell.regions.members]
    regions = [_hurried(each) if each.name in _touched(request) else each for each in regions]
    screen = replace(tab.screen, zooms=dict(tab.screen.zooms))
    tab.drawing = Drawing(regions, View(tab.study, screen, tab, request["path"]))
    return tab.drawing


def _hurried(region: Region) -> Region:
    return replace(region, turn=min(region.turn, Turn.USUAL))


def _changes(tab: Tab, drawing: Drawing, request: Json) -> Json:
    """New content as JSON text with its digest, and the regions whose old content is to dim."""
    changed, dimmed, built, shown = {}, [], drawing.so_far(), request["shown"]
    for region in drawing.regions:
        name = region.name
        if name in built:
            # The inputs of a touched region may hold text that the action did not take as it was.
            if built[name].digest != shown.get(name) or name in _touched(request):
                changed[name] = list(built[name])
        elif region.waiting and name not in shown:
            changed[name] = [WAITING, Content.of([waiting(region.waiting)]).text]
        elif shown.get(name) != WAITING:
            dimmed.append(name)
    return {"changed": changed, "dimmed": dimmed}


def register() -> None:
    callback(
        Output("reply", "data"),
        Output("download", "data"),
        Output("go-to", "href"),
        Input("request", "data"),
        State("tab-key", "data"),
        prevent_initial_call=True,
    )(respond)

    def in_browser(function: str, *dependencies: Any, at_once: bool = False) -> None:
        clientside_callback(
            ClientsideFunction("lagwise", function), *dependencies, prevent_initial_call=not at_once
        )

    regions, slider = {"region": ALL}, {"slider": MATCH}
    # Dash runs a callback for a new page only if it has an output there.
    in_browser("opened", Output("step", "clear_data"), Input("step", "data"), at_once=True)
    in_browser("replied", Output(regions, "children"), Input("reply", "data"), State(regions, "id"))
    in_browser("slid", Output(slider, "className"), Input(slider, "value"), State(slider, "id"))
