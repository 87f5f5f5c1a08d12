"""Step 1: load a series, see how it was read, and look at it."""

from functools import partial
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import GoTo, action
from components.frame.cards import card, fold, icon, note, panel, table
from components.frame.figures import chart_card, chart_or_reason
from components.frame.regions import Regions, Turn, View
from components.inputs import loading, reading
from components.modelling import effects, found
from components.modelling.choosing import choose, choose_number
from components.tab import Tab
from lagwise.core.times import key_at
from lagwise.reporting.charts import forecasts
from lagwise.reporting.charts import plot as charts
from lagwise.workspace.entry import typed
from lagwise.workspace.planning import review
from lagwise.workspace.steps import reasons

METHODS = {"stl": "STL", "additive": "Additive", "multiplicative": "Multiplicative"}
REVISIONS_SHOWN = 50
regions = Regions("plot")


@action
def forecast_for_me(tab: Tab) -> GoTo:
    tab.change(tab.analysis.automatic())
    return GoTo(steps.FORECAST.href)


@action
def set_range(tab: Tab, end: str, text: str) -> None:
    tab.choose(**{end: typed.time(text, tab.study.data.reading.series.index, end == "end")})


@action
def model_stretch(tab: Tab, start: str, end: str) -> None:
    tab.choose(start=start, end=end)
    effects.select_stretch(tab, "timeline", None)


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
    is_cut = view.study.analysis.start or view.study.analysis.end
    back = controls.button("Use all the data", model_stretch, None, None, look="link")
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
    if len(study.data.series) - study.holdout <= study.suggested_history:
        return None
    label = f"Fit SARIMA to all {len(study.data.series):,} points"
    hint = f"The latest {study.suggested_history:,} are enough to settle it, and far quicker."
    return [controls.switch(label, study.analysis.all_history, choose, "all_history"), note(hint)]


@regions.add(turn=Turn.FIRST)
def season(view: View) -> list[Any]:
    return [
        controls.amount("Season length", view.study.period, choose_number, "period"),
        controls.suggestion(reasons.season(view.study), choose, "period", None),
    ]


@regions.add()
def since_last_time(view: View) -> Any:
    if not (update := view.study.analysis.update):
        return None
    header, *rows = review.revision_rows(update, REVISIONS_SHOWN)
    revised: Any = note(review.update_sentence(update))
    if rows:
        revised = fold(review.update_sentence(update), table("Revised values", header, rows))
    if view.study.data.series.index[-1] < view.study.data.reading.series.last_valid_index():
        cut = "The model still ends at the date that you set, before the data do. "
        use = controls.button("Model to the end", set_range, "end", "", look="link")
        revised = html.Div([revised, note([cut, use])])
    scored = review.scorecard(view.study)
    if scored.empty:
        return card("How the last forecast did", note(review.scorecard_reading(scored)), revised)
    return chart_card(view, "last-forecast", forecasts.last_forecast(view.study), revised)


def _timeline(view: View, with_outliers: bool) -> Any:
    chart = charts.timeline(view.study, with_outliers)
    return chart_card(
        view, "timeline", chart, on_point=(effects.select_point,), on_zoom=effects.select_stretch
    )


@regions.add("Drawing the series…", draft=partial(_timeline, with_outliers=False))
def timeline(view: View) -> Any:
    return _timeline(view, with_outliers=True)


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
    close = controls.tool("Close", "x-lg", effects.select_stretch, "timeline", None)
    form = effects.shock_form(start, end, "wide")
    return card("Did something happen here?", form, aside=controls.buttons(only, close))


@regions.add("Laying out the seasons…")
def seasonal_plot(view: View) -> Any:
    return chart_or_reason(view, "Season over season", charts.seasonal_plot)


@regions.add("Looking for cycles…")
def periodogram(view: View) -> Any:
    return chart_or_reason(view, "Periodogram", charts.periodogram)


@regions.add("Decomposing…")
def decomposition(view: View) -> Any:
    chosen = view.study.analysis.decomposition
    methods = controls.segmented("Method", METHODS, chosen, choose, "decomposition", css="bare")
    return chart_or_reason(view, "Decomposition", charts.decomposition, aside=methods)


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
        panel(date_range.slot(), holdout.slot(), history.slot(), season.slot()),
        panel(html.H2("What else moves it?"), html.Div(effects.folds())),
        panel(
            html.H2("Recent analyses"),
            loading.kept.slot(),
            fold("Update this one with a newer file", loading.newer_file.slot()),
        ),
    ],
    results=[
        reading.question.slot("reveal"),
        since_last_time.slot(),
        found.last_point.slot(),
        timeline.slot(),
        selection.slot("reveal"),
        found.set_aside.slot(),
        effects.shock_proposals.slot(),
        reading.what_was_read.slot(),
        seasonal_plot.slot("half"),
        periodogram.slot("half"),
        found.adjusted.slot(),
        decomposition.slot(),
    ],
)
