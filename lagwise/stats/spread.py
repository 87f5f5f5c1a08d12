"""Whether the swings of a series grow with its level, and which transform steadies them."""

import numpy as np
import pandas as pd

from lagwise.core.series import fill_gaps

LAMBDAS = np.linspace(-1, 2, 301)


def stretches(values: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation of each run of `length` points, counted from the end."""
    filled = fill_gaps(values, length).clip(np.nanmin(values), np.nanmax(values))
    runs = filled[len(values) % length :].reshape(-1, length)
    return runs.mean(axis=1), runs.std(axis=1, ddof=1)


def guerrero(values: np.ndarray, period: int) -> float | None:
    """The λ that makes the spread most even (Guerrero 1993); None unless the data are positive."""
    length = max(period, 2)
    if len(values) < 2 * length or not np.nanmin(values) > 0:
        return None
    means, spreads = stretches(values / np.nanmean(values), length)
    if not spreads.max() > 1e-12 or np.ptp(means) < 1e-12:
        return None
    ratios = spreads / means ** (1 - LAMBDAS[:, None])
    return round(float(LAMBDAS[np.argmin(ratios.std(axis=1) / ratios.mean(axis=1))]), 2)


def starting_lambda(series: pd.Series, period: int) -> float:
    """Guerrero's, but not the log or the root, nor so low that the upper band has no end."""
    lam = guerrero(series.to_numpy(), period)
    return 0.25 if lam in (None, 0, 0.5) else max(lam, -0.5)


def window_length(n: int, period: int) -> int:
    """Whole seasons, so that a season does not show as change, and not too many windows."""
    length = period if period >= 4 else period * -(-6 // period)
    return max(2, min(length * -(-n // (200 * length)), n // 2))


def spread_reading(means: np.ndarray, spreads: np.ndarray) -> str:
    if len(means) < 4 or np.ptp(means) == 0 or np.ptp(spreads) == 0:
        return "There are too few distinct stretches to tell whether spread follows level."
    link = float(np.corrcoef(means, spreads)[0, 1])
    if abs(link) < max(0.4, 2 / np.sqrt(len(means))):
        return f"Over {len(means)} stretches, spread shows no clear link with level. That is good."
    if link > 0:
        return f"Spread rises with level (correlation {link:.2f}); a lower λ would even it out."
    return f"Spread falls as level rises (correlation {link:.2f}); a higher λ would even it out."


def rolling(series: pd.Series, length: int) -> pd.DataFrame:
    windows = series.rolling(length, center=True, min_periods=max(2, length // 2 + 1))
    return pd.DataFrame({"Mean": windows.mean(), "Standard deviation": windows.std()})


def rolling_reading(series: pd.Series) -> str:
    """Compares the two halves."""
    first = series.iloc[: len(series) // 2]
    second = series.iloc[len(series) // 2 :]
    if not (first.std() > 0 and second.std() > 0):
        return "One half of the series does not vary."
    moved = (second.mean() - first.mean()) / series.std()
    ratio = second.std() / first.std()
    mean = "holds steady" if abs(moved) < 0.5 else "rises" if moved > 0 else "falls"
    spread = "stays about the same"
    if not 2 / 3 < ratio < 1.5:
        spread = f"{'grows' if ratio > 1 else 'shrinks'} to {ratio:.1f} times its size"
    return f"From the first half to the second, the mean {mean} and the spread {spread}."
