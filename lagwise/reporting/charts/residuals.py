"""Step 5: what the model leaves unexplained."""

import numpy as np
import pandas as pd

from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.drawing import BLUE, ORANGE, Chart
from lagwise.sarima import diagnostics
from lagwise.sarima.fitted import FittedModel
from lagwise.stats.correlogram import correlogram, default_lags


def residual_charts(fitted: FittedModel, frequency: str) -> list[Chart]:
    residuals, period = fitted.residuals, fitted.model.preprocessing.period
    found = correlogram(residuals.to_numpy(), default_lags(period))
    return [
        Chart(
            "Residuals",
            draw.figure([draw.line(residuals, "Residual", BLUE, 1.3)], 160, y=draw.axis()),
            diagnostics.residual_reading(residuals, frequency),
            "The errors of predicting each point from those before it, on the transformed "
            "scale. They should look like even noise around zero. The first d + D·m are left out.",
        ),
        *correlation_charts(found, period, 160, "Residual "),
        _histogram(residuals),
        _quantile_plot(residuals),
    ]


def _histogram(residuals: pd.Series) -> Chart:
    values = diagnostics.standardised(residuals).dropna()
    heights, edges = np.histogram(
        values, int(np.clip(len(values) ** 0.5 * 1.5, 5, 60)), density=True
    )
    steps = np.linspace(-3.5, 3.5, 71).round(1)
    bell = pd.Series(np.exp(-(steps**2) / 2) / np.sqrt(2 * np.pi), steps)
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": heights, "name": "Residuals"}
    traces = [
        bars | {"marker": {"color": draw.faint(BLUE, 0.7)}},
        draw.line(bell, "Normal", ORANGE),
    ]
    x = draw.axis("Standard deviations", showgrid=False, zeroline=False, hoverformat=".1f")
    return Chart(
        "Histogram",
        draw.figure(traces, 160, x, bargap=0.06),
        diagnostics.skew_reading(residuals),
        "Textbook bands assume that the residuals follow the orange bell curve.",
    )


def _quantile_plot(residuals: pd.Series) -> Chart:
    expected, observed = diagnostics.normal_quantiles(residuals)
    ends = expected[[0, -1]]
    traces = [
        draw.line(pd.Series(ends, ends), "Normal", ORANGE),
        draw.dots(expected, observed, "Residual", BLUE, 4),
    ]
    x = draw.axis("Expected if normal", zeroline=False, hoverformat=".2f")
    return Chart(
        "Q-Q plot",
        draw.figure(traces, 160, x, draw.axis("Observed", zeroline=False), hovermode="closest"),
        diagnostics.tail_reading(residuals),
        "The sorted residuals against what normal noise would give. Points that leave the line at "
        "the ends are larger surprises than the model expects.",
    )
