"""Step 5's "Why?": the forecast's components, and a driver beside the series."""

from collections.abc import Callable
from itertools import cycle

import pandas as pd

from lagwise.core.forecaster import LEVEL
from lagwise.core.wording import counted, number
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE, PALETTE, Chart
from lagwise.workspace.series import attribution
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study

MOST_BARS = 200
LATEST = 240  # points: more would hide one line under the other


def components(forecast: SeriesForecast) -> Chart:
    table = attribution.components(forecast)
    name = forecast.label if forecast.has_second_scenario else "Forecast"
    traces = [
        draw.line(table.sum(axis=1), name, BLUE, 2.2),
        draw.line(table[LEVEL], LEVEL, GREY, 1.6, "dash"),
    ]
    trace: Callable = draw.bars if len(table) <= MOST_BARS else draw.line
    parts = [
        trace(table[part], part, colour, yaxis="y2")
        for part, colour in zip(table.columns.drop(LEVEL), cycle(PALETTE[1:]), strict=False)
    ]
    figure = draw.figure(traces, 220, legend=True)
    if parts:
        figure = draw.figure(
            traces + parts,
            360 if forecast.choices.effects.drivers else 300,  # beside their future values
            draw.axis(anchor="y2"),
            draw.axis(domain=[0.54, 1], zeroline=False),
            legend=True,
            yaxis2=draw.axis(domain=[0, 0.48], fixedrange=True, hoverformat="+,.4~r"),
            barmode="relative",
            hoversubplots="axis",
        )
    return Chart(
        "What the forecast is made of",
        figure,
        " ".join(attribution.component_sentences(forecast)[:4]),
        "The dashed level and the parts below it add up to the forecast at every date. Where "
        "effects multiply, each part is what it adds to those before it in the legend.",
        units=forecast.data.name,
    )


def driver_beside_series(study: Study, column: str, lag: int, as_scatter: bool) -> Chart:
    series = study.data.series
    driver = study.data.reading.columns[column].shift(lag).reindex(series.index)
    name = f"{column}, {counted(lag, study.frequency.unit)} earlier" if lag else column
    pairs = pd.DataFrame({"x": driver, "y": series}).dropna()
    if as_scatter:
        dots = draw.scatter(driver, series, study.name)
        figure = draw.figure([dots], 210, draw.axis(name), hovermode="closest")
    else:
        traces = [
            draw.line(series.iloc[-LATEST:], study.name, BLUE),
            draw.line(driver.iloc[-LATEST:], name, ORANGE, yaxis="y2"),
        ]
        right = draw.axis(
            overlaying="y",
            side="right",
            showgrid=False,
            zeroline=False,
            fixedrange=True,
            tickmode="auto",
        )
        figure = draw.figure(traces, 210, legend=True, yaxis2=right)
        figure["layout"]["margin"]["r"] = 46
    reading = f"{column} does not vary beside the series."
    if pairs.nunique().min() > 1:
        reading = (
            f"{column} runs from {number(pairs['x'].min())} to {number(pairs['x'].max())}. Its "
            f"plain correlation with the series is {pairs['x'].corr(pairs['y']):.2f}."
        )
    return Chart(
        "Against the series",
        figure,
        reading,
        "A shared trend or season makes any two series look related, so trust the "
        "cross-correlation more. A U in the scatter shows an effect that bends.",
        units=study.name,
    )
