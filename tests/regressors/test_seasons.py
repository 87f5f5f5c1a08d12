import numpy as np
import pandas as pd
import pytest

from lagwise.core.frequency import FREQUENCIES, UNDATED
from lagwise.effects import default_seasons, propose_shocks, suggest_calendar
from lagwise.regressors import Season
from lagwise.regressors.seasons.fourier import fourier_terms
from lagwise.regressors.seasons.harmonics import choose_harmonics
from lagwise.regressors.seasons.period import periodogram, propose_seasons
from lagwise.sarima.spec import Preprocessing
from tests.simulate import arma, monthly, seasonal_sales

HOURLY, DAILY, WEEKLY = (FREQUENCIES[name] for name in ("hourly", "daily", "weekly"))


def wavy(n, waves, freq=None, seed=0):
    """AR(1) noise plus sine waves, given as {length: amplitude}."""
    steps = np.arange(n)
    values = sum(size * np.sin(2 * np.pi * steps / length + 1) for length, size in waves.items())
    index = pd.date_range("2015-01-05", periods=n, freq=freq) if freq else None
    return pd.Series(100 + values + arma(seed, n, [0.5]), index)


def lengths(series, frequency, period):
    return [proposal.length for proposal in propose_seasons(series, frequency, period)]


def test_a_week_is_proposed_beside_the_day_without_its_harmonics():
    load = wavy(24 * 70, {24: 8, 12: 3, 168: 3, 84: 2, 56: 1}, "h")
    assert lengths(load, HOURLY, 24) == [168]
    assert lengths(load, HOURLY, 1) == [24, 168]
    assert [peak.name for peak in periodogram(load, HOURLY).peaks] == [
        "daily season",
        "weekly season",
    ]


def test_a_season_that_the_calendar_does_not_know():
    (tide,) = lengths(wavy(24 * 60, {24: 5, 12.42: 3}, "h"), HOURLY, 24)
    assert tide == pytest.approx(12.42, abs=0.02)


def test_a_stronger_harmonic_gives_way_to_its_season():
    assert lengths(wavy(600, {10: 3, 20: 2}), UNDATED, 1) == [20]


def test_a_season_needs_two_cycles():
    assert lengths(wavy(700, {365.25: 10}, "D"), DAILY, 7) == []
    assert lengths(wavy(800, {365.25: 10}, "D"), DAILY, 7) == [365.25]


@pytest.mark.parametrize("shape", [np.asarray, np.cumsum])
@pytest.mark.parametrize(
    ("frequency", "freq", "n"), [(UNDATED, None, 300), (DAILY, "D", 800), (WEEKLY, "W", 160)]
)
def test_noise_and_random_walks_have_no_season(shape, frequency, freq, n):
    index = wavy(n, {}, freq).index
    for seed in range(6):
        assert lengths(pd.Series(shape(arma(seed, n)), index), frequency, 1) == []


def test_a_long_periodogram_is_thinned_and_keeps_its_peaks():
    result = periodogram(wavy(20_000, {2.5: 3}) + np.arange(20_000), UNDATED)
    assert len(result.periods) == len(result.power) <= 1500
    assert result.periods[np.argmax(result.power)] == 2.5


@pytest.mark.parametrize("n", [400, 4000])
@pytest.mark.parametrize("harmonics", [1, 4])
def test_harmonics_are_counted(n, harmonics):
    waves = {52.18 / k: 2 for k in range(1, harmonics + 1)}
    chosen = [
        choose_harmonics(wavy(n, waves, seed=s), Preprocessing(), None, 52.18) for s in range(5)
    ]
    counts = sorted(season.harmonics for season in chosen)
    # AICc now and then takes a pair too many, but never drops one this clear.
    assert counts[0] == counts[2] == harmonics


def test_harmonics_that_differencing_removes_do_not_stop_the_count():
    load = wavy(24 * 60, {24: 8, 168: 2, 168 / 8: 2}, "h")
    already = fourier_terms(load.index, 168, 12)
    assert 8 <= choose_harmonics(load, Preprocessing(D=1, period=24), already, 168).harmonics <= 10


@pytest.mark.parametrize(
    ("frequency", "series", "period", "further"),
    [
        (FREQUENCIES["monthly"], seasonal_sales(), 12, []),
        (FREQUENCIES["monthly"], monthly(arma(0, 60)), 12, []),
        (DAILY, wavy(1100, {7: 2, 365.25: 4}, "D"), 7, [365.25]),
        (DAILY, wavy(1100, {365.25: 4}, "D"), 1, [365.25]),
        (DAILY, wavy(300, {}, "D") + arma(1, 300, sar=[0.8], period=7), 7, []),
        (DAILY, wavy(300, {}, "D"), 1, []),
        (WEEKLY, wavy(160, {52.18: 5}, "W"), 1, [52.18]),
        (FREQUENCIES["business-daily"], wavy(600, {5: 2, 260.89: 5}, "B"), 5, [260.89]),
        (HOURLY, wavy(24 * 42, {24: 5, 168: 3}, "h"), 24, [168]),
        (UNDATED, seasonal_sales().reset_index(drop=True), 12, []),
        (UNDATED, wavy(400, {10.5: 4}), 1, []),
    ],
)
def test_what_the_app_opens_on(frequency, series, period, further):
    chosen, seasons, reason = default_seasons(series, frequency)
    assert (chosen, [season.length for season in seasons]) == (period, further)
    assert reason.endswith(".")


def test_gaps_hide_no_season():
    sales = wavy(1100, {7: 2, 365.25: 4}, "D")
    sales[np.random.default_rng(0).random(1100) < 0.2] = np.nan
    assert lengths(sales, DAILY, 1) == [7, 365.25]


@pytest.mark.parametrize(
    "values",
    [
        [1.0],
        [1.0, 3.0, 2.0, 5.0, 4.0],
        [0.0] * 60,
        [7.0] * 60,
        np.arange(60.0),
        [np.nan] * 60,
        [1.0, *[np.nan] * 58, 2.0],
    ],
)
@pytest.mark.parametrize(("name", "freq"), [("daily", "D"), ("monthly", "MS")])
def test_hopeless_series_get_no_proposals_and_no_error(values, name, freq):
    series = pd.Series(values, pd.date_range("2020-01-01", periods=len(values), freq=freq))
    frequency, preprocessing = (
        FREQUENCIES[name],
        Preprocessing(d=1, period=FREQUENCIES[name].period),
    )
    assert propose_shocks(series, preprocessing) == []
    assert suggest_calendar(series, frequency, preprocessing, None, "US") == []
    assert propose_seasons(series, frequency, 1) == []
    assert periodogram(series, frequency).peaks == ()
    assert default_seasons(series, frequency)[1] == ()
    assert choose_harmonics(series, preprocessing, None, 30) == Season(30, 1)
