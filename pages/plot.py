"""Step 1: load a series, see how it was read, and look at it."""

from functools import partial
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import card, div, fold, note, panel, table
from components.frame.figures import chart_card, chart_or_reason
from components.frame.regions import FIRST, View, region
from components.inputs import loading, reading
from components.modelling import effects, found, marking
from components.modelling.choosing import choose, choose_number, forecast_for_me, show
from components.results.downloads import download
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.reporting.charts import forecasts
from lagwise.reporting.charts import plot as charts
from lagwise.workspace.entry import typed
from lagwise.workspace.steps import reasons
from lagwise.workspace.table import review

METHODS = {"stl": "STL", "additive": "Additive", "multiplicative": "Multiplicative"}
SEASON_VIEWS = {
    "Season": charts.seasonal_plot,
    "Adjusted": charts.seasonally_adjusted,
    "Decomposed": charts.decomposition,
    "Cycles": charts.periodogram,
}
REVISIONS_SHOWN = 50


@action
def set_range(tab: Tab, end: str, text: str) -> None:
    data = tab.study.data
    tab.choose(**{end: typed.time(text, data.reading.series.index, data.date_order, end == "end")})


@action
def model_stretch(tab: Tab, start: str | None, end: str | None) -> None:
    tab.choose(start=start, end=end)
    marking.select_stretch(tab, "timeline", None)


@region(FIRST)
def shortcut(view: View) -> Any:
    button = controls.button(
        "Forecast it for me", forecast_for_me, look="soft", symbol="lightning-charge"
    )
    return None if view.screen.asking else button


@region(FIRST)
def date_range(view: View) -> Any:
    index = view.study.data.series.index
    choices = view.study.choices
    yield controls.side_by_side(
        controls.entry("Model from", key_at(index, 0), set_range, "start"),
        controls.entry("to", key_at(index, -1), set_range, "end"),
    )
    if choices.start or choices.end:
        yield controls.link(
            html.Span("Use all the data", className="chosen"), model_stretch, None, None
        )


@region(FIRST)
def holdout(view: View) -> Any:
    return [
        controls.amount("Points to hold out", view.study.holdout, choose_number, "holdout"),
        controls.suggestion(reasons.holdout(view.study), choose, "holdout"),
    ]


@region()
def history(view: View) -> Any:
    study = view.study
    if len(study.stage.adjusted.series) <= study.suggested_history:
        return None
    label = "Fit SARIMA to a longer history"
    hint = f"The latest {study.suggested_history:,} are enough to settle it, and far quicker."
    return [controls.switch(label, study.choices.all_history, choose, "all_history"), note(hint)]


@region(FIRST)
def season(view: View) -> Any:
    return [
        controls.amount("Season length", view.study.period, choose_number, "period"),
        controls.suggestion(reasons.season(view.study), choose, "period"),
    ]


@region(css="reveal")
def since_last_time(view: View) -> Any:
    if not (update := view.analysis.data.update):
        return None
    told = review.update_sentence(update)
    data = view.study.data
    revised = fold(
        told, table("Revised values", review.revision_rows(update, REVISIONS_SHOWN))
    ) or note(told)
    if data.series.index[-1] < data.reading.series.last_valid_index():
        cut = "The model still ends at the date that you set, before the data do. "
        revised = div(
            "", revised, note([cut, controls.link("Model to the end", choose, "end", None)])
        )
    if (scored := review.scorecard(view.analysis)).empty:
        return card("How the last forecast did", note(review.scorecard_reading(scored)), revised)
    return chart_card(view, "last-forecast", forecasts.last_forecast(view.study, scored), revised)


def _timeline(view: View, with_findings: bool) -> Any:
    chart = charts.timeline(view.study, with_findings)
    return chart_card(
        view, "timeline", chart, on_point=(marking.select_point,), on_zoom=marking.select_stretch
    )


@region(waiting="Drawing the series…", draft=partial(_timeline, with_findings=False))
def timeline(view: View) -> Any:
    return _timeline(view, with_findings=True)


@region(FIRST, css="reveal")
def selection(view: View) -> Any:
    if not view.screen.selection:
        return None
    start, end = view.screen.selection
    return card(
        "Did something happen here?" if start else "Mark an event",
        marking.shock_form(start, end),
        note("Name an event that recurs: its coming dates then get the effect of its past ones."),
        aside=controls.buttons(
            controls.button("Model only this stretch", model_stretch, start, end)
            if start != end
            else None,
            controls.tool("Close", "x-lg", marking.select_stretch, "timeline", None),
        ),
    )


@region(waiting="Laying out the seasons…")
def seasons(view: View) -> Any:
    """One chart of the season at a time."""
    name = view.screen.season_view
    method = view.study.choices.decomposition
    labels = {each: each for each in SEASON_VIEWS}
    switch = controls.segmented("View of the season", labels, name, show, "season_view", css="bare")
    below = {
        "Decomposed": controls.segmented(
            "Method", METHODS, method, choose, "decomposition", css="bare"
        ),
        "Adjusted": controls.buttons(
            controls.button("With components, as CSV", download, "adjusted", symbol="download")
        ),
    }
    return chart_or_reason(view, name, SEASON_VIEWS[name], below.get(name), aside=switch)


steps.register_page(
    __name__,
    steps.PLOT,
    controls=[
        panel(
            loading.new_data,
            loading.other_ways,
            reading.columns,
            effects.holidays,
            shortcut,
        ),
        panel(holdout, history, season),
        panel(
            div(
                "",
                fold("Date range", date_range, css="section"),
                fold("Drivers", effects.drivers, effects.promising_drivers, css="section"),
                fold("Calendar", effects.calendar, css="section"),
                fold("Further seasons", effects.seasons, effects.season_proposals, css="section"),
            )
        ),
    ],
    results=[
        reading.question,
        since_last_time,
        timeline,
        selection,
        found.findings,
        seasons,
        reading.what_was_read,
    ],
)
