"""How many sine and cosine pairs a season needs."""

from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.exog import MAX_REGRESSORS, line_up
from lagwise.errors import DataError, FitError
from lagwise.regressors.seasons.fourier import season_terms, waves
from lagwise.regressors.spec import Season, most_harmonics
from lagwise.sarima.candidates import pilot
from lagwise.sarima.prepared import lenient_problem
from lagwise.sarima.spec import Preprocessing

MOST_CHOSEN = 16  # leaves room for two such seasons and more among the regressors
POINTS_PER_HARMONIC = 8
CHARGE = 3.0  # of the Wald statistic, for each wave that is kept: as for an ARMA coefficient


def choose_harmonics(
    series: pd.Series, preprocessing: Preprocessing, regressors: Any, length: float
) -> Season:
    """All are fitted, and the higher ones left out while that costs less than their charge."""
    own = [wave.name for wave in waves([Season(length, most_harmonics(length))])]
    others = line_up(regressors, series.index).drop(columns=own, errors="ignore")
    room = min((MAX_REGRESSORS - others.shape[1]) // 2, series.count() // POINTS_PER_HARMONIC)
    fullest = Season(length, int(max(min(most_harmonics(length), MOST_CHOSEN, room), 1)))
    table = season_terms(series.index, [fullest]).reset_index(drop=True)
    table = others.reset_index(drop=True).reindex(table.index).join(table)
    try:
        estimate = pilot(lenient_problem(series, preprocessing, table))
    except (DataError, FitError):
        return Season(length, 1)
    names = estimate.problem.names(estimate.orders.constant)
    solution = estimate.solve()

    def cost(harmonics: int) -> float:
        higher = np.isin(names, [x.name for x in waves([fullest]) if x.harmonic > harmonics])
        beta = solution.beta[higher]
        covariance = solution.beta_covariance[np.ix_(higher, higher)]
        return float(beta @ np.linalg.solve(covariance, beta)) - CHARGE * higher.sum()

    return Season(length, min(range(1, fullest.harmonics + 1), key=cost))
