"""Series that learn from each other, against the truth from which the table is simulated."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from lagwise import forecast_many
from lagwise.panel.executors import LocalProcesses
from lagwise.pooling.matrix import FEWEST_FOR_TREES
from tests.simulate import seasonal_sales

KEYS, WEEKS = ["store", "brand"], pd.date_range("2021-01-04", periods=162, freq="W-MON")
UPLIFT, TAKEN = 0.8, 0.3  # by a brand's own promotion, and by its rival's


def rivals(stores):
    """In the two weeks ahead nothing is promoted, and then Cola."""
    random, rows = np.random.default_rng(0), []
    for store in range(stores):
        promos = (random.random((2, len(WEEKS))) < 0.2) * 1
        promos[:, -2:] = [[0, 1], [0, 0]]
        for brand, own, other in zip(("Cola", "Fizz"), promos, promos[::-1], strict=True):
            units = 100 * (1 + UPLIFT * own) * (1 - TAKEN * other) * random.lognormal(0, 0.05, 162)
            units[-2:] = np.nan
            columns = {"store": f"S{store}", "brand": brand, "week": WEEKS}
            rows.append(pd.DataFrame(columns | {"units": units, "promo": own}))
    return pd.concat(rows, ignore_index=True)


def forecast(table, **more):
    return forecast_many(table, 2, by=KEYS, value="units", regressors="promo", **more)


def test_a_promotion_takes_sales_from_the_rival_brand():
    made = forecast(rivals(3))

    means = made.groupby(["brand", "time"])["mean"].mean()
    assert means["Cola"].tolist() == pytest.approx([100, 100 * (1 + UPLIFT)], rel=0.06)
    assert means["Fizz"].tolist() == pytest.approx([100, 100 * (1 - TAKEN)], rel=0.06)


def test_a_store_that_never_ran_a_promotion_learns_it_from_the_others():
    table = rivals(3)
    is_quiet = (table.store == "S0") & table.units.notna()
    table.loc[is_quiet, "promo"] = 0
    table.loc[is_quiet, "units"] = np.random.default_rng(1).normal(100, 5, is_quiet.sum())

    made = forecast(table).query("store == 'S0' and brand == 'Cola'")

    assert made.forecast.tolist() == pytest.approx([100, 100 * (1 + UPLIFT)], rel=0.1)


def test_the_numbers_are_the_same_with_one_worker_and_with_two():
    table = rivals(11)
    assert table.units.count() > FEWEST_FOR_TREES

    with ThreadPoolExecutor(1) as one, LocalProcesses(2) as two:
        made = [forecast(table, executor=each) for each in (one, two)]

    pd.testing.assert_frame_equal(*made, check_exact=True)


def test_one_more_series_hardly_moves_the_others(monkeypatch):
    """Past MOST_WHOLE, only the smallest get the lean model."""
    monkeypatch.setattr("lagwise.pooling.learning.MOST_WHOLE", 8)
    sales = {f"S{n}": (20 - n) * seasonal_sales(n, 48) for n in range(9)}
    tables = (pd.DataFrame(sales).iloc[:, :count] for count in (8, 9))

    before, after = (forecast_many(each, 12)["mean"][: 8 * 12].to_numpy() for each in tables)

    assert after == pytest.approx(before, rel=0.01)
