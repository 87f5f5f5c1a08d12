"""The top bar's list of the analyses that are kept."""

from itertools import islice
from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import card, items, note
from components.frame.regions import View
from components.modelling.choosing import show
from components.tab import Tab
from lagwise.workspace.storage.store import Kept

LONGEST_NAME = 80


@action
def list_analyses(tab: Tab, on: bool) -> None:
    tab.screen.listing = on
    tab.screen.deleting = None


@action
def reopen(tab: Tab, name: str) -> None:
    tab.reopen(name)


@action
def delete_kept(tab: Tab, name: str) -> None:
    tab.store.delete(name)
    tab.drop_deleted()
    tab.screen.listing = True


@action
def keep_in_memory_only(tab: Tab, on: bool) -> None:
    tab.store.set_memory_only(on)
    tab.keep()


@action
def rename(tab: Tab, name: str) -> None:
    tab.choose(name=name.strip()[:LONGEST_NAME])


def _row(each: Kept, view: View) -> html.Li:
    is_open = each.name == view.tab.name
    when = html.Small("Open in this tab" if is_open else f"{each.changed:%d %b %Y, %H:%M}")
    name = controls.button([each.title, when], reopen, each.name, look="row", disabled=is_open)
    if each.name != view.screen.deleting:
        return html.Li(
            [name, controls.tool(f"Delete {each.title}", "trash3", show, "deleting", each.name)]
        )
    keep = controls.tool("Keep it", "x-lg", show, "deleting", None)
    return html.Li([name, controls.button("Delete for good", delete_kept, each.name), keep])


def recent(view: View) -> Any:
    store = view.tab.store
    most = view.screen.recent
    found = list(islice(store.recent(), most + 1))
    place = "on the server." if store.quota else html.Span(["in ", html.Code(str(store.folder))])
    where: Any = ["Analyses are saved as you work, for you alone, ", place]
    if store.memory_only:
        where = "Nothing new is written to disk. Work that you do not Save is lost with the server."
    return [
        html.Div(className="backdrop", **controls.on("click", list_analyses, False)),
        card(
            "Recent analyses",
            items(_row(each, view) for each in found[:most]) or note("None yet."),
            controls.link("Show older ones", show, "recent", most + 20) if found[most:] else None,
            controls.entry("Name of this one", view.analysis.title, rename),
            controls.switch("Keep in memory only", store.memory_only, keep_in_memory_only),
            note(where),
            aside=controls.tool("Close", "x-lg", list_analyses, False),
        ),
    ]
