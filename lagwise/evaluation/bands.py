"""Bands as wide as past errors say they should be."""

import numpy as np
import pandas as pd

DOF = 6.0


def floor_of(series: pd.Series) -> float:
    """A series that has never gone below zero is not forecast to."""
    return -np.inf if (series.to_numpy() < 0).any() else 0.0


def widening(n_observed: int, n_parameters: int, horizon: int) -> np.ndarray:
    steps = np.arange(1, horizon + 1)
    estimation = (n_observed + n_parameters) / max(n_observed - n_parameters, 1)
    return np.sqrt(estimation * (1 + steps / n_observed))
