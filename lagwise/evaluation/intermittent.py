"""Demand that is mostly zero, which no SARIMA describes."""

import numpy as np
import pandas as pd

from lagwise.core.series import regular
from lagwise.core.wording import number

ORDERLY = 0.8  # demand that recurs this often, a step or a season later, is not sporadic


def intermittent_warning(series: pd.Series, period: int | None = None) -> str | None:
    """None too where the zeros are orderly, as at night or before a launch."""
    series, period = regular(series, period)
    values = series.to_numpy()
    seen = values[~np.isnan(values)]
    if not seen.any() or seen.min() < 0 or np.mean(seen == 0) <= 0.5:
        return None
    if max(_recurrence(values, lag) for lag in (1, period)) >= ORDERLY:
        return None
    return (
        f"{np.mean(seen == 0):.0%} of the values are zero. SARIMA does not suit such intermittent "
        "demand. Total it to a coarser frequency, or plan with its average of "
        f"{number(seen.mean(), 3)} a step or with Croston's method."
    )


def _recurrence(values: np.ndarray, lag: int) -> float:
    """How often demand is followed by demand `lag` steps later."""
    later = values[lag:][values[:-lag] > 0]
    return np.count_nonzero(later > 0) / (np.count_nonzero(~np.isnan(later)) + 1)
