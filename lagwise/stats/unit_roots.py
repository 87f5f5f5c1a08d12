"""The augmented Dickey-Fuller, Phillips-Perron and KPSS tests in full."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from lagwise.core.quiet import quietly
from lagwise.core.series import fill_gaps
from lagwise.core.wording import p_value
from lagwise.errors import DataError, SpecError

ALPHA = 0.05
FEWEST = 10
RECENT = 5000  # ADF's lag search grows faster than the series, and this many points settle it
SIZES = ("1%", "5%", "10%")


@dataclass(frozen=True)
class UnitRootTest:
    name: str
    null: str  # the null hypothesis
    statistic: float
    lags: int
    critical_values: Mapping[str, float]  # by size
    p_value: float  # KPSS's table reaches only from 0.01 to 0.1

    @property
    def finds_stationary(self) -> bool:
        return (self.p_value < ALPHA) != (self.name == "KPSS")

    @property
    def p_text(self) -> str:
        ends = {0.01: "≤ 0.01", 0.1: "≥ 0.10"} if self.name == "KPSS" else {}
        return ends.get(self.p_value) or p_value(self.p_value)


def _standardised(values: np.ndarray) -> np.ndarray:
    """The latest values, without gaps."""
    recent = np.asarray(values, float)[-RECENT:]
    if np.isfinite(recent).sum() >= FEWEST:
        recent = fill_gaps(recent)
        if recent.std() > 1e-12 * np.abs(recent).max():
            return (recent - recent.mean()) / recent.std()
    raise DataError(f"The tests need at least {FEWEST} values that vary. Difference less.")


def kpss_p(values: np.ndarray) -> float:
    """NaN where the series is too short or too regular."""
    from statsmodels.tsa.stattools import kpss

    with suppress(DataError, ArithmeticError, ValueError), quietly():
        return kpss(_standardised(values), result_object=True).pvalue
    return math.nan


def unit_root_tests(
    values: np.ndarray, trend: bool = False, lags: int | None = None
) -> list[UnitRootTest]:
    """With a constant, or with a linear trend too. Each test chooses its `lags` unless given."""
    from statsmodels.tsa.stattools import adfuller, kpss

    recent = _standardised(values)
    if lags is not None and not 0 <= lags <= (most := min(len(recent) // 2 - 3, 100)):
        raise SpecError(f"The tests cannot take {lags} lags on this series. Use 0 to {most}.")
    terms, around = ("ct", "a linear trend") if trend else ("c", "a constant level")
    with (
        suppress(ArithmeticError, ValueError),
        quietly(),
    ):  # They divide by variances that can be 0.
        adf = adfuller(recent, lags, terms, "AIC" if lags is None else None, result_object=True)
        level = kpss(recent, terms, "auto" if lags is None else lags, result_object=True)
        found = [
            _from_statsmodels("ADF", "It has a unit root", adf),
            _phillips_perron(recent, terms, lags),
            _from_statsmodels("KPSS", f"It is stationary around {around}", level),
        ]
        if all(math.isfinite(each.statistic) for each in found):
            return found
    raise DataError("The series is too regular for unit-root tests. Difference it less.")


def _from_statsmodels(name: str, null: str, test: Any) -> UnitRootTest:
    return UnitRootTest(name, null, test.statistic, test.lags, test.critical_values, test.pvalue)


def _phillips_perron(values: np.ndarray, terms: str, lags: int | None) -> UnitRootTest:
    """Dickey and Fuller's t, corrected by Newey and West's long-run variance λ² (Hamilton 1994):

    Zₜ = t · √γ₀ / λ − (λ² − γ₀) · n · se(ρ) / (2 λ s)
    """
    from statsmodels.regression.linear_model import OLS
    from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp
    from statsmodels.tsa.stattools import acovf
    from statsmodels.tsa.tsatools import add_trend

    n = len(values) - 1
    lags = int(4 * (n / 100) ** 0.25) if lags is None else lags  # Schwert's shorter rule
    fit = OLS(np.diff(values), add_trend(values[:-1], terms)).fit()
    gamma = acovf(fit.resid, nlag=lags)
    long_run = 2 * gamma @ (1 - np.arange(lags + 1) / (lags + 1)) - gamma[0]
    correction = (long_run - gamma[0]) * n * fit.bse[0] / (2 * np.sqrt(long_run * fit.scale))
    statistic = fit.tvalues[0] * np.sqrt(gamma[0] / long_run) - correction
    critical = dict(zip(SIZES, mackinnoncrit(1, terms, n), strict=True))
    p = mackinnonp(statistic, terms)
    return UnitRootTest("Phillips-Perron", "It has a unit root", statistic, lags, critical, p)
