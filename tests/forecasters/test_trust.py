"""No driver's value makes a forecast absurd, and no value below zero is erased."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, forecast_many, read_series
from tests.simulate import arma, monthly

WILD = [0, 0, -50, 1e-6, 0.5, 11, 300, 1e9, -1e9]


def many(table, horizon, **given):
    return forecast_many(table, horizon, executor=ThreadPoolExecutor(1), **given)


def drawn_table(seed):
    """Series of any size and sparseness, with blank and mistyped prices, and wild plans."""
    rng = np.random.default_rng(seed)
    count, n = rng.choice([(3, 14), (8, 40), (70, 48)], p=[0.45, 0.45, 0.1])
    tables = []
    for product in range(count):
        price = 10 * np.exp(rng.choice([0.001, 0.05, 0.3]) * rng.normal(size=n + 4))
        promo = 1.0 * (rng.random(n + 4) < 0.15)
        units = 10 ** rng.uniform(0, 3) * (price / 10) ** rng.uniform(-4, 0) * (1 + promo)
        units *= rng.lognormal(0, rng.choice([0.05, 0.7]), n + 4)
        units *= rng.random(n + 4) < rng.choice([0.4, 0.9, 1])
        price[units == 0] *= rng.integers(2)
        price[rng.random(n + 4) < rng.choice([0, 0.03])] = rng.choice(WILD[:7])
        units[n:], price[n:], promo[n:] = np.nan, rng.choice(WILD, 4), rng.choice([0, 1, 40], 4)
        time = pd.date_range("2020-01", periods=n + 4, freq="MS")
        columns = {"time": time, "units": units, "price": price, "promo": promo}
        tables.append(pd.DataFrame(columns).assign(product=f"P{product}"))
    return pd.concat(tables)


def assert_within_what_was_shown(made, table, keys, value):
    """Against each series' mean times the highest peak over its mean that any series has."""
    sold = table[table[value] > 0].groupby(keys)[value]
    most = sold.mean() * (sold.max() / sold.mean()).max()
    peaks = made.groupby(keys)[["forecast", "upper_95"]].max()
    assert (peaks["forecast"] / most).max() < 6
    assert (peaks["upper_95"] / most).max() < 25


@pytest.mark.parametrize("seed", range(12))
def test_no_plan_takes_a_table_far_beyond_what_its_series_have_shown(seed):
    table = drawn_table(seed)

    made = many(table, 4, by="product", value="units", regressors=["price", "promo"])

    assert_within_what_was_shown(made, table, "product", "units")


def test_a_planned_price_of_zero_is_named_and_not_believed(shared):
    table = pd.read_parquet(shared / "failing-inputs" / "beer-prices.parquet")
    keys = ["agency", "sku"]

    made = many(table, 6, by=keys, value="value", regressors=["price", "discount_percent"])

    assert made.query("agency == 'Agency_10' and sku == 'SKU_32'")["forecast"].max() < 207
    assert "price of 0 (Jul 2017 and 4 more)" in made.attrs["attention"]["Agency_10, SKU_32"]
    assert_within_what_was_shown(made, table, keys, "value")


def test_intermittent_demand_gets_wider_bands_beyond_a_drivers_range():
    rng = np.random.default_rng(0)
    sales = monthly(rng.normal(100, 5, 80) * (rng.random(80) < 0.5))
    price = pd.DataFrame({"price": np.r_[10 + 0.1 * arma(0, 80), 10, 30]})

    found = auto_forecast(sales, 2, regressors=price)

    assert found["upper_95"].iloc[1] > 1.2 * found["upper_95"].iloc[0]
    assert any("leaves the range" in note for note in found.attrs["notes"])


def test_a_net_flow_is_forecast_with_its_outflows(shared):
    flow = read_series(shared / "failing-inputs" / "net-flow.csv").series

    found = auto_forecast(flow, 28)

    assert np.mean(found.attrs["mean"]) == pytest.approx(flow.mean(), abs=2)
    assert found["lower_95"].max() < -100


@pytest.mark.parametrize("losses", [[20, 45], [30, 31]])
def test_a_series_with_two_losses_can_lose_again(losses):
    profit = monthly(100 + 10 * arma(0, 60))
    profit.iloc[losses] = -80

    found = auto_forecast(profit, 12, levels=[99.8])

    assert found["lower_99.8"].iloc[-1] < 0


def test_one_refund_leaves_a_tables_new_product_its_forecast():
    time = pd.date_range("2020-01", periods=30, freq="MS")
    old = [pd.DataFrame({"time": time, "sku": x, "units": 50 + arma(0, 30)}) for x in "AB"]
    old[0].loc[7, "units"] = -1
    new = pd.DataFrame({"time": time[-1:], "sku": "C", "units": 20.0})

    made = many(pd.concat([*old, new]), 3, by="sku")

    assert made.query("sku == 'C'")["forecast"].tolist() == pytest.approx([20] * 3, rel=0.2)


def test_an_item_that_sells_only_on_promotion_sells_nothing_without_one():
    rng = np.random.default_rng(0)
    days = pd.date_range("2023-01-02", periods=314)
    promotion = pd.Series(rng.random(314) < 0.4, days, name="promotion").astype(float)
    sales = (promotion * (1 + rng.poisson(3, 314)))[:300]
    table = pd.concat([sales.rename("value"), promotion], axis=1).rename_axis("time").reset_index()
    table = pd.concat([table.assign(item=name) for name in "abc"])

    alone = auto_forecast(sales, 14, regressors=promotion.to_frame())
    pooled = many(table, 14, by="item", value="value", regressors="promotion")

    planned = (promotion[300:] > 0).tolist()
    assert (alone["forecast"] > 0).tolist() == planned
    assert (pooled["forecast"] > 0.5).tolist() == planned * 3
