"""Robust ridge regression around a local level, with the penalties set by the marginal likelihood.

    value = level + columns · coefficients + noise,   the level being a random walk

Several such regressions, one for each slot of the day, are solved at once and share their
penalties. Noise and level steps follow Student's t, so outliers and shifts do not bend the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lagwise.kernel.regression import Estimates, Priors, deviances, regress

SANDWICH = 1.5  # Student's weights understate a coefficient's variance by this, on normal noise
LIVELIER = np.array([1, 4, 30, 300, 1e4])  # multiples of the step ratio
LEAST_NOISE = 1e-8  # of the values' variance, so that an exact fit stays solvable


class Block(NamedTuple):
    """Columns whose coefficients share one prior variance."""

    component: str
    columns: np.ndarray  # (rows, k), or (slots, rows, k) where they differ by slot
    prior: float = 1.0  # where that variance starts, in units of the noise's
    sparse: bool = False  # a few of the coefficients may be far larger than the rest
    log_odds: float | None = None  # that the effect exists, before the data; None for certain
    chances: np.ndarray | float = 1.0  # that each column's does, where a screen has chosen it
    known: tuple[float, float] | None = None  # the prior's mean and deviation, if they are given


class Design(NamedTuple):
    """Blocks side by side."""

    blocks: Sequence[Block]
    columns: np.ndarray  # (slots, rows, k)
    owners: np.ndarray  # the block of each column

    @classmethod
    def of(cls, blocks: Sequence[Block], slots: int) -> "Design":
        sizes = [each.columns.shape[-1] for each in blocks]
        columns, first = np.empty((slots, blocks[0].columns.shape[-2], sum(sizes))), 0
        for block, size in zip(blocks, sizes, strict=True):
            columns[..., first : first + size] = block.columns
            first += size
        return cls(blocks, columns, np.arange(len(blocks)).repeat(sizes))

    def only(self, used: np.ndarray) -> "Design":
        return Design(self.blocks, self.columns.compress(used, axis=2), self.owners[used])

    def by_column(self, value_of: Callable[[Block], Any]) -> np.ndarray:
        return np.array([value_of(each) for each in self.blocks])[self.owners]


@dataclass(frozen=True, eq=False)
class LevelFit:
    coefficients: np.ndarray  # (slots, k)
    covariance: np.ndarray  # (slots, k, k)
    level: np.ndarray  # (slots, rows)
    residuals: np.ndarray  # (slots, rows), NaN at gaps
    deviation: np.ndarray  # (slots,), of the noise
    step_ratio: float  # the variance of the level's steps over that of the noise
    priors: np.ndarray  # (k,), the coefficients' variances over that of the noise
    inflation: float  # of the coefficients' variances, beyond `covariance`
    counts: np.ndarray  # (slots,), of the values, each by how far it is trusted
    standardised: Estimates  # as the kernel left them, with the weights of values and steps

    @property
    def unexplained(self) -> np.ndarray:
        """The level and the noise."""
        return self.level + np.where(np.isnan(self.residuals), 0.0, self.residuals)

    def effect(self, columns: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Of the `own` ones among the design's columns, as (slots, rows)."""
        return (columns @ (self.coefficients * own)[..., None])[..., 0]

    def evidence(self, columns: np.ndarray, part: np.ndarray, most: float = np.inf) -> float:
        """Twice the log of the Bayes factor for some columns, per slot. `part` is their effect.

        This is Savage and Dickey's ratio, less what a livelier level would explain in their place.
        No value adds more than `most` to it.
        """
        beta, covariance = self.coefficients[:, columns], self.covariance[:, columns][:, :, columns]
        wald = np.sum(beta * np.linalg.solve(covariance, beta[..., None])[..., 0], axis=1)
        prior = np.log(np.outer(self.deviation**2, self.priors[columns])).sum(axis=1)
        shares = self.standardised.weights * (part / self.deviation[:, None]) ** 2 + 1e-300
        shares *= (wald / shares.sum(axis=1))[:, None]
        wald = np.minimum(shares, most * self.inflation).sum(axis=1)
        freedom = np.maximum(self.counts - 1, 1)
        alone = self.unexplained + part
        alone = (alone - alone.mean(axis=1, keepdims=True)) / self.deviation[:, None]
        ratios = self.step_ratio * LIVELIER
        misfits = deviances(alone[..., None].copy(), self.standardised, ratios, freedom)
        gain = freedom * np.log1p(wald / freedom) - misfits[0] + misfits.min(axis=0)
        gain = freedom * np.log1p(np.expm1(gain / freedom) / self.inflation)
        return float(np.mean(gain + np.linalg.slogdet(covariance)[1] - prior))

    def averaged(self, columns: np.ndarray, chance: float) -> "LevelFit":
        """Averaged with the fit in which these columns have no effect, and the others make up."""
        shared = self.covariance[:, columns]
        slopes = (1 - chance) * np.linalg.solve(shared[:, :, columns], shared).swapaxes(1, 2)
        beta = self.coefficients - (slopes @ self.coefficients[:, columns, None])[..., 0]
        covariance = self.covariance - (1 - 1e-6) * slopes @ shared  # which stays invertible
        return replace(self, coefficients=beta, covariance=covariance)


def fit_level_regression(
    values: np.ndarray,
    design: Design,
    trust: np.ndarray | float = 1.0,
    robust: bool = True,
    least_deviation: float = 0.0,
) -> LevelFit:
    """`values` are (slots, rows) with NaN at gaps. Every slot has an observation.

    `trust` weighs the values. Unless `robust`, the noise is normal, and so effects are on the mean.
    """
    seen, (slots, rows, k) = ~np.isnan(values), design.columns.shape
    trust, unit = seen * np.maximum(trust, 1e-6), values[seen].std() or 1.0
    centre = values.mean(axis=1, keepdims=True, where=seen)
    means, deviations = design.by_column(lambda block: block.known or (0.0, 0.0)).T / unit
    target = np.where(seen, (values - centre) / unit - design.columns @ means, 0.0)
    priors = Priors(
        blocks=np.array([each.prior for each in design.blocks], float),
        own=np.ones(k),
        owners=design.owners,
        is_sparse=design.by_column(lambda block: block.sparse),
        known=deviations**2,
    )
    found = Estimates(
        coefficients=np.zeros((slots, k)),
        covariance=np.zeros((slots, k, k)),
        variances=np.zeros(k),
        noise=np.full(slots, 0.3),
        level=np.zeros((slots, rows)),
        residuals=np.zeros((slots, rows)),
        weights=trust.copy(),
        stiffness=np.ones((slots, 1)) * (np.arange(rows) < rows - 1),
    )
    table = np.concatenate([design.columns, target[..., None]], axis=2)
    least_noise = max((least_deviation / unit) ** 2, LEAST_NOISE)
    step_ratio = regress(table, trust, priors, least_noise, robust, found)
    return LevelFit(
        coefficients=unit * (found.coefficients + means),
        covariance=unit**2 * found.covariance * found.noise[:, None, None],
        level=centre + unit * found.level,
        residuals=np.where(seen, unit * found.residuals, np.nan),
        deviation=unit * np.sqrt(found.noise),
        step_ratio=step_ratio,
        priors=found.variances,
        inflation=SANDWICH if robust else 1.0,
        counts=trust.sum(axis=1),
        standardised=found,
    )
