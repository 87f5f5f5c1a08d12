"""Step 3, and the residuals of step 5: ACF and PACF bars."""

import numpy as np
import pandas as pd

from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import ORANGE, Chart
from lagwise.sarima.estimate import Estimate
from lagwise.stats.correlogram import Bars, Correlogram, theoretical

_GUIDES = (
    "Each bar is the correlation of the series with itself that many steps earlier. Bars inside "
    "the band (95%, Bartlett's) could be chance, and one in twenty leaves it by chance. If they "
    "stop after lag q, an MA(q) fits. Dotted lines mark the seasons.",
    "Each bar is the correlation at that lag once the shorter lags are accounted for. If the bars "
    "stop after lag p while the ACF fades, an AR(p) fits. The band is 95%.",
)


def correlation_charts(
    found: Correlogram, period: int, height: int, prefix: str = "", model: Estimate | None = None
) -> list[Chart]:
    """The ACF and the PACF, with those that the model implies drawn over them."""
    implied = theoretical(*model.polynomials, len(found.acf.values)) if model else (None, None)
    return [
        Chart(
            prefix + name,
            _figure(bars, period, height, theory),
            bars.reading(period),
            guide,
            units=name,
        )
        for name, bars, theory, guide in zip(
            ("ACF", "PACF"), (found.acf, found.pacf), implied, _GUIDES, strict=True
        )
    ]


def _figure(bars: Bars, period: int, height: int, theory: np.ndarray | None) -> draw.Json:
    lags = np.arange(1, len(bars.values) + 1)
    traces = draw.correlation_bars(pd.Series(bars.values, lags), bars.band)
    if theory is not None:
        size = 6 if len(lags) < 80 else 3
        traces.append(draw.dots(pd.Series(theory, lags), "Implied by the model", ORANGE, size))
    seasons = range(period, len(lags) + 1, period) if period > 1 else []
    x = draw.axis("Lag", range=[0.3, len(lags) + 0.7])
    if 1 < len(seasons) < 12:
        x["tickvals"] = [
            1,
            *lags[lags % (period // 2 if period % 6 == 0 else period) == 0].tolist(),
        ]
    shapes = [draw.rule(lag) for lag in seasons]
    y = draw.axis(hoverformat=".2f")
    return draw.figure(traces, height, x, y, legend=theory is not None, shapes=shapes)
