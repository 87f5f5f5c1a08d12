"""Step 2: transform and difference the series until it is stationary."""

from dataclasses import replace
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import action
from components.frame.cards import alert, card, note, panel, row, table
from components.frame.figures import chart_card, chart_or_reason
from components.frame.regions import View, region
from components.modelling import unit_roots
from components.modelling.choosing import forecast_for_me
from components.tab import Tab
from lagwise.box_jenkins.identification import ROOT
from lagwise.core.transform import Transform, proposed_shift
from lagwise.core.wording import listed
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.reporting.charts import transform as charts
from lagwise.stats.spread import starting_lambda
from lagwise.stats.unit_roots import RECENT
from lagwise.workspace.entry.typed import decimal
from lagwise.workspace.series.summaries import trail_rows
from lagwise.workspace.steps import reasons

KINDS = {"none": "None", "root": "Root", "log": "Log", "boxcox": "Box-Cox"}


TIMES = {0: "0", 1: "1", 2: "2"}


@action
def set_preprocessing(tab: Tab, name: str, value: Any) -> None:
    """None goes back to the suggestion. A choice made here ends a search across families."""
    choices = tab.study.choices
    study = tab.study
    shown = study.preprocessing
    if choices.across_preprocessing and value == getattr(shown, name):
        return
    if shown != study.own_preprocessing:  # the winning family's other parts stay
        choices = choices.with_preprocessing(shown)
    if choices.orders and not shown.lost:  # format 1 stored the mean, which would become a drift
        choices = replace(choices, orders=choices.orders._replace(constant=False))
    tab.choose(model=choices, across_preprocessing=False, **{name: value})


def _kind(transform: Transform) -> str:
    if transform.lam is None:
        return "none"
    return "log" if transform.is_log else "root" if transform.lam == ROOT.lam else "boxcox"


@action
def set_transform(tab: Tab, kind: str) -> None:
    stage = tab.study.stage
    shown = tab.study.preprocessing.transform
    if kind == _kind(shown):
        return
    chosen = Transform()
    lowest = stage.series.min()
    shift = shown.shift if lowest + shown.shift > 0 else proposed_shift(stage.series)
    if kind == "root":
        chosen = ROOT if lowest >= 0 else replace(ROOT, shift=shift)
    elif kind == "log":
        chosen = Transform(0.0, shift)
    elif kind == "boxcox":
        chosen = Transform(starting_lambda(stage.series + shift, stage.plain_period), shift)
    set_preprocessing(tab, "transform", chosen)


@action
def tune_transform(tab: Tab, name: str, typed: str) -> None:
    transform = replace(tab.study.preprocessing.transform, **{name: decimal(typed) or 0.0})
    set_preprocessing(tab, "transform", transform)


@region()
def transform(view: View) -> Any:
    chosen = view.study.preprocessing.transform
    kind = _kind(chosen)
    fields = []
    if kind == "boxcox":
        fields.append(controls.entry("λ", chosen.lam, tune_transform, "lam"))
    if kind != "none" and (chosen.shift or (kind != "root" and view.study.stage.series.min() <= 0)):
        fields.append(controls.entry("Added first", chosen.shift, tune_transform, "shift"))
    return [
        controls.segmented("Transform", KINDS, kind, set_transform),
        controls.side_by_side(*fields),
        note("The constant lifts zero and negative values above zero.") if chosen.shift else None,
        controls.suggestion(reasons.transform(view.study), set_preprocessing, "transform"),
    ]


@region()
def difference(view: View) -> Any:
    return [
        controls.segmented(
            "Differences d", TIMES, view.study.preprocessing.d, set_preprocessing, "d"
        ),
        controls.suggestion(reasons.difference(view.study), set_preprocessing, "d"),
    ]


@region()
def seasonal_difference(view: View) -> Any:
    study = view.study
    if study.period < 2:
        return [note("With no season length set in step 1, there is no seasonal difference.")]
    return [
        controls.segmented(
            "Seasonal differences D", TIMES, study.preprocessing.D, set_preprocessing, "D"
        ),
        controls.suggestion(reasons.seasonal_difference(study), set_preprocessing, "D"),
    ]


@region()
def warning(view: View) -> Any:
    view.study.check()
    if is_intermittent(view.study.forecasts.series):
        instead = controls.button("Forecast it as intermittent demand", forecast_for_me)
        why = (
            "A SARIMA does not suit this series: it has many periods without demand, and a SARIMA "
            "expects values that swing evenly around a level. The recommended forecast models how "
            "often demand comes and how large it is."
        )
        return alert([html.P(why), controls.buttons(instead)], "warning")
    return alert(view.study.differenced.warning, "warning")


@region(waiting="Transforming…")
def series(view: View) -> Any:
    removed = view.study.stage.adjusted.removed
    said = f"Steps 2 to 4 see the series net of {listed(removed)}, which step 1 found."
    return [
        note(said) if removed else None,
        chart_or_reason(view, "The series", charts.transformed),
    ]


@region(waiting="Testing…", css="half")
def tests(view: View) -> Any:
    study = view.study
    *earlier, last = trail_rows(study)
    values = study.stage.series
    return card(
        "Stationarity, step by step",
        table("Test results", [*earlier, row(last, current=True)]),
        note("Gaps were filled for the tests only.") if values.hasnans else None,
        note(f"The tests use the last {RECENT:,} points.") if len(values) > RECENT else None,
        unit_roots.in_full(study),
    )


@region(waiting="Correlating…", css="half")
def before_and_after(view: View) -> Any:
    return chart_or_reason(view, "ACF before and after", charts.acf_before_and_after)


@region(waiting="Measuring the spread…", css="half")
def spread(view: View) -> Any:
    return chart_card(view, "spread", charts.mean_against_spread(view.study))


@region(waiting="Rolling…", css="half")
def rolling(view: View) -> Any:
    return chart_or_reason(view, "Rolling mean and deviation", charts.rolling)


steps.register_page(
    __name__,
    steps.TRANSFORM,
    controls=[panel(transform, seasonal_difference, difference)],
    results=[warning, series, tests, before_and_after, spread, rolling],
)
