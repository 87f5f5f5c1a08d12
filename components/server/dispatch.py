"""Applying a tab's actions in order, and finding the regions that they changed.

request   tab, duplicateOf   the browser tab's key, and the key that it inherited
          path               the page
          analysis           the name of the analysis that the page shows
          shown              a digest of each region's content
          actions            each with its id, name, args and region
          polling            whether it only asks after regions that were pending
reply     analysis, pending, changed (digest and content by region), dimmed, downloads, goTo
"""

import json
import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from components.frame import shell
from components.frame.actions import ACTIONS, Download, GoTo
from components.frame.cards import waiting
from components.frame.regions import UNEXPECTED, Content, Drawing, Region, Turn, View
from components.frame.steps import ALL_SERIES, regions_of
from components.server.visitors import Visitor
from components.tab import Tab
from lagwise.errors import LagwiseError

Json = dict[str, Any]
PATIENCE = 0.45  # seconds for which a click waits for a whole page before it shows a part
LEAST_PATIENCE = 0.15  # after an action that has taken most of them
GRACE = 0.015  # in which a slow region that is already known arrives with the rest
POLL = 3.0  # for which a poll waits for news; a click ends it
LIVE_POLL = 0.4  # between drawings of a search in progress
WAITING, HIDDEN = "waiting", "hidden"  # in place of a digest
STALE = (
    "That was not applied: the analysis that this page showed has been deleted, or was kept in "
    "memory only and is gone."
)


def respond(visitor: Visitor, request: Json) -> Json | None:
    """None for a poll that a later click or page has overtaken."""
    tab = visitor.tab(request["tab"], request.get("duplicateOf"))
    began = time.monotonic()
    job = tab.table_job if request["path"] == ALL_SERIES.path else tab.job
    if request["polling"] and tab.drawing and tab.drawing.live_view and job:
        with suppress(LagwiseError):  # the regions tell of it
            job.wait(LIVE_POLL)
    results = []
    with tab.lock:
        if request["polling"] and tab.drawing and tab.drawing.path != request["path"]:
            return None
        tab.drop_deleted()
        if request["actions"] and request.get("analysis") not in (None, tab.name):
            tab.problem = (shell.notices.name, STALE)
        elif request["actions"]:
            with visitor.clicks.turn():
                results = [_apply(tab, wanted) for wanted in request["actions"]]
        drawing, name = _drawing(visitor, tab, request), tab.name
    if request["polling"]:
        drawing.wait_for_news(POLL)
        if drawing.abandoned:
            return None
    elif drawing.quick_done.wait(max(began + PATIENCE - time.monotonic(), LEAST_PATIENCE)):
        drawing.done.wait(GRACE)
    changes = _changes(drawing, request)
    if tab.problem and request["actions"]:
        _keep_typed(changes["changed"], request["actions"][-1])
    return changes | {
        "analysis": name,
        "pending": not drawing.done.is_set() or bool(drawing.live_view),
        "downloads": [one for one in results if isinstance(one, Download)],
        "goTo": next((one.href for one in results[::-1] if isinstance(one, GoTo)), None),
    }


def _apply(tab: Tab, wanted: Json) -> Download | GoTo | None:
    """The browser sends an action again if it got no answer, and it is still applied once."""
    if wanted.get("id") in tab.applied:
        return None
    tab.applied.append(wanted.get("id") or "")
    tab.problem, tab.screen.notice = None, ""
    try:
        return ACTIONS[wanted["name"]](tab, *wanted["args"])
    except LagwiseError as error:
        tab.problem = (wanted["region"], str(error))
    except Exception:
        logging.exception("The action %s failed", wanted["name"])
        tab.problem = (wanted["region"], UNEXPECTED)
    return None


def _keep_typed(changed: Json, refused: Json) -> None:
    """A form or a field that is turned down comes back as it was filled in."""
    region, (*arguments, last) = refused["region"], refused["args"] or [None]
    fields: Json = last if isinstance(last, dict) else {}
    own = json.dumps([refused["name"], *arguments])

    def refilled(node: Json) -> Json:
        if node.get("data-change") == own and "options" not in (
            box := node["children"][1]["props"]
        ):
            box |= {"value": last, "invalid": True}
        if (name := node.get("name")) not in fields:
            return node
        return node | {"value": json.dumps(fields[name]) if "options" in node else fields[name]}

    if region in changed:
        changed[region][1] = json.dumps(json.loads(changed[region][1], object_hook=refilled))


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
    tab.drawing = Drawing(regions, View(tab.analysis, screen, tab, request["path"]), visitor)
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
