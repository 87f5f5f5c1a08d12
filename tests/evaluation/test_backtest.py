import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagwise import LagwiseError, cross_validate
from lagwise.box_jenkins.forecaster import Sarima
from lagwise.core.transform import Transform
from lagwise.errors import FitError
from lagwise.evaluation.backtest import backtest
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.evaluation.metrics import accuracy, mase_scale
from lagwise.forecasters.api import alternatives
from lagwise.forecasters.naive import Naive
from lagwise.forecasters.recommended import Recommended
from lagwise.sarima.spec import Model, Orders, Preprocessing
from tests.simulate import monthly, seasonal_sales, shop, timed


def test_accuracy_by_arithmetic():
    # Errors 1, 2 and a gap; the series changes by 4 and 6 over its season of 2.
    scale = mase_scale(np.array([1, 2, 5, 8]), period=2)

    found = accuracy(pd.Series([10, 20, np.nan]), pd.Series([11, 18, 5]), scale)

    assert found[:4] == pytest.approx((math.sqrt(2.5), 1.5, 10.0, 0.3))


def test_undefined_measures_are_nan():
    found = accuracy(pd.Series([0.0, 2]), pd.Series([1.0, 1]), mase_scale(np.full(3, 3.0), 1))

    assert found.mae == 1
    assert math.isnan(found.mape)
    assert math.isnan(found.mase)


def test_naive_backtest_of_a_line_by_arithmetic():
    # Each step adds 2, so the error is 2h, and the bands are z · 2√h: the 80% one (z = 1.28)
    # holds only h = 1, and the 95% one (z = 1.96) up to h = 3.
    series = monthly(2.0 * np.arange(1, 31))

    found = backtest(Naive(), timed(series, 1), [20, 24], horizon=4)

    assert found.by_step.to_dict() == {1: 2, 2: 4, 3: 6, 4: 8}
    assert found.accuracy.mase == 2.5
    assert found.coverage == {80: 0.25, 95: 0.75}
    assert found.points.loc[0, ["origin", "time"]].tolist() == list(series.index[19:21])


def test_gaps_and_steps_past_the_end_are_not_scored():
    series = monthly([*range(20), np.nan, 21, 22])

    found = backtest(Naive(), timed(series), [19, 22], horizon=3)

    assert found.points["actual"].tolist() == [19, 21, 22]


def test_a_failed_origin_is_reported_and_dropped_from_comparisons():
    class Fussy(Naive):
        def fit(self, series):
            if len(series) == 20:
                raise FitError("No.")
            return super().fit(series)

    series = monthly(np.arange(30) ** 2)
    patchy, whole = (backtest(each, timed(series), [20, 25], 2) for each in (Fussy(), Naive()))

    assert patchy.failures == ("No.",)
    assert whole.shared_with(patchy).accuracy.mae == patchy.accuracy.mae < math.inf


def test_without_origins_everything_is_undefined():
    series = timed(monthly(range(8)))

    found = backtest(Naive(), series, choose_origins(series, 3), 3)

    assert found.points.empty
    assert np.isnan([*found.accuracy, *found.coverage.values()]).all()


def test_an_origin_outside_the_series_is_refused():
    with pytest.raises(LagwiseError, match="positions from 1 to 9"):
        backtest(Naive(), timed(range(10)), [10], 1)


@settings(derandomize=True, deadline=None)
@given(st.integers(9, 600), st.integers(1, 400), st.sampled_from([1, 4, 7, 12, 52]))
def test_origins_leave_data_on_both_sides(n, horizon, period):
    origins = choose_origins(timed(np.arange(n), period), horizon)

    assert 1 <= len(origins) <= 8
    assert list(origins) == sorted(set(origins))
    assert n // 2 <= origins[0] <= origins[-1] < n


def test_origins_fall_on_different_months_and_score_the_whole_horizon():
    origins = choose_origins(timed(seasonal_sales(n=240)), 12)

    assert len({cut % 12 for cut in origins}) == 8
    assert origins[-1] == 240 - 12


def test_hourly_origins_spread_over_the_year_the_week_and_the_day():
    hours = pd.date_range("2013-01-01", "2014-12-31", freq="h")

    times = hours[list(choose_origins(timed(pd.Series(1.0, hours)), 48))]

    assert times.quarter.nunique() == 4
    assert times.day_of_week.nunique() >= 5
    assert times.hour.nunique() == 8


def test_the_number_and_span_of_origins_can_be_set():
    origins = choose_origins(timed(seasonal_sales(n=240)), 6, count=5, span=20)

    assert origins == (214, 219, 224, 229, 234)


MODEL = Model(Preprocessing(Transform(0.0), 1, 1, 12), Orders(1, 1, 0, 1))
EVERY = [Sarima(MODEL), Sarima(MODEL, textbook=True), Recommended(), *alternatives(Recommended())]
EVERY = [each for each in EVERY if each.name != "Weekly naive"]  # it needs data finer than daily


@pytest.mark.parametrize("forecaster", EVERY, ids=lambda each: each.name)
def test_nothing_after_the_origin_changes_a_forecast(forecaster):
    rng, series, cut = np.random.default_rng(0), seasonal_sales(n=184), 160
    series.iloc[[30, cut - 1]] = np.nan
    late = np.arange(184) > 170
    drivers = pd.DataFrame({"price": rng.normal(size=184), "late": late}, series.index)
    altered = series.copy()
    altered.iloc[cut:] *= rng.uniform(0.5, 3, 184 - cut)

    one, other = (
        backtest(forecaster, timed(each, None, drivers), [cut], 12).points.drop(columns="actual")
        for each in (series, altered)
    )

    assert len(one) == 12
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_the_model_is_refitted_at_the_origin():
    # A random walk's drift is its mean step: 1 before the origin, and more over the whole series.
    series = timed(np.cumsum([0.0, *[0, 2] * 10, *[10] * 10]))
    sarima = Sarima(Model(Preprocessing(d=1), Orders(constant=True)), textbook=True)

    assert backtest(sarima, series, [21], 2).points["forecast"].tolist() == pytest.approx([21, 22])


def test_cross_validate_lists_every_forecaster_from_the_given_origins():
    sales = shop(200)[0]

    found = cross_validate(sales, 7, origins=["2021-06-01", "2021-07-01"], levels=[50])

    columns = ["forecaster", "origin", "time", "actual", "forecast", "lower_50", "upper_50", "step"]
    assert list(found) == columns
    assert set(found["forecaster"]) == {each.name for each in EVERY[2:]}
    repeated = found[found["forecaster"] == "Seasonal naive"]
    assert repeated["forecast"].tolist() == sales[repeated["time"] - pd.Timedelta(days=7)].tolist()
    assert repeated["origin"].unique().strftime("%F").tolist() == ["2021-06-01", "2021-07-01"]
