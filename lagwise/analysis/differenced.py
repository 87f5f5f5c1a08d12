"""The training part under one transform and differencing, and the models that it points to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.analysis.choices import Ranges
from lagwise.analysis.parts import Parts
from lagwise.errors import LagwiseError, LimitError
from lagwise.exploring.correlogram import Correlogram, correlogram
from lagwise.exploring.stationarity import Stationarity, over_differencing, stationarity
from lagwise.exploring.suggestion import Suggestion
from lagwise.memo import once, remembered
from lagwise.model.candidates import candidates
from lagwise.model.estimator import Estimator
from lagwise.model.problem import lenient_problem
from lagwise.model.search import Search
from lagwise.model.spec import Family, Orders
from lagwise.series import difference, fill_gaps

QUICK = 2e10  # the most work in a search that starts by itself: seconds, not minutes


class Differenced:
    def __init__(self, parts: Parts, adjusted: pd.Series, family: Family) -> None:
        self._parts, self.family = parts, family
        self._differences = (family.d, family.D, family.period)
        self._filled = fill_gaps(adjusted.to_numpy(), family.period)
        values = difference(adjusted.to_numpy(), *self._differences)
        self.series = pd.Series(values, adjusted.index[family.lost :])

    @once
    def tests(self) -> Stationarity:
        return stationarity(difference(self._filled, *self._differences))

    @property
    def warning(self) -> str | None:
        return over_differencing(self._filled, *self._differences)

    @remembered(3)
    def correlogram(self, lags: int) -> Correlogram:
        return correlogram(self.series.to_numpy(), lags)

    @once
    def estimator(self) -> Estimator:
        parts = self._parts
        problem = lenient_problem(parts.training, self.family, parts.regressors)
        parts.check_drivers(self.family)
        return Estimator(problem)

    @once
    def candidates(self) -> list[Orders]:
        found = self.correlogram(max(20, 2 * self.family.period))
        return candidates(found, self.estimator.stand_in)

    @once
    def suggested_ranges(self) -> Suggestion[Ranges]:
        try:
            p, q, P, Q, _ = np.max([Orders(), *self.candidates], axis=0).tolist()
        except LagwiseError:
            p = q = P = Q = 0
        seasons = self._parts.training.count() // self.family.period
        seasonal = 0 if seasons < 2 else 1 if seasons - self.family.D < 3 else 2
        full = Ranges((0, max(p, 3)), (0, max(q, 3)), (0, max(P, seasonal)), (0, max(Q, seasonal)))
        if self._is_quick(full):
            return Suggestion(full, "The ranges cover the candidates of step 3.")
        narrow = Ranges((0, max(p, 2)), (0, max(q, 2)), (0, max(P, 1)), (0, max(Q, 1)))
        if self._is_quick(narrow):
            return Suggestion(narrow, "The ranges cover the candidates, and stay quick to search.")
        stepwise = replace(narrow, stepwise=True)
        if self.family.period > 100:
            stepwise = replace(stepwise, P=(0, 0), Q=(0, 0))
        return Suggestion(stepwise, "Each fit is slow here, so the search moves stepwise.")

    def _is_quick(self, ranges: Ranges) -> bool:
        try:
            return Search([self.estimator], ranges.grid).work <= QUICK
        except LimitError:
            return False
