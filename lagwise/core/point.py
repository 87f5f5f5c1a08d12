"""Which one figure stands for a forecast: its median, unless medians would not add up."""

import numpy as np

MOST_SKEW = 0.02  # the share of the means' total by which that of the medians may miss it


def needs_mean(means: np.ndarray, medians: np.ndarray) -> bool:
    """For one series or many. Sporadic demand, whose median is mostly zero, is the extreme case."""
    return bool(np.nansum(np.abs(means - medians)) > MOST_SKEW * np.nansum(np.abs(means)))
