"""Models worth trying, read from the ACF and PACF."""

from itertools import product

from lagwise.sarima.estimator import Estimator
from lagwise.sarima.spec import MAX_LAGS, Orders
from lagwise.stats.correlogram import Correlogram

BEST_FITTING = 3
MOST = 6


def highest_seasonal_order(differenced_points: int, period: int) -> int:
    """The P and Q worth suggesting: such a term learns from pairs of points a season apart."""
    seasons = differenced_points / period if period > 1 else 0
    return 0 if seasons < 1.5 else 1 if seasons < 3 else 2


def candidates(found: Correlogram, estimator: Estimator) -> list[Orders]:
    """The spikes propose orders. The best by BIC come first, then the most literal readings."""
    preprocessing = estimator.problem.preprocessing
    period, constant = preprocessing.period, not preprocessing.lost
    ps, qs = found.pacf.short_spikes(period), found.acf.short_spikes(period)
    short = {(0, 0), (1, 1), *((p, 0) for p in (1, 2, *ps)), *((0, q) for q in (1, 2, *qs))}
    seasonal, highest = {(0, 0)}, highest_seasonal_order(estimator.problem.n_observed, period)
    if highest and period <= min(len(found.acf.values), MAX_LAGS - 5):
        seasonal |= {(1, 0), (0, 1)}
    if highest > 1 and period <= 12:
        seasonal |= {(2, 0)} if 2 in found.pacf.seasonal_spikes(period) else set()
        seasonal |= {(0, 2)} if 2 in found.acf.seasonal_spikes(period) else set()
    pool = [estimator.estimate(Orders(*a, *b, constant)) for a, b in product(short, seasonal)]
    pool.sort(key=lambda each: (each.bic + each.score - each.aicc, each.orders))
    ranked = [each.orders for each in pool if each.usable]
    if not ranked:
        return []
    literal = [ranked[0]._replace(p=0, q=q) for q in qs[-1:]]
    literal += [ranked[0]._replace(p=p, q=0) for p in ps[-1:]]
    chosen = [*ranked[:BEST_FITTING], *(each for each in literal if each in ranked), *ranked]
    return list(dict.fromkeys(chosen))[:MOST]
