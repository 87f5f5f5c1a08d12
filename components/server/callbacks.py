"""The Dash callbacks. Each page has one, fed by its queue, and one more follows slow regions.

A control names an action, which assets/queue.js puts into the page's `dcc.Store`. A callback for
each control would race on rapid clicks, and fire again whenever its control is redrawn.
"""

import json
import logging
from typing import Any

from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Dash,
    Input,
    Output,
    Patch,
    State,
    ctx,
    dcc,
    no_update,
    set_props,
)
from dash.exceptions import PreventUpdate

from components.frame import shell
from components.frame.actions import Json
from components.frame.cards import alert
from components.frame.regions import UNEXPECTED, Content
from components.frame.steps import PATHS
from components.server import access
from components.server.dispatch import respond
from components.server.visitors import Visitors

_IDLE = {"pending": False, "changed": [], "dimmed": []}


def register(app: Dash, visitors: Visitors) -> None:
    outputs = {
        "regions": Output({"region": ALL}, "children", allow_duplicate=True),
        "shown": Output("shown", "data", allow_duplicate=True),
        "polls": Output("poll", "max_intervals", allow_duplicate=True),
        "status": Output("status", "data", allow_duplicate=True),
    }
    options: dict[str, Any] = {"prevent_initial_call": True, "on_error": _failed}

    def act(batch: Json, shown: dict[str, str]) -> Json:
        """Applies a batch of actions, and draws what they changed."""
        if batch["isNew"]:  # a page that was just opened has nothing but the shell
            shown = {name: x for name, x in shown.items() if name.startswith("shell-")}
        return _answer(visitors, batch | {"shown": shown, "polling": False})

    for path in sorted(PATHS):
        inputs = {"batch": Input({"queue": path}, "data"), "shown": State("shown", "data")}
        app.callback(output=outputs, inputs=inputs, **options)(act)

    @app.callback(
        output=outputs,
        inputs={
            "_tick": Input("poll", "n_intervals"),
            "sender": State("sender", "data"),
            "shown": State("shown", "data"),
        },
        running=[(Output("poll", "disabled"), True, False)],
        **options,
    )
    def follow(_tick: int, sender: Json, shown: dict[str, str]) -> Json:
        """Draws the regions that were still being computed."""
        return _answer(visitors, sender | {"shown": shown, "actions": [], "polling": True})

    _register_events(app)


def _answer(visitors: Visitors, request: Json) -> Json:
    visitor = visitors.get(access.visitor_name(request.get("key"), request.get("browser")))
    if not visitor.requests.acquire(blocking=False):
        return _outputs({}, _IDLE | {"pending": True, "busy": True})
    try:
        reply = respond(visitor, request)
    finally:
        visitor.requests.release()
    if reply is None:
        raise PreventUpdate
    for slot, file in zip(shell.DOWNLOADS, reply.pop("downloads"), strict=False):
        set_props(slot, {"data": dcc.send_bytes(file.content, file.name)})
    if href := reply.pop("goTo"):
        set_props("go-to", {"href": href})
    changed = reply["changed"]
    answer = _outputs(changed, reply | {"changed": list(changed)})
    if request.get("isNew"):
        answer["shown"] = request["shown"] | {name: x.digest for name, x in changed.items()}
    return answer


def _outputs(changed: Json, status: Json) -> Json:
    """`changed` has the digest and the JSON text of each region that has new content."""
    names = [slot["id"]["region"] for slot in ctx.outputs_grouping["regions"]]
    shown = Patch()
    for name, (digest, _) in changed.items():
        shown[name] = digest
    return {
        "regions": [json.loads(changed[x].text) if x in changed else no_update for x in names],
        "shown": shown,
        "polls": -1 if status["pending"] else 0,
        "status": status,
    }


def _failed(error: Exception) -> Json:
    if not isinstance(error, access.NoKeyError):
        logging.error("A callback failed", exc_info=error)
    message = str(error) if isinstance(error, access.NoKeyError) else UNEXPECTED
    return _outputs({shell.NOTICES: Content.of([alert(message)])}, _IDLE)


def _register_events(app: Dash) -> None:
    """What Dash's own components report becomes an action; see assets/events.js."""
    for function, component, event in (
        ("slid", {"slider": MATCH}, "value"),
        ("pointed", {"chart": MATCH}, "clickData"),
        ("zoomed", {"chart": MATCH}, "relayoutData"),
    ):
        app.clientside_callback(
            ClientsideFunction("lagwise", function),
            Output(component, "className", allow_duplicate=True),
            Input(component, event),
            State(component, "id"),
            prevent_initial_call=True,
        )
    # Dash runs a callback for a new page only if it has an output there.
    app.clientside_callback(
        ClientsideFunction("lagwise", "opened"), Output("step", "clear_data"), Input("step", "data")
    )
