"""Stock-outs and new products. The truth is that from which each table is simulated."""

import json

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, forecast_many
from lagwise.panel.hierarchy import crossed_totals

MONTHS = pd.date_range("2021-01-01", periods=54, freq="MS")
SEASON = 1 + 0.3 * np.sin(np.arange(54) * np.pi / 6)
SIZES = {("Ayr", "Rye"): 100, ("Ayr", "Bun"): 300, ("Bath", "Rye"): 200, ("Bath", "Bun"): 400}
AHEAD = SEASON[48:]


def sold(key, size, months=slice(48)):
    noise = np.random.default_rng(size).normal(1, 0.01, len(MONTHS))
    rows = pd.DataFrame({"month": MONTHS, "units": size * SEASON * noise})
    return rows[months].assign(shop=key[0], product=key[1])


def bakery(*more):
    return pd.concat([*(sold(*each) for each in SIZES.items()), *more], ignore_index=True)


def forecasts(table, **more):
    made = forecast_many(table, 6, by=["shop", "product"], value="units", **more)
    assert not made.attrs["failed"]
    return {key: rows.forecast.to_numpy() for key, rows in made.groupby(["shop", "product"])}


def near(expected):
    return pytest.approx(expected, rel=0.05, abs=1e-6)


def test_a_product_without_a_history_sells_as_its_model_from_its_launch_in_every_shop():
    like = {"Spelt": {"like": "Rye", "scale": 0.5, "launch": "2025-03-01"}}

    made = forecasts(bakery(), like=like, totals=True)

    is_on = np.arange(6) >= 2
    assert made["Ayr", "Spelt"] == near(50 * AHEAD * is_on)
    assert made["Bath", "Spelt"] == near(100 * AHEAD * is_on)
    assert made["Ayr", "Rye"] == near(100 * AHEAD)
    assert made["(all)", "(all)"] == near((1000 + 150 * is_on) * AHEAD)


def test_a_guess_at_its_size_leaves_a_new_product_far_less_certain_than_its_model():
    made = forecast_many(bakery(), 1, by=["shop", "product"], like={"Spelt": "Rye"})

    widths = (made.upper_80 - made.lower_80).groupby(made["product"]).sum()
    assert widths["Spelt"] > 5 * widths["Rye"]


def test_a_new_shop_gets_the_products_of_its_model():
    made = forecasts(bakery(), like={"Cork": "Bath"})

    assert made["Cork", "Bun"] == near(400 * AHEAD)
    assert made["Cork", "Rye"] == near(200 * AHEAD)


def test_two_values_give_the_size_and_the_group_gives_the_season():
    made = forecasts(bakery(sold(("Ayr", "Spelt"), 40, slice(46, 48))))

    assert made["Ayr", "Spelt"] == near(40 * AHEAD)


def test_a_product_with_planned_rows_alone_sells_as_its_group_at_its_own_price():
    table = bakery().assign(price=lambda rows: 2 + rows.index % 5 / 5)
    table["units"] *= (table.price / 2) ** -1
    ahead = [sold(key, 1, slice(48, 54)).assign(price=2.0) for key in SIZES]
    ahead.append(sold(("Ayr", "Spelt"), 1, slice(48, 54)).assign(price=8.0))

    made = forecasts(pd.concat([table, pd.concat(ahead).assign(units=np.nan)]), regressors="price")

    assert made["Ayr", "Spelt"] == pytest.approx(200 * AHEAD, rel=0.15)


def test_a_successor_takes_over_at_its_launch_and_the_total_goes_on():
    replaces = {("Ayr", "Spelt"): {"like": ("Ayr", "Rye"), "launch": "2025-04-01"}}

    made = forecasts(bakery(), replaces=replaces, totals=True)

    is_on = np.arange(6) >= 3
    assert made["Ayr", "Spelt"] == near(100 * AHEAD * is_on)
    assert made["Ayr", "Rye"] == near(100 * AHEAD * ~is_on)
    assert made["Ayr", "(all)"] == near(400 * AHEAD)


def test_a_product_may_be_modelled_on_one_that_is_replaced():
    made = forecasts(bakery(), like={"Oat": "Rye"}, replaces={"Spelt": "Rye"})

    assert made["Ayr", "Oat"] == near(100 * AHEAD)


def test_a_history_is_handed_down_a_line_of_successors():
    spans = {"Mark 1": slice(30), "Mark 2": slice(30, 44), "Mark 3": slice(44, 48)}
    table = bakery(*(sold(("Ayr", name), 70, span) for name, span in spans.items()))

    made = forecasts(table, replaces={"Mark 3": "Mark 2", "Mark 2": "Mark 1"})

    assert made["Ayr", "Mark 3"] == near(70 * AHEAD)
    assert not made["Ayr", "Mark 2"].any()


@pytest.mark.parametrize("empty", [slice(40, 44), slice(42, 48), slice(0, 5)])
def test_an_empty_shelf_is_not_low_demand(empty):
    table = bakery().assign(in_stock=True)
    table.loc[table.index[empty], ["units", "in_stock"]] = [0, False]

    made = forecasts(table, available="in_stock", totals=True)

    assert made["Ayr", "Rye"] == near(100 * AHEAD)
    assert made["(all)", "(all)"] == near(1000 * AHEAD)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"like": {"Spelt": "Oat"}}, "no series"),
        ({"like": {"Rye": "Rye"}}, "name of its own"),
        ({"like": {"Spelt": {"like": "Rye", "scale": -1}}}, "above zero"),
        ({"like": {"Spelt": {"like": "Rye", "launch": "soon"}}}, "is no time"),
        ({"like": {"Spelt": {"size": 2}}}, "give `like`"),
        ({"like": ["Spelt"]}, "dictionary"),
        ({"replaces": {"Spelt": "Rye", "Oat": "Rye"}}, "replaced twice"),
        ({"available": "stocked"}, "no column 'stocked'"),
    ],
)
def test_what_cannot_be_meant_is_refused(given, message):
    with pytest.raises(LagwiseError, match=message):
        forecasts(bakery(), **given)


def test_the_awkward_tables_are_forecast_within_their_bounds(shared):
    for case in json.loads((shared / "awkward-tables" / "cases.json").read_text()):
        made = forecast_many(shared / "awkward-tables" / case["file"], **case["arguments"])

        assert not made.attrs["failed"]
        assert made.forecast.between(case["min"], case.get("max", np.inf)).all()
        for each in case["expect"]:
            ((column, name),) = each["key"].items()
            error = np.abs(made.forecast[made[column] == name] - each["truth"]).mean()
            assert error <= each["max_mae"], (case["file"], name)


def test_crossed_totals_do_not_depend_on_the_order_of_the_keys():
    table = bakery()
    table["units"] *= np.random.default_rng(0).lognormal(0, 0.2, len(table))

    first, second = (
        forecast_many(table, 3, by=by, value="units", totals="crossed")
        .set_index(["shop", "product", "time"])
        .forecast.sort_index()
        for by in (["shop", "product"], ["product", "shop"])
    )

    assert first.to_numpy() == pytest.approx(second.to_numpy(), rel=1e-3)
    assert len(first) == 3 * 3 * 3
    rye = first["Ayr", "Rye"] + first["Bath", "Rye"]
    assert first["(all)", "Rye"].to_numpy() == pytest.approx(rye.to_numpy())


def test_keys_that_nest_have_no_further_totals():
    leaves = [("North", "Ayr"), ("North", "Perth"), ("South", "Bath")]

    assert list(crossed_totals(leaves)) == [
        ("(all)", "(all)"),
        ("North", "(all)"),
        ("South", "(all)"),
    ]
