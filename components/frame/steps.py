"""The five steps, and the frame that each of their pages has."""

from typing import Any, NamedTuple

import dash
from dash import dcc, html

from components.frame.cards import div
from components.frame.regions import Region, regions_in


class Step(NamedTuple):
    path: str
    name: str
    heading: str
    purpose: str

    @property
    def href(self) -> str:
        """Its path under the app's base path."""
        return dash.get_relative_path(self.path)


STEPS = (
    Step("/plot", "Plot", "Look at the series", "Load your data and see its trend and season."),
    Step(
        "/transform",
        "Transform",
        "Make it stationary",
        "Steady the spread and take out trend and season.",
    ),
    Step(
        "/acf-pacf",
        "ACF / PACF",
        "Read the correlations",
        "See which lags matter and which models they point to.",
    ),
    Step(
        "/search",
        "Search",
        "Find the best model",
        "Fit every model in the ranges, and rank them.",
    ),
    Step("/forecast", "Forecast", "Forecast, and check it", "See ahead, and how far to trust it."),
)
PLOT, TRANSFORM, ACF_PACF, SEARCH, FORECAST = STEPS
ALL_SERIES = Step("/series", "All series", "All series", "Forecast the whole table at once.")
PATHS = {step.path for step in (*STEPS, ALL_SERIES)}
PAGE_REGIONS: dict[str, list[Region]] = {}  # by path


def register_page(module: str, step: Step, controls: list[Any], results: list[Any]) -> None:
    """Controls go left and results right. Dash imports only files that mention this name."""
    layout = div(
        f"page page-{step.path[1:]}",
        dcc.Store("step", data=step.path),
        div("page-heading", html.H1(step.heading, tabIndex="-1"), html.P(step.purpose)),
        div("controls", *controls),
        div("results", *results),
        key=step.path,
    )
    PAGE_REGIONS[step.path] = regions_in(layout)
    dash.register_page(module, step.path, title=f"{step.name} · lagwise", layout=layout)
