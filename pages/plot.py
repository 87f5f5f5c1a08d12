"""Step 1: load a series, see how it was read, and look at it."""

from functools import partial
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import card, fold, icon, note, panel, table
from components.frame.figures import chart_card, chart_or_reason
from components.frame.regions import Regions, Turn, View
from components.inputs import loading, reading
from components.modelling import effects, found, marking
from components.modelling.choosing import choose, choose_number, forecast_for_me
from components.results.downloads import download_table
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.reporting.charts import forecasts
from lagwise.reporting.charts import plot as charts
from lagwise.workspace.entry import typed
from lagwise.workspace.steps import reasons
from lagwise.workspace.table import review

METHODS = {"stl": "STL", "additive": "Additive", "multiplicative": "Multiplicative"}
SEASON_VIEWS = {
    "overlaid": ("Season", charts.seasonal_plot),
    "adjusted": ("Adjusted", charts.seasonally_adjusted),
    "decomposed": ("Decomposed", charts.decomposition),
    "cycles": ("Cycles", charts.periodogram),
}
REVISIONS_SHOWN = 50
regions = Regions("plot")


@action
def set_range(tab: Tab, end: str, text: str) -> None:
    data = tab.study.data
    tab.choose(**{end: typed.time(text, data.reading.series.index, data.date_order, end == "end")})


@action
def model_stretch(tab: Tab, start: str, end: str) -> None:
    tab.choose(start=start, end=end)
    marking.select_stretch(tab, "timeline", None)


@regions.add(turn=Turn.FIRST)
def shortcut(view: View) -> Any:
    if view.screen.asking:
        return None
    return controls.button(
        [icon("lightning-charge"), "Forecast it for me"], forecast_for_me, look="soft"
    )


@regions.add(turn=Turn.FIRST)
def date_range(view: View) -> list[Any]:
    first, last = (key_at(view.study.data.series.index, at) for at in (0, -1))
    fields = (
        controls.entry("Model from", first, set_range, "start"),
        controls.entry("to", last, set_range, "end"),
    )
    is_cut = view.study.choices.start or view.study.choices.end
    back = controls.button(
        html.Span("Use all the data", className="chosen"), model_stretch, None, None, look="link"
    )
    return [controls.side_by_side(*fields), back if is_cut else None]


@regions.add(turn=Turn.FIRST)
def holdout(view: View) -> list[Any]:
    return [
        controls.amount("Points to hold out", view.study.holdout, choose_number, "holdout"),
        controls.suggestion(reasons.holdout(view.study), choose, "holdout", None),
    ]


@regions.add()
def history(view: View) -> Any:
    study = view.study
    if len(study.stage.adjusted.series) <= study.suggested_history:
        return None
    label = "Fit SARIMA to a longer history"
    hint = f"The latest {study.suggested_history:,} are enough to settle it, and far quicker."
    return [controls.switch(label, study.choices.all_history, choose, "all_history"), note(hint)]


@regions.add(turn=Turn.FIRST)
def season(view: View) -> list[Any]:
    return [
        controls.amount("Season length", view.study.period, choose_number, "period"),
        controls.suggestion(reasons.season(view.study), choose, "period", None),
    ]


@regions.add()
def since_last_time(view: View) -> Any:
    if not (update := view.analysis.data.update):
        return None
    header, *rows = review.revision_rows(update, REVISIONS_SHOWN)
    revised: Any = note(review.update_sentence(update))
    if rows:
        revised = fold(review.update_sentence(update), table("Revised values", header, rows))
    if view.study.data.series.index[-1] < view.study.data.reading.series.last_valid_index():
        cut = "The model still ends at the date that you set, before the data do. "
        use = controls.button("Model to the end", set_range, "end", "", look="link")
        revised = html.Div([revised, note([cut, use])])
    scored = review.scorecard(view.analysis)
    if scored.empty:
        return card("How the last forecast did", note(review.scorecard_reading(scored)), revised)
    return chart_card(view, "last-forecast", forecasts.last_forecast(view.study, scored), revised)


def _timeline(view: View, with_findings: bool) -> Any:
    chart = charts.timeline(view.study, with_findings)
    return chart_card(
        view, "timeline", chart, on_point=(marking.select_point,), on_zoom=marking.select_stretch
    )


@regions.add("Drawing the series…", draft=partial(_timeline, with_findings=False))
def timeline(view: View) -> Any:
    return _timeline(view, with_findings=True)


@regions.add(turn=Turn.FIRST)
def selection(view: View) -> Any:
    if not view.screen.selection:
        return None
    start, end = view.screen.selection
    only = (
        controls.button("Model only this stretch", model_stretch, start, end)
        if start != end
        else None
    )
    close = controls.tool("Close", "x-lg", marking.select_stretch, "timeline", None)
    form = marking.shock_form(start, end, "wide")
    hint = note("Name an event that recurs: its coming dates then get the effect of its past ones.")
    title = "Did something happen here?" if start else "Mark an event"
    return card(title, form, hint, aside=controls.buttons(only, close))


@action
def view_season(tab: Tab, name: str) -> None:
    tab.screen.season_view = name


@regions.add("Laying out the seasons…")
def seasons(view: View) -> Any:
    """One chart of the season at a time."""
    name, method = view.screen.season_view, view.study.choices.decomposition
    labels = {each: label for each, (label, _) in SEASON_VIEWS.items()}
    switch = controls.segmented("View of the season", labels, name, view_season, css="bare")
    below = {
        "decomposed": controls.segmented(
            "Method", METHODS, method, choose, "decomposition", css="bare"
        ),
        "adjusted": controls.buttons(
            controls.button(
                [icon("download"), "With components, as CSV"], download_table, "adjusted"
            )
        ),
    }
    return chart_or_reason(view, *SEASON_VIEWS[name], below.get(name), aside=switch)


steps.register_page(
    __name__,
    steps.PLOT,
    [regions, loading.regions, reading.regions, effects.regions, found.regions],
    controls=[
        panel(
            loading.new_data.slot(),
            loading.other_ways.slot(),
            reading.columns.slot(),
            effects.holidays.slot(),
            shortcut.slot(),
        ),
        panel(holdout.slot(), history.slot(), season.slot()),
        panel(html.Div([fold("Date range", date_range.slot(), css="section"), *effects.folds()])),
    ],
    results=[
        reading.question.slot("reveal"),
        since_last_time.slot("reveal"),
        timeline.slot(),
        selection.slot("reveal"),
        found.findings.slot(),
        seasons.slot(),
        reading.what_was_read.slot(),
    ],
)
