"""The top bar's part in keeping work: the list of analyses, and updating with a newer file."""

from itertools import islice
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import GoTo, action
from components.frame.cards import card, icon, note
from components.frame.regions import View
from components.inputs.loading import rename, takes_file, upload
from components.tab import Tab
from lagwise.workspace.storage.store import Kept


@action
def list_analyses(tab: Tab, on: bool) -> None:
    tab.screen.listing, tab.screen.deleting = on, None


@action
def update_from(tab: Tab, path: str, name: str, encoded: str | None) -> GoTo | None:
    """Goes on to where the result is shown, or the reader's question."""
    upload(tab, True, name, encoded)
    stays = path == steps.ALL_SERIES.path and not tab.screen.asking
    return None if stays or path == steps.PLOT.path else GoTo(steps.PLOT.href)


@action
def reopen(tab: Tab, name: str) -> None:
    tab.reopen(name)


@action
def offer_to_delete(tab: Tab, name: str | None) -> None:
    tab.screen.deleting = name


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
def show_older(tab: Tab) -> None:
    tab.screen.recent += 20


def buttons(view: View, refusals_in: str) -> list[Any]:
    is_open = view.screen.listing
    listing = controls.button(
        [icon("folder2-open"), html.Span("Analyses", className="name")],
        list_analyses,
        not is_open,
        look="quiet",
        **controls.aria(expanded=str(is_open).lower()),
    )
    marks: dict[str, Any] = takes_file(update_from, view.path) | {"data-refusals": refusals_in}
    update = html.Button(
        [icon("arrow-repeat"), html.Span("Update", className="name")],
        className="btn btn-quiet",
        title="Add a newer file: keeps your choices, and scores the last forecast",
        **marks,
    )
    return [listing, update]


def _row(each: Kept, view: View) -> html.Li:
    is_open = each.name == view.tab.name
    when = html.Small("Open in this tab" if is_open else f"{each.changed:%d %b %Y, %H:%M}")
    name = controls.button([each.title, when], reopen, each.name, look="row", disabled=is_open)
    if each.name != view.screen.deleting:
        return html.Li(
            [name, controls.tool(f"Delete {each.title}", "trash3", offer_to_delete, each.name)]
        )
    keep = controls.tool("Keep it", "x-lg", offer_to_delete, None)
    return html.Li([name, controls.button("Delete for good", delete_kept, each.name), keep])


def kept(view: View) -> Any:
    if not view.screen.listing:
        return None
    store, most = view.tab.store, view.screen.recent
    found = list(islice(store.recent(), most + 1))
    rows = [_row(each, view) for each in found[:most]]
    place = "on the server." if store.quota else html.Span(["in ", html.Code(str(store.folder))])
    where: Any = ["Analyses are saved as you work, for you alone, ", place]
    if store.memory_only:
        where = "Nothing new is written to disk. Work that you do not Save is lost with the server."
    return [
        html.Div(className="backdrop", **controls.on("click", list_analyses, False)),
        card(
            "Recent analyses",
            html.Ul(rows, className="items") if rows else note("None yet."),
            controls.button("Show older ones", show_older, look="link") if found[most:] else None,
            controls.entry("Name of this one", view.analysis.title, rename),
            controls.switch("Keep in memory only", store.memory_only, keep_in_memory_only),
            note(where),
            aside=controls.tool("Close", "x-lg", list_analyses, False),
        ),
    ]
