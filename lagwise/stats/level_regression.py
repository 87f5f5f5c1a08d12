"""Robust ridge regression around a local level, with the penalties set by the marginal likelihood.

    value = level + columns · coefficients + noise,   the level being a random walk

Several such regressions, one for each slot of the day, are solved at once and share their
penalties. Noise and level steps follow Student's t, so outliers and shifts do not bend the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg.lapack import dpttrf, dpttrs

ROUNDS = 5  # one fewer where several slots pool their evidence
LARGE = 500  # values
NOISE_DOF, STEP_DOF, COEFFICIENT_DOF = 4.0, 8.0, 2.0
INERTIA = 0.3  # parameters' worth of evidence that keeps a penalty where it is
SANDWICH = 1.5  # Student's weights understate a coefficient's variance by this, on normal noise
LIVELIER = (1, 4, 30, 300, 1e4)  # multiples of the step ratio
LEAST_NOISE = 1e-8  # of the values' variance, so that an exact fit stays solvable


class Block(NamedTuple):
    """Columns whose coefficients share one prior variance."""

    component: str
    columns: np.ndarray  # (rows, k), or (slots, rows, k) where they differ by slot
    prior: float = 1.0  # where that variance starts, in units of the noise's
    sparse: bool = False  # a few of the coefficients may be far larger than the rest
    log_odds: float | None = None  # that the effect exists, before the data; None for certain
    chances: np.ndarray | float = 1.0  # that each column's does, where a screen has chosen it
    known: tuple[float, float] | None = (
        None  # the prior's mean and deviation, if given from outside
    )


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
    weights: np.ndarray  # (slots, rows), of the values
    stiffness: np.ndarray  # (slots, rows - 1), the same for the level's steps

    def evidence(self, columns: np.ndarray, part: np.ndarray, most: float = np.inf) -> float:
        """Twice the log of the Bayes factor for some columns, per slot. `part` is their effect.

        This is Savage and Dickey's ratio, less what a livelier level would explain in their place.
        No value adds more than `most` to it.
        """
        beta, covariance = self.coefficients[:, columns], self.covariance[:, columns][:, :, columns]
        wald = np.sum(beta * np.linalg.solve(covariance, beta[..., None])[..., 0], axis=1)
        prior = np.log(np.outer(self.deviation**2, self.priors[columns])).sum(axis=1)
        shares = self.weights * (part / self.deviation[:, None]) ** 2 + 1e-300
        shares *= (wald / shares.sum(axis=1))[:, None]
        wald = np.minimum(shares, most * self.inflation).sum(axis=1)
        freedom = np.maximum(self.counts - 1, 1)
        alone = np.nan_to_num(self.residuals) + self.level + part
        alone = (alone - alone.mean(axis=1, keepdims=True)) / self.deviation[:, None]
        deviances = [self._deviance(alone, self.step_ratio * each, freedom) for each in LIVELIER]
        gain = freedom * np.log1p(wald / freedom) - deviances[0] + np.min(deviances, axis=0)
        gain = freedom * np.log1p(np.expm1(gain / freedom) / self.inflation)
        return float(np.mean(gain + np.linalg.slogdet(covariance)[1] - prior))

    def averaged(self, columns: np.ndarray, chance: float) -> "LevelFit":
        """Averaged with the fit in which these columns have no effect, and the others make up."""
        shared = self.covariance[:, columns]
        slopes = (1 - chance) * np.linalg.solve(shared[:, :, columns], shared).swapaxes(1, 2)
        beta = self.coefficients - (slopes @ self.coefficients[:, columns, None])[..., 0]
        covariance = self.covariance - (1 - 1e-6) * slopes @ shared  # which stays invertible
        return replace(self, coefficients=beta, covariance=covariance)

    def _deviance(self, values: np.ndarray, step_ratio: float, freedom: np.ndarray) -> np.ndarray:
        """Minus twice the log-likelihood of a local level alone, but for a constant."""
        diagonal, below = _factorised(self.weights, self.stiffness / step_ratio)
        level = dpttrs(diagonal, below, (values * self.weights).ravel())[0].reshape(values.shape)
        squares = np.maximum(np.sum(self.weights * values * (values - level), axis=1), 1e-12)
        determinant = np.log(diagonal).reshape(values.shape).sum(axis=1)
        return freedom * np.log(squares) + determinant + (values.shape[1] - 1) * np.log(step_ratio)


def stacked(blocks: Sequence[Block], slots: int) -> np.ndarray:
    """The design as (k, slots, rows)."""
    rows = blocks[0].columns.shape[-2]
    return np.concatenate(
        [
            np.moveaxis(np.broadcast_to(each.columns, (slots, rows, each.columns.shape[-1])), 2, 0)
            for each in blocks
        ]
    )


def fit_level_regression(
    values: np.ndarray,
    blocks: Sequence[Block],
    trust: np.ndarray | float = 1.0,
    robust: bool = True,
    least_deviation: float = 0.0,
) -> LevelFit:
    """`values` are (slots, rows) with NaN at gaps. Every slot has an observation.

    `trust` weighs the values. Unless `robust`, the noise is normal, and so effects are on the mean.
    """
    seen = ~np.isnan(values)
    trust = seen * np.maximum(trust, 1e-6)
    centre, unit = np.nanmean(values, axis=1, keepdims=True), np.nanstd(values) or 1.0
    least_noise = max((least_deviation / unit) ** 2, LEAST_NOISE)
    priors, design = _Priors(blocks, least_noise, unit), stacked(blocks, len(values))
    target = np.where(seen, (values - centre) / unit - np.tensordot(priors.means, design, 1), 0.0)
    table = np.ascontiguousarray(np.concatenate([design, target[None]]))
    weights, stiffness, step_ratio = trust, np.ones_like(target[:, 1:]), 0.3
    columns, is_large = table.swapaxes(0, 1), target.size > LARGE
    stride = 5 if is_large else 1  # of the rows from which a trace is estimated
    for rounds_left in reversed(range(ROUNDS - (len(values) > 1))):
        smooth = _smoothed(table, weights, stiffness / step_ratio).swapaxes(0, 1)
        weighted = columns - smooth
        weighted *= weights[:, None]
        gram = columns @ weighted.swapaxes(1, 2)
        beta, covariance, noise, used = priors.solve(gram, trust.sum(axis=1) - 1)
        mix = np.concatenate([-beta, np.ones((len(beta), 1))], axis=1)[:, None]
        level = (mix @ smooth)[:, 0]
        residuals = (mix @ columns)[:, 0] - level
        if not rounds_left:
            break
        steps = np.diff(level)
        # MacKay's update: what each part explains, over the parameters that it spends.
        some = (each[:, :-1, ::stride].copy() for each in (smooth, weighted))
        shared = stride * np.sum(covariance * (next(some) @ next(some).swapaxes(1, 2)))
        spent = max(seen.sum() * np.sqrt(step_ratio / (step_ratio + 4)) - shared, 0.0)
        left = max(seen.sum() - len(values) - spent - used, 1.0)
        wander = np.sum(stiffness * steps**2 / noise[:, None]) / step_ratio
        scatter = np.sum(weights * residuals**2 / noise[:, None])
        change = (wander + INERTIA) / (spent + INERTIA) * (left + INERTIA) / (scatter + INERTIA)
        step_ratio = float(np.clip(step_ratio * change**1.5, 1e-5, 10.0))
        if robust:
            spread = _typical(np.where(trust > 0.5, residuals, np.nan)).clip(np.sqrt(least_noise))
            weights = trust * _student_weights(residuals / spread, NOISE_DOF)
        stiffness = _student_weights(steps / np.sqrt(noise * step_ratio)[:, None], STEP_DOF)
    return LevelFit(
        unit * (beta + priors.means),
        unit**2 * covariance * noise[:, None, None],
        centre + unit * level,
        np.where(seen, unit * residuals, np.nan),
        unit * np.sqrt(noise),
        step_ratio,
        priors.variance,
        SANDWICH if robust else 1.0,
        trust.sum(axis=1),
        weights,
        stiffness,
    )


class _Priors:
    """The prior variance of each coefficient, as its block's times its own multiple."""

    def __init__(self, blocks: Sequence[Block], least_noise: float, unit: float) -> None:
        self._least_noise = least_noise
        sizes = [each.columns.shape[-1] for each in blocks]
        self._block = np.repeat(np.arange(len(blocks)), sizes)
        self._sparse = np.repeat([each.sparse for each in blocks], sizes)
        self._shared = np.array([each.prior for each in blocks], float)
        self._own = np.ones(len(self._block))
        known = np.repeat([each.known or (0.0, 0.0) for each in blocks], sizes, axis=0) / unit
        self.means, self._known, self._noise = known[:, 0], known[:, 1] ** 2, 0.3

    def solve(
        self, gram: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Coefficients, their covariance over the noise, the noise, and the parameters used."""
        for _ in range(2):
            learnt = self._shared[self._block] * self._own
            variance = self.variance = np.where(self._known, self._known / self._noise, learnt)
            covariance = np.linalg.inv(gram[:, :-1, :-1] + np.diag(1 / variance))
            beta = (covariance @ gram[:, :-1, -1:])[..., 0]
            squares = gram[:, -1, -1] - np.sum(beta * gram[:, :-1, -1], axis=1)
            noise = np.maximum(squares / np.maximum(counts, 1), self._least_noise)
            size = np.mean(beta**2 / noise[:, None], axis=0) / variance
            used = np.maximum(1 - covariance.diagonal(0, 1, 2).mean(axis=0) / variance, 0.0)
            self._learn(size, used)
            self._noise = noise.mean()
        return beta, covariance, noise, float(used.sum() * len(gram))

    def _learn(self, size: np.ndarray, used: np.ndarray) -> None:
        own = (COEFFICIENT_DOF + size * self._own) / (COEFFICIENT_DOF + used)
        own = np.where(self._sparse, own, 1.0)
        sizes = np.bincount(self._block, size * self._own / own, len(self._shared))
        uses = np.bincount(self._block, used, len(self._shared))
        self._own = own
        self._shared = np.clip(self._shared * (sizes + INERTIA) / (uses + INERTIA), 1e-8, 1e8)


def _factorised(weights: np.ndarray, stiffness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The level's precision: one tridiagonal system for all the slots."""
    links = np.concatenate([stiffness, np.zeros((len(stiffness), 1))], axis=1).ravel()
    return dpttrf(weights.ravel() + links + np.r_[0.0, links[:-1]], -links[:-1])[:2]


def _smoothed(table: np.ndarray, weights: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """The level that each column would have alone."""
    diagonal, below = _factorised(weights, stiffness)
    weighted = (table * weights).reshape(len(table), -1).T
    return dpttrs(diagonal, below, weighted, overwrite_b=True)[0].T.reshape(table.shape)


def _typical(errors: np.ndarray) -> np.ndarray:
    """Each slot's deviation, from the median size of its errors."""
    sizes = np.sort(np.abs(errors), axis=1)  # gaps go last; `nanmedian` is far slower
    middle = np.sum(~np.isnan(errors), axis=1, keepdims=True) // 2
    return np.nan_to_num(np.take_along_axis(sizes, middle, axis=1)) / special.ndtri(0.75)


def _student_weights(sizes: np.ndarray, dof: float) -> np.ndarray:
    return np.maximum((dof + 1) / (dof + sizes**2), 1e-6)
