"""The forecast as levels, as changes or as a running total, with bands from its sample paths."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.workspace.choices import ViewName
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import totals_ahead, year_lag
from lagwise.workspace.series.totals import Changes, Totals, bands_of

_IN_PERCENT = re.compile(r"%|(?<![a-z])(per ?cent|pct|yield|rate)", re.IGNORECASE)


class Viewed(NamedTuple):
    name: ViewName
    label: str
    past: pd.Series
    table: pd.DataFrame  # as `SeriesForecast.forecast` gives it
    unit: str = ""  # or "%"


def view_labels(forecast: SeriesForecast) -> dict[str, str]:
    """Those that the data allow."""
    labels = {"level": "Levels", "change": f"Change on the {forecast.frequency.unit} before"}
    if 1 < year_lag(forecast.frequency) <= len(forecast.data.series):
        labels["yearly_change"] = "Year-on-year change"
    return labels | {"running_total": "Running total"}


def view_of(forecast: SeriesForecast) -> str:
    name = forecast.choices.question.view
    return name if name in view_labels(forecast) else "level"


def change_of(forecast: SeriesForecast) -> tuple[int, str, str] | None:
    """Where a change is viewed: the steps back, "%" if that has a meaning, and its name."""
    if "change" not in (name := view_of(forecast)):
        return None
    lag = year_lag(forecast.frequency) if name == "yearly_change" else 1
    is_relative = forecast.data.series.min() > 0 and not _IN_PERCENT.search(forecast.data.name)
    return lag, "%" if is_relative else "", view_labels(forecast)[name]


def totals_in_view(forecast: SeriesForecast) -> Totals:
    """What a span and a target are about: sums of levels, or the change that is charted."""
    change = change_of(forecast)
    return Changes(totals_ahead(forecast), *change) if change else totals_ahead(forecast)


def viewed(forecast: SeriesForecast) -> Viewed:
    """As the user has chosen to see it."""
    past = forecast.data.series
    name = forecast.choices.question.view
    if name == "running_total":
        table = forecast.by_scenario(lambda x: pd.DataFrame(totals_ahead(x).running(), x.index))
        return Viewed(name, "Running total", past.iloc[:0], table)
    if not (change := change_of(forecast)):
        return Viewed("level", "Levels", past, forecast.forecast())
    lag, unit, label = change
    history = 100 * past.diff(lag) / past.shift(lag) if unit else past.diff(lag)
    return Viewed(name, label, history, forecast.by_scenario(partial(_changes, lag, unit)), unit)


def _changes(lag: int, unit: str, forecast: SeriesForecast) -> pd.DataFrame:
    """Against `lag` steps before: an actual value at first, and then the path's own."""
    paths = totals_ahead(forecast).paths.clip(forecast.distribution().floor)
    steps = forecast.horizon
    last = forecast.data.series.to_numpy()[-lag:][:steps]
    before = np.c_[np.tile(last, (len(paths), 1)), paths][:, :steps]
    changes = (
        100 * (paths / before.clip(1e-6 * np.abs(paths).max()) - 1) if unit else paths - before
    )
    bands = bands_of(changes, -np.inf, forecast.levels)
    return pd.DataFrame({"forecast": np.median(changes, axis=0), **bands}, forecast.index)
