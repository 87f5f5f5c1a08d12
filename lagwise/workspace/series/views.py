"""The forecast as levels, as changes or as a running total, with bands from its sample paths."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.workspace.choices import ViewName
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import KeyFigures, year_lag
from lagwise.workspace.series.totals import Changes, Totals

_IN_PERCENT = re.compile(r"%|(?<![a-z])(per ?cent|pct|yield|rate)", re.IGNORECASE)


class Viewed(NamedTuple):
    name: ViewName
    label: str
    past: pd.Series
    table: pd.DataFrame  # as `SeriesForecast.forecast` gives it
    unit: str  # "%" or nothing


def view_labels(frequency: Frequency, length: int) -> dict[ViewName, str]:
    """Those that the data allow."""
    labels: dict[ViewName, str] = {
        "level": "Levels",
        "change": f"Change on the {frequency.unit} before",
    }
    if 1 < year_lag(frequency) <= length:
        labels["yearly_change"] = "Year-on-year change"
    return labels | {"running_total": "Running total"}


def change_of(forecast: SeriesForecast) -> tuple[int, bool, str] | None:
    """Where a change is viewed: the steps back, whether it is in percent, and its name."""
    past, name = forecast.data.series, forecast.choices.question.view
    labels = view_labels(forecast.frequency, len(past))
    if name not in labels or "change" not in name:
        return None
    lag = year_lag(forecast.frequency) if name == "yearly_change" else 1
    return lag, bool(past.min() > 0 and not _IN_PERCENT.search(forecast.data.name)), labels[name]


def totals_in_view(forecast: SeriesForecast, figures: KeyFigures) -> Totals:
    """What a span and a target are about: sums of levels, or the change that is charted."""
    change = change_of(forecast)
    return Changes(figures.totals, *change) if change else figures.totals


def viewed(forecast: SeriesForecast) -> Viewed:
    """As the user has chosen to see it. A change is in percent where that has a meaning."""
    past, name = forecast.data.series, forecast.choices.question.view
    labels = view_labels(forecast.frequency, len(past))
    if name == "level" or name not in labels:
        return Viewed("level", labels["level"], past, forecast.forecast(), "")
    is_total = name == "running_total"
    lag, is_relative, _ = change_of(forecast) or (1, False, "")

    def table(scenario: int) -> pd.DataFrame:
        figures = KeyFigures(forecast, scenario)
        if is_total:
            paths = figures.totals.running()
        else:
            paths = np.maximum(figures.totals.paths, figures.distribution.floor)
            paths = _changes(past.to_numpy()[-lag:], paths, is_relative)
        levels = forecast.levels
        shares = [0.5, *(0.5 + side * level / 200 for level in levels for side in (-1, 1))]
        found = np.quantile(paths, shares, axis=0)
        if is_total:  # means add up, so that the line ends at the expected total
            found = np.maximum(
                [figures.totals.running_mean(), *found[1:]], figures.distribution.floor
            )
        return pd.DataFrame(found.T, forecast.index, list(figures.distribution.columns(levels)))

    history = past.iloc[:0] if is_total else past.diff(lag)
    if is_relative:
        history *= 100 / past.shift(lag)
    return Viewed(
        name, labels[name], history, forecast.by_scenario(table), "%" if is_relative else ""
    )


def _changes(last: np.ndarray, paths: np.ndarray, is_relative: bool) -> np.ndarray:
    """Against `len(last)` steps before: an actual value at first, and then the path's own."""
    count, horizon = paths.shape
    before = np.c_[np.tile(last[:horizon], (count, 1)), paths][:, :horizon]
    if not is_relative:
        return paths - before
    return 100 * (paths / np.maximum(before, 1e-6 * np.abs(paths).max()) - 1)
