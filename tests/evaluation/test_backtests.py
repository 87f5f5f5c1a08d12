import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lagwise import LagwiseError, fit
from lagwise.errors import FitError
from lagwise.evaluation import (
    accuracy,
    backtest,
    baseline_forecasters,
    choose_origins,
    model_forecaster,
    recommended_forecaster,
)
from tests.simulate import monthly, seasonal_sales

naive = baseline_forecasters(1)["Naive"]


def test_accuracy_by_arithmetic():
    # Errors 1, 2 and a gap; the training part changes by 4 and 6 over its season of 2.
    found = accuracy(
        pd.Series([10, 20, np.nan]), pd.Series([11, 18, 5]), pd.Series([1, 2, 5, 8]), period=2
    )

    assert found == pytest.approx((math.sqrt(2.5), 1.5, 10.0, 0.3))


def test_undefined_measures_are_nan():
    found = accuracy(pd.Series([0.0, 2]), pd.Series([1.0, 1]), pd.Series([3.0, 3, 3]), period=1)

    assert found.mae == 1
    assert math.isnan(found.mape)
    assert math.isnan(found.mase)


def test_naive_backtest_of_a_line_by_arithmetic():
    # Each step adds 2, so the error is 2h, and the bands are z · 2√h: the 80% one (z = 1.28)
    # holds only h = 1, and the 95% one (z = 1.96) up to h = 3.
    series = monthly(2.0 * np.arange(1, 31))

    found = backtest(series, naive, [20, 24], horizon=4, period=1)

    assert found.by_step.to_dict() == {1: 2, 2: 4, 3: 6, 4: 8}
    assert found.accuracy.mase == 2.5
    assert found.coverage == {80: 0.25, 95: 0.75}
    assert found.points.loc[0, ["origin", "time"]].tolist() == list(series.index[19:21])


def test_gaps_and_steps_past_the_end_are_not_scored():
    series = monthly([*range(20), np.nan, 21, 22])

    found = backtest(series, naive, [19, 22], horizon=3, period=1)

    assert found.points["actual"].tolist() == [19, 21, 22]


def test_a_failed_origin_is_reported_and_dropped_from_comparisons():
    def fussy(past, horizon):
        if len(past) == 20:
            raise FitError("No.")
        return naive(past, horizon)

    series = monthly(np.arange(30) ** 2)
    patchy, whole = (backtest(series, each, [20, 25], 2, 1) for each in (fussy, naive))

    assert patchy.failures == ("No.",)
    assert whole.shared_with(patchy).accuracy.mae == patchy.accuracy.mae < math.inf


def test_without_origins_everything_is_undefined():
    series = monthly(range(8))

    found = backtest(series, naive, choose_origins(series, 3, 12), 3, 12)

    assert found.points.empty
    assert np.isnan([*found.accuracy, *found.coverage.values()]).all()


def test_an_origin_outside_the_series_is_refused():
    with pytest.raises(LagwiseError, match="positions from 1 to 9"):
        backtest(monthly(range(10)), naive, [10], 1, 1)


@settings(derandomize=True, deadline=None)
@given(st.integers(9, 600), st.integers(1, 400), st.sampled_from([1, 4, 7, 12, 52]))
def test_origins_leave_data_on_both_sides(n, horizon, period):
    origins = choose_origins(pd.Series(np.arange(n, dtype=float)), horizon, period)

    assert 1 <= len(origins) <= 8
    assert list(origins) == sorted(set(origins))
    assert n // 2 <= origins[0] <= origins[-1] < n


def test_origins_fall_on_different_months_and_score_the_whole_horizon():
    origins = choose_origins(seasonal_sales(n=240), 12, 12)

    assert len({cut % 12 for cut in origins}) == 8
    assert origins[-1] == 240 - 12


def forecasters(series, regressors):
    model = fit(series, (1, 1, 1), (0, 1, 1), log=True, regressors=regressors).estimate
    return {
        "calibrated": model_forecaster(model, regressors, calibrated=True),
        "textbook": model_forecaster(model, regressors, calibrated=False),
        "recommended": recommended_forecaster(12, regressors),
        **baseline_forecasters(12),
    }


@pytest.mark.parametrize("seed", range(2))
def test_nothing_after_the_origin_changes_a_forecast(seed):
    rng, series, cut = np.random.default_rng(seed), seasonal_sales(seed, n=84), 60
    series.iloc[[30, cut - 1]] = np.nan
    drivers = pd.DataFrame({"price": rng.normal(size=84), "late": np.arange(84) > 70}, series.index)
    altered = series.copy()
    altered.iloc[cut:] *= rng.uniform(0.5, 3, 84 - cut)

    before, after = forecasters(series, drivers), forecasters(altered, drivers)

    for name in before:
        one = backtest(series, before[name], [cut], 12, 12).points.drop(columns="actual")
        other = backtest(altered, after[name], [cut], 12, 12).points.drop(columns="actual")
        assert len(one) == 12, name
        pd.testing.assert_frame_equal(one, other, check_exact=True, obj=name)


def test_the_model_is_refitted_at_the_origin():
    # A random walk's drift is its mean step: 1 before the origin, and more over the whole series.
    series = pd.Series(np.cumsum([0.0, *[0, 2] * 10, *[10] * 10]))
    model = fit(series, (0, 1, 0), constant=True).estimate

    found = backtest(series, model_forecaster(model, None, calibrated=False), [21], 2, 1)

    assert found.points["forecast"].tolist() == pytest.approx([21, 22])
