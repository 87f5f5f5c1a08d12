"""What kind of amount a series holds, judged in a way that no change of units alters."""

import numpy as np

SMALL_COUNT = 10  # items
RARE = 0.02  # of the values
CLEAR_OF_ZERO = 0.2  # of the median
TIMES_AT_CEILING = 3


def is_quantity(values: np.ndarray) -> bool:
    """Whether it is sales, with zeros and perhaps returns, and no series that crosses zero.

    Returns are no more common than zeros, or else they are rare, stand alone, and the rest keep
    clear of zero.
    """
    is_negative, positives = values < 0, values[values > 0]
    if not (negatives := is_negative.sum()):
        return True
    if 4 * negatives > len(positives):
        return False
    low, middle = np.quantile(positives, [RARE, 0.5])
    is_rare = negatives <= 1 + RARE * len(positives) and low > CLEAR_OF_ZERO * middle
    stand_alone = not (is_negative[1:] & is_negative[:-1]).any()
    return bool((is_rare and stand_alone) or negatives <= np.sum(values == 0))


def resolution(values: np.ndarray) -> float:
    """The least difference between two values; 0 if all are the same."""
    ordered = np.sort(values[~np.isnan(values)])
    steps = ordered[1:] - ordered[:-1]
    steps = steps[steps > 1e-12 * np.abs(ordered).max(initial=0)]
    return float(steps.min()) if len(steps) else 0.0


def grain(values: np.ndarray) -> float:
    """The size of an item, if the values are small counts of them; otherwise 0."""
    sizes = values[values > 0]
    item = resolution(np.append(sizes, 0.0))
    if not item or values[values >= 0][-200:].mean() >= SMALL_COUNT * item:
        return 0.0
    return item if np.abs(sizes / item - np.round(sizes / item)).max() < 1e-6 else 0.0


def in_whole_items(values: np.ndarray, grain: float) -> np.ndarray:
    return np.round(values / grain) * grain if grain else values


def ceiling(values: np.ndarray) -> float:
    """The highest value, if the series has run into it time and again; otherwise infinity."""
    values = values[~np.isnan(values)]
    is_highest = values == values.max()
    if is_highest[0] + np.count_nonzero(is_highest[1:] > is_highest[:-1]) < TIMES_AT_CEILING:
        return np.inf
    levels, counts = np.unique(values, return_counts=True)
    is_pile = len(levels) > 5 and counts[-1] > max(2 * counts[-4:-1].max(), 4)
    return float(levels[-1]) if is_pile else np.inf
