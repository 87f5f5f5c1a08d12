"""What every page has around it: the stepper, the strip that shows the analysis, undo and save."""

from typing import Any

import dash
from dash import dcc, html

from components.frame import controls
from components.frame.actions import GoTo, action
from components.frame.cards import alert, icon, waiting
from components.frame.regions import Live, Regions, Turn, View
from components.frame.steps import ALL_SERIES, FORECAST, PATHS, PLOT, SEARCH, STEPS, TRANSFORM, Step
from components.inputs import analyses, loading
from components.results.downloads import save_analysis
from components.tab import Tab
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.kernel import warm_up
from lagwise.workspace.steps.study import Study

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
regions = Regions("shell")


@action
def move_in_history(tab: Tab, steps: int) -> None:
    tab.move(steps)


@regions.add(turn=Turn.FIRST)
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
            className="all-series" * (step is ALL_SERIES),
            **controls.aria(current="step" if step.path == view.path else "false"),
        )
        for step, number in marks.items()
    ]
    return html.Nav(html.Ol(items), className="stepper", **controls.aria(label="Steps"))


def _following(view: View) -> Step | None:
    if view.screen.asking and view.path == PLOT.path:
        return None
    return dict(zip((step.path for step in STEPS), STEPS[1:], strict=False)).get(view.path)


@regions.add(turn=Turn.FIRST)
def onward(view: View) -> Any:
    if not (following := _following(view)):
        return None
    label: list[Any] = [
        "Next",
        html.Span(f": {following.name}", className="where"),
        icon("arrow-right"),
    ]
    return dcc.Link(label, following.href, className="btn btn-primary")


@action
def open_dropped(tab: Tab, name: str, encoded: str | None) -> GoTo:
    loading.upload(tab, False, name, encoded)
    return GoTo(PLOT.href)


@regions.add(turn=Turn.FIRST)
def tools(view: View) -> list[Any]:
    tab, anywhere = view.tab, loading.takes_file(open_dropped)
    anywhere["data-refusals"] = notices.name
    return [
        html.Span(hidden=True, **anywhere),
        *analyses.buttons(view, notices.name),
        controls.tool(
            "Undo", "arrow-counterclockwise", move_in_history, -1, off=not tab.can_move(-1)
        ),
        controls.tool("Redo", "arrow-clockwise", move_in_history, 1, off=not tab.can_move(1)),
        controls.tool("Save the analysis as a file", "floppy", save_analysis),
    ]


@regions.add(turn=Turn.FIRST)
def notices(view: View) -> Any:
    shown = [alert(view.tab.unsaved)] if view.tab.unsaved else []
    if view.screen.notice:
        shown.append(alert(view.screen.notice, "neutral"))
    if (asking := view.screen.asking) and view.path != PLOT.path:
        back = dcc.Link("Answer in step 1", PLOT.href)
        shown.append(alert([f"{asking.source.name} is not loaded yet. ", back], "warning"))
    if warm_up.running.is_set():
        note = "Preparing the fitting engine. This takes about 20 seconds, on the first start only."
        return Live([*shown, waiting(note, "notice")])
    return shown


kept = regions.add(turn=Turn.FIRST)(analyses.kept)


@regions.add()
def strip(view: View) -> html.Nav:
    analysis, study = view.analysis, view.study
    if view.path == ALL_SERIES.path:  # the rest is about one series
        return _strip([(analysis.name or analysis.data.source.name, PLOT)], view.path)
    title = (
        ", ".join([analysis.title, *analysis.opened])
        if analysis.opened
        else study.data.named(analysis.title)
    )
    parts = [(title, PLOT), (study.frequency.name.replace("none", "undated"), PLOT)]
    if view.path == FORECAST.path and not view.forecast.charts_own_model:
        return _strip([*parts, (f"{study.choices.forecaster} forecast", FORECAST)], view.path)
    try:
        transform = study.preprocessing.transform.label
        parts.append((transform, TRANSFORM))
        if study.choices.orders or (view.tab.job and view.tab.job.finished):
            parts.append((study.model.label, SEARCH))
        else:
            parts.append((study.preprocessing.label.rpartition(f"{transform}, ")[2], TRANSFORM))
    except LagwiseError:
        parts.append(("no model", SEARCH))
    holdout = f"last {study.holdout:,} held out" if study.holdout else "nothing held out"
    return _strip([*parts, (_effects_label(study), PLOT), (holdout, PLOT)], view.path)


def _effects_label(study: Study) -> str:
    effects = study.effects
    kinds = {
        "driver": effects.drivers,
        "marked time": study.choices.effects.shocks,
        "further season": effects.seasons,
    }
    named = [counted(len(items), noun) for noun, items in kinds.items() if items]
    if effects.calendar:
        named.append("holidays" if effects.calendar.place else "calendar")
    return ", ".join(named)


def _strip(parts: list[tuple[str, Step]], path: str) -> html.Nav:
    """Each part links to the step that sets it, unless that is the open one."""
    links = [
        html.Li(html.Span(text) if step.path == path else dcc.Link(text, step.href))
        for text, step in parts
        if text
    ]
    return html.Nav(html.Ul(links), className="strip", **controls.aria(label="This analysis"))


def layout() -> html.Div:
    theme = html.Button(
        icon("circle-half"),
        id="theme",
        className="btn tool",
        title="Light or dark",
        **controls.aria(label="Light or dark"),
    )
    brand = dcc.Link(
        [html.Img(src=dash.get_asset_url("icon.svg"), alt=""), "lagwise"],
        PLOT.href,
        className="brand",
    )
    offline = "The lagwise server does not answer. Your changes will be sent once it is back."
    return html.Div(
        [
            *(dcc.Store({"queue": path}) for path in sorted(PATHS)),
            dcc.Store("sender"),  # who is asking, and for which page
            dcc.Store("shown", data={}),  # a digest of each region's content
            dcc.Store("status"),
            dcc.Interval("poll", interval=POLL_MS, max_intervals=0),
            *map(dcc.Download, DOWNLOADS),
            dcc.Location("go-to", refresh="callback-nav"),
            html.Header(
                [
                    html.Div(
                        [brand, stepper.slot(), html.Div([tools.slot(), theme], className="tools")],
                        className="bar",
                    ),
                    html.Div([strip.slot(), onward.slot()], className="bar lower"),
                    kept.slot("popover-list"),
                ],
                className="top",
            ),
            html.Main(
                [
                    html.Div(alert(offline), id="offline"),
                    notices.slot(),
                    dash.page_container,
                ]
            ),
        ]
    )
