"""One model of boosted trees for all the series of a table, on a bounded sample of examples.

An example is a series, an origin and a step ahead. A ridge regression gives a first forecast, trees
mend its median, and further trees give the 10% and 90% quantiles.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lagwise.core import mixture
from lagwise.pooling.calendar import SharedCalendar
from lagwise.pooling.drivers import PooledDrivers
from lagwise.pooling.features import Examples, Features, categories, cycle_of
from lagwise.pooling.matrix import CHUNK_CELLS, Matrix

MOST_EXAMPLES, FEWEST_EXAMPLES = 60_000, 1_000
MEDIAN_ROUNDS, BAND_ROUNDS = 90, 20
RIDGE = 0.01  # times the number of examples
RECENCY = 2.0  # the log of how much likelier the latest value is to be an example than the first
SETTINGS = {
    "learning_rate": 0.13,
    "num_leaves": 31,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "lambda_l2": 10.0,
    "cat_smooth": 100.0,
    "num_threads": 1,  # with more, the sums' order and so the forecast would depend on the machine
    "verbose": -1,
}
_DEVIATES = special.stdtrit(5, mixture.SHARES)[:, None] / special.stdtrit(5, 0.9)


@dataclass(frozen=True, eq=False)
class Linear:
    centre: np.ndarray
    weights: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, features: np.ndarray, target: np.ndarray, weights: np.ndarray) -> "Linear":
        centre = np.ma.masked_invalid(features).mean(axis=0).filled(0)
        known = np.nan_to_num(features - centre)
        gram, mean = known.T @ (known * weights[:, None]), np.average(target, weights=weights)
        gram = gram + np.diag(RIDGE * gram.diagonal() + 1e-6)
        return cls(centre, np.linalg.solve(gram, (weights * (target - mean)) @ known), mean)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.nan_to_num(features - self.centre) @ self.weights + self.intercept


@dataclass(frozen=True, eq=False)
class Trees:
    linear: Linear
    median: Any  # LightGBM's boosters
    low: Any
    high: Any
    seen: tuple[float, float]  # the range of the scaled values

    def tables(self, examples: Examples) -> np.ndarray:
        """Quantiles as `core/mixture.py` has them, with a column for each example."""
        features = _with_linear(examples.features, self.linear)
        middle = features[:, -1] + self.median.predict(features, num_threads=1)
        features[:, -1] = middle
        low, high = (
            middle + each.predict(features, num_threads=1) for each in (self.low, self.high)
        )
        low, middle, high = examples.restored(np.sort([low, middle, high], axis=0).clip(*self.seen))
        return middle + _DEVIATES * np.where(_DEVIATES < 0, middle - low, high - middle)


def train(
    learnt: Matrix,
    matrix: Matrix,
    drivers: PooledDrivers,
    calendar: SharedCalendar,
    effort: float = 1.0,
) -> Trees | None:
    """On the periods of `learnt`; None if they give too few examples.

    `effort` scales the sample, and beyond 1 the number of trees.
    """
    import lightgbm  # which takes a second, and workers never need it

    random = np.random.default_rng(0)
    rows = np.sort(random.permutation(len(matrix))[: max(CHUNK_CELLS // len(matrix.calendar), 1)])
    source = Features(matrix, rows, drivers, calendar)
    series, origins, steps = _drawn(learnt, rows, round(min(effort, 1.5) * MOST_EXAMPLES), random)
    examples = source.examples(series, origins, steps)
    target = examples.scaled(source.values[series, origins + steps])
    is_known = np.isfinite(target)
    if is_known.sum() < FEWEST_EXAMPLES:
        return None
    features, target = examples.features[is_known], target[is_known]
    weights = examples.weights[is_known]
    linear = Linear.fit(features.astype(float), target, weights)
    features, kinds = _with_linear(features, linear), list(range(len(categories(matrix))))

    def boosted(share: float, rounds: int, start: np.ndarray, **settings: Any) -> Any:
        data = lightgbm.Dataset(features, target - start, weight=weights, categorical_feature=kinds)
        objective = {"objective": "quantile", "alpha": share}
        return lightgbm.train(SETTINGS | objective | settings, data, rounds)

    median = boosted(0.5, round(MEDIAN_ROUNDS * max(effort, 1)), features[:, -1])
    features[:, -1] += median.predict(features, num_threads=1)
    low, high = (
        boosted(x, BAND_ROUNDS, features[:, -1], num_leaves=15, learning_rate=0.2)
        for x in (0.1, 0.9)
    )
    return Trees(linear, median, low, high, (float(target.min()), float(target.max())))


def _with_linear(features: np.ndarray, linear: Linear) -> np.ndarray:
    return np.c_[features, linear.predict(features).astype(np.float32)]


def _drawn(
    learnt: Matrix, rows: np.ndarray, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Series, origins and steps, with recent values more often than old ones.

    Where there are plenty, origins fall at the same time of the day or week as the last period.
    """
    cycle, horizon, periods = cycle_of(learnt), learnt.horizon, learnt.periods
    series, targets = np.nonzero(~np.isnan(learnt.values[rows]))
    if not len(series):
        return series, series, series
    recency = np.exp(RECENCY * targets / periods)
    count = min(count, len(series) * min(horizon, 6))
    at = random.choice(len(series), count, p=recency / recency.sum())
    series, targets, steps = series[at], targets[at], random.integers(1, horizon + 1, count)
    if (
        learnt.frequency.days < 2
        and cycle <= horizon
        and len(recency) * horizon / cycle > count / 3
    ):
        steps += (targets - steps - periods + 1) % cycle
        steps -= cycle * (steps > horizon)
    is_inside = targets - steps >= 2
    return series[is_inside], (targets - steps)[is_inside], steps[is_inside]
