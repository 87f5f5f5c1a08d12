import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError
from lagwise.forecasters.policy import MEMBERS
from tests.simulate import arma, monthly, seasonal_sales, timed

pytestmark = pytest.mark.filterwarnings("error")


METHODS = {member.method.name: member.method for member in MEMBERS}
WEEKLY = METHODS.pop("Weekly naive")  # the only one that needs dates


def table(name, values, horizon, period=1):
    return METHODS[name].fit(timed(values, period)).forecast(horizon).table()


def test_seasonal_naive_is_offered_only_with_a_season():
    with pytest.raises(LagwiseError, match="no whole season"):
        table("Seasonal naive", range(20), 2)


def test_seasonal_naive_reaches_further_back_across_a_gap():
    found = table("Seasonal naive", [1, 2, 3, 11, np.nan, 13, 21, np.nan], 4, period=3)

    assert found["forecast"].tolist() == [13, 21, 2, 13]


def test_weekly_naive_repeats_the_value_168_hours_earlier():
    hours = pd.Series(np.arange(200.0), pd.date_range("2024-01-01", periods=200, freq="h"))

    found = WEEKLY.fit(timed(hours, 24)).forecast(2).table()

    assert found["forecast"].tolist() == [200 - 168, 201 - 168]
    for other in (timed(hours, 168), timed(hours[:168], 24), timed(seasonal_sales(), 12)):
        with pytest.raises(LagwiseError, match="finer than daily"):
            WEEKLY.fit(other)


def test_drift_joins_the_first_and_last_observation():
    assert table("Drift", [10, 30, 12, 16, np.nan], 2)["forecast"].tolist() == [20, 22]


def test_naive_bands_grow_with_the_root_of_the_step():
    # Steps of ±3, so the deviation is 3√h.
    found = table("Naive", [50, 53, 50, 53, 50], 4)

    assert found["upper_95"].tolist() == pytest.approx(50 + 1.959964 * 3 * np.sqrt([1, 2, 3, 4]))


def test_theta_continues_a_line_at_half_its_slope():
    # Hyndman and Billah's result: Theta is simple smoothing with half the trend as drift.
    found = table("Theta", 100 + 2 * np.arange(40), 3)

    assert np.diff(found["forecast"]) == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize("name", ["ETS", "Theta"])
@pytest.mark.parametrize("period", [12, 52])
def test_smoothing_follows_a_season_across_gaps(name, period):
    truth = 100 + 20 * np.sin(2 * np.pi * np.arange(6 * period) / period)
    values = (truth + arma(0, len(truth)))[:-period]
    values[[7, 30]] = np.nan

    found = table(name, values, period, period)

    assert found["forecast"].to_numpy() == pytest.approx(truth[-period:], abs=3)


@pytest.mark.parametrize("name", METHODS)
def test_units_change_nothing(name):
    series = seasonal_sales(n=160)

    tiny, plain = (table(name, series * unit, 6, 12) / unit for unit in (1e-9, 1))

    pd.testing.assert_frame_equal(tiny, plain, rtol=1e-3)


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {"SARIMA average"}))
def test_a_constant_is_repeated(name):
    assert (table(name, monthly([7] * 160), 3, 12) == 7).all(axis=None)
