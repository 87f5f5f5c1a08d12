"""A SARIMA estimate's forecasts, ahead and from earlier origins, widened for being estimated."""

import numpy as np

from lagwise.core.forecaster import Hindcasts
from lagwise.evaluation.calibration import widening
from lagwise.evaluation.cross_validation import windows
from lagwise.forecasters.innovations import carried_errors
from lagwise.sarima.estimate import Estimate


def widened_prediction(estimate: Estimate, horizon: int) -> Hindcasts:
    """In transformed units."""
    centre, deviation = estimate.predict(horizon)
    return Hindcasts(centre, deviation * _widening(estimate, horizon))


def past_predictions(estimate: Estimate, cuts: np.ndarray, horizon: int) -> Hindcasts:
    """In transformed units, with the coefficients held."""
    problem, solution, psi = estimate.problem, estimate.solve(), estimate.psi(horizon)
    start = np.full(problem.preprocessing.lost, np.nan)
    inside, wider = np.maximum(cuts - problem.span.start, 0), _widening(estimate, horizon)
    errors = carried_errors(np.r_[start, solution.innovations], psi, inside) * wider
    centre = windows(problem.filled, inside, horizon) - errors
    centre[inside <= len(start)] = np.nan
    deviation = np.sqrt(solution.sigma2 * np.cumsum(psi**2)) * wider
    return Hindcasts(centre, np.ones_like(centre) * deviation)


def _widening(estimate: Estimate, horizon: int) -> np.ndarray:
    n, k = estimate.problem.n_observed, estimate.problem.n_parameters(estimate.orders)
    return widening(n, k, horizon)
