"""Box and Jenkins' way to identify a transfer function: filter both sides by the input's model."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.limits import LONG
from lagwise.core.series import fill_gaps
from lagwise.core.transform import Transform
from lagwise.errors import DataError, TooShortError
from lagwise.sarima.candidates import LONGEST_SEASONAL_MA
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Model, Orders, Preprocessing
from lagwise.stats.cross_correlation import CrossCorrelation, cross_correlation


class Prewhitened(NamedTuple):
    correlations: CrossCorrelation
    model: Model  # of the input


def prewhitened(series: pd.Series, driver: pd.Series, preprocessing: Preprocessing) -> Prewhitened:
    """The input is differenced like the series, and takes the small model with the best BIC.

    It then becomes white noise, so the cross-correlations trace the impulse response.
    """
    plain = replace(preprocessing, transform=Transform(), transfers=())
    driver = driver.reindex(series.index).iloc[-max(LONG, 3 * plain.period) :]
    try:
        problem = PreparedSeries(driver.interpolate(limit_area="inside"), plain)
    except DataError:
        raise TooShortError(
            f"{driver.name} has too few values, or too little change, to look for a lag."
        ) from None
    estimator = Estimator(problem, explore=False)
    seasonal = range(
        2 if 1 < plain.period <= min(LONGEST_SEASONAL_MA, problem.n_observed / 3) else 1
    )
    grid = product(range(3), range(3), seasonal, seasonal)
    found = (estimator.estimate(Orders(*each, constant=max(plain.constants))) for each in grid)
    # The score less the AICc is the penalty for a unit root.
    best = min(found, key=lambda each: each.bic + each.score - each.aicc if each.usable else np.inf)
    times = driver.index[problem.span]

    def filtered(values: np.ndarray) -> np.ndarray:
        differences = problem.difference(fill_gaps(values, plain.period))
        white = lfilter(*best.polynomials, differences - differences.mean())
        return np.where(np.isnan(values[plain.lost :]), np.nan, white)

    output = filtered(preprocessing.transform.apply(series[times].to_numpy()))
    correlations = cross_correlation(output, filtered(driver[times].to_numpy()), plain.period)
    return Prewhitened(correlations, best.model)
