"""Models worth trying, read from the ACF and PACF."""

from dataclasses import dataclass
from itertools import product

from lagwise.errors import FitError, SpecError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.search import SearchSpace
from lagwise.sarima.selection import by_charged_aicc
from lagwise.sarima.spec import MAX_LAGS, Orders
from lagwise.stats.correlogram import Correlogram

BEST_FITTING = 3
MOST = 6
LONGEST_SEASONAL_MA = 60


@dataclass(frozen=True)
class Ranges:
    """The lowest and highest of each order to search."""

    p: tuple[int, int] = (0, 3)
    q: tuple[int, int] = (0, 3)
    P: tuple[int, int] = (0, 2)
    Q: tuple[int, int] = (0, 2)
    stepwise: bool = False

    def __post_init__(self) -> None:
        if not all(0 <= low <= high < 100 for low, high in (self.p, self.q, self.P, self.Q)):
            raise SpecError("A range runs backwards or out of bounds. Set its lower end first.")

    @property
    def grid(self) -> SearchSpace:
        p, q, P, Q = (tuple(range(a, b + 1)) for a, b in (self.p, self.q, self.P, self.Q))
        return SearchSpace(p, q, P, Q, stepwise=self.stepwise)


def small_orders(problem: PreparedSeries, longest_ar: int = 24) -> list[Orders]:
    """p + q ≤ 2 and P, Q ≤ 1, with each constant. Seasons over `longest_ar` get no AR term."""
    period = problem.preprocessing.period
    has_season = 1 < period < min(problem.n_observed, LONGEST_SEASONAL_MA + 1)
    Ps = (0, 1) if has_season and period <= longest_ar else (0,)
    Qs = (0, 1) if has_season else (0,)
    return [
        Orders(p, q, P, Q, constant)
        for p, q, P, Q in product(range(3), range(3), Ps, Qs)
        for constant in problem.preprocessing.constants
        if p + q <= 2
    ]


def pilot(problem: PreparedSeries) -> Estimate:
    """The small model with the lowest AICc. It is quick to find, and stands for its family.

    Where a fit is slow, the ARMA part is that of a cheaper stand-in for the series.
    """
    problem.require_enough(Orders(constant=min(problem.preprocessing.constants)))
    estimator = Estimator(problem, explore=False).stand_in
    if not (usable := [x for x in map(estimator.estimate, small_orders(problem)) if x.usable]):
        raise FitError("No SARIMA model could be fitted. Check the values, or load more of them.")
    best = min(usable, key=lambda each: each.aicc)
    if estimator.problem is problem:
        return best
    return best.held_on(problem)


def highest_seasonal_order(differenced_points: int, period: int) -> int:
    """The P and Q worth suggesting: such a term learns from pairs of points a season apart."""
    seasons = differenced_points / period if period > 1 else 0
    return 0 if seasons < 1.5 else 1 if seasons < 3 else 2


def candidates(found: Correlogram, estimator: Estimator) -> list[Orders]:
    """The spikes propose orders. The best come first, then the most literal readings."""
    preprocessing = estimator.problem.preprocessing
    period = preprocessing.period
    ps = found.pacf.short_spikes(period)
    qs = found.acf.short_spikes(period)
    short = {(0, 0), (1, 1), *((p, 0) for p in (1, 2, *ps)), *((0, q) for q in (1, 2, *qs))}
    seasonal = {(0, 0)}
    highest = highest_seasonal_order(estimator.problem.n_observed, period)
    if highest and period <= min(len(found.acf.values), MAX_LAGS - 5):
        seasonal |= {(1, 0), (0, 1)}
    if highest > 1 and period <= 12:
        if 2 * period in found.pacf.spikes:
            seasonal.add((2, 0))
        if 2 * period in found.acf.spikes:
            seasonal.add((0, 2))
    options = product(short, seasonal, preprocessing.constants)
    pool = (estimator.estimate(Orders(*a, *b, constant)) for a, b, constant in options)
    if not (ranked := [each.orders for each in by_charged_aicc(pool)]):
        return []
    literal = [ranked[0]._replace(p=0, q=q) for q in qs[-1:]]
    literal += [ranked[0]._replace(p=p, q=0) for p in ps[-1:]]
    chosen = [*ranked[:BEST_FITTING], *(each for each in literal if each in ranked), *ranked]
    return list(dict.fromkeys(chosen))[:MOST]
