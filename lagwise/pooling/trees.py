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
from lagwise.pooling.features import Examples, Features, Wanted, categories, cycle_of
from lagwise.pooling.matrix import CHUNK_CELLS, Matrix

FEWEST_EXAMPLES = 1_000
BAND_EXAMPLES = 20_000  # at most; the bands' trees are small
RIDGE = 0.03  # times the number of examples
RECENCY = 2.0  # the log of how much likelier the latest value is to be an example than the first
FEW = 16  # series
COMMON = {
    "feature_fraction": 0.4,
    "max_bin": 63,
    "bin_construct_sample_cnt": 10_000,
    "lambda_l2": 10.0,
    "cat_smooth": 100.0,
    "num_threads": 1,  # with more, the sums' order and so the forecast would depend on the machine
    "verbose": -1,
}
# Huber's loss with a narrow middle is least near the median, and trains faster than the absolute.
MEDIAN = {"objective": "huber", "alpha": 0.3, "learning_rate": 0.3, "num_iterations": 80}
# A few series' examples share their days, which freely chosen splits would learn by heart.
MEDIAN_OF_FEW = MEDIAN | {"learning_rate": 0.12, "num_iterations": 300, "extra_trees": True}
BAND = {"objective": "quantile", "learning_rate": 0.25, "num_iterations": 15, "num_leaves": 15}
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
        low, high = (
            middle + each.predict(features, num_threads=1) for each in (self.low, self.high)
        )
        low, middle, high = examples.restored(np.sort([low, middle, high], axis=0).clip(*self.seen))
        return middle + _DEVIATES * np.where(_DEVIATES < 0, middle - low, high - middle)


def train(
    learnt: Matrix, matrix: Matrix, drivers: PooledDrivers, calendar: SharedCalendar, count: int
) -> Trees | None:
    """On at most `count` examples from the periods of `learnt`; None if they give too few."""
    import lightgbm  # which takes a second, and workers never need it

    random = np.random.default_rng(0)
    rows = np.sort(random.permutation(len(matrix))[: max(CHUNK_CELLS // len(matrix.calendar), 1)])
    source = Features(matrix, rows, drivers, calendar)
    wanted = _drawn(learnt, rows, count, random)
    examples = source.examples(wanted)
    target = examples.scaled(wanted.at_target(source.values))
    is_known = np.isfinite(target)
    if is_known.sum() < FEWEST_EXAMPLES:
        return None
    target, weights = target[is_known], examples.weights[is_known]
    linear = Linear.fit(examples.features[is_known].astype(float), target, weights)
    features = _with_linear(examples.features[is_known], linear)
    kinds = list(range(len(categories(matrix))))
    errors = target - features[:, -1]
    data = lightgbm.Dataset(features, errors, weight=weights, categorical_feature=kinds)

    common = COMMON | {"min_data_in_leaf": 50 + learnt.horizon}  # more than one origin's examples
    median = lightgbm.train(common | (MEDIAN_OF_FEW if len(matrix) <= FEW else MEDIAN), data)
    some = np.arange(0, len(errors), len(errors) // BAND_EXAMPLES + 1)
    data = data.subset(some.tolist()).construct()
    data.set_label(errors[some] - median.predict(features[some], num_threads=1))
    low, high = (lightgbm.train(common | BAND | {"alpha": share}, data) for share in (0.1, 0.9))
    return Trees(linear, median, low, high, (float(target.min()), float(target.max())))


def _with_linear(features: np.ndarray, linear: Linear) -> np.ndarray:
    return np.c_[features, linear.predict(features).astype(np.float32)]


def _drawn(learnt: Matrix, rows: np.ndarray, count: int, random: np.random.Generator) -> Wanted:
    """Distinct series, origins and steps, with recent values more often than old ones.

    Where there are plenty, origins fall at the same time of the day or week as the last period.
    """
    cycle, horizon, periods = cycle_of(learnt), learnt.horizon, learnt.periods
    series, targets = np.nonzero(~np.isnan(learnt.values[rows]))
    if not len(series):
        return Wanted(series, series, series)
    recency = np.exp(RECENCY * targets / periods)
    count = min(count, len(series) * min(horizon, 6))
    at = random.choice(len(series), count, p=recency / recency.sum())
    series, targets, steps = series[at], targets[at], random.integers(1, horizon + 1, count)
    has_plenty = len(recency) * horizon / cycle > count / 3
    if learnt.frequency.days < 2 and cycle <= horizon and has_plenty:
        steps += (targets - steps - periods + 1) % cycle
        steps -= cycle * (steps > horizon)
    drawn = np.array([series, targets - steps, steps])[:, targets - steps >= 2]
    shape = (len(rows), periods, horizon + 1)
    return Wanted(*np.unravel_index(np.unique(np.ravel_multi_index(drawn, shape)), shape))
