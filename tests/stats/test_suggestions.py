import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.stattools import pacf

from lagwise.core.frequency import frequency_named
from lagwise.core.transform import proposed_shift
from lagwise.errors import DataError
from lagwise.sarima.candidates import candidates
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing
from lagwise.stats.correlogram import correlogram, pattern, theoretical
from lagwise.stats.decomposition import decompose, seasons_overlaid
from lagwise.stats.seasonality import season_evidence
from lagwise.stats.spread import guerrero
from lagwise.stats.stationarity import over_differencing
from tests.simulate import arma, monthly, seasonal_sales

KNOWN_MODELS = [
    {name: sign * np.array(values)}
    for sign in (1, -1)
    for name, values in [("ar", [0.6]), ("ma", [0.6]), ("sar", [0.6]), ("sma", [0.6])]
] + [
    {name: values}
    for name, options in {
        "ar": [[0.4, 0.4], [0.6, -0.5], [-0.5, 0.3]],
        "ma": [[0.5, 0.4], [-0.4, -0.4], [-0.6, 0.4]],
    }.items()
    for values in options
]


@pytest.mark.parametrize("model", KNOWN_MODELS, ids=str)
def test_the_true_model_is_among_the_first_three_candidates(model):
    truth = tuple(len(model.get(name, ())) for name in ("ar", "ma", "sar", "sma"))
    found = 0
    for seed in range(20):
        values = arma(seed, 300, **model)
        estimator = Estimator(PreparedSeries(pd.Series(values), Preprocessing(period=12)))
        first = candidates(correlogram(values, 37), estimator)[:3]
        found += truth in [orders[:4] for orders in first]

    assert found >= 18


def test_guerrero_matches_r(reference):
    # forecast::BoxCox.lambda(AirPassengers) is -0.2947.
    assert guerrero(reference("air-passengers").to_numpy(), 12) == pytest.approx(-0.2947, abs=0.01)


@pytest.mark.parametrize("lowest", [0, -0.004, -37.2, -2e9])
def test_the_proposed_shift_allows_the_log(lowest):
    series = pd.Series(lowest + np.arange(20.0) * max(abs(lowest), 1) / 7)

    assert (series + proposed_shift(series)).min() > 0


def test_short_noise_rarely_has_a_season():
    evidence = [season_evidence(arma(seed, 28), 12) for seed in range(100)]

    assert sum(each.strength > 0.64 for each in evidence) > 10
    assert sum(each.strong for each in evidence) <= 5


def test_differencing_noise_is_called_over_differencing():
    noise = arma(0, 200)

    assert "Try d = 0" in over_differencing(noise, 1, 0, 1)
    assert over_differencing(noise.cumsum(), 1, 0, 1) is None


def test_pacf_equals_statsmodels_yule_walker():
    values = arma(0, 120, [0.5], [0.3])

    assert correlogram(values, 20).pacf.values == pytest.approx(pacf(values, 20, "ywm")[1:])


def test_an_ar1_has_a_geometric_acf_and_one_partial():
    correlations, partials = theoretical(np.array([1, -0.5]), np.ones(1), 3)

    assert correlations == pytest.approx([0.5, 0.25, 0.125])
    assert partials == pytest.approx([0.5, 0, 0])


def test_the_pattern_is_put_in_words():
    words = " ".join(pattern(correlogram(arma(1, 400, ma=[-0.7], sma=[-0.6]), 37), 12))

    assert "ACF cuts off after lag 1" in words
    assert "Lag 1 is negative" in words
    assert "Q = 1" in words


def test_each_season_is_found_in_its_own_component():
    steps = np.arange(1000)
    short, long = np.sin(2 * np.pi * steps / 7), 3 * np.sin(2 * np.pi * steps / 30)
    series = pd.Series(0.01 * steps + short + long + 0.1 * arma(0, 1000))

    table = decompose(series, [7, 30], "stl").table

    assert np.abs(table["Season 7"] - short).mean() < 0.05
    assert np.abs(table["Season 30"] - long).mean() < 0.1
    assert table.sum(axis=1).to_numpy() == pytest.approx(series.to_numpy())


def test_a_multiplicative_decomposition_needs_positive_values():
    with pytest.raises(DataError, match="above zero"):
        decompose(seasonal_sales() - 300, [12], "multiplicative")


def test_the_seasonal_plot_starts_in_january_whenever_the_data_do():
    series = monthly(np.tile([9, *[1] * 10, 0], 3), "2020-04")

    parts = seasons_overlaid(series, 12, frequency_named("monthly"))

    assert parts.table.loc["Apr", "2020"] == 9
    assert "high point is Apr and the low point Mar" in parts.reading


def test_a_cut_off_names_the_later_lags_that_stand_out():
    values = arma(1, 3000, [0.6, *[0] * 7, -0.3])

    assert "9" in correlogram(values, 10).pacf.cut_off(1).partition("but for")[2]
