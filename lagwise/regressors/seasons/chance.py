"""Whether a season of a given length is more than a wandering series would show by chance."""

import math

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core.limits import LONG
from lagwise.errors import DataError, FitError
from lagwise.regressors.seasons.fourier import fourier_terms
from lagwise.regressors.spec import most_harmonics
from lagwise.sarima.candidates import pilot
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import refit
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.spec import Preprocessing

_SHAPES = (1, 3, 10)  # harmonics: a plain wave, a lopsided one, a sharp one
_POINTS_IN_CYCLE = 50  # a longer season is tested on averages, about this many to a cycle


def chance_of(values: np.ndarray, length: float) -> float:
    """The p-value of Fourier terms against ARIMA errors alone."""
    block = max(int(length // _POINTS_IN_CYCLE), 1)
    whole_blocks = values[len(values) % block :].reshape(-1, block)
    series = pd.Series(whole_blocks.mean(axis=1)[-LONG:])
    length = length / block
    most = min(most_harmonics(length), max(len(series) // 6, 1))
    shapes = {min(harmonics, most) for harmonics in _SHAPES}
    try:
        plain = pilot(PreparedSeries(series, Preprocessing(d=1)))
    except (DataError, FitError):
        return 1.0
    return min(_chance(plain, length, harmonics) for harmonics in shapes) * len(shapes)


def _chance(plain: Estimate, length: float, harmonics: int) -> float:
    series = plain.problem.series
    terms = fourier_terms(series.index, length, harmonics)
    freedom = len(series) - terms.shape[1] - plain.n_parameters - 2
    if freedom < 3:
        return 1.0
    try:
        seasonal = refit(plain, lenient_problem(series, Preprocessing(d=1), terms))
        gain = max(seasonal.loglik - plain.loglik, 0.0)
    except DataError:  # the season explains the series exactly
        return 0.0
    # As an F statistic, since the likelihood ratio's chi-square flatters short series.
    ratio = math.expm1(2 * gain / plain.problem.n_observed) * freedom / terms.shape[1]
    return float(special.fdtrc(terms.shape[1], freedom, ratio))


def has_seasonal_autocorrelation(values: np.ndarray, period: int) -> bool:
    """Whether errors repeat a season later, as they do where the pattern itself keeps changing."""
    if len(values) < 2 * period:
        return False
    try:
        errors = pilot(PreparedSeries(pd.Series(values[-LONG:]), Preprocessing(d=1))).residuals()
    except (DataError, FitError):
        return False
    # Ranks keep a pair of outliers from passing for a season.
    ranks = errors.rank().to_numpy() - (len(errors) + 1) / 2
    return bool(ranks[period:] @ ranks[:-period] > 3.3 * (ranks @ ranks) / math.sqrt(len(ranks)))
