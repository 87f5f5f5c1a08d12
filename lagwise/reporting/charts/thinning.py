"""Long lines cut down to what a screen can show, without losing a peak."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lagwise.reporting.charts.drawing import Json

BUCKETS = 1000  # about a chart's width in pixels
Window = tuple[Any, Any]


def kept_points(y: np.ndarray) -> np.ndarray:
    """The positions of the ends, and of each bucket's lowest and highest value."""
    if len(y) <= 3 * BUCKETS:
        return np.arange(len(y))
    size = -(-len(y) // BUCKETS)
    rows = np.pad(y, (0, -len(y) % size), constant_values=np.nan).reshape(-1, size)
    starts = np.arange(len(rows)) * size
    gaps = np.isnan(rows)
    lowest = np.where(gaps, np.inf, rows).argmin(axis=1)
    highest = np.where(gaps, -np.inf, rows).argmax(axis=1)
    return np.unique(np.r_[0, starts + lowest, starts + highest, len(y) - 1])


def is_long(figure: Json) -> bool:
    return any(len(trace["x"]) > 3 * BUCKETS for trace in figure["data"])


def for_screen(figure: Json, window: Window | None = None) -> Json:
    """With JSON values only. Zoomed to a window, the points inside it get all the detail."""
    layout = figure["layout"]
    if window:
        layout = layout | {"xaxis": layout["xaxis"] | {"range": list(window), "autorange": False}}
    return {"data": [_thinned(trace, window) for trace in figure["data"]], "layout": layout}


def _thinned(trace: Json, window: Window | None) -> Json:
    if trace["type"] == "heatmap":
        return trace
    x = np.asarray(trace["x"])
    y = np.asarray(trace["y"], float)
    kept = kept_points(y)
    dated = x.dtype.kind == "M"
    if window and len(kept) < len(y):
        ends = pd.to_datetime(list(window), format="ISO8601").to_numpy() if dated else window
        first, last = np.searchsorted(x, np.array(ends).astype(x.dtype))
        first = max(first - 1, 0)
        kept = np.union1d(kept, first + kept_points(y[first : last + 1]))
    x = x[kept]
    y = y[kept]
    times = np.datetime_as_string(x, unit="auto") if dated else x
    values = [value if math.isfinite(value) else None for value in y.tolist()]
    texts = {"text": [trace["text"][at] for at in kept]} if "text" in trace else {}
    return trace | texts | {"x": times.tolist(), "y": values}
