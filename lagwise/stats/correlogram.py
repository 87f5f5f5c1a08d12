"""Autocorrelations with their bands, and what their pattern says in words.

statsmodels is imported where it is used, as in the rest of this folder: it takes a
third of a second, which a worker that only forecasts should not wait for.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.findings import Z_95
from lagwise.core.wording import listed
from lagwise.errors import DataError, TooShortError

SHORT_LAGS = 5  # the lags from which p and q are read
MOST_LAGS = 800


@dataclass(frozen=True)
class Bars:
    """Lags 1, 2, ... of the ACF or the PACF."""

    values: np.ndarray
    band: np.ndarray

    @property
    def spikes(self) -> list[int]:
        return (np.flatnonzero(np.abs(self.values) > self.band) + 1).tolist()

    def short_spikes(self, period: int) -> list[int]:
        last = min(SHORT_LAGS, period - 1) if period > 1 else SHORT_LAGS
        return [lag for lag in self.spikes if lag <= last]

    def cut_off(self, period: int) -> str:
        """Where the short lags end, and the later spikes that are not at whole seasons."""
        last = max(self.short_spikes(period), default=0)
        if not last:
            return "shows nothing at short lags"
        later = [lag for lag in self.spikes if lag > last and (period == 1 or lag % period)]
        if not later:
            return f"cuts off after lag {last}"
        named = f"lag{'s' if later[1:] else ''} {listed(later)}"
        return f"cuts off after lag {last}, but for {'some later lags' if later[4:] else named},"

    def reading(self, period: int) -> str:
        spikes = self.spikes
        if not spikes:
            return "No bar leaves the band."
        if len(spikes) > 8:
            return f"{len(spikes)} of {len(self.values)} bars stand out, from lag {spikes[0]}."
        seasonal = [lag for lag in spikes if period > 1 and lag % period == 0]
        note = f" ({listed(seasonal)} seasonal)" if seasonal else ""
        return f"{'Spikes at lags' if spikes[1:] else 'One spike, at lag'} {listed(spikes)}{note}."


@dataclass(frozen=True)
class Correlogram:
    acf: Bars
    pacf: Bars
    n: int

    def table(self) -> pd.DataFrame:
        """By lag, with standard errors, and Ljung and Box's test for white noise up to there."""
        from statsmodels.tsa.stattools import q_stat

        q, p_values = q_stat(self.acf.values, self.n)
        columns = {
            "acf": self.acf.values,
            "acf_se": self.acf.band / Z_95,
            "pacf": self.pacf.values,
            "pacf_se": self.pacf.band / Z_95,
            "q": q,
            "p_value": p_values,
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(q) + 1, name="lag"))


def default_lags(period: int) -> int:
    return max(20, 3 * period + 1 if period <= 24 else 2 * period + 2)


def autocorrelations(values: np.ndarray, lags: int) -> np.ndarray:
    """Lags 1..lags. Gaps are skipped pair by pair, so that every lag keeps its meaning."""
    from statsmodels.tsa.stattools import acf

    spread = np.nanstd(values)
    if not spread > 1e-12 * np.nanmax(np.abs(values)):
        raise DataError(
            "The series is constant, or becomes so when differenced, so it has no correlations. "
            "Difference less, or choose another series."
        )
    return acf(values / spread, nlags=lags, missing="conservative", result_object=True).acf[1:]


def partial_autocorrelations(correlations: np.ndarray) -> np.ndarray:
    """By Durbin and Levinson's recursion, which keeps them within ±1."""
    from statsmodels.tsa.stattools import levinson_durbin

    return levinson_durbin(np.r_[1.0, correlations], len(correlations), isacov=True).pacf[1:]


def correlogram(values: np.ndarray, lags: int) -> Correlogram:
    """Shortened to the lags that the data can show."""
    n = int(np.isfinite(values).sum())
    if n < 4:
        raise TooShortError(
            f"Only {n} values are left, and correlations need at least 4. "
            "Difference less, or hold out fewer points."
        )
    correlations = autocorrelations(values, min(lags, MOST_LAGS, max(n // 2, 2)))
    bartlett = np.sqrt((1 + 2 * np.cumsum(np.r_[0.0, correlations[:-1] ** 2])) / n)
    flat = np.full(len(correlations), Z_95 / np.sqrt(n))
    partials = partial_autocorrelations(correlations)
    return Correlogram(Bars(correlations, Z_95 * bartlett), Bars(partials, flat), n)


def theoretical(ar: np.ndarray, ma: np.ndarray, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """The ACF and PACF that a model with these polynomials implies."""
    from statsmodels.tsa.arima_process import arma_acf

    correlations = arma_acf(ar, ma, lags + 1)[1:]
    return correlations, partial_autocorrelations(correlations)


def pattern(found: Correlogram, period: int) -> list[str]:
    """Cut-off against decay, and the signs, at the short lags and at the season."""
    sentences = [_short_pattern(found, period)]
    first = found.acf.values[0]
    if 1 in found.acf.spikes:
        sentences.append(
            f"Lag 1 is positive ({first:.2f}): a high value is followed by another, the mark of AR."
            if first > 0
            else f"Lag 1 is negative ({first:.2f}): a jump is partly taken back, the mark of MA."
        )
    if 1 < period <= len(found.acf.values):
        sentences.append(_seasonal_pattern(found, period))
    return sentences


def _short_pattern(found: Correlogram, period: int) -> str:
    q, p = (max(bars.short_spikes(period), default=0) for bars in (found.acf, found.pacf))
    if len(found.acf.values) >= 10 and found.acf.values[:10].min() > 0.5:
        return (
            "The ACF hardly decays: that takes a strong AR term, or one more difference in step 2."
        )
    if not p and not q:
        return "No short lag stands out, so p = q = 0 may do."
    if p < q:
        cut = found.pacf.cut_off(period)
        return f"The PACF {cut} while the ACF decays, which points to an AR term with p = {p or 1}."
    if q < p:
        cut = found.acf.cut_off(period)
        return f"The ACF {cut} while the PACF decays, which points to an MA term with q = {q or 1}."
    if p == SHORT_LAGS:
        return "Both charts decay without a clear cut-off, which points to a mix of AR and MA."
    return f"Both charts cut off after lag {p}, so either q or p up to {p} could explain it."


def _seasonal_pattern(found: Correlogram, period: int) -> str:
    value = found.acf.values[period - 1]
    if period not in found.acf.spikes + found.pacf.spikes:
        return f"Lag {period} is inside the band, so the season may need no term of its own."
    if value < 0:
        return f"Lag {period}, the season, is negative ({value:.2f}), which points to Q = 1."
    return f"Lag {period}, the season, is positive ({value:.2f}), which points to P = 1."
