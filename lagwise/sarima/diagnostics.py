"""Whether residuals look like noise, and what to try where they do not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from lagwise.core.wording import counted, p_value, stamp
from lagwise.sarima.spec import MAX_LAGS, Model, Orders
from lagwise.stats.correlogram import autocorrelations, correlogram

ALPHA = 0.05


@dataclass(frozen=True)
class LjungBox:
    lag: int
    df: int
    statistic: float
    p_value: float  # NaN if there are too few residuals

    @property
    def fails(self) -> bool:
        return self.p_value < ALPHA

    @property
    def verdict(self) -> str:
        if np.isnan(self.p_value):
            return "Too few residuals to test"
        return "Residuals still hold a pattern" if self.fails else "Residuals look like noise"

    @property
    def reading(self) -> str:
        if np.isnan(self.p_value):
            return "There are too few residuals for the Ljung-Box test."
        shown = p_value(self.p_value)
        verdict = "still hold a pattern" if self.fails else "look like noise"
        return (
            f"The residuals {verdict}: Ljung-Box p {shown if '<' in shown else f'= {shown}'} "
            f"({self.lag} lags, {self.df} degrees of freedom, Q = {self.statistic:.2f})."
        )


def ljung_box(residuals: pd.Series, model: Model) -> LjungBox:
    """Over two seasons or 10 lags. statsmodels' version gives NaN if there is a gap."""
    n, size, period = residuals.count(), model.orders.size, model.preprocessing.period
    lag = min(max(10, 2 * period, size + 3), n // 2)
    if lag <= size:
        return LjungBox(lag, 0, np.nan, np.nan)
    squares = autocorrelations(residuals.to_numpy(), lag) ** 2
    statistic = float(n * (n + 2) * np.sum(squares / (n - np.arange(1, lag + 1))))
    return LjungBox(lag, lag - size, statistic, float(special.chdtrc(lag - size, statistic)))


def next_step(residuals: pd.Series, model: Model) -> tuple[str, Orders] | None:
    """The largest spike that one more term can reach, in words and as orders."""
    orders, period = model.orders, model.preprocessing.period
    found = correlogram(residuals.to_numpy(), max(10, 2 * period))
    for lag in sorted(found.acf.spikes, key=lambda lag: -abs(found.acf.values[lag - 1])):
        if period > 1 and lag % period == 0 and lag <= min(2 * period, MAX_LAGS - 5):
            names, wanted = "QP", lag // period
        elif lag <= 5:
            names, wanted = "qp", lag
        else:
            continue
        name = min(names, key=lambda name: max(getattr(orders, name), wanted - 1))
        order = max(getattr(orders, name) + 1, wanted)
        if order <= (2 if name.isupper() else 5):
            return f"Spike at lag {lag}: try {name} = {order}", orders.changed(name, order)
    return None


def standardised(residuals: pd.Series) -> pd.Series:
    return residuals / np.sqrt((residuals**2).mean())


def residual_reading(residuals: pd.Series, frequency: str) -> str:
    sizes = standardised(residuals).abs()
    large, when = int((sizes > 3).sum()), stamp(sizes.idxmax(), frequency)
    if not large:
        return f"All {sizes.count():,} residuals lie within 3 standard deviations."
    return (
        f"{counted(large, 'residual')} of {sizes.count():,} beyond 3 standard deviations; the "
        f"largest ({sizes.max():.1f}) is at {when}. If you know its cause, mark it in step 1."
    )


def normal_quantiles(residuals: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Expected and observed, for a Q-Q plot."""
    observed = np.sort(standardised(residuals).dropna())
    return special.ndtri((np.arange(len(observed)) + 0.5) / len(observed)), observed


def skew_reading(residuals: pd.Series) -> str:
    values = standardised(residuals).dropna()
    skew = float(stats.skew(values))
    if not abs(skew) > max(0.5, 2 * np.sqrt(6 / len(values))):
        return "The residuals are about symmetric, like the bell curve."
    return (
        f"The residuals lean: large {'rises' if skew > 0 else 'drops'} are the likelier surprise."
    )


def tail_reading(residuals: pd.Series) -> str:
    values = standardised(residuals).dropna()
    if not stats.kurtosis(values) > max(1, 2 * np.sqrt(24 / len(values))):
        return "The points follow the line, so extremes are no more common than the model assumes."
    return "The ends bend away from the line: extremes are more common than textbook bands assume."
