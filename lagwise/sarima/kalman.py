"""statsmodels' filter at an optimum: forecasts that allow for an uncertain last state."""

import numpy as np
from scipy.signal import lfilter

from lagwise.sarima.estimate import Estimate, continued
from lagwise.sarima.prepared import Solution

DIFFUSE = 1e8  # the variance of an unknown starting level, on data of unit scale


class KalmanResults:
    """Runs on the regression's errors at unit scale, with the polynomials multiplied out."""

    def __init__(self, estimate: Estimate, solution: Solution) -> None:
        # Imported here, as it takes seconds and a search does not need it.
        from statsmodels.tsa.statespace import kalman_filter
        from statsmodels.tsa.statespace.sarimax import SARIMAX

        self._estimate, self._solution = estimate, solution
        problem, preprocessing = estimate.problem, estimate.problem.preprocessing
        self._errors = estimate.errors(solution.beta)
        values = problem.difference(self._errors) / problem.scale
        d, seasonal = 0, (0, 0, 0, 0)
        if problem.has_gaps:
            # A gap cannot be differenced, so the filter must do it. Summing back from zero keeps
            # a large level from leaking through the prior on the start.
            start = np.zeros(preprocessing.lost)
            values = np.r_[start, continued(start, preprocessing.polynomial, values)]
            self._summed = values.copy()
            values[problem.missing] = np.nan
            d, seasonal = (
                preprocessing.d,
                (0, preprocessing.D, 0, preprocessing.period if preprocessing.D else 0),
            )
        ar, ma = estimate.polynomials
        model = SARIMAX(
            values,
            order=(len(ar) - 1, d, len(ma) - 1),
            seasonal_order=seasonal,
            initial_variance=DIFFUSE,
            filter_chandrasekhar=not problem.has_gaps,
            tolerance=0,
        )
        self._filtered = model.filter(
            np.r_[-ar[1:], ma[1:], solution.sigma2 / problem.scale**2],
            return_ssm=True,
            conserve_memory=kalman_filter.MEMORY_NO_PREDICTED
            | kalman_filter.MEMORY_NO_FILTERED
            | kalman_filter.MEMORY_NO_GAIN
            | kalman_filter.MEMORY_NO_SMOOTHING,
        )

    def predict(self, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation ahead, in transformed units."""
        estimate, filtered = self._estimate, self._filtered
        problem, polynomial = estimate.problem, estimate.problem.preprocessing.polynomial
        explained = estimate.regression(self._solution.beta, horizon)[len(self._errors) :]
        loadings = np.empty((len(explained), filtered.k_states))  # of the future on the next state
        row = filtered.design[0, :, 0]
        for step in range(len(loadings)):
            loadings[step], row = row, row @ filtered.transition[:, :, 0]
        differences = loadings @ filtered.predicted_state[:, -1]
        if problem.has_gaps:
            differences = problem.difference(np.r_[self._summed, differences])[-len(loadings) :]
        else:
            loadings = lfilter([1.0], polynomial, loadings, axis=0)
        mean = continued(self._errors, polynomial, differences * problem.scale) + explained
        first = ((loadings @ filtered.predicted_state_cov[:, :, -1]) * loadings).sum(axis=1)
        later = np.cumsum(np.r_[0.0, estimate.psi(len(loadings))[:-1] ** 2])
        variance = first * problem.scale**2 + later * self._solution.sigma2
        return mean[-horizon:], np.sqrt(variance[-horizon:])
