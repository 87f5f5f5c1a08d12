"""How many sine and cosine pairs a season needs."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.exog import MAX_REGRESSORS, line_up
from lagwise.errors import DataError, FitError
from lagwise.regressors.fourier import season_terms, waves
from lagwise.regressors.reference import joined, reference_estimate, with_columns
from lagwise.regressors.spec import Season, most_harmonics
from lagwise.regressors.whitened import Whitened, without
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Preprocessing

MOST_CHOSEN = 16  # leaves room for two such seasons and the holidays among the regressors
_POINTS_PER_HARMONIC = 8


def choose_harmonics(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any, length: float
) -> Season:
    """The number with the lowest AICc; one where the data are too few to tell."""
    simplest = Season(length, 1)
    table = line_up(regressors, series.index)
    own = [wave.name for wave in waves([Season(length, most_harmonics(length))])]
    others = table.drop(columns=own, errors="ignore")
    room = min((MAX_REGRESSORS - others.shape[1]) // 2, series.count() // _POINTS_PER_HARMONIC)
    most = int(min(most_harmonics(length), MOST_CHOSEN, room))
    if most < 2:
        return simplest
    try:
        terms = joined(others, season_terms(series.index, [simplest]))
        return _settled(reference_estimate(series, preprocessing, terms), Season(length, most))
    except (DataError, FitError):
        return simplest


def _settled(simplest: Estimate, fullest: Season) -> Season:
    """Choose with the ARMA part held; then again, once it no longer stands in for the season."""
    first = _lowest_aicc(simplest, fullest)
    if first.harmonics == 1 or simplest.problem.is_expensive:
        return first
    freed = with_columns(simplest, season_terms(simplest.problem.series.index, [first]))
    return _lowest_aicc(Estimate(simplest.problem, freed.orders, freed.x, math.nan), fullest)


def _lowest_aicc(simplest: Estimate, fullest: Season) -> Season:
    problem, whitened = simplest.problem, Whitened(simplest)
    terms = season_terms(problem.series.index, [fullest]).to_numpy()[problem.span]
    columns, errors = whitened.news(terms), whitened.errors
    n, k = problem.n_observed, problem.n_parameters(simplest.orders)
    aicc = {}
    for wave in waves([fullest]):
        column, columns = columns[:, 0], columns[:, 1:]
        if np.linalg.norm(column) > 1e-6:  # a wave that the model already has costs nothing
            errors, columns, k = without(column, errors), without(column, columns), k + 1
        penalty = 2 * k * n / (n - k - 1) if k < n - 1 else math.inf
        aicc[wave.harmonic] = n * math.log(max(errors @ errors, np.finfo(float).tiny)) + penalty
    return Season(fullest.length, min(aicc, key=lambda harmonics: aicc[harmonics]))
