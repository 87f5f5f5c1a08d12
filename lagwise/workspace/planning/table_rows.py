"""A table's forecasts at a glance: a row for each series and total."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lagwise.core.wording import compact, counted
from lagwise.panel.hierarchy import ALL, Key
from lagwise.panel.task import CONCERNS, SeriesResult
from lagwise.workspace.planning.overriding import Score, scores
from lagwise.workspace.planning.table import TableStudy


class Row(NamedTuple):
    key: Key
    name: str
    total: float  # of the means over the horizon
    change: float  # on the same periods a year before; NaN if any of them is unknown
    method: str
    concerns: list[str]  # the gravest first
    outcome: SeriesResult

    @property
    def why(self) -> str:
        return " ".join(self.outcome.concerns[label] for label in self.concerns)


def rows(study: TableStudy, nodes: Mapping[Key, SeriesResult]) -> list[Row]:
    return [row(study, key, each) for key, each in nodes.items()]


def finished_rows(study: TableStudy) -> list[Row]:
    return study.memo("rows", 2).get(study.forecast, lambda: rows(study, study.nodes))


def row(study: TableStudy, key: Key, outcome: SeriesResult) -> Row:
    method = f"Your choice: {outcome.method}" if key in study.own else outcome.method
    concerns = sorted(outcome.concerns, key=CONCERNS.index)
    total = math.nan if outcome.failure else float(outcome.distribution.mean.sum())
    change = _change(study, key, outcome.distribution.mean)
    return Row(key, study.collection.name(key), total, change, method, concerns, outcome)


def past_values(study: TableStudy, key: Key) -> np.ndarray:
    """Up to the step before the forecast."""
    collection, values = study.collection, study.collection.values(key)
    span = collection.spans.get(key)
    lag = len(collection.calendar) - span.stop if span and study.plan.is_aligned else 0
    return np.r_[values, np.full(lag, 0 if key in collection.ended else np.nan)] if lag else values


def _change(study: TableStudy, key: Key, means: np.ndarray) -> float:
    past, year = past_values(study, key), round(study.collection.blank.year)
    if not (study.collection.frequency.days and 0 < year <= len(past) and len(means)):
        return math.nan
    before = past[-year:][: len(means)].sum()
    return float(means[:year].sum() / before - 1) if before > 0 else math.nan


def needing_a_look(found: list[Row]) -> list[Row]:
    """The gravest first, and the largest among equals."""
    return sorted(
        (each for each in found if each.concerns),
        key=lambda each: (CONCERNS.index(each.concerns[0]), -np.nan_to_num(abs(each.total))),
    )


def headline(study: TableStudy, found: list[Row]) -> list[tuple[str, str, str]]:
    """Key figures, each with its label and a detail."""
    series = [each for each in found if each.key in study.collection.spans]
    span = counted(study.horizon, study.collection.frequency.unit)
    figures = [("Series", f"{len(series):,}", f"each forecast for {span}")]
    if study.plan.totals:
        whole = next(each for each in found if set(each.key) == {ALL})
        change = "" if math.isnan(whole.change) else f"{whole.change:+.1%} on last year"
        figures = [(f"Total of the next {span}", compact(whole.total), change)]
    gains = np.array([each.outcome.score.gain for each in series])
    if len(gains := gains[~np.isnan(gains)]):
        median = np.median(gains)
        detail = f"typically {abs(median):.0%} {'less' if median >= 0 else 'more'} error"
        figures.append(("Beat the baseline", f"{np.sum(gains > 0):,} of {len(gains):,}", detail))
    flagged = needing_a_look(found)
    kinds = ", ".join(dict.fromkeys(each.concerns[0].lower() for each in flagged))
    return [*figures, ("Need a look", f"{len(flagged):,}", kinds)]


def override_scores(study: TableStudy) -> list[Score]:
    collection = study.collection
    if not study.analysis.past_overrides:
        return []
    known = collection.spans.keys() | collection.totals.keys()
    records = (each for each in study.analysis.past_overrides if each.override.series in known)
    return scores(records, collection.series)
