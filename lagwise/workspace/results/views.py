"""The forecast as levels, as changes or as a running total, with bands from its sample paths."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.workspace.choices import ViewName
from lagwise.workspace.results.key_figures import KeyFigures, year_lag
from lagwise.workspace.results.totals import Changes, Totals
from lagwise.workspace.study import Study

_IN_PERCENT = re.compile(r"%|(?<![a-z])(per ?cent|pct|yield|rate)", re.IGNORECASE)


class Viewed(NamedTuple):
    name: ViewName
    label: str
    past: pd.Series
    table: pd.DataFrame  # as `Study.forecast` gives it
    unit: str  # "%" or nothing


def view_labels(frequency: Frequency, length: int) -> dict[ViewName, str]:
    """Those that the data allow."""
    labels: dict[ViewName, str] = {
        "level": "Levels",
        "change": f"Change on the {frequency.unit} before",
    }
    if 1 < year_lag(frequency) <= length:
        labels["yearly_change"] = "Change on a year before"
    return labels | {"running_total": "Running total"}


def change_of(study: Study) -> tuple[int, bool, str] | None:
    """Where a change is viewed: the steps back, whether it is in percent, and its name."""
    past, name = study.data.series, study.analysis.question.view
    labels = view_labels(study.frequency, len(past))
    if name not in labels or "change" not in name:
        return None
    lag = year_lag(study.frequency) if name == "yearly_change" else 1
    return lag, bool(past.min() > 0 and not _IN_PERCENT.search(study.name)), labels[name]


def totals_in_view(study: Study, figures: KeyFigures) -> Totals:
    """What a span and a target are about: sums of levels, or the change that is charted."""
    change = change_of(study)
    return Changes(figures.totals, *change) if change else figures.totals


def viewed(study: Study) -> Viewed:
    """As the user has chosen to see it. A change is in percent where that has a meaning."""
    past, name = study.data.series, study.analysis.question.view
    labels = view_labels(study.frequency, len(past))
    if name == "level" or name not in labels:
        return Viewed("level", labels["level"], past, study.forecast(), "")
    is_total = name == "running_total"
    lag, is_relative, _ = change_of(study) or (1, False, "")

    def table(scenario: int) -> pd.DataFrame:
        figures = KeyFigures(study, scenario)
        if is_total:
            paths = figures.totals.running()
        else:
            paths = np.maximum(figures.totals.paths, figures.distribution.floor)
            paths = _changes(past.to_numpy()[-lag:], paths, is_relative)
        levels = study.analysis.levels
        shares = [0.5, *(0.5 + side * level / 200 for level in levels for side in (-1, 1))]
        found = np.quantile(paths, shares, axis=0)
        if is_total:  # means add up, so that the line ends at the expected total
            found = np.maximum(
                [figures.totals.running_mean(), *found[1:]], figures.distribution.floor
            )
        return pd.DataFrame(found.T, study.future_index, list(figures.distribution.columns(levels)))

    history = past.iloc[:0] if is_total else past.diff(lag)
    if is_relative:
        history *= 100 / past.shift(lag)
    return Viewed(name, labels[name], history, study.by_scenario(table), "%" if is_relative else "")


def _changes(last: np.ndarray, paths: np.ndarray, is_relative: bool) -> np.ndarray:
    """Against `len(last)` steps before: an actual value at first, and then the path's own."""
    count, horizon = paths.shape
    before = np.c_[np.tile(last[:horizon], (count, 1)), paths][:, :horizon]
    if not is_relative:
        return paths - before
    return 100 * (paths / np.maximum(before, 1e-6 * np.abs(paths).max()) - 1)
