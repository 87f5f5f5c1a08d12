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
from dataclasses import replace

from plotly.io.json import to_json_plotly

from components.frame import shell
from components.frame.actions import ACTIONS, Download, GoTo, Json, as_json
from components.frame.cards import waiting
from components.frame.regions import UNEXPECTED, USUAL, Content, Drawing, View
from components.frame.steps import ALL_SERIES, PAGE_REGIONS
from components.server.visitors import Visitor
from components.tab import Tab
from lagwise.errors import LagwiseError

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
    path = request["path"]
    actions = request["actions"]
    is_poll = request["polling"]
    job = tab.jobs.table if path == ALL_SERIES.path else tab.jobs.search
    if is_poll and tab.drawing and tab.drawing.is_live and job:
        job.ended.wait(LIVE_POLL)
    results = []
    touched = {wanted["region"] for wanted in actions}
    with tab.lock:
        if is_poll and tab.drawing and tab.drawing.view.path != path:
            return None
        tab.drop_deleted()
        if actions and request.get("analysis") not in (None, tab.name):
            tab.problem = (shell.NOTICES, STALE)
        elif actions:
            with visitor.clicks.turn():
                results = [_apply(tab, wanted) for wanted in actions]
        drawing = tab.drawing = _drawing(visitor, tab, path, is_poll, touched)
        name = tab.name
    if is_poll:
        drawing.wait_for_news(POLL)
        if drawing.abandoned:
            return None
    elif drawing.quick_done.wait(max(began + PATIENCE - time.monotonic(), LEAST_PATIENCE)):
        drawing.done.wait(GRACE)
    is_pending = not drawing.done.is_set() or drawing.is_live  # first, so that no content is missed
    changed, dimmed = _changes(drawing, request["shown"], touched)
    if tab.problem and actions:
        _keep_typed(changed, actions[-1])
    return {
        "changed": changed,
        "dimmed": dimmed,
        "analysis": name,
        "pending": is_pending,
        "downloads": [one for one in results if isinstance(one, Download)],
        "goTo": next((one.href for one in results[::-1] if isinstance(one, GoTo)), None),
    }


def _apply(tab: Tab, wanted: Json) -> Download | GoTo | None:
    """The browser sends an action again if it got no answer, and it is still applied once."""
    if wanted.get("id") in tab.applied:
        return None
    tab.applied.append(wanted.get("id") or "")
    tab.problem = None
    tab.screen.notice = ""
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
    region = refused["region"]
    *arguments, last = refused["args"] or [None]
    fields: Json = last if isinstance(last, dict) else {}
    own = as_json([refused["name"], *arguments])

    def refilled(node: Json) -> Json:
        if node.get("data-change") == own:
            box = node["children"][1]["props"]
            if "options" not in box:
                box |= {"value": last, "invalid": True}
        if (name := node.get("name")) not in fields:
            return node
        return node | {"value": as_json(fields[name]) if "options" in node else fields[name]}

    if region in changed:
        digest, text = changed[region]
        changed[region] = Content(digest, json.dumps(json.loads(text, object_hook=refilled)))


def _drawing(visitor: Visitor, tab: Tab, path: str, is_poll: bool, touched: set[str]) -> Drawing:
    """The one in progress if the browser is only asking after it, otherwise a new one."""
    if (last := tab.drawing) and is_poll and last.place == (path, tab.name):
        is_stale = last.done.is_set() and last.is_live
        return Drawing(last.regions, last.view, visitor) if is_stale else last
    if not touched:
        tab.problem = None
    if last:
        last.abandon()
    regions = [
        replace(each, turn=min(each.turn, USUAL)) if each.name in touched else each
        for each in (*PAGE_REGIONS.get(path, ()), *shell.REGIONS)
        if each.under in ("", tab.screen.question, tab.screen.table.part)
    ]
    return Drawing(regions, View(tab.analysis, replace(tab.screen), tab, path), visitor)


def _changes(drawing: Drawing, shown: Json, touched: set[str]) -> tuple[Json, list[str]]:
    """The regions' new content, and those whose old content is to dim."""
    dimmed = []
    built = drawing.so_far()
    closed = shown.keys() - {region.name for region in drawing.regions}
    changed = {name: Content(HIDDEN, "[]") for name in closed if shown[name] != HIDDEN}
    for region in drawing.regions:
        name = region.name
        if name in built:
            # The inputs of a touched region may hold text that the action did not take as it was.
            if built[name].digest != shown.get(name) or name in touched:
                changed[name] = built[name]
        elif region.waiting and shown.get(name, HIDDEN) == HIDDEN:
            changed[name] = Content(WAITING, to_json_plotly([waiting(region.waiting)]))
        elif shown.get(name) not in (WAITING, HIDDEN):
            dimmed.append(name)
    return changed, dimmed
