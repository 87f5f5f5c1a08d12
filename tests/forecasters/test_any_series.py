"""Seeded series of every frequency, length and kind get a sound forecast or a clear refusal."""

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_arima
from lagwise.core.timeseries import time_series
from lagwise.errors import LagwiseError, TooShortError
from lagwise.forecasters.api import recommended_for
from lagwise.forecasters.seasonal_adjustment import seasonal_adjustment

pytestmark = pytest.mark.filterwarnings("error")
FREQUENCIES = [
    "5min",
    "30min",
    "h",
    "6h",
    "D",
    "B",
    "2D",
    "W-FRI",
    "W-SUN",
    "2W",
    "SMS",
    "MS",
    "ME",
]
FREQUENCIES += ["QS", "6MS", "YS", None]


def any_series(seed):
    rng = np.random.default_rng(seed)
    freq = FREQUENCIES[seed % len(FREQUENCIES)]
    n = int(np.exp(rng.uniform(np.log(4), np.log(150 if freq in ("6MS", "YS") else 1200))))
    noise, steps = rng.normal(size=n), np.arange(n)
    wave = np.sin(2 * np.pi * steps / rng.choice([4, 7, 12, 24, 52]))
    values = [
        100 + 10 * wave + noise,
        noise.cumsum(),
        np.exp(0.1 * noise.cumsum() + wave),
        rng.poisson(rng.choice([0.05, 0.5, 3, 30]) * (1.2 + wave)),
        np.repeat(rng.integers(1, 5, n), 9)[:n] * 0.25,
        np.maximum(100 * wave + 5 * noise, 0),
        np.minimum(95 + 8 * wave + noise, 100),
    ][rng.integers(7)].astype(float)
    for value in (np.nan, 0, 20 * values.max()):
        if rng.random() < 0.3:
            start = rng.integers(n)
            values[start : start + rng.choice([1, 1, 3, n // 3, n])] = value
    values[rng.random(n) < rng.choice([0, 0, 0.05, 0.6])] = np.nan
    zone = rng.choice([None, None, "Europe/Berlin", "Africa/Cairo"]) if freq == "h" else None
    index = freq and pd.date_range("1990-03-20", periods=n, freq=freq, tz=zone)
    drivers = pd.DataFrame({"x": rng.normal(size=n + 5)}) if rng.random() < 0.25 else None
    country = rng.choice(["US", "CN", "SA", None, None]) if freq else None
    return pd.Series(values, index), drivers, country, int(rng.choice([1, 7, 60]))


@pytest.mark.parametrize("seed", range(68))
def test_the_forecast_is_finite_ordered_and_explained(seed):
    values, drivers, country, horizon = any_series(seed)
    try:
        series, future = time_series(values, None, drivers)
        fitted = recommended_for(series, country).fit(series)
        made = fitted.forecast(horizon, future)
    except TooShortError:
        assert values.count() < 3
        return

    bands = made.table()[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert np.isfinite([*bands.flat, *made.mean, *made.paths(20).flat]).all()
    assert (np.diff(bands) >= 0).all()
    assert bands.min() >= series.floor
    assert np.abs(made.median).max() <= 30 * values.abs().max()
    assert all(isinstance(note, str) for note in fitted.notes(horizon, future))
    assert fitted.members(horizon, future)
    parts = fitted.components(horizon, future)
    assert parts.sum(axis=1, skipna=False).tolist() == pytest.approx(made.mean, abs=1e-6)
    adjusted = seasonal_adjustment(fitted.lead)
    assert adjusted is None or not np.isinf(adjusted).any(axis=None)


@pytest.mark.parametrize("seed", range(100, 134))
def test_so_is_the_automatic_sarimas(seed):
    values, drivers, country, horizon = any_series(seed)
    try:
        model = auto_arima(values, regressors=drivers, country=country)
    except LagwiseError:
        assert values[values != 0].count() < 12 or values.nunique() < 3
        return

    table = model.forecast(horizon)
    bands = table[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert np.isfinite(bands).all()
    assert (np.diff(bands) >= 0).all()
    assert table["forecast"].abs().max() <= 30 * values.abs().max()
    assert all(model.reasons.values())
