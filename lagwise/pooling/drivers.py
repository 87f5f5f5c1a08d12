"""Drivers' effects pooled over a table: each series' shrinks towards those of its groups.

    log value = local level + Σ β · driver + after-effect + γ · the siblings' drivers + noise
    β = the table's mean + an effect of each key + the series' own departure

Each series gives a rough β by least squares. The variances of the three parts follow by the method
of moments (DerSimonian and Laird 1986), and what the groups say becomes that series' prior.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lagwise.core.amounts import RARE
from lagwise.core.memo import once
from lagwise.pooling.matrix import Matrix, group_sums
from lagwise.regressors.drivers.blocks import DriverPrior, after_effect
from lagwise.regressors.drivers.trust import LOG_REACH, borne_out, tempered

LEVEL_WIDTH = 27  # periods whose mean is the local level
PRICE_RANGE = 10.0  # a positive driver that varies by less than this factor counts in percent
ALIKE = 0.8  # siblings' drivers that correlate this much with a series' own tell nothing new
VAGUE = 2.0  # the deviation of an effect on the log before the data


class Coefficients(NamedTuple):
    """A row for each series and a column for each regressor."""

    prior_mean: np.ndarray
    prior_variance: np.ndarray
    posterior_mean: np.ndarray


class Scale(NamedTuple):
    """How a driver is made comparable between series."""

    is_logged: bool
    centres: np.ndarray
    unit: float
    seen: tuple[float, float]

    @classmethod
    def of(cls, values: np.ndarray, is_sold: np.ndarray) -> "Scale":
        """From the periods with a sale, as a price may read zero in the others."""
        known = np.ma.masked_invalid(np.where(is_sold, values[:, : is_sold.shape[1]], np.nan))
        if not known.count():
            return cls(False, np.zeros(len(values)), 1.0, (0.0, 0.0))
        low = float(known.min())
        high = float(known.max())
        if low <= 0 and not ((known > low) & (known < high)).any():  # a flag counts from off
            return cls(
                False, np.full(len(values), low), high - low or 1.0, (0.0, float(high > low))
            )
        is_logged = low > 0 and np.ma.median(known.max(axis=1) / known.min(axis=1)) < PRICE_RANGE
        planned = values[:, -1]  # stands in for the mean of a series that has not sold yet
        if is_logged:
            known = np.ma.log(known)
            planned = np.ma.log(planned).filled(np.nan)
        # One that is often zero, such as a discount, counts from there. A stray price of 0 is not.
        is_from_zero = low == 0 and (known == 0).mean() > RARE
        centres = np.zeros(len(values)) if is_from_zero else known.mean(axis=1).filled(planned)
        around = known - centres[:, None]
        unit = 1.0 if is_logged else float(around.std()) or 1.0
        seen = float(around.min()) / unit, float(around.max()) / unit
        return cls(bool(is_logged), centres, unit, seen)

    def standardised(self, values: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
        own = np.log(np.maximum(values[rows], 1e-30)) if self.is_logged else values[rows]
        return tempered((own - self.centres[rows, None]) / self.unit, np.array(self.seen))


class PooledDrivers:
    """Learnt from `learnt`. `matrix` may run on past it, and gives the drivers' values."""

    def __init__(self, learnt: Matrix, matrix: Matrix) -> None:
        self._learnt = learnt
        self._matrix = matrix
        is_sold = np.where(learnt.is_quantity[:, None], learnt.values > 0, ~np.isnan(learnt.values))
        self.scales = {name: Scale.of(each, is_sold) for name, each in learnt.drivers.items()}

    def standardised(self, name: str, rows: slice | np.ndarray) -> np.ndarray:
        return self.scales[name].standardised(self._matrix.drivers[name], rows)

    def of_siblings(self, rows: slice | np.ndarray) -> Iterator[np.ndarray]:
        """For each driver and grouping, the mean over the other series of the group."""
        for name, groups, sums in self._sibling_sums:
            yield _others(self.standardised(name, rows), sums[:, groups[rows]])

    @once
    def _sibling_sums(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        matrix = self._matrix
        found = []
        past = slice(self._learnt.periods)
        if len(matrix) < 2:
            return []
        for groups in matrix.groupings or [np.zeros(len(matrix), int)]:
            for name in matrix.drivers:
                count = groups.max() + 1
                first = matrix.chunks[0]
                chunks = (
                    group_sums(self.standardised(name, x), groups[x], count) for x in matrix.chunks
                )
                sums = np.sum(list(chunks), axis=0)
                own = self.standardised(name, first)
                pair = np.nan_to_num([own[:, past], _others(own, sums[:, groups[first]])[:, past]])
                own, others = pair - pair.mean(axis=2, keepdims=True)
                if np.sum(own * others) < ALIKE * np.linalg.norm(own) * np.linalg.norm(others):
                    found.append((name, groups, sums))
        return found

    def _design(self, rows: slice | np.ndarray) -> np.ndarray:
        """(series, regressors, periods): each driver and its after-effect, then the siblings'."""
        own = [np.nan_to_num(self.standardised(name, rows)) for name in self.scales]
        columns = [column for each in own for column in (each, after_effect(each))]
        return np.stack([*columns, *self.of_siblings(rows)], axis=1)

    @once
    def estimates(self) -> Coefficients:
        rough = np.concatenate([self._least_squares(rows) for rows in self._learnt.chunks], axis=1)
        groupings = self._learnt.groupings
        pooled = [_pooled(beta, variance, groupings) for beta, variance in rough.transpose(2, 0, 1)]
        return Coefficients(*np.transpose(pooled, (1, 2, 0)))

    def _least_squares(self, rows: slice) -> np.ndarray:
        """The coefficients and their variances, on departures from the local level."""
        learnt = self._learnt
        is_sold = (learnt.values[rows] > 0) & learnt.is_quantity[rows, None]
        logs = np.log(np.where(is_sold, learnt.values[rows], 1))[:, None]
        table = np.concatenate([self._design(rows)[..., : learnt.periods], logs], axis=1)
        table = table * is_sold[:, None].astype(float)
        counts = ndimage.uniform_filter1d(is_sold * 1.0, LEVEL_WIDTH, mode="constant")[:, None]
        level = ndimage.uniform_filter1d(table, LEVEL_WIDTH, mode="constant") / counts.clip(1e-9)
        table = (table - level) * is_sold[:, None]
        gram = table @ table.swapaxes(1, 2)
        freedom = is_sold.sum(axis=1) - table.shape[1]
        size = table.shape[1] - 1
        noise = np.maximum(gram[:, -1, -1] / freedom.clip(1), 1e-8)
        inverse = np.linalg.inv(gram[:, :-1, :-1] + 1e-3 * noise[:, None, None] * np.eye(size))
        beta = (inverse @ gram[:, :-1, -1:])[..., 0]
        left = np.maximum(gram[:, -1, -1] - np.sum(beta * gram[:, :-1, -1], axis=1), 1e-8)
        # Few values may fit well by luck, so two of them count as fitting no better than none.
        variance = ((left + 2 * noise) / freedom.clip(1))[:, None] * inverse.diagonal(0, 1, 2)
        is_telling = (freedom > 0)[:, None] & (gram.diagonal(0, 1, 2)[:, :-1] > 1e-9)
        return np.array([beta, np.where(is_telling, variance, np.inf)])

    def _unbounded_effect(self, rows: slice | np.ndarray) -> np.ndarray:
        beta = self.estimates.posterior_mean[rows] * self._learnt.is_quantity[rows, None]
        return np.einsum("nk,nkt->nt", beta, self._design(rows)).astype(np.float32)

    @once
    def reach(self) -> tuple[float, float]:
        """The least and the most effect on the log that any series' sales have borne out."""
        low = 0.0
        high = 0.0
        learnt = self._learnt
        for rows in learnt.chunks if self.scales else ():
            logs = np.ma.log(np.nan_to_num(learnt.values[rows]))
            departures = (logs - logs.mean(axis=1, keepdims=True)).filled(0)
            effect = self._unbounded_effect(rows)[:, : learnt.periods]
            shown = borne_out(effect, departures)
            low = min(low, float(shown.min()))
            high = max(high, float(shown.max()))
        return low, high

    def effect(self, rows: slice | np.ndarray) -> np.ndarray:
        """Of all the drivers on the log, for the periods and the steps ahead."""
        if not self.scales:
            return np.zeros((len(self._matrix.codes[rows]), len(self._matrix.calendar)), np.float32)
        return tempered(self._unbounded_effect(rows), np.array(self.reach, np.float32), LOG_REACH)

    def sibling_effect(self, row: int) -> np.ndarray | None:
        if not (columns := list(self.of_siblings(np.array([row])))):
            return None
        return self.estimates.prior_mean[row, -len(columns) :] @ np.concatenate(columns)

    def priors(self, row: int) -> dict[str, DriverPrior]:
        found = {}
        for at, (name, scale) in enumerate(self.scales.items()):
            means, variances, _ = (each[row, 2 * at : 2 * at + 2] for each in self.estimates)
            now, after = zip(means.tolist(), np.sqrt(variances).tolist(), strict=True)
            if np.isfinite(centre := float(scale.centres[row])) and np.ptp(scale.seen):
                found[name] = DriverPrior(
                    scale.is_logged, centre, scale.unit, scale.seen, now, after
                )
        return found


def _others(own: np.ndarray, sums: np.ndarray) -> np.ndarray:
    return (sums[0] - np.nan_to_num(own)) / np.maximum(sums[1] - ~np.isnan(own), 1)


def _pooled(beta: np.ndarray, variance: np.ndarray, groupings: list[np.ndarray]) -> np.ndarray:
    """The prior's mean and variance, and the posterior's mean, for one regressor."""
    spread = _between(beta, variance)
    weights = 1 / (variance + spread)
    doubt = np.full(len(beta), 1 / (weights.sum() + VAGUE**-2))
    mean = doubt * (weights @ beta)
    for groups in groupings:
        totals = np.bincount(groups, weights).clip(1e-12)
        departures = np.bincount(groups, weights * (beta - mean)) / totals
        between = _between(departures, 1 / totals)
        trust = between / (between + 1 / totals)
        mean = mean + (trust * departures)[groups]
        doubt = doubt + (trust / totals)[groups]
        spread = _between(beta - mean, variance)
        weights = 1 / (variance + spread)
    # Where the series seem alike only for want of data, they may still differ by a fifth.
    doubt = doubt + spread + (mean / 5) ** 2
    return np.array([mean, doubt, mean + (beta - mean) * doubt / (doubt + variance)])


def _between(estimates: np.ndarray, variances: np.ndarray) -> float:
    """The variance of the true values behind the estimates: their scatter less their noise."""
    is_known = np.isfinite(variances)
    if is_known.sum() < 2:
        return 0.0
    estimates = estimates[is_known]
    variances = variances[is_known]
    weights = 1 / (variances + np.median(variances))
    shares = weights / weights.sum()
    scatter = shares @ (estimates - shares @ estimates) ** 2
    noise = (shares - shares**2) @ variances
    return float(max(scatter - noise, 0) / max(1 - shares @ shares, 1e-9))
