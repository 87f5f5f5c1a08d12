"""The structural model's components, and what their blocks of columns are built from.

Each block has far more columns than the data could fit freely. The regression shrinks a block as
far as the data say, so an effect that is seen once or twice stays near its block's common one.
"""

import numpy as np

from lagwise.regressors.grid import Grid
from lagwise.stats.level_regression import Block

TREND, HOLIDAYS, CALENDAR = "Trend", "Holidays", "Calendar"
TRADING_DAYS = "Trading days"
DAY, WEEK, YEAR, SEASON = "Daily season", "Weekly season", "Yearly season", "Season"
SEASONS = (DAY, WEEK, YEAR, SEASON)
YEAR_DAYS = 365.25
# The log odds of an effect before the data. Many unlikely ones are tried, which theirs allow for.
LIKELY, POSSIBLE, UNLIKELY = -1.0, -3.0, -7.0


def trend_block(grid: Grid) -> Block:
    return Block(TREND, np.arange(grid.rows)[:, None] / grid.past_rows, 100.0)


def dummies(positions: np.ndarray, count: int) -> np.ndarray:
    return np.eye(count)[positions]


def waves(phase: np.ndarray, first: int, last: int) -> np.ndarray:
    """Fourier terms whose sizes fall as a random walk's do."""
    harmonics = np.arange(first, last + 1)
    angles = 2 * np.pi * np.outer(phase % 1, harmonics)
    return np.hstack([np.sin(angles), np.cos(angles)]) / np.tile(harmonics, 2)
