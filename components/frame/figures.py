"""Charts on the page."""

from collections.abc import Callable
from typing import Any

from dash import dcc, html

from components.frame import controls
from components.frame.actions import Action, action
from components.frame.cards import aria, card, data, div, fold, hand_in, note, reading_line
from components.frame.regions import View
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.reporting.charts.drawing import CONFIG, Chart
from lagwise.reporting.charts.thinning import Window, for_screen, is_long
from lagwise.workspace.steps.study import Study


@action
def zoom(tab: Tab, chart: str, window: Window | None) -> None:
    tab.screen.zooms = tab.screen.zooms | {chart: window}


def chart_card(
    view: View,
    name: str,
    chart: Chart,
    *below: Any,
    aside: Any = None,
    on_point: tuple[Any, ...] = (),
    on_zoom: Action | None = None,
) -> Any:
    """A long chart is thinned, and asks the server for detail when it is zoomed."""
    marks = aria(label=f"Chart: {chart.title}") | data(units=chart.units)
    window = None
    if on_point:
        marks |= controls.on("point", *on_point)
    if on_zoom or is_long(chart.figure):
        marks |= controls.on("zoom", on_zoom or zoom, name)
        window = view.screen.zooms.get(name)
    graph = dcc.Graph(
        {"chart": name}, figure=for_screen(chart.figure, window), config=CONFIG, responsive=True
    )
    pictures = (
        hand_in(kind, f"Download as a 16:9 {kind} for a slide", picture=kind.lower())
        for kind in ("PNG", "SVG")
    )
    return card(
        chart.title,
        reading_line(chart.reading),
        div(
            "chart",
            graph,
            role="figure",
            style={"height": chart.figure["layout"]["height"]},
            **marks,
        ),
        *(each for each in below if not isinstance(each, html.Details)),
        div(
            "folds",
            *(each for each in below if isinstance(each, html.Details)),
            fold("How to read this", note(chart.guide), css="guide", key=name),
            div("pictures", *pictures),
        ),
        aside=aside,
    )


def chart_or_reason(
    view: View, title: str, make: Callable[[Study], Chart], *below: Any, aside: Any = None
) -> Any:
    """For a chart that some data do not allow, which is no fault of the user's."""
    try:
        return chart_card(view, title, make(view.study), *below, aside=aside)
    except LagwiseError as error:
        return card(title, note(str(error)), *below, aside=aside)
