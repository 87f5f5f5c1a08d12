"""Base forecasts made into the table's: reconciled, overridden and summed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import Sampled
from lagwise.core.wording import listed
from lagwise.errors import DataError
from lagwise.panel.hierarchy import Key, summing_matrix
from lagwise.panel.overrides import Override
from lagwise.panel.plan import Plan
from lagwise.panel.reconciliation import SCORES, error_covariance, mint, summed_deviations
from lagwise.panel.task import INCOMPLETE, SeriesResult

STATISTICAL = "statistical"
_ONE_SIGMA = np.searchsorted(SCORES, [-1, 1])


@dataclass(frozen=True, eq=False)
class PanelForecast:
    plan: Plan
    nodes: dict[Key, SeriesResult]  # totals first

    @property
    def failures(self) -> dict[Key, str]:
        return {key: each.failure for key, each in self.nodes.items() if each.failure}

    def of(self, key: Key) -> pd.DataFrame | None:
        found = self.nodes.get(key)
        return pd.DataFrame(found.columns, found.index) if found and not found.failure else None

    def table(self) -> pd.DataFrame:
        """The keys, the time, the forecast and its bands."""
        made = {key: each for key, each in self.nodes.items() if not each.failure}
        first, *others = made.values()
        keys = pd.DataFrame(list(made), columns=self.plan.collection.keys, dtype="str")
        keys = keys.rename(columns={name: f"{name} (key)" for name in first.columns})
        columns = {
            name: np.concatenate([each.columns[name] for each in made.values()])
            for name in first.columns
        }
        times = first.index.append([each.index for each in others])
        table = keys.loc[keys.index.repeat(len(first.index))].reset_index(drop=True)
        return table.assign(time=times, **columns)


def assemble(
    plan: Plan,
    base: Mapping[Key, SeriesResult],
    own: Mapping[Key, SeriesResult] | None = None,
    overrides: Iterable[Override] = (),
) -> PanelForecast:
    """`own` are forecasts that the user has shaped. They are not moved, and move no other."""
    leaves = {key: base[key] for key in plan.collection.spans} | dict(own or {})
    if all(each.failure for each in leaves.values()):
        key, first = next(iter(leaves.items()))
        raise DataError(
            f"No series could be forecast. {plan.collection.name(key)}: {first.failure}"
        )
    if plan.totals:
        centres = _reconciled(plan, base) | {key: each.mean for key, each in (own or {}).items()}
        leaves = {
            key: each if each.failure else _recentred(each, centres[key])
            for key, each in leaves.items()
        }
    leaves = _overridden(plan, leaves, list(overrides))
    totals = {key: _total(plan, base[key], leaves, key) for key in plan.totals}
    return PanelForecast(plan, totals | leaves)


def _reconciled(plan: Plan, base: Mapping[Key, SeriesResult]) -> dict[Key, np.ndarray]:
    """A total that lacks the forecast of one of its series, or has but one, is only summed."""
    leaves = [key for key in plan.collection.spans if not base[key].failure]
    totals = [
        total
        for total in plan.totals
        if len(members := plan.counted_in(total)) > 1
        and not any(base[key].failure for key in (total, *members))
    ]
    if not totals:
        return {key: base[key].mean for key in leaves}
    every = [base[key] for key in (*totals, *leaves)]
    means, errors = np.array([x.mean for x in every]), np.array([x.errors for x in every])
    widths = np.array([np.diff(x.quantiles[_ONE_SIGMA], axis=0)[0] for x in every])
    # Sporadic demand has no width between those quantiles, though it is far from certain.
    ranges = np.array([np.ptp(x.quantiles, axis=0) for x in every])
    deviations = np.maximum(widths / 2, ranges / 12).mean(axis=1)
    found = mint(means, summing_matrix(totals, leaves), error_covariance(deviations, errors))
    found = np.where(ranges[len(totals) :] > 0, found, means[len(totals) :])  # closed stays closed
    return {key: np.maximum(row, base[key].floor) for key, row in zip(leaves, found, strict=True)}


def _recentred(outcome: SeriesResult, centre: np.ndarray) -> SeriesResult:
    """With `centre` as its mean and its forecast. The bands move along, unless at the floor."""
    floor, shift = outcome.floor, centre - outcome.mean
    moved = {
        name: np.where(values > floor, np.maximum(values + shift, floor), floor)
        for name, values in outcome.columns.items()
    }
    return replace(outcome, columns=_around(centre, moved), mean=centre)


def _around(centre: np.ndarray, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The mean of sporadic demand can lie outside a band, which is then widened to hold it."""
    sides = {"lower": np.minimum, "upper": np.maximum}
    return {
        name: sides[name[:5]](values, centre) if name[:5] in sides else centre
        for name, values in columns.items()
    }


def _overridden(
    plan: Plan, leaves: dict[Key, SeriesResult], overrides: list[Override]
) -> dict[Key, SeriesResult]:
    """In order. Those of a total are passed down to its series, so that all still adds up."""
    changed: dict[Key, tuple[np.ndarray, np.ndarray]] = {}
    for override in overrides:
        named = plan.totals.get(override.series, [override.series])
        keys = [key for key in named if key in leaves and not leaves[key].failure]
        if keys and override.covers(index := leaves[keys[0]].index).any():
            ones = np.ones(len(index))
            before = [changed.get(key, (leaves[key].columns["forecast"], ones)) for key in keys]
            centres, spreads = np.array(before).swapaxes(0, 1)
            centres, spreads = override.applied(centres, spreads, index)
            changed |= zip(keys, zip(centres, spreads, strict=True), strict=True)
    if not changed:
        return leaves
    return {
        key: each if each.failure else _with_statistical(each, changed.get(key))
        for key, each in leaves.items()
    }


def _with_statistical(
    outcome: SeriesResult, change: tuple[np.ndarray, np.ndarray] | None
) -> SeriesResult:
    before = outcome.columns["forecast"]
    if change:
        centre, spread = change
        floor = outcome.floor if centre.min() >= outcome.floor else -np.inf

        def moved(values: np.ndarray) -> np.ndarray:
            return np.maximum(centre + (values - before) * spread, floor)

        columns = {name: moved(values) for name, values in outcome.columns.items()}
        quantiles = outcome.quantiles * spread if outcome.quantiles.size else outcome.quantiles
        outcome = replace(
            outcome, columns=columns, mean=moved(outcome.mean), floor=floor, quantiles=quantiles
        )
    return replace(outcome, columns=outcome.columns | {STATISTICAL: before})


def _total(
    plan: Plan, base: SeriesResult, leaves: dict[Key, SeriesResult], key: Key
) -> SeriesResult:
    members = [leaves[each] for each in plan.totals[key] if not leaves[each].failure]
    if not members:
        return leaves[plan.totals[key][0]]
    centre, floor = sum(x.columns["forecast"] for x in members), min(x.floor for x in members)
    if len(members) == 1:
        columns = members[0].columns
    else:
        samples = centre + summed_deviations((x.quantiles, x.errors) for x in members)
        columns = Sampled(plan.future, samples, floor=floor).columns(plan.settings.levels)
        columns = _around(np.asarray(centre), columns)
        if STATISTICAL in members[0].columns:
            columns[STATISTICAL] = np.sum([x.columns[STATISTICAL] for x in members], axis=0)
    concerns = {} if base.failure else dict(base.concerns)
    if failed := [plan.collection.name(x) for x in plan.totals[key] if leaves[x].failure]:
        named = listed([*failed[:3], *[f"{len(failed) - 3:,} more"] * (len(failed) > 3)])
        concerns[INCOMPLETE] = f"It leaves out {named}, which failed."
    known = (concerns, "Sum of its series", plan.future, columns, columns["forecast"], floor)
    return SeriesResult(*known, score=base.score)
