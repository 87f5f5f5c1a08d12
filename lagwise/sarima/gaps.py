"""How missing values enter a differenced series.

A gap is filled with any number, which is then wrong by an unknown amount. Differencing spreads
that error over later steps in a known pattern, and the filter spends the first of them on it.
"""

import numpy as np

from lagwise.errors import DataError
from lagwise.sarima.spec import Preprocessing


def gap_patterns(
    missing: np.ndarray, preprocessing: Preprocessing
) -> tuple[np.ndarray, np.ndarray]:
    """For each differenced step the row of its pattern, or -1; and the patterns, led by 1."""
    lost = preprocessing.lost
    polynomial = preprocessing.polynomial
    gap_at = np.where(missing[lost:], 0, -1).astype(np.int32)
    if not missing.any():
        return gap_at, np.zeros((0, 1))
    patterns = [polynomial]
    # A gap among the values that differencing uses up has no step of its own. It takes the first
    # one that it reaches and that no other gap has taken.
    for position in np.flatnonzero(missing[:lost]):
        pattern = np.r_[polynomial[lost - position :], np.zeros(lost - position)]
        for step in range(len(gap_at)):
            if abs(pattern[0]) > 1e-9:
                if gap_at[step] < 0:
                    gap_at[step] = len(patterns)
                    patterns.append(pattern / pattern[0])
                    break
                pattern = pattern - pattern[0] * patterns[gap_at[step]]
            pattern = np.r_[pattern[1:], 0.0]
        else:
            raise DataError(
                "One position of the season is never observed, so seasonal differencing has "
                "nothing to go on there. Use D = 0, or a frequency without these gaps."
            )
    return gap_at, np.array(patterns)
