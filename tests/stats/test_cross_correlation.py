import numpy as np
import pandas as pd
import pytest

from lagwise.errors import TooShortError
from lagwise.sarima.prewhitening import prewhitened
from lagwise.sarima.spec import Preprocessing
from tests.simulate import arma

SEASON = 10 * np.sin(np.arange(240) * np.pi / 6) + np.arange(240) / 5


def cross_correlation(series, driver, d=0, D=1):
    family = Preprocessing(d=d, D=D, period=12)
    return prewhitened(pd.Series(series), pd.Series(driver, name="x"), family).correlations


@pytest.mark.parametrize("lag", [0, 3, 7])
def test_the_simulated_lag_is_found_under_a_shared_trend_and_season_and_gaps(lag):
    surprises = 2 * arma(1, 240, [0.6])
    series = SEASON - 2 * np.roll(surprises, lag) + arma(2, 240)
    series[[30, 100]] = np.nan

    found = cross_correlation(series, SEASON + surprises)

    assert found.lag == lag
    assert found.values[lag] < -found.band


def test_independent_random_walks_seldom_get_a_lag():
    walks = np.cumsum(np.random.default_rng(0).normal(size=(100, 2, 200)), axis=2)

    assert (
        sum(cross_correlation(*pair, d=1, D=0).lag is not None for pair in walks) <= 10
    )  # 5 expected


@pytest.mark.parametrize("driver", [np.ones(240), np.arange(240.0), np.full(240, np.nan)])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_driver_without_surprises_is_refused(driver):
    with pytest.raises(TooShortError, match="too little change"):
        cross_correlation(arma(0, 240), driver)
