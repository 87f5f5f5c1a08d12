"""The pieces that charts are made of. Plain dicts, as plotly's own classes take 20 ms a figure."""

import html
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS

Json = dict[str, Any]

# Mid tones, which hold their contrast on a light and on a dark page.
GREY, BLUE, ORANGE, GREEN = "#748094", "#4f74f0", "#d9730d", "#1a9a77"
PALETTE = (BLUE, ORANGE, GREEN, "#b05bd6", "#dc5468", "#2e9bc0", "#94902a")
INK = "#1b2333"
MOST_WIDENING = 0.5  # of the range of a chart's lines, by which intervals may stretch its axis
THIN = 0.55  # a bar for a lag, as a share of its room

MOST_DOTS = 2500

GRID = "rgba(128,138,157,0.18)"
CONFIG: Any = {
    "showSendToCloud": False,
    "displaylogo": False,
    "displayModeBar": False,
    "doubleClick": "autosize",
    "showTips": False,
}


@dataclass(frozen=True)
class Chart:
    title: str
    figure: Json
    reading: str  # one line on this data
    guide: str  # how to read such charts
    units: str = ""  # of the vertical axis, for a downloaded picture, where that has no title


def plain(text: object) -> str:
    """Plotly reads tags and entities in text, and %{…} in templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def faint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _points(series: pd.Series, name: object) -> Json:
    """Dates are on the local clock, as plotly knows no time zones."""
    x = (
        series.index.tz_localize(None)
        if isinstance(series.index, pd.DatetimeIndex)
        else series.index
    )
    return {"x": x.to_numpy(), "y": series.to_numpy(float), "name": plain(name)}


def x_value(time: Hashable) -> Any:
    return time.tz_localize(None).isoformat() if isinstance(time, pd.Timestamp) else time


def line(
    series: pd.Series, name: str, colour: str, width: float = 1.6, dash: str = "solid", **more: Any
) -> Json:
    trace = {
        "type": "scatter",
        "mode": "lines",
        **_points(series, name),
        "line": {
            "color": colour,
            "width": width if len(series) < 1500 else width / 2,
            "dash": dash,
        },
    }
    seen = np.r_[False, np.isfinite(trace["y"]), False]
    if (seen[1:-1] & ~seen[:-2] & ~seen[2:]).any():  # a line cannot show a point between gaps
        trace |= {"mode": "lines+markers", "marker": {"size": 4 if len(series) < 500 else 2}}
    return trace | more


def dots(series: pd.Series, name: str, colour: str, size: int = 6, **more: Any) -> Json:
    marker = {"color": colour, "size": size}
    return {"type": "scatter", "mode": "markers", "marker": marker, **_points(series, name), **more}


def bars(series: pd.Series, name: str, colour: Any, **more: Any) -> Json:
    return {"type": "bar", "marker": {"color": colour}, **_points(series, name), **more}


def correlation_bars(values: pd.Series, reach: np.ndarray) -> list[Json]:
    """By lag, over the band that chance gives. Those that leave it stand out."""
    lags = values.index
    edge = pd.Series(np.pad(reach, 1, "edge"), np.r_[lags[0] - 0.6, lags, lags[-1] + 0.6])
    quiet = {"hoverinfo": "skip", "hovertemplate": None}
    colours = np.where(values.abs() > reach, BLUE, faint(GREY, 0.75)).tolist()
    return [
        *(trace | quiet for trace in band(-edge, edge, "95% band", GREY, 0.14)),
        bars(values, "Observed", colours, width=THIN, showlegend=False),
    ]


def band(lower: pd.Series, upper: pd.Series, name: str, colour: str, opacity: float) -> list[Json]:
    shared: Json = {"legendgroup": name, "showlegend": False}
    filled: Json = {"fill": "tonexty", "fillcolor": faint(colour, opacity), "showlegend": True}
    if len(lower) == 1:  # an area needs two times, so a single one gets a bar
        reach = {"array": (upper - lower).tolist(), "arrayminus": [0], "symmetric": False}
        bar = reach | {"color": faint(colour, 2 * opacity), "thickness": 10, "width": 0}
        shared |= {"mode": "lines"}
        filled |= {"error_y": bar}
    return [
        line(upper, f"{name}, upper", colour, 0, **shared),
        line(lower, name, colour, 0, **shared | filled, hovertemplate=_LOWER.format(plain(name))),
    ]


_LOWER = "%{{y}}<extra>{}, lower</extra>"


def fan(
    table: pd.DataFrame, name: str, colour: str, levels: Sequence[float] = LEVELS
) -> list[Json]:
    """The `forecast` over its intervals, each of which lies over the wider ones."""
    intervals = (
        trace | {"meta": "interval"}
        for at in sorted(levels, reverse=True)
        for trace in band(
            table[f"lower_{at:g}"],
            table[f"upper_{at:g}"],
            f"{at:g}% interval",
            colour,
            0.34 - at / 450,
        )
    )
    return [*intervals, line(table["forecast"], name, colour, 2.2)]


def lines(table: Any, colours: Iterable[str] = PALETTE, **look: Any) -> list[Json]:
    """One for each column of a frame, or each series of a dict."""
    return [line(table[name], name, x, **look) for name, x in zip(table, colours, strict=False)]


def scatter(x: pd.Series, y: pd.Series, name: str) -> Json:
    """Of so many pairs as a chart can show."""
    pairs = pd.DataFrame({"x": x, "y": y}).dropna().set_index("x")["y"]
    return dots(pairs.iloc[:: len(pairs) // MOST_DOTS + 1], name, faint(BLUE, 0.7), 5)


def shade(first: Hashable, last: Hashable, label: str, colour: str = GREY) -> Json:
    return {
        "type": "rect",
        **_upright(first, last, label, "bottom center"),
        "fillcolor": faint(colour, 0.12),
        "line": {"width": 0},
    }


def rule(at: Hashable, label: str = "", colour: str = GREY) -> Json:
    stroke = {"color": colour, "width": 1, "dash": "dot"}
    shape = {"type": "line", **_upright(at, at, label, "end"), "line": stroke}
    shape["label"] |= {"textangle": 0, "xanchor": "right", "yanchor": "top"}
    return shape


def _upright(first: Hashable, last: Hashable, label: str, position: str) -> Json:
    text = {"text": plain(label), "textposition": position, "font": {"size": 11}}
    ends = {"x0": x_value(first), "x1": x_value(last), "y0": 0, "y1": 1}
    return {**ends, "yref": "paper", "layer": "below", "label": text}


def axis(title: str = "", **more: Any) -> Json:
    heading = {"text": plain(title), "standoff": 8, "font": {"size": 11}}
    lines = {"gridcolor": GRID, "zerolinecolor": faint(GREY, 0.5), "exponentformat": "SI"}
    return {"title": heading, **lines, **more}


def figure(
    traces: Sequence[Json],
    height: int,
    x: Json | None = None,
    y: Json | None = None,
    legend: bool = False,
    **layout: Any,
) -> Json:
    """Fixed margins, as automatic ones make plotly draw twice."""
    x = {"showgrid": False, "zeroline": False} | (x or axis())
    usual_y: Json = {"fixedrange": True, "hoverformat": ",.5~r", "ticklabelstandoff": 4}
    y = usual_y | _fitted_to_lines(traces) | (y or axis(zeroline=False))
    margin = {
        "l": 62 if y["title"]["text"] else 46,
        "r": 10,
        "t": 30 if legend else 10,
        "b": 42 if x["title"]["text"] else 34,
    }
    usual = {
        "height": height,
        "margin": margin,
        "xaxis": x,
        "yaxis": y,
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11, "color": "#566072"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "x unified",
        "hoverlabel": {"bgcolor": "#1f2736", "font": {"color": "#fff"}, "namelength": 40},
    }
    return {"data": list(traces), "layout": usual | layout}


def _fitted_to_lines(traces: Sequence[Json]) -> Json:
    """A wide interval runs off the chart, rather than flatten the history."""
    lines = [trace["y"] for trace in traces if "meta" not in trace and "y" in trace]
    if len(lines) == len(traces) or not lines:
        return {}
    values = pd.Series(np.concatenate(lines)).replace([np.inf, -np.inf], np.nan)
    room = MOST_WIDENING * (values.max() - values.min())
    limits = {"clipmin": values.min() - room, "clipmax": values.max() + room}
    return {"autorangeoptions": limits} if room > 0 else {}


def stacked(table: pd.DataFrame, row_height: int) -> Json:
    """A panel for each column, on one time axis."""
    rows = table.shape[1]
    traces = []
    axes: Json = {}
    for row, (name, column) in enumerate(table.items()):
        suffix = str(row + 1) if row else ""
        traces.append(line(column, name, PALETTE[row % len(PALETTE)], yaxis=f"y{suffix}"))
        domain = [1 - (row + 0.88) / rows, 1 - row / rows]
        axes[f"yaxis{suffix}"] = axis(
            str(name), domain=domain, zeroline=False, fixedrange=True, nticks=4, hoverformat=",.5~r"
        )
    x = axis(anchor=f"y{rows}")
    return figure(traces, rows * row_height + 44, x, axes.pop("yaxis"), **axes)
