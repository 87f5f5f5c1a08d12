import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, auto_forecast, forecast_many
from tests.panel.tables import KEYS, assert_adds_up, long, stores
from tests.simulate import arma, monthly, seasonal_sales

COLUMNS = ["forecast", "lower_80", "upper_80", "lower_95", "upper_95"]
SALES = seasonal_sales(9, 48)


def of(made, store):
    return made[made.store == store].set_index("time")[COLUMNS]


def test_kept_apart_each_series_gets_auto_forecasts_numbers_in_any_order_of_rows(table):
    made = forecast_many(table.sample(frac=1, random_state=0), 3, by=KEYS, borrow=False)

    assert made.columns.tolist() == [*KEYS, "time", *COLUMNS, "mean"]
    for store, rows in table.groupby("store"):
        alone = auto_forecast(rows.set_index("month").sales, 3)
        assert of(made, store).index.tolist() == alone.index.tolist()
        assert of(made, store).to_numpy() == pytest.approx(alone.to_numpy(), rel=1e-12)


def test_drivers_events_and_levels_are_auto_forecasts_too(table):
    price = monthly(10 + arma(1, 51))
    own = pd.DataFrame({"sales": SALES - 5 * price, "price": price}).rename_axis("month")
    both = pd.concat({7: own, 8: own * 2}, names=["store"])
    options = {"country": "GB", "events": {"Fair": ["2002-05-09", "2004-02-01"]}, "levels": (50,)}

    made = forecast_many(both, 3, value="sales", regressors=["price"], borrow=False, **options)

    alone = auto_forecast(own.sales.dropna(), 3, regressors=own[["price"]], **options)
    assert made[made.store == 7].iloc[:, 2:-1].to_numpy() == pytest.approx(alone.to_numpy())
    assert_adds_up(
        forecast_many(
            both.assign(region="N").reset_index(),
            3,
            by=KEYS,
            value="sales",
            regressors="price",
            totals=True,
        )
    )


def test_statsforecasts_table_needs_no_arguments_and_may_end_anywhere(tmp_path):
    parts = {"a": SALES, "b": SALES[:30], "c": SALES[:20]}
    pd.concat(parts, names=["unique_id", "ds"]).rename("y").reset_index().to_parquet(
        tmp_path / "t.parquet"
    )

    made = forecast_many(tmp_path / "t.parquet", 1)

    assert made.time.astype(str).tolist() == ["2004-01-01", "2002-07-01", "2001-09-01"]
    assert "its own end" in made.attrs["notes"][-1]


def test_late_ended_and_failed_series_are_each_handled_and_named():
    table = stores(Gone=SALES[:30], Slow=SALES[:-2], New=SALES[-2:])

    with pytest.warns(UserWarning, match="South, New"):
        made = forecast_many(table, 3, borrow=False)

    assert not of(made, "Gone").to_numpy().any()
    assert of(made, "Slow").to_numpy() == pytest.approx(auto_forecast(SALES[:-2], 5)[2:].to_numpy())
    assert (made.time.nunique(), list(made.attrs["failed"])) == (3, ["South, New"])
    assert {"South, Gone", "South, Slow"} < set(made.attrs["attention"])


def test_a_total_is_not_dragged_by_a_store_that_closed_opened_or_is_late():
    table = stores(Gone=9 * SALES[:40], Slow=3 * SALES[:-2], New=3 * SALES[-5:])

    summed = forecast_many(table, 3).groupby("time").forecast.sum()
    made = forecast_many(table, 3, totals=True)

    assert made[made.region == "(all)"].forecast.tolist() == pytest.approx(
        summed.tolist(), rel=0.02
    )


@pytest.mark.filterwarnings("ignore:.*series failed")
@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_series_adds_up_with_ordered_bands_and_nothing_negative(seed):
    random = np.random.default_rng(seed)
    kinds = [
        lambda: seasonal_sales(random.integers(99), 40) * 10.0 ** random.integers(-2, 5),
        lambda: monthly(random.poisson(0.3, 40)),
        lambda: monthly(np.linspace(40, 0.5, 40) + random.random(40)),
        lambda: monthly(np.full(40, random.integers(2))),
        lambda: SALES[:40][-random.integers(1, 20) :],
        lambda: SALES[: random.integers(5, 40)],
        lambda: SALES[:40].mask(random.random(40) < 0.3),
    ]
    parts = {(f"R{n % 3}", f"S{n}"): kinds[random.integers(7) if n else 0]() for n in range(7)}

    made = forecast_many(long(parts), 4, by=KEYS, totals=True)

    assert_adds_up(made)
    ordered = made[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert ordered.min() >= 0
    assert (np.diff(ordered) >= 0).all()


def test_a_total_among_the_series_is_not_counted_twice(table):
    whole = table.groupby("month", as_index=False).sales.sum().assign(region="Total", store="All")

    made = forecast_many(pd.concat([table, whole]), 2, totals=True)

    pd.testing.assert_frame_equal(made, forecast_many(table, 2, totals=True))
    assert '"Total All"' in " ".join(made.attrs["notes"])


def test_discontinued_parts_are_ended_even_if_they_are_most():
    ends = {"A": 48, "B": 48, "C": 20, "D": 26, "E": 31}
    parts = {("R", name): seasonal_sales(n, n) for name, n in ends.items()}

    made = forecast_many(long(parts), 1).set_index("store")

    assert set(made.time) == {pd.Timestamp("2004-01")}
    assert (made.forecast > 0).tolist() == [True, True, False, False, False]


def test_totals_do_not_depend_on_the_units(table):
    made = forecast_many(table, 2, totals=True)
    scaled = forecast_many(table.assign(sales=table.sales * 1024), 2, totals=True)

    assert scaled[COLUMNS].to_numpy() == pytest.approx(1024 * made[COLUMNS].to_numpy(), rel=1e-3)


@pytest.mark.parametrize(("shared", "ratio"), [(1, 1), (0, 1 / 3)])
def test_a_totals_band_keeps_the_correlation_between_its_series(shared, ratio):
    # Nine equal errors add up to nine times one if they are the same, and to three if unrelated.
    noise = [shared * arma(99, 100) + (1.02 - shared) * arma(n, 100) for n in range(9)]
    table = long({("R", f"S{n}"): monthly(100 + each) for n, each in enumerate(noise)})

    made = forecast_many(table, 1, by="store", totals=True)

    total, *widths = made.upper_80 - made.lower_80
    assert total / sum(widths) == pytest.approx(ratio, rel=0.25)


def test_a_period_without_orders_is_zero_demand():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1461, 60), "D")
    orders = pd.DataFrame({"date": days, "part": random.choice(["bolt", "nut"], 60), "qty": 4})

    made = forecast_many(orders, 12, by="part", totals=True, aggregate="sum", frequency="monthly")

    # 60 orders of 4 in 48 months. The months with an order alone would average over 10.
    assert made[made.part == "(all)"].forecast.mean() == pytest.approx(5, rel=0.3)


def test_a_new_store_borrows_the_season_of_the_others():
    truth = seasonal_sales(9, 60)
    table = stores(New=truth[42:48])

    errors = {
        borrow: (of(forecast_many(table, 12, borrow=borrow), "New").forecast / truth[48:] - 1).abs()
        for borrow in (True, False)
    }

    assert errors[True].mean() < min(0.07, errors[False].mean() / 2)


def test_a_new_store_that_plainly_lacks_that_season_keeps_its_own_forecast():
    flat = monthly(100 + arma(0, 48))[-14:]

    made = of(forecast_many(stores(New=flat), 3), "New")

    assert made.to_numpy() == pytest.approx(auto_forecast(flat, 3).to_numpy(), rel=0.02)


def test_the_backtest_names_a_recent_break():
    broken = SALES * np.where(np.arange(48) < 43, 1, 0.4)

    attention = forecast_many(stores(Hit=broken), 3, origins=3).attrs["attention"]

    assert "rom Aug 2003" in attention["South, Hit"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "shop"}, "store"),
        ({"horizon": 0}, "1 or more"),
        ({"regressors": ["price"]}, "no driver called price"),
        ({"levels": (0.8,)}, "percentage"),
        ({"country": "Atlantis"}, "Atlantis"),
        ({"executor": 4}, "Executor"),
        ({"origins": -1}, "1 to 200"),
        ({"table": [1, 2]}, "DataFrame or a path"),
        ({"table": stores().iloc[:0]}, "no rows"),
        ({"table": stores(2)}, "too few"),
        ({"table": stores().replace("Ayr", "(all)"), "totals": True}, "name of a total"),
    ],
)
def test_a_mistake_is_refused_once_with_its_cause(table, options, words):
    with pytest.raises(LagwiseError, match=words):
        forecast_many(**{"table": table, "horizon": 2} | options)


def test_a_series_that_ends_in_a_closure_is_part_of_the_total():
    orders = [1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 1, 0, 2, 1, 0, 1, 1, 0, 0, 0, 0]
    shut = {
        "Shut": seasonal_sales(5, 28).where(np.arange(28) < 25, 0),
        "Slow": monthly(orders) * 19.99,
    }

    assert not forecast_many(stores(28, **shut), 12, totals=True).attrs["failed"]


def test_a_new_series_borrows_neither_a_siblings_spike_nor_growth_from_its_own_doubt():
    random = np.random.default_rng(3)
    parts = {("R", f"S{n}"): monthly(random.normal(100, 5, 48)) for n in range(5)}
    parts["R", "S0"].iloc[-2:] = 2000
    parts["R", "New"] = monthly(np.r_[np.zeros(44), 20, 11, 7, 15])[-4:]

    made = forecast_many(long(parts), 12, totals=True)

    assert made[made.store == "New"].forecast.between(7, 20).all()
