"""Seeded series from known models."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.timeseries import time_series
from lagwise.io import Source


def lag_polynomial(plain=(), seasonal=(), period=12):
    spread = np.zeros(len(seasonal) * period + 1)
    spread[::period] = [1, *seasonal]
    return np.convolve([1, *plain], spread)


def arma(seed, n, ar=(), ma=(), sar=(), sma=(), period=12):
    """Coefficients have R's signs."""
    shocks = np.random.default_rng(seed).standard_normal(n + 500)
    left = lag_polynomial(np.negative(ar), np.negative(sar), period)
    return lfilter(lag_polynomial(ma, sma, period), left, shocks)[500:]


def monthly(values, start="2000-01"):
    return pd.Series(values, pd.date_range(start, periods=len(values), freq="MS"), dtype=float)


def seasonal_sales(seed=0, n=120):
    """Growth, a yearly wave and autocorrelated noise, all in proportion to the level."""
    steps = np.arange(n)
    logs = 5 + 0.008 * steps + 0.2 * np.sin(2 * np.pi * steps / 12) + 0.03 * arma(seed, n, [0.5])
    return monthly(np.exp(logs).round(2))


def daily(values, start="2021-01-04"):
    return pd.Series(values, pd.date_range(start, periods=len(values)), dtype=float)


def shop(n, seed=0, noise=0.03, start="2021-01-04"):
    """Daily sales with a weekly pattern, and the same without their noise."""
    truth = daily(1000 * np.resize([1, 0.95, 1, 1.05, 1.2, 1.4, 0.6], n), start)
    return truth * np.exp(noise * arma(seed, n)), truth


def timed(values, period=None, regressors=None):
    """As a forecaster takes it."""
    return time_series(values, period, regressors)[0]


def as_source(table, name="sales.csv"):
    """A series or table as an uploaded file."""
    named = table.to_frame("sales") if isinstance(table, pd.Series) else table
    return Source(name, named.rename_axis("time").to_csv().encode())
