"""The action queue's server end; assets/queue.js is the browser's.

A control names an action. The browser sends its actions one request at a time, and the server
applies them in order and answers with the regions that changed. Dash callbacks, one for each
control, would race on rapid clicks, fire again on every redraw, and not report a failed request.

request   tab, duplicateOf   the browser tab's key, and the key that it inherited
          path               the page
          analysis           the name of the analysis that the page shows
          shown              a digest of each region's content
          actions            each with its name, args and region
          polling            whether it only asks after regions that were pending
reply     analysis, pending, changed (digest and content by region), dimmed, downloads, goTo
"""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, dcc
from flask import g
from flask import request as http

from components.frame import shell
from components.frame.actions import ACTIONS, Download, GoTo
from components.frame.cards import waiting
from components.frame.regions import UNEXPECTED, Content, Drawing, Region, Turn, View
from components.frame.steps import ALL_SERIES, regions_of
from components.server.visitors import Visitor, Visitors
from components.tab import Tab
from lagwise.errors import LagwiseError

Json = dict[str, Any]
PATIENCE = 0.45  # seconds for which a click waits for a whole page before it shows a part
LEAST_PATIENCE = 0.15  # after an action that has taken most of them
GRACE = 0.015  # in which a slow region that is already known arrives with the rest
POLL = 3.0  # for which a poll waits for news; the browser drops it when there is a click
LIVE_POLL = 0.4  # between drawings of a search in progress
WAITING, HIDDEN = "waiting", "hidden"  # in place of a digest
STALE = (
    "That was not applied: the analysis that this page showed has been deleted, or was kept in "
    "memory only and is gone."
)


def respond(visitor: Visitor, request: Json) -> Json:
    tab = visitor.tab(request["tab"], request.get("duplicateOf"))
    began = time.monotonic()
    job = tab.table_job if request["path"] == ALL_SERIES.path else tab.job
    if request["polling"] and tab.drawing and tab.drawing.live_view and job:
        with suppress(LagwiseError):  # the regions tell of it
            job.wait(LIVE_POLL)
    results = []
    with tab.lock:
        tab.drop_deleted()
        if request["actions"] and request.get("analysis") not in (None, tab.name):
            tab.problem = (shell.notices.name, STALE)
        elif request["actions"]:
            with visitor.clicks.turn():
                results = [_apply(tab, wanted) for wanted in request["actions"]]
        drawing, name = _drawing(visitor, tab, request), tab.name
    if request["polling"]:
        drawing.wait_for_news(POLL)
    elif drawing.quick_done.wait(max(began + PATIENCE - time.monotonic(), LEAST_PATIENCE)):
        drawing.done.wait(GRACE)
    files = [one for one in results if isinstance(one, Download)]
    return {
        "analysis": name,
        # A dropped poll of the last page can arrive late, and abandon this page's drawing.
        "pending": not drawing.done.is_set() or drawing.abandoned or bool(drawing.live_view),
        "downloads": [dcc.send_bytes(one.content, one.name) for one in files],
        "goTo": next((one.href for one in results[::-1] if isinstance(one, GoTo)), None),
    } | _changes(drawing, request)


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


def _drawing(visitor: Visitor, tab: Tab, request: Json) -> Drawing:
    """The one in progress if the browser is only asking after it, otherwise a new one."""
    last: Drawing | None = tab.drawing
    if last and request["polling"] and (last.path, last.name) == (request["path"], tab.name):
        if last.done.is_set() and last.live_view:
            tab.drawing = Drawing(last.regions, last.live_view, visitor)
        return tab.drawing
    if not request["actions"]:
        tab.problem = None
    if last:
        last.abandon()
    regions = [*regions_of(request["path"]), *shell.regions.members]
    regions = [each for each in regions if each.is_shown(tab.screen)]
    regions = [_hurried(each) if each.name in _touched(request) else each for each in regions]
    screen = replace(tab.screen, zooms=dict(tab.screen.zooms))
    tab.drawing = Drawing(regions, View(tab.study, screen, tab, request["path"]), visitor)
    return tab.drawing


def _hurried(region: Region) -> Region:
    return replace(region, turn=min(region.turn, Turn.USUAL))


def _changes(drawing: Drawing, request: Json) -> Json:
    """New content as JSON text with its digest, and the regions whose old content is to dim."""
    dimmed, built, shown = [], drawing.so_far(), request["shown"]
    closed = shown.keys() - {region.name for region in drawing.regions}
    changed = {name: [HIDDEN, "[]"] for name in closed if shown[name] != HIDDEN}
    for region in drawing.regions:
        name = region.name
        if name in built:
            # The inputs of a touched region may hold text that the action did not take as it was.
            if built[name].digest != shown.get(name) or name in _touched(request):
                changed[name] = list(built[name])
        elif region.waiting and shown.get(name, HIDDEN) == HIDDEN:
            changed[name] = [WAITING, Content.of([waiting(region.waiting)]).text]
        elif shown.get(name) not in (WAITING, HIDDEN):
            dimmed.append(name)
    return {"changed": changed, "dimmed": dimmed}


def register(app: Dash, visitors: Visitors) -> None:
    @app.server.post("/actions")
    def actions() -> tuple[Json, int]:
        visitor = visitors.get(g.visitor)
        if not visitor.requests.acquire(blocking=False):
            return {}, 429
        try:
            return respond(visitor, http.get_json()), 200
        finally:
            visitor.requests.release()

    # Dash runs a callback for a new page only if it has an output there.
    app.clientside_callback(
        ClientsideFunction("lagwise", "opened"), Output("step", "clear_data"), Input("step", "data")
    )
    slider = {"slider": MATCH}
    app.clientside_callback(
        ClientsideFunction("lagwise", "slid"),
        Output(slider, "className"),
        Input(slider, "value"),
        State(slider, "id"),
        prevent_initial_call=True,
    )
