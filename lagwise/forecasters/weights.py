"""The weights of a blend, for the ensemble, further members and a table's trees alike."""

import numpy as np
from scipy import special


def blend_weights(
    prior: np.ndarray, losses: np.ndarray, sightings: np.ndarray | float, luck: float = 1.0
) -> np.ndarray:
    """weight ∝ prior · Π min(luck · least loss / own loss, 1)^sightings

    This is the posterior if errors follow a Laplace distribution of unknown scale. `losses` has a
    column for each candidate, and a row for each trial with its own `sightings`. A loss within
    `luck` times the least counts as no worse.
    """
    losses = np.atleast_2d(losses) + np.finfo(float).tiny
    excess = np.log(losses) - np.log(luck * losses.min(axis=1, keepdims=True))
    return special.softmax(np.log(prior) - np.atleast_1d(sightings) @ excess.clip(0))
