"""Whether a series is stationary by ADF and KPSS together, and whether it is over-differenced."""

from dataclasses import dataclass

import numpy as np
from statsmodels.tsa.stattools import adfuller, kpss

from lagwise.core.quiet import quietly
from lagwise.core.series import difference, fill_gaps
from lagwise.core.wording import p_value

ALPHA = 0.05
FEWEST = 10
RECENT = 5000  # ADF's lag search grows faster than the series, and this many points settle it


@dataclass(frozen=True)
class Stationarity:
    """p-values; NaN where the series is too short or too flat to test."""

    adf_p: float = np.nan  # small: stationary
    kpss_p: float = np.nan  # small: not stationary

    @property
    def tested(self) -> bool:
        return bool(np.isfinite(self.adf_p + self.kpss_p))

    @property
    def stationary(self) -> bool:
        return self.adf_p < ALPHA <= self.kpss_p

    @property
    def wanders(self) -> bool:
        return self.kpss_p < ALPHA <= self.adf_p

    @property
    def adf_text(self) -> str:
        return p_value(self.adf_p) if self.tested else "–"

    @property
    def kpss_text(self) -> str:
        ends = {0.01: "≤ 0.01", 0.1: "≥ 0.10"}
        return ends.get(self.kpss_p, p_value(self.kpss_p)) if self.tested else "–"

    @property
    def verdict(self) -> str:
        if not self.tested:
            return "Cannot be tested"
        return (
            "Stationary"
            if self.stationary
            else "Non-stationary"
            if self.wanders
            else "Tests disagree"
        )

    @property
    def reading(self) -> str:
        if not self.tested:
            return "The series is too short or too regular for the tests."
        if self.stationary:
            return "ADF and KPSS agree that the series is stationary: ready for the next step."
        if self.wanders:
            return "ADF and KPSS agree that the series is still non-stationary."
        if self.adf_p < ALPHA:
            return "The tests disagree: ADF says stationary, but KPSS sees the level move."
        return "The tests disagree: KPSS says stationary, but ADF cannot rule out a unit root."


def testable(values: np.ndarray) -> np.ndarray | None:
    """The latest values, standardised and without gaps; None if too few or constant."""
    if np.isfinite(values[-RECENT:]).sum() < FEWEST:
        return None
    recent = fill_gaps(values[-RECENT:])
    if not recent.std() > 1e-12 * np.abs(recent).max():
        return None
    return (recent - recent.mean()) / recent.std()


def kpss_p(values: np.ndarray) -> float:
    recent = testable(values)
    if recent is None:
        return np.nan
    try:
        with quietly():
            return float(kpss(recent, result_object=True).pvalue)
    except (OverflowError, ValueError):  # its choice of lags divides by a variance that can be 0
        return np.nan


def stationarity(values: np.ndarray) -> Stationarity:
    recent = testable(values)
    if recent is None:
        return Stationarity()
    with quietly():
        adf_p = float(adfuller(recent, result_object=True).pvalue)
    return Stationarity(adf_p, kpss_p(recent))


def over_differencing(values: np.ndarray, d: int, D: int, period: int) -> str | None:
    """A warning if the last difference of either kind added variance instead of removing it."""
    result = difference(values, d, D, period)
    for name, order, fewer in (("d", d, (d - 1, D)), ("D", D, (d, D - 1))):
        if order and len(result) > FEWEST:
            before = difference(values, *fewer, period).var()
            # Differencing white noise doubles its variance; a needed difference lowers it.
            if result.var() > 1.5 * before > 0:
                return (
                    f"This looks over-differenced: {name} = {order} leaves "
                    f"{result.var() / before:.1f} times the variance of {name} = {order - 1}. "
                    f"Try {name} = {order - 1}."
                )
    return None
