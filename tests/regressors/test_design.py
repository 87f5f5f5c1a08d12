from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagwise import fit
from lagwise.core.frequency import FREQUENCIES, UNDATED
from lagwise.errors import RegressorError, SpecError
from lagwise.regressors import Driver, Effects, Season, Shock
from lagwise.regressors.columns import design, masked
from lagwise.regressors.drivers.values import future_grid, with_future
from lagwise.regressors.seasons.fourier import fourier_terms
from tests.simulate import arma, monthly

MONTHLY = FREQUENCIES["monthly"]
NAN = np.nan
SALES = monthly([5, 6, 7, 8], "2020-03")
# From two months before the series to one month after it.
COLUMNS = monthly([1, 2, 3, 4, 5, 6, 7], "2020-01").to_frame("price")
PRICE = Effects(drivers=(Driver("price"),))


def values(effects, horizon=3, scenario=0):
    return design(effects, SALES, MONTHLY, COLUMNS, horizon, scenario).iloc[:, 0].to_numpy()


def typed(effects, scenario, cells):
    grid = future_grid(effects, SALES, COLUMNS, 3, scenario).assign(price=cells)
    return with_future(effects, scenario, grid)


def test_unknown_future_values_stay_blank():
    np.testing.assert_array_equal(values(PRICE), [3, 4, 5, 6, 7, NAN, NAN])


def test_the_forecast_asks_for_what_is_blank():
    sales, price = monthly(arma(0, 40)), monthly(arma(1, 41)).to_frame("price")
    fitted = fit(sales, regressors=design(PRICE, sales, MONTHLY, price, 3))
    with pytest.raises(RegressorError, match="future values of price from 2003-06-01"):
        fitted.forecast(3)


def test_a_lag_reaches_before_the_series_and_shortens_the_grid():
    lagged = Effects(drivers=(Driver("price", 2),))
    np.testing.assert_array_equal(values(lagged), [1, 2, 3, 4, 5, 6, 7])
    assert future_grid(lagged, SALES, COLUMNS, 3, 0)["price"].tolist() == [7]
    assert future_grid(lagged, SALES, COLUMNS, 2, 0).empty


def test_points_without_a_lagged_value_become_gaps():
    lagged = Effects(drivers=(Driver("price", 3),))
    assert masked(SALES, lagged).isna().tolist() == [True, True, True, False]
    assert masked(SALES, lagged, COLUMNS).isna().tolist() == [True, False, False, False]


def test_scenarios_fall_back_to_the_main_one_and_then_to_the_file():
    effects = typed(typed(PRICE, 0, [NAN, 8, 9]), 1, [NAN, NAN, 90])
    assert values(effects)[4:].tolist() == [7, 8, 9]
    assert values(effects, scenario=1)[4:].tolist() == [7, 8, 90]


def test_a_blank_cell_takes_back_a_typed_value():
    effects = typed(PRICE, 0, [70, NAN, NAN])
    assert values(effects)[4] == 70
    assert typed(effects, 0, [None, "", NAN]) == PRICE


def test_a_typed_value_never_replaces_an_observed_one():
    effects = with_future(PRICE, 0, monthly([99], "2020-04").to_frame("price"))
    np.testing.assert_array_equal(values(effects), values(PRICE))


def test_bad_drivers_are_named():
    with pytest.raises(RegressorError, match="no numeric column called cost"):
        values(Effects(drivers=(Driver("cost"),)))
    with pytest.raises(SpecError, match="price for 2020-07-01 is 'dear'"):
        typed(PRICE, 0, ["dear", 1, 2])


@pytest.mark.parametrize(
    ("shock", "expected"),
    [
        (Shock("one-off", "2020-04-01"), [0, 1, 0, 0, 0, 0, 0]),
        (Shock("one-off", "2020-04-01", "2020-05-01"), [0, 1, 1, 0, 0, 0, 0]),
        (Shock("shift", "2020-05-01"), [0, 0, 1, 1, 1, 1, 1]),
        (Shock("one-off", "2020-02-01"), [0] * 7),  # outside the date range, so on no point
        (Shock("one-off", "2019-01-01", "2020-03-01"), [1, 0, 0, 0, 0, 0, 0]),
        (Shock("shift", "2021-01-01"), [0] * 7),
    ],
)
def test_shock_columns(shock, expected):
    assert values(Effects(shocks=(shock,))).tolist() == expected


def test_an_ignored_stretch_is_a_gap_and_no_column():
    effects = Effects(shocks=(Shock("ignore", "2020-04-01", "2020-05-01"),))
    np.testing.assert_array_equal(masked(SALES, effects), [5, NAN, NAN, 8])
    assert design(effects, SALES, MONTHLY, COLUMNS, 2).shape == (6, 0)
    assert SALES.notna().all()


def test_names_are_unique_and_none_is_the_models():
    columns = pd.DataFrame(1.0, SALES.index, ["drift", "ar1", "shift: law", "a", "a (lag 1)"])
    law = Shock("shift", "2020-04-01", label="law")
    effects = Effects(
        drivers=(*map(Driver, columns), Driver("a", 1)),
        shocks=(law, replace(law, start="2020-05-01")),
    )
    names = design(effects, SALES, MONTHLY, columns, 0).columns
    assert names.is_unique
    assert len(names) == 8
    assert not {"drift", "ar1"} & set(names)


def test_fourier_terms_are_the_textbook_waves():
    terms = fourier_terms(pd.RangeIndex(4), 4, 2)  # the second sine would be all zeros
    expected = [[0, 1, 1], [1, 0, -1], [0, -1, 1], [-1, 0, -1]]
    np.testing.assert_allclose(terms, expected, atol=1e-12)


def test_seasons_share_no_wave():
    effects = Effects(seasons=(Season(168, 16), Season(24, 12)))
    table = design(effects, pd.Series(np.zeros(336)), UNDATED, pd.DataFrame(), 0)
    # 23 waves for the day; 32 for the week, less its 7th and 14th pairs.
    assert table.shape[1] == np.linalg.matrix_rank(table) == 23 + 28


def test_a_daily_wave_follows_the_local_clock():
    index = pd.date_range("2023-03-24", periods=96, freq="h", tz="Europe/Berlin")
    sine = fourier_terms(index, 24, 1).iloc[:, 0]
    np.testing.assert_allclose(sine, np.sin(2 * np.pi * index.hour / 24), atol=1e-12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(["15min", "h", "D", "2D", "B", "W-FRI", "2W", "MS", "QS", "6MS", "YS"]),
    st.floats(4, 400),
    st.integers(1, 50),
)
def test_a_wave_depends_on_the_time_alone(freq, length, dropped):
    index = pd.date_range("1969-11-03", periods=60, freq=freq)
    whole, late = fourier_terms(index, length, 2), fourier_terms(index[dropped:], length, 2)
    np.testing.assert_allclose(whole.iloc[dropped:], late, atol=1e-9)
    # Each step turns the wave by 1 / length of a circle.
    turns = np.diff(np.unwrap(np.arctan2(whole.iloc[:, 0], whole.iloc[:, 1])))
    np.testing.assert_allclose(turns, 2 * np.pi / length, atol=1e-6)
