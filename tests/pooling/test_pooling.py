"""Expected values are those that the tables were simulated with."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from lagwise import forecast_many
from lagwise.core.frequency import FREQUENCIES
from lagwise.pooling import trees
from lagwise.pooling.learning import BoostedTrees, Learning
from lagwise.pooling.matrix import Matrix, smoothed
from lagwise.regressors.adjustment import Assumptions

pytestmark = pytest.mark.filterwarnings("error")
ELASTICITIES = np.array([-1.0, -3.0])  # of the two brands


@pytest.fixture(autouse=True)
def quick_trees(monkeypatch):
    monkeypatch.setattr("lagwise.pooling.learning.MOST_EXAMPLES", 4_000)
    monkeypatch.setattr("lagwise.pooling.learning.BACKTEST_EXAMPLES", 4_000)
    for settings in (trees.MEDIAN, trees.MEDIAN_OF_FEW):
        monkeypatch.setitem(settings, "num_iterations", 10)
    monkeypatch.setattr("lagwise.pooling.matrix.FEWEST_FOR_TREES", 400)


def priced(stores=12, weeks=110, horizon=4):
    rng, calendar = (
        np.random.default_rng(0),
        pd.date_range("2020", periods=weeks + horizon, freq="W"),
    )
    codes = np.array([(store, brand) for store in range(stores) for brand in range(2)])
    prices = np.exp(0.1 * rng.normal(size=(len(codes), len(calendar))))
    season = np.exp(0.3 * np.sin(np.arange(len(calendar)) * 2 * np.pi / 52.18))
    truth = 100 * prices ** ELASTICITIES[codes[:, 1], None] * season
    values = (truth * np.exp(0.15 * rng.normal(size=truth.shape)))[:, :weeks].astype(np.float32)
    is_quantity = np.ones(len(codes), bool)
    return Matrix(
        values, {"price": prices}, codes, is_quantity, calendar, FREQUENCIES["weekly"], 52
    ), truth


def test_smoothing_is_that_of_pandas():
    values = np.random.default_rng(0).normal(size=(3, 30))
    values[:, [4, 5, 20]] = np.nan

    found = smoothed(values, 5)

    assert found == pytest.approx(
        pd.DataFrame(values.T).ewm(alpha=1 / 5).mean().T.to_numpy(), abs=1e-6
    )


def test_a_series_whose_price_never_moved_gets_its_brands_elasticity():
    matrix = priced()[0]
    matrix.drivers["price"][:2] = 1

    drivers = Learning(matrix, matrix.periods, Assumptions()).drivers

    found = [drivers.priors(row)["price"].now[0] for row in range(2)]
    assert found == pytest.approx(ELASTICITIES, abs=0.25)


def test_the_group_shows_its_season():
    matrix = priced()[0]

    found = Learning(matrix, matrix.periods, Assumptions()).calendar.totals[0]

    expected = 0.3 * np.sin(np.arange(len(found)) * 2 * np.pi / 52.18)
    assert np.std(found - expected) < 0.03


def test_the_trees_follow_planned_prices():
    matrix, truth = priced()
    learnt = Learning(matrix, matrix.periods, Assumptions())

    tables = BoostedTrees().tables(learnt, np.arange(len(matrix)), [matrix.periods])[0]

    medians = tables[:, tables.shape[1] // 2]
    assert np.abs(np.log(medians / truth[:, -4:])).mean() < 0.08  # the prices alone move it by 0.16


def test_nothing_after_a_cut_reaches_the_forecast_from_it():
    found = []
    for factor in (1, 50):
        matrix = priced()[0]
        matrix.values[:, 100:] *= factor
        found.append(
            BoostedTrees().tables(Learning(matrix, 90, Assumptions()), np.arange(24), [90, 100])
        )

    assert found[0] == pytest.approx(found[1])


def any_table(seed):
    rng = np.random.default_rng(seed)
    freq = ["D", "W", "MS", "h", "QS", "YS", "B"][seed % 7]
    count, horizon = int(rng.choice([2, 5, 18])), int(rng.choice([1, 6, 40]))
    n = int(rng.choice([5, 20, 60] if freq in ("QS", "YS") else [9, 40, 200]))
    times, tables = pd.date_range("1950", periods=n + horizon, freq=freq), []
    for number in range(count):
        noise = rng.normal(size=n)
        kinds = [
            100 + noise,
            noise.cumsum(),
            rng.poisson(0.3, n),
            0 * noise,
            0 * noise + 7,
            1e12 * np.exp(noise),
        ]
        values = np.r_[kinds[rng.integers(6)], np.full(horizon, np.nan)]
        values[1 : n - 1][rng.random(n - 2) < rng.choice([0, 0.3])] = np.nan
        drivers = [rng.random(len(times)) < 0.2, rng.lognormal(size=len(times)), np.nan, 3]
        own = {
            "value": values,
            "x": drivers[rng.integers(4) if number else seed % 2] * 1.0,
            "time": times,
        }
        table = pd.DataFrame(own).assign(shop=f"Shop {number % 3}", item=f"Item {number // 3}")
        tables.append(table.iloc[rng.integers(n - 3) * (number > 0) * rng.integers(2) :])
    return pd.concat(tables), horizon


@pytest.mark.parametrize("seed", range(21))
def test_any_table_gets_sound_forecasts(seed):
    table, horizon = any_table(seed)
    given = {"by": ["shop", "item"], "time": "time", "value": "value", "absent": "gap"}

    with (
        ThreadPoolExecutor(1) as here,
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        found = forecast_many(
            table,
            horizon,
            regressors=["x"] * (seed % 3 > 0),
            executor=here,
            origins=seed % 2,
            **given,
        )

    bands = found[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert all("too few observations" in cause for cause in found.attrs["failed"].values())
    assert np.isfinite(np.c_[bands, found["mean"]]).all()
    assert (np.diff(bands) >= 0).all()
    largest = table.groupby(["shop", "item"])["value"].agg(lambda each: each.abs().max())
    highest = found.groupby(["shop", "item"])["forecast"].max()
    assert (highest <= 30 * largest[highest.index].clip(1)).all()
