"""What the compiled functions are given: a model's shape, the data and scratch memory."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lagwise.kernel.compiling import jit
from lagwise.kernel.lanes import WIDTH, Rows, rows_of, skip


class Shape(NamedTuple):
    p: int
    q: int
    P: int
    Q: int
    m: int


class Data(NamedTuple):
    """A differenced series. Its gaps hold arbitrary values, which the filter cancels."""

    values: np.ndarray  # (n,)
    regressors: np.ndarray  # (groups, n, WIDTH), padded with zeros
    n_regressors: int
    gap_at: np.ndarray  # (n,): a row of `patterns`, or -1 where the step is observed
    patterns: np.ndarray  # how one unknown value enters the following differences; may be empty
    n_observed: int
    tolerance: float  # a step that gains less log-likelihood than this ends the descent


class Work(NamedTuple):
    n: int
    n_observed: int
    gap_at: np.ndarray
    patterns: Rows
    pattern_length: int  # 0 for a series without gaps
    reach: int  # no state is longer than this
    coefficients: Rows  # of 1 - a1 B - ..., in the order ar, ma, seasonal ar, seasonal ma
    ar: Rows
    ma: Rows
    gamma: Rows
    gain: Rows
    change: Rows
    scratch: Rows
    covariance: Rows
    series: Rows  # the values less the regression, in every lane
    residuals: Rows  # of the current point, in every lane
    columns: Rows  # blocks of n + reach rows: filtered Jacobian columns or regressors
    normal: Rows
    factor: Rows
    slope: Rows
    step: Rows
    trial: Rows


def in_groups(columns: np.ndarray) -> np.ndarray:
    """An (n, k) matrix in the layout of Data.regressors."""
    n, k = columns.shape
    padded = np.zeros((n, -(-k // WIDTH) * WIDTH))
    padded[:, :k] = columns
    return np.ascontiguousarray(padded.reshape(n, padded.shape[1] // WIDTH, WIDTH).swapaxes(0, 1))


def allocate(shape: Shape, data: Data) -> tuple[np.ndarray, np.ndarray]:
    """Scratch memory, and the row at which each of Work's buffers starts in it."""
    size, starts = _layout(shape, len(data.values), len(data.regressors), data.patterns.shape)
    memory = np.empty(size)
    # Vectors that straddle cache lines are twice as slow to store.
    return memory[-memory.ctypes.data % 32 // 8 :], starts


def reach_of(starts: np.ndarray) -> int:
    return starts[-1] - starts[-2]


def last_covariance(memory: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """`Work.covariance` as the filter for gaps left it."""
    upper = np.triu(memory[::WIDTH][starts[8] : starts[9]].reshape(reach_of(starts), -1))
    return upper + np.triu(upper, 1).T


@lru_cache(maxsize=4096)
def _layout(shape: Shape, n: int, groups: int, gaps: tuple[int, int]) -> tuple[int, np.ndarray]:
    patterns, pattern_length = gaps if gaps[0] else (0, 0)
    reach = max(shape.p + shape.m * shape.P + pattern_length, shape.q + shape.m * shape.Q) + 2
    groups = max(-(-sum(shape[:4]) // WIDTH), groups, 1)
    k = groups * WIDTH
    sizes = (
        *(patterns * pattern_length, k, reach, reach, reach, reach, reach, 5 * reach),
        *(reach * reach if patterns else 0, n, n, groups * (n + reach), k * k, k * k, k, k, k),
    )
    starts = np.cumsum((0, *sizes, reach))
    return (int(starts[-2]) + 1) * WIDTH, starts


@jit
def carve(memory: np.ndarray, starts: np.ndarray, data: Data) -> Work:
    rows = rows_of(memory)
    patterns = data.patterns
    length = patterns.shape[1] if len(patterns) else 0
    for i in range(len(patterns)):
        for j in range(length):
            rows[i * length + j] = patterns[i, j]
    return Work(
        len(data.values),
        data.n_observed,
        data.gap_at,
        rows,
        length,
        starts[18] - starts[17],
        skip(rows, starts[1]),
        skip(rows, starts[2]),
        skip(rows, starts[3]),
        skip(rows, starts[4]),
        skip(rows, starts[5]),
        skip(rows, starts[6]),
        skip(rows, starts[7]),
        skip(rows, starts[8]),
        skip(rows, starts[9]),
        skip(rows, starts[10]),
        skip(rows, starts[11]),
        skip(rows, starts[12]),
        skip(rows, starts[13]),
        skip(rows, starts[14]),
        skip(rows, starts[15]),
        skip(rows, starts[16]),
    )
