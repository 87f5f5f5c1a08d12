"""Steps 4 and 5: forecasts, against what happened and into the future."""

import math

import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.forecaster import MemberForecast
from lagwise.core.wording import counted, number, stamp
from lagwise.errors import TooShortError
from lagwise.evaluation.metrics import accuracy
from lagwise.evaluation.surprises import conclusion, findings_of
from lagwise.forecasters.verdicts import coverage_sentence
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREEN, GREY, ORANGE, PALETTE, Chart
from lagwise.reporting.charts.plot import shock_marks
from lagwise.sarima.estimate import Estimate
from lagwise.workspace.series.comparison import Comparison, charted_name
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.views import Viewed
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table import review


def _recent(series: pd.Series, shown: int, study: Study) -> pd.Series:
    """Enough of the past to judge `shown` points by, and not so much that they vanish."""
    return series.iloc[-max(2 * shown, 3 * study.period, 36) :]


def future(forecast: SeriesForecast, shown: Viewed) -> Chart:
    table, past, levels = shown.table, shown.past, forecast.levels
    most = max(4 * len(table), 100) if len(past) > 150 else 150
    traces = [
        draw.line(past.iloc[-most:], "Actual (latest)" if len(past) > most else "Actual", GREY),
        *draw.bands(table, BLUE, levels),
        draw.line(table["forecast"], "Forecast", BLUE, 2.2),
    ][past.empty :]
    if "statistical" in table:
        traces.append(draw.line(table["statistical"], "Before overrides", GREY, 1.6, "dot"))
    if "scenario_b_forecast" in table:
        traces.append(draw.line(table["scenario_b_forecast"], "Scenario B", ORANGE, 2.2, "dash"))
    times = past.index[-most:].append(table.index)
    shapes = [
        shape for each in forecast.choices.effects.shocks for shape in shock_marks(each, times)
    ]
    ahead = counted(len(table), forecast.frequency.unit)
    y = draw.axis(zeroline=shown.name != "level", ticksuffix=shown.unit)
    return Chart(
        f"{forecast.data.name}: the next {ahead} · {charted_name(forecast)}",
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
    table, widest = shown.table.dropna(), f"{forecast.levels[-1]:g}"
    if table.empty:
        return "The values to compare with are missing."

    def told(row: int, column: str) -> str:
        return number(table[column].iloc[row], 3 if shown.unit else 4) + shown.unit

    first, last = (stamp(time, forecast.frequency.name) for time in table.index[[0, -1]])
    subject = f"{forecast.point} forecast" if shown.name == "level" else shown.label.lower()
    start = f"goes from {told(0, 'forecast')} ({first}) to"
    if table["forecast"].nunique() == 1:
        start = "stays at" if len(table) > 1 else "is"
    reading = (
        f"The {subject} {start} {told(-1, 'forecast')} ({last}), where the {widest}% interval is "
        f"{told(-1, f'lower_{widest}')} to {told(-1, f'upper_{widest}')}."
    )
    if shown.name == "level" and table[f"lower_{widest}"].min() == forecast.distribution().floor:
        reading += " The intervals stop at zero, as the series has never gone below it."
    if "scenario_b_forecast" in table:
        gap = (table["scenario_b_forecast"] - table["forecast"]).mean()
        size = number(abs(gap), 3) + (shown.unit and " points")
        reading += f" Scenario B is {size} {'lower' if gap < 0 else 'higher'} on average."
    return reading


def fit_on_all(study: Study) -> Chart:
    actual, fitted = study.split.whole, study.model_results.final.fitted_values
    miss = accuracy(actual, fitted, study.forecasts.mase_scale).mae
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
    table, shapes = study.held_out, []
    reading = "Nothing is held out, so only the backtest can tell how well the model forecasts."
    if table is not None and split.held_out.count():
        traces += [band | {"showlegend": False} for band in draw.bands(table, ORANGE)]
        traces.append(draw.line(table["forecast"], "Predicted", ORANGE, 2))
        shapes = [draw.rule(split.training.index[-1], "Training ends")]
        errors = accuracy(split.held_out, table["forecast"], study.forecasts.mase_scale)
        inside = split.held_out.between(table["lower_95"], table["upper_95"]).sum()
        share = "" if math.isnan(errors.mape) else f" ({errors.mape:.1f}%)"
        reading = (
            f"On the hold-out the model is off by {number(errors.mae, 3)}{share} on average, and "
            f"{inside} of {split.held_out.count()} values fall inside the 95% prediction interval."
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
    if not split.held_out.count():
        raise TooShortError("Nothing is held out to compare forecasts on. Hold some out in step 1.")
    traces, errors = [draw.line(_recent(split.whole, study.holdout, study), "Actual", GREY)], {}
    for estimate, colour in zip(estimates, PALETTE, strict=False):
        name, values = estimate.model.name, split.refitted_forecast(estimate)
        traces.append(draw.line(values, name if estimates[1:] else "Forecast", colour, 2))
        errors[name] = accuracy(split.held_out, values, study.forecasts.mase_scale).rmse
    best = min(errors, key=errors.__getitem__)
    verb = "comes closest, with" if len(errors) > 1 else "has"
    return Chart(
        "Forecasts of the last points",
        draw.figure(traces, 250, legend=True, shapes=[draw.rule(split.training.index[-1])]),
        f"{best} {verb} a refit RMSE of {number(errors[best])}. It was refitted without "
        "these points, but chosen with them in view; step 5 has a true hold-out.",
        guide="",
        units=study.name,
    )


def past_forecasts(forecast: SeriesForecast, comparison: Comparison) -> Chart:
    tested = comparison.backtests[comparison.charted]
    points, whole = tested.points, forecast.data.series
    first = whole.index.get_loc(points["origin"].min())
    traces = [draw.line(whole.iloc[max(first - max(forecast.horizon, 12), 0) :], "Actual", GREY, 2)]
    for origin, rows in points.groupby("origin"):
        path = pd.concat([whole.loc[[origin]].dropna(), rows.set_index("time")["forecast"]])
        name = f"From {stamp(origin, forecast.frequency.name)}"
        traces.append(draw.line(path, name, draw.faint(BLUE, 0.75), 1.3))
    return Chart(
        "Past forecasts",
        draw.figure(traces, 200),
        coverage_sentence(tested),
        "Each blue line is a forecast as it would have been made at the time: refitted on the data "
        "up to its start, and on nothing later. The grey line is what happened.",
        units=forecast.data.name,
    )


def error_by_horizon(forecast: SeriesForecast, comparison: Comparison) -> Chart:
    others = [name for name in comparison.ranking if name != comparison.charted]
    names = [comparison.charted, *others[:2]]
    traces = [
        draw.line(comparison.backtests[name].by_step, name, colour, width)
        for name, colour, width in zip(names, PALETTE, (2.2, 1.3, 1.3), strict=False)
    ]
    own, unit = comparison.backtests[comparison.charted].by_step, forecast.frequency.unit
    ends = dict.fromkeys([own.index[0], own.index[-1]])
    x = draw.axis(f"{unit.capitalize()}s ahead", showgrid=False, zeroline=False)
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
    past, blend = forecast.data.series, pd.Series(forecast.statistical().median, forecast.index)
    members = [
        draw.line(member.forecast, member.name, colour, 1.1, "dot")
        for member, colour in zip(found, PALETTE[1:], strict=False)
    ]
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
    timed = table.set_index("time")
    odd = timed["actual"][timed["unusual"]]
    traces = [
        draw.line(_recent(study.data.series, len(table), study), "Actual", GREY, 2),
        *draw.bands(timed, BLUE),
        draw.line(timed["expected"], "Expected", BLUE, 2),
        draw.dots(draw.x_values(odd.index), odd, "Unusual", ORANGE, 7),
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
    if table.empty:
        raise TooShortError(review.scorecard_reading(table))
    traces = [
        draw.line(
            _recent(study.data.reading.series.loc[: table.index[-1]], len(table), study),
            "Actual",
            GREY,
            2,
        ),
        *draw.bands(table, ORANGE, [x for x in LEVELS if f"lower_{x}" in table]),
        draw.line(table["forecast"], "Last forecast", ORANGE, 2),
    ]
    return Chart(
        "How the last forecast did",
        draw.figure(traces, 240, legend=True),
        review.scorecard_reading(table),
        "The forecast made before the update, against the values that have come in since. One "
        "value in five is expected outside the darker prediction interval.",
        units=study.name,
    )
