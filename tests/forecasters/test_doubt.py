"""Properties that hold for any series. Expected values are the simulations' own futures."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import situations
from lagwise import auto_forecast, read_series
from lagwise.forecasters.recommended import Recommended
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.spec import Shock
from tests.forecasters.test_robustness import miss, months
from tests.simulate import arma, daily, monthly, shop, timed

pytestmark = pytest.mark.filterwarnings("error")


def holds(table, values, level=95):
    return ((table[f"lower_{level}"] <= values) & (values <= table[f"upper_{level}"])).all()


@pytest.mark.parametrize("factor", [0.6, 1.4])
@pytest.mark.parametrize("seed", range(4))
def test_after_two_odd_months_the_band_holds_a_return_and_a_new_level(seed, factor):
    sales, truth = months(60, seed)
    sales.iloc[-2:] *= factor

    found = auto_forecast(sales, 12)

    assert holds(found, truth)
    assert holds(found, factor * truth)


def test_a_promotion_that_came_and_went_makes_a_return_likelier():
    sales, truth = months(60)
    sales.iloc[-2:] *= 1.4
    first = Recommended().fit(timed(sales)).findings[-1]
    sales.iloc[20:22] *= 1.4

    fitted = Recommended().fit(timed(sales))

    again = fitted.findings[-1]
    assert (again.kind, again.key) == ("unsettled", "2004-11-01")
    assert sum(again.odds.values()) == pytest.approx(1)
    assert again.odds["a lasting shift"] < first.odds["a lasting shift"] / 2
    assert miss(fitted.forecast(12).table()[3:], truth[3:]) < 0.04


@pytest.mark.parametrize(
    ("answer", "factor"),
    [(Shock("shift", "2004-11-01"), 1.4), (Shock("ignore", "2004-11-01", "2004-12-01"), 1)],
)
def test_the_user_can_settle_the_odds(answer, factor):
    sales, truth = months(60)
    sales.iloc[-2:] *= 1.4

    fitted = Recommended(Assumptions(shocks=(answer,))).fit(timed(sales))

    made = fitted.forecast(12).table()
    assert miss(made, factor * truth) < 0.05
    assert (made["upper_95"] / made["lower_95"]).max() < 1.4
    assert fitted.findings == ()


def test_three_high_days_add_little_to_the_next_four_weeks():
    sales, truth = shop(428)
    sales.iloc[397:400] *= 1.5

    found = auto_forecast(sales[:400], 28)

    assert found["forecast"].sum() < 1.2 * truth[400:].sum()
    assert holds(found, truth[400:])


@pytest.mark.parametrize("at", [-1, -2, -7])
def test_the_forecast_is_continuous_in_one_value(at):
    sales, totals = months(48)[0], []
    for factor in np.arange(1, 0.59, -0.01):
        moved = sales.copy()
        moved.iloc[at] *= factor
        totals.append(auto_forecast(moved, 12)["forecast"].sum())

    assert np.abs(np.diff(np.log(totals))).max() < 0.015


@pytest.mark.parametrize("zeros", [0, 1, 3, 8])
@pytest.mark.parametrize("rate", [0.5, 7])
@pytest.mark.parametrize("unit", [12, 0.001])
def test_counts_give_the_same_forecast_in_any_units(rate, zeros, unit):
    counts = monthly(np.r_[np.random.default_rng(0).poisson(rate, 48), np.zeros(zeros)])

    found, scaled = auto_forecast(counts, 12), auto_forecast(counts * unit, 12)

    pd.testing.assert_frame_equal(scaled / unit, found, rtol=1e-6)
    assert np.divide(scaled.attrs["mean"], unit) == pytest.approx(found.attrs["mean"], rel=1e-4)


@pytest.mark.parametrize("at", [6, 100, 391])
def test_one_refund_leaves_closed_sundays_closed(at):
    sales = shop(400)[0]
    sales[sales.index.day_of_week == 6] = 0
    clean = auto_forecast(sales, 28)
    sales.iloc[at] = -1

    found = auto_forecast(sales, 28)

    assert not found[found.index.day_of_week == 6].any(axis=None)
    pd.testing.assert_series_equal(found["forecast"], clean["forecast"], rtol=0.02)


def test_a_series_that_crosses_zero_has_no_refunds():
    degrees = daily(8 + 9 * np.cos(np.arange(910) / 58.1) + 2 * arma(0, 910))

    assert auto_forecast(degrees, 14)["lower_80"].max() < 0


@pytest.mark.parametrize(
    "prices", [[9.99] * 10 + [10.49] * 15, [10] * 20 + [12] * 20, [1] * 30 + [2]]
)
def test_a_price_that_has_moved_may_move_again(prices):
    found = auto_forecast(monthly(prices), 6)

    assert (found["upper_95"] > found["lower_95"]).all()
    assert found["forecast"].between(min(prices) - 0.01, max(prices) + 0.01).all()


def test_blank_times_get_an_ordinary_forecast():
    sales = monthly(100 + arma(0, 40))
    sales[sales.index.month == 8] = np.nan

    assert auto_forecast(sales, 12)["forecast"].between(95, 105).all()


@pytest.mark.parametrize("seed", range(12))
def test_no_driver_makes_a_forecast_absurd(seed):
    rng = np.random.default_rng(seed)
    n, spread = int(rng.choice([12, 40, 100])), 10.0 ** rng.integers(-4, 1)
    drivers = pd.DataFrame(10 + spread * rng.normal(size=(n + 4, 2)), columns=["price", "other"])
    sales = monthly(
        rng.lognormal(0, rng.choice([0.05, 1]), n) * (rng.random(n) < rng.choice([0.4, 1]))
    )
    drivers.iloc[n:] = rng.choice([0, -50, 11, 1e9], (4, 2))

    found = auto_forecast(sales, 4, regressors=drivers)

    assert found["forecast"].max() <= 4 * sales.max()
    assert found["upper_95"].max() <= 30 * sales.max()


def test_a_driver_beyond_its_range_widens_the_band():
    price = pd.DataFrame(
        {"price": np.r_[10 + 0.01 * np.sign(arma(0, 100)) * np.arange(100) / 100, 10, 13]}
    )

    found = auto_forecast(monthly(500 + 10 * arma(1, 100)), 2, regressors=price)

    assert found["forecast"].between(470, 530).all()
    widths = found.eval("upper_80 - lower_80")
    assert widths.iloc[1] > 3 * widths.iloc[0]


def test_an_event_has_a_shape_over_its_days(shared):
    sales = read_series(shared / "failing-inputs" / "three-day-sale.csv").series
    coming = sales.index[-1] + pd.Timedelta(days=10)
    days = [
        day for x in ("2025-03-13", "2026-06-18", coming) for day in pd.date_range(x, periods=3)
    ]

    found = auto_forecast(sales, 14, events={"Sale": days})["forecast"]

    usual = auto_forecast(sales, 14)["forecast"]
    lifts = [sales[x] / sales[x - pd.Timedelta(days=7)] for x in days[:6]]
    expected = np.reshape(lifts, (2, 3)).mean(axis=0)
    assert (found / usual)[days[6:]].tolist() == pytest.approx(expected, rel=0.15)


def test_a_promotion_has_its_dip_afterwards():
    is_on = np.r_[np.random.default_rng(0).random(150) < 0.1, 0, 1, 0, 0]
    truth = 400 * 2.5**is_on * 0.55 ** (np.r_[0, is_on[:-1]] * (1 - is_on))
    sales = pd.Series(
        truth * np.exp(0.05 * arma(0, 154)), pd.date_range("2022", periods=154, freq="W")
    )

    found = auto_forecast(sales[:150], 4, regressors=pd.DataFrame({"promotion": is_on}))

    assert found["forecast"].tolist() == pytest.approx(truth[150:], rel=0.07)


@pytest.mark.parametrize(
    ("frequency", "n", "count"), [("MS", 60, 45), ("W", 160, 15), ("D", 500, 15)]
)
def test_noise_and_wandering_have_no_findings(frequency, n, count):
    found = 0
    for seed in range(count):
        noise = [arma(seed, n), arma(seed, n, [0.6]), np.cumsum(arma(seed, n))][seed % 3]
        series = pd.Series(100 + noise, pd.date_range("2015", periods=n, freq=frequency))
        found += bool(Recommended().fit(timed(series)).notes(1))

    assert found <= 1  # `benchmarks/noise.py` measures the rate


def test_drawn_situations_get_bands_that_hold():
    trials = pd.DataFrame(
        [situations.trial(kind, x) for kind in situations.KINDS for x in range(4)]
    )

    found = situations.summary(trials)

    assert found["held 80"] == pytest.approx(0.82, abs=0.08)
    assert found["held 95"] > 0.92
    assert found["sure and wrong"] < 0.06


DAYS = pd.date_range("2021-01-04", periods=1200)


@pytest.mark.parametrize(
    ("is_on", "factor"),
    [
        (DAYS.is_quarter_end, 3),
        (np.arange(len(DAYS)) % 14 == 4, 2),
        ((DAYS.month == 3) & (DAYS.day <= 23), 1.8),
        (DAYS.isocalendar().week.isin([11, 12, 13]).to_numpy(), 0.3),
    ],
    ids=["quarter end", "fortnightly payday", "yearly rush", "yearly shutdown"],
)
def test_what_recurs_is_kept_whole_with_its_edges(is_on, factor):
    sales, truth = (each * np.where(is_on, factor, 1) for each in shop(len(DAYS)))

    found = auto_forecast(sales[:-50], 50)["forecast"]

    assert found.to_numpy() == pytest.approx(truth[-50:], rel=0.15)


def test_a_shop_that_has_begun_to_open_on_sundays_stays_open():
    sales, truth = shop(428)
    sales[sales.index[6:340:7]] = 0

    assert miss(auto_forecast(sales[:400], 28), truth[400:]) < 0.03


def test_a_product_that_sells_only_in_december_sells_then():
    sales = monthly(np.tile([0] * 11 + [500], 5) * np.exp(0.05 * arma(0, 60)))

    assert auto_forecast(sales, 12)["forecast"].tolist() == pytest.approx([0] * 11 + [500], rel=0.1)


def test_a_weekday_that_has_changed_twice_is_forecast_as_it_now_is():
    sales, truth = shop(328)
    factors = pd.Series(1.0, truth.index)
    factors.iloc[181::7], factors.iloc[272::7] = 1.4, 0.7

    found = auto_forecast((sales * factors)[:300], 28)

    assert miss(found[6::7], (truth * factors)[306::7]) < 0.08


@pytest.mark.parametrize("seed", range(6))
def test_frequent_spikes_that_happen_to_share_a_date_are_not_forecast(seed):
    random = np.random.default_rng(seed)
    delays = random.normal(0, 2, 110) + (random.random(110) < 0.18) * random.uniform(15, 45, 110)

    assert auto_forecast(daily(delays), 31)["forecast"].max() < 15  # the smallest spike


def test_an_hourly_meter_reading_does_not_fall_back_at_midnight():
    used = np.random.default_rng(0).normal(100, 10, 1048)
    readings = pd.Series(used.cumsum(), pd.date_range("2024-01-01", periods=1048, freq="h"))

    found = auto_forecast(readings[:1000], 48)

    assert miss(found, readings[1000:]) < 0.01
    assert found["forecast"].diff().min() > -500  # a day's use is 2,400
