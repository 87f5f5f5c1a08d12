"""Searching ranges of orders, in one family of models or across several."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.limits import MAX_WORK
from lagwise.core.series import regular
from lagwise.core.transform import Transform
from lagwise.errors import DataError, LagwiseError, LimitError, SpecError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import MAX_MODELS, CancelledError, Estimator, Stop, refit
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Model, Orders, Preprocessing, whole_numbers

ORIGINS = 6  # of the forecasts that families are compared on


@dataclass(frozen=True)
class SearchSpace:
    p: tuple[int, ...]
    q: tuple[int, ...]
    P: tuple[int, ...] = (0,)
    Q: tuple[int, ...] = (0,)
    constants: tuple[bool, ...] | None = None  # None: whatever suits the family
    stepwise: bool = False

    def axes(self, preprocessing: Preprocessing) -> tuple[tuple[Any, ...], ...]:
        seasonal = (self.P, self.Q) if preprocessing.period > 1 else ((0,), (0,))
        constants = self.constants or preprocessing.constants
        if preprocessing.d + preprocessing.D > 1 and False in constants:
            constants = (False,)
        return (self.p, self.q, *seasonal, constants)


class Search:
    """One run. Another thread may read `found` and `progress`, or set `stop`, while it goes."""

    def __init__(self, estimators: Sequence[Estimator], grid: SearchSpace) -> None:
        self.estimators = estimators
        self.grid = grid
        self.stop = Stop()
        self.found: dict[Preprocessing, list[Estimate]] = {
            each.problem.preprocessing: [] for each in estimators
        }
        self.errors: dict[Preprocessing, float] = {}  # out-of-sample MAE
        self._done: set[Estimate] = set()
        self._first = [self._first_models(each) for each in estimators]
        plans = [each.plan(first) for each, first in zip(estimators, self._first, strict=True)]
        self._planned = sum(len(plan.models) for plan in plans)
        self.work = sum(plan.work for plan in plans)
        if self.work > MAX_WORK:
            raise LimitError(
                f"{self._planned:,} models in {len(estimators)} families would take too long. "
                "Narrow the ranges, search stepwise, or try fewer differences and transforms."
            )

    @property
    def progress(self) -> tuple[int, int]:
        """Models fitted and planned so far, counting the nested ones."""
        return len(self._done), max(self._planned, len(self._done))

    def run(self, threads: int | None = None) -> None:
        """Returns early, with what has been fitted, once `stop` is set."""
        with suppress(CancelledError):
            for estimator, first in zip(self.estimators, self._first, strict=True):
                family = estimator.problem.preprocessing
                best = self._best_with(estimator, first, threads)
                before = None
                with suppress(LimitError):  # the walk has reached models that are too large
                    while self.grid.stepwise and best is not before:
                        around = _neighbours(best.orders, self.grid.axes(family))
                        best, before = self._best_with(estimator, around, threads), best
                if len(self.estimators) > 1:
                    self.errors[family] = error_ahead(best)

    def ranked(self) -> list[Estimate]:
        """Families by their forecast error, and the models of each by AICc."""
        families = sorted(self.found, key=lambda family: self.errors.get(family, math.inf))
        return [each for family in families for each in sorted(self.found[family], key=_rank)]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(self._row, self.ranked()))

    def _row(self, estimate: Estimate) -> dict[str, Any]:
        p, q, P, Q, constant, _ = estimate.orders
        family = estimate.preprocessing
        row: dict[str, Any] = {"p": p, "d": family.d, "q": q, "P": P, "D": family.D, "Q": Q}
        row["constant"] = constant
        for name in ("loglik", "aic", "aicc", "bic"):
            row[name] = getattr(estimate, name) if math.isfinite(estimate.loglik) else math.nan
        row["status"] = estimate.status
        if len(self.found) > 1:
            row |= {"transform": family.transform.label, "group_mae": self.errors.get(family)}
        return row

    def _first_models(self, estimator: Estimator) -> list[Orders]:
        preprocessing = estimator.problem.preprocessing
        axes = self.grid.axes(preprocessing)
        for corner in (min, max):
            Model(preprocessing, Orders(*map(corner, axes)))  # refuses invalid ranges
        if self.grid.stepwise:
            # Hyndman and Khandakar's (2008) four, moved into the ranges.
            usual = ((2, 2, 1, 1), (0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1))
            return [Orders(*map(_nearest, axes, (*orders, True))) for orders in usual]
        if (size := math.prod(map(len, axes))) > MAX_MODELS:
            raise LimitError(
                f"The ranges hold {size:,} models and "
                f"the limit is {MAX_MODELS:,}. Narrow them, or search stepwise."
            )
        return [Orders(*orders) for orders in product(*axes)]

    def _best_with(
        self, estimator: Estimator, wanted: list[Orders], threads: int | None
    ) -> Estimate:
        """Of the family, once the wanted models are fitted too."""
        found = self.found[estimator.problem.preprocessing]
        new = set(wanted) - {each.orders for each in found}

        def keep(estimate: Estimate) -> None:
            self._done.add(estimate)
            if estimate.orders in new:
                found.append(estimate)

        estimator.estimate_all(new, self.stop, keep, threads)
        return min(found, key=_rank)


def _rank(estimate: Estimate) -> tuple[Any, ...]:
    return estimate.score, estimate.aicc, estimate.orders


def _nearest(axis: Sequence[Any], wanted: int) -> Any:
    return min(axis, key=lambda value: abs(value - wanted))


def _neighbours(orders: Orders, axes: Sequence[Sequence[Any]]) -> list[Orders]:
    """One step along any axis, or along p and q, or P and Q, together."""
    places = [axis.index(value) for axis, value in zip(axes, orders[:5], strict=True)]
    near = [axis[max(at - 1, 0) : at + 2] for axis, at in zip(axes, places, strict=True)]
    return [
        *(orders._replace(p=p, q=q) for p, q in product(*near[:2])),
        *(orders._replace(P=P, Q=Q) for P, Q in product(*near[2:4])),
        *(orders._replace(constant=constant) for constant in near[4]),
    ]


def error_ahead(estimate: Estimate) -> float:
    """Mean absolute error, in original units, of refits that forecast the last fifth."""
    problem = estimate.problem
    preprocessing = estimate.preprocessing
    series = problem.series
    stretch = max(len(series) // 5, 1)
    horizon = min(max(preprocessing.period, 6), stretch)
    errors = []
    for cut in np.unique(
        np.linspace(len(series) - stretch, len(series) - horizon, ORIGINS, dtype=int)
    ):
        try:
            past = refit(
                estimate, lenient_problem(series.iloc[:cut], preprocessing, problem.inputs)
            )
            ahead = preprocessing.transform.invert(past.predict(horizon)[0])
        except LagwiseError:
            return math.inf
        errors.append(np.abs(series.iloc[cut : cut + horizon] - ahead))
    error = float(pd.concat(errors).mean())
    return error if estimate.usable and math.isfinite(error) else math.inf


def possible(
    preprocessings: Iterable[Preprocessing], prepare: Callable[[Preprocessing], Estimator]
) -> list[Estimator]:
    """The families that the data allow. If there is none, the first one's reason is raised."""
    estimators = []
    reasons = []
    for preprocessing in dict.fromkeys(preprocessings):
        try:
            estimators.append(prepare(preprocessing))
        except DataError as error:
            reasons.append(error)
    if not estimators:
        raise reasons[0]
    return estimators


def search(
    series: Any,
    p: int | Iterable[int] = range(4),
    d: int | Iterable[int] = 1,
    q: int | Iterable[int] = range(4),
    P: int | Iterable[int] = range(3),
    D: int | Iterable[int] = 1,
    Q: int | Iterable[int] = range(3),
    period: int | None = None,
    log: bool | Iterable[bool] = False,
    boxcox: float | Iterable[float | None] | None = None,
    shift: float = 0,
    constant: bool | Iterable[bool] = False,
    regressors: Any = None,
    *,
    stepwise: bool = False,
    threads: int | None = None,
) -> pd.DataFrame:
    """Fit every model in the ranges and list them, best first; see docs/api.md."""
    series, period = regular(series, period, regressors)
    transforms = [Transform.of(*pair, shift) for pair in product(_each(log), _each(boxcox))]
    seasonal = _axis("D", D) if period > 1 else (0,)
    preprocessings = [
        Preprocessing(*parts, period) for parts in product(transforms, _axis("d", d), seasonal)
    ]
    constants = tuple(sorted(map(bool, _axis("constant", constant))))
    grid = SearchSpace(
        _axis("p", p), _axis("q", q), _axis("P", P), _axis("Q", Q), constants, stepwise
    )
    run = Search(
        possible(preprocessings, lambda one: Estimator(PreparedSeries(series, one, regressors))),
        grid,
    )
    run.run(threads)
    best = run.ranked()[0]
    best.problem.require_enough(best.orders)
    return run.table()


def _each(given: Any) -> list[Any]:
    return (list(given) or [None]) if isinstance(given, Iterable) else [given]


def _axis(name: str, given: Any) -> tuple[int, ...]:
    values = tuple(sorted(set(whole_numbers(name, given))))
    if not values:
        raise SpecError(f"The range of {name} is empty. Give at least one value.")
    return values
