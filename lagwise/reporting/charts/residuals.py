"""Step 5: what the model leaves unexplained."""

import numpy as np
import pandas as pd

from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE, Chart
from lagwise.sarima import diagnostics, roots
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.fitted import FittedModel
from lagwise.stats.correlogram import correlogram, default_lags

HEIGHT = 200


def residual_charts(fitted: FittedModel, frequency: str) -> list[Chart]:
    """Over time, their ACF and PACF, against the fit, and two for normality."""
    residuals = fitted.residuals
    period = fitted.model.preprocessing.period
    found = correlogram(residuals.to_numpy(), default_lags(period))
    return [
        Chart(
            "Residuals",
            draw.figure([draw.line(residuals, "Residual", BLUE, 1.3)], HEIGHT, y=draw.axis()),
            diagnostics.residual_reading(residuals, frequency),
            "The errors of predicting each point from those before it, on the transformed "
            "scale. They should look like white noise. The first d + D·m are left out.",
            units="Residual",
        ),
        *correlation_charts(found, period, HEIGHT, "Residual "),
        _against_fitted(residuals, fitted.fitted_values),
        _histogram(residuals),
        _quantile_plot(residuals),
    ]


def inverse_roots(estimate: Estimate) -> Chart:
    turn = np.exp(1j * np.linspace(0, 2 * np.pi, 121))
    circle = draw.line(pd.Series(turn.imag, turn.real), "Unit circle", GREY, 1, hoverinfo="skip")
    traces = [circle | {"showlegend": False}]
    for factor, colour in zip(estimate.factors, draw.PALETTE, strict=False):
        if len(found := factor.roots_in_steps):
            moduli = [f"modulus {abs(root):.3f}" for root in found]
            traces.append(
                draw.dots(pd.Series(found.imag, found.real), factor.heading, colour, 7, text=moduli)
            )
    x = draw.axis("Real", zeroline=True, hoverformat=".3f", fixedrange=True)
    y = draw.axis("Imaginary", showgrid=False, scaleanchor="x", hoverformat=".3f")
    return Chart(
        "Inverse roots",
        draw.figure(traces, 280, x, y, legend=True, hovermode="closest"),
        roots.reading(estimate),
        "AR roots inside the unit circle make a model stationary, and MA roots invertible. An AR "
        "root on it calls for one more difference, an MA root for one fewer. A seasonal root shows "
        "once for each step of the season, and so lies nearer the circle than its modulus.",
    )


def _against_fitted(residuals: pd.Series, fitted: pd.Series) -> Chart:
    dots = draw.scatter(fitted, residuals, "Residual")
    x = draw.axis("Fitted value")
    return Chart(
        "Residuals against fitted values",
        draw.figure([dots], HEIGHT, x, draw.axis(), hovermode="closest"),
        diagnostics.spread_reading(residuals, fitted),
        "An even cloud is as it should be. A funnel calls for another transform.",
        units="Residual",
    )


def _histogram(residuals: pd.Series) -> Chart:
    values = diagnostics.standardised(residuals).dropna()
    heights, edges = np.histogram(
        values, int(np.clip(len(values) ** 0.5 * 1.5, 5, 60)), density=True
    )
    steps = np.linspace(-3.5, 3.5, 71).round(1)
    bell = pd.Series(np.exp(-(steps**2) / 2) / np.sqrt(2 * np.pi), steps)
    shares = pd.Series(heights, (edges[1:] + edges[:-1]) / 2)
    traces = [
        draw.bars(shares, "Residuals", draw.faint(BLUE, 0.7)),
        draw.line(bell, "Normal", ORANGE),
    ]
    x = draw.axis("Standard deviations", hoverformat=".1f")
    return Chart(
        "Histogram",
        draw.figure(traces, HEIGHT, x, bargap=0.06),
        diagnostics.skew_reading(residuals),
        "Textbook intervals assume that the residuals follow the orange bell curve.",
        units="Density",
    )


def _quantile_plot(residuals: pd.Series) -> Chart:
    expected, observed = diagnostics.normal_quantiles(residuals)
    ends = expected[[0, -1]]
    traces = [
        draw.line(pd.Series(ends, ends), "Normal", ORANGE),
        draw.dots(pd.Series(observed, expected), "Residual", BLUE, 4),
    ]
    x = draw.axis("Expected if normal", showgrid=True, hoverformat=".2f")
    return Chart(
        "Q-Q plot",
        draw.figure(traces, HEIGHT, x, draw.axis("Observed", zeroline=False), hovermode="closest"),
        diagnostics.tail_reading(residuals),
        "The sorted residuals against what normal noise would give. Points that leave the line at "
        "the ends are larger errors than the model expects.",
    )
