"""The weights of a blend, for the ensemble, further members and a table's trees alike."""

import numpy as np
from scipy import special


def blend_weights(
    prior: np.ndarray, losses: np.ndarray, sightings: np.ndarray | float
) -> np.ndarray:
    """weight ∝ prior · Π loss^-sightings

    This is the posterior if errors follow a Laplace distribution of unknown scale. `losses` has a
    column for each candidate, and a row for each trial with its own `sightings`.
    """
    logs = np.log(np.atleast_2d(losses) + np.finfo(float).tiny)
    return special.softmax(np.log(prior) - np.atleast_1d(sightings) @ logs)
