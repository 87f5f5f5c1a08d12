"""The training part under one transform and differencing, and the models that it points to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.limits import QUICK_WORK
from lagwise.core.memo import once, remembered
from lagwise.core.series import difference, fill_gaps
from lagwise.core.suggestion import Suggestion
from lagwise.errors import LagwiseError, LimitError
from lagwise.sarima.candidates import candidates, highest_seasonal_order
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import lenient_problem
from lagwise.sarima.search import Search
from lagwise.sarima.spec import Orders, Preprocessing
from lagwise.stats.correlogram import Correlogram, correlogram
from lagwise.stats.stationarity import Stationarity, over_differencing, stationarity
from lagwise.workspace.choices import Ranges
from lagwise.workspace.steps.split import TrainTestSplit


class Differenced:
    def __init__(
        self, split: TrainTestSplit, adjusted: pd.Series, preprocessing: Preprocessing
    ) -> None:
        self._split, self.preprocessing = split, preprocessing
        self._differences = (preprocessing.d, preprocessing.D, preprocessing.period)
        self._filled = fill_gaps(adjusted.to_numpy(), preprocessing.period)
        values = difference(adjusted.to_numpy(), *self._differences)
        self.series = pd.Series(values, adjusted.index[preprocessing.lost :])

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
        split = self._split
        problem = lenient_problem(split.training, self.preprocessing, split.regressors)
        split.check_drivers(self.preprocessing)
        return Estimator(problem)

    @once
    def candidates(self) -> list[Orders]:
        found = self.correlogram(max(20, 2 * self.preprocessing.period))
        return candidates(found, self.estimator.stand_in)

    @once
    def suggested_ranges(self) -> Suggestion[Ranges]:
        try:
            p, q, P, Q = np.max([x[:4] for x in (Orders(), *self.candidates)], axis=0).tolist()
        except LagwiseError:
            p = q = P = Q = 0
        points = self._split.training.count() - self.preprocessing.lost
        seasonal = highest_seasonal_order(points, self.preprocessing.period)
        full = Ranges((0, max(p, 3)), (0, max(q, 3)), (0, max(P, seasonal)), (0, max(Q, seasonal)))
        if self._is_quick(full):
            return Suggestion(full, "The ranges cover the candidates of step 3.")
        for most in (3, 2):
            narrow = Ranges((0, most), (0, most), (0, min(seasonal, 1)), (0, min(seasonal, 1)))
            if self._is_quick(narrow):
                return Suggestion(narrow, "Each fit takes a while here, so the ranges are narrow.")
        stepwise = replace(narrow, stepwise=True)
        if self.preprocessing.period > 100:
            stepwise = replace(stepwise, P=(0, 0), Q=(0, 0))
        return Suggestion(stepwise, "Each fit is slow here, so the search moves stepwise.")

    def _is_quick(self, ranges: Ranges) -> bool:
        try:
            return Search([self.estimator], ranges.grid).work <= QUICK_WORK
        except LimitError:
            return False
