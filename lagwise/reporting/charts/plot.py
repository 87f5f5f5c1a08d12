"""Step 1: the series, its seasons and its parts."""

import numpy as np
import pandas as pd

from lagwise.core.forecaster import LEVEL
from lagwise.core.wording import compact, counted, listed, number, stamp, stretch
from lagwise.errors import TooShortError
from lagwise.forecasters.seasonal_adjustment import ADJUSTED, OUTLIERS, REMAINDER
from lagwise.regressors.drivers.events import covered
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREEN, GREY, ORANGE, Chart
from lagwise.stats.decomposition import seasons_overlaid
from lagwise.workspace.steps import findings
from lagwise.workspace.steps.study import Study

_NAMED = "%{text}<extra></extra>"


def timeline(study: Study, with_findings: bool = True) -> Chart:
    series = study.data.series
    read = study.data.reading.series
    traces = [draw.line(series, study.name, BLUE)]
    if len(read) > len(series):
        unused = read.mask(read.index.isin(series.index[1:-1]))
        traces.insert(0, draw.line(unused, "Outside the date range", draw.faint(GREY, 0.6)))
    shapes = shock_marks(study, series.index)
    found = [x for x in study.forecasts.findings if not x.is_kept] if with_findings else []
    shapes += [draw.rule(x.times[0], "shift", ORANGE) for x in found if x.kind == "shift"]
    if with_findings and len(holidays := findings.holiday_names(study)):
        names = {"text": [draw.plain(name) for name in holidays], "hovertemplate": _NAMED}
        traces.append(draw.dots(series[holidays.index], "Holiday", GREEN, 5, **names))
    if times := [time for x in found if x.kind != "shift" for time in x.times]:
        traces.append(draw.dots(series.loc[times], "Unusual", ORANGE, 5))
    if study.holdout:
        shapes.append(draw.shade(series.index[-study.holdout - 1], series.index[-1], "Hold-out"))
    return Chart(
        study.name,
        draw.figure(traces, 300, legend=len(traces) > 1, shapes=shapes),
        _overview(series, study),
        "Look for a trend, a repeating season, swings that grow with the level, and sudden "
        "breaks. Step 5 tests the method on the shaded hold-out. Click a point to "
        "mark it, drag over a stretch to zoom in or to mark that, and double-click to zoom out.",
        units=study.name,
    )


def shock_marks(study: Study, index: pd.Index) -> list[draw.Json]:
    marks = []
    for shock in study.choices.effects.shocks:
        times = index[covered(shock, index)]
        label = shock.label or shock.kind
        if shock.kind != "shift" and len(times) > 1:
            marks.append(draw.shade(times[0], times[-1], label, ORANGE))
        elif 0 < len(times) < len(index):  # a shift may lie before the chart
            marks.append(draw.rule(times[0], label, ORANGE))
    return marks


def _overview(series: pd.Series, study: Study) -> str:
    name = study.frequency.name
    gaps = int(series.isna().sum())
    fifth = max(series.count() // 5, 1)
    early = series.dropna().iloc[:fifth].mean()
    late = series.dropna().iloc[-fifth:].mean()
    level = f"It moves around a mean of {compact(series.mean(), 3)}"
    if abs(late - early) > series.std() / 2:
        direction = "rises" if late > early else "falls"
        level = f"The level {direction} from about {compact(early, 3)} to {compact(late, 3)}"
    return (
        f"{counted(len(series), study.frequency.unit)} from {stretch(series.index, name)}"
        f"{f', {gaps:,} of them missing' if gaps else ''}. "
        f"{level}; the peak is {number(series.max())} ({stamp(series.idxmax(), name)})."
    )


def seasonally_adjusted(study: Study) -> Chart:
    table = study.forecasts.seasonal_adjustment
    traces = [
        draw.line(table["Value"], "Actual", draw.faint(GREY, 0.55), 1.2),
        draw.line(table[ADJUSTED], ADJUSTED, BLUE),
        draw.line(table[LEVEL], LEVEL, ORANGE, 1.4),
    ]
    removed = table.columns.difference(["Value", ADJUSTED, LEVEL, OUTLIERS, REMAINDER], sort=False)
    before, last = table[ADJUSTED].dropna().iloc[-2:]
    size = (
        f"{abs(last / before - 1):.1%}" if min(before, last) > 0 else number(abs(last - before), 3)
    )
    return Chart(
        ADJUSTED,
        draw.figure(traces, 240, legend=True),
        f"Net of {listed(name.lower() for name in removed)}, the latest value is {number(last)}: "
        f"{size} {'below' if last < before else 'above'} the one before.",
        "The series without what recurs by the calendar, so that any two points compare. Outliers "
        "stay in it, but do not bend the estimated seasons. The level is its moving average.",
        units=study.name,
    )


def seasonal_plot(study: Study) -> Chart:
    found = seasons_overlaid(study.stage.actual, study.stage.plain_period, study.frequency)
    strengths = np.linspace(0.25, 0.9, found.table.shape[1]).round(2)
    colours = [*(draw.faint(BLUE, strength) for strength in strengths[:-1]), ORANGE]
    traces = draw.lines(found.table, colours)
    x = draw.axis(type="category", nticks=13 if len(found.table) < 13 else 5)
    return Chart(
        "Season over season",
        draw.figure(traces, 240, x, hovermode="closest"),
        found.reading,
        "Each line is one season; older ones are paler and the latest is orange. Lines of the "
        "same shape mean a stable season. If the shape stretches as the lines climb, take the log.",
        units=study.name,
    )


def periodogram(study: Study) -> Chart:
    found = study.stage.periodogram
    unit = study.frequency.unit
    if not found.periods:
        raise TooShortError("The series is too short or too flat to look for cycles in it.")
    power = pd.Series(found.power, found.periods)
    names = [f"{number(peak.period)} {unit}s" for peak in found.peaks]
    peaks = draw.dots(pd.Series({x.period: x.power for x in found.peaks}), "Season", ORANGE)
    x = draw.axis(
        f"Length of the cycle in {unit}s",
        type="log",
        dtick="D2",
        hoverformat=",.4~r",
        minorloglabels="complete",
    )
    return Chart(
        "Periodogram",
        draw.figure(
            [draw.line(power, "Share of variance", BLUE), peaks],
            240,
            x,
            draw.axis(tickformat=".0%", hoverformat=".1%"),
        ),
        f"The series repeats every {listed(names)}."
        if names
        else "No cycle stands out from noise.",
        "The height shows how much of the variation around the trend is a wave of that length. "
        "A sharp peak is a season; peaks at a half or a third of its length only shape it. "
        "A rise towards the right is a trend or non-stationarity, not a season.",
        units="Share of variance",
    )


def decomposition(study: Study) -> Chart:
    found = study.stage.decomposed(study.choices.decomposition)
    return Chart(
        "Decomposition",
        draw.stacked(found.table, 100),
        found.reading,
        "Additive splits the series into trend + season + remainder, multiplicative into trend × "
        "season × remainder; the one whose remainder looks more even fits better. STL lets the "
        "season change slowly and shows every season that you have set (MSTL).",
    )
