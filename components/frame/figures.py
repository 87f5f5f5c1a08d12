"""Charts on the page."""

from collections.abc import Callable
from typing import Any

from dash import dcc, html

from components.frame import controls
from components.frame.actions import Action, action
from components.frame.cards import card, fold, hand_in, note
from components.frame.regions import View
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.reporting.charts.drawing import CONFIG, Chart
from lagwise.reporting.charts.thinning import for_screen, is_long


@action
def zoom(tab: Tab, chart: str, window: list[Any] | None) -> None:
    if window:
        tab.screen.zooms[chart] = (window[0], window[1])
    else:
        tab.screen.zooms.pop(chart, None)


def chart_card(
    view: View,
    name: str,
    chart: Chart,
    *below: Any,
    aside: Any = None,
    on_point: tuple[Any, ...] = (),
    on_zoom: Action | None = None,
) -> html.Section:
    """A long chart is thinned, and asks the server for detail when it is zoomed."""
    marks = controls.aria(label=f"Chart: {chart.title}")
    marks["data-units"] = chart.units
    if on_point:
        marks |= controls.on("point", *on_point)
    window = None
    if on_zoom or is_long(chart.figure):
        marks |= controls.on("zoom", on_zoom or zoom, name)
        window = view.screen.zooms.get(name)
    graph = dcc.Graph(
        {"chart": name}, figure=for_screen(chart.figure, window), config=CONFIG, responsive=True
    )
    size = {"height": chart.figure["layout"]["height"]}
    folds = [each for each in below if isinstance(each, html.Details)]
    guide = (
        fold("How to read this", note(chart.guide), css="guide", key=name) if chart.guide else None
    )
    pictures = [
        hand_in(kind.upper(), "picture", kind, f"Download as a 16:9 {kind.upper()} for a slide")
        for kind in ("png", "svg")
    ]
    return card(
        chart.title,
        html.P(chart.reading, className="reading"),
        html.Div(graph, className="chart", role="figure", style=size, **marks),
        *(each for each in below if not isinstance(each, html.Details)),
        html.Div([*folds, guide, html.Div(pictures, className="pictures")], className="folds"),
        aside=aside,
    )


def chart_or_reason(
    view: View, title: str, make: Callable[..., Chart], *below: Any, **more: Any
) -> html.Section:
    """For a chart that some data do not allow, which is no fault of the user's."""
    try:
        return chart_card(view, make.__name__, make(view.study), *below, **more)
    except LagwiseError as error:
        return card(title, note(str(error)), *below, aside=more.get("aside"))
