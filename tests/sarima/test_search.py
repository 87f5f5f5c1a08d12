import threading

import numpy as np
import pandas as pd
import pytest

from lagwise import fit, search
from lagwise.errors import DataError, LimitError, SpecError, TooShortError
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.search import Search, SearchSpace
from lagwise.sarima.spec import Orders, Preprocessing
from tests.simulate import arma, monthly, seasonal_sales

KEY = ["p", "q", "P", "Q", "constant"]
SMALL = {"p": range(3), "q": range(3), "P": range(2), "Q": range(2)}


def with_gaps(series, seed=0):
    return series.mask(np.random.default_rng(seed).random(len(series)) < 0.04)


@pytest.mark.parametrize(
    "series",
    [seasonal_sales(1), with_gaps(seasonal_sales(2)), with_gaps(monthly(arma(3, 2500, [0.6]) + 9))],
    ids=["complete", "gappy", "long"],
)
def test_no_model_scores_below_one_nested_in_it(series):
    table = search(series, **SMALL, d=0, constant=(False, True))

    orders, loglik = table[KEY].to_numpy(int), table.loglik.to_numpy()
    nested = (orders[:, None] >= orders[None]).all(axis=2)
    assert len(table) == 72
    assert (loglik[:, None] - loglik[None])[nested].min() > -1e-6


def test_threads_and_ranges_do_not_change_a_result():
    series = seasonal_sales()

    alone, together = search(series, threads=1), search(series, threads=4)

    pd.testing.assert_frame_equal(alone, together, check_exact=True)
    both = alone.merge(search(series, **SMALL), on=KEY)
    assert (both.loglik_x == both.loglik_y).all()


@pytest.mark.parametrize("series", [seasonal_sales(), with_gaps(seasonal_sales())])
def test_fit_gives_the_tables_aic(series):
    for row in search(series, log=True).iloc[::12].itertuples():
        model = fit(series, (row.p, row.d, row.q), (row.P, row.D, row.Q), log=True)

        assert model.aic == pytest.approx(row.aic, abs=2e-3)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
@pytest.mark.parametrize("transform", [{}, {"log": True}, {"boxcox": 1.5}, {"boxcox": -1}])
def test_units_change_no_ranking_and_no_forecast(factor, transform):
    series = seasonal_sales()

    def results(values):
        model = fit(values, (1, 0, 1), (0, 1, 1), constant=True, **transform)
        table = search(values, d=(0, 1), D=0, constant=True, **transform)
        return table[["d", *KEY]], model.forecast(6)

    (ranking, forecast), (scaled_ranking, scaled) = results(series), results(series * factor)

    pd.testing.assert_frame_equal(ranking, scaled_ranking)
    pd.testing.assert_frame_equal(forecast, scaled / factor, rtol=1e-6)


@pytest.mark.parametrize("constant", [False, True])
def test_boxcox_is_the_textbook_transform(constant):
    series = monthly(4 + arma(0, 100, [0.5]) / 2)

    model = fit(series, (1, 0, 0), boxcox=0.5, constant=constant)

    by_hand = fit((series**0.5 - 1) / 0.5, (1, 0, 0), constant=constant)
    pd.testing.assert_series_equal(model.coefficients, by_hand.coefficients, rtol=1e-5)
    pd.testing.assert_frame_equal(model.forecast(3), (by_hand.forecast(3) / 2 + 1) ** 2, rtol=1e-5)


def test_a_fit_at_the_edge_is_ranked_ten_lower():
    table = search(seasonal_sales(), log=True)

    assert table.status.str.startswith("at the edge").any()
    assert (table.aicc + 10 * (table.status != "ok")).is_monotonic_increasing


def test_stepwise_finds_the_true_model_in_ranges_too_large_to_list():
    series = monthly(arma(5, 400, ar=[0.6, -0.5], sar=[0.6]))
    ranges = {"p": range(13), "q": range(13), "P": range(4), "Q": range(4), "d": 0, "D": 0}
    with pytest.raises(LimitError, match=r"2,704 models.*stepwise"):
        search(series, **ranges)

    table = search(series, **ranges, stepwise=True)

    assert len(table) < 100
    assert (2, 0, 1, 0, False) in table[KEY].head(5).itertuples(index=False, name=None)


def test_families_are_ranked_by_forecast_error_not_aic():
    # In these units the raw series has by far the lowest AIC, but it is the log that made it.
    series = np.exp(np.log(seasonal_sales()) * 3) * 1e-12

    table = search(series, **SMALL, d=0, D=(0, 1), log=(False, True), constant=True)

    assert table.group_mae.is_monotonic_increasing
    assert table["transform"][0] == "log"
    assert table.aic[0] > table.aic.min()


def test_stopping_keeps_what_has_been_fitted():
    estimator = Estimator(PreparedSeries(seasonal_sales(), Preprocessing(d=1, D=1, period=12)))
    run = Search([estimator], SearchSpace(*[tuple(range(3))] * 4))
    estimate = estimator.estimate

    def stop_at_the_tenth(orders, stop):
        if run.progress[0] == 10:
            run.stop.set()
        return estimate(orders, stop)

    estimator.estimate = stop_at_the_tenth
    run.run(threads=1)

    assert len(run.table()) == 10
    assert run.progress == (10, 81)


def test_threads_may_share_an_estimator():
    estimator, found = (
        Estimator(PreparedSeries(seasonal_sales(), Preprocessing(d=1, period=12))),
        [],
    )
    threads = [
        threading.Thread(target=lambda: found.append(estimator.estimate(Orders(2, 2, 1, 1))))
        for _ in range(4)
    ]

    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert len(found) == 4
    assert len({id(estimate) for estimate in found}) == 1


def test_models_too_large_for_the_data_are_listed_last():
    table = search(arma(0, 9), d=0)

    # AICc needs n > k + 1, and k counts the variance: 9 points allow 6 coefficients.
    assert (table.status != "failed: too few observations").all()
    assert search(arma(0, 8), d=0).iloc[-1][["p", "q", "status"]].tolist() == [
        3,
        3,
        "failed: too few observations",
    ]


def test_trailing_gaps_are_forecast_across():
    series = seasonal_sales()
    gappy = series.mask(series.index >= series.index[-3])

    table = fit(gappy, (1, 1, 0), (0, 1, 1)).forecast(2)

    expected = fit(series[:-3], (1, 1, 0), (0, 1, 1)).forecast(5)[3:]
    pd.testing.assert_frame_equal(table, expected)


def test_regressors_are_matched_by_date():
    series = seasonal_sales(n=60)
    prices = monthly(arma(1, 75), "1999-01").to_frame("price")
    month_ends = prices.set_axis(prices.index + pd.offsets.MonthEnd(0))[::-1]

    model = fit(series, (1, 1, 0), regressors=month_ends)

    by_position = fit(series, (1, 1, 0), regressors=prices[12:].reset_index(drop=True))
    pd.testing.assert_frame_equal(model.forecast(3), by_position.forecast(3))
    with pytest.raises(DataError, match=r"future values of price from 2005-04-01.*horizon to 3"):
        model.forecast(4)


SALES = seasonal_sales()
NO_JULY = SALES.mask(SALES.index.month == 7)


@pytest.mark.parametrize(
    ("attempt", "kind", "words"),
    [
        (lambda: fit(SALES, (1, 0)), SpecError, r"\(p, d, q\)"),
        (lambda: fit(SALES, (-1, 0, 0)), SpecError, "0 or more"),
        (lambda: fit(SALES, (1.5, 0, 0)), SpecError, "whole numbers"),
        (lambda: fit(SALES, (0, 1, 1), (0, 1, 1), constant=True), SpecError, "constant"),
        (lambda: fit(SALES.to_numpy(), seasonal=(1, 0, 0)), SpecError, "period of at least 2"),
        (lambda: fit(SALES, period=52.18), SpecError, "Fourier"),
        (lambda: fit(SALES, log=True, boxcox=0.5), SpecError, "Choose one"),
        (lambda: fit(SALES, (40, 0, 0)), LimitError, "Lower the orders"),
        (lambda: fit(SALES, seasonal=(2, 0, 0), period=365), LimitError, "Fourier"),
        (lambda: fit(SALES).forecast(0), SpecError, "1 or more"),
        (lambda: fit(SALES).forecast(3, levels=[0.95]), SpecError, "percentage"),
        (lambda: fit(SALES.replace(SALES.iloc[3], np.inf)), DataError, "2000-04-01 is infinite"),
        (lambda: fit(["a", "b"]), DataError, "numbers"),
        (lambda: fit([]), TooShortError, "no values"),
        (lambda: fit([5.0] * 30), DataError, "constant"),
        (lambda: fit(np.arange(30.0), (0, 1, 1)), DataError, "no random variation"),
        (lambda: fit(NO_JULY, seasonal=(0, 1, 1)), DataError, "never observed"),
        (lambda: fit(SALES, regressors=NO_JULY.to_frame("tv")), DataError, "tv lacks 10 values"),
        (lambda: fit(SALES[::-1], regressors=arma(0, 120)), DataError, "Index the regressors"),
        (lambda: search(SALES, p=[]), SpecError, "empty"),
        (lambda: search(SALES[:14]), TooShortError, "differencing uses 13"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, kind, words):
    with pytest.raises(kind, match=words):
        attempt()
