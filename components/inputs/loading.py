"""Step 1's way in: uploads, pasted text, samples and next month's file."""

import base64
from contextlib import suppress
from typing import Any

import dash_bootstrap_components as dbc

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import fold
from components.frame.regions import FIRST, View, region
from components.inputs import samples
from components.screen import Asking, Screen
from components.tab import Tab
from lagwise.errors import LagwiseError, LimitError, ReadError
from lagwise.extras import install_command
from lagwise.io import MAX_BYTES, ReadChoices, Source
from lagwise.io.source import too_large
from lagwise.workspace.choices import Analysis, Plan
from lagwise.workspace.data.dataset import is_same_series
from lagwise.workspace.storage.holding import still_holding
from lagwise.workspace.storage.saving import from_json
from lagwise.workspace.table.opening import RECOMMENDED_MODEL, reopened
from lagwise.workspace.table.review import nothing_new
from lagwise.workspace.updates.updating import updated


def read(
    tab: Tab, source: Source, choices: ReadChoices, updating: bool = False, resume: bool = True
) -> None:
    """If a choice could cure a failure, the page asks for it. The present analysis stays."""
    try:
        if updating:
            if (analysis := updated(tab.analysis, source, choices)) is tab.analysis:
                raise ReadError(nothing_new(source.name))
            tab.change_table(analysis)
            tab.screen = Screen(table=tab.screen.table)
        elif resume:
            _resume(tab, Analysis.of(source, choices))
        else:
            tab.open(Analysis.of(source, choices))
    except LagwiseError as error:
        asking = Asking(source, error, updating, resume)
        if not (asking.options or asking.decisions):
            raise
        tab.screen.asking = asking


def tell_of_switch(tab: Tab, name: str, left: Analysis) -> None:
    """After another way of reading its file may have opened another analysis than `name`."""
    has_work = left.plan != Plan() or left.own or left.records.archive
    if tab.name != name and (has_work or left.usual.automatic() != RECOMMENDED_MODEL):
        tab.screen.notice = (
            "Read in this way, the file is another analysis. Your choices, overrides and plans "
            "stay with the first: Undo returns to it, and so does the list of Analyses."
        )


def _resume(tab: Tab, new: Analysis) -> None:
    """The choices that were made on this series come back, even from before the last update."""
    source = new.data.source
    choices = new.data.reading
    merged = tab.analysis.data.files[:-1] if source == tab.analysis.data.source else ()

    def is_same(other: Analysis) -> bool:
        return bool(
            reopened(other, choices)
            or (not other.data.keys and is_same_series(new.data, other.data))
        )

    def is_earlier(outline: Analysis) -> bool:
        data = outline.data
        is_alike = (data.reading.where, data.reading.value) == (choices.where, choices.value)
        return is_alike and not data.keys and data.source.content.decode() in merged

    if merged and (earlier := tab.earlier(is_earlier)):
        with suppress(LagwiseError):
            carried = updated(earlier.analysis, source, choices)
            tab.open(earlier.analysis)
            return tab.change(carried)
    tab.open(new, is_same)
    return tab.change(reopened(tab.analysis, choices) or tab.analysis)


def uploaded(name: str, encoded: str | None) -> Source:
    """The browser sends no content for a file that is too large."""
    if encoded is None:
        raise too_large(name)
    return Source(name, base64.b64decode(encoded))


@action
def upload(tab: Tab, updating: bool, name: str, encoded: str | None) -> None:
    tab.screen.asking = None
    source = uploaded(name, encoded)
    if source.is_saved_analysis:
        if updating:
            raise ReadError(
                f"{name} is a saved analysis. Update with a data file, or open it above."
            )
        analysis = from_json(source.content, trusted=True)
        tab.open(still_holding(analysis.with_pretrained(None), analysis.records.stored))
        if analysis.outlook.pretrained:
            raise ReadError(
                f"{name} is open, but without the pretrained model that it used, so a fresh "
                f"forecast differs. Switch it on in step 5, after {install_command('pretrained')}."
            )
    else:
        read(tab, source, tab.analysis.data.reading if updating else ReadChoices(), updating)


@action
def paste(tab: Tab, fields: Json) -> None:
    read(tab, Source("Pasted data", fields["text"].encode()), ReadChoices())


@action
def load_sample(tab: Tab, name: str) -> None:
    read(tab, *samples.sample(name), resume=False)


@region(FIRST)
def new_data(view: View) -> Any:
    limits = f"CSV, Excel, Parquet or a saved analysis, up to {MAX_BYTES >> 20} MB."
    return controls.drop_zone("Drop a file, or click to choose", limits, upload, False)


@region(FIRST)
def other_ways(view: View) -> Any:
    options = {
        name: f"{name[:-4]} ({found['about']})" if "about" in found else name[:-4]
        for name, found in samples.samples().items()
    }
    text = controls.labelled(
        "Rows of dates and values", dbc.Textarea(name="text", rows=5, size="sm")
    )
    return [
        controls.select("Or try a sample", options, view.analysis.data.source.name, load_sample),
        fold("Paste from a spreadsheet", controls.form([text], "Read it", paste)),
    ]


@action
def refuse_request(tab: Tab) -> None:
    """Sent in place of a request that was turned down for its size."""
    raise LimitError(
        "That is more than the proxy in front of lagwise lets through. Send a smaller file, or "
        "ask whoever runs the server to raise its limit on the size of requests."
    )


@action
def tell_unsent(tab: Tab) -> None:
    """Sent in place of a file that the browser could not keep until the server was back."""
    raise ReadError("The file did not arrive, as the server could not be reached. Add it again.")
