"""Steps 4 and 5: forecasts, against what happened and into the future."""

import math

import pandas as pd

from lagwise.core.forecaster import MemberForecast
from lagwise.core.wording import counted, number, stamp
from lagwise.evaluation.metrics import accuracy, is_covered
from lagwise.evaluation.surprises import conclusion, findings_of
from lagwise.forecasters.verdicts import coverage_sentence
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREEN, GREY, ORANGE, PALETTE, Chart
from lagwise.reporting.charts.plot import shock_marks
from lagwise.sarima.estimate import Estimate
from lagwise.workspace.series.comparison import Comparison
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.summaries import usual_miss
from lagwise.workspace.series.totals import interval
from lagwise.workspace.series.views import Viewed, viewed
from lagwise.workspace.steps.leaderboard import refit_rmse, sorted_by
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table import review


def _recent(series: pd.Series, shown: int, study: Study) -> draw.Json:
    """Enough of the past to judge `shown` points by, and not so much that they vanish."""
    return draw.line(series.iloc[-max(2 * shown, 3 * study.period, 36) :], "Actual", GREY)


def future(forecast: SeriesForecast) -> Chart:
    shown = viewed(forecast)
    table = shown.table
    past = shown.past
    most = max(4 * len(table), 100) if len(past) > 150 else 150
    traces = draw.fan(table, "Forecast", BLUE, forecast.levels)
    if len(past):
        name = "Actual (latest)" if len(past) > most else "Actual"
        traces.insert(0, draw.line(past.iloc[-most:], name, GREY))
    if "statistical" in table:
        traces.append(draw.line(table["statistical"], "Before overrides", GREY, 1.6, "dot"))
    if "scenario_b_forecast" in table:
        traces.append(draw.line(table["scenario_b_forecast"], "Scenario B", ORANGE, 2.2, "dash"))
    shapes = shock_marks(forecast.study, past.index[-most:].append(table.index))
    ahead = counted(len(table), forecast.frequency.unit)
    y = draw.axis(zeroline=shown.name != "level", ticksuffix=shown.unit)
    return Chart(
        f"{forecast.data.name}: the next {ahead} · {forecast.method}",
        draw.figure(traces, 280, y=y, legend=True, shapes=shapes),
        _future_reading(forecast, shown),
        "The forecast comes from all the data. The value is as likely to fall "
        "above the median as below it. Means add up to the expected total. An 80% prediction "
        "interval should hold four values in five, if the future behaves like the past. Changes "
        "and running totals get their intervals "
        "from simulated futures, and a running total's line is their mean.",
        units=forecast.data.name if shown.name == "level" else shown.label,
    )


def _future_reading(forecast: SeriesForecast, shown: Viewed) -> str:
    table = shown.table.dropna()
    widest = f"{forecast.levels[-1]:g}"
    if table.empty:
        return "The values to compare with are missing."

    def told(value: float) -> str:
        return number(value, 3 if shown.unit else 4) + shown.unit

    first, last = (stamp(time, forecast.frequency.name) for time in table.index[[0, -1]])
    subject = f"{forecast.point} forecast" if shown.name == "level" else shown.label.lower()
    opening, closing = map(told, table["forecast"].iloc[[0, -1]])
    course = f"goes from {opening} ({first}) to {closing} ({last})"
    if table["forecast"].nunique() == 1:
        course = f"stays at {closing} until {last}" if len(table) > 1 else f"is {closing} in {last}"
    reading = (
        f"The {subject} {course}, where the {widest}% interval is "
        f"{interval(table.iloc[-1], forecast.levels[-1], told)}."
    )
    if shown.name == "level" and table[f"lower_{widest}"].min() == forecast.distribution().floor:
        reading += " The intervals stop at zero, as the series has never gone below it."
    if "scenario_b_forecast" in table:
        gap = (table["scenario_b_forecast"] - table["forecast"]).mean()
        size = number(abs(gap), 3) + (shown.unit and " points")
        reading += f" Scenario B is {size} {'lower' if gap < 0 else 'higher'} on average."
    return reading


def fit_on_all(study: Study) -> Chart:
    actual = study.split.whole
    fitted = study.final.fitted_values
    miss = accuracy(actual, fitted, math.nan).mae
    traces = [draw.line(actual, "Actual", GREY), draw.line(fitted, "Fitted", GREEN, 1.3)]
    return Chart(
        "Fit on all the data",
        draw.figure(traces, 220, legend=True),
        f"One step ahead, the model is off by {number(miss, 3)} on average.",
        "A fit looks only one step ahead, so it always looks good. The backtest is the real test.",
        units=study.name,
    )


def fit_and_holdout(study: Study) -> Chart:
    split = study.split
    traces = [
        draw.line(split.whole, "Actual", GREY),
        draw.line(study.trained.fitted_values, "Training fit", GREEN, 1.3),
    ]
    shapes = []
    reading = "Nothing is held out, so only the backtest can tell how well the model forecasts."
    if split.held_out.count():
        table = study.held_out.assign(actual=split.held_out)
        *bands, predicted = draw.fan(table, "Predicted", ORANGE)
        traces += [*(each | {"showlegend": False} for each in bands), predicted]
        shapes = [draw.rule(split.training.index[-1], "Training ends")]
        miss = usual_miss(accuracy(split.held_out, table["forecast"], math.nan))
        reading = (
            f"On the hold-out the model is off by {miss}, and {is_covered(table, 95).sum()} of "
            f"{split.held_out.count()} values fall inside the 95% prediction interval."
        )
    return Chart(
        "Training fit and hold-out",
        draw.figure(traces, 240, legend=True, shapes=shapes),
        reading,
        "The training fit looks only one step ahead, so it always looks good. The hold-out is the "
        "real test: one forecast from the end of the training part, of values never seen.",
        units=study.name,
    )


def holdout_comparison(study: Study, estimates: list[Estimate]) -> Chart:
    split = study.split
    traces = [_recent(split.whole, study.holdout, study)]
    for each, colour in zip(estimates, PALETTE, strict=False):
        name = each.model.name if estimates[1:] else "Forecast"
        traces.append(draw.line(split.refitted_forecast(each), name, colour, 2))
    best, *others = sorted_by("refit_rmse", estimates, split)
    return Chart(
        "Forecasts of the last points",
        draw.figure(traces, 250, legend=True, shapes=[draw.rule(split.training.index[-1])]),
        f"{best.model.name} {'comes closest, with' if others else 'has'} a refit RMSE of "
        f"{number(refit_rmse(best, split))}. It was refitted without these points, but chosen with "
        "them in view; step 5 has a true hold-out.",
        guide="",
        units=study.name,
    )


def past_forecasts(forecast: SeriesForecast, comparison: Comparison) -> Chart:
    points = comparison.tested.points
    whole = forecast.data.series
    first = whole.index.get_loc(points["origin"].min())
    traces = [draw.line(whole.iloc[max(first - max(forecast.horizon, 12), 0) :], "Actual", GREY, 2)]
    for origin, rows in points.groupby("origin"):
        path = pd.concat([whole.loc[[origin]].dropna(), rows.set_index("time")["forecast"]])
        name = f"From {stamp(origin, forecast.frequency.name)}"
        traces.append(draw.line(path, name, draw.faint(BLUE, 0.75), 1.3))
    return Chart(
        "Past forecasts",
        draw.figure(traces, 200),
        coverage_sentence(comparison.tested),
        "Each blue line is a forecast as it would have been made at the time: refitted on the data "
        "up to its start, and on nothing later. The grey line is what happened.",
        units=forecast.data.name,
    )


def error_by_horizon(forecast: SeriesForecast, comparison: Comparison) -> Chart:
    names = [*dict.fromkeys([comparison.charted, *comparison.backtests])][:3]
    traces = draw.lines({name: comparison.backtests[name].by_step for name in names}, width=1.3)
    traces[0]["line"]["width"] = 2.2
    own = comparison.tested.by_step
    unit = forecast.frequency.unit
    ends = dict.fromkeys([own.index[0], own.index[-1]])
    x = draw.axis(f"{unit.capitalize()}s ahead")
    return Chart(
        "Error by horizon",
        draw.figure(traces, 200, x, draw.axis(rangemode="tozero"), legend=True),
        "The mean absolute error is "
        + " and ".join(f"{number(own[step], 3)} at {counted(step, unit)} ahead" for step in ends)
        + ".",
        "The mean absolute error of the past forecasts, by how far ahead they looked, beside the "
        "two best rivals. Where the line gets too high for your purpose, the useful horizon ends.",
        units="Mean absolute error",
    )


def recommended_members(forecast: SeriesForecast, found: list[MemberForecast]) -> Chart:
    past = forecast.data.series
    blend = pd.Series(forecast.statistical.median, forecast.index)
    members = draw.lines({x.name: x.forecast for x in found}, PALETTE[1:], width=1.1, dash="dot")
    traces = [draw.line(past.iloc[-max(len(blend), 24) :], "Actual", GREY), *members]
    ends = [member.forecast.iloc[-1] for member in found] or [blend.iloc[-1]]
    return Chart(
        "The recommended forecast and its members",
        draw.figure([*traces, draw.line(blend, "Recommended", BLUE, 2.4)], 210, legend=True),
        f"At the last step the members range from {number(min(ends))} to {number(max(ends))}, "
        f"and the blend says {number(blend.iloc[-1])}.",
        "Different methods err in different ways, so their blend is usually closer than any one. "
        "Members that disagree widely mean that the data leave the future open.",
        units=forecast.data.name,
    )


def latest_values(study: Study, table: pd.DataFrame) -> Chart:
    """`table` is `SeriesForecast.check`."""
    timed = table.set_index("time").rename(columns={"expected": "forecast"})
    traces = [
        _recent(study.data.series, len(table), study),
        *draw.fan(timed, "Expected", BLUE),
        draw.dots(timed["actual"][timed["unusual"]], "Unusual", ORANGE, 7),
    ]
    return Chart(
        "Actual against expected",
        draw.figure(traces, 300, legend=True),
        " ".join([conclusion(table), *findings_of(table)[:3]]),
        "The forecast is made from before these values. Some fall outside its intervals by chance. "
        "A value or a stretch is unusual only if it is further off than chance would take any of "
        "them. If it will not last, mark it in step 1, so that the forecast does not follow it.",
        units=study.name,
    )


def last_forecast(study: Study, table: pd.DataFrame) -> Chart:
    """`table` is `review.scorecard`."""
    past = _recent(study.data.reading.series.loc[: table.index[-1]], len(table), study)
    traces = [past, *draw.fan(table, "Last forecast", ORANGE)]
    return Chart(
        "How the last forecast did",
        draw.figure(traces, 240, legend=True),
        review.scorecard_reading(table),
        "The forecast made before the update, against the values that have come in since. One "
        "value in five is expected outside the darker prediction interval.",
        units=study.name,
    )
