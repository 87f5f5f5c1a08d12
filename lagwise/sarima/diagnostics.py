"""Whether residuals look like white noise, and what to try where they do not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.tsa.stattools import q_stat

from lagwise.core.quiet import quietly
from lagwise.core.wording import listed, p_value, stamp
from lagwise.sarima.spec import FACTORS, MAX_LAGS, Model, Orders
from lagwise.stats.correlogram import autocorrelations, correlogram
from lagwise.stats.unit_roots import ALPHA


@dataclass(frozen=True)
class ResidualTest:
    name: str
    null: str  # the null hypothesis
    df: int
    statistic: float
    p_value: float  # NaN if there are too few residuals

    @property
    def fails(self) -> bool:
        return bool(self.p_value < ALPHA)


@dataclass(frozen=True)
class LjungBox(ResidualTest):
    lag: int

    @property
    def verdict(self) -> str:
        if np.isnan(self.p_value):
            return "Too few residuals to test"
        return f"Residuals {'are still autocorrelated' if self.fails else 'look like white noise'}"

    @property
    def reading(self) -> str:
        if np.isnan(self.p_value):
            return "There are too few residuals for the Ljung-Box test."
        shown = p_value(self.p_value)
        return (
            f"The {self.verdict.lower()}: Ljung-Box p {shown if '<' in shown else f'= {shown}'} "
            f"({self.lag} lags, {self.df} degrees of freedom, Q = {self.statistic:.2f})."
        )


def ljung_box(residuals: pd.Series, model: Model, lag: int | None = None) -> LjungBox:
    """Over two seasons or 10 lags, unless given. statsmodels' version gives NaN at a gap."""
    n = residuals.count()
    size = model.orders.size
    lag = lag or min(max(10, 2 * model.preprocessing.period, size + 3), n // 2)
    name = f"Ljung-Box ({lag})"
    null = "No autocorrelation"
    df = lag - size
    if df <= 0:
        return LjungBox(name, null, df=0, statistic=np.nan, p_value=np.nan, lag=lag)
    q = q_stat(autocorrelations(residuals.to_numpy(), lag), n)[0][-1]
    return LjungBox(name, null, df=df, statistic=q, p_value=special.chdtrc(df, q), lag=lag)


def residual_tests(residuals: pd.Series, model: Model) -> list[ResidualTest]:
    """Ljung-Box at several lags, Jarque-Bera, and Engle's test for ARCH."""
    from statsmodels.stats.diagnostic import het_arch  # It takes a second to import.

    values = standardised(residuals).dropna().to_numpy()
    period = model.preprocessing.period
    step = period * -(-6 // period)  # whole seasons, and at least six lags
    lags = {ljung_box(residuals, model).lag, *(step * n for n in (1, 2, 3))}
    found: list[ResidualTest] = [
        ljung_box(residuals, model, lag)
        for lag in sorted(lags)
        if model.orders.size < lag <= len(values) // 2
    ]
    normal = stats.jarque_bera(values)
    found.append(ResidualTest("Jarque-Bera", "Normal errors", 2, normal.statistic, normal.pvalue))
    if order := min(12, len(values) // 5):
        with quietly():
            statistic, p = het_arch(values, order)[:2]
        found.append(ResidualTest(f"ARCH ({order})", "Constant variance", order, statistic, p))
    return found


def tests_reading(found: list[ResidualTest]) -> str:
    faults = {
        "No autocorrelation": "autocorrelation is left, so add a term",
        "Normal errors": "the errors are not normal, so textbook intervals may mislead",
        "Constant variance": "large errors cluster, so try a transform or distrust the intervals",
    }
    portmanteaus = [each for each in found if isinstance(each, LjungBox)]
    if passed := [each.lag for each in portmanteaus if not each.fails]:
        faults["No autocorrelation"] = (
            f"Ljung-Box passes over {listed(passed)} lags but not over "
            f"{listed([each.lag for each in portmanteaus if each.fails])}, "
            "so some autocorrelation may be left"
        )
    failed = dict.fromkeys(faults[each.null] for each in found if each.fails)
    return f"At the 5% level, {'; '.join(failed) or 'no test rejects its null hypothesis'}."


def next_step(residuals: pd.Series, model: Model) -> tuple[str, Orders] | None:
    """The largest spike that one more term can reach, in words and as orders."""
    orders = model.orders
    period = model.preprocessing.period
    found = correlogram(residuals.to_numpy(), max(10, 2 * period))
    for lag in sorted(found.acf.spikes, key=lambda lag: -abs(found.acf.values[lag - 1])):
        names, own = ("QP", lag // period) if period > 1 and lag % period == 0 else ("qp", lag)
        for name in names:
            larger = orders.toggled(name, own)
            if larger.size > orders.size and larger.reach(period) <= MAX_LAGS:
                return f"Spike at lag {lag}: add {FACTORS[name]}{own}", larger
    return None


def standardised(residuals: pd.Series) -> pd.Series:
    return residuals / np.sqrt((residuals**2).mean())


def residual_reading(residuals: pd.Series, frequency: str) -> str:
    sizes = standardised(residuals).abs()
    large = int((sizes > 3).sum())
    when = stamp(sizes.idxmax(), frequency)
    if not large:
        return f"All {sizes.count():,} residuals lie within 3 standard deviations."
    return (
        f"Of {sizes.count():,} residuals, {large} {'lies' if large == 1 else 'lie'} beyond 3 "
        f"standard deviations; the largest ({sizes.max():.1f}) is at {when}. "
        "If you know its cause, mark it in step 1."
    )


def normal_quantiles(residuals: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Expected and observed, for a Q-Q plot."""
    observed = np.sort(standardised(residuals).dropna())
    return special.ndtri((np.arange(len(observed)) + 0.5) / len(observed)), observed


def skew_reading(residuals: pd.Series) -> str:
    skew = stats.skew(standardised(residuals).dropna())
    if not abs(skew) > max(0.5, 2 * np.sqrt(6 / residuals.count())):
        return "The residuals are about symmetric, like the bell curve."
    return (
        f"The residuals lean: large {'rises' if skew > 0 else 'drops'} are the likelier surprise."
    )


def tail_reading(residuals: pd.Series) -> str:
    if not stats.kurtosis(standardised(residuals).dropna()) > max(
        1, 2 * np.sqrt(24 / residuals.count())
    ):
        return "The points follow the line, so extremes are no more common than the model assumes."
    return "The ends bend away from the line: extremes are more common than a normal has."


def spread_reading(residuals: pd.Series, fitted: pd.Series) -> str:
    """Whether the size of the residuals goes with the fitted level."""
    with quietly():
        found = stats.spearmanr(fitted, residuals.abs(), nan_policy="omit")
    if not found.pvalue < ALPHA:
        return "The spread of the residuals is about the same at every level."
    link = f"with the level (rank correlation {found.statistic:.2f})"
    if found.statistic > 0:
        return f"The spread grows {link}: try the log or a lower λ."
    return f"The spread shrinks {link}: try a weaker transform."
