"""Finds optima, each from those of the models nested in it.

A model's result depends only on the data and its orders: not on the ranges searched, the order
of work or the number of threads. It never scores below a nested model, as it starts from them.
"""

import math
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.limits import LONG, MAX_WORK, MOST_GAPPY_WORK
from lagwise.core.memo import once, remembered
from lagwise.core.series import fill_gaps
from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError, LimitError
from lagwise.kernel.optimise import minimise
from lagwise.kernel.workspace import allocate
from lagwise.sarima import starts
from lagwise.sarima.coordinates import maximise_jointly
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Orders

MAX_MODELS = 2000
MANY_REGRESSORS = 8
MAX_THREADS = 8  # models wait for their parents, so more would idle
JOINT_WORK = 1e7  # of a descent in Python, however short the series


class Plan(NamedTuple):
    models: list[Orders]
    work: float


class CancelledError(Exception):
    pass


class Stop:
    """A flag that compiled code can read in the middle of a fit."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.bool_)

    def set(self) -> None:
        self.flag[0] = True

    def __bool__(self) -> bool:
        return bool(self.flag[0])


NEVER = Stop()
_NO_FACTORS = np.zeros((0, 3))


def maximise_likelihood(
    problem: PreparedSeries,
    orders: Orders,
    points: Sequence[Any],
    factors: np.ndarray = _NO_FACTORS,
    stop: Stop = NEVER,
) -> Estimate:
    """The best optimum that is reached from the given free parameters.

    The last of them first get the common `factors` of `starts.explorers`.
    """
    table = np.array(points, float)
    if orders.skipped:
        distinct = dict.fromkeys(map(tuple, table))
        return maximise_jointly(*(Estimate(problem, orders, np.array(x)) for x in distinct))
    shape = problem.shape(orders)
    data = problem.kernel_data(orders.constant)
    found = np.zeros((2, orders.size))
    squares, converged = minimise(
        shape, data, *allocate(shape, data), table, factors, found, stop.flag
    )
    if stop:
        raise CancelledError
    loglik = problem.loglik(squares) - problem.n_observed * math.log(problem.scale)
    estimate = Estimate(problem, orders, found[0], loglik, converged)
    return maximise_jointly(estimate) if problem.deltas else estimate  # The kernel holds the δ.


def refit(estimate: Estimate, problem: PreparedSeries) -> Estimate:
    """The same model on other data, from the known optimum and from zero."""
    problem.require_enough(estimate.orders)
    problem = problem.filtered_like(estimate.problem)
    return maximise_likelihood(problem, estimate.orders, [estimate.x, np.zeros_like(estimate.x)])


class Estimator:
    """Remembers every optimum of one problem. Safe to share between threads."""

    def __init__(self, problem: PreparedSeries, explore: bool = True) -> None:
        """Without `explore`, only nested optima are starts: quicker, but it misses peaks."""
        self.problem = problem
        self._explore = explore
        self._known: dict[Orders, Estimate] = {}
        self._locks: dict[Orders, threading.Lock] = {}

    def estimate(self, orders: Orders, stop: Stop = NEVER) -> Estimate:
        if orders not in self._known:
            with self._locks.setdefault(orders, threading.Lock()):
                if orders not in self._known:
                    self._known[orders] = self._find(orders, stop)
        return self._known[orders]

    def fit(self, orders: Orders) -> Estimate:
        """As `estimate`, on all cores, and refusing a model that the data or limits rule out."""
        self.problem.require_enough(orders)
        if orders not in self._known:
            self.estimate_all([orders])
        return self._known[orders]

    @property
    def stand_in(self) -> "Estimator":
        """The cheapest estimator whose models resemble this one's."""
        return self._cheaper.stand_in if self._cheaper and not self.problem.deltas else self

    def estimate_all(
        self,
        wanted: Iterable[Orders],
        stop: Stop = NEVER,
        each: Callable[[Estimate], None] = lambda _: None,
        threads: int | None = None,
    ) -> None:
        """Fit the wanted models on several threads, passing every result on as it comes."""
        planned = self.plan(wanted).models
        for constant in {orders.constant for orders in planned}:
            self.problem.kernel_data(constant)  # a bad regressor is refused before any work
        waiting = iter(planned)

        def take_turns() -> None:
            for orders in waiting:
                each(self.estimate(orders, stop))

        helpers = min(threads or os.cpu_count() or 1, len(planned), MAX_THREADS) - 1
        with ThreadPoolExecutor(max(helpers, 1)) as pool:
            running = [pool.submit(take_turns) for _ in range(helpers)]
            try:
                take_turns()
            finally:
                list(waiting)  # after an error or Ctrl-C the helpers must find nothing to do
            for helper in running:
                helper.result()

    def plan(self, wanted: Iterable[Orders]) -> Plan:
        """The wanted models and all that they start from, simplest first; refused if too many."""
        return self._plan(frozenset(wanted))

    @remembered(4)
    def _plan(self, wanted: frozenset[Orders]) -> Plan:
        planned: set[Orders] = set()
        waiting = list(wanted)
        while waiting and len(planned) <= MAX_MODELS:
            orders = waiting.pop()
            if orders not in planned:
                planned.add(orders)
                waiting += self._parents(orders)
        if len(planned) > MAX_MODELS:
            raise LimitError(
                f"That takes more than {MAX_MODELS:,} models, counting the nested ones that "
                "each starts from. Lower the orders, or search stepwise."
            )
        work = sum(map(self._work, planned))
        if work > MAX_WORK:
            raise LimitError(
                f"{len(planned):,} models of this size, counting nested ones, would take too long "
                f"on {self.problem.n_given:,} points. Lower P and Q, search stepwise, use a "
                "shorter date range, or model a long season with Fourier terms."
            )
        # Of equals in size the slowest go first, so that the threads finish together.
        period = self.problem.preprocessing.period
        return Plan(
            sorted(planned, key=lambda orders: (sum(orders[:5]), -orders.reach(period), orders)),
            work,
        )

    def _work(self, orders: Orders) -> float:
        """Filter steps, times the cost of one, times the passes of one iteration."""
        problem = self.problem
        n = len(self.problem.filled)
        period = problem.preprocessing.period
        reach = orders.reach(period) + 4
        ma_reach = orders.q + orders.Q * period + 4
        step = ma_reach**2 / 3 if problem.has_gaps else ma_reach
        passes = orders.size / 4 + 2 + problem.n_regressors / 8
        overhead = 0.0
        if problem.deltas:  # each coordinate then takes a pass of its own, called from Python
            passes += (orders.size + len(problem.deltas)) * (1 + problem.n_regressors / 4)
            overhead = JOINT_WORK
        sampled = min(n, LONG) * ma_reach + reach**2
        return overhead + passes * (n * step + 10 * sampled) * 10

    def _parents(self, orders: Orders) -> tuple[Orders, ...]:
        found = starts.parents(orders)
        if orders.constant and self._constant_may_be_needless:
            return (*found, orders._replace(constant=False))
        return found

    @once
    def _constant_may_be_needless(self) -> bool:
        """Under a transform the size of a mean depends on the units, which no result may."""
        problem = self.problem
        is_plain = self.problem.preprocessing.transform.lam is None
        is_small = is_plain and abs(problem.differenced.mean()) < problem.scale
        return bool(problem.preprocessing.lost or is_small)

    def _find(self, orders: Orders, stop: Stop) -> Estimate:
        zero = Estimate(self.problem, orders, np.zeros(sum(orders[:4])), -math.inf)
        if not self.problem.has_enough(orders):
            return zero
        nested = [self.estimate(parent, stop) for parent in self._parents(orders)]
        nested.sort(key=lambda parent: -parent.loglik)
        problem = nested[0].problem if nested else self.problem  # with the best δ so far

        def best_from(sources: list[Estimate], factors: np.ndarray = _NO_FACTORS) -> Estimate:
            points = [each.padded(orders) for each in sources or [zero]]
            return maximise_likelihood(problem, orders, points, factors, stop)

        if orders.skipped:
            return best_from([*nested, zero])
        if problem.deltas and not nested:
            problem.kernel_data(orders.constant)  # refuses a useless regressor
            return maximise_jointly(*(replace(zero, problem=x) for x in starts.decays(problem)))
        if self._cheaper:
            cheap = self._cheaper.estimate(orders, stop)
            if not (problem.has_gaps or problem.n_regressors > MANY_REGRESSORS):
                return best_from([*nested[:1], cheap])
            found = best_from([cheap])  # That has tried the nested optima on nearly the same data.
            return best_from(nested[:1]) if nested and found.loglik < nested[0].loglik else found
        if not self._explore:
            return best_from(nested)
        bases, factors = starts.explorers(orders)
        return best_from(nested + [self.estimate(base, stop) for base in bases], factors)

    @once
    def _cheaper(self) -> "Estimator | None":
        """Where passes are slow, the many starts run on a cheaper stand-in for the series.

        That is the series or its latest stretch, with the gaps filled and the regression taken out.
        """
        problem = self.problem
        preprocessing = self.problem.preprocessing
        n = len(problem.filled)
        is_wide = problem.n_regressors > MANY_REGRESSORS and n > 10 * problem.n_regressors
        is_gappy = problem.has_gaps and n * (preprocessing.period + 4) ** 2 > MOST_GAPPY_WORK / 5
        # A step around gaps is so slow that it should start from the whole series' optimum.
        window = n if is_gappy or n <= LONG else max(LONG // 2, 8 * preprocessing.period)
        if not (is_gappy or is_wide or n > max(LONG, 2 * window)):
            return None
        errors = problem.filled
        constant = not preprocessing.lost
        if problem.n_regressors:
            beta = problem.solve(Orders(constant=constant), np.zeros(0)).beta
            errors = errors - problem.levels(constant)[:n] @ beta
            errors = fill_gaps(np.where(problem.missing, np.nan, errors), preprocessing.period)
        try:
            sample = PreparedSeries(
                pd.Series(errors[-window:]), replace(preprocessing, transform=Transform())
            )
            sample.kernel_data(max(preprocessing.constants))
        except LagwiseError:  # the latest stretch may be flat
            return None
        return Estimator(sample, self._explore)
