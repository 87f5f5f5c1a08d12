"""Why the forecast moved: from the last cycle's to this one, over the periods that they share."""

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.core.wording import listed, stretch
from lagwise.errors import DataError
from lagwise.panel.cells import keyed, summed
from lagwise.panel.hierarchy import Key, Members
from lagwise.panel.result import PanelForecast
from lagwise.panel.task import ENDED
from lagwise.planning.frozen_array import FrozenArray
from lagwise.planning.plans import places_among
from lagwise.workspace.table.numerals import move, signed
from lagwise.workspace.table.study import TableStudy

CAUSES = {
    "actuals": "Actuals",
    "drivers": "Drivers",
    "overrides": "Overrides",
    "added": "Added products",
    "ended": "Ended products",
}


class Bridge:
    """For each series, the CAUSES add up to `now` less `before`; NaN is no forecast."""

    def __init__(self, study: TableStudy) -> None:
        if not study.cycles:
            raise DataError(
                "There is no earlier cycle to compare with. Update with newer data first."
            )
        self._study = study
        self._last = study.cycles[-1]
        future = study.batch.future
        # The table's series, and then those that only the last cycle had.
        self._members = Members(list(dict.fromkeys([*study.collection.spans, *self._last.series])))
        self._is_shared = future.isin(self._last.index(future)) & study.batch.is_aligned
        self.periods = future[self._is_shared]
        self.before = self._archived(self._last.final)
        self.now = self._forecast(study.result, study.result.points)

    def _archived(self, values: FrozenArray) -> np.ndarray:
        return summed(self._last.at(values, self._members.keys, self.periods), axis=1)

    def _forecast(self, made: PanelForecast, values: np.ndarray) -> np.ndarray:
        sums = np.append(summed(values[:, self._is_shared], axis=1), np.nan)
        return sums[places_among(made.statistical.members.keys, self._members.keys)]

    @once
    def _table(self) -> pd.DataFrame:
        study = self._study
        made = self._study.result
        model_before = self._archived(self._last.statistical)
        model_now = unplanned = self._forecast(made, made.statistical_points)
        if run := study.as_last_planned:
            other = study.result_of(run)
            found = self._forecast(other, other.statistical_points)
            unplanned = np.where(np.isnan(found), model_now, found)
        is_added = np.isnan(self.before)
        has_ended = [ENDED in made.concerns(key) for key in self._members.keys]
        is_ended = ~is_added & (np.isnan(self.now) | has_ended)
        before, now = np.nan_to_num([self.before, self.now])
        causes = {
            "actuals": unplanned - model_before,
            "drivers": model_now - unplanned,
            "overrides": (now - model_now) - (before - model_before),
        }
        return pd.DataFrame(
            {
                "before": before,
                **{name: np.where(is_added | is_ended, 0, x) for name, x in causes.items()},
                "added": np.where(is_added, now, 0),
                "ended": np.where(is_ended, now - before, 0),
                "now": now,
            }
        )

    def of(self, key: Key) -> pd.Series:
        return self._table.iloc[self._members.rows(key)].sum()

    def movers(self, key: Key) -> pd.DataFrame:
        """A total's series, the largest change first, each with its main cause."""
        rows = self._table.iloc[self._members.rows(key)]
        return rows.assign(
            name=list(map(self._study.collection.name, self._members.under(key))),
            change=rows["now"] - rows["before"],
            cause=rows[list(CAUSES)].abs().idxmax(axis=1).map(CAUSES),
        ).sort_values("change", key=abs, ascending=False)

    def table(self) -> pd.DataFrame:
        """For every total and series."""
        totals = self._study.batch.totals
        figures = pd.concat([pd.DataFrame(map(self.of, totals)), self._table])
        return keyed([*totals, *self._members.keys], self._study.collection.keys, figures)

    def sentence(self, key: Key) -> str:
        if self.periods.empty:
            return "The last cycle's forecast has no period in common with this one."
        found = self.of(key)
        span = stretch(self.periods, self._study.collection.frequency.name)
        parts = [f"{x.lower()} {signed(found[name])}" for name, x in CAUSES.items() if found[name]]
        causes = f": {listed(parts)}" if parts else ""
        return f"For {span} the forecast went {move(found['before'], found['now'])}{causes}."
