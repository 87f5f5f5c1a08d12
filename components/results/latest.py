"""Step 5's "Was it as expected?": the latest values against the forecast from before them."""

from typing import Any

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, div
from components.frame.figures import chart_card
from components.frame.regions import SLOW, View, region
from components.modelling.choosing import needs_forecast
from components.results import questions
from components.tab import Tab
from lagwise.errors import LagwiseError
from lagwise.evaluation.surprises import findings_of, points_in
from lagwise.reporting.charts.forecasts import latest_values


@action
def check_last(tab: Tab, text: str) -> None:
    data = tab.study.data
    tab.screen.last = points_in(text.strip() or None, data.frequency, len(data.series))


@region(waiting="Forecasting from before the latest values…")
@needs_forecast
def chart(view: View) -> Any:
    table = view.forecast.check(view.screen.last)
    unit = view.forecast.frequency.unit
    span = controls.entry(f"Last {unit}s, or a span", len(table), check_last)
    return chart_card(view, "latest", latest_values(view.study, table), aside=div("toolbar", span))


@region(SLOW)
@needs_forecast
def warning(view: View) -> Any:
    try:
        found = findings_of(view.forecast.check(view.screen.last))
    except LagwiseError:  # the question's own tab gives the cause
        return None
    evidence = questions.link("See them", questions.LATEST)
    lead = "The latest values are unusual, and the forecast may follow them. "
    return alert([lead, found[0], " ", evidence], "warning") if found else None
