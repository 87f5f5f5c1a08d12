"""The one server callback: apply the user's actions in order, then send the changed regions."""

import hashlib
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
    ctx,
    dcc,
    no_update,
)
from plotly.io.json import to_json_plotly

from components import shell
from components.actions import ACTIONS, Download, GoTo
from components.cards import alert, waiting
from components.regions import UNEXPECTED, Drawing, Region, Turn, View
from components.steps import regions_of
from components.store import store
from components.tab import Tab
from lagwise.errors import LagwiseError

Json = dict[str, Any]
PATIENCE = 0.45  # seconds for which a click waits for a whole page before it shows a part
GRACE = 0.015  # in which a slow region that is already known arrives with the rest
POLL = 0.2
WAITING = "waiting"  # in place of a digest


def respond(request: Json, key: str, mounted: list[str]) -> tuple[list[Any], Json, Any, Any]:
    """`request` has the page's path, the actions, and a digest of each region that it shows."""
    tab = store.get(key)
    download: Any = no_update
    path: Any = no_update
    regions = [*regions_of(request["path"]), *shell.regions.members]
    shown = dict(request["shown"])
    with tab.lock:
        for wanted in request["actions"]:
            result = _apply(tab, wanted)
            shown.pop(wanted.get("region"), None)  # its inputs may hold text that was refused
            if isinstance(result, Download):
                download = dcc.send_bytes(result.content, result.name)
            elif isinstance(result, GoTo):
                path = result.path
        drawing = _drawing(tab, request, regions)
    if request["polling"]:
        drawing.done.wait(POLL)
    elif drawing.quick_done.wait(PATIENCE):
        drawing.done.wait(GRACE)
    pending = not drawing.done.is_set() or drawing.is_live
    contents, digests, dimmed = _contents(tab, drawing, regions, request["shown"])
    changed = [
        contents[name] if name in digests and digests[name] != shown.get(name) else no_update
        for name in mounted
    ]
    sent = {name: digest for name, digest in digests.items() if name in mounted}
    reply = {"number": request["number"], "shown": sent, "dimmed": dimmed, "pending": pending}
    return changed, reply, download, path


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


def _drawing(tab: Tab, request: Json, regions: list[Region]) -> Drawing:
    """The one in progress if the browser is only asking after it, otherwise a new one."""
    last: Drawing | None = tab.drawing
    if last and request["polling"] and last.path == request["path"]:
        if not (last.done.is_set() and last.is_live):
            return last
    elif not request["actions"]:
        tab.problem = None
    if last:
        last.abandoned = True
    screen = replace(tab.screen, zooms=dict(tab.screen.zooms))
    touched = {wanted["region"] for wanted in request["actions"]}
    regions = [
        replace(each, turn=min(each.turn, Turn.USUAL)) if each.name in touched else each
        for each in regions
    ]
    tab.drawing = Drawing(regions, View(tab.study, screen, tab, request["path"]))
    return tab.drawing


def _contents(
    tab: Tab, drawing: Drawing, regions: list[Region], shown: Json
) -> tuple[Json, dict[str, str], list[str]]:
    """What each region should hold, a digest of that, and the regions that are not ready."""
    contents, dimmed, built = {}, [], drawing.so_far()
    for region in regions:
        if region.name in built:
            content = built[region.name]
            children = content if isinstance(content, list) else [content]
            if tab.problem and tab.problem[0] == region.name:
                children = [*children, alert(tab.problem[1], refusal=True)]
            contents[region.name] = children
        elif region.waiting and shown.get(region.name, WAITING) == WAITING:
            contents[region.name] = [waiting(region.waiting)]
        else:
            dimmed.append(region.name)
    digests = {
        name: hashlib.sha1(to_json_plotly(content).encode()).hexdigest()
        if name in built
        else WAITING
        for name, content in contents.items()
    }
    return contents, digests, dimmed


def register() -> None:
    @callback(
        Output({"region": ALL}, "children"),
        Output("reply", "data"),
        Output("download", "data"),
        Output("go-to", "href"),
        Input("request", "data"),
        State("tab-key", "data"),
        prevent_initial_call=True,
    )
    def draw(request: Json, key: str) -> tuple[list[Any], Json, Any, Any]:
        return respond(request, key, [output["id"]["region"] for output in ctx.outputs_list[0]])

    def in_browser(function: str, *dependencies: Any, at_once: bool = False) -> None:
        clientside_callback(
            ClientsideFunction("lagwise", function), *dependencies, prevent_initial_call=not at_once
        )

    # Dash runs a callback for a new page only if it has an output there.
    in_browser("opened", Output("step", "clear_data"), Input("step", "data"), at_once=True)
    in_browser("replied", Input("reply", "data"))
    slider = {"slider": MATCH}
    in_browser("slid", Output(slider, "className"), Input(slider, "value"), State(slider, "id"))
