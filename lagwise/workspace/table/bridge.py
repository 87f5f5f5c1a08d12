"""Why the forecast moved: from the last cycle's to this one, over the periods that they share."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import listed, stamp
from lagwise.errors import DataError
from lagwise.panel.cells import keyed
from lagwise.panel.hierarchy import Key, Members
from lagwise.panel.result import PanelForecast
from lagwise.panel.task import ENDED
from lagwise.workspace.table import review
from lagwise.workspace.table.numerals import move, signed
from lagwise.workspace.table.study import TableStudy

CAUSES = {
    "actuals": "Actuals",
    "drivers": "Drivers",
    "overrides": "Overrides",
    "added": "Added products",
    "ended": "Ended products",
}


class Revisions(NamedTuple):
    keys: list[Key]  # the table's series, and then those that only the last cycle had
    periods: pd.Index
    sums: pd.DataFrame  # `before` and `now`, each also without overrides; NaN without a forecast


def _summed(
    made: PanelForecast, values: np.ndarray, keys: list[Key], steps: np.ndarray
) -> np.ndarray:
    sums = dict(zip(made.statistical.members.keys, values[:, steps].sum(axis=1), strict=True))
    return np.array([sums.get(key, np.nan) if len(steps) else np.nan for key in keys])


def revisions(study: TableStudy) -> Revisions:
    if not (cycles := review.cycles(study)):
        raise DataError("There is no earlier cycle to compare with. Update with newer data first.")
    last, made, future = cycles[-1], study.result, study.batch.future
    keys = list(dict.fromkeys([*study.collection.spans, *last.series]))
    steps = np.flatnonzero(future.isin(last.index(future)) & study.batch.is_aligned)
    then = (pd.DataFrame(last.at(x, keys, future[steps])) for x in (last.final, last.statistical))
    now = (_summed(made, x, keys, steps) for x in (made.points, made.statistical_points))
    columns = (*(each.sum(axis=1, min_count=1) for each in then), *now)
    names = ("before", "model_before", "now", "model_now")
    return Revisions(keys, future[steps], pd.DataFrame(dict(zip(names, columns, strict=True))))


class Bridge:
    """For each series, the CAUSES add up to `now` less `before`."""

    def __init__(self, study: TableStudy) -> None:
        keys, self.periods, sums = revisions(study)
        self._study, self._members = study, Members(keys)
        is_added = sums["before"].isna()
        has_ended = np.array([ENDED in study.result.concerns(key) for key in keys])
        is_ended = ~is_added & (sums["now"].isna() | has_ended)
        unplanned = sums["model_now"]
        if run := study.as_last_planned:
            made, steps = study.result_of(run), study.batch.future.get_indexer(self.periods)
            found = _summed(made, made.statistical_points, keys, steps)
            unplanned = unplanned.where(np.isnan(found), found)
        causes = pd.DataFrame(
            {
                "actuals": unplanned - sums["model_before"],
                "drivers": sums["model_now"] - unplanned,
                "overrides": (sums["now"] - sums["model_now"])
                - (sums["before"] - sums["model_before"]),
            }
        ).mask(is_added | is_ended, 0)
        before, now = sums["before"].fillna(0), sums["now"].fillna(0)
        self._table = pd.concat([before, causes], axis=1).assign(
            added=now.where(is_added, 0), ended=(now - before).where(is_ended, 0), now=now
        )

    def of(self, key: Key) -> pd.Series:
        return self._table.iloc[self._members.rows(key)].sum()

    def movers(self, key: Key) -> pd.DataFrame:
        """A total's series, the largest change first, each with its main cause."""
        rows = self._table.iloc[self._members.rows(key)]
        return rows.assign(
            name=[self._study.collection.name(self._members.keys[row]) for row in rows.index],
            change=rows["now"] - rows["before"],
            cause=rows[list(CAUSES)].abs().idxmax(axis=1).map(CAUSES),
        ).sort_values("change", key=abs, ascending=False)

    def table(self) -> pd.DataFrame:
        """For every total and series."""
        keys = [*self._study.batch.totals, *self._members.keys]
        totals = pd.DataFrame([self.of(key) for key in self._study.batch.totals])
        figures = pd.concat([totals, self._table], ignore_index=True)
        return keyed(keys, self._study.collection.keys, figures)

    def sentence(self, key: Key) -> str:
        if self.periods.empty:
            return "The last cycle's forecast has no period in common with this one."
        found, frequency = self.of(key), self._study.collection.frequency.name
        span = " to ".join(dict.fromkeys(stamp(self.periods[at], frequency) for at in (0, -1)))
        parts = [f"{x.lower()} {signed(found[name])}" for name, x in CAUSES.items() if found[name]]
        causes = f": {listed(parts)}" if parts else ""
        return f"For {span} the forecast went {move(found['before'], found['now'])}{causes}."
