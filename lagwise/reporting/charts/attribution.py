"""Step 5's "Why?": the forecast's components, and a driver beside the series."""

import pandas as pd

from lagwise.core.forecaster import LEVEL
from lagwise.core.wording import counted, number
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE, PALETTE, Chart
from lagwise.workspace.series import attribution
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study

MOST_BARS = 200
MOST_DOTS = 2500
LATEST = 240  # points: more would hide one line under the other


def components(forecast: SeriesForecast, scenario: int = 0) -> Chart:
    table = attribution.components(forecast, scenario)
    parts = table.drop(columns=LEVEL)
    name = f"Scenario {'AB'[scenario]}" if forecast.has_second_scenario else "Forecast"
    traces = [
        draw.line(table.sum(axis=1), name, BLUE, 2.2),
        draw.line(table[LEVEL], LEVEL, GREY, 1.6, "dash"),
    ]
    for at, (part, values) in enumerate(parts.items()):
        colour = PALETTE[1 + at % (len(PALETTE) - 1)]
        trace = draw.line(values, str(part), colour, yaxis="y2")
        if len(table) <= MOST_BARS:
            trace = {key: trace[key] for key in ("x", "y", "name", "yaxis")}
            trace |= {"type": "bar", "marker": {"color": colour}}
        traces.append(trace)
    figure = draw.figure(traces, 220, legend=True)
    if len(parts.columns):
        figure = draw.figure(
            traces,
            360 if forecast.choices.effects.drivers else 300,  # beside their future values
            draw.axis(showgrid=False, zeroline=False, anchor="y2"),
            draw.axis(domain=[0.54, 1], zeroline=False),
            legend=True,
            yaxis2=draw.axis(domain=[0, 0.48], fixedrange=True, hoverformat="+,.4~r"),
            barmode="relative",
            hoversubplots="axis",
        )
    return Chart(
        "What the forecast is made of",
        figure,
        " ".join(attribution.component_sentences(forecast, scenario)[:4]),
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
        shown = pairs.sample(min(len(pairs), MOST_DOTS), random_state=0)
        dots = draw.dots(shown["x"], shown["y"], study.name, draw.faint(BLUE, 0.5), 4)
        figure = draw.figure([dots], 210, draw.axis(name, zeroline=False), hovermode="closest")
    else:
        traces = [
            draw.line(series.iloc[-LATEST:], study.name, BLUE),
            draw.line(driver.iloc[-LATEST:], name, ORANGE, yaxis="y2"),
        ]
        right = draw.axis(overlaying="y", side="right", showgrid=False, zeroline=False)
        figure = draw.figure(
            traces, 210, legend=True, yaxis2=right | {"fixedrange": True, "tickmode": "auto"}
        )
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
