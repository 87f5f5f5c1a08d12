"""The series that need a look, with the most at stake first, and what could not be checked."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.memo import once
from lagwise.core.times import extended
from lagwise.core.wording import counted, listed
from lagwise.evaluation.surprises import deviation_sentence, limit, scores
from lagwise.forecasters.verdicts import FEWEST_ORIGINS
from lagwise.panel.cells import cells, keyed
from lagwise.panel.hierarchy import Key
from lagwise.panel.task import CONCERNS, ENDED, FAILED, NEW
from lagwise.workspace.series.key_figures import KeyFigure, year_lag
from lagwise.workspace.table import review
from lagwise.workspace.table.bridge import Bridge
from lagwise.workspace.table.numerals import move
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.study import TableStudy

ONE_SIDED = 0.9  # the net error's share of the absolute error, from which a bias counts as lasting
CYCLES_FOR_BIAS = 6  # the latest


class Rule(NamedTuple):
    label: str
    setting: str  # of its threshold
    needs: str


RULES = {
    "interval": Rule("Outside the interval", "Outside the interval of", "an earlier cycle"),
    "bias": Rule("Lasting bias", "Lasting bias over", "three past forecasts"),
    "revision": Rule("Large revision", "Revision over", "an earlier cycle"),
    "year_on_year": Rule("Year on year", "Year on year over", "a year of history"),
}


# For each series that a rule could check, by its row: what it found, or an empty text.
Findings = dict[int, str]


def _findings(is_checked: np.ndarray, is_found: np.ndarray, tell: Callable[[int], str]) -> Findings:
    return {row: tell(row) if is_found[row] else "" for row in np.flatnonzero(is_checked).tolist()}


class Exceptions:
    def __init__(self, study: TableStudy) -> None:
        self._study = study
        self._overview = overview(study)
        self._keys = study.collection.members.keys
        self._sums = self._overview.level((True,) * len(study.top))

    def _interval(self, share: float) -> Findings:
        """The values since the last cycle, against its intervals. The level holds for them all."""
        if not (self._study.cycles and (cycle := self._study.cycles[-1]).bands):
            return {}
        demand = self._study.batch.unconstrained
        times = cycle.index(demand.calendar).intersection(demand.calendar)
        at = partial(cycle.at, keys=self._keys, times=times)
        actual = cells(demand, self._keys, times)
        expected = at(cycle.final)
        bands = {band.level: (at(band.lower), at(band.upper)) for band in cycle.bands}
        # An interval of no width says nothing of a rare sale, unless none at all was expected.
        sizes = np.abs(scores(actual, expected, bands, np.where(expected == 0, 0, np.inf)))
        counts = np.isfinite(sizes).sum(axis=1)
        sizes = np.nan_to_num(sizes)
        is_outside = sizes.max(axis=1, initial=0) > limit((1 - share) / np.maximum(counts, 1))

        def tell(row: int) -> str:
            worst = [sizes[row].argmax()]
            return deviation_sentence(
                times[worst], actual[row, worst], expected[row, worst], demand.frequency
            )

        return _findings((counts > 0) | is_outside, is_outside, tell)

    def _bias(self, share: float) -> Findings:
        """Of the archived forecasts at lag 1, or of the backtest's until there are enough."""
        points = (
            review.scored_points(self._study)
            .query("lag == 1")
            .groupby("series")
            .tail(CYCLES_FOR_BIAS)
        )
        error = points["final"] - points["actual"]
        terms = {
            "origins": 1,
            "volume": points["actual"].abs(),
            "mean_error": error.abs(),
            "mean_excess": error,
        }
        archived = (
            pd.DataFrame(terms)
            .groupby(points["series"])
            .sum()
            .query(f"origins >= {FEWEST_ORIGINS}")
        )
        sums = archived.combine_first(self._sums).loc[self._sums.index, list(terms)]
        origins, volume, error, excess = sums.to_numpy(float).T
        return _findings(
            origins >= FEWEST_ORIGINS,
            (volume > 0) & (np.abs(excess) > np.maximum(share * volume, ONE_SIDED * error)),
            lambda row: (
                f"Its last {origins[row]:.0f} "
                f"{'cycles' if row in archived.index else 'backtests'} ran "
                f"{abs(excess[row]) / volume[row]:.0%} too {'high' if excess[row] > 0 else 'low'}."
            ),
        )

    def _revision(self, share: float) -> Findings:
        if not self._study.cycles:
            return {}
        bridge = Bridge(self._study)
        before = bridge.before[: len(self._keys)]
        now = bridge.now[: len(self._keys)]
        return _findings(
            ~np.isnan(before + now),
            np.abs(now - before) > share * np.abs(before),
            lambda row: f"Since the last cycle its forecast went {move(before[row], now[row])}.",
        )

    def _year_on_year(self, share: float) -> Findings:
        """Of the latest month's values, and else of the forecast. Mere noise does not count."""
        demand = self._study.batch.unconstrained
        if not (lag := year_lag(demand.frequency)):
            return {}

        def compared(subject: str, steps: int, before: np.ndarray, now: np.ndarray) -> Findings:
            noise = 2 * np.sqrt(steps) * np.nan_to_num(self._sums["mae"])
            return _findings(
                before > 0,
                np.abs(now - before) > np.maximum(share * before, noise),
                lambda row: f"Year on year, its {subject} {move(before[row], now[row])}.",
            )

        count = min(max(round(28 / demand.frequency.days), 1), len(demand.calendar))
        times = extended(demand.calendar, lag)
        span = counted(count, demand.frequency.unit).removeprefix("1 ")
        values = np.array([cells(demand, self._keys, x[-count:]) for x in (times[:-lag], times)])
        ahead = compared(
            "forecast goes", self._study.horizon, *self._sums[["before", "now"]].to_numpy().T
        )
        latest = compared(
            f"latest {span} went", count, *values.sum(2, where=~np.isnan(values.sum(0)))
        )
        return {row: latest.get(row) or ahead.get(row, "") for row in ahead | latest}

    @once
    def _outcomes(self) -> dict[str, Findings]:
        """None is run until the forecast is whole."""
        given = vars(self._study.analysis.plan.thresholds) if self._study.is_ready else {}
        return {name: getattr(self, f"_{name}")(x / 100) for name, x in given.items() if x}

    @once
    def found(self) -> dict[Key, dict[str, str]]:
        """Each label with its sentence. That a series failed, ended or is new explains the rest."""
        found = {}
        ranked = self._sums["stake"].sort_values(ascending=False, kind="stable").index
        for row in ranked:
            labels = self._labels(key := self._keys[row])
            if not labels.keys() & {FAILED, ENDED, NEW}:
                hits = ((RULES[name].label, x.get(row)) for name, x in self._outcomes.items())
                labels = {label: why for label, why in hits if why} | labels
            if labels:
                found[key] = labels
        return found

    def _labels(self, key: Key) -> dict[str, str]:
        found = self._overview.made.concerns(key)
        return {label: found[label] for label in sorted(found, key=CONCERNS.index)}

    def of(self, key: Key) -> dict[str, str]:
        return self.found.get(key) or self._labels(key)

    @once
    def is_flagged(self) -> np.ndarray:
        return np.array([key in self.found for key in self._keys])

    def count(self, key: Key) -> int:
        return int(self.is_flagged[self._study.collection.members.rows(key)].sum())

    def table(self) -> pd.DataFrame:
        """One line says why: that of the first label. The row's chart has them all."""
        rows = self._overview.rows(list(self.found))
        keys = self._study.collection.keys
        found = rows[["name", "stake"]].assign(
            exceptions=[", ".join(each) for each in self.found.values()],
            why=[next(iter(each.values())) for each in self.found.values()],
        )
        return keyed(list(self.found), keys, found)

    def coverage(self) -> Iterator[str]:
        """What was checked, and what was not."""
        unchecked = {name: len(self._keys) - len(each) for name, each in self._outcomes.items()}
        if done := [RULES[name].label.lower() for name, left in unchecked.items() if not left]:
            yield f"Checked for every series: {listed(done)}."
        for name, rule in RULES.items():
            if name not in unchecked:
                yield f"{rule.label} is turned off."
            elif left := unchecked[name]:
                some = f" for {left:,} series" if left < len(self._keys) else ""
                yield f"{rule.label} was not checked{some}: it takes {rule.needs}."

    @property
    def figure(self) -> KeyFigure:
        stakes = self._sums["stake"]
        made = sum(map(bool, self._outcomes.values()))
        kind = "volume" if np.isnan(self._overview.background.prices).all() else "revenue"
        share = f"{stakes[self.is_flagged].sum() / (stakes.sum() or 1):.0%} of the {kind}; "
        return KeyFigure(
            "Exceptions",
            f"{len(self.found):,} of {len(self._keys):,}",
            f"{share if self.found else ''}{made} of {len(RULES)} checks made",
        )


def exceptions(study: TableStudy) -> Exceptions:
    def found(*_: Hashable) -> Exceptions:
        return Exceptions(study)

    behind = (overview(study), study.analysis.plan.thresholds, study.analysis.records.archive)
    return study.derive(found, *behind) if study.is_ready else found()
