"""What every page has around it: the stepper, the strip that shows the analysis, undo and save."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import dash
from dash import dcc, html

from components.frame import controls
from components.frame.actions import GoTo, action
from components.frame.cards import alert, aria, data, div, icon, waiting
from components.frame.regions import FIRST, Live, View, region, regions_in
from components.frame.steps import ALL_SERIES, FORECAST, PATHS, PLOT, SEARCH, STEPS, TRANSFORM, Step
from components.inputs import analyses, loading
from components.results.downloads import save_analysis
from components.tab import Tab
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.kernel import warm_up
from lagwise.regressors import Effects

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="{base}assets/icon.svg">{%css%}
<script src="{base}assets/theme.js"></script></head>
<body data-base="{base}" data-key="">{%app_entry%}<input type="file" id="picker" hidden>
{%config%}{%scripts%}{%renderer%}</body>
</html>"""

POLL_MS = 50
DOWNLOADS = [f"download-{n}" for n in range(6)]  # quick clicks may ask for several at once


NOTICES = "shell-notices"  # the region for refusals that belong to no other


@action
def move_in_history(tab: Tab, steps: int) -> None:
    tab.move(steps)


@region(FIRST)
def stepper(view: View) -> html.Nav:
    marks: dict[Step, Any] = {step: number for number, step in enumerate(STEPS, start=1)}
    if (
        view.study.data.reading.keys
        or view.analysis.records.archive
        or view.path == ALL_SERIES.path
    ):
        marks[ALL_SERIES] = icon("table")
    items = [
        html.Li(
            dcc.Link(
                [html.Span(number, className="number"), html.Span(step.name, className="name")],
                step.href,
            ),
            className="all-series" if step is ALL_SERIES else "",
            **aria(current=step.path == view.path and "step"),
        )
        for step, number in marks.items()
    ]
    return html.Nav(html.Ol(items), className="stepper", **aria(label="Steps"))


@region(FIRST)
def onward(view: View) -> Any:
    for step, following in pairwise(STEPS):
        if step.path == view.path and not (view.screen.asking and step is PLOT):
            label: Any = [
                "Next",
                html.Span(f": {following.name}", className="where"),
                icon("arrow-right"),
            ]
            return dcc.Link(label, following.href, className="btn btn-primary")
    return None


@action
def open_dropped(tab: Tab, name: str, encoded: str | None) -> GoTo:
    loading.upload(tab, False, name, encoded)
    return GoTo(PLOT.href)


@action
def update_from(tab: Tab, path: str, name: str, encoded: str | None) -> GoTo | None:
    """Goes on to where the result is shown, or the reader's question."""
    loading.upload(tab, True, name, encoded)
    stays = path == ALL_SERIES.path and not tab.screen.asking
    return None if stays or path == PLOT.path else GoTo(PLOT.href)


@region(FIRST)
def tools(view: View) -> Any:
    is_open = view.screen.listing
    refusals = data(refusals=NOTICES)
    return [
        html.Span(hidden=True, **controls.takes_file(open_dropped), **refusals),
        controls.button(
            html.Span("Analyses", className="name"),
            analyses.list_analyses,
            not is_open,
            look="quiet",
            symbol="folder2-open",
            **aria(expanded=is_open),
        ),
        controls.face(
            html.Span("Update", className="name"),
            "quiet",
            "arrow-repeat",
            title="Add a newer file: keeps your choices, and scores the last forecast",
            **controls.takes_file(update_from, view.path),
            **refusals,
        ),
        controls.tool(
            "Undo", "arrow-counterclockwise", move_in_history, -1, off=not view.tab.can_move(-1)
        ),
        controls.tool("Redo", "arrow-clockwise", move_in_history, 1, off=not view.tab.can_move(1)),
        controls.tool("Save the analysis as a file", "floppy", save_analysis),
    ]


@region(FIRST)
def notices(view: View) -> Any:
    shown = [alert(view.tab.unsaved), alert(view.screen.notice, "neutral")]
    if (asking := view.screen.asking) and view.path != PLOT.path:
        back = dcc.Link("Answer in step 1", PLOT.href)
        shown.append(alert([f"{asking.source.name} is not loaded yet. ", back], "warning"))
    if warm_up.running.is_set():
        note = "Preparing the fitting engine. This takes about 20 seconds, on the first start only."
        return Live([*shown, waiting(note, "notice")])
    return shown


@region(FIRST, css="popover-list")
def kept(view: View) -> Any:
    return analyses.recent(view) if view.screen.listing else None


@region()
def strip(view: View) -> html.Nav:
    """Each part links to the step that sets it, unless that is the open one."""
    links = [
        html.Li(html.Span(text) if step.path == view.path else dcc.Link(text, step.href))
        for text, step in _strip_parts(view)
        if text
    ]
    return html.Nav(html.Ul(links), className="strip", **aria(label="This analysis"))


def _strip_parts(view: View) -> Iterator[tuple[str, Step]]:
    analysis = view.analysis
    study = view.study
    if view.path == ALL_SERIES.path:  # the rest is about one series
        yield analysis.name or analysis.data.source.name, PLOT
        return
    title = ", ".join([analysis.title, *analysis.opened])
    yield title if analysis.opened else study.data.named(title), PLOT
    yield study.frequency.name.replace("none", "undated"), PLOT
    if view.path == FORECAST.path and not view.forecast.charts_own_model:
        yield f"{study.choices.forecaster} forecast", FORECAST
        return
    try:
        transform = study.preprocessing.transform.label
        yield transform, TRANSFORM
        if study.choices.orders or view.tab.jobs.is_searched:
            yield study.model.label, SEARCH
        else:
            yield study.preprocessing.label.removeprefix(f"{transform}, "), TRANSFORM
    except LagwiseError:
        yield "no model", SEARCH
    yield _effects_label(study.effects), PLOT
    yield f"last {study.holdout:,} held out" if study.holdout else "nothing held out", PLOT


def _effects_label(effects: Effects) -> str:
    kinds = {
        "driver": effects.drivers,
        "marked time": effects.shocks,
        "further season": effects.seasons,
    }
    named = [counted(len(items), noun) for noun, items in kinds.items() if items]
    if effects.calendar:
        named.append("holidays" if effects.calendar.place else "calendar")
    return ", ".join(named)


REGIONS = regions_in(stepper, onward, tools, notices, kept, strip)


def layout() -> html.Div:
    theme = html.Button(
        icon("circle-half"),
        id="theme",
        className="btn tool",
        title="Light or dark",
        **aria(label="Light or dark"),
    )
    logo = html.Img(src=dash.get_asset_url("icon.svg"), alt="")
    brand = dcc.Link([logo, "lagwise"], PLOT.href, className="brand")
    bars = [div("bar", brand, stepper, div("tools", tools, theme)), div("bar lower", strip, onward)]
    offline = "The lagwise server does not answer. Your changes will be sent once it is back."
    return div(
        "",
        *(dcc.Store({"queue": path}) for path in sorted(PATHS)),
        dcc.Store("sender"),  # who is asking, and for which page
        dcc.Store("shown", data={}),  # a digest of each region's content
        dcc.Store("status"),
        dcc.Interval("poll", interval=POLL_MS, max_intervals=0),
        *map(dcc.Download, DOWNLOADS),
        dcc.Location("go-to", refresh="callback-nav"),
        html.Header([*bars, kept], className="top"),
        html.Main([html.Div(alert(offline), id="offline"), notices, dash.page_container]),
    )
