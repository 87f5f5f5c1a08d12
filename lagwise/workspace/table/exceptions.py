"""The series that need a look, with the most at stake first, and what could not be checked."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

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
Outcome = tuple[np.ndarray, dict[Any, str]]  # whether each series was checked, and findings by row


class Exceptions:
    def __init__(self, study: TableStudy) -> None:
        self._study, self._overview = study, overview(study)
        self._keys = study.collection.members.keys
        self._sums = self._overview.level((True,) * len(study.top))
        self._nothing: Outcome = (np.zeros(len(self._keys), bool), {})

    def _interval(self, share: float) -> Outcome:
        """The values since the last cycle, against its intervals. The level holds for them all."""
        if not (self._study.cycles and (cycle := self._study.cycles[-1]).bands):
            return self._nothing
        demand = self._study.batch.unconstrained
        times = cycle.index(demand.calendar)
        times = times[times <= demand.calendar[-1]]
        at = partial(cycle.at, keys=self._keys, times=times)
        actual, expected = cells(demand, self._keys, times), at(cycle.final)
        bands = {band.level: (at(band.lower), at(band.upper)) for band in cycle.bands}
        # An interval of no width says nothing of a rare sale, unless none at all was expected.
        sizes = np.abs(scores(actual, expected, bands, np.where(expected == 0, 0, np.inf)))
        counts, sizes = np.isfinite(sizes).sum(axis=1), np.nan_to_num(sizes)
        rows = np.flatnonzero(sizes.max(axis=1) > limit((1 - share) / np.maximum(counts, 1)))
        return counts > 0, {
            row: deviation_sentence(
                times[[step]], actual[row, [step]], expected[row, [step]], demand.frequency
            )
            for row, step in zip(rows, sizes[rows].argmax(axis=1), strict=True)
        }

    def _bias(self, share: float) -> Outcome:
        """Of the archived forecasts at lag 1, or of the backtest's until there are enough."""
        points = review.scored_points(self._study)
        points = points[points["lag"] == 1].groupby("series").tail(CYCLES_FOR_BIAS)
        error = points["final"] - points["actual"]
        sums = points.assign(
            origins=1, volume=points["actual"].abs(), mean_error=error.abs(), mean_excess=error
        ).groupby("series")[["origins", "volume", "mean_error", "mean_excess"]]
        archived = sums.sum().query(f"origins >= {FEWEST_ORIGINS}")
        found = archived.combine_first(self._sums[archived.columns])
        net = found["mean_excess"].abs()
        is_biased = (net > share * found["volume"]) & (net > ONE_SIDED * found["mean_error"])
        is_checked = found["origins"] >= FEWEST_ORIGINS
        return is_checked.to_numpy(), {
            row: f"Its last {x.origins:.0f} {'cycles' if row in archived.index else 'backtests'} "
            f"ran {abs(x.mean_excess) / x.volume:.0%} too {'high' if x.mean_excess > 0 else 'low'}."
            for row, x in found[is_checked & is_biased & (found["volume"] > 0)].iterrows()
        }

    def _revision(self, share: float) -> Outcome:
        if not self._study.cycles:
            return self._nothing
        bridge = Bridge(self._study)
        before, now = bridge.before[: len(self._keys)], bridge.now[: len(self._keys)]
        rows = np.flatnonzero(np.abs(now - before) > share * np.abs(before))
        return ~np.isnan(before + now), {
            row: f"Since the last cycle its forecast went {move(before[row], now[row])}."
            for row in rows
        }

    def _year_on_year(self, share: float) -> Outcome:
        """Of the latest month's values, and else of the forecast. Mere noise does not count."""
        demand, horizon = self._study.batch.unconstrained, self._study.horizon
        if not (lag := year_lag(demand.frequency)):
            return self._nothing
        count = min(max(round(28 / demand.frequency.days), 1), len(demand.calendar))
        times = extended(demand.calendar, lag)
        latest = np.array([cells(demand, self._keys, x[-count:]) for x in (times[:-lag], times)])
        span = counted(count, demand.frequency.unit).removeprefix("1 ")
        pairs = {
            "Its forecast goes": (self._sums[["before", "now"]].to_numpy().T, horizon),
            f"Its latest {span} went": (latest.sum(2, where=~np.isnan(latest.sum(0))), count),
        }
        is_checked, found = self._nothing[0], {}
        for subject, ((before, now), steps) in pairs.items():
            noise = 2 * np.sqrt(steps) * np.nan_to_num(self._sums["mae"].to_numpy(float))
            is_large = np.abs(now - before) > np.maximum(share * before, noise)
            is_checked = is_checked | (before > 0)
            for row in np.flatnonzero((before > 0) & is_large):
                found[row] = f"{subject} {move(before[row], now[row])} on a year before."
        return is_checked, found

    @once
    def _outcomes(self) -> dict[str, Outcome]:
        """None is run until the forecast is whole."""
        given = vars(self._study.analysis.plan.thresholds) if self._study.is_ready else {}
        return {name: getattr(self, f"_{name}")(x / 100) for name, x in given.items() if x}

    @once
    def found(self) -> dict[Key, dict[str, str]]:
        """Each label with its sentence. That a series failed, ended or is new explains the rest."""
        found, ranked = {}, self._sums["stake"].sort_values(ascending=False, kind="stable").index
        for row in ranked:
            labels = self._labels(key := self._keys[row])
            if not labels.keys() & {FAILED, ENDED, NEW}:
                hits = ((RULES[name].label, x.get(row)) for name, (_, x) in self._outcomes.items())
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
        rows, keys = self._overview.rows(list(self.found)), self._study.collection.keys
        found = rows[["name", "stake"]].assign(
            exceptions=[", ".join(each) for each in self.found.values()],
            why=[next(iter(each.values())) for each in self.found.values()],
        )
        return keyed(list(self.found), keys, found)

    def coverage(self) -> Iterator[str]:
        """What was checked, and what was not."""
        done = [RULES[name].label.lower() for name, (x, _) in self._outcomes.items() if x.all()]
        if done:
            yield f"Checked for every series: {listed(done)}."
        for name, rule in RULES.items():
            if name not in self._outcomes:
                yield f"{rule.label} is turned off."
            elif left := int((~self._outcomes[name][0]).sum()):
                some = f" for {left:,} series" if left < len(self._keys) else ""
                yield f"{rule.label} was not checked{some}: it takes {rule.needs}."

    @property
    def figure(self) -> KeyFigure:
        stakes, made = self._sums["stake"], sum(x.any() for x, _ in self._outcomes.values())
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
