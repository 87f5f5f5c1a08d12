"""How good the archived forecasts were: weighted error and bias by lag, and the value added.

Lag 1 is the first period after a forecast was made. Forecast value added is the fall in error from
the naive forecast to the statistical one, and from that to the final one.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, number
from lagwise.evaluation.metrics import accuracy_by
from lagwise.forecasters.verdicts import CLEAR_MARGIN
from lagwise.panel.cells import cells, keyed, summed
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import ALL, Key, Members
from lagwise.panel.overrides import Override
from lagwise.planning.archive import Archive, Cycle, past_cycles
from lagwise.planning.plans import places_among

FORECASTS = ["final", "statistical", "naive"]


Level = tuple[bool, ...]  # which of the keys its totals keep


def level_of(key: Key) -> Level:
    return tuple(text != ALL for text in key)


def scored_points(archive: Archive, collection: Collection) -> pd.DataFrame:
    """A row for each archived forecast of a known value. `series` is its place in the table."""
    tables = []
    for position, cycle in enumerate(past_cycles(archive, collection.calendar)):
        keys = cycle.series
        times = cycle.index(collection.calendar)
        columns = {name: cycle.by_time(getattr(cycle, name).values) for name in FORECASTS}
        columns["actual"] = cells(collection, keys, times)
        rows, steps = np.nonzero(~np.isnan(columns["final"] + columns["actual"]))
        labels = {
            "series": places_among(collection.spans, keys)[rows],
            "cycle": position,
            "time": times[steps],
            "lag": steps - np.array(cycle.starts)[rows] + 1,
        }
        tables.append(pd.DataFrame(labels | {x: each[rows, steps] for x, each in columns.items()}))
    empty = pd.DataFrame(
        columns=["series", "cycle", "time", "lag", *FORECASTS, "actual"], dtype=int
    )
    return pd.concat(tables, ignore_index=True) if tables else empty


def as_total(points: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Summed over the series that have both a forecast and a value, so that like meets like."""
    groups = points.groupby([*by, "cycle", "time", "lag"], as_index=False)
    return groups[[*FORECASTS, "actual"]].sum(skipna=False)


def measured(points: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """For each group, or in one row for "all" the points."""
    final, statistical, naive = (accuracy_by(points, by, name) for name in FORECASTS)
    others = {"wape_statistical": statistical["wape"], "wape_naive": naive["wape"]}
    return final[["n", "wape", "bias"]].assign(**others)


def accuracy_table(
    points: pd.DataFrame, collection: Collection, nodes: Sequence[Key], pooled: bool = False
) -> pd.DataFrame:
    """The keys, the lag and the measures of these series and totals.

    A total is scored as one forecast, or if `pooled` by the errors of each of its series.
    """
    members = collection.members
    tables = []
    for level in dict.fromkeys(map(level_of, nodes)):
        groups = list(members.groups(level))
        own = points.assign(group=members.owners(level)[points["series"]])
        table = measured(own if pooled else as_total(own, "group"), ["group", "lag"]).reset_index()
        tables.append(keyed([groups[at] for at in table.pop("group")], collection.keys, table))
    return pd.concat(tables, ignore_index=True)


def outcome(error: float, error_without: float) -> str:
    if error < (1 - CLEAR_MARGIN) * error_without:
        return "Helped"
    return "Hurt" if error > (1 + CLEAR_MARGIN) * error_without else "No change"


class ValueAdded(NamedTuple):
    """Mean absolute errors of the series or total that was overridden."""

    overrides: tuple[Override, ...]  # of one series or total, for one reason
    values: int  # none while the actual values are still to come
    statistical: float
    overridden: float

    @property
    def outcome(self) -> str:
        return outcome(self.overridden, self.statistical) if self.values else "No actual yet"

    @property
    def sentence(self) -> str:
        if not self.values:
            return "It will be scored when its values come in."
        return (
            f"Over {counted(self.values, 'value')}, the forecast was off by "
            f"{number(self.overridden, 3)} on average, and by {number(self.statistical, 3)} "
            "without overrides."
        )


def by_decision(overrides: Iterable[Override]) -> list[tuple[Override, ...]]:
    """Those of one series for one reason belong together, as the cells of a pasted row do."""
    groups: dict[tuple[Key, str], list[Override]] = {}
    for each in overrides:
        groups.setdefault((each.series, each.reason), []).append(each)
    return [tuple(group) for group in groups.values()]


def value_added(archive: Archive, collection: Collection) -> list[ValueAdded]:
    """Of every override whose time has come, by the last forecast made for each of its periods."""
    misses: dict[Override, dict[object, np.ndarray]] = {}
    for cycle in (each for each in archive if each.overrides):
        members = Members(cycle.series)
        times = cycle.index(collection.calendar)
        actual = _actuals(cycle, collection, times)
        both = [cycle.by_time(each.values) - actual for each in (cycle.statistical, cycle.final)]
        for override in cycle.overrides:
            if (is_due := override.covers(times) & (times <= collection.calendar[-1])).any():
                at = np.ix_(members.rows(override.series), is_due)
                errors = np.abs([summed(each[at]) for each in both]).T
                misses.setdefault(override, {}).update(zip(times[is_due], errors, strict=True))
    found = []
    for group in by_decision(misses):
        steps = {time: pair for each in group for time, pair in misses[each].items()}
        known = [pair for pair in steps.values() if not np.isnan(pair).any()]
        statistical, overridden = np.mean(known or [np.full(2, np.nan)], axis=0)
        found.append(ValueAdded(group, len(known), float(statistical), float(overridden)))
    return found


def _actuals(cycle: Cycle, collection: Collection, times: pd.Index) -> np.ndarray:
    if cycle.has_lags:
        return cells(collection, cycle.series, times)
    under = map(collection.members.under, cycle.series)  # its rows may be those of totals
    return np.array([summed(cells(collection, keys, times)) for keys in under])
