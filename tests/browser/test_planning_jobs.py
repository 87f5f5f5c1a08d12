"""A planner's three jobs on real tables. The figures are checked by arithmetic on the files."""

import numpy as np
import pandas as pd
import pytest

from tests.browser import planner
from tests.browser.planner import choose, enter, finished, forecast_all, line, number
from tests.panel.tables import stores


def test_two_promotion_plans_are_compared_by_brand_and_by_store(user, shared, tmp_path):
    juice = pd.read_parquet(shared / "tables" / "orange-juice.parquet")
    juice = juice[juice.store.isin(juice.store.unique()[:3]) & (juice.brand <= 3)]
    juice.to_csv(tmp_path / "juice.csv", index=False)
    weeks = pd.DataFrame({"week": juice.time.max() + pd.to_timedelta([7, 14, 21, 28], "D")})
    usual = juice.groupby("brand", as_index=False).price.median().merge(weeks, "cross")
    plans = {"Quiet": usual.assign(coupon=0, advert=0)}
    on = (usual.brand == 1) * 1
    plans["Push"] = usual.assign(price=usual.price * (1 - on / 4), coupon=on, advert=on)

    forecast_all(user, tmp_path / "juice.csv", "value").ask("Plans")
    for name, plan in plans.items():
        plan.to_csv(tmp_path / f"{name}.csv", index=False)
        finished(user.upload(tmp_path / f"{name}.csv", "Add a plan"))

    assert user.field("Horizon in weeks").input_value() == "4"
    for name, column in (("Push", 2), ("Quiet", 1)):
        user.select("Plan", name)
        made = planner.table(user, "CSV", tmp_path).query("store != '(all)' and brand != '(all)'")
        prices = plans[name].astype({"brand": str, "week": str})
        made = made.merge(prices, left_on=["brand", "time"], right_on=["brand", "week"])
        made["revenue"] = made["mean"] * made.price
        for key in ("brand", "store"):
            shown = user.click(key.capitalize(), "plans-comparison").rows("The plans compared")
            expected = made.groupby(key)[["mean", "revenue"]].sum()
            for row in shown:
                figures = [number(row[column]), number(row[column + 3])]
                assert figures == pytest.approx(expected.loc[row[0].split()[1]].tolist(), abs=0.6)
    by_brand = {x[0]: x for x in user.click("Brand", "plans-comparison").rows("The plans compared")}
    assert number(by_brand["brand 1"][3]) > 20  # percent more units on promotion
    prices = [number(row[1].split("%")[0]) for row in user.rows("What the drivers do")]
    assert len(prices) == 3
    assert max(prices) < 0
    report = user.download("Report", tmp_path).read_text()
    assert "coupon is on 33% of the time" in report
    assert "coupon is on 0% of the time" in report


def test_an_order_list_is_made_with_a_new_product(user, shared, tmp_path):
    sales = pd.read_parquet(shared / "tables" / "stock-outs.parquet")
    largest = sales.groupby(["store", "product"]).value.sum().nlargest(8).index
    sales = sales[pd.MultiIndex.from_frame(sales[["store", "product"]]).isin(largest)]
    sales.to_csv(tmp_path / "sales.csv", index=False)
    stock = largest.to_frame(index=False).assign(on_hand=np.arange(8) * 40, on_order=5, pack_size=6)
    store, model = largest[0]
    stock.loc[8] = [store, 9999, 0, 5, 6]
    pd.concat([stock, stock[:1]]).to_csv(tmp_path / "twice.csv", index=False)
    stock.to_csv(tmp_path / "stock.csv", index=False)

    choose(forecast_all(user, tmp_path / "sales.csv"), f"product {model}").ask("New products")
    user.type("Size in %", 50).field("Name").fill("9999")
    finished(user.click("Forecast it")).ask("Orders").type("Lead time in weeks", 2)
    assert "same item" in user.upload(tmp_path / "twice.csv", "Add the stock file").text()
    user.upload(tmp_path / "stock.csv", "Add the stock file")

    orders = planner.table(user, "As CSV", tmp_path).set_index(["store", "product"])
    made = planner.table(user, "CSV", tmp_path).query("product != '(all)' and store != '(all)'")
    demand = made.astype({"product": int}).groupby(["store", "product"]).head(3)
    demand = demand.groupby(["store", "product"])["mean"].sum()
    assert orders.demand.tolist() == pytest.approx(demand[orders.index].tolist())
    assert demand[str(store), 9999] == pytest.approx(demand[str(store), model] / 2, rel=0.2)
    assert (orders.safety_stock > 0).all()
    needed = (orders.demand + orders.safety_stock).round() - orders.on_hand - 5
    assert orders.order.tolist() == (np.ceil(needed.clip(0) / 6) * 6).tolist()
    assert sum(number(row[1]) for row in user.rows("Order list")) == orders.order.sum()


def test_four_monthly_cycles_end_in_the_error_by_lag_and_a_verdict(user, shared, tmp_path):
    retail = pd.read_csv(shared / "field" / "australian-retail.csv", index_col="time")
    retail = retail.iloc[-72:].dropna(axis=1).filter(regex="^(Victoria|New South Wales)")
    retail[:-4].to_csv(tmp_path / "retail.csv")
    user.page.set_viewport_size({"width": 1440, "height": 1100})
    forecast_all(user, tmp_path / "retail.csv").type("Horizon in months", 3)

    cycles = []
    for month in retail.index[-4:]:
        choose(finished(user), "Victoria").type("Reason for overrides", "Hope")
        enter(user, f"Override, {pd.Timestamp(month):%b %Y}", "+30%")
        made = planner.table(user, "CSV", tmp_path).query("item != '(all)' and group != '(all)'")
        cycles.append(made.assign(lag=made.groupby(["group", "item"]).cumcount() + 1))
        retail.loc[[month]].to_csv(tmp_path / f"{month}.csv")
        user.upload(tmp_path / f"{month}.csv", "Update")

    last = cycles[-1].query("group == 'Victoria' and lag == 2").forecast.sum()
    assert number(line(finished(user), "Last cycle")["p2"]) == pytest.approx(last, abs=0.6)
    choose(user, "Total").ask("How good were we?")
    made = pd.concat(cycles).query("time in @retail.index")
    actual = retail.stack()[list(zip(made.time, made.group + " / " + made["item"], strict=True))]
    made["actual"] = actual.to_numpy()
    shown = {row[0]: row for row in user.rows("Accuracy by lag")}
    for lag in (1, 3):
        rows = made[made.lag == lag]
        misses = [
            (rows.forecast - rows.actual).abs(),
            rows.forecast - rows.actual,
            (rows.statistical - rows.actual).abs(),
        ]
        expected = [100 * each.sum() / rows.actual.sum() for each in misses]
        assert number(shown[str(lag)][1]) == len(rows)
        assert [number(x) for x in shown[str(lag)][2:5]] == pytest.approx(expected, abs=0.051)
    assert "The overrides hurt" in user.text("looking_back-by_lag")
    assert len(user.click("Undo").rows("Archive")) == 3  # the fourth awaits its month again
    assert len(finished(user.click("Redo")).rows("Archive")) == 4


def test_a_column_in_question_is_given_its_role_and_a_refused_entry_stays_in_view(user, tmp_path):
    stores().to_csv(tmp_path / "stores.csv", index=False)
    (stock := tmp_path / "stock.csv").write_text("Shop,Stock,Due in\nAyr,5,40\nBath,1,0\n")
    user.upload(tmp_path / "stores.csv").click("Or forecast them all")
    cell = user.page.get_by_label("Override, Jan 2004")
    cell.fill("10%")
    cell.press("Enter")
    assert "a value or a change" in user.settle().text()
    assert cell.input_value() == "10%"

    user.ask("Orders").upload(stock, "Add the stock file")
    assert "not clear what" in user.text("side_files-side_file")
    assert user.field("Shop").input_value() == '"store"'
    user.select("Due in", "on_order")

    assert {row[0]: row[3] for row in user.rows("Order list")} == {
        "North, Ayr": "40",
        "South, Bath": "0",
    }
